"""The benchmark of the check: what its set is made of, and that it runs and resumes."""

from collections import Counter

import pytest

from agent.settings.typed import parse_settings
from benchmarks.verdicts.__main__ import measure
from benchmarks.verdicts.items import whole_answers
from tests.support.script import judging


@pytest.mark.parametrize(("tuning", "each"), [(False, 30), (True, 60)])
def test_the_set_is_balanced_and_each_statement_is_one_claim(tuning, each):
    found = [(a, *pair) for a in whole_answers(tuning) for pair in a.claims_by_item(a.check())]
    assert [item.text for _, item, claims in found if len(claims) != 1] == []
    stated = [(answer, item) for answer, item, _ in found if item.label != "none"]
    assert Counter(item.label for _, item in stated) == {"true": each, "false": each}
    assert sum(item.kind == "sum" for _, item in stated) >= 12
    assert sum(answer.language not in ("en", "zh") for answer, _ in stated) >= 12


def test_each_answer_takes_one_call_and_a_second_run_takes_none(world, tmp_path, capsys):
    world.script(judge=judging(lambda *_: ("advice", "")))
    for _ in range(2):
        measure(whole_answers(), parse_settings(world.values), tmp_path / "results.jsonl")
        assert "| True statements green | 0 of 30 (0%) |" in capsys.readouterr().out
    assert len(world.prompts("judge")) == len(whole_answers())
