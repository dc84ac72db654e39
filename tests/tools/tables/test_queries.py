from datetime import datetime

import pytest

from tests.support.saved_files import saved, workbook
from tools.contract import ToolError
from tools.tables.charts import CHART, chart_png, chart_spec, chart_svg

SALES = "Region,Unit Price,Order\nNorth,3,a\nSouth,4,b\nnorth,4,c\n"


def column(*cells, separator=","):
    return "".join(
        f'{n}{separator}"{c}"\n' for n, c in zip(["k", *"abcdefg"], ["v", *cells], strict=False)
    )


def text(observation):
    return "".join(document.text for document in observation.documents)


@pytest.mark.parametrize(
    ("cells", "values"),
    [
        (["1.234,50", "2.000", "3,5"], "1234.5 2000 3.5"),
        (["1,234.50", "2,000", "1,23,456"], "1234.5 2000 123456"),
        (["¥1,200", "￥３００", "45元"], "1200 300 45"),
        (["(300)", "$(5.50)", "−4", "7-", "-$2"], "-300 -5.5 -4 -7 -2"),
        (["12%", "7.5 %"], "0.12 0.075"),
        (["1 234,5 €", "1'000 €", "EUR 3"], "1234.5 1000 3"),
        (["1.2万", "8000", "3亿", "1.5E+03"], "12000 8000 300000000 1500"),
        (["12 kg", "n/a", "-", "n/a", "3kg"], "12 3"),
        (["00501", "00502", "10001"], "00501 00502 10001"),
        (
            ["2026年3月5日", "2026/3/6", "7 March 2026", "Mar 8, 2026", "9-Mar-26"],
            " ".join(f"2026-03-0{n}" for n in range(5, 10)),
        ),
        (["03/04/2026", "25/04/2026"], "2026-04-03 2026-04-25"),
        (["03/04/26", "4/25/26 1:05 PM"], "2026-03-04 2026-04-25 13:05:00"),
        (
            ["5. März 2026", "06. Mrz 26", "7 de marzo de 2026", "Sun, 8 Mar 2026", "9 марта 2026"],
            " ".join(f"2026-03-0{n}" for n in range(5, 10)),
        ),
        (["03.04.2026", "05.04.2026"], "2026-04-03 2026-04-05"),
    ],
)
async def test_amounts_and_dates_are_read_as_people_type_them(ask, cells, values):
    assert " ".join((await ask("SELECT v FROM t", column(*cells))).items) == values


@pytest.mark.parametrize(
    ("csv", "way", "first"),
    [
        (column("03/04/2026", "05/06/2026"), "month_first", "2026-03-04"),
        (column("1.234", "2.500", separator=";"), "decimal_comma", "1234"),
    ],
)
async def test_an_ambiguous_column_is_refused_until_its_reading_is_chosen(ask, csv, way, first):
    with pytest.raises(ToolError, match=r"column “v”, such as .* are ambiguous"):
        await ask("SELECT MAX(v) FROM t", csv)
    assert (await ask("SELECT COUNT(*) FROM t")).items == ["2"]
    assert "ambiguous" in (await ask("SELECT * FROM t")).caveat.en
    chosen = await ask(f"SELECT MIN(v_{way}) FROM t")
    assert (chosen.items, "were read with" in chosen.caveat.en) == ([first], True)


async def test_another_column_settles_which_way_a_file_writes(ask):
    csv = "a;b;c;d\n1.234;2,5;03/04/2026;30/04/2026\n2.000;3,5;05/04/2026;31/05/2026\n"
    assert text(await ask("SELECT a, c FROM t LIMIT 1", csv)).endswith("a: 1234 | c: 2026-04-03")


@pytest.mark.parametrize(
    ("cells", "said"),
    [(["5", "ask", "9", "ask", "2"], "such as “ask”"), (["$5", "€9"], "mixes units")],
)
async def test_what_spoils_a_sum_is_said(ask, cells, said):
    found = await ask("SELECT MAX(v) FROM t", column(*cells))
    assert (found.items, said in found.caveat.en) == (["9"], True)


