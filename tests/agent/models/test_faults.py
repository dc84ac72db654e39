import asyncio
import random
import socket
import threading
import traceback
from types import SimpleNamespace

import pytest

from agent.models.contract import Listener, ModelError, Request, UserText
from tests.support.dialects import delta, error, stream
from tests.support.loopback import RESET, Loopback, Response, json_response
from tests.support.model_server import Say

HELLO = Request("Help.", [UserText("Hello")])
KEY = "sk-test-0123456789abcdefghij"
HALF = stream(delta(content="The price is 1"), done=False)
SSE = "text/event-stream"

PASSING = {
    "429": error("Slow down", 429),
    "500": error("Oops", 500),
    "gateway page": Response("<html>Bad gateway</html>", 502),
    "reset": RESET,
    "error in a 200": error("Upstream failed", 200, code=502),
    "bare error in a 200": json_response({"error": "overloaded"}),
    "error mid-stream": stream(delta(content="The price is 1"), {"error": {"message": "Lost"}}),
    "finished by an error": stream(delta(content="The price is 1"), delta("error")),
    "cut stream": HALF,
    "cut mid-event": Response(HALF.body + 'data: {"choices": [{"del', kind=SSE),
    "short body": Response(HALF.body, kind=SSE, headers={"Content-Length": "9999"}),
    "empty stream": stream(),
}


async def failure(model, listener=None):
    with pytest.raises(ModelError) as raised:
        await model.complete(HELLO, listener)
    return raised.value


@pytest.mark.parametrize("name", PASSING)
async def test_a_passing_fault_is_waited_out_in_view(name, serve, model_at, heard):
    reply = await model_at(serve(PASSING[name], "136 yuan.")).complete(HELLO, heard.listener)
    assert (reply.text, reply.cut) == ("136 yuan.", False)
    assert heard.texts in (["136 yuan."], ["The price is 1", "", "136 yuan."])
    [wait] = heard.waits
    assert "Trying again in 1 s" in wait.en
    assert "1 秒后重试" in wait.zh


@pytest.mark.parametrize("name", PASSING)
async def test_a_lasting_fault_is_an_error_and_never_half_an_answer(name, serve, model_at, heard):
    server = serve(PASSING[name])
    fault = await failure(model_at(server), heard.listener)
    assert (fault.kind, len(server.received), len(heard.waits)) == ("service", 3, 2)
    assert "Try again later" in fault.phrase.en
    assert "<" not in fault.phrase.en
    assert heard.texts[-1:] in ([], [""])


@pytest.mark.parametrize(
    ("response", "advice"),
    [
        (error("Incorrect API key provided", 401), "did not accept the API key"),
        (json_response([{"error": {"message": "API key not valid."}}], 400), "accept the API key"),
        (error("No auth credentials", 200, code=401), "did not accept the API key"),
        (error("Payment required", 402), "no credit left"),
        (error("You exceeded your quota", 429, code="insufficient_quota"), "no credit left"),
        (error("Your credit balance is too low"), "no credit left"),
        (error("Rate limit exceeded: free-models-per-day", 429), "allowance"),
        (error("model 'scripted' not found", 404), "no model named “scripted”"),
        (error("Model Not Exist"), "no model named"),
        (error("scripted is not a valid model ID"), "no model named"),
        (error("Country not supported", 403), "denied access (Country not supported)"),
    ],
)
async def test_a_wrong_setting_fails_at_once_with_its_own_advice(response, advice, serve, model_at):
    server = serve(response)
    fault = await failure(model_at(server))
    assert (fault.kind, len(server.received)) == ("setting", 1)
    assert advice in fault.phrase.en


@pytest.mark.parametrize(
    ("response", "length"),
    [
        (error("This model's maximum context length is 16,385 tokens. You sent 20000."), 16385),
        (error("prompt is too long: 210000 tokens > 200000 maximum"), 200000),
        (error("The input token count (9) exceeds the number of tokens allowed (32768)."), 32768),
        (
            error("Prompt has 9000 tokens, too large for model with 8192 maximum context length"),
            8192,
        ),
        (error("Too long", code="context_length_exceeded"), None),
        (Response("<html>Too large</html>", 413), None),
    ],
)
async def test_an_overflow_is_named_with_the_length_that_fits(response, length, serve, model_at):
    server = serve(response)
    model = model_at(server)
    assert (await failure(model)).kind == "overflow"
    assert (model.profile.context_tokens, len(server.received)) == (length, 1)


