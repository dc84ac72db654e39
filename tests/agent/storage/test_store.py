"""The store, on SQLite and on PostgreSQL alike."""

import time
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from datetime import date

import pytest
import sqlalchemy as sa

from agent.account import Ask
from agent.records import commands as c
from agent.runtime import housekeeping
from agent.settings.typed import parse_settings
from agent.storage import tables
from agent.storage.daily_caps import charge_one_call
from agent.storage.database import Database
from agent.storage.faults import NotFound, StorageError
from agent.storage.pacing import book_turn
from agent.storage.retention import forget_older_than
from agent.storage.run_log import RunLog
from language.phrase import PlainError
from tests.support.script import plan, search, searching, step, turns
from tests.support.trips import needs_trips
from tests.support.world import eventually
from tools.contract import ToolError


@pytest.fixture(params=["sqlite", "postgresql"])
def world(request, world):
    if request.param == "postgresql":
        world.set(DATABASE_URL=request.getfixturevalue("postgres").new_database())
    world.script(planner=plan(search("s1", "ferry")), answer="The ferry costs 14 euros [1].")
    return world


def ask(account, goal="What does the ferry cost?", **options):
    return account.wait(account.start(Ask(goal, **options)))


def everything_stored(engine):
    with engine.database.transaction() as connection:
        rows = [connection.execute(table.select()).all() for table in tables.metadata.sorted_tables]
    files = [path.read_bytes() for path in engine.settings.home.rglob("*") if path.is_file()]
    whole = [tuple(row) for table in rows for row in table]  # a row's own repr cuts long values
    return repr(whole).encode() + b"".join(files)


def test_the_tables_of_format_1_are_upgraded_with_their_rows(world):
    run = world.ask()
    with world.engine().database.transaction() as connection:
        connection.exec_driver_sql("ALTER TABLE conversations DROP COLUMN no_web")
        connection.exec_driver_sql("DROP TABLE paces")
        connection.exec_driver_sql("UPDATE alembic_version SET version_num = '0001'")
    upgraded = world.engine()
    assert upgraded.account().run(run.id) == run
    assert not upgraded.account().history.conversation(run.conversation_id).no_web
    assert book_turn(upgraded.database, "geocoder", 1) == 0


def test_several_processes_can_open_a_new_database_at_once(world):
    processes = [world.spawn("runs", "--json") for _ in range(3)]
    assert [process.communicate()[0].strip() for process in processes] == ["[]"] * 3


def test_a_run_reads_back_whole_from_another_engine(world):
    run = world.ask("渡轮多少钱？\0 😀 '; DROP TABLE runs; --")
    assert world.engine().account().run(run.id) == run


def test_history_is_searched_in_both_languages_and_renamed(world):
    history = world.account.history
    trip, sale = world.ask("去邵阳玩两天"), world.ask("Is 100% wool_felt on sale?")

    def found(words):
        return [conversation.id for conversation in history.conversations(words)]

    assert found("邵阳") == [trip.conversation_id]
    assert found("WOOL sale") == found("%") == found("_") == [sale.conversation_id]
    assert found("euros") == [sale.conversation_id, trip.conversation_id]
    history.rename(trip.conversation_id, "  Family  trip ")
    assert history.conversations("family")[0].title == "Family trip"


def test_history_is_searched_whatever_the_case_and_accents(world):
    world.ask("Är Örebro (nära Ελλάδα) värt det?")
    history = world.account.history
    for words in ("örebro", "ÖREBRO", "orebro", "o\u0308rebro", "ελλάδα", "(NÄRA", "det?"):
        assert history.conversations(words), words
    assert not history.conversations("Ö.ebro") + history.conversations("[a-z]")


def test_turns_at_a_service_are_spaced_across_processes(world):
    databases = [world.engine().database, world.engine().database]
    waits = [book_turn(database, "geocoder", 1000) for database in databases * 2]
    assert [round(wait, -3) for wait in waits] == [0, 1000, 2000, 3000]


@needs_trips
def test_a_run_waits_its_turn_at_the_public_geocoder_behind_another_process(world, monkeypatch):
    monkeypatch.setattr("agent.runtime.abilities.PUBLIC_GEOCODER", "127.0.0.1")

    def booked_until():
        with other.transaction() as connection:
            return connection.scalar(sa.select(tables.paces.c.next_at))

    book_turn(other := world.engine().database, "geocoder", 1000)
    before = booked_until()
    forecast = step("s1", "Forecast", "get_weather", place="邵阳", date=str(date.today()))
    world.script(planner=plan(forecast))
    world.start()
    assert round(eventually(lambda: booked_until() - before)) == 1
    assert world.places.received == []


def test_a_follow_up_keeps_the_conversations_source_numbers(world):
    first = world.ask()
    world.script(planner=plan(search("s1", "tide museum")))
    second = world.ask(conversation_id=first.conversation_id)
    numbers = RunLog(world.engine().database).source_numbers(first.conversation_id)
    assert numbers == {source.url: source.id for source in second.sources.values()}


