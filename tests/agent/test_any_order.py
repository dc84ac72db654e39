"""Whatever the user does, in whatever order: no work is done twice, and no word is lost."""

import asyncio
import re
import threading
from collections import Counter

import pytest
from hypothesis import HealthCheck, Phase, settings
from hypothesis import strategies as st
from hypothesis.stateful import (
    RuleBasedStateMachine,
    initialize,
    invariant,
    precondition,
    rule,
    run_state_machine_as_test,
)

from agent.account import Ask
from agent.engine import Engine
from agent.planning import editing
from agent.records import commands as c
from agent.settings.typed import parse_settings
from tests.support.model_server import Say
from tests.support.script import own_step, plan, revision, step
from tests.support.stories import MODES
from tests.support.world import eventually
from tools.contract import Observation, tool

JOBS = {"apples": [], "boats": ["apples"], "cider": ["boats"], "ducks": []}
QUESTION = {"question": "Which day?"}


def job(name, id_=None, after=()):
    return step(id_ or name, f"Fetch {name}", "fetch", after, name=name)


def skipped_in(text):
    return re.findall(r"skip (\w+) #", text)


def forgetful_replanner(prompt):
    """It obeys only the newest correction, and wants back all else that is not in the plan."""
    unwanted = skipped_in(prompt.text) if "still needs" not in prompt.text else []
    unheard = unwanted[len(unwanted) - forgetful_replanner.pending_messages() :]
    first = int(re.search(r"ids from s(\d+)", prompt.text)[1])
    listed = {name: id_ for id_, name in re.findall(r"Step (\w+) .*: Fetch (\w+)", prompt.text)}
    steps = [
        job(n, listed.get(n, f"s{first + at}")) for at, n in enumerate(JOBS) if n not in unheard
    ]
    return revision("As before.", *steps) | {"drop": [listed[n] for n in unheard if n in listed]}


def open_step(prompt):
    name = own_step(prompt).split()[-1]
    if prompt.turn or name in skipped_in(prompt.text):
        return "Done."
    return Say("", [("fetch", {"name": name}) if name in JOBS else ("ask_user", QUESTION)])


def loop(prompt):
    if "the user replied" not in prompt.text:
        return Say("", [("ask_user", QUESTION)])
    left = [n for n in JOBS if f"Got {n}" not in prompt.text and n not in skipped_in(prompt.text)]
    return Say("", [("fetch", {"name": left[0]})]) if left else "Done."


class Chat(RuleBasedStateMachine):
    def __init__(self, world, mode):
        super().__init__()
        self.world, self.mode, self.said, self.removed = world, mode, [], set()
        self.permits = threading.Semaphore(0)

        @tool(en="Fetching {name}", zh="获取 {name}")
        async def fetch(name: str) -> Observation:
            """Fetch a thing."""
            while not self.permits.acquire(blocking=False):  # noqa: ASYNC110
                await asyncio.sleep(0.005)
            return Observation(text=f"Got {name}")

        self.tools = [fetch]
        self.engine = Engine(parse_settings(world.values), self.tools)
        forgetful_replanner.pending_messages = lambda: len(self.run.pending_messages)
        steps = [job(name, after=after) for name, after in JOBS.items()]
        world.script(
            planner=plan(*steps, step("ask", "Ask the day", "ask_user", **QUESTION)),
            replanner=forgetful_replanner,
            step=open_step,
            react=loop,
        )

    @property
    def account(self):
        return self.engine.account()

    @property
    def run(self):
        return self.account.run(self.run_id)

    def send(self, command):
        self.account.send(self.run_id, command)
        eventually(lambda: not self.account.queued(self.run_id))

    def say(self, text):
        """Not waited for, so that the next thing done may overtake it."""
        self.said.append(text := f"{text} #{len(self.said)}")
        asking = self.run.asking if text.startswith("Sunday") else []
        reply = c.Respond(call_id=asking[0].id, text=text) if asking else c.Steer(text=text)
        self.account.send(self.run_id, reply)

    @initialize(review=st.booleans())
    def begin(self, review):
        self.run_id = self.account.start(Ask("Fetch it all", self.mode, review=review))
        eventually(lambda: self.run.calls or self.run.status == "waiting")

    @precondition(lambda self: self.mode != "react")
    @rule(name=st.sampled_from(list(JOBS)))
    def edit(self, name):
        if self.run.in_review and self.account.wait(self.run_id).status == "waiting":
            draft = c.plan_draft(self.run)
            for gone in (one for one in draft if name in one.title and len(draft) > 1):
                self.send(c.DraftPlan(steps=editing.removed(draft, gone.id)))
                self.removed.add(name)

    @rule(name=st.sampled_from(list(JOBS)))
    def correct(self, name):
        self.say(f"skip {name}")

    @rule()
    def reply(self):
        self.say("Sunday")

    @rule()
    def stop(self):
        self.send(c.Stop())

    @rule()
    def carry_on(self):
        self.send(c.Approve() if self.run.in_review else c.Resume())

    @rule()
    def let_one_finish(self):
        self.permits.release()

    @rule()
    def restart(self):
        self.engine.close()
        self.engine = Engine(parse_settings(self.world.values), self.tools)

    @invariant()
    def no_finished_step_runs_twice_and_no_removed_step_runs(self):
        run, done, unwanted = self.run, set(), set(self.removed)
        for event in run.events:
            if event.type == "step_done" and run.has_plan:
                done.add(event.step_id)
            elif event.type == "step_started":
                assert event.step_id not in done
                assert run.steps[event.step_id].title.split()[-1] not in unwanted
            elif event.type == "turn_taken":
                assert unwanted.isdisjoint(call.arguments.get("name") for call in event.reply.calls)
            elif event.type == "user_spoke":
                unwanted.update(skipped_in(event.text))
        assert (
            max(Counter(r.text for r in run.results() if "Got" in r.text).values(), default=0) < 2
        )

    def teardown(self):
        try:
            self.permits.release(100)
            self.carry_on()
            for _ in range(5):
                if (run := self.account.wait(self.run_id)).ended:
                    break
                self.reply() if run.asking else self.carry_on()
            assert run.is_answered
            assert run.added == self.said
            assert all(text in self.world.last_prompt.text for text in run.messages)
            self.no_finished_step_runs_twice_and_no_removed_step_runs()
        finally:
            self.engine.close()


@pytest.mark.slow
@pytest.mark.parametrize("mode", MODES)
def test_edits_corrections_stops_replies_and_restarts_in_any_order(world, mode):
    world.set(PLAINPLAN_CHECK="off", PLAINPLAN_MAX_MODEL_CALLS=200)
    chosen = settings(
        max_examples=12,
        stateful_step_count=10,
        suppress_health_check=list(HealthCheck),
        phases=[Phase.generate],
    )
    run_state_machine_as_test(lambda: Chat(world, mode), settings=chosen)
