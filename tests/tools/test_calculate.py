from datetime import date
from fractions import Fraction

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tools.calculate import calculate
from tools.contract import ToolContext, ToolError


async def worked_out(expression):
    return (await calculate.run({"expression": expression}, ToolContext(date(2030, 1, 1)))).text


async def test_the_sum_is_shown_beside_its_result():
    assert await worked_out(" 120 * 3 = ") == "120 * 3 = 360"


@pytest.mark.parametrize(
    ("expression", "result"),
    [
        ("0.1 + 0.2", "0.3"),
        ("1/3 * 3 - 1", "0"),
        ("2/3", "0.666666666667"),
        ("sqrt(2)^2 - 2", "0"),
        ("2^64", "18446744073709551616"),
        ("12345678901234567.89 + 0.01", "12345678901234567.9"),
        ("-2^2", "-4"),
        ("10^-7", "0.0000001"),
        ("round(1000 * (1 + 0.05/365)^(365*30), 2)", "4481.23"),
        ("round(2.5) + round(-0.125, 2)", "2.87"),
        ("（１２０＋８０）×３÷４", "150"),
        ("3 x 4 − 2", "10"),
        ("5² + 2⁻¹", "25.5"),
        ("$1,200.50 + 1，000，000", "1001200.5"),
        ("max(100,200)", "200"),
        ("max(1,200, 950)", "1200"),
        ("round(1,200 / 7, 1)", "171.4"),
        ("round(1.2345,2)", "1.23"),
        ("200 * 15%", "30"),
        ("15% of 200", "30"),
        ("50 / 10%", "500"),
        ("80 - 15%", "68"),
        ("5% + 3% + 2%", "0.1"),
        ("10 % 3", "1"),
        ("08 + 1.05 + 100", "109.05"),
        ("1.2万 + 300元", "12300"),
        ("3万亿 / 2亿", "15000"),
        ("ceil(7 / 2) + 7 // 2", "7"),
    ],
)
async def test_sums_work_as_people_write_them(expression, result):
    assert (await worked_out(expression)).endswith(f" = {result}")


@pytest.mark.parametrize(
    ("expression", "reason"),
    [
        ("9**9**9", "100 digits"),
        ("1e999999999", "100 digits"),
        ("10^99 * 10^99", "100 digits"),
        ("1+" * 300 + "1", "500 characters"),
        ("1 / 0", "by zero"),
        ("5 % 0", "by zero"),
        ("0 ^ -0.5", "by zero"),
        *(
            (nonsense, "Use numbers")
            for nonsense in [
                *("", "three apples", "len('a')", "(1).real", "True + 1", "1,5", "2j", "[1]"),
                *("sqrt(-1)", "round(1, 10^9)", "max()", "1 << 9", "(" * 240 + "1" + ")" * 240),
            ]
        ),
    ],
)
async def test_what_cannot_be_worked_out_is_refused_with_the_reason(expression, reason):
    with pytest.raises(ToolError, match=reason):
        await worked_out(expression)


@given(st.integers(-(10**9), 10**9), st.integers(1, 10**4), st.integers(-999, 999))
async def test_results_agree_with_exact_arithmetic(a, b, c):
    result = Fraction((await worked_out(f"{a:,} ÷ {b:,} + {c}")).partition(" = ")[2])
    exact = Fraction(a, b) + c
    assert abs(result - exact) <= abs(exact) / 10**11
