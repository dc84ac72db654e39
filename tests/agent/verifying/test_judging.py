"""The check in whole runs: after the answer is shown, within the limits, and never fatal."""

import pytest

from agent.export.html import answer_html
from agent.export.markdown import answer_markdown
from agent.export.report import from_json, report, to_json
from agent.records.commands import Stop
from agent.verifying.contract import Judgement
from tests.support.loopback import json_response
from tests.support.model_server import Say
from tests.support.script import (
    FINISH,
    brief,
    by_shared_words,
    judging,
    plan,
    revision,
    search,
    step,
    turns,
)

FARE = "The ferry to Gull Island costs 14 euros and leaves daily at 08:05."
REWORDED = "The Gull Island ferry costs 14 euros."


def ask(world, answer=REWORDED, **roles):
    world.script(planner=plan(search("s1", "ferry")), answer=answer, **roles)
    return world.ask("What does the ferry cost?")


def verdicts(run):
    return [claim.verdict for claim in run.result.claims]


@pytest.mark.parametrize("stop", [False, True])
def test_the_answer_can_be_read_before_the_judge_replies(world, stop):
    gate = world.gate()
    judge = gate.before(judging(by_shared_words))
    world.script(planner=plan(search("s1", "ferry")), answer=REWORDED, judge=judge)
    run_id = world.start()
    gate.await_arrival()
    run = world.account.run(run_id)
    assert (run.status, run.answer, verdicts(run)) == ("answered", REWORDED, ["unchecked"])
    if stop:
        run = world.send(run_id, Stop())
        assert (run.status, verdicts(run)) == ("answered", ["unchecked"])
        assert "did not finish" in answer_markdown(run, "en")
    else:
        gate.open()
        run = from_json(to_json(world.account.wait(run_id)).encode())
        assert run.answer == "The Gull Island ferry costs 14 euros [1]."
        assert report(run)["claims"][0].items() >= {"verdict": "supported", "quote": FARE}.items()
        assert (run.usage.model_calls, run.result.unjudged) == (3, None)


@pytest.mark.parametrize(
    ("settings", "judge", "why"),
    [
        ({"PLAINPLAN_CHECK": "off"}, None, "switched off"),
        ({"PLAINPLAN_MAX_MODEL_CALLS": 2}, None, "limit of 2 model calls"),
        ({}, "All of it looks right to me!", "could not be read"),
        ({}, {"1": {"quote": FARE, "verdict": "probably"}}, "could not be read"),
        ({}, json_response({"error": {"message": "Incorrect API key"}}, 401), "API key"),
    ],
)
def test_without_a_judgement_there_is_no_mark_and_the_run_stands(world, settings, judge, why):
    world.set(**settings)
    run = ask(world, judge=judge)
    assert (run.status, run.answer, verdicts(run)) == ("answered", REWORDED, ["unchecked"])
    assert why in report(run)["unjudged"]
    assert bool(world.prompts("judge")) == bool(judge)


def test_twenty_sentences_take_one_call_of_the_checkers_model(world):
    world.set(PLAINPLAN_CHECKER_MODEL="strict")
    run = ask(
        world, " ".join(f"The Gull Island ferry {'x' * n} costs 14 euros." for n in range(20))
    )
    assert verdicts(run) == ["supported"] * 20
    assert [prompt.body["model"] for prompt in world.prompts("judge")] == ["strict"]


def test_a_contradicted_sentence_is_shown_beside_what_the_source_says(world):
    run = ask(world, "The ferry never runs [1].", judge=judging(lambda *_: ("contradicted", FARE)))
    assert report(run)["claims"][0]["reason"] == "contradicted"
    assert f"⟨source says otherwise: “{FARE}”⟩" in answer_markdown(run, "en")
    assert f'<span class="passage">{FARE}</span>' in answer_html(run, "en")


def test_a_mark_opens_the_page_at_its_quote_and_an_index_is_no_mark(world):
    html = answer_html(ask(world, f"{REWORDED} Use fares[1] or $x[1]$ for it."), "en")
    fragment = "#:~:text=The%20ferry%20to%20Gull%20Island,and%20leaves%20daily%20at%2008%3A05."
    assert html.count(f'{world.web.url}/page/2{fragment}"') == 2
    assert "Use fares[1] or $x[1]$ for it." in html


def denying(statement, source):
    verdicts = {"never": "contradicted", "bar": "not_stated", "not found": "advice"}
    return next((v for word, v in verdicts.items() if word in statement), "supported"), FARE


def test_a_sentence_proved_wrong_is_corrected_and_the_change_can_be_opened(world):
    answer, fixed = f"{REWORDED} The ferry never runs [1].", "The ferry runs daily [1]."
    run = ask(world, answer, recheck={"1": fixed}, judge=judging(denying))
    run = from_json(to_json(run).encode())
    assert (run.answer, verdicts(run)) == (f"{REWORDED[:-1]} [1]. {fixed}", ["supported"] * 2)
    assert f"says: <quoted>{FARE}" in world.prompts("recheck")[0].text
    assert sum(f": {REWORDED}" in prompt.text for prompt in world.prompts("judge")) == 1
    changed = answer_html(run, "en").partition("Corrected after checking (1)")[2]
    assert "<del>The ferry never runs.</del>" in changed and FARE in changed
    assert report(run)["corrections"][0]["after"] == fixed


