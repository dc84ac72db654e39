"""Taking a run from wherever it stands to an answer, or to a wait for the user."""

import asyncio

from agent import events as e
from agent.answering.answer import answer
from agent.executing.scheduler import is_idle
from agent.modes.plan_execute import plan_execute
from agent.modes.plan_solve import plan_solve
from agent.modes.react import react
from agent.racing import first_of
from agent.run import Run
from agent.work import OutOfAllowance, Work
from tools.phrase import Phrase

MODES = {"plan-execute": plan_execute, "plan-solve": plan_solve, "react": react}
ANSWER_SHARE = 0.2  # of the time limit, held back for writing the answer
LEAST_ANSWER_SECONDS = 5

TIME_SPENT = Phrase(
    en="The time limit of {limit} seconds was reached.", zh="已达到 {limit} 秒的时间上限。"
)


async def pursue(work: Work) -> None:
    while work.run.status == "running":
        before = len(work.run.events)
        await _attempt(work)
        if len(work.run.events) == before:
            raise RuntimeError("the run can neither go on nor end")


async def _attempt(work: Work) -> None:
    """Returns early if the user steps in, so that the next attempt takes that into account."""
    run, until = work.run, work.journal.until
    await first_of(_gather_evidence(work), until(lambda: run.allowance.spent))
    if run.allowance.spent:
        _give_up_open_steps(work)
    elif run.in_review or run.asking:
        return work.record(e.RunWaiting()) if _settled_down(run) else None
    elif not all(step.settled for step in run.steps.values()) or _owes_revision(run):
        return None
    before = _interventions(run)
    seconds = max(work.limits.max_seconds - run.allowance.seconds, LEAST_ANSWER_SECONDS)
    await first_of(answer(work, seconds), until(lambda: _interventions(run) != before))
    return work.journal.draft("")


async def _gather_evidence(work: Work) -> None:
    limit = work.limits.max_seconds
    if work.run.allowance.spent:
        return
    try:
        async with asyncio.timeout(limit * (1 - ANSWER_SHARE) - work.run.allowance.seconds):
            await MODES[work.run.mode](work)
    except TimeoutError:
        work.record(e.LimitReached(reason=TIME_SPENT.fill(limit=f"{limit:g}"), final=True))
    except OutOfAllowance as error:
        work.record(e.LimitReached(reason=error.phrase, final=True))


def _give_up_open_steps(work: Work) -> None:
    reason = work.run.allowance.limits_reached[-1]
    for step in work.run.steps.values():
        if not step.settled:
            work.record(e.StepSkipped(step_id=step.id, cause="limit", reason=reason))


def _owes_revision(run: Run) -> bool:
    return bool(run.unheard) and (run.mode == "plan-execute" or run.in_review)


def _settled_down(run: Run) -> bool:
    """False if a reply or message slipped in just as the mode ran out of things to do."""
    return not _owes_revision(run) and (run.in_review or is_idle(run))


def _interventions(run: Run) -> tuple[int, bool]:
    return len(run.messages), all(step.settled for step in run.steps.values())
