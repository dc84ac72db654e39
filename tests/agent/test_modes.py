"""The three modes, and the three kinds of step."""

import json
import re
import threading
from datetime import datetime
from zoneinfo import ZoneInfo

import pytest

from agent.export.html import run_page
from agent.export.report import report
from tests.support.loopback import Response
from tests.support.model_server import Say, chunk
from tests.support.script import (
    FINISH,
    plan,
    revision,
    role_of,
    search,
    searching,
    step,
    turns,
)
from tests.support.stories import MODES, RIVER, river_story
from tests.support.world import eventually


def statuses(run):
    return {step.id: step.status for step in run.steps.values()}


@pytest.mark.parametrize("mode", MODES)
def test_a_two_hop_question_ends_in_a_cited_answer(world, mode):
    world.script(**river_story())
    run = world.ask(RIVER, mode)
    assert run.status == "answered"
    [source] = run.cited
    assert source.title == "Pellmouth"
    assert run.answer == f"The river Anner flows through Pellmouth [{source.id}]."
    assert [claim.verdict for claim in run.result.claims] == ["supported"]
    assert world.web.queries == ["Harrow Light", "Pellmouth river"]
    assert run.usage.model_calls == len(world.model.prompts)


@pytest.mark.parametrize("mode", MODES)
def test_every_request_carries_the_date_in_the_users_zone(world, mode):
    world.script(**river_story())
    world.ask(RIVER, mode, timezone="Pacific/Kiritimati")
    today = datetime.now(ZoneInfo("Pacific/Kiritimati"))
    assert all(f"Today is {today:%A %Y-%m-%d}" in prompt.text for prompt in world.model.prompts)


def test_six_direct_steps_run_together_and_cost_no_model_call(world):
    together, calls_meanwhile = threading.Barrier(6, timeout=30), []

    def search_when_all_have_come(query):
        together.wait()
        calls_meanwhile.append(len(world.model.prompts))
        return world.web.rank(query)

    world.web.search = search_when_all_have_come
    world.script(planner=plan(*(search(f"s{n}", f"ferry {n}") for n in range(6))))
    assert set(statuses(world.ask()).values()) == {"done"}
    assert calls_meanwhile == [1] * 6
    assert world.roles() == ["planner", "answer", "judge"]


def test_a_step_starts_when_its_own_dependencies_are_done(world):
    slow = world.hold_search("museum")
    steps = [search("s1", "museum"), search("s2", "ferry"), search("s3", "river", after=["s2"])]
    world.script(planner=plan(*steps))
    run_id = world.start()
    run = world.until(run_id, lambda run: statuses(run).get("s3") == "done")
    assert statuses(run)["s1"] == "running"
    slow.open()
    assert world.account.wait(run_id).status == "answered"


def test_a_linked_step_is_filled_from_its_own_dependency_only(world):
    steps = [search("s1", "Harrow Light"), search("s2", "museum"), search("s3", "{s1} river")]
    world.script(planner=plan(*steps), link={"s1": "Pellmouth"})
    run = world.ask()
    [prompt] = world.prompts("link")
    assert "built in 1871" in prompt.text
    assert "tide museum" not in prompt.text
    assert report(run)["steps"][2]["action"]["arguments"] == {"query": "Pellmouth river"}


def test_a_step_can_read_the_address_that_a_search_found(world):
    steps = [search("s1", "ferry"), step("s2", "Read it", "read_page", url="{s1}")]
    world.script(planner=plan(*steps), link=lambda p: {"s1": re.search(r"http[^)]+", p.text)[0]})
    assert statuses(world.ask()) == {"s1": "done", "s2": "done"}


def test_a_reference_that_cannot_be_filled_is_never_searched_for(world):
    world.script(planner=plan(search("s1", "ferry"), search("s2", "{s1} age")), link={"s1": None})
    run = world.ask()
    assert (run.status, statuses(run)["s2"], world.web.queries) == ("partial", "failed", ["ferry"])


