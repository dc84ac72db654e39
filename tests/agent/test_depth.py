"""Deep runs, and the length of an answer."""

import re

import pytest

from agent.planning import editing
from agent.records import commands as c
from agent.records.failures import may_try_again
from agent.records.length import count_words
from agent.settings.typed import parse_settings, visitor_settings
from tests.support.harbours import harbour, serve
from tests.support.loopback import Loopback, Response, json_response
from tests.support.model_server import Say
from tests.support.script import FINISH, cite, finding, plan, revision, search
from tests.support.web import Page

BRIEFING = "Write a 600-word briefing on two harbours"
PLAN = plan(
    finding(search("s1", "Brill"), "fee"), finding(search("s2", "Corve"), "depth"), words=600
)
SECTIONS = [
    {"title": "Fees", "points": ["what it costs"], "steps": ["s1"]},
    {"title": "Depths", "points": ["how deep it is"], "steps": ["s2"]},
]
OUTLINE = {"sections": SECTIONS}
OUTLINED = PLAN | {"outline": SECTIONS}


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


@pytest.mark.parametrize("planner", [PLAN, OUTLINED])
def test_a_report_has_its_summary_first_and_each_section_sees_its_own_evidence(
    world, deep, planner
):
    run = deep(planner=planner)
    assert re.findall(r"## (.*)", run.answer) == ["Summary", "Fees", "Depths"]
    assert (run.status, run.result.notes) == ("answered", [])
    assert 570 < count_words(run.answer) < 630
    [fees] = [p.text for p in world.prompts("section") if "Your section: Fees" in p.text]
    assert "9 euros" in fees and "11 m" not in fees
    assert "- Depths: how deep it is" in fees
    assert world.roles()[-1] == "summary"


def test_a_section_is_shown_its_points_from_deep_in_a_long_page(world, deep):
    world.set(PLAINPLAN_CONTEXT_TOKENS=200_000)
    history = (
        f"Brill harbour had a quiet year in {year}, as Brill's log shows."
        for year in range(1500, 1900)
    )
    text = "\n\n".join([*history, "Dredging is paid for by the county."])
    world.web.pages[:] = [Page("Brill", text)]
    outline = [
        {"title": "Upkeep", "points": ["who pays for dredging"], "steps": ["s1"]},
        SECTIONS[0],
    ]
    deep(planner=plan(search("s1", "Brill harbour"), words=600) | {"outline": outline})
    [upkeep] = [p.text for p in world.prompts("section") if "Your section: Upkeep" in p.text]
    assert "paid for by the county" in upkeep


def test_a_short_section_is_written_again_and_a_short_report_says_why(world, deep):
    run = deep(section="Little is known.")
    assert len(world.prompts("section")) == 4
    assert "You asked for 600 words, and this has 83 words. The model wrote no more" in run.answer


def test_a_quick_answer_that_falls_short_says_so_too(world):
    world.script(planner=plan(search("s1", "ferry"), words=600))
    assert "You asked for 600 words" in world.ask(BRIEFING).answer
    assert "Write about 600 words" in world.last_prompt.text


def test_an_unusable_outline_and_a_failed_section_lose_nothing_else(deep):
    def section(prompt):
        refusal = json_response({"error": {"message": "Overloaded"}}, 503)
        return refusal if "section: Look up Corve" in prompt.text else as_long_as_asked(prompt)

    run = deep(outline="Sure!", section=section)
    assert re.findall(r"## (.*)", run.answer) == ["Summary", "Look up Brill"]
    assert [gap.what.en for gap in run.result.gaps] == ["The section “Look up Corve”"]


def test_a_limit_that_was_set_holds_in_depth(world, deep):
    world.set(PLAINPLAN_MAX_MODEL_CALLS=4)
    run = deep()
    assert run.usage.model_calls <= 4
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
    each = finding(search("s1", "{item}"), "fee", for_each=["Brill"])
    fees = deep(planner=plan(each)).findings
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
    assert "9 euros" in world.prompts("section")[0].text and run.result


