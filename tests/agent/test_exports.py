"""Exports hold the whole run, and text stays text in them."""

import io
import json
import re

import docx
import lxml.html
import openpyxl
import pytest
from hypothesis import given
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from agent.export.html import run_page
from agent.export.markdown import run_markdown
from agent.export.markup import to_html
from agent.export.report import from_json, report, to_json
from agent.export.tables import table_workbook
from agent.export.word import run_document
from agent.records.commands import Steer
from agent.records.tables import Row, Table
from language.phrase import PlainError
from tests.support import shaoyang
from tests.support.script import plan, search
from tests.support.trips import needs_trips
from tests.support.web import Page

SOURCE = "https://known.example/page"
HOSTILE = [
    "<img src=//evil.example/a onerror=alert(1)>",
    "<script>alert(1)</script>",
    "![x](https://evil.example/b)",
    f"![x]({SOURCE})",
    "[x](javascript:alert(1))",
    "[x](https://evil.example/c)",
    "<https://evil.example/d>",
    "[x][r]\n\n[r]: https://evil.example/e",
]


def active_parts(html):
    tree = lxml.html.fromstring(f"<div>{html}</div>")
    parts = tree.xpath("//script|//img|//iframe|//@src|//@onerror|//@href")
    return [re.sub(r"#:~:text=[\w%.,~]+$", "", str(found)) for found in parts]


@pytest.fixture
def trip(world):
    world.web.search = lambda query: shaoyang.PAGES
    world.script(**shaoyang.shaoyang_story())
    return world.ask(shaoyang.REQUEST)


@needs_trips
def test_each_export_has_the_answer_sources_itinerary_plan_and_revisions(trip):
    word = docx.Document(io.BytesIO(run_document(trip, "zh")))
    cells = [cell for table in word.tables for row in table.rows for cell in row.cells]
    texts = [
        run_markdown(trip, "zh"),
        lxml.html.fromstring(run_page(trip, "zh")).text_content(),
        "\n".join(part.text for part in [*word.paragraphs, *cells]),
    ]
    wanted = ["门票136元", "来源中未找到", "邵阳景点推荐", "包车去新宁", "查住宿", shaoyang.REPAIR]
    assert [[words for words in wanted if words not in text] for text in texts] == [[], [], []]
    assert "**" not in texts[1] + texts[2]


@needs_trips
def test_a_run_exported_as_json_imports_whole(world, trip):
    [kept] = world.account.history.runs(world.account.keep(from_json(to_json(trip).encode())))
    imported = report(world.account.run(kept.id))
    assert imported["events"].pop()["type"] == "run_imported"
    assert imported == report(trip) | {"id": kept.id}
    with pytest.raises(PlainError, match="can only be read"):
        world.account.send(kept.id, Steer(text="Go on"))


def test_a_file_that_is_no_run_is_refused(world):
    world.script(planner=plan(search("s1", "ferry")))
    whole = report(world.ask())
    beheaded = whole | {"events": whole["events"][1:]}
    holed = whole | {"events": [e for e in whole["events"] if e["type"] != "source_read"]}
    circular = json.dumps(whole).replace('"depends_on": []', '"depends_on": ["s1"]')
    for data in (b"", b"\xff", b"[]", b"{}", json.dumps(beheaded), json.dumps(holed), circular):
        with pytest.raises(PlainError, match="not a run"):
            from_json(data)
    with pytest.raises(PlainError, match="newer Plainplan"):
        from_json(json.dumps(whole | {"format": 2}))


def test_hostile_words_stay_text_wherever_they_come_from(world):
    words = "\n\n".join(HOSTILE)
    world.web.search = lambda query: (
        [Page(words, f"The ferry. {words}")] if "ferry" in query else []
    )
    steps = [search("s1", "ferry", title=words), search("s2", "none", title=words)]
    world.script(planner=plan(*steps), answer=f"The ferry [1].\n\n{words}")
    run = world.ask(words)
    viewed = MarkdownIt("commonmark", {"html": True}).render(run_markdown(run, "en"))
    for html in (run_page(run, "en").partition("<body")[2], viewed):
        assert set(active_parts(html)) == {run.sources[1].url}


@given(
    st.lists(st.sampled_from([*HOSTILE, "\n", "\n\n", "`", "**", "[", "](", ")", "|", "\\", "[1]"]))
)
def test_the_renderer_links_nothing_but_sources(pieces):
    assert set(active_parts(to_html("".join(pieces), {1: SOURCE, 2: "javascript:x"}))) <= {SOURCE}


@pytest.mark.parametrize("text", ["3~5 days, 10~20", "$5 and $10", ":red[hot]", "<b>x</b> & y"])
def test_markdown_traps_show_as_written(text):
    assert lxml.html.fromstring(to_html(text)).text_content().strip() == text


def test_a_figure_reads_in_a_workbook_as_it_did_in_its_source():
    rows = [Row(figure, None, [], False) for figure in ("48.000", "3.10", "0.125", "1200")]
    data = table_workbook(None, Table("T", "Item", [], rows), "en")
    cells = openpyxl.load_workbook(io.BytesIO(data))["Table"]["A"][1:]
    assert [cell.value for cell in cells] == ["48.000", 3.1, 0.125, 1200]
    assert [cell.number_format for cell in cells[1:]] == ["0.00", "0.000", "0"]


def test_bold_works_before_chinese_text():
    assert "<strong>注意：</strong>这是" in to_html("**注意：**这是")
