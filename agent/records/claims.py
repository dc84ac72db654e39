"""A sentence of an answer, with its verdict."""

from collections.abc import Sequence
from typing import Literal

from pydantic import BaseModel

Verdict = Literal["supported", "unsupported", "unchecked"]
Reason = Literal["contradicted", "not_stated", "figure"]


class Basis(BaseModel, frozen=True):
    """Further words that a verdict rests on, such as those that give a figure of its working."""

    figure: str = ""
    source: int | None = None  # None if the figure is the user's, a tool's, a date's or a sum's
    quote: str = ""  # or that date, or that sum


class Claim(BaseModel, frozen=True):
    """One sentence, list item or table cell of an answer."""

    text: str  # without marks or Markdown; a cell comes with its row's and its column's name
    start: int
    end: int  # past its marks and closing punctuation; a badge can be put here
    sources: list[int]
    verdict: Verdict
    reason: Reason | None = None  # why it is unsupported
    quote: str = ""  # the source's own words that support or contradict it
    passage: str = ""  # the whole sentences that the quote is from
    passage_source: int | None = None
    missing: list[str] = []  # figures that its sources lack
    working: list[str] = []  # how code got its figures from others: "14 + 6 = 20"
    basis: list[Basis] = []
    elsewhere: bool = False  # a pasted sentence is supported, though not by the page that it cites


class Correction(BaseModel, frozen=True):
    """A flagged sentence, and what the writer put in its place."""

    before: Claim
    after: str


def flagged(claims: Sequence[Claim]) -> list[Claim]:
    return [claim for claim in claims if claim.verdict == "unsupported"]
