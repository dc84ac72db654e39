"""Revising the plan: when a step failed, the user spoke, or the answer's writer needs more."""

from collections.abc import Sequence
from dataclasses import replace

from agent.context.model import Failure, LimitExceeded
from agent.context.run_context import RunContext
from agent.context.toolset import tools_of
from agent.evidence.groups import conversation_evidence, step_evidence
from agent.evidence.packing import pack
from agent.models.profile import REVIEW_TOKENS
from agent.planning.binding import Revised, Revision, bind, follow_items, returning
from agent.planning.merging import used_ids
from agent.planning.planner import TOKENS_A_STEP, as_steps, brief_schema, briefed
from agent.planning.proposals import steps_schema
from agent.records import events as e
from agent.records.decisions import NEEDS_APPROVAL, own_steps, ruled_out
from agent.records.diff import diff_plans
from agent.records.outline import OutlinedSection, section_steps
from agent.records.plan import PlanStep, fresh_id, without_steps
from agent.records.run import Run, Step
from agent.records.validation import action_faults, list_faults, shape_faults
from agent.records.values import item_of
from language.phrase import Phrase, PlainError
from language.tokens import clip

UNUSABLE = Phrase(
    en="The model gave no usable revision, so the plan stands.",
    zh="模型没有给出可用的修订，计划保持不变。",
)
STILL_PENDING = Phrase(
    en="Your message is not in the plan yet. It is kept, and nothing runs without it. {why}",
    zh="你的消息还没有加入计划。消息已保留，在加入之前不会继续执行。{why}",
)
NO_REASON = Phrase(en="The model gave no reason.", zh="模型没有说明原因。")
YOU_SAID = Phrase(en="You said: “{said}” {reason}", zh="你说：“{said}” {reason}")
WAS_DROPPED = Phrase(
    en="“{title}”, which you approved, was dropped. {why}", zh="你同意过的“{title}”已取消。{why}"
)
STAYS_OUT = Phrase(
    en="You removed “{title}”, so it stays out.", zh="你去掉了“{title}”，所以不再加入。"
)
REVISIONS_SPENT = Phrase(
    en="The limit of {limit} revisions was reached.", zh="已达到 {limit} 次修订的上限。"
)
STEPS_SPENT = Phrase(
    en="The plan needed more steps than the limits allow ({plan} at a time, {run} in all).",
    zh="计划需要的步骤超过了上限（一次 {plan} 步，总共 {run} 步）。",
)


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
    """Record that the plan was revised or kept. Steps that the writer named take no model call.

    Raises PlainError if the user has spoken and no revision can be had: their words stay pending.
    """
    run, journal = context.run, context.journal
    considered = [step.id for step in run.planned if step.settled]
    said, seen = run.pending_messages, len(run.messages)
    asked = None if said else _as_the_writer_asks(context)
    revision = asked or await _ask_replanner(context, with_actions, said)
    unwanted = await returning(context, _revised(context, revision, said))
    # Steps may have begun or ended during those calls, so the plan is worked out only now.
    revised = _within_limits(context, _revised(context, revision, said), bool(said))
    remarks, to_run = revised.remarks, revised.to_run
    if run.in_review:
        remarks += [STAYS_OUT.fill(title=s.worded()) for s in to_run if s.id in unwanted]
        to_run = without_steps(to_run, unwanted) or [step.plan for step in run.research]
    # Should the user want such a step after all, it takes the place of the one that they removed.
    to_run = [
        s.model_copy(update={"replaces": unwanted[s.id]}) if unwanted.get(s.id) else s
        for s in to_run
    ]
    steps = _in_their_places(run, [*revised.kept, *to_run])
    steps += _sections(run, steps, revision.outline if said else None)
    reason = clip(" ".join(revision.reason.split()), 300) or NO_REASON.say(run.language)
    lost = _approved_and_dropped(run, steps, revision, reason)
    reason = " ".join([reason, *(remark.say(run.language) for remark in (*remarks, *lost))])
    if said and revision.brief and revision.brief != run.brief:
        journal.record(briefed(revision.brief, context.toolset.available))
    considered = [id_ for id_ in considered if id_ in run.steps and run.steps[id_].settled]
    revived = [s.id for s in to_run if s.id in run.steps and run.steps[s.id].settled]
    if not (revived or revised.turned or diff_plans(run.plan, steps)):
        journal.record(e.PlanKept(reason=reason, considered=considered, messages_seen=seen))
        return
    quoted = YOU_SAID.fill(said=" / ".join(said), reason=reason).say(run.language)
    held = [step.id for step in to_run if step.id in unwanted and not run.in_review]
    journal.record(
        e.PlanRevised(
            by="user" if said else "writer" if asked else "replanner",
            reason=quoted if said else reason,
            steps=steps,
            revived=revived,
            considered=considered,
            messages_seen=seen,
        ),
        *revised.turned,
        *(e.StepSkipped(step_id=id_, cause="user", reason=NEEDS_APPROVAL) for id_ in held),
        *(e.NoteAdded(note=note) for note in lost if not said),
    )
    if said:
        follow_items(journal)


