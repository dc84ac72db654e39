"""What a mode is, and what it is given to work with."""

from collections.abc import Awaitable, Callable
from dataclasses import dataclass

from agent.context.concurrency import Job
from agent.context.run_context import RunContext
from agent.executing.calls import ToolCaller
from agent.records.events import Mode
from agent.verifying.contract import Judge


@dataclass(frozen=True)
class RunParts:
    """The parts of one run that a mode joins."""

    context: RunContext
    caller: ToolCaller
    judge: Judge | None  # None leaves verdicts to code alone


@dataclass(frozen=True)
class ModeSpec:
    gather: Callable[[RunParts], Awaitable[None]]  # until only the answer, or the user, is left
    finish: Callable[[RunParts, float], Job]  # ends the run, by a time on the loop's clock
    plans: bool
    revises: bool  # the plan changes as the run learns
    keeps_whole_sources: bool = False
    repeats_as: Mode | None = None  # the mode that runs its work again, if not itself
