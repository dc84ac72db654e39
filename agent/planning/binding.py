"""Holds a revision to what the user decided. Nothing leaves the plan unless it is named."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass

from pydantic import BaseModel, model_validator

from agent.context.journal import Journal
from agent.context.model import Failure, LimitExceeded
from agent.context.run_context import RunContext
from agent.models.shapes import Keyed
from agent.planning.editing import with_row_name
from agent.planning.merging import merge, repeated, used_ids
from agent.planning.proposals import Id, ProposedStep
from agent.records import events as e
from agent.records.brief import Brief
from agent.records.decisions import CALLED_OFF, is_the_same, own_steps, removals, ruled_out
from agent.records.findings import by_name, name_key
from agent.records.outline import OutlinedSection
from agent.records.plan import PlanStep, without_steps
from agent.records.run import Run, Step
from agent.records.values import is_listed, item_of, items_of
from language.phrase import Phrase

TOKENS_A_VERDICT = 40
YOURS_STAYS = Phrase(
    en="“{title}” is your own step, so it stays as you wrote it.",
    zh="“{title}”是你自己写的步骤，所以保持不变。",
)


class Dropped(BaseModel):
    id: Id
    why: str = ""

    @model_validator(mode="before")
    @classmethod
    def _from_a_bare_id(cls, given: object) -> object:
        return {"id": given} if isinstance(given, str) else given


class Revision(BaseModel):
    """Deciding comes before listing: asked for a list, a small model always finds more to do."""

    reason: str = ""
    finished: bool = False  # no pending step is needed
    drop: list[Dropped] | None = None
    leave_out: list[str] | None = None  # items and columns, on the user's word
    put_back: list[str] | None = None  # steps and items that the user had removed
    brief: Brief | None = None
    steps: list[ProposedStep] | None = None  # new or changed
    outline: list[OutlinedSection] | None = None

    @model_validator(mode="after")
    def _decides(self) -> "Revision":
        if self.model_fields_set <= {"reason"}:
            raise ValueError('give "finished" or "steps"')
        return self


@dataclass(frozen=True)
class Revised:
    kept: list[PlanStep]  # begun, ended, or skipped for good
    to_run: list[PlanStep]
    turned: list[e.Event]  # for kept steps that the user no longer wants, or wants again
    restored: set[str]  # the keys of what the user wants back
    remarks: list[Phrase]  # where the model was overruled


def bind(
    context: RunContext, revision: Revision, listed: Sequence[PlanStep], for_user: bool
) -> Revised:
    """Lay a revision over the plan. Only on the user's word does it touch work that has begun."""
    run = context.run
    waiting = {s.id: s.plan for s in run.research if not (s.started or s.settled)}
    own, back = own_steps(run) & waiting.keys(), by_name(revision.put_back or [])
    dropped, out = _unwanted(run, revision, listed)
    overruled = set() if for_user else own & dropped
    if not for_user:
        out, back = {}, {}
        dropped &= waiting.keys() - own - {need for id_ in own for need in waiting[id_].inputs}
    changed = {s.id: with_row_name(s, run.plan) for s in listed if s.id not in own - dropped}
    overruled |= {s.id for s in listed if s.id not in changed and s.title != waiting[s.id].title}
    is_approved = run.in_review or any(step.id in waiting for step in run.approved_plan)
    if revision.finished and not is_approved:
        dropped |= waiting.keys()
    restored = [
        step
        for step, how in removals(run)
        if how != "reworded" and back.keys() & {name_key(step.id), name_key(step.item)} - {""}
    ]
    present = {*run.steps, *changed, *(step.id for step in restored)}
    anew = {step.id: step.within(present) for step in restored if step.id not in run.steps}
    # A step that is both dropped and listed is a changed one.
    proposed = without_steps([*(waiting | anew | changed).values()], dropped - {*changed})
    merged = merge(run, proposed, context.toolset.tools)
    lists = {step.list_step for steps in merged for step in steps}
    kept, to_run = (
        [_narrowed(run, step, step.id in lists, out, back) for step in steps] for steps in merged
    )
    empty = [s.id for s in to_run if isinstance(s.for_each, list) and not s.wanted(s.for_each)]
    to_run = without_steps(to_run, empty)
    turned: list[e.Event] = [
        e.StepSkipped(step_id=one.id, cause="user", reason=CALLED_OFF)
        for step in run.research
        if step.id in dropped - waiting.keys() - {s.id for s in to_run}
        for one in (*run.children(step), step)
        if one.skip_cause != "user"
    ]
    turned += [e.StepRetried(step_id=step.id) for step in restored if step.id in run.steps]
    remarks = [YOURS_STAYS.fill(title=waiting[id_].worded()) for id_ in sorted(overruled)]
    return Revised(kept, to_run, turned, {*back.values(), *(step.id for step in restored)}, remarks)


