"""What the two modes with a plan share: agreeing on it, and running an open step."""

from agent.executing.loop import LoopPolicy, run_loop
from agent.modes.contract import RunContext
from agent.planning.planner import make_plan
from agent.planning.replanner import replan
from agent.records.run import Step


async def agree_on_plan(context: RunContext, with_actions: bool) -> bool:
    """Make the plan, work in what the user says in review, and return whether it may run."""
    journal, model, toolset, limits = (
        context.journal,
        context.model,
        context.toolset,
        context.limits,
    )
    await make_plan(journal, model, toolset, limits.room_for_steps(), with_actions)
    while journal.run.in_review and journal.run.unheard:
        await replan(journal, model, toolset, limits, with_actions)
    return not journal.run.in_review


async def run_open_step(context: RunContext, step: Step) -> None:
    turns = context.limits.max_turns
    policy = LoopPolicy("step", turns, max_actions=context.limits.max_run_steps * turns)
    await run_loop(context.journal, context.model, context.toolset, context.caller, policy, step)