@pytest.mark.parametrize(
    ("csv", "sql", "value"),
    [
        ("Date,N\n46095,1\n46096,2", "MIN(date_as_date) FROM t", "2026-03-14"),
        ("Date,N\n46095,1\n46126,2", "SUM(n) FROM t WHERE MONTH(date) = 4", "2"),
        ("Year,M\n2023,3\n2019,5", "MAX(year || '-' || m) FROM t", "2023-3"),
        ("Year,M\n2023,3\n2019,5", "MIN(year / 10 * 10) + MIN(m / 2) FROM t", "2011.5"),
        ("Year,M\n2023,3", "year || '/' || m FROM t", "2023/3"),
        ("Who,Score\nA,7", "score / 10 * 100 FROM t", "70"),
        ("Who,N\nA,1\nB,3", "SUM(CASE WHEN n > 2 THEN 1 ELSE 0 END) / COUNT(*) FROM t", "0.5"),
        (
            "Who,N\nA,1\nB,9\nC,4",
            "n FROM t ORDER BY n LIMIT 1 OFFSET (SELECT COUNT(*) / 2 FROM t)",
            "4",
        ),
        ("Who,N\nA,1\nB,9\nC,4", "who FROM t ORDER BY rowid DESC LIMIT 1", "C"),
        ("N,Who\n7,A", "* FROM t WHERE n / 2 > 3", "7"),
        ("Who,N\nA,1", "-- it's /* all\nCOUNT(*) /* a / b */ FROM t WHERE who <> 'a/b'", "1"),
        ("Job,Time,Rate\nA,1:30,10\nB,0:45,20", "SUM(time * rate) FROM t", "30"),
        ("Job,Time\nA,1:30\nB,10:45\nC,0:15", "SUM(time) FROM t", "12.5"),
        ("Job,Time\nA,9:30\nB,10:45", "job FROM t ORDER BY time DESC LIMIT 1", "B"),
        ("Job,Time\nA,1h 30m\nB,45 min\nC,2 Std.\nD,1小时15分钟", "SUM(time) FROM t", "5.5"),
        ("Job,Qty\nA,12 pcs\nB,3 pcs", "SUM(qty) FROM t", "15"),
        ("Job,Pay\nA,Rs. 120\nB,Rs. 30", "SUM(pay) FROM t", "150"),
        ("Job;Pay\nA;12,50 zł\nB;3,25 zł", "SUM(pay) FROM t", "15.75"),
        ("Who,N\nZoë,1\nZoe\u0308,4\nZoë,2", "COUNT(DISTINCT who) FROM t", "1"),
        ("Who,N\nＡＢＣ（京）,1\nABC(京),4", "SUM(n) FROM t WHERE who = 'ABC（京）'", "5"),
        ("Item,Weight\n,(kg)\nTea,2\nJam,3", "COUNT(*) * SUM(weight_kg) FROM t", "10"),
        ("```csv\nItem,N\nTea,2\n```\n", "COUNT(*) FROM t", "1"),
        ("店,上月,本月\nA,100,150", "(本月 - 上月) / 上月 FROM t", "0.5"),
        ("D,N\n2026-03-05,1\n2026-04-01,2", "SUM(n) FROM t WHERE MONTH(d) = 3", "1"),
        ("D,N\n2026-12-31 09:00,1", "YEAR(d) + QUARTER(d) + DAY(d) FROM t", "2061"),
        ("Type,Credit,Debit\nCredit,1,0\nDebit,0,1", 'COUNT(*) FROM t WHERE type = "Credit"', "1"),
    ],
)
async def test_sqlite_gives_what_a_spreadsheet_would(ask, csv, sql, value):
    assert (await ask(f"SELECT {sql}", csv)).items == [value]


