"""What the planner understood decides the answer's language, length and abilities."""

import pytest

from agent.export.report import report
from agent.export.revisions import brief_line
from agent.records import commands as c
from tests.support.script import brief, plan, search

FERRY = search("s1", "ferry")


@pytest.mark.parametrize(
    ("goal", "tag", "name", "own_words"),
    [
        ("東京都庁展望室営業時間", "ja", "Japanese", "en"),
        ("What does the ferry cost? Answer in Chinese", "zh-Hans", "Chinese", "zh"),
        ("Was kostet die Fähre?", "de", "German", "en"),
        ("渡轮多少钱", "no such tag", "the language of the question", "en"),
    ],
)
def test_the_answer_is_asked_for_in_the_briefs_language(world, goal, tag, name, own_words):
    world.script(planner=plan(FERRY, language=tag))
    run = world.ask(goal)
    assert f"Write in {name}" in world.last_prompt.text
    assert (run.language, report(run)["brief"]["language"]) == (own_words, tag)


def test_without_a_brief_no_language_is_guessed_for_the_model(world):
    world.script(react="10時です。")
    assert world.ask("東京都庁展望室営業時間", "react").brief is None
    assert "Chinese" not in world.last_prompt.text


def test_the_brief_is_shown_in_plain_words_and_a_message_corrects_it(world):
    corrected = brief(language="fr", words=200, at_most=True, is_about_now=False, abilities=[])
    world.script(
        planner=plan(FERRY, kind="document", language="de", words=1500),
        replanner={"reason": "Shorter.", "finished": False, "brief": corrected},
    )
    run = world.ask(review=True)
    assert brief_line(run.briefed, "en") == (
        "Understood as: a text to write · answer in German · about 1,500 words · "
        "as things stand today · using the web"
    )
    run = world.send(run.id, c.Steer(text="In French, and short"))
    assert brief_line(run.briefed, "zh") == "我的理解：一个问题 · 用法语回答 · 不超过 200 词"
    world.script()
    world.send(run.id, c.Approve())
    assert "Write in French" in world.last_prompt.text
    assert "Write about 175 words" in world.last_prompt.text


def test_a_chat_takes_one_call_and_its_figures_are_not_flagged(world):
    world.script(planner={"brief": brief(kind="chat"), "answer": "Es kostet 14 Euro."})
    run = world.ask("Translate into German: it costs fourteen euros")
    assert (run.answer, world.roles()) == ("Es kostet 14 Euro.", ["planner"])
    assert {claim.verdict for claim in run.result.claims} <= {"unchecked"}


def test_checking_again_keeps_the_brief(world):
    world.script(planner=plan(FERRY, language="de"))
    world.account.wait(world.account.refresh(world.ask().id))
    assert "Write in German" in world.last_prompt.text


def test_a_small_model_gives_the_brief_alone_and_still_plans_what_it_calls_a_chat(world):
    world.set(PLAINPLAN_CONTEXT_TOKENS=8192)
    world.script(brief=brief(kind="chat", language="zh"), planner=plan(FERRY))
    world.ask("渡轮多少钱")
    assert (world.roles()[:2], world.web.queries) == (["brief", "planner"], ["ferry"])
    assert world.prompts("planner")[0].text.endswith("可以用英文搜索。")
