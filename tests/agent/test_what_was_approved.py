"""In any order of edits, corrections, stops and outages, a comparison ends as it was asked for."""

import asyncio
import random
import re
import threading
import time
from collections import Counter

import pytest

from agent.account import Ask
from agent.export.revisions import revision_cards
from agent.planning import editing
from agent.planning.merging import used_ids
from agent.records import commands as c
from agent.records.failures import may_try_again
from agent.records.plan import fresh_id
from agent.records.tables import tables_of
from agent.records.values import item_of
from tests.support.loopback import Response
from tests.support.model_server import Say
from tests.support.script import finding, noting, own_step, plan, revision, role_of, step, turns
from tests.support.world import eventually
from tools.contract import Document, Observation, ToolError, tool

FIRST = ["Brill", "Corve", "Dunmere"]
FEES = {name: f"{n} euros" for n, name in enumerate([*FIRST, "Elm", "Fen", "Gale"], 2)}
DOWN = Response("Down", 503)


def look_up(id_, name, for_each=None):
    return finding(step(id_, f"Look up {name}", "visit", name=name), "fee", for_each=for_each)


PLANS = [
    [look_up("s1", "{item}", FIRST)],
    [look_up(f"s{n}", name) for n, name in enumerate(FIRST, 1)],
    [finding(step("s1", "List", "visit", name="coast"), "harbour"), look_up("s2", "{item}", "s1")],
]


class Visit:
    """One person and one run. `wanted` is what they have asked for so far."""

    def __init__(self, world, seed):
        self.chance, self.wanted, self.ever = random.Random(seed), set(FIRST), list(FIRST)
        self.down, self.permits, self.never = set(), threading.Semaphore(0), set()

        @tool(en="Visiting {name}", zh="查看 {name}", read_only=True)
        async def visit(name: str) -> Observation:
            """Read about a harbour."""
            while not self.permits.acquire(blocking=False):  # noqa: ASYNC110
                await asyncio.sleep(0.005)
            if "tool" in self.down:
                raise ToolError("Too many requests.")
            listing = " ".join(f"One harbour is {one}." for one in FIRST)
            text = f"The fee of {name} is {FEES[name]}." if name in FEES else listing
            return Observation(
                documents=[Document(url=f"https://{name}.test/", title=name, text=text)]
            )

        def visiting(prompt):
            return Say("", [("visit", {"name": own_step(prompt).split()[-1]})])

        world.script(
            planner=plan(*PLANS[seed % len(PLANS)]),
            replanner=lambda prompt: DOWN if "replanner" in self.down else self.revise(prompt),
            read=lambda prompt: DOWN if "reader" in self.down else noting(prompt),
            step=turns(visiting, "Done."),
        )
        world.model.script = self.with_writer(world.model.script)
        self.account = world.engine(visit).account()
        self.id = self.account.start(Ask("Compare the harbours", review=True))
        self.account.wait(self.id)

    def with_writer(self, script):
        """The writer takes what there is, so that only the user and failures change the plan."""

        def reply(prompt):
            if role_of(prompt) != "answer":
                return script(prompt)
            return DOWN if "writer" in self.down else "See the table."

        return reply

    def revise(self, prompt):
        """It names what the user said, but also lists again all that it has ever heard of."""
        said = re.findall(r"The user then added: (Leave out|Add) (\w+)", prompt.text)
        last = {name: verb for verb, name in said[self.run.messages_seen :]}
        if not last:
            return {"finished": False}
        added = [name for name, verb in last.items() if verb == "Add"]
        every = [*FIRST, *(name for verb, name in said if verb == "Add")]
        every = [name for name in dict.fromkeys(every) if name in added or self.has_begun(name)]
        id_ = re.search(r"ids from (s\d+)", prompt.text)[1]
        listed = [look_up(id_, "{item}", every)] if every else []
        return revision("As you say.", *listed) | {"leave_out": [*last.keys() - added]}

    def has_begun(self, name):
        steps = self.run.steps.values()
        return any(
            s.status == "done" and item_of(self.run, s) == name and not s.turns for s in steps
        )

    @property
    def run(self):
        return self.account.run(self.id)

    def send(self, command):
        self.account.send(self.id, command)
        eventually(lambda: not self.account.queued(self.id))

    def draft(self):
        """The plan in the editor, if that is what the page shows."""
        is_shown = self.run.in_review and self.account.wait(self.id).status == "waiting"
        return c.plan_draft(self.run) if is_shown else []

    def new_name(self):
        if name := next((name for name in FEES if name not in self.ever), None):
            self.ever.append(name)
            self.wanted.add(name)
        return name

    def unwanted_name(self):
        if len(self.wanted) > 2:
            self.wanted.remove(name := self.chance.choice(sorted(self.wanted)))
            if self.run.in_review:
                self.never.add(name)
            return name
        return None

    def approve(self):
        if self.draft():
            self.send(c.Approve())

    def reword(self):
        if rows := list(filter(editing.fills_a_table, draft := self.draft())):
            row = self.chance.choice(rows)
            title = f"Ask about {row.item or '…'}"
            self.send(c.DraftPlan(steps=editing.retitled(self.run.plan, draft, row.id, title)))

    def add(self):
        if (draft := self.draft()) and (name := self.new_name()):
            id_ = fresh_id(used_ids(self.run) | {step.id for step in draft})
            if not any(editing.fills_a_table(s) and not s.list_step for s in draft):
                steps = editing.reworded(editing.added(draft, id_), {id_: name})
                steps = editing.as_row(steps, id_, True)
            else:
                row = next(s for s in draft if editing.fills_a_table(s) and not s.list_step)
                names = [*editing.items_in(draft, row), name]
                steps = editing.with_items(draft, row.id, names, used_ids(self.run))
            self.send(c.DraftPlan(steps=steps))

    def remove(self):
        if (draft := self.draft()) and (name := self.unwanted_name()):
            row = next((s for s in draft if name in editing.items_in(draft, s)), None)
            if row and row.for_each and row.wanted(row.for_each) == [name]:
                steps = editing.removed(draft, row.id)
            elif row and not row.list_step:
                names = [other for other in editing.items_in(draft, row) if other != name]
                steps = editing.with_items(draft, row.id, names, used_ids(self.run))
            elif row:
                steps = editing.removed(draft, next(s.id for s in draft if s.item == name))
            else:
                row = next(s for s in draft if s.list_step)
                steps = editing.leaving_out(draft, row.id, [*row.without, name])
            self.send(c.DraftPlan(steps=steps))

    def correct(self):
        verb, pick = self.chance.choice([("Add", self.new_name), ("Leave out", self.unwanted_name)])
        if name := pick():
            self.send(c.Steer(text=f"{verb} {name}"))

    def stop(self):
        self.send(c.Stop())

    def fail(self):
        self.down ^= {self.chance.choice(["replanner", "replanner", "reader", "tool", "writer"])}

    def carry_on(self):
        self.send(c.TryAgain() if may_try_again(self.run) else c.Resume())

    def let_one_finish(self):
        self.permits.release()
        time.sleep(0.1)  # whether or not it has finished by then, the same must hold

    def act_at_random(self):
        edits = [self.reword, self.add, self.remove]
        others = [self.correct, self.stop, self.fail, self.carry_on]
        later = [*others, self.correct, self.approve, self.let_one_finish, self.let_one_finish]
        before = self.chance.choices([*edits, *edits, *others], k=self.chance.randrange(6))
        for action in [*before, self.approve, *self.chance.choices(later, k=10)]:
            action()

    def finish(self):
        self.permits.release(100)
        self.account.wait(self.id)
        self.down.clear()
        for _ in range(6):
            if (run := self.account.wait(self.id)).is_answered and not may_try_again(run):
                return run
            self.approve() if self.draft() else self.carry_on()
        raise AssertionError(f"the run never ends: {run.status}, {run.failure}")


