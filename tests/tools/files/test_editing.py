import asyncio
import io
import zipfile

import docx
import pytest
from docx.shared import Pt

from tests.support.saved_files import pdf
from tools.contract import YES, ToolError
from tools.documents.difference import difference_html
from tools.documents.word import word_file
from tools.documents.word_editing import edited_word_file
from tools.files.present_text import present_text, text_of
from tools.files.reading import preview
from tools.files.restoring import replaced_by, restore, undo

LETTER = "# Thanks\n\nDear Li,\n\nThe tea was **fine**. It’s gone.\n\nThe cake was fine."


@pytest.mark.parametrize("name", ["a.md", "a.docx", "a.pdf"])
async def test_one_part_changes_and_each_version_can_be_restored(name, workspace, call):
    [first] = (await call("write_file", path=name, content=LETTER)).files
    [second] = (await call("edit_file", path=name, old="It's  gone. ", new="谢谢你。 ")).files
    assert text_of(workspace, second) == LETTER.replace("It’s gone.", "谢谢你。")
    assert "谢谢你" in preview(name, workspace.read(name))
    assert text_of(workspace, replaced_by(second)) == LETTER
    restore(workspace, first)
    assert "It’s gone" in present_text(workspace, 1000)
    restore(workspace, second)
    assert "谢谢你" in present_text(workspace, 1000)


@pytest.mark.parametrize(
    ("old", "cause"),
    [
        ("The tea was fine. It’s gone.", r"not in the file.*nearest is: The tea was \*\*fine"),
        ("fine", "stands 2 times.*more of the words around"),
        ("", "is empty"),
        ("new", "are the same"),
    ],
)
async def test_an_old_text_that_names_no_one_place_is_explained(old, cause, workspace, call):
    await call("write_file", path="a.md", content=LETTER)
    with pytest.raises(ToolError, match=cause):
        await call("edit_file", path="a.md", old=old, new="new")
    assert workspace.read("a.md").decode() == LETTER


async def test_an_error_does_not_quote_an_attachment_that_was_not_read(workspace, call):
    workspace.write("a.txt", b"The code word is heron.")
    with pytest.raises(ToolError, match="not in the file") as error:
        await call("edit_file", path="a.txt", old="The code word is X", new="")
    assert "heron" not in str(error.value)
    assert len(workspace.entries()) == 1


async def test_edits_side_by_side_all_reach_one_copy_of_an_attachment(workspace, call):
    workspace.write("a.txt", b"a1 a2 a3 a4")
    edits = (call("edit_file", path="a.txt", old=f"a{n}", new=f"b{n}") for n in range(1, 5))
    await asyncio.gather(*edits)
    saved = {entry.name: workspace.read(entry.name) for entry in workspace.entries()}
    assert saved == {"a.txt": b"a1 a2 a3 a4", "a (2).txt": b"b1 b2 b3 b4"}


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "gbk"])
async def test_a_text_file_keeps_its_encoding_and_line_ends(encoding, workspace, call):
    text = "会议记录\r\n第一项：讨论明年的预算。\r\n第二项：确定下次会议的时间。\r\n"
    workspace.write("a.txt", text.encode(encoding))
    await call("edit_file", path="a.txt", old="预算。\n第二", new="计划。\n第三")
    changed = text.replace("预算", "计划").replace("第二", "第三")
    assert workspace.read("a (2).txt") == changed.encode(encoding)


async def test_an_edit_adds_no_formula_to_a_sheet_and_leaves_the_users_own(workspace, call):
    workspace.write("a.csv", b"a,b\n1,=A2\n2,3\n")
    await call("edit_file", path="a.csv", old="2,3", new="2,=A3")
    assert workspace.read("a (2).csv") == b"a,b\n1,=A2\n2,'=A3\n"


async def test_a_file_that_cannot_be_changed_is_named(workspace, call):
    workspace.write("a.xlsx", b"PK")
    workspace.write("a.docx", b"no zip")
    for name, cause in (("a.xlsx", r"cannot change a \.xlsx"), ("a.docx", r"a\.docx: .*damaged")):
        with pytest.raises(ToolError, match=cause):
            await call("edit_file", path=name, old="a", new="b")


async def test_the_owners_file_is_changed_once_they_agree_and_what_they_typed_stays(
    owner, home, caller
):
    call = caller(owner)
    await call("write_file", path="a.md", content="tea\n")
    (home / "a.md").write_text("tea\njam\n")
    change = {"path": "a.md", "old": "tea", "new": "pie"}
    question = await call("edit_file", **change)
    assert question.detail.splitlines()[3:] == ["-tea", "+pie", " jam"]
    [file] = (await call("edit_file", {question: YES}, **change)).files
    assert (text_of(owner, replaced_by(file)), text_of(owner, file)) == ("tea\njam\n", "pie\njam\n")
    undo(owner, file)
    assert (home / "a.md").read_text() == "tea\njam\n"


async def test_a_prompt_gets_the_last_file_even_if_only_its_start_fits(workspace, call):
    await call("write_file", path="b.md", content="Earlier")
    await call("write_file", path="a.md", content="word " * 100)
    assert present_text(workspace, 1000).index("b.md") == 0
    assert present_text(workspace, 20).startswith("a.md as it is now")
    assert "only its start" in present_text(workspace, 20)


