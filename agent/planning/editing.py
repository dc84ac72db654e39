"""A person's edits to a plan that has not started."""

from collections.abc import Mapping, Sequence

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