async def test_the_month_of_what_is_no_date_is_refused(ask):
    with pytest.raises(ToolError, match="only dates"):
        await ask("SELECT SUM(n) FROM t WHERE MONTH(d) = 3", "D,N\nMarch,1\nApril,2")


async def test_a_merged_amount_counts_once_and_a_merged_key_holds_for_each_row(ask, workspace):
    book = workbook(
        A=[["No", "Item", "Freight"], [1001, "Tea", 2000], [None, "Jam"], [1002, "Tea", 9]]
    )
    for cells in ("A2:A3", "C2:C3"):
        book["A"].merge_cells(cells)
    workspace.write("t.xlsx", saved(book))
    assert (await ask("SELECT SUM(freight) + COUNT(*) FROM t WHERE no = 1001")).items == ["2002"]


async def test_tables_are_named_after_their_files_and_sheets_and_can_be_joined(
    ask, workspace, catalog
):
    book = workbook(
        Staff=[["Region", "Lead", "Since"], ["North", "Li", datetime(2026, 3, 1)]],
        预算=[["Region", "Sum"], ["North", 35], [], [], ["Item", "Cost"], ["Tea", 2]],
    )
    book["预算"]["B2"].number_format = '0"万元"'
    workspace.write("docs/Plan.xlsx", saved(book))
    workspace.write("Sales 2026.csv", f"Account,123\nPeriod,March\n\n{SALES}".encode())
    workspace.write("broken.xlsx", b"x")
    assert catalog.names() == ["sales_2026", "plan_staff", "plan_预算_1", "plan_预算_2"]
    assert (
        '3 rows): region TEXT, unit_price NUMBER, "order" TEXT\nNorth | 3 | a' in catalog.describe()
    )
    assert "broken.xlsx: This file is damaged" in catalog.describe()
    found = await ask(
        'SELECT since, b.sum, SUM("Unit Price") / COUNT(*) AS mean FROM sales_2026 '
        'JOIN plan_staff USING (region) JOIN plan_预算_1 b USING (region) WHERE lead = "Li"'
    )
    assert text(found).endswith("Sum is in 万元.\nSince: 2026-03-01 | Sum: 35 | mean: 3.5")


async def test_a_query_reads_a_file_for_each_month(ask, workspace):
    for month in range(1, 13):
        workspace.write(f"m{month}.csv", f"Who,N\nAl,{month}\nBo,0.5\n".encode())
    year = " UNION ALL ".join(f"SELECT n FROM m{month} WHERE who = 'al'" for month in range(1, 13))
    found = await ask(f"SELECT SUM(n) FROM ({year})")
    assert (found.items, len(found.computed_over)) == (["78"], 12)


@pytest.mark.parametrize("order", ["ab", "ba"])
@pytest.mark.parametrize(
    ("csv", "why"),
    [("K;V\nx;1.234\ny;2.500", "ambiguous"), ("K,V\n7,low\n2,high", "plain numbers")],
)
async def test_a_sound_column_does_not_cover_for_its_namesake(ask, workspace, order, csv, why):
    workspace.write("a.csv", csv.encode())
    workspace.write("b.csv", b"K,V\nx,1\ny,5\n")
    both = " UNION ALL ".join(f"SELECT v FROM {name}" for name in order)
    with pytest.raises(ToolError, match=why):
        await ask(f"SELECT SUM(v) FROM ({both})")


async def test_a_sheet_and_a_file_of_one_name_are_two_tables(ask, workspace):
    workspace.write("t.xlsx", saved(workbook(A=[["K", "N"], ["x", 1]], B=[["K", "N"], ["x", 2]])))
    workspace.write("t a.csv", b"K,N\nx,3\n")
    assert [(await ask(f"SELECT n FROM {t}")).items for t in ("t_a", "t_a_2")] == [["3"], ["1"]]


