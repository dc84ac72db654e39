"""Single values as models write them. A reader gives None for what it cannot read."""

import re
import unicodedata
from contextlib import suppress
from datetime import date, datetime, time, timedelta
from decimal import Decimal
from itertools import chain

from language.amounts import Amount, find_amounts
from language.dates import PartialDate, find_dates
from language.detection import detect_language
from language.figures import figures_in
from language.phrase import language_of
from language.terms import unaccented
from language.times import find_times
from language.units import unit_after
from tools.trips.words import FREE

MAX_TEXT, MOST_MONEY = 200, 10**12
EACH = "/人"  # the tools' notation for a price that each person pays
_SEPARATOR = re.compile(r"[,;，；、\n]")


def one_line(value: object) -> str:
    """Short, printable text, whatever was given, and nothing for a null."""
    text = "".join(filter(str.isprintable, " ".join(str(value).split())))
    if text.lower() in ("none", "null"):  # as Python and JSON write it
        return ""
    return text if len(text) <= MAX_TEXT else text[: MAX_TEXT - 1] + "…"


def folded(text: str) -> str:
    """The text as names are compared."""
    return " ".join(unaccented(unicodedata.normalize("NFKC", text)).casefold().split())


def read_names(value: object) -> list[str]:
    """Names, given as a list or as one text."""
    listed = value if isinstance(value, list) else _SEPARATOR.split(str(value))
    return list(dict.fromkeys(filter(None, map(one_line, listed))))


def read_clock(value: object) -> timedelta | None:
    """The time since midnight, so that 24:00 has a value."""
    text = folded(one_line(value))
    match list(find_times(text)):
        case [found]:
            clock = timedelta(hours=found.value.hour, minutes=found.value.minute)
            return (None if clock else timedelta(days=1)) if text.startswith("24") else clock
    return None


def read_time(value: object) -> time | None:
    return None if (clock := read_clock(value)) is None else (datetime.min + clock).time()


def read_date(value: object, today: date, said_in: str = "") -> date | None:
    """One date, or words such as "tomorrow". 03/04/2027 could be two, and is not read."""
    text = unicodedata.normalize("NFKC", one_line(value))
    languages = tuple(filter(None, [detect_language(said_in)]))
    if dates := [found for found in find_dates(text.title(), languages) if found.day]:
        days = {_on_the_calendar(found, today) for found in dates}
        return days.pop() if len(days) == 1 else None
    if not text or text.isdecimal():
        return None
    import dateparser  # slow to import

    settings = {"RELATIVE_BASE": datetime.combine(today, time()), "PREFER_DATES_FROM": "future"}
    try:
        moment = dateparser.parse(text, languages=["en", "zh", *languages], settings=settings)
    except ValueError:  # a language that it does not know
        return read_date(value, today) if languages else None
    return moment.date() if moment and 0 <= (moment.date() - today).days <= 14 else None


def near_day_in(text: str, today: date) -> date | None:
    """The day that a message calls "tomorrow" or the like. A length of stay is no such day."""
    from dateparser.search import search_dates

    settings = {"RELATIVE_BASE": datetime.combine(today, time()), "PARSERS": ["relative-time"]}
    clauses = _SEPARATOR.split(text)  # or it would run "two days, tomorrow" together
    found = (search_dates(clause, [language_of(text)], settings) or [] for clause in clauses)
    for words, moment in chain.from_iterable(found):
        is_length = moment.time() != time() or any(find_amounts(words))
        if not is_length and (day := read_date(words, today)) and (day - today).days <= 3:
            return day
    return None


def _on_the_calendar(found: PartialDate, today: date) -> date | None:
    """Plans look ahead: a date with no year is the next one, unless it has only just gone by."""
    days = []
    for year in [found.year] if found.year else range(today.year - 1, today.year + 2):
        with suppress(ValueError):
            days.append(date(year, found.month, found.day or 0))
    plausible = (day for day in days if abs(day.year - today.year) < 100)
    return min(plausible, key=lambda day: abs(day - today - timedelta(days=150)), default=None)


def read_currency(value: object) -> str | None:
    text = folded(one_line(value))
    units, spelling = unit_after(text)
    codes = sorted(unit.name for unit in units if unit.name.isupper() and spelling == text)
    usual = [code for code in ("CNY", "USD") if code in codes]  # of those that share a sign
    is_code = len(text) == 3 and text.isascii() and text.isalpha()
    return next(iter([*usual, *codes]), text.upper() if is_code else None)


def read_money(value: object, currency: str, travellers: int) -> Decimal | None:
    """The amount for the whole party. An amount in another currency cannot be read."""
    text = folded(one_line(value))
    times = travellers if text.endswith(EACH) else 1
    text = (
        text.removesuffix(EACH)
        .removeprefix(currency.lower())
        .removesuffix(currency.lower())
        .strip()
    )
    if text in (FREE.en, FREE.zh):  # as a trip shows it
        return Decimal(0)
    match figures_in(text):
        case [figure] if isinstance(figure.parsed, Amount) and figure.spelling == text:
            names = {unit.name for unit in figure.units}
            names |= {"HKD", "TWD"} if "元" in text and "CNY" in names else set()
            if (not names or currency in names) and 0 <= figure.value < MOST_MONEY:
                return round(figure.parsed.value * times, 2)
    return None


def read_counts(value: object) -> list[int]:
    """The whole numbers in a value such as "3人", "[4]" or "35, 33, 2"."""
    return [int(digits) for digits in re.findall(r"\d+", one_line(value).removesuffix(".0"))]
