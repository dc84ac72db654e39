"""A row that would change a total is proved, or put to the model, or put to the user."""

from datetime import date

import pytest
import xlwt

from tests.support.saved_files import saved, workbook
from tools.contract import Question, ToolContext, ToolError
from tools.tables.tool import table_tools

SUM = "SELECT SUM(n) FROM t"
STALE = "Name,Kind,N\nA,x,10\nB,y,25\nSomme,,36\n"


def calling(role, *words):
    return lambda row: role if any(word in row for word in words) else "record"


@pytest.mark.parametrize(
    ("rows", "total"),
    [
        ("A,x,1\nB,y,2\nSuma,,3", 3),
        ("合计,,3\nA,x,1\nB,y,2", 3),
        ("A,x,1\nB,y,2\n,,3", 3),
        ("A,x,100\nB,y,250\nC,x,75\nИтого,всего,425", 425),
        ("A,x,1\nA,y,2\nA total,,3\nB,x,4\n,小计,4\nGrand total,,7", 7),
        ("A,x,10\nB,x,20\n,,30\nC,x,5\nD,x,6\n,,11\n,,41", 41),
        ("A,x,1\nB,x,2\nC,x,3\nD,x,7\nSub,,13\nE,x,5\nF,x,6\nSub,,11\nAll,,24", 24),
        ("A,x,40\nB,y,60\n,Net,100\n,VAT,19\n,Amount due,119\n\nThank you!", 100),
        ("A,x,10\nB,x,20\nGesamt,,30\nPreise ohne Steuer", 30),
        ("Shell,oil,1\nTotal,oil,7\nAverage,oil,2\nTotal,gas,5", 15),
        ("A,x,100.10\nB,x,200.20\nC,x,-300.30", 0),
        ("A,x,10\nB,x,20\nC,x,30\nD,x,40", 100),
        ("A,x,1\nB,x,1\nC,x,1\nD,x,1", 4),
        ("A,x,1,200\nB,y,35\nC,z,2,300,400.5", 2301635.5),
    ],
)
async def test_arithmetic_settles_it_in_any_language_with_no_model(ask, rows, total):
    assert (await ask(SUM, f"Name,Kind,N\n{rows}\n")).items == [str(total)]


@pytest.mark.parametrize(
    ("rows", "role", "total"),
    [
        ("A,10\nB,20\n*Summe,30", "total", 30),
        ("A,10\nB,20\nTotal,30", "total", 60),
        ("A,40\nB,60\n*Net,100\n*VAT,20\n*Due,120", "total", 100),
        ("A,10\nB,25\n*Total,35\n*Paid,20\n*Owing,15", "total", 35),
        ("A,10\nB,25\nC,13\n*Mittel,16", "total", 48),
        ("A,10.3\nB,20.3\nC,5.3\n*Total,36.0", "total", 35.9),
        ("*North,37\nA,12\nB,25\n*South,11\nC,5\nD,6\n*All,48", "total", 48),
        ("A,10\nB,25\n\n*Tax rate,19", "note", 35),
        ("A,10\nB,25\n*Prices are net,see page 3", "note", 35),
        ("A,5\n*Total,5", "total", 5),
    ],
)
async def test_what_arithmetic_leaves_open_takes_one_question(ask, rows, role, total):
    assert isinstance(await ask(SUM, f"Name,N\n{rows}\n"), Question)
    for _ in range(2):
        found = await ask(SUM, model=calling(role, "*"))
    assert (found.items, len(ask.questions)) == ([str(total)], 1)
    assert rows.splitlines()[-1].replace(",", ", ") in found.caveat.en


async def test_a_rule_of_dashes_is_no_row_and_an_empty_remark_is_no_doubt(ask):
    csv = "Name,N,Remark\n----,--,\nA,10,\nB,25,late\nC,4,\nD,9,\n"
    assert (await ask("SELECT COUNT(*) FROM t", csv)).items == ["4"]