@pytest.mark.parametrize("seed", range(9))
def test_what_ran_is_what_was_approved_once_and_the_table_has_what_was_asked_for(world, seed):
    world.set(PLAINPLAN_CHECK="off", PLAINPLAN_MAX_MODEL_CALLS=200)
    visit = Visit(world, seed)
    visit.act_at_random()
    run = visit.finish()

    approval = next(n for n, event in enumerate(run.events) if event.type == "plan_approved")
    assert not any(event.type == "step_started" for event in run.events[:approval])
    shown = Counter(step.worded() for step in run.approved_plan)
    for revision_, card in zip(run.revisions, revision_cards(run, "en"), strict=True):
        if run.events.index(revision_) > approval:
            assert card.reason.startswith("You said") and card.changes
            shown.update(change.title for change in card.changes if change.kind == "added")
            shown.subtract(change.title for change in card.changes if change.kind == "dropped")
    assert Counter(s.plan.worded() for s in run.planned if s.status == "done") == +shown

    done = set()
    for event in run.events:
        if event.type == "step_started":
            assert event.step_id not in done
        elif event.type == "step_done" and not run.steps[event.step_id].children:
            done.add(event.step_id)
    visited = [item_of(run, run.steps[id_]) for id_ in done]
    assert len(visited) == len(set(visited))
    assert visit.never.isdisjoint(call.action.words for call in run.calls.values())

    [table] = tables_of(run)
    fees = {row.item: row.cells[0] and row.cells[0].finding.value for row in table.rows}
    assert fees == {name: FEES[name] for name in visit.wanted}
