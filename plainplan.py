"""The Python interface, and the command's entry point.

A wheel installs this file as `plainplan/__init__.py`, with the source folders below it.
"""

import ast
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING

if TYPE_CHECKING:  # the one list of exports: type checkers read it, and so does the code below
    from agent.account import Account as Account
    from agent.engine import Engine as Engine
    from agent.records.ask import Ask as Ask
    from agent.records.commands import AllowWeb as AllowWeb
    from agent.records.commands import AnswerNow as AnswerNow
    from agent.records.commands import Approve as Approve
    from agent.records.commands import Command as Command
    from agent.records.commands import DraftPlan as DraftPlan
    from agent.records.commands import EditPlan as EditPlan
    from agent.records.commands import Respond as Respond
    from agent.records.commands import Resume as Resume
    from agent.records.commands import Retry as Retry
    from agent.records.commands import Skip as Skip
    from agent.records.commands import Steer as Steer
    from agent.records.commands import Stop as Stop
    from agent.records.commands import TryAgain as TryAgain
    from agent.records.events import Event as Event
    from agent.records.events import Mode as Mode
    from agent.records.findings import Finding as Finding
    from agent.records.plan import Action as Action
    from agent.records.plan import PlanStep as PlanStep
    from agent.records.run import Run as Run
    from agent.settings import Settings as Settings
    from agent.settings import load_settings as load_settings
    from agent.verifying.contract import Case as Case
    from agent.verifying.contract import Excerpt as Excerpt
    from agent.verifying.contract import Judge as Judge
    from agent.verifying.contract import Judgement as Judgement
    from language.phrase import Phrase as Phrase
    from language.phrase import PlainError as PlainError
    from language.ranking import Bm25 as Bm25
    from language.ranking import Index as Index
    from language.ranking import Ranker as Ranker
    from tools.ability import Ability as Ability
    from tools.ability import Example as Example
    from tools.ability import plan_step as plan_step
    from tools.contract import Attachment as Attachment
    from tools.contract import AttachmentKind as AttachmentKind
    from tools.contract import Depth as Depth
    from tools.contract import Document as Document
    from tools.contract import Observation as Observation
    from tools.contract import Question as Question
    from tools.contract import Tool as Tool
    from tools.contract import ToolContext as ToolContext
    from tools.contract import ToolError as ToolError
    from tools.contract import tool as tool
else:
    _MODULES = {
        alias.name: node.module
        for node in ast.walk(ast.parse(Path(__file__).read_bytes()))
        if isinstance(node, ast.ImportFrom)
        for alias in node.names
        if alias.asname
    }
    __all__ = list(_MODULES)

    def __getattr__(name: str) -> object:
        """Import a name on first use, so that the command and its workers start quickly."""
        if name not in _MODULES:
            raise AttributeError(f"module 'plainplan' has no attribute {name!r}")
        return getattr(import_module(_MODULES[name]), name)

    def __dir__() -> list[str]:
        return __all__


def main() -> int:
    from cli.main import main as run

    return run()
