"""The seam between the engine and a model. Nothing of a provider shows through it."""

from collections.abc import Awaitable, Callable, Sequence
from contextlib import AbstractAsyncContextManager
from dataclasses import dataclass
from typing import Any, Literal, Protocol

from agent.models.prices import Price
from agent.models.profile import ModelProfile
from agent.records.reply import Reply, RequestUsage
from language.phrase import Phrase, PlainError
from tools.contract import Tool

PICTURE_TOKENS = 2500  # about the most that providers count for one of the size that we send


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
    little_thinking: bool = False  # the job is routine, so long thought only costs time and money
    pictures: Sequence[bytes] = ()  # JPEGs, which go with the last message


@dataclass(frozen=True)
class Estimate:
    """The most that one request to a provider can use. A call may take several requests."""

    model: str
    prompt_tokens: int
    reply_tokens: int  # thinking included
    price: Price | None  # None if the model is not in the price list
    may_state_cost: bool = False  # so that a reply would show the price


class PriceUnknown(Exception):
    """Raised by `reserve`: this request could be too dear to learn the price from."""


@dataclass
class Reservation:
    """Leave to send one request. The model fills in what the request used."""

    reply_tokens: int  # may be fewer than were asked for
    written_tokens: int = 0  # by our own count, for a reply that breaks off
    usage: RequestUsage | None = None


@dataclass(frozen=True)
class Listener:
    """Hears of a call while it is under way."""

    on_text: Callable[[str], None] | None = None  # the whole text so far; "" when a retry begins
    on_wait: Callable[[Phrase], Awaitable[None]] | None = None  # why, and for how long
    on_argument: Callable[[str], None] | None = None  # a long one, as it is being written
    reserve: Callable[[Estimate], AbstractAsyncContextManager[Reservation]] | None = None


ErrorKind = Literal[
    "setting",  # a wrong key or address, no credit, an unknown model: trying again cannot help
    "overflow",  # the prompt is too long: send less
    "service",  # still failing after the retries
]


class ModelError(PlainError):
    def __init__(self, kind: ErrorKind, phrase: Phrase) -> None:
        super().__init__(phrase)
        self.kind = kind


class Model(Protocol):
    @property
    def name(self) -> str: ...

    @property
    def profile(self) -> ModelProfile: ...

    async def complete(self, request: Request, listener: Listener | None = None) -> Reply: ...