@pytest.mark.parametrize("recheck", [{"1": "The ferry never sails [1]."}, {"1": ""}, "Sorry!"])
def test_a_correction_that_fails_leaves_the_warning_and_gets_no_second_try(world, recheck):
    run = ask(world, "The ferry never runs [1].", recheck=recheck, judge=judging(denying))
    assert (run.result.text, verdicts(run)) == ("The ferry never runs [1].", ["unsupported"])
    assert (run.status, run.result.corrections) == ("answered", [])
    is_unreadable = recheck == "Sorry!"
    assert len(world.prompts("recheck")) == 1 + is_unreadable
    assert ("could not be corrected" in answer_markdown(run, "en")) == is_unreadable


@pytest.mark.parametrize("thorough", [False, True])
def test_what_is_only_not_found_is_rewritten_in_a_thorough_run_alone(world, thorough):
    answer, honest = "The ferry has a bar.", "What it has on board was not found."
    roles = {"answer": answer, "recheck": {"1": honest}, "judge": judging(denying)}
    world.script(planner=plan(search("s1", "ferry")), **roles)
    assert world.ask(thorough=thorough).result.text == (honest if thorough else answer)


def test_a_wrong_sum_is_corrected_and_its_working_opens_at_each_figure(world):
    judge, fixed = judging(lambda *_: ("true", FARE, "2 * 14")), "Two pay 28 euros [1]."
    run = ask(world, "Two pay 26 euros [1].", recheck={"1": fixed}, judge=judge)
    assert "The right sum: 2 × 14 = 28" in world.prompts("recheck")[0].text
    assert f"{fixed} ⟨worked out: 2 × 14 = 28⟩" in answer_markdown(run, "en").replace("\\", "")
    assert "<summary>14 euros [1]</summary>" in answer_html(run, "en")


@pytest.mark.parametrize("kind", ["chat", "document"])
def test_chat_and_a_draft_take_no_judge_and_get_no_mark(world, kind):
    world.script(planner=plan(kind=kind), answer="I will pay 250 euros by 3 May.")
    run = world.ask("Tell my landlord that I will pay the 100 and the 120 soon")
    assert (verdicts(run), world.prompts("judge")) == (["unchecked"], [])


@pytest.mark.parametrize(("quote", "verdict"), [(FARE, "supported"), (None, "unchecked")])
def test_a_program_may_bring_its_own_judge_even_a_faulty_one(world, quote, verdict):
    async def judge(cases):
        return [Judgement("supported", quote.strip()) for _ in cases]

    world.script(planner=plan(search("s1", "ferry")), answer=REWORDED)
    run = world.engine(judge=judge).ask("What does the ferry cost?")
    assert (run.status, verdicts(run), world.prompts("judge")) == ("answered", [verdict], [])


@pytest.mark.parametrize(
    ("later", "status"),
    [
        (("web_search", {"query": "ferry"}), "partial"),
        (("write_file", {"path": "other.md", "content": "Fares"}), "partial"),
        (("write_file", {"path": "fares.md", "content": "The fares, at last"}), "answered"),
    ],
)
@pytest.mark.parametrize(
    "failed", [{"path": "../fares.md", "content": "Fares"}, {"path": "fares.md"}]
)
def test_a_failed_write_is_made_good_only_by_that_file(world, failed, later, status):
    world.script(react=turns(Say("", [("write_file", failed)]), Say("", [later]), "Done."))
    assert world.ask(mode="react").status == status


def test_a_step_that_claims_to_replace_a_failed_write_does_not_hide_it(world):
    write = step("s1", "Save it", "write_file", path="../fares.md", content="Fares")
    instead = revision("Search instead.", search("s2", "ferry") | {"replaces": "s1"})
    world.script(planner=plan(write), replanner=[instead, FINISH])
    assert [gap.what.en for gap in world.ask().result.gaps] == ["Save it"]


@pytest.mark.parametrize(
    ("kind", "context", "warned"),
    [
        ("question", 200_000, True),
        ("chat", 200_000, False),
        ("document", 200_000, False),
        ("document", 8192, True),
    ],
)
def test_even_a_short_question_answered_from_memory_says_so(world, kind, context, warned):
    world.set(PLAINPLAN_CONTEXT_TOKENS=context)
    world.script(brief=brief(kind=kind), planner=plan(kind=kind), answer="Of course.")
    assert any("memory" in note.en for note in world.ask().result.notes) == warned


def test_a_draft_whose_look_ups_a_limit_cut_short_says_that_it_is_from_memory(world):
    world.set(PLAINPLAN_MAX_SECONDS=2)
    world.hold_search("ferry")
    world.script(planner=plan(search("s1", "ferry"), kind="document"), answer="Dear all, it sails.")
    assert "from the model's memory" in world.ask("Write a notice about the ferry").answer


def test_a_small_judge_chooses_its_quote_from_the_sources_own_sentences(world):
    def judge(prompt):
        shape = prompt.body["response_format"]["json_schema"]["schema"]["properties"]["1"]
        choices = shape["properties"]["quote"]["items"]["enum"]
        return {"1": {"quote": [one for one in choices if "euros" in one], "verdict": "true"}}

    world.set(PLAINPLAN_CONTEXT_TOKENS=8192)
    [claim] = ask(world, judge=judge, brief=brief()).result.claims
    assert (claim.verdict, claim.quote) == ("supported", FARE)
