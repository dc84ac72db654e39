"""Checking a pasted text, with or without sources."""

import pytest

from agent.export.html import answer_html
from agent.export.markdown import run_markdown
from language.phrase import PlainError

TEXT = (
    "The Gull Island ferry costs 14 euros [2]. A ticket for the tide museum costs 9 euros.\n\nTrue?"
)


def outcomes(run):
    return [claim.reason or claim.verdict for claim in run.result.claims]


def test_without_sources_each_claim_is_searched_for(world):
    run = world.ask(TEXT, "check")
    assert (run.status, run.answer) == ("answered", TEXT)
    assert outcomes(run) == ["supported", "figure", "unchecked"]
    assert (len(world.web.queries), world.roles()) == (2, ["judge"])
    assert "euros [2]." in answer_html(run, "en")  # the text's own mark is not ours to link
    assert [source.title for source in run.cited] == ["Ferry fares"]


def test_given_sources_are_read_whole_and_nothing_is_searched_for(world):
    log = "Gulls wheel over the quay at dawn.\n" * 3000 + "A ticket for the tide museum is 9 euros."
    page = world.web.address(world.web.pages[2])
    run = world.ask(TEXT, "check", uploads=[("log.txt", log.encode())], urls=[page])
    assert (run.status, outcomes(run)[:2], world.web.queries) == ("answered", ["supported"] * 2, [])


def test_a_claim_that_nothing_was_read_for_is_listed_and_not_flagged(world):
    world.set(PLAINPLAN_MAX_RUN_STEPS=1)
    run = world.ask(TEXT, "check")
    assert (run.status, outcomes(run)[:2]) == ("partial", ["supported", "unchecked"])
    assert "first 1 of 2 claims" in run.answer
    dead = world.ask(TEXT, "check", urls=[f"{world.web.url}/gone"])
    assert (dead.status, set(outcomes(dead))) == ("partial", {"unchecked"})


def test_a_text_past_the_limit_is_refused(world):
    with pytest.raises(PlainError, match="the limit is 20,000"):
        world.start("Long. " * 4000, "check")


def test_a_pasted_image_is_not_loaded_by_an_export(world):
    run = world.ask("The ferry is ![here](http://x.example/a.png).", "check")
    assert "![here](" not in run_markdown(run, "en")
    assert "<img" not in answer_html(run, "en")
