"""What the user typed or decided is stored at once, shown as stored, and obeyed."""

import pytest

from agent.account import Ask
from agent.export.revisions import revision_cards, step_purpose
from agent.planning import editing
from agent.records import commands as c
from agent.records.failures import may_try_again
from language.phrase import PlainError
from tests.support.loopback import Response
from tests.support.script import (
    FINISH,
    dropping,
    own_step,
    plan,
    revision,
    search,
    searching,
    step,
    turns,
)
from tests.support.stories import MODES, RIVER, river_story

OUTAGE = Response("Down", 500)


def statuses(run):
    return {step.title: step.status for step in run.steps.values()}


def approve(world, run, steps):
    world.account.send(run.id, c.DraftPlan(steps=steps))
    return world.send(run.id, c.Approve())


@pytest.fixture
def in_review(world):
    world.script(planner=plan(search("s1", "ferry"), search("s2", "Pellmouth hotels")))
    return world.ask("A day in Pellmouth?", review=True)


@pytest.mark.parametrize(
    "again",
    [
        search("s2", "Pellmouth hotels"),
        search("s7", "fishing town lodging", title="Find somewhere to stay"),
        step("s7", "找个住的地方"),
    ],
)
def test_a_removed_step_comes_back_only_with_the_users_approval(world, in_review, again):
    more = revision("Hotels are missing.", again, search("s8", "museum"))
    lodging = turns(searching("Pellmouth hotel"), "Done.")
    world.script(replanner=[more, FINISH], step=lodging, returning={"s7": "s2", "s8": None})
    run = approve(world, in_review, editing.removed(in_review.plan, "s2"))
    assert (run.status, world.web.queries) == ("answered", ["ferry", "museum"])
    assert "asked for them: Look up Pellmouth hotels" in world.prompts("replanner")[0].text
    assert "only if you say so" in run.steps[again["id"]].reason.en
    run = world.send(run.id, c.Retry(step_id=again["id"]))
    assert run.steps[again["id"]].status == "done"
    assert "ruled these out" not in world.last_prompt.text


def test_if_no_model_can_say_whether_a_step_was_removed_the_user_is_asked(world, in_review):
    world.script(replanner=[revision("More.", search("s7", "museum")), FINISH], returning=OUTAGE)
    run = approve(world, in_review, editing.removed(in_review.plan, "s2"))
    assert "only if you say so" in run.steps["s7"].reason.en
    run = world.send(run.id, c.Skip(step_id="s7"))
    assert (run.status, run.steps["s7"].reason) == ("answered", c.SKIPPED)


def test_the_old_wording_of_a_reworded_step_does_not_come_back(world, in_review):
    world.script(
        replanner=[revision("Again.", search("s7", "Pellmouth hotels")), FINISH], step="OK"
    )
    run = approve(world, in_review, editing.retitled(in_review.plan, in_review.plan, "s2", "Camp"))
    assert (statuses(run)["Camp"], world.web.queries) == ("done", ["ferry"])


@pytest.mark.parametrize(
    ("words", "reply", "status"),
    [("Be brief", revision("OK.", step("s3", "Sum up")), "done"), ("不野餐", dropping("s3"), None)],
)
def test_the_users_own_step_stays_unless_they_call_it_off(world, in_review, words, reply, status):
    slow = world.hold_search("ferry")
    steps = editing.reworded(editing.added(in_review.plan, "s3"), {"s3": "Plan a picnic"})
    world.script(step="OK", replanner=[reply, FINISH])
    world.account.send(in_review.id, c.DraftPlan(steps=steps))
    world.account.send(in_review.id, c.Approve())
    slow.await_arrival()
    world.account.send(in_review.id, c.Steer(text=words))
    world.until(in_review.id, lambda run: run.messages_seen)
    slow.open()
    assert statuses(world.account.wait(in_review.id)).get("Plan a picnic") == status


