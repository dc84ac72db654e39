"""Lays the replanner's steps over the plan. Work that has begun is never changed or lost."""

from collections.abc import Sequence
from dataclasses import dataclass

from agent.records.plan import PlanStep, fresh_id
from agent.records.run import Run, Step


@dataclass(frozen=True)
class Merged:
    kept: list[PlanStep]  # begun, ended, or skipped for good
    to_run: list[PlanStep]


def used_ids(run: Run) -> set[str]:
    return {step.id for revision in run.revisions for step in revision.steps}


def merge(run: Run, proposed: Sequence[PlanStep]) -> Merged:
    fixed = {s.id: s for s in run.research if s.started or s.skip_cause in ("user", "limit")}
    taken = used_ids(run) | {step.id for step in proposed}
    new_ids: dict[str, str] = {}
    to_run: list[PlanStep] = []
    for step in proposed:
        old = fixed.get(step.id)
        if old and old.status != "failed" and _is_echo(step, old):
            continue
        twins = [s for s in fixed.values() if does_the_same(step, s.plan)]
        sound = next((twin for twin in twins if twin.status != "failed"), None)
        # A failed action gets one more try, not two; and none if it worked but held nothing.
        if sound or len(twins) > 1 or any(twin.calls and twin.calls[0].found for twin in twins):
            new_ids[step.id] = (sound or twins[0]).id
            continue
        if double := next((s for s in to_run if does_the_same(step, s)), None):
            new_ids[step.id] = double.id
            continue
        if old:
            new_ids[step.id] = fresh_id(taken)
            taken.add(new_ids[step.id])
        failed = [s.id for s in (old, *twins) if s and s.status == "failed"]
        update = {
            "id": new_ids.get(step.id, step.id),
            "replaces": step.replaces if step.replaces in run.steps else next(iter(failed), None),
        }
        to_run.append(step.model_copy(update=update))
    new_ids |= {
        step.replaces: step.id for step in to_run if step.replaces in fixed and step.replaces
    }
    listed = {step.id for step in to_run}
    kept = [s for s in run.research if s.id not in listed and (s.id in fixed or s.settled)]
    dead = {step.id for step in kept if step.status in ("failed", "skipped")}
    to_run = [_freed(_pointed(step, new_ids), dead) for step in to_run]
    present = listed | {step.id for step in kept}
    return Merged([_within(step.plan, present) for step in kept], to_run)


def does_the_same(step: PlanStep, other: PlanStep) -> bool:
    """Reading the same results for something else is new work."""
    finds_more = bool(other.find) and not set(step.find) <= set(other.find)
    same_action = bool(step.action and step.action.same_as(other.action))
    return same_action and step.for_each == other.for_each and not finds_more


def _is_echo(step: PlanStep, old: Step) -> bool:
    if step.action is None:
        return step.title in (old.plan.title, old.title)
    done = [old.plan.action, *(call.action for call in old.calls)]
    return any(map(step.action.same_as, done))


def _pointed(step: PlanStep, new_ids: dict[str, str]) -> PlanStep:
    return step.rewired({old: new for old, new in new_ids.items() if new != step.id})


def _freed(step: PlanStep, dead: set[str]) -> PlanStep:
    """Listing a step means that it should run, so it waits for no dead step that it can spare."""
    spared = dead - set(step.inputs)
    return step.model_copy(update={"depends_on": [d for d in step.depends_on if d not in spared]})


def _within(step: PlanStep, present: set[str]) -> PlanStep:
    return step.model_copy(update={"depends_on": [d for d in step.depends_on if d in present]})
