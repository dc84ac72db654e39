"""One plan, never revised by the model. Every step is a short ReAct loop."""

from functools import partial

from agent.context.concurrency import first_of
from agent.executing.scheduler import execute_steps, is_idle
from agent.modes.contract import ModeSpec, RunContext
from agent.modes.finish import finish
from agent.modes.planned import agree_on_plan, run_open_step


async def _gather(context: RunContext) -> None:
    journal = context.journal
    if await agree_on_plan(context, with_actions=False):
        steps = execute_steps(journal, partial(run_open_step, context))
        await first_of(steps, journal.until(lambda: is_idle(journal.run)))


PLAN_SOLVE = ModeSpec(_gather, finish, plans=True, revises=False)
