"""The sheets of the public sets of misread and ordinary files, as tables."""

import pytest

from tests.support.datasets import dataset


@pytest.mark.parametrize(
    ("file", "sql", "values"),
    [
        ("misread/foreign-dates/de.csv", "SUM(betrag) FROM t WHERE MONTH(datum) = 3", ["30"]),
        ("misread/foreign-dates/es.csv", "importe FROM t ORDER BY fecha DESC LIMIT 1", ["80"]),
        ("misread/windows-csv/konto.csv", "SUM(betrag) FROM t", ["1547.1"]),
        ("misread/windows-csv/konto.csv", "text FROM t LIMIT 1", ["Bäckerei"]),
        ("misread/staggered-tables/book.xlsx", "rent_april FROM t_2 WHERE unit = 7", ["310"]),
        ("misread/staggered-tables/book.xlsx", "SUM(sales_quay) FROM t_1", ["505"]),
        ("ordinary/no-header.csv", "SUM(column_2) FROM t", ["45"]),
        ("ordinary/two-tables.csv", "SUM(beds) FROM t_1", ["5"]),
        ("ordinary/two-tables.csv", "MAX(price) FROM t_2", ["71"]),
        ("ordinary/two-tables.xlsx", "MAX(price) FROM t_2", ["71"]),
    ],
)
async def test_each_gives_its_right_value_with_no_question(ask, workspace, file, sql, values):
    folder, _, rest = file.partition("/")
    path = dataset(folder) / rest
    workspace.write(f"t{path.suffix}", path.read_bytes())
    assert (await ask(f"SELECT {sql}")).items == values


@pytest.mark.parametrize(
    ("file", "value", "unit"),
    [("unit-in-format", 35, "万元"), ("other-dollar", 480, "HK$"), ("measure-in-format", 12, "kg")],
)
async def test_a_number_keeps_the_unit_of_its_format(ask, workspace, file, value, unit):
    workspace.write("t.xlsx", (dataset("ordinary") / f"{file}.xlsx").read_bytes())
    text = (await ask("SELECT * FROM t")).documents[0].text
    assert (f"is in {unit}." in text, f": {value}" in text) == (True, True)
