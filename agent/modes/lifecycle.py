"""Takes a run from wherever it stands to an answer, or to a wait for the user."""

import asyncio

from agent.context.concurrency import first_of
from agent.context.journal import Journal
from agent.context.model import LimitExceeded
from agent.executing.scheduler import is_idle
from agent.modes.contract import RunParts
from agent.modes.registry import MODES
from agent.records import events as e
from agent.records.run import Run
from language.phrase import Phrase

ANSWER_SHARE = 0.2  # of the time limit, held back for writing the answer
LEAST_ANSWER_SECONDS = 5

TIME_SPENT = Phrase(
    en="The time limit of {limit} seconds was reached.", zh="已达到 {limit} 秒的时间上限。"
)


async def run_until_idle(parts: RunParts) -> None:
    run = parts.context.run
    while run.status == "running":
        before = len(run.events)
        await _attempt(parts)
        if len(run.events) == before:
            raise RuntimeError("the run can neither go on nor end")


async def _attempt(parts: RunParts) -> None:
    """Gather evidence, then answer. Return early if the user steps in, to be called again."""
    journal, run = parts.context.journal, parts.context.run
    await first_of(_gather_evidence(parts), journal.until(lambda: run.allowance.spent))
    if run.allowance.spent:
        _skip_unsettled_steps(journal)
    elif run.in_review or run.asking or run.awaiting_consent:
        # A reply or a message may have slipped in just as the mode ran out of things to do.
        if not _owes_revision(run) and (run.in_review or is_idle(run)):
            journal.record(e.RunWaiting())
        return
    elif not all(step.settled for step in run.steps.values()) or _owes_revision(run):
        return
    before = _interventions(run)
    seconds = max(parts.context.limits.max_seconds - run.allowance.seconds, LEAST_ANSWER_SECONDS)
    answering = MODES[run.mode].finish(parts, asyncio.get_running_loop().time() + seconds)
    await first_of(answering, journal.until(lambda: _interventions(run) != before))
    journal.draft("")


async def _gather_evidence(parts: RunParts) -> None:
    journal, run, limit = parts.context.journal, parts.context.run, parts.context.limits.max_seconds
    if run.allowance.spent:
        return
    try:
        async with asyncio.timeout(limit * (1 - ANSWER_SHARE) - run.allowance.seconds):
            await MODES[run.mode].gather(parts)
    except TimeoutError:
        journal.record(e.LimitReached(reason=TIME_SPENT.fill(limit=f"{limit:g}"), final=True))
    except LimitExceeded as error:
        journal.record(e.LimitReached(reason=error.phrase, final=True))


def _skip_unsettled_steps(journal: Journal) -> None:
    reason = journal.run.allowance.limits_reached[-1]
    for step in journal.run.steps.values():
        if not step.settled:
            journal.record(e.StepSkipped(step_id=step.id, cause="limit", reason=reason))


def _owes_revision(run: Run) -> bool:
    return bool(run.pending_messages) and run.has_plan and MODES[run.mode].plans


def _interventions(run: Run) -> tuple[int, bool]:
    """Return a value that changes when the user speaks or retries a step."""
    return len(run.messages), all(step.settled for step in run.steps.values())
