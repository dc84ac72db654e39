"""The seam between the engine and whatever judges an answer's sentences."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from agent.records.claims import Claim


@dataclass(frozen=True)
class Citable:
    """A source that an answer may cite as [id]."""

    id: int
    url: str
    title: str
    passages: Sequence[str]


@dataclass(frozen=True)
class CheckedAnswer:
    text: str
    claims: list[Claim]


# Takes the answer, its sources and what needs no source. Runs off the event loop.
Judge = Callable[[str, Sequence[Citable], Sequence[str]], CheckedAnswer]
