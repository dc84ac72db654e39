import io
from pathlib import Path

import docx
import pytest

from tools.contract import NO, YES, Question, ToolError
from tools.documents.word import word_file
from tools.files.reading import preview


async def test_a_written_file_is_where_the_observation_says(call):
    done = await call("write_file", path="./信/感谢.md", content="谢谢你！")
    [file] = done.files
    assert (file.name, file.backup, done.caveat) == ("信/感谢.md", None, None)
    assert Path(file.path).read_bytes() == "谢谢你！".encode()  # noqa: ASYNC240


async def test_code_is_saved_without_its_fence_and_said_not_to_have_run(workspace, call):
    done = await call("write_file", path="a.test.js", content="```js\nexpect(1).toBe(1);\n```")
    assert workspace.read("a.test.js") == b"expect(1).toBe(1);\n"
    assert "were not run" in done.caveat.en


async def test_a_docx_name_gives_a_real_word_file(workspace, call):
    letter = (
        "# 感谢信\n\n**Thank** you\x0b for <all> of [it](https://a.test).\nYours\n\n"
        "- tea\n  - green\n\n3. cake\n\n| Gift | Cost |\n|---|---|\n| Pen | 5 |\n\n> Bye"
    )
    [file] = (await call("write_file", path="letter.DOCX", content=letter)).files
    document = docx.Document(file.path)
    assert document.paragraphs[0].style.name == "Heading 1"
    assert [run.text for run in document.paragraphs[1].runs if run.bold] == ["Thank"]
    assert preview(file.name, workspace.read(file.name)).split("\n\n") == [
        "# 感谢信",
        "Thank you for <all> of it (https://a.test).\nYours",
        "- tea",
        "- green",
        "3. cake",
        "Gift | Cost\nGift: Pen | Cost: 5",
        "Bye",
    ]


@pytest.mark.parametrize(
    "saved",
    [
        "'=1+1,'+44 20 7946,'@SUM(A1),'-2+3\r\nok,-5,-1.5e3,-12%\r\n",
        'a,b\n"\'=HYPERLINK(""http://x.example"",""y"")","-1,234.50"\n"two\n- lines",-\n',
        "Tea;-3,50\nCake;'-A1\n",
        "a\tb\n'=1\t' =2\n",
        'a, b\n1, "\'=2, 3"\n',
        "sep=|\na|'=1\n",
        "a,b\nx;'=1+1;y,z\n",
        "a,b\n'＝1,邵阳\n",
    ],
)
@pytest.mark.parametrize("name", ["a.csv", "A.TSV"])
async def test_no_cell_of_a_written_sheet_is_a_formula(name, saved, workspace, call):
    written = await call("write_file", path=name, content=saved.replace("'", ""))
    assert workspace.read(name).decode("utf-8-sig") == saved
    assert "apostrophe" in written.caveat.en
    assert (await call("write_file", path=name, content=saved)).caveat is None


async def test_a_chinese_csv_is_marked_so_that_excel_can_read_it(workspace, call):
    await call("write_file", path="a.csv", content="项目,价格\n")
    assert workspace.read("a.csv") == "项目,价格\n".encode("utf-8-sig")


@pytest.mark.parametrize(
    ("path", "content", "cause"),
    [
        ("a.pptx", "x", r"cannot write \.pptx"),
        ("a.XLSX", "x", r"cannot write \.xlsx"),
        ("a.txt", "长" * 400_000, "limit of 1 MB"),
        ("../a.txt", "x", "outside"),
        (".git/hooks/pre-commit", "x", "hidden"),
    ],
    ids=["slides", "excel", "large", "outside", "hidden"],
)
async def test_a_refused_write_says_why_and_writes_nothing(tmp_path, call, path, content, cause):
    with pytest.raises(ToolError, match=cause):
        await call("write_file", path=path, content=content)
    assert list(tmp_path.iterdir()) == []


async def test_replacing_an_owners_file_shows_the_diff_asks_and_can_be_undone(owner, home, caller):
    call, old = caller(owner), b"tea\r\ncake\r\n"
    (home / "list.txt").write_bytes(old)
    change = {"path": "list.txt", "content": "tea\npie\n"}
    question = await call("write_file", **change)
    assert question.detail.splitlines()[3:] == [" tea", "-cake", "+pie"]
    with pytest.raises(ToolError, match="did not allow"):
        await call("write_file", {question: NO}, **change)
    assert owner.read("list.txt") == old

    [written] = (await call("write_file", {question: YES}, **change)).files
    assert owner.read("list.txt") == b"tea\r\npie\r\n"
    owner.restore(written)
    assert owner.read("list.txt") == old


async def test_a_yes_covers_only_the_two_versions_that_were_shown(owner, home, caller):
    call, long = caller(owner), "line\n" * 3000
    (home / "a.txt").write_text("old")
    question = await call("write_file", path="a.txt", content=long + "kind")
    assert question.detail.endswith("more lines")
    agreed = {question: YES}
    assert isinstance(
        await call("write_file", agreed, path="a.txt", content=long + "rude"), Question
    )
    (home / "a.txt").write_text("edited meanwhile")
    assert isinstance(
        await call("write_file", agreed, path="a.txt", content=long + "kind"), Question
    )


async def test_a_word_file_is_replaced_after_one_question(owner, caller):
    call = caller(owner)
    await call("write_file", path="a.docx", content="Dear guest")
    question = await call("write_file", path="a.docx", content="Dear host")
    assert question.detail.endswith("-Dear guest\n+Dear host")
    await call("write_file", {question: YES}, path="a.docx", content="Dear host")
    assert preview("a.docx", owner.read("a.docx")) == "Dear host"


async def test_nothing_is_asked_when_nothing_of_the_owners_is_lost(owner, home, workspace, caller):
    (home / "same.txt").write_text("text")
    workspace.write("upload.txt", b"old")
    for name in ("new.txt", "same.txt", "upload.txt"):
        done = await caller(owner)("write_file", path=name, content="text")
        assert (done.files[0].backup, owner.read(done.files[0].name)) == (None, b"text")


@pytest.mark.parametrize(
    ("markdown", "lines"),
    [
        ("Dear Li,\n\n    Thank you.\n\n\t谢谢。", ["Dear Li,", "Thank you.", "谢谢。"]),
        ("1. Tea\n1. Cake\n1. Jam", ["1. Tea", "2. Cake", "3. Jam"]),
        (
            "1. Tea\n\nHot.\n\n1. Cake\n\n# More\n\n1. Jam",
            ["1. Tea", "Hot.", "2. Cake", "More", "1. Jam"],
        ),
        ("5. A\n5. B\n6. 2*3*4", ["5. A", "6. B", "7. 2*3*4"]),
        ("1. A\n\n**Next**\n\n1. <ul><li>B</li></ul>", ["1. A", "Next", "1. • B"]),
        ("Yours,<br>Li<BR/>\nMay", ["Yours,\nLi\nMay"]),
        ("<u>Li</u> owes <b>10</b><sup>3</sup> ~~now~~", ["Li owes 103 now"]),
        ("Signed\n______\n- [x] Paid", ["Signed", "_" * 24, "☑ Paid"]),
    ],
)
def test_a_letter_looks_in_word_as_its_writer_meant_it(markdown, lines):
    paragraphs = docx.Document(io.BytesIO(word_file(markdown))).paragraphs
    assert [paragraph.text for paragraph in paragraphs] == lines
    assert not any(run.font.name for paragraph in paragraphs for run in paragraph.runs)
    assert ("10^3 [struck out: now]" in preview("a.docx", word_file(markdown))) == ("~" in markdown)
