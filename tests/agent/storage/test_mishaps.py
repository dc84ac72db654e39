"""Damaged files, full disks and database restarts."""

import sqlite3
from contextlib import closing

import pytest
import sqlalchemy as sa

from agent.account import Ask
from agent.engine import Engine
from agent.records import commands as c
from agent.settings.typed import parse_settings
from language.phrase import PlainError
from tests.support.script import plan, search
from tests.support.web import Page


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
    postgres.crash()
    try:
        with pytest.raises(PlainError, match="not answering"):
            world.account.run(run_id)
        slow.open()
    finally:
        postgres.start()
    run = world.account.wait(run_id)
    assert run.events[: len(before)] == before
    assert (run.status, sorted(world.web.queries)) == ("answered", ["ferry", "museum"])


@pytest.mark.parametrize(
    "url", ["mysql://u:hunter2@127.0.0.1/x", "hunter2", "postgres://u:hunter2@127.0.0.1:x/y"]
)
def test_a_wrong_database_address_is_explained_without_its_password(world, url):
    world.set(DATABASE_URL=url)
    with pytest.raises(PlainError, match="DATABASE_URL must look like") as refusal:
        world.engine()
    assert "hunter2" not in str(refusal.value)
