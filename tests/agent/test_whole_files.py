"""A question about a table is a query, and one about a document is a reading of all of it."""

import io
import json
import re
import zipfile
from pathlib import Path

import pytest

from agent.export.html import run_page
from agent.export.markdown import run_markdown
from agent.export.report import from_json, report, to_json
from agent.export.word import run_document
from agent.records.commands import TryAgain
from tests.support.model_server import Say
from tests.support.saved_files import contract
from tests.support.script import FINISH, finding, judging, plan, revision, step, turns
from tests.support.sheets import every_deadline, sales, totals_story
from tests.support.web import Page
from tools.files import contents

SALES = [("Sales 2026.csv", sales(500).encode())]
READ = step("s1", "Read it", "read_file", path="contract.pdf")
LONG = "".join(
    f"Paragraph {n} is about nothing much at all, and goes on a while.\n\n" for n in range(700)
)


def query(id_, sql, **more):
    return step(id_, f"Query {id_}", "query_table", sql=sql) | more


def test_totals_and_a_chart_take_one_query_each_and_are_in_every_export(world):
    world.script(**totals_story())
    run = world.ask("Totals by region, with a chart", uploads=SALES)
    assert (run.status, world.roles()) == ("answered", ["planner", "answer", "judge"])
    assert "sales_2026 (Sales 2026.csv; 500 rows" in world.prompts("planner")[0].text
    assert report(run)["coverage"] == [
        {"source": "Sales 2026.csv", "read": 500, "total": 500, "unit": "rows"}
    ]
    assert "Computed from all 500 rows of Sales 2026.csv" in run.answer
    assert run.cited[0].title == "Sales 2026.csv: total of Amount, by Region"
    run = from_json(to_json(run).encode())
    assert '<img class="chart" alt="各地区销售额"' in run_page(run, "en")
    assert re.search(r"\| 华南 \| [\d.]+ \|", run_markdown(run, "en"))
    with zipfile.ZipFile(io.BytesIO(run_document(run, "en"))) as word:
        assert "word/media/image1.png" in word.namelist()


def test_a_wrong_query_goes_back_to_the_model_and_its_mending_leaves_no_gap(world):
    mended = revision("Mended.", query("s2", "SELECT MAX(amount) FROM sales_2026"))
    world.script(
        planner=plan(query("s1", "SELECT MAX(amt) FROM sales_2026")), replanner=[mended, FINISH]
    )
    run = world.ask(uploads=SALES)
    assert "no such column: amt" in world.prompts("replanner")[0].text
    assert run.status == "answered"


@pytest.mark.parametrize(
    ("sql", "status"),
    [("* FROM sales_2026 LIMIT 5", "partial"), ("MAX(amount) FROM sales_2026", "answered")],
)
def test_only_a_query_of_all_rows_makes_up_for_reading_a_part(world, sql, status):
    read = step("s1", "Read it", "read_file", path="Sales 2026.csv")
    world.script(planner=plan(read, query("s2", f"SELECT {sql}")))
    assert world.ask(uploads=SALES).status == status


def test_a_querys_first_column_is_a_list_whose_items_stay_text(world):
    each = query("s2", "SELECT n FROM t WHERE name = '{item}'", for_each="s1")
    world.script(planner=plan(query("s1", "SELECT name FROM t"), each))
    run = world.ask(uploads=[("t.csv", b"Name,N\nO'Brien,7\nx' OR '1,8\n")])
    assert [run.steps[id_].calls[0].found.items for id_ in ("s2.1", "s2.2")] == [["7"], ["8"]]


def test_a_maximum_from_part_of_a_sheet_is_partial_and_never_green(world):
    row = "Date: 2026-01-02 | Region: South | Amount: ¥47.25"
    world.script(
        planner=plan(step("s1", "Read it", "read_file", path="Sales 2026.csv")),
        answer="The highest amount is ¥47.25 [1].",
        judge=judging(lambda *_: ("supported", row)),
    )
    run = world.ask(uploads=SALES)
    assert [claim.verdict for claim in run.result.claims] == ["unchecked"]
    assert "\n…</quoted>" in world.prompts("judge")[0].text
    seen = world.last_prompt.text.count("Date: ")
    assert (run.status, run.result.coverage[0].read) == ("partial", seen)
    assert f"Read only rows 1 to {seen} of 501" in run.answer


@pytest.mark.parametrize("mode", ["plan-execute", "react"])
def test_every_deadline_of_a_contract_is_found_with_its_page_and_clause(world, mode):
    reading = Say("I will read.", [("read_file", {"path": "contract.pdf", "find": ["deadline"]})])
    world.script(
        planner=plan(finding(READ, "deadline")),
        react=turns(reading, "See the list."),
        read=every_deadline,
    )
    run = world.ask(mode=mode, uploads=[("contract.pdf", contract(40))])
    places = {(f.place, run.sources[f.source].url) for f in run.findings}
    assert places == {(f"p. {n}, § {n}.12", f"file:contract.pdf#page={n}") for n in range(2, 41, 2)}
    assert (run.status, run.result.conflicts) == ("answered", [])
    assert "Read all 40 pages of contract.pdf" in run.answer
    assert len(report(run)["tables"][0]["rows"]) == 20


@pytest.mark.parametrize("hindrance", ["limit", "fault"])
def test_pages_that_no_model_got_through_are_not_counted(world, hindrance):
    def read(prompt):
        return "?" if hindrance == "fault" and "duty 40" in prompt.text else every_deadline(prompt)

    world.set(PLAINPLAN_MAX_MODEL_CALLS=4 if hindrance == "limit" else None)
    world.script(planner=plan(finding(READ, "deadline")), read=read)
    run = world.ask(uploads=[("contract.pdf", contract(40))])
    assert (run.status, 0 < run.result.coverage[0].read < 40) == ("partial", True)
    assert re.search(r"Read only .* 40 (pages of|in) contract\.pdf", run.answer)


