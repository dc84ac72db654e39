"""What the claim check reads, and what it says of a sentence."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

from pydantic import BaseModel

Verdict = Literal["supported", "unsupported", "unchecked"]


class Claim(BaseModel, frozen=True):
    """One sentence, list item or table row of an answer."""

    text: str  # without marks or Markdown
    start: int
    end: int  # past its marks and closing punctuation; a badge can be put here
    sources: list[int]
    verdict: Verdict
    passage: str = ""  # the one that matches, or else the nearest
    passage_source: int | None = None
    missing: list[str] = []  # numbers, dates and names that were not found


@dataclass(frozen=True)
class Citable:
    """A source that an answer may cite as [id]."""

    id: int
    url: str
    title: str
    passages: Sequence[str]