def test_deleting_all_chats_keeps_the_language(world):
    world.account.prefer(language="zh", about_me="I live in Pellmouth.")
    world.account.delete_everything()
    assert (world.account.preferences.about_me, world.account.preferences.language) == ("", "zh")


def test_a_workspace_keeps_uploads_and_written_files(world):
    write = step("s2", "Write", "write_file", path="信/out.md", content="Thanks")
    world.script(planner=plan(step("s1", "Read", "read_file", path="in.txt"), write))
    run = world.ask(uploads=[("in.txt", b"The code word is heron.")])
    workspace = world.engine().account().workspace(run.conversation_id)
    assert [(e.name, e.size) for e in workspace.entries()] == [("in.txt", 23), ("信/out.md", 6)]
    assert workspace.read("信/out.md") == b"Thanks"
    assert "heron" in run.sources[1].passages[0]
    for name in ("absent.txt", "../in.txt"):
        with pytest.raises(ToolError):
            workspace.read(name)
    assert (world.home / "conversations").exists() == ("DATABASE_URL" not in world.values)


def test_a_comparison_is_listed_for_its_owner_alone_and_without_later_runs(world):
    world.script(planner=plan(), react=turns(searching("ferry"), "It costs 14 euros."))
    engine = world.engine()
    account = engine.account("visitor")
    compared = account.compare(Ask("Ferry?"), ["plan-execute", "react"])
    first, _ = map(account.wait, compared)
    account.keep(first)
    account.wait(account.refresh(compared[1]))
    assert [[run.id for run in runs] for runs in account.history.comparisons()] == [compared]
    assert engine.account("another").history.comparisons() == []


def test_deleting_removes_the_evidence_files_and_links(world):
    engine = world.engine()
    account = engine.account("visitor")
    run = ask(account, "Ferry, zebrafish?", uploads=[("in.txt", b"heron")])
    token = account.history.share(run.id)
    account.prefer(about_me="marmalade")
    secrets = [b"zebrafish", b"heron", b"Gull Island", b"marmalade"]
    assert all(secret in everything_stored(engine) for secret in secrets)
    account.delete_everything()
    assert not any(secret in everything_stored(engine) for secret in secrets)
    with pytest.raises(NotFound):
        engine.shared_run(token)


def test_deleting_a_conversation_ends_its_live_run(world):
    world.hold_search("ferry")
    run = world.until(world.start(), lambda run: run.calls)
    world.account.delete(run.conversation_id)
    assert eventually(lambda: not world.account.is_driven(run.id))
    assert world.account.history.runs() == []


def test_knowing_an_id_gives_no_access_to_anothers_work(world):
    engine = world.engine()
    mine, theirs = engine.account("a"), engine.account("b")
    run = ask(theirs, uploads=[("in.txt", b"private")])
    attempts = [
        lambda: mine.run(run.id),
        lambda: mine.send(run.id, c.Steer(text="Say something else")),
        lambda: mine.start(Ask("More", conversation_id=run.conversation_id)),
        lambda: mine.workspace(run.conversation_id),
        lambda: mine.say(
            Ask("See", conversation_id=run.conversation_id, uploads=[("x.txt", b"x")])
        ),
        lambda: mine.delete(run.conversation_id),
        lambda: mine.history.rename(run.conversation_id, "Mine"),
        lambda: mine.history.share(run.id),
        lambda: mine.history.revoke(run.id),
    ]
    for attempt in attempts:
        with pytest.raises(NotFound):
            attempt()
    assert mine.history.conversations() == mine.history.runs(run.conversation_id) == []
    assert theirs.run(run.id) == run


def test_a_visitor_cannot_name_a_folder(world, tmp_path):
    visitor = world.engine().account("visitor")
    for options in ({"folder": str(tmp_path)}, {"paths": [tmp_path]}):
        with pytest.raises(PlainError, match="not open to visitors"):
            ask(visitor, **options)
    with pytest.raises(PlainError, match="not open to visitors"):
        visitor.set_folder(ask(visitor).conversation_id, str(tmp_path))


def test_a_message_that_is_refused_leaves_no_file_in_an_open_run(world, tmp_path):
    (secret := tmp_path / "secret.txt").write_text("heron")
    visitor = world.engine().account("visitor")
    chat = ask(visitor, review=True).conversation_id
    with pytest.raises(PlainError, match="not open to visitors"):
        visitor.say(Ask("And this", conversation_id=chat, paths=[secret]))
    with pytest.raises(PlainError, match="the limit is"):
        visitor.say(Ask("x" * 30_000, conversation_id=chat, uploads=[("a.txt", b"Mine")]))
    assert visitor.workspace(chat).entries() == []


def test_a_shared_link_opens_one_run_until_it_is_revoked(world):
    engine = world.engine()
    account = engine.account("visitor")
    run = ask(account)
    token = account.history.share(run.id)
    assert engine.shared_run(token).answer == run.answer
    account.history.revoke(run.id)
    for guess in (token, "", run.id):
        with pytest.raises(NotFound):
            engine.shared_run(guess)


