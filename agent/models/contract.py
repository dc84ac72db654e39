"""The seam between the engine and a model. Nothing of a provider shows through it."""

from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass
from typing import Any, Literal, Protocol

from pydantic import BaseModel, JsonValue

from tools.contract import Tool
from tools.phrase import Phrase, PlainError


class Spend(BaseModel, frozen=True):
    input_tokens: int = 0
    output_tokens: int = 0
    cost: float | None = None  # US dollars; None when the price is unknown


class ToolCall(BaseModel, frozen=True):
    id: str
    name: str
    arguments: dict[str, JsonValue]
    echo: dict[str, JsonValue] = {}  # provider fields that must go back with this call


class Reply(BaseModel, frozen=True):
    text: str = ""  # never holds thinking; beside calls, it is the model's thought
    thinking: str = ""
    calls: Sequence[ToolCall] = ()
    cut: bool = False  # the model ran out of room, so the text is not whole
    spend: Spend = Spend()
    echo: dict[str, JsonValue] = {}  # provider fields that must go back with this message


@dataclass(frozen=True)
class UserText:
    text: str


@dataclass(frozen=True)
class ToolResult:
    call_id: str
    text: str


Message = UserText | Reply | ToolResult


@dataclass(frozen=True)
class Request:
    system: str
    messages: Sequence[Message]
    tools: Sequence[Tool] = ()
    schema: dict[str, Any] | None = None  # asks for JSON of this shape; the caller still checks it
    max_tokens: int = 1024  # room for the visible reply; thinking gets more on top


@dataclass(frozen=True)
class Listener:
    """Hears of a call while it is under way."""

    on_text: Callable[[str], None] | None = None  # the whole text so far; "" when a retry begins
    on_wait: Callable[[Phrase], Awaitable[None]] | None = None  # why, and for how long


FaultKind = Literal[
    "setting",  # a wrong key or address, no credit, an unknown model: trying again cannot help
    "overflow",  # the prompt is too long: send less
    "service",  # still failing after the retries
]


class ModelError(PlainError):
    def __init__(self, kind: FaultKind, phrase: Phrase) -> None:
        super().__init__(phrase)
        self.kind = kind


class Model(Protocol):
    @property
    def name(self) -> str: ...

    @property
    def context_tokens(self) -> int | None:
        """The context length, where it is known to be small or an overflow has shown it."""

    async def complete(self, request: Request, listener: Listener | None = None) -> Reply: ...
