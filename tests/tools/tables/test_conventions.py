"""One cell never changes how the others are read."""

import pytest

from tools.contract import ToolError

AMOUNTS = ["$1,200", "$3,400", "$5,600"]


def sheet(*columns, separator=","):
    rows = zip("ABCDEFGHIJ", *columns, strict=False)
    lines = [["name", "v", "w"][: len(columns) + 1], *rows]
    return "\n".join(separator.join(f'"{cell}"' for cell in line) for line in lines)


@pytest.mark.parametrize(
    ("cells", "odd", "total", "separator"),
    [
        (AMOUNTS, "$1,50", "10200", ","),
        (AMOUNTS, "$1.200,50", "10200", ","),
        (AMOUNTS, "$1,2OO", "10200", ","),
        (["1,200.50", "3.25", "2,000"], "7,5", "3203.75", ","),
        (["1.200,50", "3,25", "2.000"], "7.5", "3203.75", ";"),
        (["120", "35", "4000"], "05", "4155", ","),
        (["10", "12", "20"], "15%", "42", ","),
        (["10%", "12%", "20%"], "15", "0.42", ","),
    ],
)
async def test_a_misfit_fails_just_the_results_that_need_it(ask, cells, odd, total, separator):
    csv = sheet([*cells, odd], separator=separator)
    for needing in ("SUM(v) FROM t", "MAX(v) FROM t WHERE v IS NOT NULL", "name FROM t ORDER BY v"):
        with pytest.raises(ToolError) as raised:
            await ask(f"SELECT {needing}", csv)
        assert f"“{odd}” in column “v” (the row of “D”)" in str(raised.value)
    assert (await ask("SELECT SUM(v) FROM t WHERE name <> 'D'")).items == [total]
    without = await ask("SELECT SUM(v) FROM t WHERE v_text IS NULL")
    assert (without.items, odd in without.caveat.en) == ([total], True)
    assert (await ask("SELECT COUNT(*) FROM t")).items == ["4"]


async def test_a_cell_of_another_column_changes_nothing(ask):
    assert (await ask("SELECT SUM(v) FROM t", sheet(AMOUNTS, ["1", "0,5", "2"]))).items == ["10200"]


@pytest.mark.parametrize(
    ("columns", "separator", "named"),
    [
        ([[*AMOUNTS, "$1,50"]], ";", "“$1,50”"),
        ([AMOUNTS, ["1", "0,5", "2"]], ";", "$1,200"),
        ([AMOUNTS, ["1,5", "0,5", "2,5"]], ",", "$1,200"),
        ([[*AMOUNTS, "$1,50", "$2,50"]], ",", "“$"),
        ([["1.200", "3.400", "5.600", "1.50"]], ";", "“1.50”"),
        ([["1.234", "2.345", "3.456", "1,5"]], ",", "“1,5”"),
        ([[*(f"0{month}/01/2026" for month in range(2, 8)), "18/01/2026"]], ",", "“18/01/2026”"),
    ],
)
async def test_a_stray_cell_settles_no_open_question(ask, columns, separator, named):
    with pytest.raises(ToolError, match="ambiguous") as raised:
        await ask("SELECT MAX(v) FROM t", sheet(*columns, separator=separator))
    assert named in str(raised.value)


async def test_a_date_in_the_other_order_is_a_misfit(ask):
    csv = sheet(["03/04/2026", "25/04/2026", "26/04/2026", "04/27/2026"])
    with pytest.raises(ToolError, match="“04/27/2026”"):
        await ask("SELECT MAX(v) FROM t", csv)
    assert (await ask("SELECT v FROM t WHERE name = 'A'")).items == ["2026-04-03"]


async def test_a_chosen_reading_still_fails_at_its_misfit(ask):
    with pytest.raises(ToolError, match="v_decimal_point_text IS NULL"):
        await ask("SELECT SUM(v_decimal_point) FROM t", sheet([*AMOUNTS, "$1,50"], separator=";"))