def follow_up(world, link):
    river = search("s2", "{s1} river", title="Find the river of {s1}")
    world.script(planner=plan(search("s1", "Harrow Light"), river), link=link)
    return world.ask()


@pytest.mark.parametrize("reply", [{"s1": "Pellmouth"}, '```json\n{"{s1}": " Pellmouth"}\n```'])
def test_a_search_that_refers_to_a_step_uses_what_it_found(world, reply):
    follow_up(world, reply)
    assert world.web.queries == ["Harrow Light", "Pellmouth river"]


@pytest.mark.parametrize("reply", [{"s1": "Unknown"}, "The evidence does not say.", "未提及", {}])
def test_a_reply_without_a_value_is_never_searched_for(world, reply):
    run = follow_up(world, reply)
    assert (statuses(run)["s2"], world.web.queries) == ("failed", ["Harrow Light"])
    assert "Find the river of …" in run.answer


def test_a_query_without_a_reference_is_searched_as_planned(world):
    steps = [search("s1", "Harrow Light"), search("s2", "Gull Island ferry", after=["s1"])]
    world.script(planner=plan(*steps))
    world.ask()
    assert world.web.queries == ["Harrow Light", "Gull Island ferry"]
    assert world.prompts("link") == []


def test_a_title_shows_what_its_reference_turned_out_to_be(world):
    run = follow_up(world, {"s1": "Pellmouth"})
    assert report(run)["steps"][1]["title"] == "Find the river of Pellmouth"
    assert "Find the river of Pellmouth" in world.prompts("answer")[0].text
    assert "{s1}" not in run_page(run, "en")


def test_an_open_step_sees_what_it_depends_on_and_can_use_tools(world):
    add = Say("I will add them.", [("calculate", {"expression": "14 + 6"})])
    world.script(
        planner=plan(search("s1", "ferry museum"), step("s2", "Add up the day", after=["s1"])),
        step=turns(add, "The day costs 20 euros."),
        answer="The day costs 20 euros.",
    )
    run = world.ask("What do the ferry and the museum cost together?")
    first, second = world.prompts("step")
    assert "costs 14 euros" in first.text
    assert "14 + 6 = 20" in second.text
    assert run.steps["s2"].turns[0].reply.text == "I will add them."
    assert "unsupported" not in [claim.verdict for claim in run.result.claims]


def test_steps_that_need_a_failed_one_are_skipped_and_owned_up_to(world):
    world.script(
        planner=plan(
            search("s1", "xyzzy", title="Find the timetable"),
            search("s2", "ferry", after=["s1"]),
            search("s3", "river", after=["s2"]),
            search("s4", "museum"),
        ),
        answer="All went perfectly well.",
    )
    run = world.ask()
    assert statuses(run) == {"s1": "failed", "s2": "skipped", "s3": "skipped", "s4": "done"}
    assert run.status == "partial"
    assert "Find the timetable" in run.answer.partition("Could not find out")[2]
    assert "Find the timetable" in world.prompts("answer")[0].text.partition("went wrong")[2]


def test_a_failure_that_a_revision_makes_good_leaves_no_gap(world):
    retry = search("s3", "Harrow Light") | {"replaces": "s1"}
    world.script(
        planner=plan(search("s1", "xyzzy"), search("s2", "{s1} river")),
        replanner=[revision("Try its name.", retry, search("s2", "{s1} river")), FINISH],
        link={"s3": "Pellmouth"},
    )
    run = world.ask()
    assert statuses(run) == {"s1": "failed", "s3": "done", "s2": "done"}
    assert run.status == "answered"
    assert [r.reason for r in run.revisions][1:] == ["Try its name."]


@pytest.mark.parametrize(
    ("later", "status"),
    [
        ("Harrow Light ferry fares", "answered"),
        ("Harrow ferry", "answered"),
        ("Harrow Light museum", "partial"),
        ("Harrow", "partial"),
    ],
)
def test_a_later_search_makes_a_failure_good_only_if_it_asks_the_same(world, later, status):
    world.web.search = lambda query: [] if query == "Harrow Light ferry" else world.web.pages
    world.script(react=turns(searching("Harrow Light ferry"), searching(later), "Done."))
    assert world.ask(mode="react").status == status


