"""The Python interface, and the command's entry point.

A wheel installs this file as `plainplan/__init__.py`, with the source folders beside it.
"""

import sys
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING

sys.path.insert(0, str(Path(__file__).parent))

if TYPE_CHECKING:
    from agent.account import Ask as Ask
    from agent.engine import Engine as Engine
    from agent.settings import load_settings as load_settings
    from language.phrase import Phrase as Phrase
    from tools.contract import AttachmentKind as AttachmentKind
    from tools.contract import Document as Document
    from tools.contract import Observation as Observation
    from tools.contract import Question as Question
    from tools.contract import ToolContext as ToolContext
    from tools.contract import ToolError as ToolError
    from tools.contract import tool as tool

_FROM_TOOLS = "AttachmentKind Document Observation Question ToolContext ToolError tool"
_MODULES = dict.fromkeys(_FROM_TOOLS.split(), "tools.contract") | {
    "Ask": "agent.account",
    "Engine": "agent.engine",
    "Phrase": "language.phrase",
    "load_settings": "agent.settings",
}
__all__ = list(_MODULES)


def __getattr__(name: str) -> object:
    """Import a name on first use, so that the command starts quickly."""
    if name not in _MODULES:
        raise AttributeError(f"module 'plainplan' has no attribute {name!r}")
    return getattr(import_module(_MODULES[name]), name)


def main() -> int:
    from cli.main import main as run

    return run()
