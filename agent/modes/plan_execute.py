"""Planner → Executor → observation → Replanner."""

import asyncio

from agent.executing.scheduler import execute_steps, is_idle
from agent.planning.planner import make_plan
from agent.planning.replanner import replan, replanning_is_due
from agent.planning.review import cleared_to_start
from agent.racing import first_of
from agent.work import Work

SETTLE_SECONDS = 0.5


async def plan_execute(work: Work) -> None:
    await make_plan(work)
    if await cleared_to_start(work):
        # What the user has just said may rule out a step, so none starts until it is worked in.
        await first_of(execute_steps(work, held=lambda: work.run.unheard), _supervise(work))


async def _supervise(work: Work) -> None:
    run, until = work.run, work.journal.until
    while True:
        await until(lambda: replanning_is_due(run) or is_idle(run))
        # Steps tend to fail together; a moment's wait lets one revision answer them all.
        await first_of(until(lambda: run.unheard or is_idle(run)), asyncio.sleep(SETTLE_SECONDS))
        if replanning_is_due(run):
            await replan(work)
        elif is_idle(run):
            return
