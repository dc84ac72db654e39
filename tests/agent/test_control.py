"""The person is in charge: before, during and after a run."""

from datetime import timedelta

import pytest

from agent.account import Ask
from agent.planning.editing import reworded
from agent.records import commands as c
from agent.records.fold import fold
from agent.records.plan import PlanStep
from language.phrase import PlainError
from tests.support.loopback import Response
from tests.support.model_server import Say
from tests.support.script import (
    FINISH,
    cite,
    dropping,
    plan,
    revision,
    search,
    searching,
    step,
    turns,
)
from tests.support.stories import MODES, RIVER, river_story
from tests.support.world import eventually

KNEE = "我妈膝盖不好，不要爬山"
CITY = {"question": "Where do you start?", "choices": ["Pellmouth", "Gull Island"]}


def statuses(run):
    return {step.id: step.status for step in run.steps.values()}


@pytest.fixture
def in_review(world):
    steps = [search("s1", "ferry"), search("s2", "museum"), search("s3", "{s1} river")]
    world.script(planner=plan(*steps), step="Thought about it.", link={"s1": "Gull Island"})
    return world.ask(review=True)


def test_a_plan_under_review_runs_only_when_approved(world, in_review):
    assert (in_review.status, world.web.queries) == ("waiting", [])
    assert world.send(in_review.id, c.Resume()).status == "waiting"
    assert world.send(in_review.id, c.Approve()).status == "answered"


def test_an_edited_plan_runs_and_a_reworded_step_loses_its_action(world, in_review):
    ferry, museum, _ = in_review.plan
    edited = reworded([museum, ferry, PlanStep(id="s4", title="Pack")], {"s2": "Think of a cafe"})
    world.account.send(in_review.id, c.EditPlan(steps=edited))
    run = world.send(in_review.id, c.Approve())
    assert [s.title for s in run.plan] == ["Think of a cafe", "Look up ferry", "Pack"]
    assert world.web.queries == ["ferry"]
    assert run.revisions[1].reason == "You edited the plan."


@pytest.mark.parametrize(
    ("order", "explanation"),
    [([1, 2], "which you removed"), ([2, 0, 1], "must come after it"), ([], "no steps left")],
)
def test_an_edit_that_breaks_the_plan_is_explained_not_run(world, in_review, order, explanation):
    with pytest.raises(PlainError, match=explanation):
        world.account.send(in_review.id, c.EditPlan(steps=[in_review.plan[n] for n in order]))
    assert world.account.wait(in_review.id).plan == in_review.plan


@pytest.mark.parametrize("mode", ["plan-execute", "plan-solve"])
def test_words_change_a_plan_under_review_and_it_waits_again(world, mode):
    instead = revision("OK.", step("s2", "Stroll")) | dropping("s1")
    world.script(planner=plan(step("s1", "Climb")), replanner=instead)
    run = world.send(world.ask(mode=mode, review=True).id, c.Steer(text="No climbing"))
    assert (run.status, [s.title for s in run.plan]) == ("waiting", ["Stroll"])


def test_a_message_reaches_the_replanner_at_once_and_finished_work_is_kept(world):
    slow = world.hold_search("museum")
    steps = [search("s1", "ferry"), search("s2", "museum"), search("s3", "爬山", after=["s2"])]
    world.script(
        planner=plan(*steps),
        replanner=[revision("改为坐船。", search("s4", "river")) | dropping("s3"), FINISH],
    )
    run_id = world.start()
    world.until(run_id, lambda run: statuses(run).get("s1") == "done")
    world.account.send(run_id, c.Steer(text=KNEE))
    run = world.until(run_id, lambda run: len(run.revisions) == 2)
    assert KNEE in run.revisions[1].reason
    assert statuses(run)["s2"] == "running"
    slow.open()
    run = world.account.wait(run_id)
    assert statuses(run) == {"s1": "done", "s2": "done", "s4": "done"}
    assert sorted(world.web.queries) == ["ferry", "museum", "river"]
    assert KNEE in world.prompts("answer")[0].text


def test_no_step_starts_while_a_message_is_being_worked_in(world):
    slow, revising = world.hold_search("museum"), world.gate()
    steps = [search("s1", "museum"), search("s2", "爬山", after=["s1"])]
    world.script(planner=plan(*steps), replanner=[revising.before(dropping("s2")), FINISH])
    run_id = world.start()
    slow.await_arrival()
    world.account.send(run_id, c.Steer(text=KNEE))
    revising.await_arrival()
    slow.open()
    world.until(run_id, lambda run: statuses(run)["s1"] == "done")
    revising.open()
    assert statuses(world.account.wait(run_id)) == {"s1": "done"}


@pytest.mark.parametrize(("mode", "role"), [("plan-solve", "step"), ("react", "react")])
def test_in_a_loop_a_message_reaches_the_next_turn_and_the_answer(world, mode, role):
    slow = world.hold_search("ferry")
    loop = turns(searching("ferry"), "Done.")
    world.script(planner=plan(step("s1", "Go")), step=loop, react=loop)
    run_id = world.start(mode=mode)
    slow.await_arrival()
    world.account.send(run_id, c.Steer(text=KNEE))
    world.until(run_id, lambda run: run.messages)
    slow.open()
    world.account.wait(run_id)
    assert KNEE in world.prompts(role)[1].text
    assert KNEE in world.last_prompt.text


