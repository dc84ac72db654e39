"""What Ollama, LM Studio, DeepSeek and others do, as their docs and bug trackers describe it."""

import asyncio
import json
import sys
import threading
import time
import venv
from types import SimpleNamespace

import pytest

import start
from agent.models.builtin import BuiltinModel
from agent.models.contract import ModelError, Request, UserText
from agent.models.endpoint import endpoint_from
from agent.records.tables import tables_of
from tests.support.dialects import DIALECTS, Ollama, delta, error, stream, tokens_in
from tests.support.harbours import GOAL, PLAN, coast, harbour
from tests.support.harbours import serve as serve_pages
from tests.support.loopback import json_response
from tests.support.model_server import Dialect
from tests.support.script import plan, role_of, search
from tests.support.web import Page
from tests.support.world import ROOT

HELLO = Request("Help.", [UserText("Hello")])


class RateLimited(Dialect):
    """Takes five requests in any second."""

    def __init__(self, headers):
        self.headers, self.taken, self.refused, self.lock = headers, [], 0, threading.Lock()

    def refusal(self, body):
        with self.lock:
            now = time.monotonic()
            if sum(now - then < 1 for then in self.taken) < 5:
                return self.taken.append(now)
            self.refused += 1
            return json_response({"error": {"message": "Rate limit reached"}}, 429, **self.headers)


@pytest.mark.parametrize("headers", [{}, {"Retry-After": "1"}])
def test_a_rate_limit_loses_no_row_of_a_table(world, headers):
    names = [f"Port{number}" for number in range(20)]
    serve_pages(world, [coast(names), *(harbour(n, fee="3 euros", depth="4 m") for n in names)])
    world.script(planner=PLAN)
    world.model.dialect = limit = RateLimited(headers)
    run = world.ask(GOAL)
    assert [all(row.cells) for row in tables_of(run)[0].rows] == [True] * 20
    assert run.status == "answered"
    assert limit.refused


async def test_calls_that_are_all_refused_give_up_together(serve, model_at):
    server = serve(error("Slow down", 429))
    calls = [model_at(server, retries={"attempts": 5}).complete(HELLO) for _ in range(10)]
    faults = await asyncio.gather(*calls, return_exceptions=True)
    assert all("too many requests" in fault.phrase.en for fault in faults)
    assert len(server.received) < 10 * 5


async def test_a_pause_holds_up_the_same_key_and_no_other(serve, model_at, heard):
    server = serve(json_response({"error": "busy"}, 429, **{"Retry-After": "50"}), "Hi.")
    refused = asyncio.create_task(model_at(server, api_key="a").complete(HELLO, heard.listener))
    while not heard.waits:  # noqa: ASYNC110
        await asyncio.sleep(0.01)
    same = asyncio.create_task(model_at(server, api_key="a").complete(HELLO))
    for _ in range(3):
        await model_at(server, api_key="b").complete(HELLO)
    assert not same.done()
    refused.cancel()
    assert (await same).text == "Hi."


class RunningOllama(Ollama):
    """Lists a model only once it is loaded. `loaded` is the context that it has then."""

    def __init__(self, context_tokens, loaded=None, listed_as=Ollama.model):
        self.context_tokens, self.loaded, self.listed_as = context_tokens, loaded, listed_as
        self.longest = 0

    def native(self, incoming):
        if incoming.path == "/api/generate":
            self.loaded = self.context_tokens
            return json_response({"model": incoming.json["model"], "done": True})
        ours = {"name": self.listed_as, "model": self.listed_as, "context_length": self.loaded}
        other = {"name": "other:latest", "model": "other:latest", "context_length": 999}
        return json_response({"models": [other, *[ours] * bool(self.loaded)]})

    def own_refusal(self, body):
        self.longest = max(self.longest, tokens_in([body["messages"], body.get("tools")]))
        return super().own_refusal(body)


@pytest.mark.parametrize("loaded", [None, 32768, 131072], ids=["no", "by us", "by another program"])
async def test_ollama_is_asked_for_its_context(loaded, serve, model_at):
    server = serve("Hi.", dialect=RunningOllama(32768, loaded))
    model = model_at(server, provider="ollama")
    assert (await model.complete(Request("", [UserText("word " * 8000)]))).text == "Hi."
    assert model.profile.context_tokens == 32768


async def test_ollama_lists_a_model_with_no_tag_as_the_latest(serve, model_at):
    server = serve("Hi.", dialect=RunningOllama(2048, listed_as="llama3:latest"))
    await (model := model_at(server, provider="ollama", model="llama3")).prepare()
    assert model.profile.context_tokens == 2048


