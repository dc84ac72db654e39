"""A finding: one value that a step noted, with the source's own words for it."""

import re
from collections.abc import Iterable, Sequence
from datetime import date
from itertools import pairwise
from operator import not_
from typing import Literal

from pydantic import BaseModel, Field

from agent.records.claims import Reason, Verdict
from language.figures import Figure, figures_in
from language.terms import terms
from language.words import cut_words, is_han


class Finding(BaseModel, frozen=True):
    step: str
    item: str = ""  # what it is about, where a step or a table has several things
    field: str
    value: str
    source: int
    quote: str
    verdict: Verdict = "unchecked"  # only those in a table are judged
    reason: Reason | None = None
    place: str | None = None  # in a document that was read through: its page or clause, if any
    # The reader took its source for the site of the body or business that it is about.
    is_official: bool = Field(default=False, exclude_if=not_)

    @property
    def key(self) -> tuple[str, str, str, int, str]:
        """In one document, "30 days" may be the value of many different clauses."""
        clause = "" if self.place is None or self.item else self.quote
        return name_key(self.item), name_key(self.field), self.value, self.source, clause


class Rival(BaseModel, frozen=True):
    """One side of a conflict."""

    finding: Finding
    published: date | None


class Conflict(BaseModel, frozen=True):
    """Sources that give different values for one item and field."""

    rivals: list[Rival]  # the preferred one first
    why: Literal["official", "newer", "more", "first"]


def name_key(name: str) -> str:
    """Return what two spellings of an item's or a field's name have in common."""
    return " ".join(name.replace("_", " ").casefold().split())


def by_name(names: Iterable[str]) -> dict[str, str]:
    """Return each name once, in its first spelling, by its key."""
    distinct: dict[str, str] = {}
    for name in names:
        distinct.setdefault(name_key(name), name)
    return distinct


def same_value(one: str, other: str, strictly: bool = False) -> bool:
    """Whether two values say the same, as €14 and 14 euros do.

    Unless `strictly`, one may have further words, as "Lyon, France" has.
    """
    if name_key(one) == name_key(other):
        return True
    mine, theirs = figures_in(one), figures_in(other)
    if len(mine) != len(theirs) or _qualifies(one, mine, other) or _qualifies(other, theirs, one):
        return False
    if not all(a.agrees_with(b) or b.agrees_with(a) for a, b in zip(mine, theirs, strict=True)):
        return False
    fewer, more = sorted((_words(one, mine), _words(other, theirs)), key=len)
    return bool(fewer or mine) and (fewer == more if strictly else fewer <= more)


def _words(value: str, figures: Iterable[Figure]) -> set[str]:
    """Return the terms outside the figures. Symbols count: C++ is not C."""
    spelled = {term for figure in figures for term in terms(figure.spelling)}
    return (set(terms(value)) - spelled) | set(re.findall(r"\w[+#]+", value))


def _qualifies(value: str, figures: Sequence[Figure], other: str) -> bool:
    """Whether the value has a word of its own right beside one that the other has too.

    It may turn the meaning round, as in "not open", so the user is shown both values. It does not
    where the two words make a name, or where it only trails a figure or Chinese, which denies in
    front.
    """
    known = {_stem(word) for word in cut_words(other, by_character=True)}
    for figure in figures:
        value = value.replace(figure.spelling, ",")
    words = (word for word in cut_words(value, by_character=True) if not word.isspace())
    for first, second in pairwise(words):
        is_name = all(word[0].isupper() and terms(word.lower()) for word in (first, second))
        if is_name or not (first[0].isalpha() and second[0].isalpha()):
            continue
        shared = _stem(first) in known, _stem(second) in known
        if shared == (False, True) or (shared == (True, False) and not (figures or is_han(second))):
            return True
    return False


def _stem(word: str) -> str:
    return next(iter(terms(word)), word.casefold())
