"""Events in, Run out. Nothing else changes a Run."""

from collections.abc import Iterable, Sequence
from typing import assert_never

from agent.records import events as e
from agent.records.plan import PlanStep
from agent.records.run import Allowance, Call, Run, Source, Step, StepStatus, Turn
from tools.contract import YES


def fold(run_id: str, events: Sequence[e.Event], conversation_id: str = "") -> Run:
    start = events[0]
    if not isinstance(start, e.RunStarted):
        raise ValueError("a run's first event is its start")
    run = Run(run_id, start, conversation_id)
    apply(run, events)
    return run


def apply(run: Run, events: Iterable[e.Event]) -> None:
    for event in events:
        _count_time(run, event)
        _apply(run, event)
        run.events.append(event)


def _count_time(run: Run, event: e.Event) -> None:
    """The clock stands while the run waits, is stopped, queues, or has no process."""
    if run.status != "running" or not run.events or isinstance(event, e.RunResumed | e.RunImported):
        return
    last = run.events[-1]
    if not (isinstance(last, e.Delayed) and last.queued):
        seconds = max(0, (event.at - last.at).total_seconds())
        run.seconds += seconds
        run.allowance.seconds += seconds


def _apply(run: Run, event: e.Event) -> None:
    match event:
        case e.ConversationRecalled():
            run.recalled = event
            run.has_read_files |= event.has_read_files
            run.web_allowed |= event.web_allowed
        case e.RunResumed():
            if run.ended:
                run.allowance = Allowance()
            run.earlier_result = run.result or run.earlier_result
            run.status, run.result, run.failure = "running", None, None
        case e.FilesSeen():
            run.has_seen_files = True
            run.has_read_files |= event.with_text
        case e.WebAllowed():
            run.web_allowed = True
            for call in run.awaiting_consent:
                call.question = None
        case e.RunImported():
            run.imported, run.web_allowed = True, False
            if not run.ended:
                run.status = "stopped"
        case e.RunStarted():
            run.approved_plan = [] if event.refreshes else event.plan or []
        case e.Delayed():
            pass
        case e.NoteAdded():
            run.notes.append(event.note)
        case e.ModelCalled():
            run.usage.add(event.usage)
            run.allowance.usage.add(event.usage)
            run.allowance.dearest_call = max(run.allowance.dearest_call, event.usage.cost or 0)
            if event.step_id in run.steps:
                run.steps[event.step_id].usage.add(event.usage)
        case e.Briefed():
            run.briefed = event
        case e.PlanMade():
            _adopt_plan(run, event)
        case e.PlanRevised():
            _adopt_plan(run, event)
            for step_id in event.revived:
                _reset(run, step_id)
            run.considered |= set(event.considered) - set(event.revived)
            run.allowance.revisions += event.by in ("replanner", "writer")
            run.more_needed = None
        case e.PlanKept():
            run.considered |= set(event.considered)
            run.messages_seen, run.more_needed = event.messages_seen, None
        case e.MoreNeeded():
            run.more_needed = event
        case e.PlanDrafted():
            run.plan_draft = None if event.steps == run.plan else event.steps
        case e.PlanApproved():
            run.approved, run.approved_plan = True, run.plan
        case e.StepStarted():
            step = _step(run, event.step_id)
            step.status, step.started, step.ended = "running", step.started or event.at, None
            step.reason = step.skip_cause = None
        case e.StepExpanded():
            _expand(run, run.steps[event.step_id], event)
        case e.TurnTaken():
            run.steps[event.step_id].turns.append(Turn(event.reply, event.messages_seen))
            run.steps[event.step_id].after_files = run.has_read_files
        case e.ToolCalled():
            step = run.steps[event.step_id]
            call = run.calls[event.call_id] = Call(
                event.call_id, event.action, event.label, event.at
            )
            call.find, call.item, call.second_try = event.find, event.item, event.second_try
            call.after_files = (
                any(earlier.after_files for earlier in step.calls)  # whose words it rearranges
                if event.second_try
                else step.after_files or _builds_on_files(run, step)
            )
            step.calls.append(call)
            step.blanks = step.blanks | event.blanks
            if step.turns and not event.second_try:
                step.turns[-1].calls.append(call)
        case e.SourceRead():
            run.has_read_files |= event.kind == "file" and not event.is_own
            run.sources[event.source_id] = _extended(run.sources.get(event.source_id), event)
        case e.ToolFinished() | e.ToolFailed():
            run.calls[event.call_id].result, run.calls[event.call_id].question = event, None
        case e.FindingsNoted():
            run.steps[event.step_id].readings.append(event)
            if event.call_id:
                run.calls[event.call_id].readings.append(event)
        case e.FindingsJudged():
            run.judged |= {finding.key: finding for finding in event.findings}
        case e.QuestionAsked():
            run.calls[event.call_id].question = event.question
        case e.UserReplied():
            call = run.calls[event.call_id]
            if call.question and call.question.kind == "consent" and event.text != YES:
                run.allowance.refusal = event.text
            if call.question:
                call.replies[call.question], call.question = event.text, None
        case e.UserSpoke():
            run.messages.append(event.text)
            run.allowance.refusal = ""
            if not run.has_plan:  # there is none to revise, so the goal is taken up again
                for step in run.steps.values():
                    step.status = "pending" if step.settled else step.status
        case e.StepDone():
            _settle(run, event, "done").summary = event.summary
        case e.StepFailed():
            _settle(run, event, "failed").reason = event.reason
        case e.StepSkipped():
            step = _step(run, event.step_id)
            step.was_done = step.status == "done"
            _settle(run, event, "skipped").reason, step.skip_cause = event.reason, event.cause
        case e.StepRetried():
            run.allowance.refusal = ""
            _retry(run, event.step_id)
        case e.CallsRetried():
            _retry_calls(run, run.steps[event.step_id], event.call_ids)
        case e.LimitReached():
            if event.reason not in run.allowance.limits_reached:
                run.allowance.limits_reached.append(event.reason)
            run.allowance.spent |= event.final
            run.approved |= event.final
        case e.RunWaiting():
            run.status = "waiting"
        case e.RunStopped():
            run.status, run.result = "stopped", run.result or run.earlier_result
            _pause_steps(run)
        case e.RunFailed():
            run.status, run.failure = "failed", event.reason
            run.result = run.result or run.earlier_result
            _pause_steps(run)
        case e.AnswerGiven():
            run.status, run.result = "partial" if event.gaps else "answered", event
        case e.ChangedByHand():
            run.by_hand.append(event)
        case _:
            assert_never(event)


