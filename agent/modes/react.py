"""No plan: the whole goal is one open step, whose last turn is the answer."""

from functools import partial

from agent.context.concurrency import first_of
from agent.executing.loop import run_loop
from agent.executing.scheduler import execute_steps, is_idle
from agent.modes.contract import ModeSpec, RunParts
from agent.modes.finish import finish
from agent.records.events import StepStarted
from agent.records.reply import Reply
from agent.records.run import Run

WHOLE_GOAL = "goal"  # the step's id


async def _gather(parts: RunParts) -> None:
    journal = parts.context.journal
    if not journal.run.steps:
        journal.record(StepStarted(step_id=WHOLE_GOAL))
    loop = partial(run_loop, parts.caller)
    await first_of(execute_steps(parts.context, loop), journal.until(lambda: is_idle(journal.run)))


def _last_turn(run: Run) -> Reply | None:
    """Return the loop's last reply, if the loop ended by itself after all that the user said."""
    if not (step := run.steps.get(WHOLE_GOAL)) or not step.turns:
        return None
    turn = step.turns[-1]
    complete = not turn.reply.calls and turn.messages_seen == len(run.messages)
    return turn.reply if complete and turn.reply.has_words else None


async def _finish(parts: RunParts, deadline: float) -> None:
    await finish(parts, deadline, _last_turn(parts.context.run))


REACT = ModeSpec(_gather, _finish, plans=False, revises=False, repeats_as="plan-execute")
