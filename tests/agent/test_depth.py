"""Deep runs, and the length of an answer."""

import re

import pytest

from agent.answering.length import count_words
from agent.settings.typed import parse_settings, visitor_settings
from tests.support.harbours import harbour, serve
from tests.support.loopback import Loopback, Response, json_response
from tests.support.script import finding, plan, search
from tests.support.web import Page

BRIEFING = "Write a 600-word briefing on two harbours"
PLAN = plan(
    finding(search("s1", "Brill"), "fee"), finding(search("s2", "Corve"), "depth"), words=600
)
OUTLINE = {"sections": [{"title": "Fees", "steps": ["s1"]}, {"title": "Depths", "steps": ["s2"]}]}


def as_long_as_asked(prompt):
    return "Calm water. " * (int(re.search(r"about (\d+) words", prompt.text)[1]) // 2)


@pytest.fixture
def deep(world):
    serve(world, [harbour("Brill", fee="9 euros"), harbour("Corve", depth="11 m")])
    world.set(PLAINPLAN_CHECK="off")

    def ask(goal=BRIEFING, **roles):
        writers = dict.fromkeys(["section", "summary"], as_long_as_asked)
        world.script(**{"planner": PLAN, "outline": OUTLINE} | writers | roles)
        return world.ask(goal, depth="deep")

    return ask


def test_a_report_has_its_summary_first_and_each_section_sees_its_own_findings(world, deep):
    run = deep()
    assert re.findall(r"## (.*)", run.answer) == ["Summary", "Fees", "Depths"]
    assert (run.status, run.result.notes) == ("answered", [])
    assert 570 < count_words(run.answer) < 630
    [fees] = [p.text for p in world.prompts("section") if "Your section: Fees" in p.text]
    assert "9 euros" in fees and "11 m" not in fees


def test_a_short_section_is_written_again_and_a_short_report_says_why(world, deep):
    run = deep(section="Little is known.")
    assert len(world.prompts("section")) == 4
    assert "You asked for 600 words, and this has 83 words. The model wrote no more" in run.answer


def test_a_quick_answer_that_falls_short_says_so_too(world):
    world.script(planner=plan(search("s1", "ferry"), words=600))
    assert "Choose deep research" in world.ask(BRIEFING).answer
    assert "Write about 600 words" in world.last_prompt.text


def test_an_unusable_outline_and_a_failed_section_lose_nothing_else(deep):
    def section(prompt):
        refusal = json_response({"error": {"message": "Overloaded"}}, 503)
        return (
            refusal if "Corve" in prompt.text.partition("Others")[0] else as_long_as_asked(prompt)
        )

    run = deep(outline="Sure!", section=section)
    assert re.findall(r"## (.*)", run.answer) == ["Summary", "Look up Brill"]
    assert [gap.what.en for gap in run.result.gaps] == ["The section “Look up Corve”"]


def test_a_limit_that_was_set_holds_in_depth(world, deep):
    world.set(PLAINPLAN_MAX_MODEL_CALLS=6)
    run = deep()
    assert run.usage.model_calls <= 6
    assert "too few model calls for a full report" in run.answer


def test_only_the_limits_that_nobody_set_are_raised():
    host = {"PLAINPLAN_MAX_SECONDS": "600", "PLAINPLAN_MAX_COST": "1"}
    for settings in (
        parse_settings(host),
        visitor_settings(host, {"PLAINPLAN_MAX_SECONDS": "900"}),
    ):
        limits = settings.limits.at("deep")
        assert (limits.max_seconds, limits.max_cost, limits.max_model_calls) == (600, 1, 200)


def test_a_finding_that_rests_on_one_source_is_looked_for_in_another(world, deep):
    world.web.pages.append(Page("Fee list", "The fee of Brill is €9."))
    fees = [finding for finding in deep().findings if finding.field == "fee"]
    assert [finding.value for finding in fees] == ["9 euros", "€9"]


def test_depth_reads_further_down_and_follows_a_link(world, deep):
    def site(incoming):
        links = '<a href="/about">About us</a> <a href="/tariff">Brill tariff</a>'
        text = "The fee of Brill is 9 euros." if incoming.path == "/tariff" else f"Welcome. {links}"
        return Response(f"<html><body><article><p>{text}</p></article></body></html>")

    with Loopback(site) as pages:
        hits = [
            {"url": f"{pages.url}/{n}", "title": "Brill", "content": "A quay"} for n in range(8)
        ]
        world.web.search = lambda query: json_response({"results": hits})
        run = deep(planner=plan(PLAN["steps"][0]))
    assert {r.path for r in pages.received} == {"/tariff", *(f"/{n}" for n in range(6))}
    assert [finding.value for finding in run.findings] == ["9 euros"]


def test_without_a_brief_the_outline_says_what_length_was_asked_for(deep):
    run = deep(planner=plan(*PLAN["steps"]), outline=OUTLINE | {"words": 800})
    assert 760 < count_words(run.answer) < 840
