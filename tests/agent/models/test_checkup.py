import pytest

from agent.models.endpoint import endpoint_from
from agent.runtime.checkups import check_model, list_models
from language.phrase import PlainError
from tests.support.dialects import delta, error, stream
from tests.support.loopback import Loopback, Response, json_response


async def test_the_list_holds_only_models_to_chat_with():
    ids = ["nomic-embed-text", "models/gemini-pro", "whisper-1", "qwen3:4b", None]
    with Loopback(lambda _: json_response({"data": [{"id": n} for n in ids]})) as server:
        assert await list_models(endpoint_from(base_url=server.url)) == ["gemini-pro", "qwen3:4b"]


@pytest.mark.parametrize(
    ("response", "advice"),
    [
        (error("No", 401), "did not accept the API key"),
        (Response("", 404), "gave no list"),
        (Response("<html>"), "Check the address"),
        (json_response({"hello": 1}), "Check the address"),
    ],
)
async def test_a_list_that_cannot_be_had_is_explained(response, advice):
    with Loopback(lambda _: response) as server, pytest.raises(PlainError, match=advice):
        await list_models(endpoint_from(base_url=server.url))


@pytest.mark.parametrize(
    ("reply", "ok", "verdict"),
    [
        ("OK", True, "scripted answered"),
        ("", False, "said nothing"),
        (error("No", 402), False, "no credit"),
    ],
)
async def test_the_first_listed_model_gets_a_plain_verdict(reply, ok, verdict, serve, model_at):
    checkup = await check_model(model_at(serve(reply), model=""))
    assert checkup.ok == ok
    assert verdict in checkup.phrase.en


async def test_a_listed_model_that_is_gone_is_named(serve, model_at):
    checkup = await check_model(model_at(serve(error("Model Not Exist")), model=""))
    assert "no model named “scripted”" in checkup.phrase.en


async def test_a_server_with_no_model_loaded_says_so(model_at):
    with Loopback(lambda _: json_response({"data": None})) as server:
        checkup = await check_model(model_at(server, model=""))
    assert "lists no chat model" in checkup.phrase.en


@pytest.mark.parametrize("listing", [Response("", 404), error("No", 405), Response("<html>")])
async def test_a_server_with_no_list_asks_for_a_name_and_then_works(listing, model_at):
    def respond(incoming):
        return listing if incoming.method == "GET" else stream(delta("stop", content="OK"))

    with Loopback(respond) as server:
        unnamed = await check_model(model_at(server, model=""))
        named = await check_model(model_at(server, model="mine"))
    assert (unnamed.ok, named.ok) == (False, True)
    assert "gave no list of models" in unnamed.phrase.en
    assert "OPENAI_MODEL" in unnamed.phrase.zh
