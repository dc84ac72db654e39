"""What a step notes, what is dropped, and what happens when something is not found.

The model is small, so that every step with a `find` has its reader.
"""

import re

import pytest

from agent.export.html import answer_html
from agent.export.report import from_json, report, to_json
from agent.records import commands as c
from agent.records.findings import same_value
from tests.support.harbours import harbour, serve
from tests.support.model_server import Say
from tests.support.script import (
    FINISH,
    finding,
    judging,
    noting,
    plan,
    revision,
    search,
    searching,
    step,
    turns,
)
from tests.support.web import Page

FEE = finding(search("s1", "Brill", title="Find the fee of Brill"), "fee")
QUOTE = "The fee of Brill is 9 euros."
OWNER_QUOTE = "The owner of Brill is Oswin."


@pytest.fixture(autouse=True)
def brill(world):
    pages = [harbour("Brill", fee="9 euros", owner="Oswin"), harbour("Oswin", age="61")]
    serve(world, pages)
    world.set(PLAINPLAN_CONTEXT_TOKENS=8192)


def noted(run):
    return [(f.field, f.value) for f in run.findings]


def test_a_finding_fills_a_later_step_with_no_call_and_reaches_the_answer(world):
    first = finding(search("s1", "Brill"), "owner", "fee")
    world.script(planner=plan(first, finding(search("s2", "{s1} {s1.fee}", title="{s1}"), "age")))
    run = world.ask()
    assert world.web.queries == ["Brill", "Oswin 9 euros"]
    assert world.roles()[:5] == ["brief", "planner", "read", "read", "answer"]
    assert "- age: 61 [2]" in world.last_prompt.text
    assert report(from_json(to_json(run).encode()))["findings"][1] == {
        "step": "s1",
        "item": None,
        "field": "fee",
        "value": "9 euros",
        "source": 1,
        "quote": QUOTE,
    }


@pytest.mark.parametrize(
    "note",
    [
        {"quote": "The fee of Brill is 5 euros.", "value": "5 euros"},
        {"quote": QUOTE, "value": "5 euros"},
        {"quote": QUOTE, "value": "9 dollars"},
        {"quote": QUOTE, "value": "free for members"},
        {"quote": QUOTE, "value": "not stated"},
        {"quote": "", "value": "9 euros"},
    ],
)
def test_a_note_that_its_source_does_not_bear_out_is_dropped_and_reported(world, note):
    world.script(planner=plan(FEE), read={"fee": [note]})
    run = world.ask()
    assert (run.findings, run.status, run.steps["s1"].status) == ([], "partial", "failed")
    assert "Not in what was read: fee." in run.answer


@pytest.mark.parametrize(
    "reply",
    [
        {"Fee": {"quote": "the fee of brill is 9 euros", "value": "9 euros [1]"}},
        [{"findings": [{"field": "fee", "quote": QUOTE, "value": "9 euros"}]}, noting],
        f"Here: ```json\n{{'fee': [{{'quote': '{QUOTE}', 'value': '9 euros'}}]\n```",
        ["I read it all.", noting],
        [{"fee": [{"quote": "Brill charges a fee of 9 euros.", "value": "9 euros"}]}, noting],
    ],
)
def test_a_loose_reply_is_repaired_or_asked_for_again(world, reply):
    world.script(planner=plan(FEE), read=reply)
    assert [(f.value, f.quote) for f in world.ask().findings] == [("9 euros", QUOTE)]


def notes(*values):
    return [{"value": v, "quote": QUOTE if "9" in v else OWNER_QUOTE} for v in values]


@pytest.mark.parametrize(
    ("second", "expected"),
    [
        ({"fee": notes("9 euros"), "owner": notes("Oswin")}, ["fee", "owner"]),
        ({"fee": notes("9 euros"), "owner": notes("9 euros")}, ["fee", "fee"]),
        ("I cannot say.", ["fee", "fee"]),
    ],
)
def test_values_piled_under_one_name_are_sorted_out_and_none_is_lost(world, second, expected):
    piled = {"fee": notes("9 euros", "Oswin"), "owner": []}
    world.script(planner=plan(finding(FEE, "fee", "owner")), read=[piled, second, {}])
    assert noted(world.ask()) == list(zip(expected, ["9 euros", "Oswin"], strict=True))


def test_without_readable_notes_the_passages_stand_in_and_the_answer_says_so(world):
    world.script(planner=plan(FEE), read="It is nine, I think.")
    run = world.ask()
    assert (run.status, len(world.prompts("read"))) == ("answered", 2)
    assert QUOTE in world.last_prompt.text
    assert "written from the best passages" in run.answer


