"""Starts each step the moment that its own dependencies are done."""

import asyncio
from collections.abc import Callable

from agent import events as e
from agent.executing.steps import carry_out
from agent.racing import cancel
from agent.run import Run, Step
from agent.work import Work
from tools.phrase import Phrase

NEEDED = Phrase(en="It needed “{title}”, which did not finish.", zh="它依赖的“{title}”没有完成。")


def is_idle(run: Run) -> bool:
    """Nothing can go on without the replanner or the user."""
    return not any(_can_go_on(run, step) or _dead_need(run, step) for step in run.steps.values())


async def execute_steps(work: Work, held: Callable[[], object] = bool) -> None:
    """Runs until cancelled. While `held`, steps go on but no new one starts."""
    run = work.run
    tasks: dict[asyncio.Task[None], Step] = {}
    try:
        while True:
            for task, step in list(tasks.items()):
                if task.done():
                    del tasks[task]
                    await cancel([task])  # raises what the step raised
                elif step.status == "skipped" and not task.cancelling():
                    task.cancel()
            _skip_the_stranded(work)
            busy = {step.id for step in tasks.values()}
            for step in run.steps.values():
                if step.id not in busy and _can_go_on(run, step) and (step.started or not held()):
                    if step.status == "pending":
                        work.record(e.StepStarted(step_id=step.id))
                    task = asyncio.create_task(carry_out(work, step))
                    task.add_done_callback(lambda _: work.journal.announce())
                    tasks[task] = step
            await work.journal.change()
    finally:
        await cancel(tasks)


def _skip_the_stranded(work: Work) -> None:
    run = work.run
    while stranded := [(s, need) for s in run.steps.values() if (need := _dead_need(run, s))]:
        for step, need in stranded:
            reason = NEEDED.fill(title=need.title)
            work.record(e.StepSkipped(step_id=step.id, cause="dependency", reason=reason))


def _can_go_on(run: Run, step: Step) -> bool:
    if step.settled or step.waits_for_user:
        return False
    needs_met = all(run.steps[id_].settled for id_ in step.plan.depends_on)
    return bool(step.started) or (needs_met and not _dead_need(run, step))


def _dead_need(run: Run, step: Step) -> Step | None:
    """A step that the user skipped holds up only those whose arguments refer to it."""
    if step.status != "pending" or step.started:
        return None
    for need in (run.steps[id_] for id_ in step.plan.depends_on):
        if need.status in ("failed", "skipped"):
            referred = step.plan.action and need.id in step.plan.action.references([need.id])
            if need.skip_cause != "user" or referred:
                return need
    return None