@pytest.mark.parametrize(
    ("sql", "why"),
    [
        ("DELETE FROM t", "Only one SELECT"),
        ("SELECT * FROM t; DROP TABLE t", "Only one SELECT"),
        ("ATTACH 'other.db' AS t", "Only one SELECT"),
        ("VACUUM INTO 't.db'", "Only one SELECT"),
        ("PRAGMA table_info(t)", "Only one SELECT"),
        ("SELECT load_extension('x') FROM t", "Only one SELECT"),
        ("SELECT zeroblob(1e9) FROM t", "too big"),
        (
            "WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i FROM n) SELECT i FROM n, t",
            "more than 1 seconds",
        ),
        ("SELECT SUM(region) FROM t", "does not hold plain numbers"),
        ("SELECT 42 AS total", "reads none of the tables"),
        ('SELECT SUM("prize") FROM t', r"no such column: prize.*t\(region, unit_price"),
        ("SELECT * FROM sales", "no such table: sales. There are: t"),
        ("SELECT SUM(unit_price) FROM t WHERE region = 'West'", "No row matches"),
    ],
)
async def test_a_query_can_only_read_and_a_wrong_one_says_why(ask, sql, why, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    with pytest.raises(ToolError, match=why):
        await ask(sql, SALES)
    assert (await ask("SELECT COUNT(*) FROM t")).items == ["3"]
    assert [path.name for path in tmp_path.iterdir()] == ["t.csv"]


async def test_a_long_result_says_how_much_of_it_is_shown(ask):
    found = await ask("SELECT n FROM t", "n\n" + "\n".join(map(str, range(6000))))
    assert found.text == "These are only the first 200 of 6000 rows."


@pytest.mark.parametrize("kind", ["bar", "line", "scatter", "pie"])
async def test_each_kind_of_chart_is_drawn_with_its_labels_as_text(ask, kind):
    found = await ask(
        "SELECT * FROM t", '地区,a.b\n华南,3\n<b>"x"#panic(),4\n', kind=kind, title="销售额"
    )
    (chart,) = CHART.read(found.attachments)
    assert chart.labels == ["华南", '<b>"x"#panic()']
    assert chart_png(chart).startswith(b"\x89PNG")
    # A font that lacked them would draw the same box for either title.
    assert chart_svg(chart) != chart_svg(chart.model_copy(update={"title": "利润率"}))


async def test_a_second_chart_with_the_same_title_stands_beside_the_first(ask):
    drawn = [
        (await ask(f'SELECT "order", {y} FROM t', SALES, kind="bar", title="T")).attachments[0]
        for y in ("unit_price", "2 * unit_price", "unit_price")
    ]
    assert [chart.title for chart in CHART.read(drawn)] == ["T", "T (2)", "T"]
    assert drawn[0].name == drawn[2].name != drawn[1].name


async def test_an_axis_of_years_has_only_whole_years(ask):
    found = await ask("SELECT * FROM t", "Year,N\n2023,5\n2024,8\n", kind="line", title="T")
    (layer,) = chart_spec(*CHART.read(found.attachments))["layer"]
    assert layer["encoding"]["x"]["axis"]["values"] == [2023, 2024]


@pytest.mark.parametrize(
    ("sql", "title"),
    [
        ("region, SUM(unit_price) FROM t GROUP BY 1", "total of Unit Price, by Region"),
        ("COUNT(*) FROM t WHERE region = 'North'", "count of rows, by Region (North)"),
        ("region FROM t", "Region"),
    ],
)
async def test_a_source_is_named_for_what_was_counted(ask, sql, title):
    assert (await ask(f"SELECT {sql}", SALES)).documents[0].title == f"t.csv: {title}"


@pytest.mark.parametrize(
    ("sql", "kind", "why"),
    [
        ("SELECT region FROM t", "bar", "first column has labels"),
        ("SELECT lower(region), unit_price FROM t", "line", "GROUP BY"),
        ('SELECT "order", -unit_price FROM t', "pie", "negative"),
    ],
)
async def test_a_chart_that_would_mislead_is_refused(ask, sql, kind, why):
    with pytest.raises(ToolError, match=why):
        await ask(sql, SALES, kind=kind, title="T")
