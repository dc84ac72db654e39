"""What providers do about thinking, allowances and accounts, as their docs describe it."""

import pytest

from agent.models.contract import ModelError, Request, UserText
from agent.models.endpoint import endpoint_from
from language.phrase import PlainError
from tests.support.dialects import FreeGroq, delta, error, stream
from tests.support.loopback import json_response
from tests.support.stories import RIVER, river_story

HELLO = Request("Help.", [UserText("Hello")])
ALL_THOUGHT = stream(delta(reasoning_content="Hmm."), delta("length"))
QUOTA = "You exceeded your current quota, please check your plan and billing details."


@pytest.fixture
def slept(monkeypatch):
    waits = []

    async def sleep(seconds):
        waits.append(seconds)

    monkeypatch.setattr("agent.models.retrying.asyncio.sleep", sleep)
    return waits


def needs_room(body):
    if "reasoning_effort" in body:
        return error("Unknown parameter: reasoning_effort")
    return "Hi." if body["max_tokens"] > 20_000 else ALL_THOUGHT


def needs_less_thinking(body):
    if body["max_tokens"] > 8192:
        return error("Invalid max_tokens value, the valid range is [1, 8192]")
    return "Hi." if body.get("reasoning_effort") == "low" else ALL_THOUGHT


@pytest.mark.parametrize("provider", ["deepseek", "custom"])
@pytest.mark.parametrize("reply", [needs_room, needs_less_thinking])
async def test_a_reply_lost_to_thinking_gets_more_room_or_less_thinking(
    reply, provider, serve, model_at
):
    server = serve(lambda prompt: reply(prompt.body))
    model = model_at(server, provider=provider)
    assert (await model.complete(HELLO)).text == "Hi."
    asked = len(server.received)
    assert (await model.complete(HELLO)).text == "Hi."
    assert len(server.received) == asked + 1


async def test_a_model_that_only_ever_thinks_is_not_asked_for_ever(serve, model_at):
    server = serve(ALL_THOUGHT)
    reply = await model_at(server, provider="deepseek").complete(HELLO)
    assert (reply.text, reply.cut, len(server.received)) == ("", True, 2)


async def test_groqs_free_plan_gets_a_reply_limit_that_fits_and_only_that_key_does(serve, model_at):
    server, request = serve("Hi.", dialect=FreeGroq()), Request("", [UserText("word " * 2000)])
    for _ in range(3):  # the first reply shows that the model thinks, so the second asks for room
        assert (await model_at(server, api_key="free").complete(request)).text == "Hi."
    assert len(server.received) == 4
    assert model_at(server, api_key="free").profile.context_tokens == 8000
    assert model_at(server, api_key="paid").profile.context_tokens is None


async def test_a_prompt_too_long_for_the_plan_is_an_overflow(serve, model_at):
    with pytest.raises(ModelError, match="allows in a minute") as raised:
        await model_at(serve("Hi.", dialect=FreeGroq())).complete(
            Request("", [UserText("word " * 7000)])
        )
    assert raised.value.kind == "overflow"


def test_a_whole_run_fits_groqs_free_plan(world):
    world.model.dialect = FreeGroq()
    world.set(PLAINPLAN_PROVIDER="groq", OPENAI_MODEL=FreeGroq.model)
    world.script(**river_story())
    assert world.ask(RIVER).status == "answered"


def gemini_limit(quota, message=QUOTA):
    details = [
        {
            "@type": "type.googleapis.com/google.rpc.QuotaFailure",
            "violations": [{"quotaId": quota}],
        },
        {"@type": "type.googleapis.com/google.rpc.RetryInfo", "retryDelay": "37s"},
    ]
    return json_response([{"error": {"code": 429, "message": message, "details": details}}], 429)


async def test_geminis_delay_is_obeyed(serve, model_at, slept):
    server = serve(gemini_limit("GenerateRequestsPerMinutePerProjectPerModel-FreeTier"), "Hi.")
    assert ((await model_at(server).complete(HELLO)).text, slept) == ("Hi.", [37])


async def test_geminis_thinking_is_counted_and_priced(serve, model_at):
    async def spend(total):
        usage = {"prompt_tokens": 10, "completion_tokens": 5, "total_tokens": total}
        server = serve(stream(delta("stop", content="Hi."), {"usage": usage}))
        model = model_at(server, provider="gemini", model="gemini-2.5-flash")
        return (await model.complete(HELLO)).usage

    plain, thoughtful = await spend(15), await spend(915)
    assert (plain.output_tokens, thoughtful.output_tokens) == (5, 905)
    assert thoughtful.cost > 50 * plain.cost


@pytest.mark.parametrize(
    ("provider", "message"), [("qwen", QUOTA), ("custom", "Allocated quota exceeded.")]
)
async def test_qwens_throttle_is_waited_out_for_a_minute(provider, message, serve, model_at, slept):
    server = serve(*[error(message, 429, code="insufficient_quota")] * 4, "Hi.")
    model = model_at(server, provider=provider, retries={"attempts": 5, "backoff": 0.5})
    assert (await model.complete(HELLO)).text == "Hi."
    assert sum(slept) >= 60


@pytest.mark.parametrize(
    ("response", "advice"),
    [
        (gemini_limit("GenerateRequestsPerDayPerProjectPerModel-FreeTier"), "again tomorrow"),
        (gemini_limit("PerDay", "generate_content_free_tier_requests, limit: 0"), "not include"),
        (error("Free allocated quota exceeded.", 429, code="insufficient_quota"), "no credit"),
        (error("It is exhausted.", 403, code="AllocationQuota.FreeTierOnly"), "no credit"),
        (error("anthropic-workspace-id is required for this API key"), "inside one workspace"),
        (error("Content Exists Risk"), "content filter"),
        (error("Inappropriate content.", code="data_inspection_failed"), "content filter"),
        (error("The response was filtered.", code="content_filter"), "content filter"),
        (error("It does not exist.", 404, code="DeploymentNotFound"), "no deployment named"),
    ],
)
async def test_each_lasting_refusal_has_its_own_advice_at_once(
    response, advice, serve, model_at, tools
):
    server = serve(response)
    with pytest.raises(ModelError, match=advice):
        await model_at(server).complete(Request("Help.", [UserText("Hello")], tools))
    assert len(server.received) == 1


@pytest.mark.parametrize(
    ("path", "name"),
    [("/openai/deployments/mine/chat/completions?api-version=2024-10-21", ""), ("/", "mine")],
)
def test_an_azure_address_works_as_its_portal_shows_it(path, name):
    endpoint = endpoint_from(base_url=f"https://a.openai.azure.com{path}", api_key="k", model=name)
    assert (endpoint.base_url, endpoint.model) == ("https://a.openai.azure.com/openai/v1", "mine")


def test_azure_needs_the_name_of_a_deployment():
    with pytest.raises(PlainError, match="name of your deployment"):
        endpoint_from(base_url="a.openai.azure.com", api_key="k")
