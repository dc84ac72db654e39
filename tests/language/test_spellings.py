from datetime import time
from decimal import Decimal

import pytest
from hypothesis import given
from hypothesis import strategies as st

from language.amounts import Amount
from language.figures import figures_in
from language.times import ClockTime


def parsed(text, language=""):
    return [figure.parsed for figure in figures_in(text, language)]


def values_in(text, kind, language=""):
    return {one.value for one in parsed(text, language) if isinstance(one, kind)}


@pytest.mark.parametrize(
    ("text", "values"),
    [
        *(
            (text, "1200")
            for text in ("1,200", "1200元", "一千二百", "一千二", "１２００", "¥1200.00")
        ),
        *((text, "12000") for text in ("1.2万", "1万2千", "一万二千元", "12k", "twelve thousand")),
        *((text, "3000000") for text in ("3 million", "$3m", "三百万", "300万", "300多万")),
        ("twelve, twenty-one and two hundred and five", "12 21 205"),
        ("23,10 €", "23.1"),
        ("3-5万", "30000 50000"),
        ("60-120元", "60 120"),
        ("成人120，儿童60", "120 60"),
        ("100m, 5千米", "100 5"),
        ("三天两夜，五个人，门票八十元", "3 2 5 80"),
        ("三点五公里", "3.5"),
        ("十分钟", "10"),
        ("百分之三十", "30"),
        ("On 2026-12-26 at 08:05 it costs $3.50.", "3.5"),
    ],
)
def test_amounts_are_read_in_their_usual_spellings(text, values):
    assert values_in(text, Amount) == set(map(Decimal, values.split()))


@pytest.mark.parametrize(
    "word",
    [
        "一起",
        "十分",
        "千万不要",
        "三亚",
        "九寨沟",
        "五台山",
        "十三陵",
        "万一",
        "四川",
        "快一点",
        "someone",
    ],
)
def test_words_that_hold_numerals_are_not_numbers(word):
    assert parsed(word) == []


@pytest.mark.parametrize(
    ("text", "values"),
    [
        *(
            (text, "08:05")
            for text in ("08:05", "8点05分", "八点零五分", "8：05", "8.05am", "8时5分")
        ),
        *((text, "20:05") for text in ("8:05 pm", "8:05 P.M.", "晚上8点05", "20:05:30")),
        ("下午三点半", "15:30"),
        ("中午12点，中午1点", "12:00 13:00"),
        ("12 am", "00:00"),
        ("noon", "12:00"),
        ("24:00", "00:00"),
        ("开放时间:8:00-17:30", "08:00 17:30"),
        ("9-5pm", "09:00 17:00"),
        ("2-5pm", "14:00 17:00"),
        ("下午2点到5点", "14:00 17:00"),
        ("上午八点至下午五点", "08:00 17:00"),
        ("2026-12-26T08:05", "08:05"),
        ("25:00, 8:75, 3:1, 两小时, 三点建议, 5 amps", ""),
    ],
)
def test_times_are_read_in_their_usual_spellings(text, values):
    assert values_in(text, ClockTime) == set(map(time.fromisoformat, values.split()))


@pytest.mark.parametrize(
    ("text", "parts"),
    [
        ("2026年12月26日", (2026, 12, 26)),
        ("二〇二六年十二月二十六日", (2026, 12, 26)),
        ("Dec 26, 2026", (2026, 12, 26)),
        ("26th of December 2026", (2026, 12, 26)),
        ("2026-12-26", (2026, 12, 26)),
        ("12/26/2026", (2026, 12, 26)),
        ("26.12.2026", (2026, 12, 26)),
        ("12月26号", (None, 12, 26)),
        ("December 2026", (2026, 12, None)),
        ("You may go in May", (None, 5, None)),
    ],
)
def test_a_date_is_one_figure(text, parts):
    [day] = parsed(text)
    assert (day.year, day.month, day.day) == parts


@given(
    st.lists(st.sampled_from([*"0129一两十百万亿零点分半年月日:.,- ", "pm", "May", "ſix"])).map(
        "".join
    )
)
def test_any_text_gives_figures_that_do_not_overlap(text):
    edges = [edge for one in parsed(text) for edge in (one.start, one.end)]
    assert edges == sorted(edges)
    assert all(0 <= edge <= len(text) for edge in edges)
