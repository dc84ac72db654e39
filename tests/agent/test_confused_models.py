"""A model that loops, repeats itself, talks nonsense or hangs never hangs or crashes a run."""

import itertools
import json
import random

import pytest

from tests.support.dialects import DIALECTS
from tests.support.loopback import json_response
from tests.support.model_server import Say
from tests.support.script import FINISH, plan, revision, search, searching, step, turns
from tests.support.stories import MODES, RIVER, river_story
from tools.contract import Observation, tool

GOOD = json.dumps(plan(search("s1", "ferry")))


def reasons(run):
    return " ".join(gap.why.en for gap in run.result.gaps) if run.result else run.failure.en


def ever_new_searches():
    numbers = itertools.count()
    return lambda prompt: searching(f"ferry {next(numbers)}")


@pytest.mark.parametrize(
    "reply",
    [
        f"```json\n{GOOD}\n```",
        f"Sure! Here is the plan:\n{GOOD}\nHope that helps.",
        f'<think>Perhaps {{"steps": []}}?</think>{GOOD}',
        '{"steps": [{"action": {"tool": "web_search", "arguments": {"query": "ferry"}},}]}',
        '[{"id": 1, "description": "Ferry", "tool": "web_search", "args": {"query": "ferry"}}]',
    ],
)
def test_a_plan_is_read_however_it_is_wrapped(world, reply):
    world.script(planner=reply)
    assert world.ask().status == "answered"
    assert (world.web.queries, len(world.prompts("planner"))) == (["ferry"], 1)


@pytest.mark.parametrize(
    ("steps", "fault"),
    [
        ([search("s1", "a"), search("s1", "b")], "The id s1 is used more than once"),
        ([search("s1", "a", ["s2"]), search("s2", "b", ["s1"])], "wait for each other"),
        ([search("s1", "{s1} again")], "wait for each other"),
        ([search("s1", "a", ["s9"])], "depends on s9, which is not in the plan"),
        ([search("s1", "{s4} height")], "depends on s4, which is not in the plan"),
        ([step("s1", "Fly", "teleport", to="Mars")], "no tool called teleport"),
        ([step("s1", "Search", "web_search", words="a")], "query: Field required"),
        ([search(f"s{n}", f"q{n}") for n in range(13)], "13 steps; the limit is 12"),
    ],
)
def test_an_invalid_plan_is_sent_back_with_its_fault(world, steps, fault):
    world.script(planner=[plan(*steps), GOOD])
    assert world.ask().status == "answered"
    assert fault in world.prompts("planner")[1].text
    assert world.web.queries == ["ferry"]


def test_a_planner_that_never_makes_sense_is_replaced_by_one_open_step(world):
    world.script(planner="I like turtles.", step=turns(searching("river"), "The Anner."))
    run = world.ask(RIVER)
    assert [(s.title, s.action) for s in run.plan] == [(RIVER, None)]
    assert "no usable plan" in run.revisions[0].reason
    assert run.status == "answered"


@pytest.mark.parametrize("mode", ["plan-execute", "plan-solve"])
def test_nonsense_throughout_is_not_an_answer(world, mode):
    world.model.script = lambda prompt: "blorp fnord quux"
    run = world.ask(mode=mode)
    assert run.status == "partial"
    assert "memory" in reasons(run)


@pytest.mark.parametrize("mode", MODES)
def test_silence_fails_with_a_reason(world, mode):
    world.model.script = lambda prompt: "..."
    run = world.ask(mode=mode)
    assert (run.status, run.answer) == ("failed", "")
    assert "no usable reply" in reasons(run)


def test_an_unreadable_revision_leaves_the_plan_standing(world):
    slow = world.hold_search("museum")

    def replanner(prompt):
        slow.open()
        return "Hmm."

    steps = [search("s1", "xyzzy"), search("s2", "museum"), search("s3", "ferry", after=["s2"])]
    world.script(planner=plan(*steps), replanner=replanner)
    run = world.ask()
    assert [s.status for s in run.steps.values()] == ["failed", "done", "done"]
    assert len(run.revisions) == 1


