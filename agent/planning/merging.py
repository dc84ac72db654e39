"""Lays the replanner's steps over the plan. Work that has begun is never changed or lost."""

from collections.abc import Mapping, Sequence

from agent.records.plan import ITEM, Action, PlanStep, fresh_id
from agent.records.run import Run, Step
from tools.contract import Tool

Tools = Mapping[str, Tool]


def used_ids(run: Run) -> set[str]:
    return {step.id for revision in run.revisions for step in revision.steps}


def merge(
    run: Run, proposed: Sequence[PlanStep], tools: Tools
) -> tuple[list[PlanStep], list[PlanStep]]:
    """Return the steps that are kept, as they have begun or ended, and those that are to run."""
    fixed = {s.id: s for s in run.research if s.started or s.skip_cause in ("user", "limit")}
    taken = used_ids(run) | {step.id for step in proposed}
    new_ids: dict[str, str] = {}
    to_run: list[PlanStep] = []
    added: list[PlanStep] = []  # under the ids that they were proposed with
    begun = [one for step in fixed.values() for one in (step, *run.children(step))]
    for listed_step in proposed:
        old, step = fixed.get(listed_step.id), _with_new_items(listed_step, begun)
        if not old and listed_step in run.plan and not run.steps[step.id].settled:
            to_run.append(listed_step)
            continue
        is_new = any(_builds_on(listed_step, other, tools) for other in added)
        if old and old.status != "failed" and _is_echo(listed_step, old) and not is_new:
            continue
        standing = [] if is_new else [s for s in begun if not _is_outdated(run, s, tools)]
        if spent := _done_before(listed_step, standing):
            new_ids[step.id] = spent.parent or spent.id
            continue
        if double := next((s for s in to_run if _does_the_same(step, s)), None):
            new_ids[step.id] = double.id
            continue
        if old:
            new_ids[step.id] = fresh_id(taken)
            taken.add(new_ids[step.id])
        failed = [s.id for s in (old, *_twins(step, begun)) if s and s.status == "failed"]
        update = {
            "id": new_ids.get(step.id, step.id),
            "replaces": step.replaces if step.replaces in run.steps else next(iter(failed), None),
        }
        to_run.append(step.model_copy(update=update))
        added.append(listed_step)
    new_ids |= {
        step.replaces: step.id for step in to_run if step.replaces in fixed and step.replaces
    }
    listed = {step.id for step in to_run}
    kept = [s for s in run.research if s.id not in listed and (s.id in fixed or s.settled)]
    dead = {step.id for step in kept if step.status in ("failed", "skipped")}
    to_run = [_freed(_pointed(step, new_ids), dead) for step in to_run]
    present = listed | {step.id for step in kept}
    return [step.plan.within(present) for step in kept], to_run


def repeated(run: Run, proposed: Sequence[PlanStep]) -> set[str]:
    """Return the ids of the steps, and of the items of a list, whose work is proposed again."""
    lists = ((step, step.for_each) for step in proposed if isinstance(step.for_each, list))
    each = [*proposed, *(_for_item(step, item) for step, items in lists for item in items)]
    begun = [step for step in run.steps.values() if step.started or step.parent]
    return {twin.id for step in each for twin in _twins(step, begun)}


def _builds_on(step: PlanStep, new: PlanStep, tools: Tools) -> bool:
    """Whether the new step gives it other arguments, or changes what it reads."""
    if not (step.action and new.id in step.depends_on):
        return False
    is_changed = _reads_own_data(step.action, tools) and _may_change_data(new.action, tools)
    return is_changed or bool(step.action.fields_of(new.id))


def _is_outdated(run: Run, step: Step, tools: Tools) -> bool:
    """Whether what it read may have been changed since, as a table is by a correction."""
    if not (step.ended and step.action and _reads_own_data(step.action, tools)):
        return False
    since = (call for call in run.calls.values() if call.found and call.found.at > step.ended)
    return any(_may_change_data(call.action, tools) for call in since)


def _reads_own_data(action: Action, tools: Tools) -> bool:
    return bool((tool := tools.get(action.tool)) and tool.read_only and tool.sends_to == "nobody")


def _may_change_data(action: Action | None, tools: Tools) -> bool:
    return bool(action and (tool := tools.get(action.tool)) and not tool.read_only)


def _does_the_same(step: PlanStep, other: PlanStep) -> bool:
    """Reading the same results for something else is new work."""
    finds_more = bool(other.find) and not set(step.find) <= set(other.find)
    is_same = step.action.same_as(other.action) if step.action else step.title == other.title
    return is_same and step.for_each == other.for_each and not finds_more


def _for_item(step: PlanStep, item: str) -> PlanStep:
    action = step.action and step.action.filled({ITEM: item})
    title = step.title.replace(f"{{{ITEM}}}", item)
    return step.model_copy(update={"title": title, "action": action, "for_each": None})


def _twins(step: PlanStep, begun: Sequence[Step]) -> list[Step]:
    return [
        other
        for other in begun
        if _does_the_same(step, _for_item(other.plan, other.item) if other.parent else other.plan)
    ]


def _done_before(step: PlanStep, begun: Sequence[Step]) -> Step | None:
    """Return a step that has had this one's work in hand, under any id and as one of any list.

    A failed action gets one more try, not two; and none if it worked but held nothing.
    """
    if isinstance(step.for_each, list):
        each = [_done_before(_for_item(step, item), begun) for item in step.for_each]
        if all(each):
            return each[0]
    twins = _twins(step, begun)
    sound = (t for t in twins if t.status != "failed" or (t.calls and t.calls[0].found))
    return next(sound, twins[0] if len(twins) > 1 else None)


def _with_new_items(step: PlanStep, begun: Sequence[Step]) -> PlanStep:
    if not isinstance(step.for_each, list):
        return step
    new = [item for item in step.for_each if not _done_before(_for_item(step, item), begun)]
    return step.model_copy(update={"for_each": new})


def _is_echo(step: PlanStep, old: Step) -> bool:
    if step.for_each and (step.for_each != old.plan.for_each or step.find != old.plan.find):
        return False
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
