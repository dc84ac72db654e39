"""A plan's revisions as a reader is shown them."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from typing import Literal, NamedTuple

from agent.records import wording
from agent.records.diff import diff_plans
from agent.records.plan import PlanStep
from agent.records.run import Run
from language.phrase import Language, Phrase

FOR_EACH_OF = Phrase(en="for each of: {items}", zh="逐项：{items}")
FOR_EACH_FOUND = Phrase(en="for each result of “{title}”", zh="对“{title}”的每一项")
FOR_EACH_ROW = Phrase(en="for each row of the table", zh="对表格的每一行")
FINDS = Phrase(en="to find: {names}", zh="要查：{names}")


class Change(NamedTuple):
    kind: Literal["added", "changed", "dropped"]
    label: str
    title: str
    detail: str = ""
    before: str = ""


@dataclass(frozen=True)
class RevisionCard:
    name: str
    reason: str
    causes: list[str]  # the failures that it answered
    changes: list[Change]


def revision_cards(run: Run, language: Language) -> list[RevisionCard]:
    cards: list[RevisionCard] = []
    before: list[PlanStep] = []
    causes: list[str] = []
    for event in run.events:
        if event.type == "step_failed":
            causes.append(event.reason.say(language))
        elif event.type == "plan_kept":
            causes = []
        elif event.type in ("plan_made", "plan_revised"):
            name = wording.REVISION.fill(number=len(cards)) if cards else wording.FIRST_PLAN
            changes = _changes(before, event.steps, language)
            cards.append(RevisionCard(name.say(language), event.reason, causes, changes))
            before, causes = event.steps, []
    return cards


def _changes(before: list[PlanStep], after: list[PlanStep], language: Language) -> list[Change]:
    diff = diff_plans(before, after)
    added, changed, dropped = (
        word.say(language) for word in (wording.ADDED, wording.CHANGED, wording.DROPPED)
    )
    detail = partial(step_detail, plan=[*before, *after], language=language)

    def was(old: PlanStep, new: PlanStep) -> str:
        parts = [
            old.worded() if old.title != new.title else "",
            detail(old) if detail(old) != detail(new) else "",
        ]
        return " · ".join(filter(None, parts))

    return [
        *(Change("added", added, step.worded(), detail(step)) for step in diff.added),
        *(
            Change("changed", changed, new.worded(), detail(new), was(old, new))
            for old, new in diff.changed
        ),
        *(Change("dropped", dropped, step.worded()) for step in diff.dropped),
    ]


def step_detail(step: PlanStep, plan: Sequence[PlanStep], language: Language) -> str:
    action = step.shown_action()
    arguments = " · ".join(map(str, action.arguments.values()))[:160] if action else ""
    return " · ".join(filter(None, [arguments, step_scope(step, plan, language)]))


def step_scope(step: PlanStep, plan: Sequence[PlanStep], language: Language) -> str:
    """Return, in words, which items the step is done for and what it must find."""
    parts = []
    if isinstance(step.for_each, list):
        parts.append(FOR_EACH_OF.fill(items=wording.listed(step.for_each)))
    elif step.for_each:
        titles = {other.id: other.worded() for other in plan}
        title = titles.get(step.for_each)
        parts.append(FOR_EACH_FOUND.fill(title=title) if title else FOR_EACH_ROW)
    if step.find:
        parts.append(FINDS.fill(names=wording.listed(step.find)))
    return " · ".join(part.say(language) for part in parts)
