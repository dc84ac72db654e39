"""What the two modes with a plan share: agreeing on it, and running its steps."""

from agent.executing.loop import LoopPolicy, run_loop
from agent.executing.steps import run_action
from agent.modes.contract import RunContext
from agent.planning.planner import make_plan
from agent.planning.replanner import replan
from agent.records.run import Step
from agent.records.validation import action_fault


async def agree_on_plan(context: RunContext, with_actions: bool) -> bool:
    """Make the plan, work in what the user says in review, and return whether it may run."""
    journal, model, toolset, limits = (
        context.journal,
        context.model,
        context.toolset,
        context.limits,
    )
    await make_plan(
        journal, model, toolset, limits.room_for_steps(), with_actions, context.caller.start_early
    )
    while journal.run.in_review and journal.run.unheard:
        await replan(journal, model, toolset, limits, with_actions)
    return not journal.run.in_review


async def run_step(context: RunContext, step: Step) -> None:
    # A reference can only stand for text. One in place of a list or a number takes a loop.
    if (action := step.plan.action) and not action_fault(action, context.toolset.tools):
        await run_action(context.journal, context.model, context.caller, step, action)
    else:
        await run_open_step(context, step)


async def run_open_step(context: RunContext, step: Step) -> None:
    turns = context.limits.max_turns
    steps = context.limits.max_run_steps + context.journal.run.item_count
    policy = LoopPolicy("step", turns, max_actions=steps * turns)
    await run_loop(context.journal, context.model, context.toolset, context.caller, policy, step)
