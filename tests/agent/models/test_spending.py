"""The spending cap, against a provider that keeps its own bill."""

import json
import time

import pytest

from agent.records.plan import PlanStep
from tests.support.dialects import Provider, delta, stream
from tests.support.harbours import GOAL, PLAN, coast, harbour, serve
from tests.support.script import plan, role_of, search
from tests.support.web import Page


class Billing(Provider):
    """Charges `fee` a request, and dollars a million tokens. `wordy` readers use all their room."""

    def __init__(self, model="scripted", fee=0, rates=(0, 0), wordy=False):
        self.model, self.fee, self.rates, self.wordy = model, fee, rates, wordy
        self.charges = []

    def response(self, say, body):
        time.sleep(0.02)  # so that calls overlap
        read = len(json.dumps(body["messages"])) // 4
        limit = body.get("max_tokens") or body["max_completion_tokens"]
        is_a_row = "Task: Look up Port" in body["messages"][-1]["content"]
        written = limit if self.wordy and is_a_row else len(say.text) // 4
        cost = self.fee + (read * self.rates[0] + written * self.rates[1]) / 1e6
        self.charges.append(cost)
        usage = {"prompt_tokens": read, "completion_tokens": written}
        stated = {"cost": cost} if self.model == "scripted" else {}
        return stream(delta("stop", content=say.text), {"usage": usage | stated})


def twenty_five_readers(world, billing, cap):
    names = [f"Port{number}" for number in range(25)]
    serve(world, [coast(names), *(harbour(n, fee="3 euros", depth="4 m") for n in names)])
    world.model.dialect = billing
    world.set(PLAINPLAN_MAX_COST=cap, OPENAI_MODEL=billing.model)
    if billing.model != "scripted":
        world.set(PLAINPLAN_PROVIDER="openai")
    world.script(planner=PLAN)
    return world.ask(GOAL)


@pytest.mark.parametrize(
    "terms",
    [
        {"fee": 0.1},
        {"fee": 0.03},
        {"rates": (10, 50), "wordy": True},
        {"rates": (30, 60)},
        {"model": "gpt-4o", "rates": (2.5, 10), "wordy": True},
    ],
    ids=str,
)
def test_readers_started_together_stay_under_the_cap_and_leave_an_answer(world, terms):
    run = twenty_five_readers(world, billing := Billing(**terms), 0.30)
    assert 0.15 < sum(billing.charges) <= 0.30 + 1e-9
    assert run.usage.cost == pytest.approx(sum(billing.charges))
    assert run.usage.model_calls == len(billing.charges)
    assert run.result.text.startswith("Here is the answer")
    assert "spending cap" in run.answer


@pytest.mark.parametrize(
    ("terms", "cap"),
    [
        ({"fee": 0.01}, 0.30),
        ({"rates": (3, 15)}, 0.15),
        ({"model": "gpt-4o", "rates": (2.5, 10)}, 0.1),
    ],
    ids=str,
)
def test_no_reader_is_refused_while_there_is_really_room(world, terms, cap):
    run = twenty_five_readers(world, billing := Billing(**terms), cap)
    assert (run.status, len(world.prompts("read"))) == ("answered", 26)
    assert sum(billing.charges) <= cap + 1e-9


def test_a_price_is_learned_from_one_call_before_others_start(world):
    world.model.dialect = billing = Billing(fee=0.1)
    world.set(PLAINPLAN_MAX_COST=0.30)
    world.script(step="Done.")
    run = world.ask(plan=[PlanStep(id=f"s{n}", title=f"Think of {n}") for n in range(1, 9)])
    assert sum(billing.charges) <= 0.30 + 1e-9
    assert (role_of(world.model.prompts[0]), run.result.text) == ("step", "Here is the answer.")


@pytest.mark.parametrize(("rates", "is_answered"), [((10, 50), False), ((0.1, 0.4), True)])
def test_the_first_request_to_an_unlisted_model_keeps_a_low_cap(world, rates, is_answered):
    world.model.dialect = billing = Billing(rates=rates)
    world.set(PLAINPLAN_MAX_COST=0.01)
    world.script(planner=plan(search("s1", "ferry")))
    run = world.ask("What does the ferry cost?")
    assert sum(billing.charges) <= 0.01
    assert (run.status == "answered") == is_answered
    if is_answered:
        assert run.usage.cost == pytest.approx(sum(billing.charges))
    else:
        assert "spending cap" in run.failure.en


def test_an_answer_that_is_too_dear_is_written_from_less_evidence(world):
    world.model.dialect = billing = Billing("gpt-4o", rates=(2.5, 10))
    world.set(PLAINPLAN_MAX_COST=0.026, PLAINPLAN_PROVIDER="openai", OPENAI_MODEL="gpt-4o")
    text = "\n\n".join(f"The ferry calls at pier {n} and waits for the tide." for n in range(900))
    serve(world, [Page("Ferry piers", text)])
    world.script(planner=plan(search("s1", "ferry")))
    run = world.ask("Where does the ferry call?")
    assert run.result.text == "Here is the answer."
    assert "pier" in world.last_prompt.text
    assert sum(billing.charges) <= 0.026