async def test_a_column_is_read_as_the_user_says(ask, catalog):
    correct, context = table_tools(catalog)[2], ToolContext(date(2027, 3, 1))
    with pytest.raises(ToolError, match="ambiguous"):
        await ask(SUM, "Name;N\nA;1.200\nB;3.450\n")
    await correct.run({"table": "t", "columns": {"N": "decimal_comma"}}, context)
    assert (await ask(SUM)).items == ["4650"]
    for wrong in ({"rows": {9: "note"}}, {"rows": {2: "note", 3: "note"}}, {"table": "u"}):
        with pytest.raises(ToolError, match=r"no \w to correct|no table with rows"):
            await correct.run({"table": "t", **wrong}, context)
    assert (await ask(SUM)).items == ["4650"]


async def test_what_the_model_cannot_tell_goes_to_the_user(ask):
    question = await ask(SUM, STALE, model=lambda row: None)
    assert ("row 4 of t.csv" in question.text.en, "→ 4: Somme" in question.detail) == (True, True)
    with pytest.raises(ToolError, match=r"not clear .* row 4 \(Somme, 36\)"):
        await ask(SUM, model=lambda row: None, replies={question: "no idea"})
    assert "the user says: no idea" in ask.questions[-1]
    assert (await ask(SUM, replies={question: question.choices[1]})).items == ["35"]


async def test_a_first_row_of_words_is_a_header_only_once_that_is_settled(ask):
    names = "Ann,Rome\nBo,Oslo\nCy,Bern\n"
    found = await ask("SELECT COUNT(*) FROM t", names, model=lambda row: "record")
    assert (found.items, "has no header" in found.caveat.en) == (["3"], True)


async def test_a_header_that_the_model_finds_among_the_rows_begins_a_table(ask):
    csv = "Room,N\nNorth,2\nSouth,9\nDish,Price\nSoup,71\nPie,58\n"
    with pytest.raises(ToolError, match="There are: t_1, t_2"):
        await ask(SUM, csv, model=calling("header", "Dish"))
    assert (await ask("SELECT SUM(price) FROM t_2")).items == ["129"]


@pytest.mark.parametrize(
    ("csv", "why"),
    [
        ("Name,N\nTea,3,50\nJam,4\n", r"row 2 \(Tea, 3, 50\) has more cells"),
        ("Name,Q,N\nTea,2,100,200\nJam,4,5\n", "row 2 .* has more cells"),
        ("Name,N\nLi, Wei,5\nJam,4\n", "row 2 .* has more cells"),
        ("Name,N\n", "t.csv: This file has no table with rows"),
        ("\n", "t.csv: This file has no table with rows"),
    ],
)
async def test_a_file_that_cannot_be_summed_is_refused_with_the_cause(ask, csv, why):
    with pytest.raises(ToolError, match=why):
        await ask(SUM, csv)


@pytest.mark.parametrize("name", ["t.xlsx", "t.xls"])
async def test_hidden_rows_and_sheets_are_spoken_of(ask, workspace, name):
    rows = [["Name", "N"], ["A", 1], ["B", 20], ["C", 300]]
    book = workbook(A=rows, Old=rows)
    book["A"].row_dimensions[3].hidden, book["Old"].sheet_state = True, "hidden"
    if name == "t.xls":
        book = xlwt.Workbook()
        for sheet in map(book.add_sheet, ("A", "Old")):
            for at in range(8):
                sheet.write(at // 2, at % 2, rows[at // 2][at % 2])
            sheet.row(2).hidden, sheet.visibility = True, int(sheet.name == "Old")
    workspace.write(name, saved(book))
    found = await ask(SUM)
    assert found.items == ["321"]
    assert all(words in found.caveat.en for words in ("leave them out: 1.", "not read: Old."))
    assert (await ask(f"{SUM} WHERE NOT is_hidden_row")).items == ["301"]
