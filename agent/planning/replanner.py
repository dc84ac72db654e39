"""Revising the plan: when a step failed, the user spoke, or the answer's writer needs more."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace

from pydantic import BaseModel, model_validator

from agent.context.model import Failure, LimitExceeded
from agent.context.run_context import RunContext
from agent.context.toolset import tools_of
from agent.evidence.groups import conversation_evidence, step_evidence
from agent.evidence.packing import pack
from agent.planning.binding import bind, ruled_out
from agent.planning.merging import Merged, does_the_same, merge, used_ids
from agent.planning.planner import TOKENS_A_STEP, as_steps, brief_schema, briefed
from agent.planning.proposals import ProposedStep, steps_schema
from agent.records import events as e
from agent.records.brief import Brief
from agent.records.decisions import CALLED_OFF, NEEDS_APPROVAL, own_steps
from agent.records.diff import diff_plans
from agent.records.outline import OutlinedSection, section_steps
from agent.records.plan import PlanStep, fresh_id
from agent.records.run import Run, Step
from agent.records.validation import action_faults, list_faults, shape_faults
from agent.settings.limits import Limits
from language.phrase import Phrase
from language.tokens import clip

UNUSABLE = Phrase(
    en="The model gave no usable revision, so the plan stands.",
    zh="模型没有给出可用的修订，计划保持不变。",
)
NO_REASON = Phrase(en="The model gave no reason.", zh="模型没有说明原因。")
YOU_SAID = Phrase(en="You said: “{said}” {reason}", zh="你说：“{said}” {reason}")
REVISIONS_SPENT = Phrase(
    en="The limit of {limit} revisions was reached.", zh="已达到 {limit} 次修订的上限。"
)
STEPS_SPENT = Phrase(
    en="The plan needed more steps than the limits allow ({plan} at a time, {run} in all).",
    zh="计划需要的步骤超过了上限（一次 {plan} 步，总共 {run} 步）。",
)


class Revision(BaseModel):
    """Deciding comes before listing: asked for a list, a small model always finds more to do."""

    reason: str = ""
    finished: bool = False  # no pending step is needed
    stop: list[str] | None = None  # running steps that the user no longer wants
    brief: Brief | None = None
    steps: list[ProposedStep] | None = None  # None leaves the pending ones as they are
    outline: list[OutlinedSection] | None = None

    @model_validator(mode="after")
    def _decides(self) -> "Revision":
        if self.steps is None and "finished" not in self.model_fields_set:
            raise ValueError('give "finished" or "steps"')
        return self


@dataclass(frozen=True)
class Decision:
    """What the replanner decided, and the limits that cut it short."""

    reason: str
    merged: Merged | None = None  # None leaves the plan as it is
    limits: list[Phrase] = field(default_factory=list)
    ended: Sequence[str] = ()  # steps that had begun, and that the user no longer wants
    brief: Brief | None = None
    outline: Sequence[OutlinedSection] | None = None


def unreviewed(run: Run) -> list[Step]:
    return [step for step in run.research if step.settled and step.id not in run.considered]


def replanning_is_due(run: Run) -> bool:
    if run.pending_messages or run.more_needed:
        return True
    unseen = [] if run.start.refreshes else unreviewed(run)
    return any(step.status == "failed" and not _is_last_try(run, step) for step in unseen)


def _is_last_try(run: Run, step: Step) -> bool:
    """Whether the writer added it, and will see it fail; or it read in vain, as had another."""
    born = next(r for r in run.revisions if any(other.id == step.id for other in r.steps))
    if not (step.readings and isinstance(born, e.PlanRevised) and born.by == "replanner"):
        return born.by == "writer"
    seen = (run.steps[id_] for id_ in born.considered if id_ in run.steps)
    return any(other.status == "failed" and other.readings for other in seen)


async def replan(context: RunContext, with_actions: bool) -> None:
    """Record that the plan was revised or kept. Steps that the writer named take no model call."""
    run, journal = context.run, context.journal
    considered = [step.id for step in run.planned if step.settled]
    said, messages_seen = run.pending_messages, len(run.messages)
    author: e.Author = "user" if said else "replanner"
    if not said and (revision := _as_the_writer_asks(context)):
        author, decision = "writer", _decision(context, revision, said)
    else:
        decision = await _ask_replanner(context, with_actions, said)
    if decision.brief and decision.brief != run.brief:
        journal.record(briefed(decision.brief, context.toolset.available))
    considered = [id_ for id_ in considered if id_ in run.steps and run.steps[id_].settled]
    steps, to_run = [step.plan for step in run.research], []
    if decision.merged:
        steps, to_run = [*decision.merged.kept, *decision.merged.to_run], decision.merged.to_run
    steps += _sections(run, steps, decision.outline)
    revived = [s.id for s in to_run if s.id in run.steps and run.steps[s.id].settled]
    journal.record(*(e.LimitReached(reason=limit) for limit in decision.limits))
    if not (said or revived or diff_plans(run.plan, steps)):
        journal.record(
            e.PlanKept(reason=decision.reason, considered=considered, messages_seen=messages_seen)
        )
        return
    quoted = YOU_SAID.fill(said=" / ".join(said), reason=decision.reason).say(run.language)
    revised = e.PlanRevised(
        by=author,
        reason=quoted if said else decision.reason,
        steps=steps,
        revived=revived,
        considered=considered,
        messages_seen=messages_seen,
    )
    held = [
        e.StepSkipped(step_id=step.id, cause="user", reason=NEEDS_APPROVAL)
        for step in ruled_out(run, to_run, said)
    ]
    ended = [
        e.StepSkipped(step_id=one.id, cause="user", reason=CALLED_OFF)
        for step in run.planned
        if step.id in decision.ended and step.started
        for one in (*run.children(step), step)
        if not one.settled
    ]
    journal.record(revised, *held, *ended)


def _sections(
    run: Run, research: Sequence[PlanStep], outline: Sequence[OutlinedSection] | None
) -> list[PlanStep]:
    """Return the report's sections: as they were or, if there is one, by the new outline."""
    ids = [step.id for step in research]
    old = [
        s.plan.model_copy(update={"depends_on": [n for n in s.plan.depends_on if n in ids]})
        for s in run.sections
    ]
    if outline is None:
        return old
    same = {(step.title, *step.find): step for step in old}
    return [same.pop((s.title, *s.find), s) for s in section_steps(outline, ids, used_ids(run))]


