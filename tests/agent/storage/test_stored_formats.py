"""What a release stored must open whole in every later one. The fixtures are never rewritten."""

import json
import shutil
import sqlite3
from collections import Counter
from contextlib import closing

import pytest
import sqlalchemy as sa

from agent.export.html import run_page
from agent.export.report import from_json, report
from agent.records import commands as c
from agent.settings.layers import read_saved
from agent.settings.typed import parse_settings
from agent.storage.database import Database
from tests.support.script import plan
from tests.support.world import ROOT

FORMAT_1 = ROOT / "tests/fixtures/format-1"


@pytest.fixture
def runs(world):
    shutil.copytree(FORMAT_1, world.home)
    return [world.account.run(summary.id) for summary in reversed(world.account.history.runs())]


def values_in(value):
    """Whatever their fields are called."""
    if isinstance(value, dict | list):
        inner = value.values() if isinstance(value, dict) else value
        return [one for item in inner for one in values_in(item)]
    return [] if value is None else [value]


def contains(whole, part):
    """Later versions may add fields."""
    if isinstance(part, dict):
        return all(key in whole and contains(whole[key], value) for key, value in part.items())
    if isinstance(part, list):
        return len(whole) == len(part) and all(map(contains, whole, part))
    return whole == part


@pytest.mark.parametrize("number", [1, 2, 3])
def test_every_stored_value_reads_back(world, tmp_path, number):
    shutil.copytree(fixture := ROOT / f"tests/fixtures/format-{number}", world.home)
    with closing(sqlite3.connect(shutil.copy(fixture / "plainplan.db", tmp_path))) as original:
        for summary in world.account.history.runs():
            run = world.account.run(summary.id)
            query = "SELECT body FROM events WHERE run_id = ? ORDER BY position"
            written = [json.loads(body) for (body,) in original.execute(query, [run.id])]
            assert run.status == summary.status
            for event, old in zip(run.events, written, strict=True):
                assert not Counter(values_in(old)) - Counter(
                    values_in(event.model_dump(mode="json"))
                )


def layout(home):
    with closing(Database(home)) as database:
        found = sa.inspect(database.engine)
        return {
            table: (
                {(c["name"], str(c["type"]), c["nullable"]) for c in found.get_columns(table)},
                found.get_pk_constraint(table)["constrained_columns"],
                found.get_foreign_keys(table),
                found.get_unique_constraints(table),
                found.get_indexes(table),
            )
            for table in found.get_table_names()
        }


@pytest.mark.parametrize("number", [1, 2, 3])
def test_an_upgraded_database_has_the_tables_of_a_new_one(tmp_path, number):
    shutil.copytree(ROOT / f"tests/fixtures/format-{number}", tmp_path / "old")
    assert layout(tmp_path / "old") == layout(tmp_path / "new")


def test_old_names_keep_their_meaning(runs):
    trip = runs[0]
    assert [run.status for run in runs] == ["answered"] * 4 + ["waiting", "stopped"]
    assert trip.usage.input_tokens and any(result.passages for result in trip.results())


def test_trips_links_files_and_preferences_are_all_there(world, runs):
    trip, account = runs[0], world.account
    assert "包车去新宁" in run_page(trip, "zh")
    assert trip.attachments[0].data["title"] == "带爸妈游邵阳：两天一夜"
    assert world.engine().shared_run(account.history.run(trip.id).share_token).id == trip.id
    assert account.workspace(runs[4].conversation_id).read("booking.txt") == b"Cabin 12"
    assert account.preferences.about_me == "我住在广州。"
    assert parse_settings(read_saved(world.home)).model.model == "a-model"


def test_unfinished_runs_carry_on(world, runs):
    waiting, stopped = runs[4:]
    assert world.send(waiting.id, c.Respond(call_id=waiting.asking[0].id, text="Pellmouth")).result
    assert world.send(stopped.id, c.Resume()).status == "answered"


def test_an_exported_run_imports():
    data = (FORMAT_1 / "exported-run.json").read_bytes()
    assert from_json(data).answer == json.loads(data)["answer"]


def test_an_exported_run_with_findings_imports():
    data = (ROOT / "tests/fixtures/exported-findings.json").read_bytes()
    shown, written = report(from_json(data)), json.loads(data)
    for part in ("answer", "findings", "tables", "conflicts", "changes"):
        assert written[part] and contains(shown[part], written[part])


def test_format_2_keeps_the_switch_for_the_web_and_a_draft(world):
    shutil.copytree(ROOT / "tests/fixtures/format-2", world.home)
    history = world.account.history
    drafted, private, first = (world.account.run(summary.id) for summary in history.runs())
    assert [conversation.no_web for conversation in history.conversations()] == [False, True]
    assert [x.run_id for x in private.recalled.exchanges] == [first.id]
    assert world.account.workspace(first.conversation_id).read("booking.txt").endswith(b"12.")
    assert [step.id for step in world.send(drafted.id, c.Approve()).plan] == ["s1"]


def test_a_conversation_of_format_1_can_be_followed_up(world, runs):
    assert not any(chat.no_web for chat in world.account.history.conversations())
    world.script(planner=plan())
    assert world.ask("And then?", conversation_id=runs[0].conversation_id).status == "answered"
    assert runs[0].goal in world.last_prompt.text
