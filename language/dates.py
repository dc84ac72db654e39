"""Dates, whole or in part: 2026-12-26, Dec 26, 26 December 2026, 2026年12月, Monday, 周一."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from language.amounts import CHINESE_DIGITS, chinese_number

_MONTH_NAMES = """January February March April May June July August September October November
    December"""
MONTHS = tuple(_MONTH_NAMES.split())

_SPELLINGS = [*MONTHS, "Sept", *(month[:3] for month in MONTHS)]
_MONTH = rf"\b(?P<month>{'|'.join(_SPELLINGS + [s.upper() for s in _SPELLINGS])})\b"
_DAY = r"(?<![\d:.,])(?P<day>[0-3]?\d)(?:st|nd|rd|th)?\b(?![:.,]\d\d\d?\b)"
_YEAR = r"(?P<year>[12]\d{3})(?!\d)"
_HAN_NUMBER = rf"(?:\d{{1,2}}|[{CHINESE_DIGITS}十]{{1,3}})"

# Where two patterns match the same words, the earlier one wins.
_DATES = [
    re.compile(pattern, re.ASCII)
    for pattern in (
        rf"(?<!\d){_YEAR}(?P<mark>[-/.])(?P<month>\d\d?)(?P=mark)(?P<day>\d\d?)(?!\d)",
        rf"(?<![\d.])(?P<day>\d\d?)(?P<mark>[-/.])(?P<month>\d\d?)(?P=mark){_YEAR}",
        rf"(?<![\d.])(?P<month>\d\d?)(?P<mark>[-/.])(?P<day>\d\d?)(?P=mark){_YEAR}",
        rf"(?:(?P<year>\d{{3,4}}|[{CHINESE_DIGITS}]{{4}}) ?年 ?)?"
        rf"(?<!\d)(?P<month>{_HAN_NUMBER}) ?月"
        rf"(?: ?(?P<day>{_HAN_NUMBER}) ?[日号])?",
        rf"{_MONTH}\.? {_DAY}(?:,? ?{_YEAR})?",
        rf"{_DAY}(?: of)?[ -]{_MONTH}(?:\.?,?[ -]{_YEAR})?",
        rf"{_MONTH}\.?(?:,| of)? {_YEAR}",
        rf"\b(?P<month>{'|'.join(month for month in MONTHS if month != 'May')})\b",
        r"\b(?:[Ii]n|[Ff]rom|to|and|until|of|early|late|mid)[ -](?P<month>May)\b",
    )
]
_ALL_DIGITS = 3  # the first so many patterns need no month's name


@dataclass(frozen=True)
class Day:
    start: int
    end: int
    year: int | None
    month: int
    day: int | None


def find_dates(text: str) -> Iterator[Day]:
    """Every reading, so spans overlap: 03/04/2026 gives both March and April."""
    names_a_month = "月" in text or any(s[:3] in text or s[:3].upper() in text for s in MONTHS)
    for pattern in _DATES if names_a_month else _DATES[:_ALL_DIGITS]:
        for match in pattern.finditer(text):
            parts = match.groupdict()
            year, month, day = (_number(parts.get(name)) for name in ("year", "month", "day"))
            if month and month <= 12 and (day is None or 1 <= day <= 31):
                span = match.span("month") if len(parts) == 1 else match.span()
                yield Day(*span, year, month, day)


def _number(part: str | None) -> int | None:
    if part is None:
        return None
    if part.isascii() and part.isalpha():
        return [month[:3] for month in MONTHS].index(part[:3].title()) + 1
    value = chinese_number(part)
    return None if value is None else int(value)