def test_another_process_steers_a_run_but_never_drives_it_too(world):
    slow = world.hold_search("ferry")
    run_id = world.start()
    slow.await_arrival()
    other = world.engine().account()
    assert other.is_driven(run_id)
    other.send(run_id, c.Resume())
    other.send(run_id, c.Steer(text="In euros, please"))
    world.until(run_id, lambda run: run.messages)
    slow.open()
    run = other.wait(run_id)
    assert (run.status, world.web.queries) == ("answered", ["ferry"])
    assert "run_resumed" not in [event.type for event in run.events]


def test_daily_caps_hold_across_parallel_calls_and_restarts(world):
    world.set(PLAINPLAN_VISITOR_DAILY_CALLS=7, PLAINPLAN_DAILY_CALLS=10)
    engines = [world.engine(), world.engine()]

    def allowed(number, owner):
        engine = engines[number % 2]
        return not charge_one_call(engine.database, owner, engine.settings.hosting)

    with ThreadPoolExecutor(8) as threads:
        assert sum(threads.map(allowed, range(20), ["a"] * 20)) == 7
        assert sum(threads.map(allowed, range(20), ["b"] * 20)) == 3
    restarted = world.engine()
    assert "your own key" in ask(restarted.account("c")).failure.en
    assert world.model.prompts == []
    own_key = replace(restarted.settings, own_key=True)
    assert ask(restarted.account("c", own_key)).status == "answered"


def test_a_visitors_key_is_stored_nowhere_and_the_run_waits_for_it(world):
    engine, key = world.engine(shared=True), "sk-visitor-0123456789"
    own = replace(engine.settings, model=replace(engine.settings.model, api_key=key), own_key=True)
    run = ask(engine.account("visitor", own), review=True)
    with pytest.raises(PlainError, match="Enter it in Settings"):
        engine.account("visitor").send(run.id, c.Approve())
    engine.account("visitor", own).send(run.id, c.Approve())
    assert engine.account("visitor").wait(run.id).status == "answered"
    assert {request.headers["Authorization"] for request in world.model.received} == {
        f"Bearer {key}"
    }
    assert key.encode() not in everything_stored(engine)


def test_visitors_old_conversations_expire_and_the_owners_do_not(world):
    engine = world.engine()
    visitor, owner = engine.account("visitor"), engine.account()
    ask(visitor, "old", uploads=[("in.txt", b"heron")])
    ask(owner, "old")
    with engine.database.transaction() as connection:
        connection.execute(
            tables.conversations.update().values(updated_at=time.time() - 31 * 86400)
        )
    ask(visitor, "new")
    forget_older_than(engine.database, 30)
    assert [conversation.title for conversation in visitor.history.conversations()] == ["new"]
    assert len(owner.history.conversations()) == 1
    assert b"heron" not in everything_stored(engine)


def test_expiry_follows_edited_settings(world, monkeypatch):
    monkeypatch.setattr(housekeeping, "FORGET_SECONDS", 0.05)
    engine = world.engine(shared=True)
    ask(visitor := engine.account("visitor"))
    with engine.database.transaction() as connection:
        connection.execute(tables.conversations.update().values(updated_at=time.time() - 2 * 86400))
    engine.settings = parse_settings(world.values | {"PLAINPLAN_KEEP_DAYS": "1"})
    eventually(lambda: not visitor.history.conversations())


def test_a_database_from_a_newer_version_is_refused(world):
    database = world.engine().database
    with database.transaction() as connection:
        connection.execute(sa.text("UPDATE alembic_version SET version_num = '9999'"))
    with pytest.raises(StorageError, match="newer Plainplan"):
        Database(world.home, world.values.get("DATABASE_URL", ""))
    with database.transaction() as connection:
        assert connection.scalar(sa.text("SELECT version_num FROM alembic_version")) == "9999"


def test_at_the_daily_cap_what_was_found_is_still_shown(world):
    world.set(PLAINPLAN_VISITOR_DAILY_CALLS=1)
    run = ask(world.engine().account("visitor"))
    assert run.status == "partial"
    assert "costs 14 euros" in run.answer
    assert "your own key" in run.answer


def test_one_visitor_cannot_take_all_the_runs_or_the_disk(world):
    world.set(PLAINPLAN_VISITOR_FILES_MB=0.001)
    world.hold_search("ferry")
    visitor = world.engine().account("visitor")
    visitor.start(Ask("First", uploads=[("a.txt", bytes(600))]))
    with pytest.raises(PlainError, match=r"may total 0\.001 MB"):
        visitor.start(Ask("Second", uploads=[("b.txt", bytes(600))]))
    for goal in ("Second", "Third"):
        visitor.start(Ask(goal))
    with pytest.raises(PlainError, match="3 runs under way"):
        visitor.start(Ask("Fourth"))


def test_an_id_from_an_address_cannot_name_a_file(world, tmp_path):
    assert not world.account.is_driven("../../made/up")
    assert list(tmp_path.rglob("made")) == []
