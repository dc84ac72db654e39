"""The seam between the engine and whatever judges the meaning of a sentence."""

from collections.abc import Iterable, Sequence
from typing import Literal, NamedTuple, Protocol


class Excerpt(NamedTuple):
    """A sentence or a row of a source. A tool's result has the source 0, the user's words -1."""

    source: int
    place: int  # neighbours in the source have consecutive places
    title: str
    text: str
    headings: tuple[str, ...] = ()  # that it stands under, outermost first
    neighbours: tuple["Excerpt", ...] = ()  # which a judge must see with it
    origin: str = ""  # the source's site and date
    is_last: bool = True  # nothing follows it in its source


def with_neighbours(excerpts: Iterable[Excerpt]) -> list[Excerpt]:
    """Return all that a judge sees when it is shown these."""
    return [seen for excerpt in excerpts for seen in (excerpt, *excerpt.neighbours)]


class Case(NamedTuple):
    statement: str
    context: str  # the heading or sentence that says what it is about
    excerpts: Sequence[Excerpt]  # likeliest to decide it first
    unfound: Sequence[str] = ()  # its figures that no source gives, which may be worked out
    cited: Sequence[int] = ()  # the sources that it names


class Judgement(NamedTuple):
    verdict: Literal["supported", "contradicted", "not_stated", "no_fact"]
    quote: str = ""  # several are joined by " … "
    working: str = ""  # how a figure follows from the sources': "2 * 14 + 6"
    hedges: str = ""  # figures that its words qualify: "~300; >8 million; <5 km; -5%"


class Judge(Protocol):
    async def __call__(self, cases: Sequence[Case]) -> Sequence[Judgement | None]:
        """Return a judgement, or None, for each case of a batch. May raise PlainError.

        The engine checks each quote against the source before it believes a judgement.
        """
