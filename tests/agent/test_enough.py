"""The writer reads what fits, goes on where it must, and says what the answer lacks."""

import pytest

from agent.records import commands as c
from agent.records.endings import without_tag
from agent.records.plan import PlanStep
from tests.support.harbours import harbour, serve
from tests.support.model_server import Say
from tests.support.script import (
    finding,
    plan,
    revision,
    role_of,
    script,
    search,
    searching,
    step,
    turns,
)
from tests.support.web import Page

FARE = finding(search("s1", "ferry"), "fare")


def test_a_simple_look_up_takes_a_plan_and_an_answer_and_no_reader(world):
    world.script(planner=plan(FARE))
    assert world.ask().status == "answered"
    assert [role for role in world.roles() if role != "judge"] == ["planner", "answer"]
    assert "costs 14 euros" in world.last_prompt.text


def test_a_reader_still_serves_a_later_step_a_given_plan_and_a_text_that_does_not_fit(world):
    serve(world, [harbour("Brill", owner="Oswin")])
    owner = finding(search("s1", "Brill"), "owner")
    annals = Page("Annals", "Nothing happened that year at all.\n" * 900 + "One date is 1901.")
    dates = finding(step("s1", "Read", "read_page", url=world.web.address(annals)), "date")
    world.script(planner=[plan(owner, search("s2", "{s1}")), plan(dates)])
    runs = world.ask(), world.ask(), world.ask(plan=[PlanStep(**owner)])
    assert [run.findings[0].value for run in runs] == ["Oswin", "1901", "Oswin"]


def test_the_writers_call_becomes_a_shown_step_with_no_new_plan(world):
    fares = world.web.address(Page("Winter fares", "In winter the crossing costs 9 euros."))
    click = Say("The winter fare is on another page.", [("read_page", {"url": fares})])
    world.script(planner=plan(FARE), answer=[click, "Nine."])
    run = world.ask()
    assert world.roles()[:3] == ["planner", "answer", "answer"]
    assert (run.revisions[1].reason, run.planned[1].status) == (click.text, "done")
    assert (run.result.text, "costs 9 euros" in world.last_prompt.text) == ("Nine.", True)


@pytest.mark.parametrize(
    "call", [("revise_plan", {"need": "the fare"}), ("web_search", {"q": "the fare"})]
)
def test_what_the_writer_cannot_name_as_a_sound_call_goes_to_the_replanner(world, call):
    def reply(prompt):
        if role_of(prompt) == "answer" and "14 euros" not in prompt.text:
            return Say("It lacks the fare.", [call])
        return (
            revision("More.", search("s2", "ferry"))
            if role_of(prompt) == "replanner"
            else usual(prompt)
        )

    usual, world.model.script = script(planner=plan(search("s1", "museum"))), reply
    run = world.ask()
    assert world.roles()[:4] == ["planner", "answer", "replanner", "answer"]
    assert "the fare" in world.prompts("replanner")[0].text.partition("still needs")[2]
    assert (run.answer, len(run.revisions)) == ("Here is the answer.", 2)


def test_a_writer_that_asks_for_the_same_again_has_to_answer(world):
    world.script(
        planner=plan(FARE), answer=lambda p: searching("ferry") if "tools" in p.body else "14."
    )
    run = world.ask()
    assert (run.result.text, world.web.queries, len(world.prompts("answer"))) == (
        "14.",
        ["ferry"],
        2,
    )


def test_the_writer_cannot_bring_back_a_step_that_the_user_removed(world):
    world.script(planner=plan(FARE, search("s2", "museum")), answer=[searching("museum"), "Done."])
    run = world.ask(review=True)
    world.send(run.id, c.EditPlan(steps=run.plan[:1]))
    assert world.send(run.id, c.Approve()).ended
    assert world.web.queries == ["ferry"]


@pytest.mark.parametrize("mode", ["plan-execute", "react"])
@pytest.mark.parametrize(
    ("tag", "gaps"),
    [("<missing></missing>", 0), ("", 1), ("\n<missing>the last boat</missing>", 2)],
)
def test_a_failed_look_up_is_a_gap_unless_the_writer_did_without_it(world, mode, tag, gaps):
    text = f"It costs 14 euros.{tag}"
    world.script(
        planner=plan(FARE, search("s2", "xyzzy")),
        react=turns(searching("ferry", "xyzzy"), text),
        answer=text,
    )
    run = world.ask(mode=mode)
    assert (run.status, len(run.result.gaps)) == ("partial" if gaps else "answered", gaps)
    assert "missing>" not in run.answer
    assert ("the last boat" in run.answer) == (gaps == 2)


def test_a_value_that_the_reader_missed_and_the_writer_found_is_no_gap(world):
    world.script(read={"fare": []}, answer="It costs 14 euros [1].<missing></missing>")
    assert world.ask(plan=[PlanStep(**FARE)]).status == "answered"
    assert "costs 14 euros" in world.last_prompt.text


@pytest.mark.parametrize(
    ("failing", "options"),
    [
        (step("s1", "Save", "write_file", path="../a.md", content="A"), {}),
        (search("s1", "ferry"), {"no_web": True}),
    ],
)
def test_the_writer_cannot_clear_a_refusal_or_a_thing_that_was_not_made(world, failing, options):
    world.script(planner=plan(failing), answer="All done.<missing></missing>")
    assert world.ask(**options).status == "partial"


def test_no_part_of_the_tag_shows_while_the_answer_is_written():
    text = "1 < 2.<missing>a fare</missing>"
    assert {without_tag(text[:end]) for end in range(6, len(text) + 1)} == {"1 < 2."}
