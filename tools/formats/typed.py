"""Amounts, dates and durations as people type them into a cell. Some can be read in two ways."""

import re
import unicodedata
from contextlib import suppress
from datetime import date
from functools import lru_cache
from typing import NamedTuple

from language.dates import find_dates
from language.numerals import readings, scales
from language.units import unit_after, unit_before

# In which a month or a unit of time may be named.
_LANGUAGES = ("de", "es", "fr", "it", "pt", "nl", "pl", "cs", "ru", "uk", "tr", "sv", "da", "id")
_AMOUNT = re.compile(
    r"(?P<before>[-+( ]*(?P<prefix>[^\d\s()+.,-]{1,4}\.?)?[-+( ]*)"
    r"(?P<digits>\d(?:[\d.,' ]*\d)?\.?|[.,]\d+)(?P<power>[eE][-+]?\d\d)?(?:[.,]-+)?"
    r" ?(?P<scale>万亿|[万亿]|千(?![米克瓦卡])|[kK]\b|(?<=\d)(?:M|bn)\b)?"
    r" ?(?P<suffix>[^\d\s()-]{0,7})(?P<after>[-) ]*)"
)
_SIGNS = str.maketrans("−–’", "--'")
_MOMENT = re.compile(
    r"(?:[^\W\d]+\.?, )?(?P<day>.{6,30}?)(?:[ T,]+(?P<hour>\d\d?):(?P<minute>\d\d)"
    r"(?::(?P<second>\d\d)(?:\.\d+)?)? ?(?:(?P<half>[apAP])\.?[mM]\.?)?(?:Z|[-+]\d\d:?\d\d)?)?"
)
_DAY_AND_MONTH = re.compile(
    r"(?P<day>\d\d?)(?:(?P<mark>[-/.])\d\d?(?P=mark)"
    r"|[-/. ]+(?:\w\w )?(?P<month>[^\W\d]{3,})[-/., ]+(?:\w\w )?)(?P<year>\d\d|\d{4})"
)
_SPAN = re.compile(r"(\d+(?:[.,]\d\d?)?) ?([^\W\d]+)\.? ?")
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


def typed_amount(text: str, any_unit: bool = False) -> TypedAmount | None:
    """A code such as 00501, or one of more digits than a number holds, is no amount."""
    text = text if text.isascii() else unicodedata.normalize("NFKC", text).translate(_SIGNS)
    if not (found := _AMOUNT.fullmatch(text.removeprefix("'"))):
        return None
    before, prefix, digits, power, scale, suffix, after = found.groups("")
    if ("(" in before) != (")" in after) or not (any_unit or _are_units(prefix, suffix)):
        return None
    factor = (-1 if "-" in before + after or "(" in before else 1) / (100 if suffix == "%" else 1)
    factor *= scales(())[scale.lower()] if scale else 1
    point, comma = (
        None if number is None else float(f"{float(number + power) * factor:.15g}")
        for number in readings(digits)
    )
    return None if point is None and comma is None else TypedAmount(point, comma, prefix or suffix)


@lru_cache(1000)
def _are_units(prefix: str, suffix: str) -> bool:
    def is_money(sign: str) -> bool:
        from babel.numbers import is_currency  # slow to import

        return is_currency(sign) or any(unicodedata.category(c) == "Sc" for c in sign)

    is_prefix = not prefix or is_money(prefix) or unit_before(prefix)[1] == prefix
    return is_prefix and (not suffix or is_money(suffix) or unit_after(suffix)[1] == suffix)


def typed_date(text: str) -> TypedDate | None:
    if not (found := _MOMENT.fullmatch(text)) or not (days := _days(found["day"])):
        return None
    _, hour, minute, second, half = found.groups("")
    hours = int(hour) % 12 + 12 * (half.lower() == "p") if half else int(hour or 0)
    clock = f" {hours:02}:{minute or '00'}:{second or '00'}".removesuffix(" 00:00:00")
    return TypedDate(*(day and day + clock for day in days))


@lru_cache(10_000)
def _days(text: str) -> TypedDate | None:
    text = unicodedata.normalize("NFKC", text).title()
    if (parts := _DAY_AND_MONTH.fullmatch(text)) and len(year := parts["year"]) == 2:
        text = f"{text[:-2]}{19 if int(year) > _LAST_YEAR_AHEAD else 20}{year}"
    read = [one[2:] for one in find_dates(text) if one[:2] == (0, len(text))]
    if parts and parts["month"] and not read:
        read = [(int(text[-4:]), _month(parts["month"]), int(parts["day"]))]
    days = []
    for numbers in read:
        with suppress(ValueError):  # 31 April, or no year: another reading may still hold
            days.append(date(*(number or 0 for number in numbers)))
    if not (days and parts and parts["mark"]):
        return TypedDate(str(days[0]), str(days[0])) if days else None
    by_day = next((str(day) for day in days if day.day == int(parts["day"])), None)
    by_month = next((str(day) for day in days if day.month == int(parts["day"])), None)
    return TypedDate(by_day, None if parts["mark"] == "." and by_day else by_month)


@lru_cache(1000)
def _month(name: str) -> int:
    """Return 0 if the word names no month."""
    import dateparser  # slow to import; unlike CLDR, it knows Excel's spellings, such as "Mrz"

    settings = {"STRICT_PARSING": True, "PARSERS": ["absolute-time"]}
    day = dateparser.parse(f"15 {name} 2020", languages=["en", *_LANGUAGES], settings=settings)
    return day.month if day and (day.year, day.day) == (2020, 15) else 0


def typed_hours(text: str) -> float | None:
    """Return the hours of 1:30, 1:30:00, 90 min or 1h 30m."""
    if 1 < len(parts := text.split(":")) < 4 and all(map(str.isdecimal, parts)):
        is_clock = all(len(part) == 2 and part < "60" for part in parts[1:])
        return sum(int(part) / 60.0**at for at, part in enumerate(parts)) if is_clock else None
    if not text[:1].isdecimal() or _SPAN.sub("", text):
        return None
    spans = [
        (float(count.replace(",", ".")), _seconds(word)) for count, word in _SPAN.findall(text)
    ]
    return sum(n * size for n, size in spans) / 3600 if all(size for _, size in spans) else None


@lru_cache(1000)
def _seconds(word: str) -> float:
    """Return 0 unless the word is an hour, a minute or a second."""
    from babel import Locale

    for tag in ("en", "zh", "ja", *_LANGUAGES):
        patterns = Locale(tag)._data["unit_patterns"]  # Babel has no reader for these
        for unit, size in (("hour", 3600), ("minute", 60), ("second", 1)):
            forms = (f for width in patterns[f"duration-{unit}"].values() for f in width.values())
            if word.lower() in {form.replace("{0}", "").strip(" .\xa0").lower() for form in forms}:
                return size
    return 0
