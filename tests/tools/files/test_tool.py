import asyncio
import unicodedata
from concurrent.futures import CancelledError
from contextvars import copy_context
from pathlib import Path

import pytest
from PIL import Image

from language.phrase import Phrase
from language.ranking import Bm25
from tests.support.datasets import ROOT, dataset
from tests.support.saved_files import drawn, pdf, saved, workbook
from tools.contract import ToolError
from tools.files import contents
from tools.files.intake import add_path
from tools.files.search import FileIndex
from tools.files.workspace import MAX_BYTES
from tools.workers.pool import working_for
from tools.workers.process import GivenUp


def cited(observation):
    return [(document.url, document.title) for document in observation.documents]


@pytest.mark.parametrize(
    "query",
    [
        "Agent 执行模式",
        "调研这个教程项目里目前已经讲了哪些 Agent 执行模式，并整理它们分别适合什么场景。",
    ],
)
async def test_one_search_finds_all_four_example_notes(workspace, call, query):
    notes = add_path(workspace, ROOT / "examples" / "agent-notes", MAX_BYTES)
    found = await call("search_files", query=query)
    assert len(notes) == 4
    assert sorted(document.url for document in found.documents) == [f"file:{n}" for n in notes]
    assert all(note in found.text for note in notes)
    assert "适合" not in found.text


async def test_pages_and_sheets_are_cited(workspace, call):
    workspace.write("booking.pdf", pdf("Welcome", "", "Breakfast is at seven"))
    workspace.write("menu.xlsx", saved(workbook(Staff=[["Cook"]], Prices=[["Breakfast", 30]])))
    assert sorted(cited(await call("search_files", query="breakfast"))) == [
        ("file:booking.pdf#page=3", "booking.pdf, p. 3"),
        ("file:menu.xlsx#sheet=Prices", "menu.xlsx, sheet Prices"),
    ]
    read = await call("read_file", path="booking.pdf", language="zh")
    assert [(d.title, d.kind, d.text) for d in read.documents] == [
        ("booking.pdf，第 1 页", "file", "Welcome"),
        ("booking.pdf，第 3 页", "file", "Breakfast is at seven"),
    ]
    assert [(d.extent.first, d.extent.last) for d in read.documents] == [(1, 2), (3, 3)]


@pytest.mark.parametrize("query", ["submarine", "what is the", "", "潜水艇"])
async def test_a_search_that_matches_nothing_gives_nothing(workspace, call, query):
    workspace.write("a.md", "The tea is hot. 茶是热的。".encode())
    with pytest.raises(ToolError, match="No file has these words"):
        await call("search_files", query=query)


async def test_a_long_file_does_not_crowd_out_a_short_one(workspace, call):
    workspace.write("long.md", b"The ferry is a fine ferry.\n\n" * 2000)
    workspace.write("short.md", b"Take the ferry. " + b"Then walk uphill. " * 20)
    found = await call("search_files", query="ferry")
    assert "short.md" in [document.title for document in found.documents[:5]]


async def test_unreadable_files_are_named_and_the_rest_are_searched(workspace, caller):
    files = {"a.md": b"ferry", "scan.pdf": pdf(""), "photo.GIF": b"x", "big.txt": b"ferry " * 900}
    for name, data in files.items():
        workspace.write(name, data)
    found = await caller(workspace, max_bytes=5000)("search_files", query="ferry")
    assert cited(found) == [("file:a.md", "a.md")]
    photo, scan, big = (note.en for note in found.trace)
    assert photo.startswith("photo.GIF: This kind of file")
    assert scan.startswith("scan.pdf: This file has no text")
    assert big.startswith("“big.txt” is larger than the limit of 5 KB")


async def test_a_report_is_read_even_if_ocr_of_its_pictures_passes_a_limit(
    workspace, call, monkeypatch
):
    def page(canvas):
        canvas.drawString(50, 750, "The ferry leaves at nine.")
        canvas.drawInlineImage(Image.new("RGB", (40, 30), "blue"), 50, 300, 400, 300)

    def in_worker(*job, real=contents.in_worker):
        if job[-1] is True:
            raise GivenUp(Phrase(en="It took too long.", zh="超时。"))
        return real(*job)

    monkeypatch.setattr(contents, "in_worker", in_worker)
    workspace.write("a.pdf", drawn(page))
    read = await call("read_file", path="a.pdf")
    assert read.documents[0].text.startswith("The ferry leaves at nine.")
    assert read.caveat.en == "Pictures were not read. a.pdf: It took too long."

    scan = Image.new("RGB", (60, 80), "blue")
    workspace.write("b.pdf", drawn(lambda canvas: canvas.drawInlineImage(scan, 0, 0, 600, 800)))
    with pytest.raises(ToolError, match="It took too long"):  # after the model has failed too
        await call("read_file", path="b.pdf", can_see=True)


async def test_searches_see_changes_and_read_only_what_changed(workspace, call, monkeypatch):
    for name in ("a.md", "b.md", "c.md"):
        workspace.write(name, b"ferry")
    reads, read = [], workspace.read
    monkeypatch.setattr(workspace, "read", lambda name: reads.append(name) or read(name))
    await asyncio.gather(*(call("search_files", query="ferry") for _ in range(3)))
    workspace.write("b.md", b"train")
    Path(workspace.location("c.md")).unlink()  # noqa: ASYNC240
    assert cited(await call("search_files", query="ferry")) == [("file:a.md", "a.md")]
    assert reads == ["a.md", "b.md", "c.md", "b.md"]


def test_a_search_that_waited_its_turn_past_a_stop_does_no_work(workspace):
    workspace.write("a.md", b"ferry")
    with working_for("visitor"):
        index = FileIndex(workspace, workspace.entries(), MAX_BYTES, "en", Bm25)
        assert index.search("ferry")[0] == ["a.md"]
        waiting = copy_context()
    with pytest.raises(CancelledError):
        waiting.run(index.search, "ferry")