@pytest.mark.parametrize(
    ("served", "setting", "holds"),
    [(2048, None, 2048), (8192, None, 8192), (65536, 3000, 3000), (3000, 65536, 3000)],
)
def test_a_small_context_gets_small_prompts_and_none_is_cut(world, served, setting, holds):
    world.model.dialect = ollama = RunningOllama(served)
    world.set(
        PLAINPLAN_PROVIDER="ollama", OPENAI_MODEL=ollama.model, PLAINPLAN_CONTEXT_TOKENS=setting
    )
    text = "\n\n".join(f"The ferry calls at pier {n} and waits for the tide." for n in range(900))
    serve_pages(world, [Page(f"Ferry {side}", f"{side} {text}") for side in ("north", "south")])
    world.script(planner=plan(search("s1", "ferry")))
    run = world.ask("Where does the ferry call?")
    assert run.result.text == "Here is the answer."
    assert ollama.longest < min(holds * 7 // 8, 2500)


def test_the_context_that_is_set_holds_where_ollama_does_not_say(world):
    world.model.dialect = ollama = RunningOllama(32768, listed_as="something else")
    world.set(
        PLAINPLAN_PROVIDER="ollama", OPENAI_MODEL=ollama.model, PLAINPLAN_CONTEXT_TOKENS=32768
    )
    world.script(react="Done.")
    assert world.ask("word " * 3900, mode="react").result.text == "Done."


async def test_a_table_of_figures_is_not_sent_to_be_cut(serve, model_at):
    server = serve("Hi.", dialect=RunningOllama(4096))
    with pytest.raises(ModelError) as raised:
        await model_at(server, provider="ollama").complete(Request("", [UserText("48213," * 1200)]))
    assert (raised.value.kind, server.prompts) == ("overflow", [])


async def test_a_reply_to_a_prompt_that_filled_the_context_is_not_used(serve, model_at, heard):
    full = stream(delta("stop", content="Hi."), {"usage": {"prompt_tokens": 4096}})
    model = model_at(serve(full, dialect=RunningOllama(4096)), provider="ollama")
    with pytest.raises(ModelError) as raised:
        await model.complete(HELLO, heard.listener)
    assert (raised.value.kind, heard.texts[-1]) == ("overflow", "")


@pytest.mark.parametrize(
    ("schema", "thought", "text"),
    [
        ({"type": "object"}, '{"fee": 9}', '{"fee": 9}'),
        ({"type": "object"}, 'Perhaps {"fee": 9}, or not.', ""),
        (None, '{"fee": 9}', ""),
    ],
)
async def test_json_that_lm_studio_files_as_thinking_is_the_reply(
    schema, thought, text, serve, model_at
):
    server = serve(stream(delta(reasoning_content=thought), delta("stop", content="")))
    request = Request("Help.", [UserText("Fee?")], schema=schema)
    assert (await model_at(server, provider="lmstudio").complete(request)).text == text


@pytest.mark.parametrize(("provider", "effort"), [("deepseek", "low"), ("qwen", None)])
def test_deepseek_thinks_little_as_reader_and_judge(world, provider, effort):
    world.model.dialect = DIALECTS[provider]
    world.set(PLAINPLAN_PROVIDER=provider, OPENAI_MODEL=DIALECTS[provider].model)
    serve_pages(world, [coast(["Brill"]), harbour("Brill", fee="3 euros", depth="4 m")])
    world.script(planner=PLAN, answer="Mooring at Brill is cheap, at 3 euros [2].")
    world.ask(GOAL)
    efforts = {role_of(p): p.body.get("reasoning_effort") for p in world.model.prompts}
    assert efforts == {"planner": None, "read": effort, "answer": None, "judge": effort}


@pytest.mark.parametrize(
    ("host", "provider"),
    [
        ("llm-7.ap-southeast-1.maas.aliyuncs.com", "qwen"),
        ("cn-hongkong.dashscope.aliyuncs.com", "qwen"),
        ("a.maas.aliyuncs.com.example.org", "custom"),
    ],
)
def test_qwen_is_known_in_every_region(host, provider):
    endpoint = endpoint_from(base_url=f"https://{host}/compatible-mode/v1", api_key="k")
    assert (endpoint.provider, endpoint.base_url) == (
        provider,
        f"https://{host}/compatible-mode/v1",
    )


async def test_geminis_daily_quota_is_named_with_the_model_that_lasts(serve, model_at):
    quota = {"quotaId": "GenerateRequestsPerDayPerProjectPerModel-FreeTier", "quotaValue": "20"}
    refusal = error("You exceeded your current quota.", 429, details=[{"violations": [quota]}])
    server = serve(refusal)
    with pytest.raises(ModelError, match=r"20 requests a day.*gemini-flash-lite-latest"):
        await model_at(server, provider="gemini", model="gemini-flash-latest").complete(HELLO)
    with pytest.raises(ModelError, match="20 requests a day") as raised:
        await model_at(server, provider="gemini", model="").complete(HELLO)
    assert json.loads(server.received[-1].body)["model"] == "gemini-flash-lite-latest"
    assert "flash-lite" not in raised.value.phrase.en


@pytest.mark.parametrize(
    ("platform", "fault", "advice"),
    [
        ("linux", "libgomp.so.1: cannot open shared object file", "install libgomp1"),
        ("win32", "DLL load failed while importing xllamacpp", "Visual C++"),
    ],
)
async def test_a_library_that_llama_cpp_lacks_is_named(
    platform, fault, advice, tmp_path, monkeypatch
):
    (tmp_path / "xllamacpp.py").write_text(f"raise ImportError({fault!r})")
    (file := tmp_path / "sound.gguf").touch()
    monkeypatch.setenv("PYTHONPATH", str(tmp_path))
    monkeypatch.syspath_prepend(tmp_path)
    system = SimpleNamespace(platform=platform, executable=sys.executable)
    monkeypatch.setattr("agent.models.builtin.sys", system)
    with pytest.raises(ModelError) as raised:
        await BuiltinModel(file).complete(HELLO)
    assert fault in raised.value.phrase.en
    assert advice in raised.value.phrase.en


@pytest.mark.skipif(sys.platform == "win32", reason="there the interpreter is copied")
def test_the_launcher_links_the_interpreter(tmp_path, monkeypatch):
    monkeypatch.setattr(start, "ENVIRONMENT", tmp_path)
    monkeypatch.setattr(start, "PROGRAMS", tmp_path / "bin")
    monkeypatch.setattr(start, "run", lambda *_: 0)
    monkeypatch.setattr(venv.EnvBuilder, "_setup_pip", lambda *_: None)
    assert start.install("")
    assert (tmp_path / "bin/python").is_symlink()


def test_community_cloud_is_asked_for_no_system_package():
    assert not (ROOT / "packages.txt").exists()