@pytest.mark.parametrize("mode", MODES)
def test_a_message_sent_while_the_answer_is_written_is_not_lost(world, mode):
    writing = world.gate()

    def reply(prompt):
        return "Take the lift." if KNEE in prompt.text else writing.before("Climb.")(prompt)

    world.script(planner=plan(), answer=reply, react=reply)
    run_id = world.start(mode=mode)
    writing.await_arrival()
    world.account.send(run_id, c.Steer(text=KNEE))
    world.until(run_id, lambda run: run.messages)
    if mode == "react":
        writing.open()
    assert world.account.wait(run_id).result.text == "Take the lift."


@pytest.mark.parametrize("mode", MODES)
def test_stop_cuts_a_model_call_short_and_the_run_can_continue(world, mode):
    story, thinking = river_story(), world.gate()
    role = "react" if mode == "react" else "answer"
    world.script(**story | {role: thinking.before(story[role])})
    run_id = world.start(RIVER, mode)
    thinking.await_arrival()
    assert world.send(run_id, c.Stop()).status == "stopped"  # with the gate still shut
    thinking.open()
    run = world.send(run_id, c.Resume())
    assert (run.status, len(run.calls)) == ("answered", 2)


def test_after_a_stop_one_can_have_an_answer_from_what_was_found(world):
    world.hold_search("museum")
    world.script(planner=plan(search("s1", "ferry"), search("s2", "museum")))
    run_id = world.start()
    world.until(run_id, lambda run: statuses(run).get("s1") == "done")
    world.account.send(run_id, c.Stop())
    run = world.send(run_id, c.AnswerNow())
    assert (run.status, statuses(run)) == ("partial", {"s1": "done", "s2": "skipped"})
    assert "costs 14 euros" in world.prompts("answer")[0].text
    assert "Look up museum" in run.answer


def test_a_skipped_step_holds_up_only_those_that_refer_to_it(world):
    slow = world.hold_search("museum")
    steps = [search("s1", "museum"), search("s2", "ferry", ["s1"]), search("s3", "{s1} cafe")]
    world.script(planner=plan(*steps))
    run_id = world.start()
    slow.await_arrival()
    run = world.send(run_id, c.Skip(step_id="s1"))
    assert statuses(run) == {"s1": "skipped", "s2": "done", "s3": "skipped"}


def test_retrying_a_failed_step_brings_its_dependants_back(world):
    world.web.search = lambda query: []
    world.script(planner=plan(search("s1", "ferry"), search("s2", "museum", ["s1"])))
    first = world.ask()
    world.web.search = world.web.rank
    run = world.send(first.id, c.Retry(step_id="s1"))
    assert (first.status, run.status) == ("partial", "answered")
    assert statuses(run) == {"s1": "done", "s2": "done"}


def test_commands_that_come_too_late_change_nothing(world):
    world.script(planner=plan(search("s1", "ferry")))
    run = world.ask()
    late = [c.Stop(), c.Resume(), c.AnswerNow(), c.Approve(), c.Skip(step_id="s1")]
    for command in [*late, c.Retry(step_id="s9"), c.Respond(call_id="c1", text="yes")]:
        assert world.send(run.id, command).events == run.events


def test_a_question_waits_while_independent_steps_go_on(world):
    steps = [
        step("s1", "Ask", "ask_user", **CITY),
        search("s2", "{s1} river"),
        search("s3", "ferry"),
    ]
    world.script(planner=plan(*steps), link={"s1": "Pellmouth"})
    run = world.ask()
    assert (run.status, statuses(run)["s3"]) == ("waiting", "done")
    [call] = run.asking
    assert call.question.choices == ("Pellmouth", "Gull Island")
    run = world.send(run.id, c.Respond(call_id=call.id, text="Pellmouth"))
    assert run.status == "answered"
    assert "the user replied: Pellmouth" in world.prompts("link")[0].text


def test_waiting_does_not_count_against_the_time_limit(world):
    world.script(react=turns(Say("", [("ask_user", CITY)]), "Fine."))
    run = world.ask(mode="react")
    yesterday = [e.model_copy(update={"at": e.at - timedelta(days=1)}) for e in run.events]
    [kept] = world.account.history.runs(world.account.keep(fold("old", yesterday)))
    run = world.send(kept.id, c.Respond(call_id="c1", text="Pellmouth"))
    assert (run.status, run.result.text) == ("answered", "Fine.")
    assert "The question was asked on" in world.last_prompt.text


