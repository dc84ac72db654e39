import json

import pytest

from agent.models.contract import Request, ToolResult, UserText
from agent.records.reply import Reply, ToolCall
from tests.support.dialects import delta, stream
from tests.support.loopback import Response

SEARCH = [("web_search", {"query": "Lima"})]


def letter_by_letter(text, finish="stop"):
    return stream(*(delta(content=letter) for letter in text), delta(finish))


def calling(arguments, finish="tool_calls", **fields):
    function = {"name": "web_search", "arguments": arguments}
    return stream(delta(finish, tool_calls=[{"function": function, **fields}]))


@pytest.fixture
def ask(serve, model_at, tools, heard):
    async def ask(response, offered=tools, history=()):
        request = Request("Help.", [UserText("?"), *history], offered)
        return await model_at(serve(response)).complete(request, heard.listener)

    return ask


@pytest.mark.parametrize(
    "text",
    [
        '{"thought": "", "actions": [{"tool": "web_search", "arguments": {"query": "Lima"}}]}',
        '{"action": {"tool": "web_search", "arguments": {"query": "Lima"}}}',
        '{"action": "web_search", "action_input": {"query": "Lima"}}',
        '```json\n{"name": "web_search", "parameters": {"query": "Lima",},}\n```',
        '<tool_call>\n{"name": "web_search", "arguments": {"query": "Lima"}}\n</tool_call>',
        '[TOOL_CALLS][{"name": "web_search", "arguments": "{\\"query\\": \\"Lima\\"}"}]',
        '<think>{"tool": "no"}</think>{"tool": "web_search", "args": {"query": "Lima"}}',
    ],
)
async def test_an_action_written_as_text_is_a_call_and_is_never_shown(text, ask, heard):
    reply = await ask(letter_by_letter(text))
    assert [(call.name, call.arguments) for call in reply.calls] == SEARCH
    assert (reply.text, heard.texts) == ("", [])


@pytest.mark.parametrize(
    "text",
    [
        "Lima [1], as {s1} found.",
        'The file holds {"name": "Ann", "input": "x"} and more.',
        'The API replies {"answer": 42} to that.',
        '{"name": "web_search", "description": "a tool"}',
        "Models write `<think>` before thinking, and a < b.",
    ],
)
async def test_an_answer_that_only_looks_like_an_action_stays_whole(text, ask, heard):
    reply = await ask(letter_by_letter(text))
    assert (reply.text, list(reply.calls), heard.texts[-1]) == (text, [], text)


async def test_an_answer_inside_json_streams_as_plain_text(ask, heard):
    answer = 'It is "Lima" {利马}.\nSee [1].'
    reply = await ask(letter_by_letter(json.dumps({"thought": "Done.", "answer": answer})))
    assert reply.text == heard.texts[-1] == answer
    assert len(heard.texts) > 10
    assert all(answer.startswith(text) for text in heard.texts)


async def test_thinking_never_flashes_on_the_page(ask, heard):
    reply = await ask(letter_by_letter("<think>secret</think>\n\nOK <think>more</think>"), [])
    assert (reply.text, reply.thinking, heard.texts) == ("OK", "secret\nmore", ["O", "OK"])


async def test_thinking_that_the_template_opened_is_left_out(ask):
    reply = await ask("secret\n</think>\n\nOK", [])
    assert (reply.text, reply.thinking) == ("OK", "secret")


@pytest.mark.parametrize(
    ("arguments", "read"),
    [
        ("{'query': 'Lima',}", {"query": "Lima"}),
        ({"query": "Lima"}, {"query": "Lima"}),
        (json.dumps('{"query": "Lima"}'), {"query": "Lima"}),
        ("", {}),
        (None, {}),
        ("Lima", {}),
        ("[1, 2]", {}),
    ],
)
async def test_odd_arguments_are_mended_or_emptied(arguments, read, ask):
    [call] = (await ask(calling(arguments))).calls
    assert call.arguments == read
    assert call.id


async def test_arguments_that_were_cut_off_are_not_passed_as_whole(ask):
    reply = await ask(calling('{"query": "Li', finish="length"))
    assert (reply.cut, reply.calls[0].arguments) == (True, {})


async def test_an_id_that_the_server_uses_again_is_replaced(ask):
    earlier = Reply(calls=[ToolCall(id="call_0", name="web_search", arguments={})])
    reply = await ask(calling("{}", id="call_0"), history=[earlier, ToolResult("call_0", "x")])
    assert reply.calls[0].id != "call_0"


async def test_calls_whose_pieces_are_interleaved_are_kept_apart(ask):
    def piece(index, **function):
        return delta(tool_calls=[{"index": index, "function": function}])

    opening = [piece(n, name="web_search", arguments='{"query": ') for n in (0, 1)]
    reply = await ask(stream(*opening, piece(0, arguments='"a"}'), piece(1, arguments='"b"}')))
    assert [call.arguments["query"] for call in reply.calls] == ["a", "b"]


async def test_half_an_emoji_breaks_neither_the_request_nor_the_reply(ask):
    reply = await ask(letter_by_letter("\ud83c\udf89 \ud83c"), history=[UserText("\ud83c")])
    assert Reply.model_validate_json(reply.model_dump_json()).text == "🎉 \ufffd"


async def test_a_stream_under_the_wrong_content_type_is_still_read(ask):
    assert (await ask(Response(letter_by_letter("Hi").body, kind="text/plain"))).text == "Hi"
