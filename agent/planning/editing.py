"""A person's edits to a plan that has not started."""

from collections.abc import Collection, Mapping, Sequence

from agent.records.plan import ITEM, UNKNOWN, PlanStep
from agent.records.validation import shape_faults
from language.phrase import Phrase

NO_STEPS = Phrase(
    en="The plan has no steps left. Add one, or undo your changes.",
    zh="计划里已经没有步骤了。请添加一步，或撤销修改。",
)
NO_TITLE = Phrase(
    en="Step {number} is empty. Say what it should do, or remove it.",
    zh="第 {number} 步是空的。请写上要做什么，或删除它。",
)
NEEDS_REMOVED = Phrase(
    en="“{title}” needs the result of “{other}”, which you removed. "
    "Remove or reword it too, or undo your changes.",
    zh="“{title}”需要“{other}”的结果，而那一步已被删除。请把它也删除或改写，或撤销修改。",
)
NEEDS_LATER = Phrase(
    en="“{title}” needs the result of “{other}”, so it must come after it. Move it down.",
    zh="“{title}”需要“{other}”的结果，所以必须排在它后面。请把它往下移。",
)


def reworded(steps: Sequence[PlanStep], titles: Mapping[str, str]) -> list[PlanStep]:
    """A step with a new title loses its action, and its wait for steps that are gone.

    It is still done for each of its items, and still finds those that another step takes from it.
    """
    present, lists = {step.id for step in steps}, {step.list_step for step in steps}

    def reword(step: PlanStep) -> PlanStep:
        title = " ".join(titles.get(step.id, step.title).split())
        if title in (step.title, step.worded()):
            return step
        if step.section:
            return step.model_copy(update={"title": title, "find": [], "section": "write"})
        needs = [id_ for id_ in step.depends_on if id_ in present]
        for_each = step.for_each if step.list_step in (None, *present) else None
        return PlanStep(
            id=step.id,
            title=title.replace(UNKNOWN, f"{{{ITEM}}}", 1) if for_each else title,
            depends_on=needs,
            find=(step.find or [ITEM]) if step.id in lists else step.find if for_each else [],
            for_each=for_each,
        )

    return [reword(step) for step in steps]


def retitled(
    plan: Sequence[PlanStep], steps: Sequence[PlanStep], id_: str, title: str
) -> list[PlanStep]:
    """Reword one step of a draft of the plan. With its old wording it has its old action again."""
    as_planned = (step for step in plan if step.id == id_ and step.worded() == title.strip())
    if not (old := next(as_planned, None)):
        return reworded(steps, {id_: title})
    return [waiting_for(old, step.depends_on, steps) if step.id == id_ else step for step in steps]


def with_wait(steps: Sequence[PlanStep], id_: str, other: str, waits: bool) -> list[PlanStep]:
    def changed(step: PlanStep) -> PlanStep:
        ids = set(step.depends_on)
        return waiting_for(step, ids | {other} if waits else ids - {other}, steps)

    return [changed(step) if step.id == id_ else step for step in steps]


def added(steps: Sequence[PlanStep], id_: str, is_section: bool = False) -> list[PlanStep]:
    """People write a plan from the top down, so a new step waits for all that are above it."""
    research, sections = [s for s in steps if not s.section], [s for s in steps if s.section]
    new = PlanStep(id=id_, title="", depends_on=[step.id for step in research])
    if is_section:
        return [*steps, new.model_copy(update={"section": "write"})]
    return [*research, new, *sections]


def removed(steps: Sequence[PlanStep], id_: str) -> list[PlanStep]:
    """Steps that only waited for it wait no longer. One that needs its result is left at fault."""
    rest = (step for step in steps if step.id != id_)
    return [waiting_for(step, set(step.depends_on) - {id_}, steps) for step in rest]


def swapped(steps: Sequence[PlanStep], place: int, new: Collection[str]) -> list[PlanStep]:
    """Swap a step with the one below it. One of the `new` steps waits for whatever is above it."""
    if place + 1 >= len(steps):
        return list(steps)
    upper, lower = steps[place + 1], steps[place]
    if upper.id in new or lower.id in new:
        upper = waiting_for(upper, set(upper.depends_on) - {lower.id}, steps)
    if lower.id in new and lower.id not in upper.depends_on:
        lower = waiting_for(lower, {*lower.depends_on, upper.id}, steps)
    return [*steps[:place], upper, lower, *steps[place + 2 :]]


def waiting_for(step: PlanStep, ids: Collection[str], steps: Sequence[PlanStep]) -> PlanStep:
    """The step always waits for those that give it its arguments or its items."""
    wanted = {*ids, *(id_ for id_ in step.inputs if id_ in step.depends_on)}
    order = dict.fromkeys([*step.depends_on, *(other.id for other in steps)])
    return step.model_copy(update={"depends_on": [id_ for id_ in order if id_ in wanted]})


def edit_faults(before: Sequence[PlanStep], after: Sequence[PlanStep], limit: int) -> list[Phrase]:
    if not after:
        return [NO_STEPS]
    titles = {step.id: step.worded() for step in (*before, *after)}
    was, now = ({step.id: place for place, step in enumerate(plan)} for plan in (before, after))
    faults = [NO_TITLE.fill(number=now[step.id] + 1) for step in after if not step.title]
    for step in after:
        for other in step.depends_on:
            names = {"title": step.worded(), "other": titles.get(other, other)}
            if other not in now:
                faults.append(NEEDS_REMOVED.fill(**names))
            elif now[other] > now[step.id] and was.get(other, -1) < was.get(step.id, 0):
                faults.append(NEEDS_LATER.fill(**names))
    return faults or shape_faults(after, limit)