def test_what_is_missing_is_searched_for_once_more_in_other_words(world):
    serve(world, [harbour("Brill", fee="9 euros"), Page("Depth chart", "The depth is 4 m.")])
    world.script(planner=plan(finding(FEE, "fee", "depth", "owner")))
    run = world.ask()
    assert world.web.queries == ["Brill", "Brill depth owner"]
    assert noted(run) == [("fee", "9 euros"), ("depth", "4 m")]
    assert QUOTE not in world.prompts("read")[1].text
    assert [gap.why.en for gap in run.result.gaps] == ["Not in what was read: owner."]


@pytest.mark.parametrize("query", ["age of s1", "age of "])
def test_a_search_that_waits_for_a_name_gets_it_although_the_planner_slipped(world, query):
    world.script(planner=plan(finding(FEE, "owner"), search("s2", query, ["s1"], "Age of {s1}")))
    world.ask()
    assert world.web.queries[-1] == "age of Oswin"


@pytest.mark.parametrize("query", ["{s1['owner']}", '{s1.find["owner"]}', "{s1[owner]}"])
def test_a_reference_written_as_in_code_gets_its_value(world, query):
    world.script(planner=plan(finding(FEE, "fee", "owner"), search("s2", query, title="Age")))
    world.ask()
    assert world.web.queries[-1] == "Oswin"


@pytest.mark.parametrize(
    ("field", "written"),
    [
        ("berth fee", "Berth_Fee"),
        ("check-in fee", "check-in fee"),
        ("fee (adults)", "fee (adults)"),
    ],
)
def test_a_reference_gets_the_value_that_it_names_however_that_is_spelled(world, field, written):
    world.script(
        planner=plan(finding(FEE, "owner", field), search("s2", f"{{s1.{written}}}", title="More")),
        read={"owner": notes("Oswin"), field: notes("9 euros")},
    )
    world.ask()
    assert world.web.queries[-1] == "9 euros"


@pytest.mark.parametrize(
    ("find", "link"), [([], {"s1.fee": "9", "s1.nights": "2"}), (["fee"], {"s1.nights": "2"})]
)
def test_two_references_to_one_step_never_get_the_same_value(world, find, link):
    total = step("s2", "Total", "calculate", expression="{s1.fee} * {s1.nights}")
    noted = {"fee": [{"value": "9", "quote": QUOTE}]}
    world.script(planner=plan(finding(FEE, *find), total), read=noted, link=link)
    assert world.ask().steps["s2"].action.words == "9 * 2"


def test_a_reference_beside_one_that_was_found_is_never_sent_unfilled(world):
    later = search("s2", "{s1} {s1.fee}", title="More")
    world.script(planner=plan(finding(FEE, "depth", "fee"), later), link={"s1": None})
    assert world.ask().steps["s2"].calls == []


def test_a_search_that_waits_for_a_value_gets_it_although_it_never_names_it(world):
    world.script(planner=plan(finding(FEE, "owner"), search("s2", "his age", ["s1"], "His age")))
    assert world.ask().steps["s2"].title == "His age (Oswin)"
    assert world.web.queries[-1] == "his age Oswin"


@pytest.mark.parametrize(
    ("expression", "steps"),
    [("Make a table from s1", 1), ("None", 1), ("把s1做成表格", 1), ("9 * 2", 2), ("{s1} * 2", 2)],
)
def test_a_last_step_that_gives_the_calculator_nothing_to_work_out_is_left_out(
    world, expression, steps
):
    world.script(planner=plan(FEE, step("s2", "Last", "calculate", ["s1"], expression=expression)))
    assert len(world.ask().revisions[0].steps) == steps


def test_a_source_that_never_names_what_was_looked_up_gives_no_finding(world):
    other = Page("Age records", "The age is 104.")
    serve(world, [harbour("Brill", owner="Oswin"), Page("Oswin", "Oswin fishes."), other])
    world.script(planner=plan(finding(FEE, "owner"), finding(search("s2", "age {s1}"), "age")))
    run = world.ask()
    assert (noted(run), run.status) == ([("owner", "Oswin")], "partial")