def test_a_follow_up_knows_the_conversation_and_reuses_its_evidence(world):
    world.script(planner=plan(search("s1", "ferry")), answer="The ferry costs 14 euros [1].")
    first = world.ask("What does the ferry cost?")
    world.script(planner=plan(), answer=lambda p: f"It leaves at 08:05 {cite(p, 'Ferry fares')}.")
    run = world.ask("And when does it leave?", conversation_id=first.conversation_id)
    assert "What does the ferry cost?" in world.prompts("planner")[1].text
    assert world.web.queries == ["ferry"]
    assert (run.answer, run.result.claims[0].verdict) == ("It leaves at 08:05 [1].", "supported")


def test_every_plan_sees_the_about_me_note(world):
    world.account.prefer(about_me="I live in Pellmouth and eat no fish.")
    world.script(planner=plan(), react="Hello.")
    for mode in MODES:
        world.ask(mode=mode)
    assert all("eat no fish" in prompt.text for prompt in world.model.prompts)


def test_the_answer_can_be_read_while_it_streams(world):
    def pieces():
        yield b'data: {"choices": [{"index": 0, "delta": {"content": "The river is"}}]}\n\n'
        world.model.stall()

    world.script(planner=plan(), answer=lambda prompt: Response(pieces(), kind="text/event-stream"))
    run_id = world.start()
    assert eventually(lambda: world.account.run(run_id).draft) == "The river is"


@pytest.mark.parametrize(("message", "refusal"), [(" \n", "is empty"), ("a" * 20_001, "20,000")])
def test_refused_input_leaves_nothing_behind(world, message, refusal):
    with pytest.raises(PlainError, match=refusal):
        world.start(message)
    with pytest.raises(PlainError, match="20 MB"):
        world.start(uploads=[("big.txt", bytes(20_000_001))])
    assert world.account.history.conversations() == []


def test_a_reply_that_comes_while_a_sibling_call_runs_is_used(world):
    slow = world.hold_search("ferry")
    both = Say("", [("ask_user", CITY), ("web_search", {"query": "ferry"})])
    world.script(react=turns(both, "Done."))
    run = world.until(world.start(mode="react"), lambda run: run.asking)
    world.account.send(run.id, c.Respond(call_id="c1", text="Gull Island"))
    world.until(run.id, lambda run: run.added)
    slow.open()
    world.account.wait(run.id)
    assert "the user replied: Gull Island" in world.prompts("react")[1].text


def test_what_the_user_said_along_the_way_reaches_follow_ups(world):
    world.script(planner=plan(step("s1", "Ask", "ask_user", question="Any allergies?")))
    run = world.ask("Where to eat? " * 500)
    world.account.send(run.id, c.Steer(text=KNEE))
    world.send(run.id, c.Respond(call_id="c1", text="Peanuts"))
    world.script(planner=plan())
    world.ask("And tomorrow?", conversation_id=run.conversation_id)
    assert all(words in world.prompts("planner")[1].text for words in (KNEE, "allergies? Peanuts"))


def test_agreeing_in_words_does_not_empty_a_plan_under_review(world, in_review):
    run = world.send(in_review.id, c.Steer(text="Yes, go ahead"))
    assert (run.status, run.revisions) == ("waiting", in_review.revisions)


def test_a_file_attached_mid_run_can_be_read(world):
    world.script(
        react=turns(Say("", [("ask_user", CITY), ("web_search", {"query": "ferry"})]), "OK")
    )
    slow = world.hold_search("ferry")
    run = world.until(world.start(mode="react"), lambda run: run.asking)
    booking = [("booking.txt", b"Cabin 12")]
    world.account.say(Ask("See the file", conversation_id=run.conversation_id, uploads=booking))
    world.until(run.id, lambda run: run.added)
    slow.open()
    world.account.wait(run.id)
    assert ["read_file" in str(p.body["tools"]) for p in world.prompts("react")] == [False, True]


@pytest.mark.parametrize(("mode", "role"), [("plan-solve", "step"), ("react", "react")])
def test_trying_again_after_an_outage_does_the_steps_again(world, mode, role):
    outage = Response("Down", 500)
    world.script(**river_story() | {role: outage, "answer": outage})
    failed = world.ask(RIVER, mode)
    world.script(**river_story())
    run = world.send(failed.id, c.Resume())
    assert (failed.status, run.status, len(run.calls)) == ("failed", "answered", 2)


def test_skipping_a_step_leaves_a_stopped_run_stopped(world):
    world.hold_search("ferry")
    world.script(planner=plan(search("s1", "ferry"), search("s2", "museum", ["s1"])))
    run_id = world.until(world.start(), lambda run: run.calls).id
    world.send(run_id, c.Stop())
    run = world.send(run_id, c.Skip(step_id="s1"))
    assert (run.status, statuses(run)) == ("stopped", {"s1": "skipped", "s2": "pending"})


def test_a_call_that_is_cut_short_still_counts_and_messages_have_a_total(world):
    thinking = world.gate()
    world.script(planner=thinking.before(plan()))
    run_id = world.start()
    thinking.await_arrival()
    world.account.send(run_id, c.Steer(text="a" * 15_000))
    assert world.send(run_id, c.Stop()).usage.model_calls == 1
    with pytest.raises(PlainError, match="may total 20,000"):
        world.account.send(run_id, c.Steer(text="b" * 15_000))
