"""The seam between the engine and whatever judges the meaning of a sentence."""

from collections.abc import Sequence
from typing import Literal, NamedTuple, Protocol


class Excerpt(NamedTuple):
    """A sentence or a row of a source. A tool's own result has the source 0."""

    source: int
    place: int  # neighbours in the source have consecutive places
    title: str
    text: str
    headings: tuple[str, ...] = ()  # that it stands under, outermost first
    neighbours: tuple["Excerpt", ...] = ()  # which a judge must see with it


class Case(NamedTuple):
    statement: str
    context: str  # the heading or sentence that says what it is about
    excerpts: Sequence[Excerpt]  # likeliest to decide it first


class Judgement(NamedTuple):
    verdict: Literal["supported", "contradicted", "not_stated", "no_fact"]
    quote: str = ""


class Judge(Protocol):
    async def __call__(self, cases: Sequence[Case]) -> Sequence[Judgement | None]:
        """Return a judgement, or None, for each case of a batch. May raise PlainError.

        The engine checks each quote against the source before it believes a judgement.
        """