def test_a_name_in_the_question_keeps_other_pages_from_the_reader_and_from_a_green_mark(world):
    serve(world, [harbour("Brill"), Page("Fee list", "The fee is 3 euros.")])
    sought = finding(search("s1", "Brill fee"), "fee")
    agreeing = judging(lambda *_: ("supported", "The fee is 3 euros."))
    world.script(planner=plan(sought), answer="At Brill the fee is 3 euros.", judge=agreeing)
    run = world.ask("What is the fee at Brill?")
    assert (run.findings, [claim.verdict for claim in run.result.claims]) == ([], ["unchecked"])


def test_what_two_steps_sought_in_vain_is_reported_and_not_planned_again(world):
    again = finding(search("s2", "Brill chart", title="Another way"), "water depth")
    world.script(planner=plan(finding(FEE, "depth")), replanner=[revision("No.", again), FINISH])
    assert (world.ask().status, len(world.prompts("replanner"))) == ("partial", 1)


@pytest.mark.parametrize(
    ("reply", "queries"),
    [
        ({"asks_for": "age", "noted": False, "search": "Oswin age"}, ["Brill", "Oswin age"]),
        ({"asks_for": "age", "noted": False, "search": "brill"}, ["Brill"]),
        ("No idea.", ["Brill"]),
    ],
)
def test_a_small_model_is_asked_whether_its_plan_stopped_one_search_short(world, reply, queries):
    world.script(planner=plan(finding(FEE, "owner")), enough=[reply, {"noted": True}])
    run = world.ask("How old is the owner of Brill?")
    assert (world.web.queries, run.status) == (queries, "answered")
    assert ("age: 61" in world.last_prompt.text) == (len(queries) == 2)


def test_undated_names_from_two_sources_are_a_list(world):
    serve(world, [harbour("Brill", sight=name) for name in ("the mill", "the museum")])
    world.script(planner=plan(finding(FEE, "sight")))
    assert world.ask().result.conflicts == []
    assert re.search(r"sight: the \w+ \[\d], the \w+ \[\d]", world.last_prompt.text)


def test_the_replanner_cannot_repeat_a_search_that_was_read_in_vain(world):
    sought = finding(FEE, "depth")
    world.script(planner=plan(sought), replanner=revision("Again.", sought | {"id": "s2"}))
    run = world.ask()
    assert (list(run.steps), run.status, len(world.prompts("replanner"))) == (["s1"], "partial", 1)


def test_a_field_that_one_step_found_is_still_missing_in_another(world):
    later = finding(search("s2", "{s1.owner}", title="Study {s1.owner}"), "age", "fee")
    never = search("s3", "Brill {s2.fee}")
    world.script(planner=plan(finding(FEE, "fee", "owner"), later, never))
    run = world.ask()
    assert run.result.gaps[0].why.en == "Not in what was read: fee."
    assert (run.steps["s3"].status, run.steps["s3"].calls) == ("failed", [])


def test_a_step_that_looks_nothing_up_leaves_a_gap(world):
    world.script(planner=plan(finding(step("s1", "Find the fee"), "fee")), step="Nine, I think.")
    assert "Not in what was read: fee." in world.ask(mode="plan-solve").answer


def test_the_same_field_in_two_turns_is_no_conflict(world):
    world.web.pages.append(harbour("Corve", fee="120 euros"))
    conversation = None
    for steps in ([FEE], [finding(search("s1", "Corve"), "fee")], []):
        world.script(planner=plan(*steps))
        conversation = world.ask(conversation_id=conversation).conversation_id
    assert "- Look up Corve — fee: 120 euros [2]\n" in world.last_prompt.text.replace("<", "\n")


def test_findings_survive_a_stop_and_a_restart_and_are_not_read_twice(world):
    gate = world.hold_search("Oswin")
    world.script(planner=plan(finding(FEE, "owner"), finding(search("s2", "{s1}"), "age")))
    run_id = world.start()
    gate.await_arrival()
    world.send(run_id, c.Stop())
    gate.open()
    account = world.engine().account()
    account.send(run_id, c.Resume())
    assert noted(account.wait(run_id)) == [("owner", "Oswin"), ("age", "61")]
    assert len(world.prompts("read")) == 2


def test_a_long_document_is_read_in_parts_that_fit_a_small_context(world):
    world.set(PLAINPLAN_CONTEXT_TOKENS=4096)
    lines = (
        f"{'Nothing happened that year at all. ' * 40}One date is {n}." for n in range(1900, 1930)
    )
    address = world.web.address(Page("Annals", "\n".join(lines)))
    world.script(planner=plan(finding(step("s1", "Read", "read_page", url=address), "date")))
    assert sorted(f.value for f in world.ask().findings) == [str(n) for n in range(1900, 1930)]
    assert all(len(p.text) / 3 + p.body["max_tokens"] <= 4096 for p in world.model.prompts)


