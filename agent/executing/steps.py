"""One step, of whichever kind: direct, linked or open."""

from agent import events as e
from agent.executing.calls import begin_call, finish_call
from agent.executing.linking import blank_values
from agent.executing.loop import conclude, run_loop
from agent.models.contract import ModelError
from agent.planning.plan import Action
from agent.planning.validation import action_fault
from agent.run import Step
from agent.work import OutOfAllowance, Work
from tools.phrase import Phrase


async def carry_out(work: Work, step: Step) -> None:
    """Goes on from wherever the step's events left it."""
    action = step.plan.action
    try:
        # A reference can only stand for text. One in place of a list or a number takes a loop.
        if action and work.run.mode == "plan-execute" and not action_fault(action, work.kit.tools):
            await _single_call(work, step, action)
        else:
            await run_loop(work, step)
    except OutOfAllowance as limit:
        if step.calls:
            conclude(work, step)
        else:
            work.record(e.StepSkipped(step_id=step.id, cause="limit", reason=limit.phrase))
    except ModelError as error:
        if error.kind == "setting":
            raise
        work.record(e.StepFailed(step_id=step.id, reason=error.phrase))


async def _single_call(work: Work, step: Step, action: Action) -> None:
    if not step.calls:
        values = await blank_values(work, step, action)
        if isinstance(values, Phrase):
            return work.record(e.StepFailed(step_id=step.id, reason=values))
        begin_call(work, step, action.filled(values), values)
    await finish_call(work, step, step.calls[0])
    if step.calls[0].result:
        conclude(work, step)
    return None
