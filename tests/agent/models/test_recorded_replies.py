"""Real providers' bodies, replayed through the client, read as the data set's notes say."""

import json
import re

import pytest

from agent.models.contract import ModelError, Request, UserText
from tests.support.datasets import dataset
from tests.support.loopback import Response

QUOTED = r'`("(?:[^"\\]|\\.)*")`'


def notes():
    source = (dataset("replies") / "SOURCE.md").read_text(encoding="utf-8")
    return re.findall(r"^- \*\*(\S+)\*\*.*\n  - (.*)$", source, re.MULTILINE)


def recorded(name):
    _, status, ending = name.split(".")
    kind = "text/event-stream" if ending == "sse" else "application/json"
    return Response((dataset("replies") / name).read_bytes(), int(status), kind)


@pytest.mark.parametrize("number", range(24))
async def test_a_recorded_body_reads_as_its_note_says(number, serve, model_at):
    name, note = notes()[number]
    model = model_at(serve(recorded(name)))
    request = Request("Help.", [UserText("Hello")])
    if note.startswith("error"):
        with pytest.raises(ModelError) as raised:
            await model.complete(request)
        if "not-found" in name:
            assert "no model named" in raised.value.phrase.en
        elif "not-a-completion" in name:
            assert "not a chat model service" in raised.value.phrase.en
        else:
            assert re.search(r'message "(.*?)\.?"', note)[1] in raised.value.phrase.en
        return

    reply = await model.complete(request)
    text = re.match(f"text {QUOTED}", note)
    assert reply.text == (json.loads(text[1]) if text else "")
    calls = re.findall(rf"call `(\w+)` `(.*?)` id {QUOTED}", note)
    for call, (tool, arguments, call_id) in zip(reply.calls, calls, strict=True):
        assert (call.name, call.arguments) == (tool, json.loads(arguments))
        assert call.id == json.loads(call_id) or (call_id == '""' and call.id)
    assert reply.cut == ("finish `length`" in note)
    read, written = map(int, re.search(r"usage (\d+)/(\d+)", note).groups())
    assert reply.usage.input_tokens == read
    if "thought_signature" in note:  # Gemini's thinking is only in its total
        assert reply.usage.output_tokens > written
    else:
        assert reply.usage.output_tokens == written
    if cost := re.search(r"cost ([\d.]+)", note):
        assert reply.usage.cost == pytest.approx(float(cost[1]))
    assert bool(reply.thinking) == bool(re.search("reasoning|think", note))
    echoed = {f for f in ("reasoning_content", "reasoning_details", "extra_content") if f in note}
    assert set(reply.echo) == echoed


async def test_a_streamed_reasoning_block_is_kept_whole_with_its_signature(serve, model_at):
    model = model_at(serve(recorded("openrouter-stream-reasoning.200.sse")))
    reply = await model.complete(Request("Help.", [UserText("2+2")]))
    [block] = reply.echo["reasoning_details"]
    assert block["text"].strip() == reply.thinking
    assert len(block["signature"]) > 100


async def test_a_call_on_your_own_upstream_key_is_not_shown_as_free(serve, model_at):
    model = model_at(serve(recorded("openrouter-tool-call.200.json")))
    reply = await model.complete(Request("Help.", [UserText("Hello")]))
    assert reply.usage.cost == pytest.approx(0.0003253)
