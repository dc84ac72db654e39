"""Which way a column writes its numbers or dates. Many cells decide that, never a stray one."""

from collections import Counter
from collections.abc import Iterable, Set
from typing import Literal, NamedTuple

from tools.formats.typed import TypedAmount, TypedDate

Reading = TypedAmount | TypedDate
Way = Literal[0, 1]  # a reading's first value or its second: point or comma, day or month first
POINT: Way = 0
COMMA: Way = 1

_STRAY_SHARE = 0.1  # so few cells may all be slips
_FEW_DATES = 3


class Votes(NamedTuple):
    """What the cells of a column show."""

    is_dates: bool
    only: tuple[int, int]  # cells that can be read in just the first way, and just the second
    open: int  # cells that can be read in both, with different values
    grouped: Way | None  # the way in which most of those are thousands, as 1,200 is with a point

    @property
    def lead(self) -> Way | None:
        first, second = self.only
        return None if first == second else 0 if first > second else 1

    @property
    def proven(self) -> Way | None:
        return self.lead if max(self.only) >= max(2, _STRAY_SHARE * self.open) else None


def count_votes(readings: Iterable[tuple[Reading, int]], is_dates: bool) -> Votes:
    """Each reading comes with the number of cells that have it."""
    only, larger = [0, 0], Counter[Way]()
    for (first, second, *_), count in readings:
        if first is None or second is None:
            only[first is None] += count
        elif first != second:
            larger[POINT if is_dates or abs(float(first)) > abs(float(second)) else COMMA] += count
    grouped = larger.most_common(1)[0][0] if larger and not is_dates else None
    return Votes(is_dates, (only[0], only[1]), larger.total(), grouped)


def way_of(votes: Votes, others: Set[Way], separator: str) -> Way | None:
    """Return the column's convention, or None if it is ambiguous.

    `others` has the conventions that the table's columns of the same kind have proven.
    """
    usual = COMMA if separator == ";" else POINT
    if not votes.open:
        return usual if votes.lead is None else votes.lead
    if votes.is_dates:
        if votes.proven is not None or (votes.lead is not None and votes.open <= _FEW_DATES):
            return votes.lead
        return next(iter(others)) if len(others) == 1 else None
    if votes.proven is not None:
        is_borne_out = votes.proven in (usual, votes.grouped) or max(votes.only) > votes.open
        return votes.proven if is_borne_out else None
    if others == {votes.grouped} or usual == votes.grouped == votes.lead:
        return votes.grouped
    is_doubted = COMMA in others or votes.lead == votes.grouped == COMMA
    is_doubted |= separator in ("\t", "|") and votes.grouped == COMMA  # which tell of no locale
    return None if usual == COMMA or is_doubted else POINT
