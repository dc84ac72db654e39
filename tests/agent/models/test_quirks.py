from dataclasses import replace

import pytest

from agent.models.contract import ModelError, Request, ToolResult, UserText
from agent.models.providers import Quirk
from agent.records.reply import Reply, ToolCall
from tests.support.dialects import delta, error, format_of, stream
from tests.support.model_server import Dialect, Say

HELLO = Request("Help.", [UserText("Hello")])
PLAN = Request("Plan.", [UserText("Hello")], schema={"type": "object"})
PHOTO = replace(PLAN, pictures=[b"jpeg"])


class Refuses(Dialect):
    def __init__(self, minds, response):
        self.refusal = lambda body: response if minds(body) else None


@pytest.mark.parametrize(
    ("parameter", "message"),
    [
        ("temperature", "invalid temperature: only 1 is allowed for this model"),
        ("stream_options", "Unrecognized request argument supplied: stream_options"),
        ("max_tokens", "'max_tokens' is not supported. Use 'max_completion_tokens' instead."),
        ("stream", "Your organization must be verified to stream this model."),
    ],
)
async def test_a_rejected_parameter_is_dropped_for_every_later_run(
    parameter, message, serve, model_at
):
    server = serve("Hi.", dialect=Refuses(lambda body: parameter in body, error(message)))
    replies = [await model_at(server).complete(HELLO) for _ in range(2)]
    assert [reply.text for reply in replies] == ["Hi.", "Hi."]
    assert len(server.received) == 3
    assert {"max_tokens", "max_completion_tokens"} & set(server.prompts[-1].body)


async def test_what_one_model_refuses_is_not_held_against_another(serve, model_at):
    def minds(body):
        return body["model"] == "fussy" and "temperature" in body

    server = serve("Hi.", dialect=Refuses(minds, error("No temperature.")))
    await model_at(server, model="fussy").complete(HELLO)
    await model_at(server, model="easy").complete(HELLO)
    assert "temperature" in server.prompts[-1].body


async def test_without_a_system_role_the_instructions_open_the_users_turn(serve, model_at):
    refusal = error("Unsupported value: 'messages[0].role' does not support 'system'.")
    server = serve("Hi.", dialect=Refuses(lambda b: b["messages"][0]["role"] == "system", refusal))
    await model_at(server).complete(HELLO)
    assert server.prompts[0].messages == [{"role": "user", "content": "Help.\n\nHello"}]


@pytest.mark.parametrize(
    "refusal",
    [
        error("gemma3:4b does not support tools"),
        error("No endpoints found that support tool use.", 404),
        error("tools param requires --jinja flag", 500),
        error('"auto" tool choice requires --enable-auto-tool-choice to be set'),
        error("Function calling is not enabled for this model", 200, code=400),
    ],
)
async def test_refused_tools_step_down_to_actions_as_json(refusal, serve, model_at, tools):
    call = Say("Look.", [("web_search", {"query": "x"})])
    server = serve(call, dialect=Refuses(lambda body: "tools" in body, refusal))
    for _ in range(2):
        reply = await model_at(server).complete(Request("Help.", [UserText("x")], tools))
        assert [(c.name, c.arguments) for c in reply.calls] == call.calls
    rungs = [("tools" in r.json, r.json.get("reasoning_effort")) for r in server.received]
    assert rungs == [(True, None), (True, "none"), (False, None), (False, None)]
    system = server.prompts[0].messages[0]["content"]
    assert system.startswith("Help.")
    assert "web_search: Search the web." in system


async def test_a_native_history_is_retold_for_a_model_without_tools(serve, model_at, tools):
    dialect = Refuses(lambda body: "tools" in body, error("Tools are not supported."))
    server = serve({"thought": "Enough.", "answer": "Lima"}, dialect=dialect)
    calls = [ToolCall(id=n, name="web_search", arguments={"query": n}) for n in "ab"]
    history = [UserText("?"), Reply(calls=calls), ToolResult("a", "one"), ToolResult("b", "two")]
    reply = await model_at(server).complete(Request("Help.", history, tools))
    _, _, said, results = server.prompts[0].messages
    assert reply.text == "Lima"
    assert '{"tool": "web_search", "arguments": {"query": "b"}}' in said["content"]
    assert results["role"] == "user"
    assert results["content"].index("one") < results["content"].index("two")


