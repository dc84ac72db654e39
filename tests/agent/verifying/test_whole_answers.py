"""In whole runs: what the judge is shown of a source, and what the reader is shown as one."""

import io

import docx
import pytest

from agent.evidence.intake import Room, best_passages
from agent.export.html import answer_html, run_page
from agent.export.markdown import answer_markdown, run_markdown
from agent.export.report import report
from agent.export.word import run_document
from language.ranking import Bm25
from language.typography import struck
from tests.support.script import finding, judging, plan, search
from tests.support.web import Page
from tools.contract import Document, Extent

RULE = "The fee of Brill is 9 euros."
FILLER = "\n".join(f"Gulls wheel over quay {n} at dawn." for n in range(1500))
BYLAWS = f"## Repealed\n### Moorings\n{FILLER}\nBoats tie up here. {RULE} That ended.\n{FILLER}"


def ask(world, text, answer, *find, **roles):
    world.web.search = lambda query: [Page("Bylaws", text)]
    step = search("s1", "fee of {item}" if find else "fee of Brill")
    step = finding(step, *find, for_each=["Brill", "Corve"]) if find else step
    world.script(planner=plan(step), answer=answer, **roles)
    return world.ask("What is the fee of Brill?")


def shown_to_the_judge(world):
    return world.prompts("judge")[-1].messages[-1]["content"]


@pytest.mark.parametrize("is_a_cell", [False, True])
def test_the_judge_sees_distant_headings_and_both_neighbours(world, is_a_cell):
    answer, find = ("## Fees", ["fee"]) if is_a_cell else (RULE, [])
    run = ask(world, BYLAWS, answer, *find, judge=judging(lambda *_: ("not_stated", "")))
    shown = shown_to_the_judge(world)
    assert shown.rindex("## Repealed\n### Moorings") < shown.index(
        f"Boats tie up here. {RULE} That"
    )
    assert "matches source" not in answer_markdown(run, "en")


def test_a_follow_ups_judge_still_sees_the_headings(world):
    first = ask(world, BYLAWS, RULE)
    world.script(planner=plan(), answer=RULE)
    world.model.prompts.clear()
    world.ask("The fee of Brill again?", conversation_id=first.conversation_id)
    above = shown_to_the_judge(world).partition(RULE)[0]
    assert above.rpartition("## Repealed")[2].startswith("\n### Moorings")


def test_the_judge_sees_the_cited_row_with_its_header_and_its_site(world):
    rows = "\n".join(f"| Quay {n} | {n} euros |" for n in range(100, 400))
    table = f"## Fees\n| Harbour | Fee |\n| --- | --- |\n{rows}\n| Brill | 9 euros |\n{rows}"
    ask(world, table, "停泊费是9欧元[1]。")
    for words in ("[1] (127.0.0.1)\n# Bylaws", "## Fees\n| Harbour | Fee |", "| Brill | 9 euros |"):
        assert words in shown_to_the_judge(world)


def test_a_heading_holds_on_the_next_page_of_a_file():
    def page(number, text):
        extent = Extent(of="a.pdf", unit="pages", first=number, last=number, total=9)
        return Document(url=f"file:a.pdf#page={number}", title="a.pdf", text=text, extent=extent)

    pages = [page(1, "REPEALED RULES\nNo dogs."), page(2, RULE), page(9, "No cats.")]
    above = {
        passage.text: passage.headings
        for passage in best_passages("fee", pages, Bm25, Room(2500, None))
    }
    assert (above[RULE], above["No cats."]) == (("REPEALED RULES",), ())


def test_a_sentence_from_the_middle_of_long_struck_text_is_shown_as_struck(world):
    filler = " ".join(FILLER.splitlines()[:60])
    rule = "Brill charges no fee."
    run = ask(
        world, struck(f"{filler} {rule} {filler}"), rule, judge=judging(lambda *_: ("true", rule))
    )
    assert struck(rule) in shown_to_the_judge(world)
    assert "supported" not in [claim.verdict for claim in run.result.claims]


def test_with_the_judge_off_not_even_a_copied_sentence_is_green(world):
    world.set(PLAINPLAN_CHECK="off")
    assert [claim.verdict for claim in ask(world, RULE, RULE).result.claims] == ["unchecked"]


def test_an_invented_source_is_named_as_none_wherever_the_answer_is_shown(world):
    run = ask(world, RULE, "Brill is lovely [7].", judge=judging(lambda *_: ("advice", "")))
    word = docx.Document(io.BytesIO(run_document(run, "en"))).paragraphs
    markdown = [report(run)["answer"], answer_markdown(run, "en"), run_markdown(run, "en")]
    for shown in (run_page(run, "en"), "\n".join(p.text for p in word), *markdown):
        assert "Brill is lovely [7]." in shown
        assert "Not among the sources that were read: [7]" in shown.replace("\\", "")


def test_a_number_that_the_source_puts_in_brackets_is_no_link_and_is_recalled(world):
    answer = "Paragraph [1] sets the fee."
    run = ask(world, f"Fees are in paragraph [1].\n{RULE}", answer, judge="No idea.")
    assert answer in answer_html(run, "en")
    world.ask("Say it again", conversation_id=run.conversation_id)
    assert answer in world.last_prompt.text


def test_a_findings_value_keeps_a_bracket_that_its_quote_has(world):
    note = {"quote": "The clause of Brill is paragraph [1].", "value": "paragraph [1]"}
    run = ask(world, note["quote"], "## Clauses", "clause", read={"clause": [note]})
    assert run.findings[0].value == "paragraph [1]"
