"""Wherever a run is cut off, it resumes to the same answer and repeats no finished work."""

import re

import pytest

from agent.records import commands as c
from agent.records.fold import fold
from tests.support import shaoyang
from tests.support.script import FINISH, plan, revision, search
from tests.support.stories import MODES, RIVER, river_story
from tests.support.trips import needs_trips


def by_title(run):
    """Sources are numbered as they arrive, which parallel searches leave to chance."""
    return re.sub(r"\[(\d+)\]", lambda mark: f"[{run.sources[int(mark[1])].title}]", run.answer)


def resume_after_each_event(world, whole):
    for length in range(1, len(whole.events)):
        cut = fold("cut", whole.events[:length])
        [kept] = world.account.history.runs(world.account.keep(cut))
        run = world.send(kept.id, c.Resume())
        where = f"cut after event {length}, {whole.events[length - 1].type}"
        assert (run.status, by_title(run)) == (whole.status, by_title(whole)), where
        assert run.outline("en") == whole.outline("en"), where
        finished = {step.id for step in cut.steps.values() if step.settled}
        finished |= {call.id for call in cut.calls.values() if call.result}
        later = run.events[length:]
        touched = {getattr(event, key, None) for event in later for key in ("step_id", "call_id")}
        assert not finished & touched, where
        assert len(run.calls) == len(whole.calls), where


@pytest.mark.parametrize("mode", MODES)
def test_a_two_hop_run(world, mode):
    world.script(**river_story())
    resume_after_each_event(world, world.ask(RIVER, mode))


def test_a_run_with_a_failure_and_a_revision(world):
    def replanner(prompt):
        again = search("s3", "river") | {"replaces": "s1"}
        return FINISH if "Step s3" in prompt.text else revision("Another way.", again)

    world.script(
        planner=plan(search("s1", "xyzzy"), search("s2", "ferry", ["s1"])), replanner=replanner
    )
    resume_after_each_event(world, world.ask())


@needs_trips
def test_a_trip_that_is_repaired_in_its_loop(world):
    world.web.search = lambda query: shaoyang.PAGES
    world.script(**shaoyang.shaoyang_story("react"))
    resume_after_each_event(world, world.ask(shaoyang.REQUEST, "react"))