def _step(run: Run, step_id: str) -> Step:
    """Return the step. A run without a plan has just one, which is its whole goal."""
    if not run.has_plan and not run.steps:
        run.steps[step_id] = Step(PlanStep(id=step_id, title=run.goal))
    return run.steps[step_id]


def _builds_on_files(run: Run, step: Step) -> bool:
    """Whether a planned call comes after other steps, whose readers may have seen a file by now.

    They fill in its references, and even whether it runs at all can tell something.
    """
    return run.has_read_files and bool(step.plan.depends_on) and not step.turns


def _adopt_plan(run: Run, revision: e.PlanMade | e.PlanRevised) -> None:
    planned = [run.steps.get(plan.id) or Step(plan) for plan in revision.steps]
    for step, plan in zip(planned, revision.steps, strict=True):
        if step.expansion and set(step.plan.without) - set(plan.without):
            _let_grow(step)
        for child in run.children(step):
            child.plan = child.plan.model_copy(update={"find": plan.find})
        if step.id not in run.steps or step.plan != plan:
            step.plan, step.after_files = plan, run.has_read_files
    _put_in_order(run, planned)
    run.revisions.append(revision)
    run.messages_seen, run.plan_draft = revision.messages_seen, None


def _put_in_order(run: Run, planned: Sequence[Step]) -> None:
    run.steps = {step.id: step for one in planned for step in (one, *run.children(one))}


