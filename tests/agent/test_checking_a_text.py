"""Checking a pasted text, with or without sources."""

import pytest

from agent.export.html import answer_html
from agent.export.markdown import answer_markdown, run_markdown
from language.phrase import PlainError
from tests.support.script import by_shared_words, judging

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
    assert [source.title for source in run.cited] == ["Ferry fares", "Tide museum"]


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


def strictly(statement, source):
    verdict, quote = by_shared_words(statement, source)
    return ("not_stated" if verdict == "no_fact" else verdict), quote


@pytest.mark.parametrize(
    "cited", ["{claim} [1].\n\n[1] {url}", "{claim} ([source]({url})).", "{claim}. {url}"]
)
@pytest.mark.parametrize(("page", "mark"), [(2, "matches source"), (0, "matches another page")])
def test_a_sentence_is_checked_against_its_own_link_first(world, cited, page, mark):
    world.script(judge=judging(strictly))
    url = world.web.address(world.web.pages[page])
    run = world.ask(cited.format(claim="The Gull Island ferry costs 14 euros", url=url), "check")
    assert outcomes(run) == ["supported"]
    assert f"⟨{mark}⟩" in answer_markdown(run, "en")
    assert world.web.pages[page].text in world.prompts("judge")[0].text


def test_every_sentence_of_a_long_text_is_checked_and_counted(world):
    world.script(judge=judging(strictly))
    true = [f"The Gull Island ferry {'x' * n} costs 14 euros." for n in range(1, 25)]
    run = world.ask(" ".join([*true, "Otters nest under the pier of Pellmouth."]), "check")
    assert (run.status, outcomes(run)) == ("answered", ["supported"] * 24 + ["not_stated"])
    html = answer_html(run, "en")
    assert "Matching a source: 24 · Contradicted: 0 · Not found: 1" in html
    assert "not found in source" in html


def test_the_text_is_shown_and_judged_as_it_was_typed(world):
    text = "The ferry costs 2*3*4 euros, says __init__ in <b>Pellmouth</b>."
    run = world.ask(text, "check")
    assert text.replace("<", "&lt;").replace(">", "&gt;") in answer_html(run, "en")
    assert "2*3*4 euros, says __init__" in world.prompts("judge")[0].text
    assert r"2\*3\*4 euros, says \_\_init\_\_" in run_markdown(run, "en")