def test_in_review_a_message_neither_loses_nor_undoes_an_edit(world, in_review):
    both = [search("s1", "ferry"), search("s2", "Pellmouth hotels"), search("s3", "museum")]
    world.script(replanner=revision("OK.", *both))
    world.account.send(in_review.id, c.DraftPlan(steps=editing.removed(in_review.plan, "s2")))
    run = world.send(in_review.id, c.Steer(text="Add the museum"))
    assert [s.id for s in run.plan] == ["s1", "s3"]
    assert "stays out" in run.revisions[-1].reason
    world.script(replanner={"finished": False, "put_back": ["s2"]})
    run = world.send(run.id, c.Steer(text="I want the hotels after all"))
    assert (run.status, [s.id for s in run.plan]) == ("waiting", ["s1", "s3", "s2"])


def test_an_added_step_waits_for_those_above_and_sees_what_they_found(world, in_review):
    steps = editing.reworded(editing.added(in_review.plan, "s3"), {"s3": "Add up the prices"})
    assert editing.swapped(steps, 1, {"s3"})[1].depends_on == ["s1"]
    assert editing.with_wait(steps, "s3", "s1", False)[2].depends_on == ["s2"]
    world.script(step="14 in all.")
    approve(world, in_review, steps)
    assert "costs 14 euros" in world.prompts("step")[0].text


def test_a_draft_outlasts_a_restart_and_one_with_a_fault_does_not_start(world, in_review):
    steps = editing.added(in_review.plan, "s3")
    world.send(in_review.id, c.DraftPlan(steps=steps))
    account = world.engine().account()
    assert c.plan_draft(account.run(in_review.id)) == steps
    with pytest.raises(PlainError, match="Step 3 is empty"):
        account.send(in_review.id, c.Approve())
    assert world.web.queries == []


def test_the_diff_shows_order_and_dependencies(world, in_review):
    steps = editing.with_wait(editing.swapped(in_review.plan, 0, ()), "s1", "s2", True)
    run = approve(world, in_review, steps)
    waits, moved = revision_cards(run, "en")[1].changes
    assert (waits.before, waits.detail) == (
        "waits for no step",
        "ferry · waits for: Look up Pellmouth hotels",
    )
    assert (moved.label, moved.detail) == ("Moved", "from place 2 to 1")
    assert step_purpose(run, run.steps["s2"], "en").endswith("needed by: Look up ferry.")


def test_in_plan_once_a_correction_drops_what_has_not_run(world):
    slow = world.hold_search("ferry")
    world.script(
        planner=plan(
            step("s1", "ferry"),
            step("s2", "hotels", after=["s1"]),
            step("s3", "museum", after=["s1"]),
        ),
        replanner=dropping("s2"),
        step=turns(lambda prompt: searching(own_step(prompt)), "Done."),
    )
    run_id = world.start(mode="plan-solve")
    slow.await_arrival()
    world.account.send(run_id, c.Steer(text="skip the hotels"))
    world.until(run_id, lambda run: run.messages)
    slow.open()
    assert world.account.wait(run_id).status == "answered"
    assert world.web.queries == ["ferry", "museum"]


def test_a_correction_can_end_a_running_step(world):
    slow = world.hold_search("hotels")
    world.script(planner=plan(search("s1", "hotels")), replanner=[dropping("s1"), FINISH])
    run_id = world.start()
    slow.await_arrival()
    run = world.send(run_id, c.Steer(text="skip the hotels"))
    assert (run.status, run.steps["s1"].status) == ("answered", "skipped")


def test_calls_that_the_model_chose_before_a_message_are_not_made(world):
    thinking = world.gate()
    hotels = thinking.before(searching("hotels"))
    world.script(react=lambda prompt: "Fine." if "skip the" in prompt.text else hotels(prompt))
    run_id = world.start(mode="react")
    thinking.await_arrival()
    world.account.send(run_id, c.Steer(text="skip the hotels"))
    world.until(run_id, lambda run: run.messages)
    thinking.open()
    assert (world.account.wait(run_id).result.text, world.web.queries) == ("Fine.", [])


def test_a_correction_after_a_stop_carries_the_same_run_on_corrected(world):
    world.hold_search("hotels")
    world.script(
        planner=plan(search("s1", "ferry"), search("s2", "hotels")),
        replanner=[
            revision("The museum instead.", search("s3", "museum")) | dropping("s2"),
            FINISH,
        ],
    )
    run = world.until(world.start(), lambda run: any(run.results()))
    world.send(run.id, c.Stop())
    run = world.send(run.id, c.Steer(text="The museum, not hotels"))
    assert [s.status for s in run.planned] == ["done", "skipped", "done"]
    assert len(world.account.history.runs()) == 1