def follow_items(journal: Journal) -> None:
    """End the work on items that are no longer wanted, and restore it on those that are again."""
    run = journal.run
    for step in (step for step in run.planned if step.children and step.skip_cause != "user"):
        wanted = by_name(items_of(run, step.plan))
        for child in run.children(step):
            if name_key(child.item) in wanted and child.reason == CALLED_OFF:
                journal.record(e.StepRetried(step_id=child.id))
            elif name_key(child.item) not in wanted and child.skip_cause != "user":
                journal.record(e.StepSkipped(step_id=child.id, cause="user", reason=CALLED_OFF))


async def returning(context: RunContext, revised: Revised) -> dict[str, str]:
    """Return the steps that would bring back what the user removed, each with that step's id.

    Code knows a step that is the same, and a model one in other words. In doubt, all are named.
    """
    run = context.run
    gone, unwanted = [removal.step for removal in removals(run)], ruled_out(run, in_words_too=True)
    known = [*(s.plan for s in run.planned), *(s for s in gone if s.id in revised.restored)]
    new = [
        step
        for step in revised.to_run
        if not any(step.id == old.id and is_the_same(step, old) for old in known)
    ]
    found = {step.id: old.id for step in new for old in gone if is_the_same(step, old)}
    unsure = {step.id: _described(step) for step in new if step.id not in found}
    unwanted = {key: title for key, title in unwanted.items() if key not in revised.restored}
    if not (unsure and unwanted):
        return found
    try:
        verdicts = await context.model.ask(
            Keyed[str | None],
            "returning",
            role="replanner",
            max_tokens=TOKENS_A_VERDICT * (len(unsure) + 1),
            narrow={id_: {} for id_ in unsure},
            unwanted=unwanted,
            steps=unsure,
        )
    except LimitExceeded as limit:
        verdicts = Failure(limit.phrase)
    if isinstance(verdicts, Failure):
        return found | dict.fromkeys(unsure, "")
    named = {id_: key for id_, key in verdicts.root.items() if key}
    return found | {id_: key if key in used_ids(run) else "" for id_, key in named.items()}


def _unwanted(
    run: Run, revision: Revision, listed: Sequence[PlanStep]
) -> tuple[set[str], dict[str, str]]:
    """Return the ids of the steps that are to go, and the names of the items and columns.

    Work that is dropped and listed again stays: of a list, just the items that are listed.
    """
    ids, names = {one.id for one in revision.drop or ()}, list(revision.leave_out or ())
    again = repeated(run, listed)
    for step in run.research:
        if step.id in ids and again & {step.id, *step.children}:
            ids.remove(step.id)
            names += [c.item for c in run.children(step) if not again & {step.id, c.id}]
    out = by_name(filter(str.strip, names))
    return ids | {step.id for step in run.research if _is_all_about(run, step, out)}, out


def _described(step: PlanStep) -> str:
    items = step.wanted(step.for_each) if isinstance(step.for_each, list) else []
    action = step.shown_action()
    return " · ".join(
        filter(None, [step.worded(), action.words if action else "", *items, *step.find])
    )


def _is_all_about(run: Run, step: Step, names: Collection[str]) -> bool:
    """Whether the step fills only rows or columns with these names."""
    columns = set() if is_listed(run, step) else set(map(name_key, step.plan.find))
    return name_key(item_of(run, step)) in names or bool(columns and columns.issubset(names))


def _narrowed(
    run: Run, step: PlanStep, is_list: bool, out: dict[str, str], back: Collection[str]
) -> PlanStep:
    """Return the step without the items and columns in `out`, and with the items in `back`."""
    columns = by_name(name for other in run.plan for name in other.find)
    find = [n for at, n in enumerate(step.find) if name_key(n) not in out or (is_list and not at)]
    old = run.steps.get(step.id)
    has_items = old and not item_of(run, old) and any(f.item for f in old.findings)
    rows = [gone.item for gone, how in removals(run) if gone.item and how != "reworded"]
    names = by_name(old.plan.without if old else [*run.left_out, *rows]) | out
    without = [name for key, name in names.items() if key not in back and key not in columns]
    if not (step.for_each or is_list or has_items or step.without):
        without = []
    return step.model_copy(update={"find": find or step.find, "without": without})