def _expand(run: Run, parent: Step, event: e.StepExpanded) -> None:
    """A child that builds on another for_each over the same items waits for its own item only."""
    parent.expansion = event
    needs = [run.steps[id_] for id_ in parent.plan.depends_on]
    for item in event.items:
        depends_on = [_for_item(run, need, item, parent.plan) for need in needs]
        plan = parent.plan.child(len(parent.children) + 1, item, depends_on)
        run.steps[plan.id] = Step(plan, parent=parent.id, item=item, after_files=parent.after_files)
        parent.children.append(plan.id)
    _put_in_order(run, run.planned)


def _for_item(run: Run, need: Step, item: str, plan: PlanStep) -> str:
    """Return the id of the child of `need` that is about the item or found it, or else its own."""
    for child in run.children(need):
        found = (finding.value for finding in child.findings)
        if item in found if need.id == plan.list_step else item == child.item:
            return child.id
    return need.id


def _settle(run: Run, event: e.StepDone | e.StepFailed | e.StepSkipped, status: StepStatus) -> Step:
    step = _step(run, event.step_id)
    step.status, step.ended = status, event.at
    return step


def _reset(run: Run, step_id: str) -> None:
    if (old := run.steps[step_id]).was_done and not old.children:
        old.status, old.reason, old.skip_cause, old.was_done = "done", None, None, False
        return
    step = run.steps[step_id] = Step(old.plan, usage=old.usage, parent=old.parent, item=old.item)
    step.after_files = old.after_files
    run.considered.discard(step_id)
    if old.children:  # the items stand, and those that were done stay done
        step.children, step.expansion, step.started = old.children, old.expansion, old.started


def _retry(run: Run, step_id: str) -> None:
    """Steps that were skipped for want of this one get their chance again too."""
    step = run.steps[step_id]
    undone = (c for c in run.children(step) if c.status != "done" and step.plan.wanted([c.item]))
    again = [step_id, *(child.id for child in undone)]
    for id_ in again:
        _reset(run, id_)
    reopened = {*again, step.parent or step_id}
    for other in list(run.steps.values()):
        if other.skip_cause == "dependency" and reopened & {a.id for a in run.ancestors(other)}:
            _reset(run, other.id)
        elif other.plan.list_step in reopened:
            _let_grow(other)
    _reopen_parents(run)


def _retry_calls(run: Run, step: Step, call_ids: Sequence[str]) -> None:
    for call in (run.calls[id_] for id_ in call_ids):
        call.result, call.readings = call.found, []
    # The step's own notes are taken anew if a call may bring more; otherwise, just the lost ones.
    stale = [*call_ids, None] if call_ids else []
    step.readings = [r for r in step.readings if not r.fault and r.call_id not in stale]
    step.turns, step.status = [turn for turn in step.turns if turn.calls], "pending"
    _reopen_parents(run)


def _let_grow(step: Step) -> None:
    """A for_each step looks at its list again."""
    if step.expansion and step.skip_cause != "user":
        step.expansion = step.expansion.model_copy(update={"complete": False})
        step.status, step.reason = "pending", None


def _reopen_parents(run: Run) -> None:
    for child in list(run.steps.values()):
        if child.parent and not child.settled and (parent := run.steps[child.parent]).settled:
            parent.status, parent.reason, parent.skip_cause = "pending", None, None
            run.considered.discard(parent.id)


def _pause_steps(run: Run) -> None:
    """Their turns and finished calls are kept, so they go on from where they were."""
    for step in run.steps.values():
        if step.status == "running":
            step.status = "pending"


def _extended(known: Source | None, event: e.SourceRead) -> Source:
    about = event.source_id, event.url, event.title, event.kind, event.published
    known, unknown = known or Source(*about), [None] * len(event.passages)
    return Source(
        *about,
        passages=[*known.passages, *event.passages],
        headings=[*known.headings, *(event.headings or unknown)],
        offsets=[*known.offsets, *(event.offsets or unknown)],
        ends=event.ends or known.ends,
        links=list(dict.fromkeys([*event.links, *known.links])),
        web=event.web or known.web,
        ocr=known.ocr if event.ocr is None else event.ocr,
    )