@pytest.mark.parametrize(
    "response",
    [
        Response("<html>Sign in</html>"),
        Response("Not here", 404),
        json_response({"hello": "world"}),
        json_response({"choices": "many"}),
        json_response([1]),
        Response(b"[" * 100_000, kind="application/json"),
        Response(b" " * 9_000_000, kind="application/json"),
    ],
)
async def test_something_that_is_not_a_model_is_blamed_on_the_address(response, serve, model_at):
    fault = await failure(model_at(serve(response)))
    assert fault.kind == "setting"
    assert "not a chat model service" in fault.phrase.en


async def test_html_from_an_address_that_has_worked_is_only_an_outage(serve, model_at):
    model = model_at(serve("Hi.", Response("<html>Maintenance</html>")))
    await model.complete(HELLO)
    assert (await failure(model)).kind == "service"


async def test_a_dead_endpoint_is_tried_only_twice(model_at, heard):
    with socket.socket() as unlistening:
        unlistening.bind(("127.0.0.1", 0))
        dead = SimpleNamespace(url=f"127.0.0.1:{unlistening.getsockname()[1]}")
        fault = await failure(model_at(dead, retries={"attempts": 9}), heard.listener)
    assert f"Could not connect to the model at {dead.url}" in fault.phrase.en
    assert (fault.kind, len(heard.waits)) == ("setting", 1)


@pytest.mark.parametrize(
    ("headers", "waits"),
    [
        ({}, [(2, 3), (4, 6), (8, 12)]),
        ({"Retry-After": "soon"}, [(2, 3), (4, 6), (8, 12)]),
        ({"Retry-After": "17"}, [(17, 17)] * 3),
        ({"retry-after-ms": "1500"}, [(1.5, 1.5)] * 3),
        ({"Retry-After": "Wed, 21 Oct 2015 07:28:00 GMT"}, [(0, 0)] * 3),
        ({"Retry-After": "3600"}, []),
    ],
)
async def test_waits_double_unless_the_provider_names_one(
    headers, waits, serve, model_at, monkeypatch
):
    slept = []

    async def sleep(seconds):
        slept.append(seconds)

    monkeypatch.setattr("agent.models.retrying.asyncio.sleep", sleep)
    server = serve(json_response({"error": "busy"}, 429, **headers))
    fault = await failure(model_at(server, retries={"attempts": 4, "backoff": 2}))
    assert "too many requests" in fault.phrase.en
    assert all(low <= s <= high for s, (low, high) in zip(slept, waits, strict=True))


@pytest.mark.parametrize("where", ["before the headers", "mid-stream", "behind keep-alives"])
async def test_a_stall_is_noticed(where, serve, model_at):
    def events():
        yield HALF.body.encode()
        while not server.closing.wait(0.01):
            yield b": still here\n\n" if where == "behind keep-alives" else b""

    def script(_):
        return (
            server.stall() or RESET
            if where == "before the headers"
            else Response(events(), kind=SSE)
        )

    server = serve(script)
    timeout = "first_token" if where == "before the headers" else "stall"
    fault = await failure(model_at(server, retries={"attempts": 1, timeout: 0.1}))
    assert "stopped responding" in fault.phrase.en
    assert "PLAINPLAN_MODEL_SECONDS" in fault.phrase.en


@pytest.mark.parametrize(
    ("address", "seconds"),
    [
        ("models.example.com", 90),
        ("192.168.1.7:9000", 540),
        ("gpu.lan", 540),
        ("localhost", 540),
    ],
)
async def test_a_model_nearby_gets_longer_whatever_its_preset(address, seconds, model_at):
    assert model_at(SimpleNamespace(url=address)).first_token_seconds == seconds


@pytest.mark.parametrize("begun", [False, True])
def test_the_wait_that_is_set_holds_before_and_during_a_reply(begun, world):
    def events():
        yield HALF.body.encode() if begun else b""
        world.model.stall()

    world.set(PLAINPLAN_MODEL_SECONDS=0.1)
    world.model.script = lambda _: Response(events(), kind=SSE)
    run = world.ask()
    assert run.status == "failed"
    assert "PLAINPLAN_MODEL_SECONDS" in run.failure.en


async def test_a_finished_reply_is_kept_though_the_stream_never_closes(serve, model_at):
    def events():
        yield stream(delta("stop", content="Whole."), done=False).body.encode()
        server.stall()

    server = serve(lambda _: Response(events(), kind=SSE))
    assert (await model_at(server, retries={"stall": 0.05}).complete(HELLO)).text == "Whole."