def test_without_a_brief_the_outline_says_what_length_was_asked_for(deep):
    run = deep(planner=plan(*PLAN["steps"]), outline=OUTLINE | {"words": 800})
    assert 760 < count_words(run.answer) < 840


def headings(run):
    return re.findall(r"## (.*)", run.answer)


def test_the_outline_is_edited_with_the_plan(world, deep):
    deep(planner=OUTLINED)
    run = world.ask(BRIEFING, depth="deep", review=True)
    steps = editing.added(editing.removed(run.plan, "s3"), "s9", is_section=True)
    world.send(run.id, c.EditPlan(steps=editing.reworded(steps, {"s4": "Water", "s9": "Advice"})))
    assert headings(world.send(run.id, c.Approve())) == ["Summary", "Water", "Advice"]


def test_a_revision_keeps_the_outline_and_a_message_changes_it(world, deep):
    run = deep(planner=OUTLINED, replanner=[revision("More.", search("s7", "Brill fee")), FINISH])
    assert (headings(run), run.research[-1].status) == (["Summary", "Fees", "Depths"], "done")
    wider = {"reason": "One more.", "finished": False, "outline": [*SECTIONS, {"title": "Tides"}]}
    world.script(planner=OUTLINED, replanner=[wider, FINISH], section="Calm.", summary="Calm.")
    run = world.send(world.ask(BRIEFING, depth="deep", review=True).id, c.Steer(text="Add tides"))
    assert headings(world.send(run.id, c.Approve())) == ["Summary", "Fees", "Depths", "Tides"]


def test_a_missing_section_is_named_and_trying_again_writes_only_that(world, deep):
    def section(prompt):
        refusal = json_response({"error": {"message": "Overloaded"}}, 503)
        return refusal if "Your section: Depths" in prompt.text else as_long_as_asked(prompt)

    run = deep(planner=OUTLINED, section=section)
    assert [gap.what.en for gap in run.result.gaps] == ["The section “Depths”"]
    assert (headings(run), may_try_again(run)) == (["Summary", "Fees"], True)
    world.model.prompts.clear()
    world.script(section=as_long_as_asked, summary=as_long_as_asked)
    run = world.send(run.id, c.TryAgain())
    assert (headings(run), run.status) == (["Summary", "Fees", "Depths"], "answered")
    assert world.roles() == ["section", "summary"]


def test_a_follow_up_rewrites_one_section_and_keeps_the_others(world, deep):
    first = deep(
        planner=OUTLINED, section=lambda p: f"It is so {cite(p, 'Brill')}{cite(p, 'Corve')}."
    )
    outline = [{"title": "Fees", "keep": True}, {"title": "Depths"}, {"title": "Tides"}]
    world.model.prompts.clear()
    world.script(planner=plan(words=0) | {"outline": outline}, section="New.", summary="All.")
    run = world.ask("Rewrite the depths, and add tides", conversation_id=first.conversation_id)
    fees = first.result.text.split("## ")[2]
    assert (
        run.result.text == f"## Summary\n\nAll.\n\n## {fees}## Depths\n\nNew.\n\n## Tides\n\nNew."
    )
    assert world.roles() == ["planner", "section", "section", "summary"]
    assert [source.title for source in run.cited] == ["Brill quay"]


def test_chinese_is_counted_as_a_word_processor_counts_it():
    assert count_words("门票32元，周三闭馆[1]。") == 10


def test_a_vowel_sign_does_not_end_a_word():
    assert count_words("दिल्ली भारत की राजधानी है।") == 5


def test_a_step_that_the_review_adds_reaches_only_the_section_on_its_subject(world, deep):
    world.web.pages.append(page := Page("Corve depths", "The channel at Corve is 14 m deep."))
    more = Say("More on depths.", [("read_page", {"url": world.web.address(page)})])
    summary = "All is known. <missing>the tides</missing>"
    run = deep(planner=OUTLINED, review=more, summary=summary)
    saw = {"section: Depths" in p.text for p in world.prompts("section") if "14 m" in p.text}
    assert (saw, len(world.prompts("review"))) == ({True}, 1)
    assert [gap.why.en for gap in run.result.gaps] == ["the tides"]
    assert "<missing>" not in run.answer
