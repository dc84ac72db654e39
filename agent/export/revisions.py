"""A plan's revisions as a reader is shown them."""

from dataclasses import dataclass
from typing import Literal, NamedTuple

from agent.records import wording
from agent.records.diff import diff_plans
from agent.records.plan import PlanStep
from agent.records.run import Run
from language.phrase import Language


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
    return [
        *(Change("added", added, step.worded(), _detail(step)) for step in diff.added),
        *(
            Change("changed", changed, new.worded(), _detail(new), _was(old, new))
            for old, new in diff.changed
        ),
        *(Change("dropped", dropped, step.worded()) for step in diff.dropped),
    ]


def _detail(step: PlanStep) -> str:
    action = step.shown_action()
    return " · ".join(map(str, action.arguments.values()))[:160] if action else ""


def _was(old: PlanStep, new: PlanStep) -> str:
    parts = [
        old.worded() if old.title != new.title else "",
        _detail(old) if old.action != new.action else "",
    ]
    return " · ".join(filter(None, parts))
