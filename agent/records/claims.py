"""A sentence of an answer, with its verdict."""

from collections.abc import Sequence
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


def flagged(claims: Sequence[Claim]) -> list[Claim]:
    return [claim for claim in claims if claim.verdict == "unsupported"]
