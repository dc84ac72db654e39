"""Whole runs against each provider's rules, and through a storm of faults."""

import json
import random
from functools import partial

import pytest

from agent.account import Ask
from agent.export.html import run_page
from agent.export.report import to_json
from agent.models.retrying import RetryPolicy
from agent.runtime.services import Services
from tests.support.dialects import DIALECTS
from tests.support.loopback import RESET, Response, json_response
from tests.support.model_server import Say
from tests.support.script import plan, script, search
from tests.support.stories import MODES, RIVER, river_story
from tools.search.chain import SearchChain


@pytest.mark.parametrize("mode", MODES)
@pytest.mark.parametrize("name", DIALECTS)
def test_a_whole_run_keeps_each_providers_rules(world, name, mode):
    dialect = world.model.dialect = DIALECTS[name]
    world.set(PLAINPLAN_PROVIDER=dialect.provider, OPENAI_MODEL=dialect.model)
    world.script(**river_story())
    run = world.ask(RIVER, mode)
    assert run.status == "answered"
    assert run.answer.startswith("The river Anner flows through Pellmouth [")


def test_thinking_shows_in_the_trace_and_never_in_the_answer(world):
    world.script(planner=plan(kind="chat"), answer="<think>They said hello.</think>Hello!")
    run = world.ask("hi")
    assert run.answer == "Hello!"
    assert [e.thinking for e in run.events if e.type == "model_called"][-1] == "They said hello."


def test_a_wait_for_a_busy_model_is_told(world):
    busy = json_response({"error": {"message": "slow down"}}, 429, **{"Retry-After": "2"})
    world.script(planner=[busy, plan()])
    run = world.ask()
    assert run.status == "answered"
    [told] = [e.reason.en for e in run.events if e.type == "delayed"]
    assert told.endswith("is getting too many requests. Trying again in 2 s.")


def test_a_key_that_the_provider_echoes_is_kept_nowhere(world):
    key = world.values["OPENAI_API_KEY"]
    world.script(planner=json_response({"error": {"message": f"Incorrect API key: {key}"}}, 401))
    run = world.ask()
    assert (run.status, len(world.model.prompts)) == ("failed", 1)
    assert key not in to_json(run) + run_page(run, "en")
    assert not [f for f in world.home.rglob("*") if f.is_file() and key.encode() in f.read_bytes()]


@pytest.mark.slow
def test_runs_end_with_answers_through_random_faults(world):
    """A fifth of model calls and 30% of searches fail. Fates are seeded by request and attempt."""
    attempts, injected = {}, []

    def fault(server, request, share):
        attempts[request] = attempts.get(request, 0) + 1
        chance = random.Random(f"{request} {attempts[request]}")
        if chance.random() >= share:
            return None
        injected.append(kind := chance.choice(["429", "500", "reset", "stall", "cut"]))
        if kind == "stall":
            server.stall(5)
        if kind == "cut":
            half = 'data: {"choices": [{"index": 0, "delta": {"content": "The ri"}}]}\n\n'
            return Response(half, kind="text/event-stream")
        return RESET if kind in ("reset", "stall") else json_response({"error": "no"}, int(kind))

    def number(prompt):
        return prompt.text.rpartition("Question: ")[2].split()[0]

    def react(prompt):
        return "The Anner." if prompt.turn else Say("", [("web_search", {"query": query(prompt)})])

    def query(prompt):
        return f"river {number(prompt)}"

    story = script(
        planner=lambda p: plan(search("s1", query(p))), step=react, react=react, answer="The Anner."
    )
    world.model.script = lambda p: (
        fault(world.model, json.dumps([number(p), p.turn, p.text[:30]]), 0.2) or story(p)
    )
    world.web.search = lambda words: fault(world.web, words, 0.3) or world.web.rank(words)
    world.set(PLAINPLAN_MAX_RUNS_AT_ONCE=20)
    retries = RetryPolicy(backoff=0.01, first_token=0.5, stall=0.5)
    chain = partial(SearchChain, timeout=3, backoff=(0.01,) * 3)
    account = world.engine(services=Services(retries, chain)).account()
    started = [account.start(Ask(f"q{n} which river?", MODES[n % 3])) for n in range(100)]
    runs = [account.wait(run_id) for run_id in started]
    assert set(injected) == {"429", "500", "reset", "stall", "cut"}
    assert all(run.ended and "fault of its own" not in str(run.failure) for run in runs)
    answered = sum(run.status == "answered" and run.answer.startswith("The Anner") for run in runs)
    print(f"{answered} of 100 answered in full, through {len(injected)} faults")
    assert answered >= 95
