"""The numbers, prices, clock times and dates of a text, whichever way they are spelled."""

from collections.abc import Iterable
from datetime import time
from decimal import Decimal

from language.amounts import Amount, find_amounts
from language.dates import Day, find_dates
from language.times import ClockTime, find_times

Fact = Amount | ClockTime | Day

# One character for one, so that offsets hold.
_NARROW = str.maketrans("０１２３４５６７８９：．／－￥\u00a0", "0123456789:./-¥ ")


def facts_in(text: str) -> list[Fact]:
    """In order of appearance. The digits of a date or a time are not amounts as well."""
    text = text.translate(_NARROW)
    readings: Iterable[Fact] = (
        *find_dates(text),
        *find_times(text),
        *find_amounts(text),
    )
    taken = bytearray(len(text))
    facts: list[Fact] = []
    for fact in readings:
        if not any(taken[fact.start : fact.end]):
            taken[fact.start : fact.end] = b"\1" * (fact.end - fact.start)
            facts.append(fact)
    return sorted(facts, key=lambda fact: fact.start)


def amounts_in(text: str) -> set[Decimal]:
    return {fact.value for fact in facts_in(text) if isinstance(fact, Amount)}


def times_in(text: str) -> set[time]:
    return {fact.value for fact in facts_in(text) if isinstance(fact, ClockTime)}