def test_a_replanner_that_lists_finished_steps_again_reruns_none(world):
    world.script(planner=GOOD, replanner=revision("All done.", search("s1", "ferry")))
    run = world.ask()
    assert (run.status, len(run.calls), len(run.revisions)) == ("answered", 1, 1)


@pytest.mark.parametrize("mode", MODES)
def test_repeating_a_search_that_worked_ends_the_work_and_leaves_no_hole(world, mode):
    again = searching("ferry")
    repeat = revision("Once more.", search("s2", "Ferry"))
    world.script(planner=GOOD, replanner=repeat, step=again, react=again)
    run = world.ask(mode=mode)
    assert (run.status, run.result.gaps) == ("answered", [])
    assert len(run.calls) <= 2


def test_a_failed_search_is_tried_once_more_and_no_further(world):
    doomed = search("s1", "xyzzy")
    world.script(planner=plan(doomed), replanner=revision("Try again.", doomed))
    run = world.ask()
    assert (run.status, len(run.calls)) == ("partial", 2)


def test_revisions_stop_at_their_limit(world):
    ids = itertools.count(2)
    more = lambda prompt: revision("More.", search(f"s{(n := next(ids))}", f"ferry {n}"))  # noqa: E731
    world.script(planner=GOOD, replanner=more)
    run = world.ask()
    assert (run.status, len(run.revisions)) == ("partial", 1 + 4)
    assert "limit of 4 revisions" in reasons(run)


def test_steps_stop_at_the_limit_of_a_run(world):
    def twelve(first):
        return [search(f"s{n}", f"ferry {n}") for n in range(first, first + 12)]

    world.script(planner=plan(*twelve(1)), replanner=[revision("More.", *twelve(13)), FINISH])
    run = world.ask()
    assert (run.status, len(run.steps)) == ("partial", 20)


def test_a_react_loop_stops_at_the_limit_of_steps(world):
    world.script(react=ever_new_searches())
    run = world.ask(mode="react")
    assert (run.status, len(run.calls)) == ("partial", 20)


def test_a_step_gets_five_turns(world):
    world.script(planner=plan(step("s1", "Dig")), step=ever_new_searches())
    run = world.ask(mode="plan-solve")
    assert len(world.prompts("step")) == 5
    assert "last turn" in world.prompts("step")[-1].text
    assert "used all of its 5 turns" in reasons(run)


@pytest.mark.parametrize("mode", MODES)
@pytest.mark.parametrize("limit", [1, 4])
def test_the_last_allowed_model_call_is_the_answer(world, mode, limit):
    world.set(PLAINPLAN_MAX_MODEL_CALLS=limit)
    digging = ever_new_searches()
    steps = [step(f"s{n}", f"Dig {n}") for n in range(6)]
    world.script(planner=plan(*steps), step=digging, react=digging)
    run = world.ask(mode=mode)
    assert (run.status, len(world.model.prompts), world.roles()[-1]) == ("partial", limit, "answer")
    assert f"limit of {limit} model calls" in reasons(run)


def test_a_spending_cap_is_kept(world):
    world.set(PLAINPLAN_MAX_COST=0.005)
    world.model.dialect = DIALECTS["openrouter"]
    world.set(OPENAI_MODEL=world.model.dialect.model)
    world.script(react=ever_new_searches())
    run = world.ask(mode="react")
    assert 0.0025 <= run.usage.cost <= 0.005
    assert "spending cap of $0.005" in reasons(run)
    assert run.result.text == "Here is the answer."


def test_a_cap_that_cannot_be_applied_says_so(world):
    world.set(PLAINPLAN_MAX_COST=1)
    world.script(planner=GOOD)
    run = world.ask()
    assert run.usage.cost is None
    assert "price is unknown" in run.answer


