"""The two modes with a plan.

In `plan-execute` a step is one tool call, and the plan is revised as the run learns. In
`plan-solve` a step is a short tool loop, and only the user's word changes the plan.
"""

import asyncio
from functools import partial

from agent.answering.enough import may_go_on, review_apart
from agent.answering.report import Sections
from agent.answering.writer import Writer
from agent.context.concurrency import first_of
from agent.context.run_context import RunContext
from agent.executing.calls import ToolCaller
from agent.executing.loop import run_loop
from agent.executing.scheduler import execute_steps, is_idle
from agent.executing.steps import run_action
from agent.modes.contract import ModeSpec, RunParts
from agent.modes.finish import finish
from agent.planning.planner import make_plan
from agent.planning.replanner import replan, replanning_is_due
from agent.records import events as e
from agent.records.run import Step
from agent.records.validation import action_fault
from agent.records.values import is_listed
from language.phrase import Phrase

SETTLE_SECONDS = 0.5
ENOUGH = Phrase(en="The report can be written.", zh="可以开始写报告了。")


async def _gather(parts: RunParts, revises: bool) -> None:
    context, run = parts.context, parts.context.run
    await make_plan(context, revises, parts.caller.start_early)
    while run.in_review and run.pending_messages:
        await replan(context, revises)
    if not run.in_review:
        # What the user has just said may rule out a step, so none starts until it is worked in.
        run_step = partial(_run_step, parts.caller, Sections(context), revises)
        steps = execute_steps(context, run_step, lambda: run.pending_messages)
        await first_of(steps, _revise_until_idle(context, revises))


async def _revise_until_idle(context: RunContext, revises: bool) -> None:
    run, until = context.run, context.journal.until

    def is_due() -> bool:
        return replanning_is_due(run) if revises else bool(run.pending_messages)

    while True:
        await until(lambda: is_due() or is_idle(run))
        # Steps tend to fail together; a moment's wait lets one revision answer them all.
        await first_of(
            until(lambda: run.pending_messages or is_idle(run)), asyncio.sleep(SETTLE_SECONDS)
        )
        if is_due():
            await replan(context, revises)
        elif is_idle(run) and not await _review_research(context, revises):
            return


async def _review_research(context: RunContext, revises: bool) -> bool:
    """If sections wait for it, decide whether there is enough for them. Return whether they did."""
    run = context.run
    if all(s.settled for s in run.sections) or not all(s.settled for s in run.research):
        return False
    seen, ids = run.messages_seen, [step.id for step in run.research]
    more = await review_apart(Writer(context)) if revises and may_go_on(context) else None
    reason = ENOUGH.say(run.language)
    context.journal.record(more or e.PlanKept(reason=reason, considered=ids, messages_seen=seen))
    return True


async def _run_step(caller: ToolCaller, sections: Sections, with_actions: bool, step: Step) -> None:
    if step.plan.section:
        await sections.run_step(step)
        return
    context = caller.context
    # A list of files comes from its tool, since a loop might list them otherwise or not at all.
    is_direct = with_actions or (not step.plan.find and is_listed(context.run, step))
    # A reference can only stand for text. One in place of a list or a number takes a loop.
    if (
        is_direct
        and (action := step.plan.action)
        and not action_fault(action, context.toolset.tools)
    ):
        await run_action(caller, step, action)
    else:
        await run_loop(caller, step)


PLAN_EXECUTE = ModeSpec(
    partial(_gather, revises=True), partial(finish, may_revise=True), plans=True, revises=True
)
PLAN_SOLVE = ModeSpec(partial(_gather, revises=False), finish, plans=True, revises=False)