@pytest.mark.parametrize("finish", ["length", "content_filter"])
async def test_a_reply_that_ran_out_is_marked_as_cut(finish, serve, model_at):
    reply = await model_at(serve(Say("The price is 1", finish=finish))).complete(HELLO)
    assert (reply.text, reply.cut) == ("The price is 1", True)


async def test_cancelling_a_call_hangs_up(serve, model_at):
    hung_up, started = threading.Event(), asyncio.Event()

    def events():
        try:
            while not server.closing.wait(0.005):
                yield HALF.body.encode()
        finally:
            hung_up.set()

    server = serve(lambda _: Response(events(), kind=SSE))
    call = asyncio.create_task(model_at(server).complete(HELLO, Listener(lambda _: started.set())))
    await started.wait()
    call.cancel()
    with pytest.raises(asyncio.CancelledError):
        await call
    assert await asyncio.to_thread(hung_up.wait, 30)


async def test_calls_at_once_get_through_when_one_request_in_five_fails(serve, model_at):
    dice, faults = random.Random(5), list(PASSING.values())
    fates = {
        str(n): [dice.choice(faults) if dice.random() < 0.2 else str(n) for _ in range(5)]
        for n in range(60)
    }
    server = serve(lambda prompt: fates[prompt.messages[-1]["content"]].pop())
    model = model_at(server, retries={"attempts": 5})
    replies = await asyncio.gather(*(model.complete(Request("", [UserText(n)])) for n in fates))
    assert [reply.text for reply in replies] == list(fates)
    assert len(server.received) > 65


@pytest.mark.parametrize("status", [200, 400, 401, 403, 500])
async def test_a_key_that_the_provider_repeats_is_in_no_error(status, serve, model_at, heard):
    server = serve(error(f"Bad header Bearer {KEY}, or {KEY[:7]}********{KEY[-4:]}.", status))
    fault = await failure(model_at(server, api_key=KEY), heard.listener)
    shown = f"{fault.phrase!r} {heard.waits} {traceback.format_exception(fault)}"
    assert KEY[-4:] not in shown
    assert server.received[0].headers["Authorization"] == f"Bearer {KEY}"


async def test_nothing_from_the_environment_goes_to_another_address(serve, model_at, monkeypatch):
    for name in ("API_KEY", "ADMIN_KEY", "ORG_ID", "PROJECT_ID"):
        monkeypatch.setenv(f"OPENAI_{name}", "host-secret")
    monkeypatch.setenv("OPENAI_CUSTOM_HEADERS", "X-Pass: host-secret\nAuthorization: host-secret")
    server = serve("Hi.")
    await model_at(server, model="").complete(HELLO)
    assert len(server.received) == 2
    assert not any("host-secret" in str(request.headers) for request in server.received)


async def test_a_redirect_is_not_followed(serve, model_at):
    elsewhere = serve("Hi.")
    moved = Response(status=307, headers={"Location": f"{elsewhere.base_url}/chat/completions"})
    assert (await failure(model_at(serve(moved), api_key=KEY))).kind == "setting"
    assert not elsewhere.received


async def test_a_visitors_private_address_is_not_contacted(serve, model_at):
    server = serve("Hi.")
    fault = await failure(model_at(server, guarded=True))
    assert (fault.kind, server.received) == ("setting", [])
    assert "private network" in fault.phrase.en


async def test_a_proxy_serves_far_models_but_not_local_ones(serve, model_at, monkeypatch):
    proxy, local = serve("Through the proxy."), serve("Direct.")
    monkeypatch.setenv("HTTP_PROXY", proxy.url)
    far = model_at(SimpleNamespace(url="http://models.example.com"))
    assert (await far.complete(HELLO)).text == "Through the proxy."
    assert (await model_at(local).complete(HELLO)).text == "Direct."


@pytest.mark.parametrize(("typed", "real"), [("", ""), ("/llm", "/llm/v1"), ("/llm/v1", "/llm")])
async def test_an_unknown_service_is_found_with_or_without_v1(typed, real, model_at, closing):
    def respond(incoming):
        is_right = incoming.path == f"{real}/chat/completions"
        return stream(delta("stop", content="Hi.")) if is_right else Response("Not found", 404)

    server = closing.enter_context(Loopback(respond))
    model = model_at(server, base_url=server.url + typed)
    assert [(await model.complete(HELLO)).text for _ in range(2)] == ["Hi.", "Hi."]
    assert len(server.received) == 3