def test_a_second_reply_to_one_question_is_not_lost(world):
    world.script(planner=plan(step("s1", "Ask", "ask_user", question="Which day?")))
    run = world.ask()
    for text in ("Sunday", "Sunday", "No, Monday"):
        run = world.send(run.id, c.Respond(call_id="c1", text=text))
    assert run.added == ["Sunday", "No, Monday"]


def test_a_refused_file_costs_neither_the_message_nor_the_other_files(world, in_review):
    uploads = [("big.txt", bytes(20_000_001)), ("note.txt", b"Cabin 12")]
    ask = Ask("See these", conversation_id=in_review.conversation_id, uploads=uploads)
    [why] = world.account.say(ask)
    assert "big.txt" in why.en
    assert world.account.wait(in_review.id).messages == ["See these\nAttached: note.txt"]


@pytest.mark.parametrize("mode", MODES)
def test_when_the_model_fails_at_the_answer_one_can_try_again(world, mode):
    story = river_story()
    failing = turns(searching("Pellmouth river"), OUTAGE)
    world.script(**story | {"answer": OUTAGE, "react": failing})
    run = world.ask(RIVER, mode)
    assert (run.status, may_try_again(run)) == ("partial", True)
    world.script(**river_story())
    run = world.send(run.id, c.TryAgain())
    assert (run.status, may_try_again(run)) == ("answered", False)


def test_a_retry_that_fails_leaves_the_earlier_answer(world):
    world.script(planner=plan(search("s1", "ferry"), search("s2", "zzz")), answer="14 euros [1].")
    first = world.ask()
    world.script(answer=OUTAGE)
    run = world.send(first.id, c.Retry(step_id="s2"))
    assert (run.status, run.answer) == ("failed", first.answer)
    world.script(answer="Still 14 euros [1].")
    assert world.send(run.id, c.Resume()).result.text == "Still 14 euros [1]."


def test_compared_modes_share_no_search(world):
    world.script(planner=plan(search("s1", "ferry")), react=turns(searching("ferry"), "Done."))
    world.ask()
    for run_id in world.account.compare(Ask("Ferry?"), ["plan-execute", "react"]):
        world.account.wait(run_id)
    assert world.web.queries == ["ferry"] * 3


def test_on_a_local_model_compared_modes_take_turns(world):
    world.set(PLAINPLAN_PROVIDER="llamacpp")
    slow = world.hold_search("ferry")
    world.script(planner=plan(search("s1", "ferry")), react="Hello.")
    _, second = world.account.compare(Ask("Ferry?"), ["plan-execute", "react"])
    slow.await_arrival()
    world.until(second, lambda run: run.events[-1].type == "delayed")
    slow.open()
    assert world.account.wait(second).answer.startswith("Hello.")
    assert world.roles().index("answer") < world.roles().index("react")


def test_rewording_a_step_does_not_forbid_its_subject(world, in_review):
    title = "Look up Pellmouth hotels under 80 euros"
    world.script(step="OK")
    approve(world, in_review, editing.retitled(in_review.plan, in_review.plan, "s2", title))
    assert not any("ruled these out" in prompt.text for prompt in world.model.prompts)


def test_a_step_that_the_users_own_waits_for_can_still_be_talked_away(world, in_review):
    steps = editing.reworded(editing.added(in_review.plan, "s3"), {"s3": "Add up the two prices"})
    world.script(replanner=dropping("s2"))
    world.account.send(in_review.id, c.DraftPlan(steps=steps))
    run = world.send(in_review.id, c.Steer(text="不要查酒店"))
    assert [(s.id, s.depends_on) for s in run.plan] == [("s1", []), ("s3", ["s1"])]


def test_in_a_loop_a_stopped_call_gives_way_to_a_message(world):
    slow = world.hold_search("hotels")
    world.script(react=turns(searching("hotels"), "Fine."))
    run_id = world.start(mode="react")
    slow.await_arrival()
    world.send(run_id, c.Stop())
    run = world.send(run_id, c.Steer(text="skip the hotels"))
    assert (run.result.text, world.web.queries) == ("Fine.", ["hotels"])
    assert "Not done" not in run.answer