def test_at_the_time_limit_the_run_answers_from_what_it_has(world):
    world.set(PLAINPLAN_MAX_SECONDS=8)
    world.hold_search("museum")
    world.script(planner=plan(search("s1", "ferry"), search("s2", "museum")))
    run = world.ask()
    assert (run.status, run.steps["s2"].status) == ("partial", "skipped")
    assert "time limit of 8 seconds" in reasons(run)


def test_a_model_that_hangs_fails_at_the_time_limit(world):
    world.set(PLAINPLAN_MAX_SECONDS=0.5)
    world.model.script = lambda prompt: (world.model.stall(), "late")[1]
    assert "time limit" in reasons(world.ask())


def test_without_a_model_to_write_the_answer_the_findings_are_shown(world):
    world.script(planner=GOOD, answer=json_response({"error": {"message": "oops"}}, 500))
    run = world.ask()
    assert run.status == "partial"
    assert "costs 14 euros" in run.answer


def test_a_cut_answer_is_not_shown_as_whole(world):
    world.script(planner=GOOD, answer=Say("The ferry costs", finish="length"))
    assert "cut off" in reasons(world.ask())


def test_a_wrong_call_is_explained_to_the_model_which_can_mend_it(world):
    wrong = Say("", [("web_search", {"q": "ferry"}), ("teleport", {})])
    world.script(react=turns(wrong, searching("ferry"), "Done."))
    assert world.ask(mode="react").status == "answered"
    assert "query: Field required" in world.prompts("react")[1].text
    assert "no tool called teleport" in world.prompts("react")[1].text


def test_a_tool_that_breaks_costs_only_its_own_step(world):
    @tool(en="Breaking", zh="出错")
    async def brittle() -> Observation:
        """Breaks."""
        raise KeyError("inner detail")

    world.script(planner=plan(step("s1", "Break", "brittle"), search("s2", "ferry")))
    run = world.engine(brittle).ask("Go")
    assert [s.status for s in run.steps.values()] == ["failed", "done"]
    assert "broke unexpectedly (KeyError)" in reasons(run)


@pytest.mark.parametrize("mode", MODES)
def test_no_mixture_of_wrong_replies_breaks_the_engine(world, mode):
    chance = random.Random(mode)

    def some_step():
        ids = ["s1", "s2", "s3", "s4"]
        query = chance.choice(["ferry", "xyzzy", "river", "{s1} fares", "{s3}"])
        after = chance.sample(ids, chance.choice([0, 0, 1]))
        made = chance.choice([search, search, lambda i, q, a: step(i, q, after=a)])
        return made(chance.choice(ids), query, after) | {"replaces": chance.choice([None, *ids])}

    def anything(prompt):
        steps = [some_step() for _ in range(chance.randint(0, 3))]
        oddities = ["", "\ud83d\0", "[]", {"steps": [None]}, {"s1": "Pellmouth", "s3": ["a", 1]}]
        calls = [searching("ferry", "xyzzy"), Say("", [("calculate", {"expression": "1/0"})])]
        reply = chance.choice([*[revision("Why not.", *steps)] * 8, *oddities, *calls])
        return json.dumps(reply) if isinstance(reply, str) and not reply.isascii() else reply

    world.model.script = anything
    for _ in range(25):
        run = world.ask(mode=mode)
        assert run.ended
        assert "fault of its own" not in reasons(run)
        assert not run.result or all(step.settled for step in run.steps.values())


def test_actions_written_in_place_of_the_answer_are_carried_out(world):
    world.set(PLAINPLAN_JSON_ACTIONS=1)
    actions = json.dumps([{"tool": "web_search", "arguments": {"query": "ferry"}}])
    world.script(react=turns({"thought": "Look.", "answer": actions}, "Done."))
    assert (world.ask(mode="react").answer, world.web.queries) == ("Done.", ["ferry"])


def test_the_story_needs_no_native_tools(world):
    world.set(PLAINPLAN_JSON_ACTIONS=1)
    world.script(**river_story())
    assert "Anner" in world.ask(RIVER, "react").answer
    assert not any("tools" in prompt.body for prompt in world.model.prompts)
