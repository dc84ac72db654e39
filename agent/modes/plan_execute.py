"""Planner → Executor → observation → Replanner."""

import asyncio
from functools import partial

from agent.context.concurrency import first_of
from agent.executing.scheduler import execute_steps, is_idle
from agent.executing.steps import run_action
from agent.modes.contract import ModeSpec, RunContext
from agent.modes.finish import finish
from agent.modes.planned import agree_on_plan, run_open_step
from agent.planning.replanner import replan, replanning_is_due
from agent.records.run import Step
from agent.records.validation import action_fault

SETTLE_SECONDS = 0.5


async def _gather(context: RunContext) -> None:
    journal = context.journal
    if await agree_on_plan(context, with_actions=True):
        # What the user has just said may rule out a step, so none starts until it is worked in.
        steps = execute_steps(journal, partial(_run_step, context), lambda: journal.run.unheard)
        await first_of(steps, _revise_until_idle(context))


async def _run_step(context: RunContext, step: Step) -> None:
    # A reference can only stand for text. One in place of a list or a number takes a loop.
    if (action := step.plan.action) and not action_fault(action, context.toolset.tools):
        await run_action(context.journal, context.model, context.caller, step, action)
    else:
        await run_open_step(context, step)


async def _revise_until_idle(context: RunContext) -> None:
    journal, run, until = context.journal, context.journal.run, context.journal.until
    while True:
        await until(lambda: replanning_is_due(run) or is_idle(run))
        # Steps tend to fail together; a moment's wait lets one revision answer them all.
        await first_of(until(lambda: run.unheard or is_idle(run)), asyncio.sleep(SETTLE_SECONDS))
        if replanning_is_due(run):
            await replan(journal, context.model, context.toolset, context.limits, with_actions=True)
        elif is_idle(run):
            return


PLAN_EXECUTE = ModeSpec(_gather, finish, plans=True, revises=True)
