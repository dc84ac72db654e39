"""Holds a revision to what the user decided, whatever the model wrote."""

from collections.abc import Sequence
from typing import NamedTuple

from agent.records.decisions import is_the_same, own_steps, removals, subject_of
from agent.records.plan import PlanStep
from agent.records.run import Run
from language.phrase import Phrase
from language.terms import terms

YOURS_STAYS = Phrase(
    en="“{title}” is your own step, so it stays as you wrote it.",
    zh="“{title}”是你自己写的步骤，所以保持不变。",
)
STAYS_OUT = Phrase(
    en="You removed “{title}”, so it stays out.", zh="你去掉了“{title}”，所以不再加入。"
)


class Bound(NamedTuple):
    steps: list[PlanStep]
    remarks: list[Phrase]  # where the model was overruled


def bind(run: Run, proposed: Sequence[PlanStep], said: Sequence[str]) -> Bound:
    """Put back the user's own steps, unless they have just spoken of them."""
    mentioned, mine = set(terms(" ".join(said))), own_steps(run)
    waiting = (s.plan for s in run.research if s.id in mine and not (s.started or s.settled))
    own = [step for step in waiting if not mentioned & subject_of(step, run.plan)]
    needed = {step.id: step for step in own} | {
        need.id: need.plan
        for step in own
        for need in run.ancestors(run.steps[step.id])
        if not (need.started or need.settled) and (not said or need.id in step.inputs)
    }
    listed = {step.id: step for step in proposed}
    overruled = [s for s in own if s.id not in listed or listed[s.id].title != s.title]
    kept = {id_: step for id_, step in needed.items() if id_ in mine or id_ not in listed}
    present = {*listed, *kept, *(step.id for step in run.planned if step.started or step.settled)}
    steps = [kept.get(step.id, step) for step in proposed]
    steps += [step for step in run.plan if step.id in kept and step.id not in listed]
    steps = [_waiting_for(step, present) if step.id in kept else step for step in steps]
    remarks = [YOURS_STAYS.fill(title=step.worded()) for step in overruled]
    if run.in_review and (unwanted := ruled_out(run, steps, said)):
        remarks += [STAYS_OUT.fill(title=step.worded()) for step in unwanted]
        present -= {step.id for step in unwanted}
        steps = [_waiting_for(step, present) for step in steps if step not in unwanted]
    return Bound(steps, remarks)


def ruled_out(run: Run, steps: Sequence[PlanStep], said: Sequence[str]) -> list[PlanStep]:
    """Return the steps that would do what the user removed.

    Words can undo words. They undo an edit only in review, where the user sees the result first.
    """
    standing = [
        removal
        for removal in removals(run)
        if not ((removal.how == "said" or run.in_review) and removal.is_named_in(said))
    ]
    wanted = [step.plan for step in run.planned if step.skip_cause != "user"]
    new = (step for step in steps if not any(is_the_same(step, old) for old in wanted))
    return [step for step in new if any(removal.covers(step) for removal in standing)]


def _waiting_for(step: PlanStep, present: set[str]) -> PlanStep:
    return step.model_copy(update={"depends_on": [d for d in step.depends_on if d in present]})
