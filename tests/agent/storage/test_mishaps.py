"""Damaged files, full disks and database restarts."""

import json
import os
import pty
import sqlite3
import threading
from contextlib import closing, contextmanager

import pytest
import sqlalchemy as sa

from agent.account import Ask
from agent.engine import Engine
from agent.records import commands as c
from agent.settings.typed import parse_settings
from agent.storage.workspaces import DatabaseWorkspace
from language.phrase import PlainError
from tests.support.script import plan, search, step
from tests.support.web import Page
from tests.support.world import eventually
from tools.files import cache


@pytest.fixture
def file(world):
    world.script(planner=plan(search("s1", "ferry")))
    with Engine(parse_settings(world.values)) as engine:
        engine.ask("What does the ferry cost?")
    return world.home / "plainplan.db"


@pytest.mark.parametrize(
    "damage",
    [
        lambda data: b"not a database " * 100,
        lambda data: data[: len(data) // 2],
        lambda data: data[:-8192] + b"\xff" * 8192,
    ],
    ids=["overwritten", "cut short", "garbled"],
)
def test_a_damaged_database_is_explained_and_left_as_it_is(world, file, damage):
    file.write_bytes(damaged := damage(file.read_bytes()))
    result = world.command("ask", "Anything")
    assert (result.returncode, result.stdout) == (2, "")
    assert "is damaged" in result.stderr
    assert file.read_bytes() == damaged


def test_a_newer_database_is_left_untouched(world, file):
    with closing(sqlite3.connect(file)) as connection, connection:
        connection.execute("UPDATE alembic_version SET version_num = '0999'")
    before = file.read_bytes()
    assert "Upgrade Plainplan" in world.command("runs").stderr
    assert file.read_bytes() == before


def test_a_full_disk_is_explained_and_the_run_resumes_once_there_is_room(world):
    world.web.search = lambda query: [Page(f"{query} {n}", "Ferry facts. " * 900) for n in range(3)]
    world.script(planner=plan(*(search(f"s{n}", f"ferry {n}") for n in range(6))))
    engine = world.engine()
    account, pool = engine.account(), engine.database.engine

    def no_more_pages(connection, _):  # SQLite then reports just what it does on a full disk
        connection.execute("PRAGMA max_page_count = 1")

    sa.event.listen(pool, "connect", no_more_pages)
    pool.dispose()
    run_id = account.start(Ask("Ferries?"))
    with pytest.raises(PlainError, match="is full"):
        account.wait(run_id)
    sa.event.remove(pool, "connect", no_more_pages)
    pool.dispose()
    account.send(run_id, c.Resume())
    assert account.wait(run_id).status == "answered"


def test_a_database_restart_mid_run_loses_no_event(world, postgres):
    world.set(DATABASE_URL=postgres.new_database())
    slow = world.hold_search("museum")
    world.script(planner=plan(search("s1", "ferry"), search("s2", "museum")))
    run_id = world.start()
    before = world.until(run_id, lambda run: run.steps and run.steps["s1"].settled).events
    with outage(postgres):
        with pytest.raises(PlainError, match="not answering"):
            world.account.run(run_id)
        slow.open()
    run = world.account.wait(run_id)
    assert run.events[: len(before)] == before
    assert (run.status, sorted(world.web.queries)) == ("answered", ["ferry", "museum"])


@contextmanager
def outage(postgres):
    postgres.crash()
    try:
        yield
    finally:
        postgres.start()


def hear(process, words):
    assert any(words in line for line in process.stderr)


def test_the_command_outlasts_a_restart_as_does_one_that_follows_it(world, postgres):
    world.set(DATABASE_URL=postgres.new_database())
    slow = world.hold_search("ferry")
    world.script(planner=plan(search("s1", "ferry")))
    asking = world.spawn("ask", "What does the ferry cost?", "--json")
    slow.await_arrival()
    hear(following := world.spawn("resume", "--json"), "Working on it")
    with outage(postgres):
        for process in (asking, following):
            hear(process, "Waiting for it")
    slow.open()
    for process in (asking, following):
        assert (json.load(process.stdout)["status"], process.wait()) == ("answered", 0)
    assert world.web.queries == ["ferry"]


def test_a_reply_typed_during_a_restart_is_not_lost(world, postgres):
    world.set(DATABASE_URL=postgres.new_database())
    world.script(planner=plan(step("s1", "Ask", "ask_user", question="Which town?")))
    keyboard, terminal = pty.openpty()
    hear(process := world.spawn("ask", "Which river?", stdin=terminal), "Which town?")
    assert process.stderr.readline() == "Which town?\n"  # the first was the step's label
    with outage(postgres):
        os.write(keyboard, b"Pellmouth\n")
        hear(process, "Waiting for it")
    assert process.wait() == 0
    assert "the user replied: Pellmouth" in world.prompts("answer")[0].text


def test_a_file_that_is_read_during_a_restart_is_waited_for(world, postgres, monkeypatch):
    world.set(DATABASE_URL=postgres.new_database())
    world.script(planner=plan(step("s1", "Read", "read_file", path="a.txt")))
    engine, slow, missed = world.engine(), world.gate(), threading.Event()
    account, read = engine.account(), DatabaseWorkspace.read

    @sa.event.listens_for(engine.database.engine, "handle_error")
    def note(_):
        if threading.current_thread().name.startswith("work"):
            missed.set()

    run_id = account.start(Ask("What is the fare?", uploads=[("a.txt", b"It is 3.")], review=True))
    account.wait(run_id)
    cache._cache.clear()  # it was read once already, for the planner
    monkeypatch.setattr(
        DatabaseWorkspace, "read", lambda *given: slow.before(lambda _: read(*given))(0)
    )
    account.send(run_id, c.Approve())
    slow.await_arrival()
    with outage(postgres):
        slow.open()
        assert missed.wait(60)
    assert [source.title for source in account.wait(run_id).sources.values()] == ["a.txt"]


def test_a_run_is_adopted_with_the_settings_as_last_edited(world, postgres):
    world.set(DATABASE_URL=postgres.new_database())
    slow = world.hold_search("ferry")
    world.script(planner=plan(search("s1", "ferry")))
    survivor = world.engine(shared=True)
    survivor.settings = parse_settings(world.values | {"OPENAI_API_KEY": "sk-the-new-key"})
    with Engine(parse_settings(world.values)) as dying:
        run_id = dying.account("visitor").start(Ask("What does the ferry cost?"))
        slow.await_arrival()
    slow.open()
    eventually(lambda: survivor.account("visitor").run(run_id).status == "answered")
    assert world.model.received[-1].headers["Authorization"] == "Bearer sk-the-new-key"


@pytest.mark.parametrize(
    "url", ["mysql://u:hunter2@127.0.0.1/x", "hunter2", "postgres://u:hunter2@127.0.0.1:x/y"]
)
def test_a_wrong_database_address_is_explained_without_its_password(world, url):
    world.set(DATABASE_URL=url)
    with pytest.raises(PlainError, match="DATABASE_URL must look like") as refusal:
        world.engine()
    assert "hunter2" not in str(refusal.value)