def test_a_model_with_a_large_context_sees_more_unless_the_budget_is_set(world):
    texts = ("\n".join(f"Brill log {page}, line {n}: calm." for n in range(900)) for page in "abc")
    serve(world, [Page(f"Brill {n}", text) for n, text in enumerate(texts)])
    world.script(planner=plan(search("s1", "Brill")))

    def seen(**settings):
        world.set(**settings)
        world.engine().ask("What is in the logs?")
        return len(world.last_prompt.text)

    usual = seen(PLAINPLAN_CONTEXT_TOKENS=None)
    assert seen(PLAINPLAN_CONTEXT_TOKENS=200_000) > 3 * usual
    assert seen(PLAINPLAN_EVIDENCE_TOKENS=6000) == usual


def test_the_other_modes_keep_findings_too(world):
    asking = Say("", [("web_search", {"query": "Brill", "find": ["fee"], "item": "Brill"})])
    world.script(
        planner=plan(finding(step("s1", "Find the fee of Brill"), "fee")),
        step=turns(searching("Brill"), "Nine."),
        react=turns(asking, "Nine."),
    )
    for mode in ("plan-solve", "react"):
        run = world.ask(mode=mode)
        assert (noted(run), run.status) == ([("fee", "9 euros")], "answered")
        assert "fee: 9 euros [1]" in world.last_prompt.text


def test_sources_that_differ_are_shown_with_their_dates_and_the_newer_is_used(world):
    old, new = (
        harbour("Brill", day, fee=fee)
        for day, fee in [("2021-03-04", "5 euros"), ("2026-09-01", "9 euros")]
    )
    serve(world, [old, new])
    world.script(planner=plan(FEE, search("s2", "Brill {s1}")))
    run = world.ask()
    assert world.web.queries[-1] == "Brill 9 euros"
    assert "9 euros [2] (2026-09-01) / 5 euros [1] (2021-03-04)" in run.answer
    assert "Preferred: 9 euros, as its source is the newest." in run.answer
    assert "preferred as newer" in world.last_prompt.text
    assert "<time>2021-03-04</time>" in answer_html(run, "en")


@pytest.mark.parametrize(
    ("values", "differ"),
    [
        (["9 euros", "€9"], False),
        (["Lyon", "Lyon, France"], False),
        (["1 km", "1,000 m"], False),
        (["9 euros", "9 dollars"], True),
        (["open", "not open"], True),
        (["Pier 15", "Dock 15"], True),
        (["9 euros", "9 to 20 euros"], True),
    ],
)
def test_only_a_real_difference_is_a_conflict(world, values, differ):
    serve(world, [harbour("Brill", f"202{n}-01-01", fee=value) for n, value in enumerate(values)])
    world.script(planner=plan(FEE))
    run = world.ask()
    assert ({f.source for f in run.findings}, bool(run.result.conflicts)) == ({1, 2}, differ)


@pytest.mark.parametrize(
    ("one", "other", "is_same"),
    [
        ("geöffnet", "nicht geöffnet", False),
        ("inclus", "non inclus", False),
        ("открыто", "не открыто", False),
        ("açık", "açık değil", False),
        ("可用", "不可用", False),
        ("Available", "Not Available", False),
        ("refundable", "never refundable", False),
        ("free", "free for members", False),
        ("Parking", "Parking not available", False),
        ("9 euros, breakfast included", "9 euros, breakfast not included", False),
        ("Eiffel", "Gustave Eiffel", True),
        ("Zurich", "Zürich (Switzerland)", True),
        ("广州", "广州市", True),
        ("50元", "50元，不含索道", True),
        ("9 euros", "9 euros per adult", True),
        ("closed Monday", "Closed Mondays", True),
    ],
)
def test_a_word_that_may_turn_a_value_round_makes_it_another(one, other, is_same):
    assert same_value(one, other) == same_value(other, one) == is_same


def test_a_notes_figures_are_read_in_the_language_of_its_source(world):
    said = "Das Denkmal ist das bekannteste Wahrzeichen der Stadt: täglich 10–18 Uhr geöffnet."
    world.web.search = lambda query: [Page("Denkmal", said)]
    world.script(
        planner=plan(finding(search("s1", "Denkmal"), "Zeiten")),
        read={"Zeiten": [{"value": "täglich 10–18 Uhr", "quote": said}]},
    )
    assert noted(world.ask()) == [("Zeiten", "täglich 10–18 Uhr")]
