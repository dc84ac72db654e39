import pytest

from agent.models.contract import ModelError, Request, ToolResult, UserText
from agent.models.lenient_json import read_json
from agent.models.providers import PROVIDERS
from tests.support.dialects import DIALECTS, THINKING
from tests.support.model_server import Say

PLAN = {"steps": [{"id": "s1", "title": "找景点"}]}
SCHEMA = {
    "type": "object",
    "properties": {"steps": {"type": "array", "items": {"$ref": "#/$defs/Step"}}},
    "$defs": {"Step": {"type": "object", "properties": {"id": {"type": "string"}}}},
}
REFUSALS = {"openai-reasoning-off": 1, "openai-no-tools": 2, "mistral": 1}


def two_hops(prompt):
    if "崀山" not in prompt.text:
        return Say("Look.", [("web_search", {"query": "邵阳"}), ("web_search", {"query": "天气"})])
    if "136" not in prompt.text:
        return Say("", [("web_search", {"query": "崀山 门票"})])
    return "门票 136 元。"


@pytest.mark.parametrize("as_custom", [False, True], ids=["preset", "custom"])
@pytest.mark.parametrize("name", DIALECTS)
async def test_a_tool_loop_and_a_plan_work_with_every_provider(
    name, as_custom, serve, model_at, tools, heard
):
    dialect = DIALECTS[name]
    server = serve(lambda p: PLAN if "Plan" in p.text else two_hops(p), dialect=dialect)
    model = model_at(server, provider="custom" if as_custom else dialect.provider)
    found = {"邵阳": "崀山", "天气": "晴", "崀山 门票": "136"}
    messages = [UserText("门票多少钱？")]
    for _ in range(3):
        reply = await model.complete(Request("Help.", messages, tools), heard.listener)
        messages += [
            reply,
            *(ToolResult(c.id, found.pop(c.arguments["query"])) for c in reply.calls),
        ]
    plan = await model.complete(Request("Plan, in JSON.", [UserText("邵阳")], schema=SCHEMA))

    assert (reply.text, list(reply.calls), reply.cut, found) == ("门票 136 元。", [], False, {})
    assert messages[1].text == "Look."
    assert read_json(plan.text) == PLAN
    assert heard.texts[-1] == reply.text
    assert all("Look.".startswith(text) or reply.text.startswith(text) for text in heard.texts)
    assert not heard.waits
    assert reply.usage.input_tokens > 0
    assert ("tools" in server.prompts[2].body) == (name != "openai-no-tools")
    if not as_custom:
        asked = [request for request in server.received if request.path.endswith("/completions")]
        assert len(asked) - len(server.prompts) == REFUSALS.get(name, 0)


def test_every_preset_has_a_dialect():
    assert {dialect.provider for dialect in DIALECTS.values()} == set(PROVIDERS) - {"custom"}


@pytest.mark.parametrize("name", ["openrouter", "deepseek", "groq", "mistral", "ollama"])
async def test_thinking_is_kept_apart_from_the_answer(name, serve, model_at):
    model = model_at(serve("Four.", dialect=DIALECTS[name]))
    reply = await model.complete(Request("Help.", [UserText("2+2")]))
    assert (reply.text, reply.thinking) == ("Four.", THINKING)


async def test_a_call_that_groq_rejects_reaches_the_engine_to_be_corrected(serve, model_at, tools):
    server = serve(Say("", [("web_search", {"q": "x"})]), dialect=DIALECTS["groq"])
    reply = await model_at(server).complete(Request("Help.", [UserText("x")], tools))
    assert [call.arguments for call in reply.calls] == [{"q": "x"}]


@pytest.mark.parametrize("name", ["qwen", "llamacpp", "lmstudio", "ollama"])
async def test_an_overflow_shows_the_context_length_to_later_runs(name, serve, model_at):
    dialect = DIALECTS[name]
    server = serve("Fine.", dialect=dialect)
    with pytest.raises(ModelError) as raised:
        request = Request("Help.", [UserText("word " * 30_000)])
        await model_at(server, provider=dialect.provider).complete(request)
    assert raised.value.kind == "overflow"
    assert not server.prompts
    assert (
        model_at(server, provider=dialect.provider).profile.context_tokens == dialect.context_tokens
    )


@pytest.mark.parametrize(("setting", "length"), [("32768", 32768), ("big", 4096), ("0", 4096)])
async def test_ollamas_context_length_follows_its_setting(
    setting, length, serve, model_at, monkeypatch
):
    monkeypatch.setenv("OLLAMA_CONTEXT_LENGTH", setting)
    assert model_at(serve(""), provider="ollama").profile.context_tokens == length


@pytest.mark.parametrize(
    ("name", "cost"), [("openrouter", 0.00125), ("ollama", 0), ("lmstudio", 0), ("qwen", None)]
)
async def test_cost_is_the_providers_figure_nothing_or_unknown(name, cost, serve, model_at):
    model = model_at(serve("Hi.", dialect=DIALECTS[name]), provider=name)
    assert (await model.complete(Request("Help.", [UserText("Hi")]))).usage.cost == cost


async def test_a_listed_model_is_priced_and_an_unlisted_one_is_not(serve, model_at):
    server, request = serve("Hi."), Request("Help.", [UserText("Hi")])
    listed = (await model_at(server, provider="openai", model="gpt-4o").complete(request)).usage
    unlisted = (await model_at(server, provider="openai", model="next").complete(request)).usage
    assert listed.cost == pytest.approx(listed.input_tokens * 2.5e-6 + listed.output_tokens * 1e-5)
    assert unlisted.cost is None
