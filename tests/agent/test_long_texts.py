"""A reply that runs out of room is continued, and one that stays cut is never taken for whole."""

import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from agent.context.continuing import joined
from tests.support.loopback import Response
from tests.support.model_server import Dialect, Say
from tests.support.script import brief, by_shared_words, judging, plan, search, step

TEXT = "\n\n".join(f"Part {n} has “item {n}”, 第{n}段, and end {n}." for n in range(150))
ROOM = 1700  # characters of a reply


def is_continuation(prompt):
    return "was cut off there" in str(prompt.messages[-1]["content"])


def rest_of(prompt, repeats=True):
    """The next piece of TEXT, from a model that repeats its last words as asked, or does not."""
    if not is_continuation(prompt):
        return Say(TEXT[:ROOM], finish="length")
    anchor, so_far = (
        prompt.messages[-1]["content"].partition("\n")[2],
        prompt.messages[-2]["content"],
    )
    start = len(so_far.rstrip()) - len(anchor) if repeats else len(so_far)
    return Say(TEXT[start:][:ROOM], finish="length" if start + ROOM < len(TEXT) else "stop")


class CutsCalls(Dialect):
    def __init__(self, finish):
        self.finish = finish

    def message(self, say, body):
        message = super().message(say, body)
        for call in message.get("tool_calls", ()):
            call["function"]["arguments"] = call["function"]["arguments"][:ROOM]
            say.finish = self.finish
        if say.calls and "tools" not in body:
            message["content"], say.finish = message["content"][:ROOM], self.finish
        return message


def saving(prompt):
    if is_continuation(prompt):
        return rest_of(prompt)
    return "Saved." if prompt.turn else Say("", [("write_file", {"path": "a.md", "content": TEXT})])


@pytest.mark.parametrize("repeats", [True, False])
@pytest.mark.parametrize("mode", ["plan-execute", "react"])
def test_a_long_answer_is_continued_with_no_seam_or_repeat(world, mode, repeats):
    def writer(prompt):
        return rest_of(prompt, repeats)

    world.set(PLAINPLAN_CHECK="off")
    world.script(planner=plan(kind="document"), answer=writer, react=writer)
    run = world.ask("Write it all", mode)
    assert (run.result.text, run.status) == (TEXT, "answered")


@pytest.mark.parametrize("json_actions", [None, 1])
@pytest.mark.parametrize("finish", ["length", "stop"])
def test_a_file_that_is_cut_midway_is_saved_whole_though_nobody_said_so(
    world, finish, json_actions
):
    world.set(PLAINPLAN_JSON_ACTIONS=json_actions)
    world.model.dialect = CutsCalls(finish)
    world.script(planner=plan(step("s1", "Write and save it")), step=saving)
    run = world.ask()
    saved = world.account.workspace(run.conversation_id).read("a.md").decode()
    assert (saved.strip(), run.status) == (TEXT, "answered")


def test_a_call_that_cannot_be_finished_is_never_run(world):
    world.model.dialect = CutsCalls("stop")
    world.script(react=lambda p: Response("Down", 500) if is_continuation(p) else saving(p))
    run = world.ask(mode="react")
    assert (run.files, run.status) == ([], "partial")
    assert "cut off before its end" in run.answer


def test_a_model_that_never_ends_is_stopped_and_the_answer_says_so(world):
    endless = iter(range(10**6))
    world.script(
        planner=plan(kind="document", words=100),
        answer=lambda _: Say(" ".join(f"w{next(endless)}" for _ in range(200)), finish="length"),
    )
    run = world.ask()
    assert (run.status, "cut off" in run.answer) == ("partial", True)
    assert run.usage.model_calls < 10


def test_a_document_is_not_told_to_be_brief(world):
    world.script(planner=plan(kind="document", words=3000))
    world.ask()
    assert "brief" not in world.last_prompt.text
    assert "Write about 3000 words" in world.last_prompt.text


def test_a_translation_too_long_for_the_planners_reply_is_written_whole(world):
    cut = json.dumps({"brief": brief(kind="chat"), "answer": TEXT})[:ROOM]
    world.script(planner=Say(cut, finish="length"), answer=rest_of)
    assert world.ask("Translate this").answer == TEXT


@given(st.integers(60, len(TEXT) - 60), st.integers(12, 2000))
def test_whatever_a_continuation_repeats_is_there_once(cut, repeated):
    start = max(0, len(TEXT[:cut].rstrip()) - repeated - 2)
    assert joined(TEXT[:cut], TEXT[start:]) == TEXT


def test_a_judge_whose_reply_is_cut_is_given_fewer_sentences_at_a_time(world):
    whole = judging(by_shared_words)

    def judge(prompt):
        return (
            Say('{"1": {"quote": "The fer', finish="length")
            if "Statement 2" in prompt.text
            else whole(prompt)
        )

    answer = "The ferry to Gull Island costs 14 euros [1]. The ferry leaves daily at 08:05 [1]."
    world.script(planner=plan(search("s1", "ferry")), answer=answer, judge=judge)
    assert [claim.verdict for claim in world.ask().result.claims] == ["supported"] * 2
