"""A shared app and its workers keep to one budget."""

import time
from functools import partial

import pytest

from agent.account import Ask
from tests.support.heavy_jobs import hoard, hoard_briefly, hoard_late
from tests.support.script import plan, step
from tools.files import cache, contents
from tools.workers import memory, pool
from tools.workers.memory import budget
from tools.workers.pool import in_worker, working_for
from tools.workers.process import Allowance, GivenUp

AMPLE = Allowance(seconds=120, megabytes=5000)


@pytest.fixture(autouse=True)
def small_app(monkeypatch):
    """The tests' process counts as an app of 200 MB, with no workers yet."""
    own = pool._Pool()
    monkeypatch.setattr(pool, "_pool", lambda: own)
    monkeypatch.setattr(memory, "_own_megabytes", lambda: 200)
    monkeypatch.setattr(budget, "workers", set())
    yield
    own._close()


def test_a_file_that_cannot_fit_is_refused_with_the_limit(world, monkeypatch):
    monkeypatch.setattr(contents, "in_worker", lambda *_: in_worker(AMPLE, hoard, 500))
    world.script(planner=plan(step("s1", "Read it", "read_file", path="a.txt")))
    account = world.engine(shared=True).account("visitor")
    run = account.wait(account.start(Ask("What is it?", uploads=[("a.txt", b"Mine")])))
    assert "limit of 690 MB" in "".join(event.model_dump_json() for event in run.events)


def test_the_owner_has_no_such_limit(world):
    world.engine()
    assert in_worker(AMPLE, hoard_briefly, 500).result()


def test_jobs_that_fit_only_one_at_a_time_take_turns():
    with budget.held_to(lambda: 690), working_for("first"):
        first = in_worker(AMPLE, hoard_briefly, 200, 2)
        with working_for("second"):
            second = in_worker(AMPLE, hoard_briefly, 200)
            assert first.result(60)[1] < second.result(60)[1]
        with pytest.raises(GivenUp, match="690 MB"):
            in_worker(AMPLE, hoard, 500).result(60)
        assert in_worker(AMPLE, len, "four").result(60) == 4


def test_what_is_cached_makes_room_before_anything_is_refused(world, monkeypatch):
    account = world.account
    workspace = account.workspace(account.history.begin("Files").id)
    large = contents.Contents({}, None, 0, 50_000_000, "", ())
    cache.kept(workspace, (), "text", lambda: large)
    monkeypatch.setattr(memory, "_own_megabytes", lambda: 150 + 10 * cache._cache.currsize // 1e6)
    with budget.held_to(lambda: 270):
        assert budget.make_room()
    assert large not in cache._cache.values()


def test_a_spare_worker_does_not_put_off_a_refusal_for_ever():
    with budget.held_to(lambda: 690):
        pool.get_ready(partial(time.sleep, 1), for_visitors=True)
        with pytest.raises(GivenUp, match="690 MB"):
            in_worker(AMPLE, hoard_late, 500).result(60)