async def test_a_schema_steps_down_to_json_mode_and_then_to_the_prompt(serve, model_at):
    server = serve("{}", dialect=Refuses(format_of, error("response_format is unavailable")))
    for _ in range(2):
        await model_at(server).complete(PLAN)
    assert [format_of(r.json) for r in server.received] == [
        "json_schema",
        "json_object",
        None,
        None,
    ]
    assert "JSON" in server.received[1].json["messages"][0]["content"]


async def test_one_refused_schema_does_not_cost_the_others_theirs(serve, model_at):
    refusal = error("Invalid schema for response_format: bad pattern")
    server = serve("{}", dialect=Refuses(lambda body: "pattern" in str(body), refusal))
    model = model_at(server)
    odd = Request("JSON.", [UserText("x")], schema={"type": "string", "pattern": "("})
    for request in (odd, odd, PLAN):
        await model.complete(request)
    formats = [format_of(r.json) for r in server.received]
    assert formats == ["json_schema", "json_object", "json_object", "json_schema"]


@pytest.mark.parametrize(
    "blip", [error("Unknown system error in the tool stream. Contact support.", 500), error("Oops")]
)
async def test_a_passing_error_teaches_nothing(blip, serve, model_at, tools):
    server, request = serve(blip, "Hi."), Request("Help.", [UserText("x")], tools)
    for _ in range(2):
        await model_at(server).complete(request)
    assert server.prompts[-1].body == server.prompts[0].body


async def test_a_request_that_no_form_gets_through_gives_the_providers_reason(
    serve, model_at, tools
):
    server = serve(error("Input data may contain inappropriate content."))
    with pytest.raises(ModelError, match=r"refused the request .Input data may contain"):
        await model_at(server).complete(Request("Help.", [UserText("x")], tools))
    assert len(server.received) <= 4


def has_picture(body):
    return isinstance(body["messages"][-1]["content"], list)


@pytest.mark.parametrize(
    "refusal",
    [
        error("image input is not supported - hint: provide the mmproj", 500),
        error("No endpoints found that support image input", 404),
        error("messages[1].content must be a string"),
        error("Ungültiger Inhalt.", 422),
    ],
)
async def test_a_refusal_of_pictures_is_known_in_any_words(refusal, serve, model_at):
    server = serve("{}", dialect=Refuses(has_picture, refusal))
    model, asked = model_at(server), []
    for _ in range(2):
        with pytest.raises(ModelError, match="does not take pictures"):
            await model.complete(PHOTO)
        asked.append(len(server.received))
    assert asked[0] == asked[1]


async def test_pictures_are_not_blamed_for_what_fails_without_them_too(serve, model_at):
    model = model_at(serve(error("The image of this worker is out of date.")))
    with pytest.raises(ModelError, match="out of date"):
        await model.complete(PHOTO)
    assert Quirk.NO_PICTURES not in model.profile.quirks


async def test_one_bad_picture_does_not_blind_a_model_that_has_seen(serve, model_at):
    too_small = error("The image is too small.")
    server = serve("{}", dialect=Refuses(lambda body: "base64,AA==" in str(body), too_small))
    await model_at(server).complete(PHOTO)
    with pytest.raises(ModelError, match="too small"):
        await model_at(server).complete(replace(PHOTO, pictures=[bytes(1)]))
    assert (await model_at(server).complete(PHOTO)).text == "{}"


async def test_a_model_that_thinks_its_room_away_is_asked_again_with_more(serve, model_at):
    usage = {"usage": {"prompt_tokens": 10, "completion_tokens": 1024}}
    server = serve(stream(delta(content="<think>Hmm"), delta("length"), usage), "Hi.")
    first, second = [await model_at(server).complete(HELLO) for _ in range(2)]
    assert (first.text, first.cut) == ("Hi.", False)
    assert first.usage.output_tokens == 1024 + second.usage.output_tokens
    assert [p.body["max_tokens"] for p in server.prompts] == [1024, 7024, 7024]


@pytest.mark.parametrize(
    "message",
    [
        "max_tokens is too large: this model supports at most 4096 completion tokens",
        "The maximum context length is 4096 tokens (9 in the messages, 7024 in the output)",
    ],
)
async def test_room_to_think_is_given_up_where_it_does_not_fit(message, serve, model_at):
    server = serve("Hi.", dialect=Refuses(lambda b: b["max_tokens"] > 4096, error(message)))
    assert (await model_at(server, provider="openrouter").complete(HELLO)).text == "Hi."
