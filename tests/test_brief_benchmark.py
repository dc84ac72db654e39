"""The benchmark of briefs asks once for each request, scores it, and resumes."""

import sys

import pytest

from benchmarks.brief import REQUESTS
from benchmarks.data import rows
from tests.support.script import plan, search

LABELLED = rows(REQUESTS)


def understood(prompt):
    """Right about every request but one."""
    [row] = [row for row in LABELLED if row["request"] in prompt.text]
    fields = {name: row[name] for name in ("kind", "language", "words", "at_most")}
    slip = {"language": "zh"} if row["id"] == "ja-2" else {}
    return fields | {"abilities": ["web", "trips"] if row["trip"] else ["web"]} | slip


@pytest.mark.slow
@pytest.mark.parametrize(("role", "context"), [("planner", None), ("brief", 4096)])
def test_each_request_takes_one_call_and_is_not_asked_again(world, tmp_path, role, context):
    world.set(PLAINPLAN_CONTEXT_TOKENS=context)
    steps = search("s1", "ferry"), search("s2", "museum")
    world.script(brief=understood, planner=lambda prompt: plan(*steps, **understood(prompt)))
    program = (sys.executable, "-m", "benchmarks.brief", "--name", str(tmp_path / "results"))
    score = "ja-2: language is ja, taken as zh\n39 of 40 are wholly right.\n"
    assert world.command(program=program).stdout == score
    results = tmp_path / "results/results.jsonl"
    results.write_text("".join(results.read_text().splitlines(keepends=True)[2:]))
    assert world.command(program=program).stdout == score
    assert world.roles() == [role] * 42
