"""Nothing that was made from a file outlives it."""

import gc

import psutil
import pytest

from agent.account import Ask
from agent.storage.retention import forget_older_than
from tests.support.script import plan, step
from tests.support.world import eventually
from tools.files.contents import Contents
from tools.tables.loading import StoredFile
from tools.workers import pool

STEPS = plan(
    step("s1", "Read", "read_file", path="fees.csv"),
    step("s2", "Search", "search_files", query="Quillon"),
    step("s3", "Add", "query_table", sql="SELECT SUM(fee) FROM fees"),
)
FEES = b"Patient,Fee\nQuillon,30\nAsh,12\n"


def copies():
    gc.collect()
    made = (one for one in gc.get_objects() if type(one) in (Contents, StoredFile))
    return sum("Quillon" in repr(one) for one in made)


@pytest.mark.parametrize("how", ["deleted", "expired"])
def test_a_conversation_s_text_tables_and_workers_go_with_it(world, how):
    world.script(planner=STEPS)
    engine = world.engine()
    account = engine.account("visitor")
    run = account.wait(account.start(Ask("What are the fees?", uploads=[("fees.csv", FEES)])))
    workers = [worker._usage.pid for worker in pool._pool()._used]
    assert (copies(), bool(workers)) == (2, True)
    if how == "deleted":
        account.delete(run.conversation_id)
    else:
        forget_older_than(engine.database, 0)
    eventually(lambda: not copies() and not any(map(psutil.pid_exists, workers)), 10)
    assert not [p for p in world.home.rglob("*") if p.is_file() and b"Quillon" in p.read_bytes()]


def test_a_file_that_leaves_the_owner_s_folder_is_forgotten(world, tmp_path):
    (folder := tmp_path / "mine").mkdir()
    (folder / "fees.csv").write_bytes(FEES)
    (folder / "other.txt").write_text("Nothing")
    world.script(planner=STEPS)
    run = world.ask(folder=str(folder))
    assert copies() == 2
    (folder / "fees.csv").unlink()
    world.ask(conversation_id=run.conversation_id)
    eventually(lambda: not copies(), 10)
