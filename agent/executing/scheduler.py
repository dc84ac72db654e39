"""Starts each step the moment that its own dependencies are done."""

import asyncio
from collections.abc import Callable

from agent.context.concurrency import cancel
from agent.context.journal import Journal
from agent.context.run_context import RunContext
from agent.executing import for_each
from agent.executing.steps import StepRunner, attempt
from agent.records import events as e
from agent.records.run import Run, Step
from language.phrase import Phrase

CHILDREN_AT_ONCE = 25  # more would only run into the services' rate limits

NEEDED = Phrase(en="It needed “{title}”, which did not finish.", zh="它依赖的“{title}”没有完成。")


def is_idle(run: Run) -> bool:
    """Whether nothing can go on without the replanner or the user."""
    return not any(
        _can_go_on(run, step) or _failed_dependency(run, step) for step in run.steps.values()
    )


async def execute_steps(
    context: RunContext, run_step: StepRunner, held: Callable[[], object] = bool
) -> None:
    """Runs until cancelled. While `held`, steps go on but no new one starts."""
    journal, run = context.journal, context.run
    tasks: dict[asyncio.Task[None], Step] = {}
    try:
        while True:
            for task, step in list(tasks.items()):
                if task.done():
                    del tasks[task]
                    await cancel([task])  # raises what the step raised
                elif step.status == "skipped" and not task.cancelling():
                    task.cancel()
            seen = len(run.events)
            _skip_blocked_steps(journal)
            busy = {step.id for step in tasks.values()}
            room = CHILDREN_AT_ONCE - sum(bool(step.parent) for step in tasks.values())
            for step in list(run.steps.values()):
                if step.id in busy or (step.parent and room <= 0):
                    continue
                if (step.status == "pending" and held()) or not _can_go_on(run, step):
                    continue
                if step.plan.for_each:
                    journal.record(for_each.next_event(run, step, context.limits.max_items))
                    continue
                if step.status == "pending":
                    journal.record(e.StepStarted(step_id=step.id))
                task = asyncio.create_task(attempt(context, run_step, step))
                task.add_done_callback(lambda _: journal.announce())
                tasks[task] = step
                room -= bool(step.parent)
            if len(run.events) == seen:
                await journal.change()
    finally:
        await cancel(tasks)


def _skip_blocked_steps(journal: Journal) -> None:
    run = journal.run
    while blocked := [
        (s, need) for s in run.steps.values() if (need := _failed_dependency(run, s))
    ]:
        for step, need in blocked:
            reason = NEEDED.fill(title=need.title)
            journal.record(e.StepSkipped(step_id=step.id, cause="dependency", reason=reason))


def _can_go_on(run: Run, step: Step) -> bool:
    if step.settled or step.waits_for_user:
        return False
    if step.plan.section:
        return run.is_researched
    needs = (run.steps[id_] for id_ in step.plan.depends_on)
    needs_met = all(need.settled or for_each.overlaps(step, need) for need in needs)
    may_run = bool(step.started) or (needs_met and not _failed_dependency(run, step))
    return may_run and (not step.plan.for_each or for_each.is_due(run, step))


def _failed_dependency(run: Run, step: Step) -> Step | None:
    """Return the dependency that blocks the step. One that the user skipped blocks only steps
    that take their arguments or items from it."""
    if step.status != "pending" or step.started or step.plan.section:
        return None
    for need in (run.steps[id_] for id_ in step.plan.depends_on):
        is_unnoted = any(r.fault for one in (need, *run.children(need)) for r in one.readings)
        if need.status == "failed" and is_unnoted and need.id != step.plan.list_step:
            continue  # only its notes failed, and what it read still serves
        if need.status in ("failed", "skipped") and (
            need.skip_cause != "user" or (need.parent or need.id) in step.plan.inputs
        ):
            return need
    return None
