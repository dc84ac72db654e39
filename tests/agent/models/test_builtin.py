import asyncio
import subprocess
import sys
from contextlib import aclosing

import httpx2
import pytest

from agent.models import builtin
from agent.models.builtin import BuiltinModel, builtin_available
from agent.models.contract import Listener, ModelError, Request, UserText
from agent.models.lenient_json import read_json
from tests.support.datasets import ROOT
from tests.support.tiny_model import tiny_model

pytestmark = pytest.mark.skipif(not builtin_available(), reason="the 'local' extra is absent")

STORY = [UserText("Write a very long story.")]
BRIEF = Request("You help.", STORY, max_tokens=4)
NUMBERS = {"type": "array", "items": {"type": "integer"}, "minItems": 1500}
ENDLESS = Request("Count.", STORY, schema=NUMBERS, max_tokens=8000)


@pytest.fixture
async def model():
    async with aclosing(BuiltinModel(tiny_model())) as model:
        yield model


async def test_it_answers_from_its_prompt_at_no_cost(model, heard):
    question = UserText("What is the capital of France?")
    reply = await model.complete(Request("You help.", [question], max_tokens=12), heard.listener)
    assert "Paris" in reply.text
    assert heard.texts[-1] == reply.text
    assert reply.usage.cost == 0 < reply.usage.input_tokens


async def test_a_schema_holds_even_a_weak_model_to_its_shape(model):
    schema = {"type": "object", "properties": {"ok": {"type": "boolean"}}, "required": ["ok"]}
    schema["additionalProperties"] = False
    reply = await model.complete(Request("Reply in JSON.", STORY, schema=schema, max_tokens=40))
    assert read_json(reply.text) in ({"ok": True}, {"ok": False})


async def test_a_model_whose_template_has_no_tools_is_told_of_them(model, tools):
    plain = await model.complete(BRIEF)
    told = await model.complete(Request("You help.", STORY, tools, max_tokens=4))
    assert told.usage.input_tokens > plain.usage.input_tokens + 50


async def test_calls_take_turns_and_a_cancelled_one_gives_way(model):
    started = asyncio.Event()
    first = asyncio.create_task(model.complete(ENDLESS, Listener(lambda _: started.set())))
    await started.wait()
    queued = asyncio.gather(model.complete(BRIEF), model.complete(BRIEF))
    first.cancel()
    replies = await asyncio.wait_for(queued, 40)  # the long reply would take minutes
    assert [(reply.cut, reply.usage.output_tokens) for reply in replies] == [(True, 4)] * 2


async def test_too_long_a_prompt_is_an_overflow(model):
    with pytest.raises(ModelError) as raised:
        await model.complete(Request("You help.", [UserText("word " * 9000)]))
    assert (raised.value.kind, model.profile.context_tokens) == ("overflow", 8192)


async def test_other_programs_on_the_computer_cannot_use_it(model):
    await model.complete(BRIEF)
    address = builtin._loaded[0].endpoint.base_url
    async with httpx2.AsyncClient() as stranger:
        response = await stranger.post(f"{address}/chat/completions", json={})
    assert address.startswith("http://127.0.0.1:")
    assert response.status_code == 401


async def test_a_crash_is_explained_and_the_model_is_loaded_again(model):
    with pytest.raises(ModelError, match="built-in model stopped"):
        await model.complete(ENDLESS, Listener(lambda _: builtin._loaded[0].process.kill()))
    assert (await model.complete(BRIEF)).text


@pytest.mark.parametrize("kept", [None, 0, 3_000_000], ids=["missing", "empty", "cut short"])
async def test_a_bad_file_is_a_wrong_setting(kept, tmp_path):
    file = tmp_path / "模型.gguf"
    if kept is not None:
        with tiny_model().open("rb") as whole:
            file.write_bytes(whole.read(kept))
    with pytest.raises(ModelError, match=r"模型\.gguf") as raised:
        await BuiltinModel(file).complete(BRIEF)
    assert raised.value.kind == "setting"


def test_a_program_that_uses_it_prints_nothing_else_and_exits_cleanly():
    program = (
        "import asyncio, pathlib, sys\n"
        "from agent.models import builtin\n"
        "from agent.runtime import checkups\n"
        "model = builtin.BuiltinModel(pathlib.Path(sys.argv[1]))\n"
        "print(asyncio.run(checkups.check_model(model)).ok)"
    )
    command = [sys.executable, "-c", program, tiny_model()]
    done = subprocess.run(command, cwd=ROOT, capture_output=True, text=True)
    assert (done.returncode, done.stdout, done.stderr) == (0, "True\n", "")
