"""Finds dates, whole or in part: 2026-12-26, Dec 26, 3. März 2027, 2026年12月."""

import re
from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

from language.detection import Languages, locales
from language.numerals import CHINESE_DIGITS, LETTER, any_of, chinese_number

_DAY = r"(?<![\d:.,])(?P<day>[0-3]?\d)(?i:st|nd|rd|th|er|\.?º)?(?![\dA-Za-z]|[:.,]\d\d\d?\b)"
_YEAR = r"(?P<year>[12]\d{3})(?!\d)"
_HAN = rf"(?:\d{{1,2}}|[{CHINESE_DIGITS}十]{{1,3}})"
_IN_DIGITS = (
    rf"(?<!\d){_YEAR}(?P<mark>[-/.])(?P<month>\d\d?)(?P=mark)(?P<day>\d\d?)(?!\d)",
    rf"(?<![\d.])(?P<day>\d\d?)(?P<mark>[-/.])(?P<month>\d\d?)(?P=mark){_YEAR}",
    rf"(?<![\d.])(?P<month>\d\d?)(?P<mark>[-/.])(?P<day>\d\d?)(?P=mark){_YEAR}",
    rf"(?:(?P<year>\d{{3,4}}|[{CHINESE_DIGITS}]{{4}}) ?[年년] ?)?"
    rf"(?<!\d)(?P<month>{_HAN}) ?[月월](?: ?(?P<day>{_HAN}) ?[日号일])?",
)


class PartialDate(NamedTuple):
    start: int
    end: int
    year: int | None
    month: int
    day: int | None


def find_dates(text: str, languages: Languages = ()) -> Iterator[PartialDate]:
    """Yield every reading, the likeliest first. Spans overlap: 03/04/2026 is April and March."""
    months = _months(languages)
    named = tuple(name for name in months if name in text)  # most texts have few, or none
    for pattern in _patterns(named, languages):
        for match in pattern.finditer(text):
            parts = match.groupdict()
            year, month, day = (
                part and (months.get(part) or int(chinese_number(part) or 0))
                for part in map(parts.get, ("year", "month", "day"))
            )
            if month and month <= 12 and (day is None or (day and day <= 31)):
                span = match.span("month") if len(parts) == 1 else match.span()
                yield PartialDate(*span, year or None, month, day)


@lru_cache(64)
def _months(languages: Languages) -> dict[str, int]:
    """English "may" is no month, so a name is in lower case only where its language has it so."""
    return {
        spelling: number
        for locale in locales(languages)
        for context in ("format", "stand-alone")
        for width in ("wide", "abbreviated")
        for number, written in locale.months[context][width].items()
        if (name := written.rstrip("."))[-1] not in "月월" and not name.isdecimal()
        for spelling in (name, name.title(), name.upper())
    }


@lru_cache(256)
def _patterns(names: tuple[str, ...], languages: Languages) -> list[re.Pattern[str]]:
    month = rf"(?<!{LETTER})(?P<month>{any_of(names)})"
    layouts = [locale.date_formats["long"].pattern for locale in locales(languages)]
    dot = r"\.?" if any("d." in layout for layout in layouts) else ""  # 3. März
    links = {word.strip() for layout in layouts for word in layout.split("'")[1::2]} - {""}
    of = rf"(?: {any_of({'of', *links})})?"  # 3 de marzo de 2027
    whole = {name.title() for one in locales(()) for name in one.months["format"]["wide"].values()}
    with_names = (
        rf"{month}\.? {_DAY}(?:,? ?{_YEAR})?",
        rf"{_DAY}{dot}{of}[ -]{month}(?:\.?,?{of}[ -]{_YEAR})?",
        rf"{month}\.?,?{of} {_YEAR}",
        rf"(?<!{LETTER})(?P<month>{any_of(whole.intersection(names) - {'May'})})",
        r"\b(?:[Ii]n|[Ff]rom|to|and|until|of|early|late|mid)[ -](?P<month>May)\b",
    )
    return [re.compile(pattern) for pattern in (*_IN_DIGITS, *(with_names if names else ()))]