def test_a_part_whose_reading_failed_is_alone_tried_again(world):
    world.script(
        planner=plan(finding(READ, "deadline")),
        read=lambda prompt: "?" if "duty 40" in prompt.text else every_deadline(prompt),
    )
    run = world.ask(uploads=[("contract.pdf", contract(40))])
    before = len(world.prompts("read"))
    world.script(read=every_deadline)
    run = world.send(run.id, TryAgain())
    assert (run.status, len(run.findings)) == ("answered", 20)
    assert len(world.prompts("read")) == before + 1


def test_a_part_with_more_values_than_a_reply_holds_is_read_in_halves(world):
    def read(prompt):
        notes = every_deadline(prompt)
        return notes if len(notes["deadline"]) < 3 else Say(json.dumps(notes)[:-9], finish="length")

    world.script(planner=plan(finding(READ, "deadline")), read=read)
    run = world.ask(uploads=[("contract.pdf", contract(12))])
    assert (len(run.findings), run.status) == (6, "answered")


def test_a_summary_draws_on_the_whole_document(world):
    def read(prompt):
        last = re.findall(r"Paragraph \d+ .*", prompt.text)[-1]
        return {"key point": [{"value": last, "quote": last}]}

    world.script(planner=plan(step("s1", "Read it", "read_file", path="a.txt")), read=read)
    run = world.ask("Sum it up", uploads=[("a.txt", LONG.encode())])
    assert "key point: Paragraph 699" in world.last_prompt.text
    assert (run.status, "Read all of a.txt" in run.answer) == ("answered", True)


def test_a_long_page_can_be_read_on_or_read_through(world):
    world.web.pages.append(page := Page("Long", f"{LONG}The fee is 9 euros."))
    url = world.web.address(page)
    world.script(planner=plan(step("s1", "Read it", "read_page", url=url, part=2)))
    assert "Read only" in world.ask().answer
    assert "Part 2 of 6; call again with part=3" in world.last_prompt.text
    world.script(planner=plan(finding(step("s1", "Read it", "read_page", url=url), "fee")))
    run = world.ask()
    assert ([f.value for f in run.findings], run.status) == (["9 euros"], "answered")


def test_a_search_of_the_files_says_so_and_one_that_finds_nothing_is_not_done(world):
    searches = (
        step(f"s{n}", q, "search_files", query=q) for n, q in enumerate(["deadline", "yacht"], 1)
    )
    world.script(planner=plan(*searches))
    run = world.ask(uploads=[("contract.pdf", contract(12))])
    assert [s.status for s in run.steps.values()] == ["done", "failed"]
    assert "best matches in contract.pdf, from 6 of its 12 pages" in run.answer
    run = world.ask(uploads=[("contract.pdf", contract(2))])
    assert "Read all 2 pages of contract.pdf" in run.answer


def test_a_struck_out_price_bears_nothing_out(world):
    page = "<p>An adult ticket costs <s>$45</s> $38 this season.</p>"
    world.script(
        planner=plan(step("s1", "Read it", "read_file", path="a.html")),
        answer="An adult ticket costs $45 [1]. An adult ticket costs $38 [1].",
    )
    run = world.ask(uploads=[("a.html", page.encode())])
    assert [claim.verdict for claim in run.result.claims] == ["unsupported", "supported"]


def test_no_attachment_or_earlier_letter_is_overwritten_and_a_file_is_parsed_once(
    world, monkeypatch
):
    parsed, parse = [], contents.in_worker
    monkeypatch.setattr(contents, "in_worker", lambda *a: parsed.append(a[2]) or parse(*a))
    runs = []
    for text, options in (("One", {"uploads": [("a.md", b"Mine")]}), ("Two", {})):
        write = step("s2", "Write", "write_file", ["s1"], path="a.md", content=text)
        world.script(planner=plan(step("s1", "Read", "read_file", path="a.md"), write))
        runs.append(world.ask(conversation_id=runs[0].conversation_id if runs else None, **options))
    workspace = world.account.workspace(runs[0].conversation_id)
    files = [run.files[0] for run in runs]
    assert [(file.name, workspace.read_written(file)) for file in files] == [
        ("a (2).md", b"One"),
        ("a (2).md", b"Two"),
    ]
    assert [Path(file.path).read_text() for file in files] == ["One", "Two"]
    assert (workspace.read("a.md"), workspace.read("a (2).md")) == (b"Mine", b"Two")
    assert parsed.count("a.md") == 1


def test_an_oversized_attachment_is_named_and_the_others_are_kept(world):
    world.set(PLAINPLAN_MAX_UPLOAD_MB=0.001)
    world.script(planner=plan(step("s1", "Read", "read_file", path="b.md")))
    run = world.ask(uploads=[("a.md", bytes(2000)), ("b.md", b"Tea")])
    assert (run.start.uploads, run.status) == (["b.md"], "partial")
    assert "“a.md” is larger than the limit of 1 KB" in run.answer


def test_the_planner_is_told_the_language_of_each_file(world):
    world.script(planner=plan(step("s1", "List them", "list_files")))
    german = "Die Miete ist jeweils am dritten Werktag eines Monats im Voraus zu zahlen."
    run = world.ask(
        "房租什么时候交？", uploads=[("a.txt", german.encode()), ("b.pdf", contract(1))]
    )
    assert '{"a.txt": "German", "b.pdf": "English"}' in world.prompts("planner")[0].text
    assert not run.has_read_files  # so a search of the web still needs no consent