def _in_their_places(run: Run, steps: Sequence[PlanStep]) -> list[PlanStep]:
    """Rows keep their order. New steps come last, with those that now wait for them."""
    places = {step.id: place for place, step in enumerate(run.plan)}
    stay = {step.id for step in steps if {step.id, *step.depends_on} <= places.keys()}
    return sorted(steps, key=lambda step: places[step.id] if step.id in stay else len(places))


def _approved_and_dropped(
    run: Run, steps: Sequence[PlanStep], revision: Revision, reason: str
) -> list[Phrase]:
    approved, whys = {s.id for s in run.approved_plan}, {d.id: d.why for d in revision.drop or ()}
    return [
        WAS_DROPPED.fill(title=step.worded(), why=clip(whys.get(step.id) or reason, 100))
        for step in diff_plans(run.plan, steps).dropped
        if step.id in approved
    ]


def _sections(
    run: Run, research: Sequence[PlanStep], outline: Sequence[OutlinedSection] | None
) -> list[PlanStep]:
    """Return the report's sections: as they were or, if there is one, by the new outline."""
    ids = [step.id for step in research]
    old = [section.plan.within(ids) for section in run.sections]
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


async def _ask_replanner(context: RunContext, with_actions: bool, said: Sequence[str]) -> Revision:
    run, limits, toolset = context.run, context.limits, context.toolset
    # The user's words may turn the job into another, so every ability is on offer again.
    abilities = toolset.available if said else toolset.needed_by(run)
    steps = steps_schema(
        tools_of(abilities) if with_actions else [],
        limits.max_plan_steps,
        context.model.profile("replanner").is_small,
        revising=True,
    )
    has_table = any(step.plan.find for step in run.research)
    removed = ruled_out(run, in_words_too=True) if said else {}
    waiting = {step.id for step in run.research if not step.settled}

    def evidence(budget: int) -> str:
        groups = [*conversation_evidence(run), *(step_evidence(run, s, True) for s in run.research)]
        return pack(run, groups, min(budget * 2 // 3, REVIEW_TOKENS))

    try:
        revision = await context.model.ask(
            Revision,
            "replanner",
            role="replanner",
            max_tokens=TOKENS_A_STEP * (limits.max_plan_steps + 2),
            narrow={
                "drop": {} if said or waiting else None,
                "leave_out": {} if said and has_table else None,
                "put_back": {} if removed else None,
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
            has_table=has_table,
            items=list(dict.fromkeys(filter(None, (item_of(run, s) for s in run.steps.values())))),
            may_return=removed,
            approved=[step.id for step in run.approved_plan if step.id in waiting],
            own=sorted(own_steps(run) & waiting),
        )
    except LimitExceeded as limit:
        if said:
            raise  # nothing more may run, and the answer's writer reads the message
        return Revision(reason=limit.phrase.say(run.language), finished=False)
    if not isinstance(revision, Failure):
        return revision
    if said:
        raise PlainError(STILL_PENDING.fill(why=revision.reason))
    why = revision.reason if revision.error else UNUSABLE
    return Revision(reason=why.say(run.language), finished=False)


def _revised(context: RunContext, revision: Revision, said: Sequence[str]) -> Revised:
    listed = [] if revision.finished else revision.steps or []
    return bind(context, revision, as_steps(context, listed, used_ids(context.run)), bool(said))


def _faults(context: RunContext, revision: Revision, said: Sequence[str]) -> list[str]:
    revised, tools = _revised(context, revision, said), context.toolset.tools
    plan = [*revised.kept, *revised.to_run]
    new = [step for step in revised.to_run if step not in context.run.plan]
    faults = [*shape_faults(plan), *list_faults(plan, tools), *action_faults(new, tools)]
    return [fault.en for fault in faults]


def _within_limits(context: RunContext, revised: Revised, for_user: bool) -> Revised:
    """Return as much of the revised plan as the limits allow, and record any that was reached."""
    run, limits = context.run, context.limits
    unchanged = replace(revised, kept=[step.plan for step in run.research], to_run=[])
    wants_more = any(s.id not in run.steps or run.steps[s.id].settled for s in revised.to_run)
    if wants_more and not for_user and run.allowance.revisions >= limits.max_revisions:
        limit = REVISIONS_SPENT.fill(limit=limits.max_revisions)
        context.journal.record(e.LimitReached(reason=limit))
        return unchanged
    room = limits.room_for_steps(len(revised.kept))
    if wants_more and (beyond := [step.id for step in revised.to_run[room:]]):
        limit = STEPS_SPENT.fill(plan=limits.max_plan_steps, run=limits.max_run_steps)
        context.journal.record(e.LimitReached(reason=limit))
        return replace(revised, to_run=without_steps(revised.to_run, beyond))
    return revised