async def test_past_its_bound_a_search_leaves_out_the_largest_files_and_says_so(
    workspace, call, monkeypatch
):
    monkeypatch.setattr("tools.files.search.MAX_CHARACTERS", 100)
    for name, times in {"a.md": 30, "b.md": 1, "c.md": 20, "d.md": 2}.items():
        workspace.write(name, b"ferry " * times)
    found = await call("search_files", query="ferry")
    assert sorted(found.items) == ["b.md", "d.md"]
    assert "the largest files were not searched" in found.caveat.en
    assert [note.en.split()[0] for note in found.trace] == ["c.md", "a.md"]


@pytest.mark.parametrize(
    ("text", "most"),
    [("A line of text.\n" * 400, 3000), ("这是一句话。" * 400, 1000), ("x" * 7000, 3000)],
    ids=["english", "chinese", "unbroken"],
)
async def test_a_long_file_comes_whole_in_parts_that_fit(workspace, caller, text, most):
    workspace.write("a.txt", text.encode())
    call = caller(workspace, part_tokens=1000)
    parts = [await call("read_file", path="a.txt", part=part) for part in (1, 2, 3)]
    texts = ["".join(document.text for document in part.documents) for part in parts]
    assert "".join(texts) == text
    assert max(map(len, texts)) <= most
    assert parts[0].text == "Read a.txt. Part 1 of 3; call again with part=2."
    assert "call again" not in parts[2].text
    for part in (0, 4):
        with pytest.raises(ToolError, match="from 1 to 3"):
            await call("read_file", path="a.txt", part=part)


@pytest.mark.parametrize("path", ["Café.md", "notes/CAFÉ.MD", "file:notes/Café.md", ".\\Café.md"])
async def test_a_name_that_is_nearly_right_finds_its_file(workspace, call, path):
    workspace.write(unicodedata.normalize("NFD", "notes/Café.md"), b"espresso")
    assert (await call("read_file", path=path)).documents[0].text == "espresso"


@pytest.mark.parametrize(
    ("path", "cause"),
    [("a.md", "such as x/a.md"), ("x", "is a folder"), ("b.md", "no file"), ("../a.md", "outside")],
)
async def test_a_name_that_fits_no_one_file_says_what_to_do(workspace, call, path, cause):
    workspace.write("x/a.md", b"one")
    workspace.write("y/a.md", b"two")
    with pytest.raises(ToolError, match=cause):
        await call("read_file", path=path)


async def test_a_listing_gives_names_that_can_be_read(workspace, call):
    assert (await call("list_files")).text == "There are no files yet."
    workspace.write("js.md", bytes(1500))
    modules = add_path(workspace, ROOT / "examples" / "js-utils", MAX_BYTES)
    assert (await call("list_files", path="/")).text.endswith("\njs.md (1.5 KB)")
    lines = (await call("list_files", path="js-utils/")).text.splitlines()
    assert [line.split()[0] for line in lines] == modules
    assert len(modules) == 3
    for module in modules:
        assert "export function" in (await call("read_file", path=module)).documents[0].text
    with pytest.raises(ToolError, match="no file named “js”"):
        await call("list_files", path="js")


async def test_a_long_listing_is_folded_and_says_what_it_left_out(owner, home, caller):
    (home / "all" / "diary").mkdir(parents=True)
    (home / "all" / "plan.md").touch()
    for day in range(300):
        (home / "all" / "diary" / f"{day:03}.md").touch()
    call = caller(owner)
    assert (await call("list_files")).text == "all/diary/ (folder, 300 inside)\nall/plan.md (0 B)"
    *shown, rest = (await call("list_files", path="all/diary")).text.splitlines()
    assert rest.startswith(f"And {300 - len(shown)} more.")


@pytest.mark.parametrize(
    ("query", "text"),
    [
        ("カード", "カードは受付で借りられます。"),
        ("주차장", "주차장은 지하에 있습니다."),
        ("ห้องพัก", "ราคาห้องพักรวมอาหารเช้า"),
        ("Kosten", "Die Heizkostenverordnung gilt."),
        ("Mietvertragskündigung", "Die Kündigung muss schriftlich sein."),
    ],
)
async def test_a_word_is_found_with_no_space_around_it(workspace, call, query, text):
    workspace.write("a.txt", text.encode())
    workspace.write("b.txt", "Der Garten. 庭の手入れ。정원 สวน".encode())
    assert (await call("search_files", query=query)).items == ["a.txt"]


@pytest.mark.parametrize(
    ("query", "value"), [("パスワード", "90日"), ("노트북", "4172"), ("Nebenkosten", "im Mai")]
)
async def test_searches_that_once_failed_find_their_values(workspace, call, query, value):
    for path in (dataset("misread") / "unspaced-search").glob("*.txt"):
        add_path(workspace, path, MAX_BYTES)
    [found] = (await call("search_files", query=query)).documents
    assert value in found.text


async def test_files_that_fit_are_shown_whole_whatever_the_language_of_the_query(workspace, call):
    add_path(workspace, dataset("misread") / "cross-language" / "handbook.txt", MAX_BYTES)
    workspace.write("broken.docx", b"x")
    found = await call("search_files", query="每年有几天带薪假", evidence_tokens=6000)
    assert "27 days of paid leave" in found.documents[0].text
    assert found.caveat.en.startswith("broken.docx: This file is damaged")
    workspace.write("long.txt", b"The ferry is a fine ferry. " * 1000)
    with pytest.raises(ToolError, match="No file has these words"):
        await call("search_files", query="每年有几天带薪假", evidence_tokens=6000)
