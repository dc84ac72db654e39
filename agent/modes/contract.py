"""What a mode is, and what it is given to work with."""

from collections.abc import Awaitable, Callable
from dataclasses import dataclass

from agent.context.journal import Journal
from agent.context.model import RunModel
from agent.context.toolset import Toolset
from agent.executing.calls import ToolCaller
from agent.records.reply import Reply
from agent.records.run import Run
from agent.settings.limits import Limits
from agent.verifying.contract import Judge


@dataclass(frozen=True)
class RunContext:
    """The parts of one run. A mode hands each stage those that it uses."""

    journal: Journal
    model: RunModel
    toolset: Toolset
    caller: ToolCaller
    judge: Judge
    limits: Limits


@dataclass(frozen=True)
class ModeSpec:
    gather: Callable[[RunContext], Awaitable[None]]  # until only the answer, or the user, is left
    plans: bool
    revises: bool  # a replanner reviews finished steps and the user's messages
    own_answer: Callable[[Run], Reply | None] = lambda run: None  # written while gathering