def test_the_difference_shows_changed_lines_alone_as_text():
    html = difference_html("Dear Li,\n\nThe tea was fine.\n", "Dear Li,\n\nThe tea was <b>.\n")
    assert html == "<p>The tea was <del>fine</del><ins>&lt;b&gt;</ins>.</p>"


def contract():
    """As Word saves one: a word may be split among runs."""
    document = docx.Document()
    document.sections[0].header.paragraphs[0].text = "Draft of May"
    document.add_heading("Lease", 1)
    rent = document.add_paragraph("The re")
    rent.add_run("nt is ")
    rent.add_run("900 euros").bold = True
    rent.add_run(", due ")
    rent.add_run("monthly").font.size = Pt(20)
    rent.add_run(".")
    document.add_heading("Rules", 1)
    document.add_paragraph("No pets.", "List Number")
    document.add_paragraph("No noise.", "List Number")
    rows = [("Item", "Note", "Price"), ("Keys", "", "30"), ("Cleaning", "Once", "80")]
    for row, texts in zip(document.add_table(3, 3).rows, rows, strict=True):
        for cell, text in zip(row.cells, texts, strict=True):
            cell.text = text
    document.add_paragraph("Yours,\nLi")
    document.save(saved := io.BytesIO())
    return saved.getvalue()


def edited(data, old, new):
    return edited_word_file(data, old, new, 10**7, True)


async def test_a_copy_of_a_word_file_keeps_all_formatting_that_was_not_touched(workspace, call):
    workspace.write("lease.docx", original := contract())
    change = {
        "old": "The rent is 900 euros, due monthly.",
        "new": "A rent of 950 euros, due monthly.",
    }
    [file] = (await call("edit_file", path="lease.docx", **change)).files
    assert (file.name, workspace.read("lease.docx")) == ("lease (2).docx", original)
    rent = docx.Document(file.path).paragraphs[1]
    assert rent.text == change["new"]
    assert [run.text for run in rent.runs if run.bold] == ["950 euros"]
    assert [run.text for run in rent.runs if run.font.size] == ["monthly"]
    before, after = zipfile.ZipFile(io.BytesIO(original)), zipfile.ZipFile(file.path)
    assert [n for n in before.namelist() if before.read(n) != after.read(n)] == [
        "word/document.xml"
    ]
    undo(workspace, file)
    assert workspace.read(file.name) == original


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("# Rules", "# House rules"),
        ("Draft of May", "Final"),
        ("2. No noise.", "2. No noise.\n\n3. No smoking."),
        ("monthly.", "monthly.\n\n# Deposit\n\nIt is 100 euros."),
        ("# Lease", "Private\n\n# Lease"),
        ("\n\n2. No noise.", ""),
        ("# Rules\n\n1. No pets.", "1. Cats only."),
        ("Yours,\nLi", "Warmly,\nLi\nMay"),
        ("Price: 30", "Note: Two | Price: 35"),
        ("Price: 80", "Price: 80\nItem: Parking | Price: 20"),
        ("Cleaning", "Final cleaning"),
        ("Item: Keys | Price: 30\n", ""),
    ],
)
def test_a_word_file_reads_afterwards_as_the_model_meant_it(old, new):
    before = preview("a.docx", data := contract())
    assert old in before
    assert preview("a.docx", edited(data, old, new)) == before.replace(old, new)


def test_an_item_that_is_added_to_a_list_is_numbered_by_word():
    after = edited(contract(), "1. No pets.", "1. No pets.\n2. No parties.")
    items = [
        p for p in docx.Document(io.BytesIO(after)).paragraphs if p.style.name == "List Number"
    ]
    assert [item.text for item in items] == ["No pets.", "No parties.", "No noise."]


def test_a_row_that_is_added_above_a_total_is_not_bold():
    data = word_file("| Item | Cost |\n|--|--|\n| Tea | 3 |\n| **Total** | **3** |")
    after = edited(data, "Item: Total", "Item: Jam | Cost: 2\nItem: Total")
    runs = [
        c.paragraphs[0].runs[0] for c in docx.Document(io.BytesIO(after)).tables[0].column_cells(0)
    ]
    assert [(run.text, run.bold) for run in runs[2:]] == [("Jam", None), ("Total", True)]


def test_a_footnote_stays_in_its_place_and_can_be_changed_itself():
    data = edited(word_file("Tea[^1] is hot.\n\n[^1]: Green."), "Tea (footnote 1) is hot", "Tea is")
    after = preview("a.docx", edited(data, "Footnote 1: Green.", "Footnote 1: Black."))
    assert after == "Tea (footnote 1) is.\nFootnote 1: Black."


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [("Cleaning", "Cleaning | Extra", "has 3 cells"), ("pets", "**pets**", "without Markdown")],
)
def test_what_a_word_file_cannot_take_is_refused(old, new, cause):
    with pytest.raises(ToolError, match=cause):
        edited(contract(), old, new)


@pytest.mark.parametrize("name", ["ticket", "ticket.txt"])
async def test_a_file_that_only_has_the_name_of_a_text_is_not_spoilt(name, workspace, call):
    workspace.write(name, pdf("Seat 14"))
    with pytest.raises(ToolError, match="not plain text"):
        await call("edit_file", path=name, old="Seat 14", new="Seat 140")
    assert len(workspace.entries()) == 1