def test_an_answer_without_any_look_up_says_that_it_is_from_memory(world):
    world.script(react="The Thames flows there.")
    assert "from the model's memory" in world.ask(mode="react").answer


def test_an_unrelated_new_step_does_not_hide_a_failure(world):
    world.script(
        planner=plan(search("s1", "xyzzy plugh", title="Train times")),
        replanner=[revision("Look at the museum.", search("s2", "museum")), FINISH],
    )
    assert [gap.what.en for gap in world.ask().result.gaps] == ["Train times"]


def test_plan_solve_never_revises_its_plan(world):
    world.script(planner=plan(step("s1", "Find it")), step=turns(searching("xyzzy"), "It is 42."))
    run = world.ask(mode="plan-solve")
    assert (len(run.revisions), world.prompts("replanner")) == (1, [])
    assert statuses(run) == {"s1": "failed"}  # whatever the model says that it found


def test_the_calls_of_one_react_turn_run_together(world):
    together = threading.Barrier(2, timeout=30)
    world.web.search = lambda query: (together.wait(), world.web.rank(query))[1]
    world.script(react=turns(searching("ferry", "museum"), "Done."))
    run = world.ask(mode="react")
    assert [step["status"] for step in report(run)["steps"]] == ["done", "done"]
    assert run.revisions == []


@pytest.mark.parametrize("mode", MODES)
def test_small_talk_gets_a_direct_reply(world, mode):
    world.script(
        planner=plan(kind="chat") | {"answer": "Hello there!"}, react="Hello there!<chat/>"
    )
    run = world.ask("hi", mode)
    assert (run.status, run.answer, report(run)["steps"]) == ("answered", "Hello there!", [])
    assert len(world.model.prompts) == 1


@pytest.mark.parametrize("mode", MODES)
def test_when_nothing_was_read_the_answer_cites_nothing_and_says_so(world, mode):
    world.web.search = lambda query: Response("Too many requests", 429)
    invented = "The train leaves at 08:15 [1]. See [the timetable](https://rail.example/times)."
    loop = turns(searching("train"), invented)
    world.script(planner=plan(search("s1", "train")), step=loop, react=loop, answer=invented)
    run = world.ask("When is the train?", mode)
    assert run.status == "partial"
    assert (run.cited, run.result.claims[0].sources) == ([], [])
    assert "Not among the sources that were read: [1]" in [note.en for note in run.result.notes]
    assert "the timetable (`https://rail.example/times`)" in run.answer
    assert "from the model's memory" in run.answer
    assert run.result.claims[0].verdict == "unsupported"


def test_the_planner_and_replanner_may_be_other_models(world):
    world.set(PLAINPLAN_PLANNER_MODEL="big", PLAINPLAN_REPLANNER_MODEL="medium")
    world.script(planner=plan(search("s1", "xyzzy")))
    world.ask(RIVER)
    assert [p.body["model"] for p in world.model.prompts if role_of(p) != "judge"] == [
        "big",
        "medium",
        "scripted",
    ]


@pytest.mark.parametrize("review", [False, True])
def test_a_search_begins_while_the_plan_is_written_unless_it_is_to_be_reviewed(world, review):
    text = json.dumps(plan(search("s1", "museum"), search("s2", "ferry")))
    cut, meanwhile = text.index("ferry"), []

    def pieces():
        yield chunk(text[:cut])
        if not review:
            meanwhile.extend(eventually(lambda: world.web.queries))
        yield chunk(text[cut:], "stop")

    world.script(planner=Response(pieces(), kind="text/event-stream"))
    world.ask(review=review)
    assert (meanwhile, world.web.queries) == (
        ([], []) if review else (["museum"], ["museum", "ferry"])
    )