def _as_the_writer_asks(context: RunContext) -> Revision | None:
    """Return the revision that adds the writer's steps, if it named any and they are sound."""
    if not (more := context.run.more_needed) or not more.steps:
        return None
    revision = Revision.model_validate(more.model_dump(include={"reason", "steps"}))
    return None if _faults(context, revision, []) else revision


async def _ask_replanner(context: RunContext, with_actions: bool, said: Sequence[str]) -> Decision:
    run, limits, toolset = context.run, context.limits, context.toolset
    # The user's words may turn the job into another, so every ability is on offer again.
    abilities = toolset.available if said else toolset.needed_by(run)
    running = [step.id for step in run.planned if step.status == "running" and said]
    steps = steps_schema(
        tools_of(abilities) if with_actions else [],
        limits.max_plan_steps,
        context.model.profile("replanner").is_small,
        revising=True,
    )

    def evidence(budget: int) -> str:
        groups = [*conversation_evidence(run), *(step_evidence(run, s, True) for s in run.research)]
        return pack(run, groups, budget * 2 // 3)

    try:
        revision = await context.model.ask(
            Revision,
            "replanner",
            role="replanner",
            max_tokens=TOKENS_A_STEP * (limits.max_plan_steps + 2),
            narrow={
                "stop": {"anyOf": [{"type": "array", "items": {"enum": running}}]}
                if running
                else None,
                "brief": brief_schema(abilities) if said else None,
                "outline": {} if said and run.sections else None,
                "steps": {"anyOf": [steps, {"type": "null"}]},
            },
            check=lambda revision: _faults(context, revision, said),
            evidence=evidence,
            abilities=abilities,
            with_actions=with_actions,
            next_id=fresh_id(used_ids(run)),
            room=limits.room_for_steps(sum(step.status != "pending" for step in run.research)),
            running=running,
            own=sorted(own_steps(run) & {step.id for step in run.planned if not step.settled}),
        )
    except LimitExceeded as limit:
        return _undecided(run, limit.phrase, bool(said))
    if isinstance(revision, Failure):
        return _undecided(run, revision.reason if revision.error else UNUSABLE, bool(said))
    decision = _decision(context, revision, said)
    return replace(decision, brief=revision.brief, outline=revision.outline) if said else decision


def _proposed(context: RunContext, revision: Revision) -> list[PlanStep] | None:
    """Return the steps that should still run, or None if they stand as they are."""
    listed = [] if revision.finished else revision.steps
    if listed is None or (not listed and context.run.in_review):
        return None
    return as_steps(context, listed, used_ids(context.run))


def _faults(context: RunContext, revision: Revision, said: Sequence[str]) -> list[str]:
    if (proposed := _proposed(context, revision)) is None:
        return []
    merged, tools = (
        merge(context.run, bind(context.run, proposed, said).steps),
        context.toolset.tools,
    )
    plan = [*merged.kept, *merged.to_run]
    faults = [*shape_faults(plan), *list_faults(plan, tools), *action_faults(merged.to_run, tools)]
    return [fault.en for fault in faults]


def _decision(context: RunContext, revision: Revision, said: Sequence[str]) -> Decision:
    run, proposed = context.run, _proposed(context, revision)
    reason = clip(" ".join(revision.reason.split()), 300) or NO_REASON.say(run.language)
    ended = _ended(run, revision.stop or [], proposed) if said else []
    if proposed is None:
        return Decision(reason, ended=ended)
    proposed, remarks = bind(run, proposed, said)
    reason = " ".join([reason, *(remark.say(run.language) for remark in remarks)])
    decision = _within_limits(run, context.limits, reason, merge(run, proposed), bool(said))
    return replace(decision, ended=ended)


def _ended(run: Run, named: Sequence[str], listed: Sequence[PlanStep] | None) -> list[str]:
    """Return the steps that are named, and those that a stop cut short and that are left out."""
    ended = [step.id for step in run.planned if step.id in named]
    if listed is not None:
        cut_short = (s for s in run.research if s.status == "pending" and s.started)
        ended += [
            step.id
            for step in cut_short
            if not any(s.id == step.id or does_the_same(s, step.plan) for s in listed)
        ]
    return ended


def _undecided(run: Run, why: Phrase, for_user: bool) -> Decision:
    """Keep the plan, but open its waiting steps if the user spoke: only open steps read that."""
    if not for_user or run.in_review:
        return Decision(why.say(run.language))
    waiting = [step for step in run.research if not (step.started or step.settled)]
    opened = [step.plan.model_copy(update={"action": None}) for step in waiting]
    kept = [step.plan for step in run.research if step.started or step.settled]
    return Decision(why.say(run.language), Merged(kept, opened))


def _within_limits(
    run: Run, limits: Limits, reason: str, merged: Merged, for_user: bool
) -> Decision:
    wants_more = any(s.id not in run.steps or run.steps[s.id].settled for s in merged.to_run)
    if wants_more and not for_user and run.allowance.revisions >= limits.max_revisions:
        return Decision(reason, limits=[REVISIONS_SPENT.fill(limit=limits.max_revisions)])
    room = limits.room_for_steps(len(merged.kept))
    if len(merged.to_run) > room:
        fitting = Merged(merged.kept, merged.to_run[:room])
        sound = not shape_faults([*fitting.kept, *fitting.to_run])
        limit = STEPS_SPENT.fill(plan=limits.max_plan_steps, run=limits.max_run_steps)
        return Decision(reason, fitting if sound else None, [limit])
    return Decision(reason, merged)
