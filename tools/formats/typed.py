"""Amounts and dates as people type them into a cell. Some can be read in two ways."""

import re
import unicodedata
from datetime import date
from functools import lru_cache
from typing import NamedTuple

from language.dates import find_dates
from language.numerals import readings, scales
from language.units import CURRENCIES, unit_after

_CODES = "|".join([*CURRENCIES, "RMB"])
CURRENCY = re.compile(
    rf"[A-Z]{{0,3}}[$€£¥₹₩₽฿₫₺]|{_CODES}|Rs\.?|kr\.?|zł|Kč|人民币|[美欧日港韩]?元|[块円]|港币|英镑"
)
_AMOUNT = re.compile(
    rf"(?P<before>[-+( ]*(?:(?P<prefix>{CURRENCY.pattern})[-+( ]*)?)"
    r"(?P<digits>\d(?:[\d.,' ]*\d)?\.?|[.,]\d+)(?P<power>[eE][-+]?\d\d)?(?:[.,]-+)?"
    r" ?(?P<scale>万亿|[万亿]|千(?![米克瓦卡])|[kK]\b|(?<=\d)(?:M|bn)\b)?"
    r" ?(?P<suffix>[^\d\s()-]{0,7})(?P<after>[-) ]*)"
)
_COUNTERS = frozenset(["%", "pcs", "pc", "units", *"个件台套人次张箱只份本辆名分"])
_SIGNS = str.maketrans("−–’", "--'")
_CLOCK = re.compile(
    r"[ T,]+(\d\d?):(\d\d)(?::(\d\d)(?:\.\d+)?)? ?(?:([ap])\.?m\.?)?(?:Z|[-+]\d\d:?\d\d)?$", re.I
)
_SHORT_YEAR = re.compile(r"(\d\d?([-/.])(?:\d\d?|[A-Za-z]{3})\2)(\d\d)")
_LAST_YEAR_AHEAD = 49  # of two digits; later ones are last century's


class TypedAmount(NamedTuple):
    """Its value if the decimal sign is a point, and if it is a comma. 12% is 0.12."""

    with_point: float | None
    with_comma: float | None
    unit: str


class TypedDate(NamedTuple):
    """In ISO form, with its time if it has one."""

    day_first: str | None
    month_first: str | None


def typed_amount(text: str) -> TypedAmount | None:
    """A code such as 00501, or one of more digits than a number holds, is no amount."""
    text = text if text.isascii() else unicodedata.normalize("NFKC", text).translate(_SIGNS)
    if not (found := _AMOUNT.fullmatch(text.removeprefix("'"))):
        return None
    before, prefix, digits, power, scale, suffix, after = found.groups("")
    if ("(" in before) != (")" in after) or (suffix and not is_unit(suffix)):
        return None
    sign = -1 if "-" in before + after or "(" in before else 1
    factor = sign * scales(())[scale.lower()] if scale else sign
    divisor = 100 if suffix == "%" else 1

    def value(reading: str | None) -> float | None:
        if reading is None:
            return None
        number = float(reading + power)
        return float(f"{number * factor / divisor:.15g}") if scale or suffix else number * factor

    point, comma = readings(digits)
    amount = TypedAmount(value(point), value(comma), prefix or suffix)
    return None if amount.with_point is None and amount.with_comma is None else amount


def typed_date(text: str) -> TypedDate | None:
    clock = ""
    if found := _CLOCK.search(text):
        hour, minute, second, half = found.groups("")
        hours = int(hour) % 12 + 12 * (half.lower() == "p") if half else int(hour)
        text, clock = text[: found.start()], f" {hours:02}:{minute}:{second or '00'}"
    if not (days := _days(text)):
        return None
    clock = clock.removesuffix(" 00:00:00")
    return TypedDate(*(day and day + clock for day in days))


@lru_cache(10_000)
def _days(text: str) -> TypedDate | None:
    if not 6 <= len(text) <= 30:
        return None
    text = unicodedata.normalize("NFKC", text).title()
    if short := _SHORT_YEAR.fullmatch(text):
        text = f"{short[1]}{19 if int(short[3]) > _LAST_YEAR_AHEAD else 20}{short[3]}"
    days = []
    for found in find_dates(text):
        if (found.start, found.end) == (0, len(text)) and found.year and found.day:
            try:
                days.append(date(found.year, found.month, found.day))
            except ValueError:
                continue  # 31 April: the other reading may still hold
    if not (days and (order := re.match(r"(\d\d?)([-/.])\d", text))):
        return TypedDate(str(days[0]), str(days[0])) if days else None
    first, is_dotted = int(order[1]), order[2] == "."  # dots are used only day first
    by_day = next((str(day) for day in days if day.day == first), None)
    by_month = next((str(day) for day in days if day.month == first), None)
    return TypedDate(by_day, None if is_dotted and by_day else by_month)


@lru_cache(1000)
def is_unit(suffix: str) -> bool:
    if suffix in _COUNTERS or CURRENCY.fullmatch(suffix):
        return True
    units, spelling = unit_after(suffix)
    return bool(units) and spelling == suffix and suffix not in ("年", "月", "日", "周")
