"""Runs a step whose action is planned, and settles a step of any kind."""

from collections.abc import Awaitable, Callable

from agent.context.model import UNUSABLE, LimitExceeded
from agent.context.run_context import RunContext
from agent.executing.calls import ToolCaller
from agent.executing.finding import find_for_step
from agent.executing.linking import filled_action
from agent.models.contract import ModelError
from agent.records import events as e
from agent.records.failures import REPEATED, not_found, recovered
from agent.records.plan import Action
from agent.records.run import Run, Step
from agent.records.values import is_listed, item_of
from language.phrase import Phrase

StepRunner = Callable[[Step], Awaitable[None]]  # goes on from wherever the step's events left it


async def run_action(caller: ToolCaller, step: Step, action: Action) -> None:
    """Fill the action's references, if it has any, make its one tool call, and take notes."""
    context = caller.context
    if not step.calls:
        is_linked = step.parent or step.plan.depends_on
        filled = await filled_action(context, step, action) if is_linked else (action, {})
        if isinstance(filled, Phrase):
            context.journal.record(e.StepFailed(step_id=step.id, reason=filled))
            return
        caller.begin(step, *filled)
    await caller.finish(step, step.calls[0])
    if step.calls[0].result:
        await find_for_step(caller, step)
        conclude(context, step)


async def attempt(context: RunContext, run_step: StepRunner, step: Step) -> None:
    """Run the step. A limit or a model's failure settles it; only a wrong setting is raised."""
    journal = context.journal
    try:
        await run_step(step)
    except LimitExceeded as limit:
        if step.readings or (step.calls and not _needs_notes(context.run, step)):
            conclude(context, step)
        else:
            journal.record(e.StepSkipped(step_id=step.id, cause="limit", reason=limit.phrase))
    except ModelError as error:
        if error.kind == "setting":
            raise
        journal.record(e.StepFailed(step_id=step.id, reason=error.phrase))


def conclude(
    context: RunContext, step: Step, summary: str = "", limit: Phrase | None = None
) -> None:
    """Settle the step. If all its calls failed, so has it, whatever the model says it found."""
    journal, tools = context.journal, context.toolset.tools
    has_it_all = bool(step.plan.find) and not step.missing
    if limit and limit is not REPEATED and not has_it_all:  # otherwise, nothing was cut short
        journal.record(e.LimitReached(reason=limit))
    tried = [call for call in step.calls if not call.second_try]
    faults = [c.fault for c in tried if c.fault and not recovered(journal.run, c, tools)]
    rejected = [fault for fault in faults if fault.attachment]
    found = any(call.found for call in step.calls)
    unread = [reading.fault for reading in step.readings if reading.fault]
    if rejected or (faults and not found):
        journal.record(e.StepFailed(step_id=step.id, reason=(rejected or faults)[-1].reason))
    elif step.missing and unread and _needs_notes(journal.run, step):
        journal.record(e.StepFailed(step_id=step.id, reason=unread[-1]))
    elif step.plan.find and not step.findings and _read_in_vain(step):
        journal.record(e.StepFailed(step_id=step.id, reason=not_found(step.missing)))
    elif found or summary:
        journal.record(e.StepDone(step_id=step.id, summary=summary))
    else:
        journal.record(e.StepFailed(step_id=step.id, reason=limit or UNUSABLE))


def _needs_notes(run: Run, step: Step) -> bool:
    """Whether it fills a row or lists items. Otherwise, the writer can read what it brought."""
    return bool(step.plan.find and (item_of(run, step) or is_listed(run, step)))


def _read_in_vain(step: Step) -> bool:
    return any(r.read for r in step.readings) and not any(r.fault for r in step.readings)
