"""A request for a new run."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from agent.records.events import Mode
from agent.records.plan import PlanStep
from tools.contract import Depth


@dataclass(frozen=True)
class Ask:
    goal: str
    mode: Mode = "plan-execute"
    conversation_id: str | None = None  # None begins a new conversation
    timezone: str = "UTC"
    review: bool = False
    thorough: bool = False
    plan: list[PlanStep] | None = None
    uploads: Sequence[tuple[str, bytes]] = ()
    paths: Sequence[Path] = ()  # files and folders on this computer, to be copied in
    urls: Sequence[str] = ()  # pages to check a text against
    folder: str | None = None  # the owner's folder, for a new conversation to work in
    depth: Depth = "quick"
    no_web: bool = False  # keeps its conversation off the web from now on
    allow_web: bool = False  # in its conversation, the model's words may leave without asking
    about_me: bool = True  # whether the model is told the account's "About me"
    fresh: bool = False  # no search is shared with another run
    follows: str | None = None  # the id of a run that must end first
    comparison: str | None = None  # an id that it shares with the runs that it is compared with
