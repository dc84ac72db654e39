"""Single values as models really write them. A reader gives None for what it cannot read."""

import re
import unicodedata
from contextlib import suppress
from datetime import date, datetime, time, timedelta
from decimal import Decimal

from language.amounts import Amount
from language.dates import PartialDate, find_dates
from language.figures import figures_in
from language.times import find_times
from language.units import unit_after

MAX_TEXT = 200
_FREE = re.compile(r"免费|免门?票|\bfree\b|\bno (?:charge|cost|fee)\b", re.IGNORECASE)

_BLANKS = {"", "-", "—", "?", "null", "none", "n/a", "unknown", "tbd", "未知", "待定", "不详", "无"}
_OF_WHICH_DAY = re.compile(r"^\d{4}-\d\d-\d\d[t ]|\(?(?:\+1|[次翌]日|next day)\)?")
_FURTHER_DAYS = {"day after tomorrow": 2, "大后天": 3}
_WEEKDAYS = ("一 mon", "二 tue", "三 wed", "四 thu", "五 fri", "六 sat 末 weekend", "日 天 sun")
_COMING_DAY = re.compile(
    r"(?:(?P<next>下个?|next )|这个?|本|this )?(?:周|星期|礼拜|(?=[a-z]))"
    r"(?P<day>[一二三四五六日天末]|weekend|mon|tue|wed|thu|fri|sat|sun)(?:[a-z]*day)?"
)
_RELATIVE_DAY = re.compile(
    r"大?后天|[今明]天|\b(?:day after tomorrow|tomorrow|today)\b"
    r"|(?:下个?|这个?|本)?(?:周|星期|礼拜)[一二三四五六日天末]"
    r"|\b(?:next )?(?:(?:mon|tues|wednes|thurs|fri|satur|sun)day|weekend)\b"
)
_DAY_RANGE = re.compile(r"(?<![\d-])(\d\d?)(?:st|nd|rd|th)? ?(?:[-–]|to) ?\d\d?[a-z]* (?=[A-Z])")
_EACH = re.compile(r"人均|每人|/ ?(?:人|person)|per person|each")
_ROUGHLY = re.compile(r"大?约|about|around|approx\.?|~|左右")
_MOST_MONEY = 10**12
# A sign that several currencies use belongs to the first of these.
_USUAL_CURRENCIES = ("CNY", "USD")


def one_line(value: object) -> str:
    """Short, printable text, whatever was given."""
    words = " ".join(str("" if value is None else value).split())
    text = "".join(filter(str.isprintable, words))
    return text if len(text) <= MAX_TEXT else text[: MAX_TEXT - 1] + "…"


def _folded(value: object) -> str:
    return unicodedata.normalize("NFKC", one_line(value)).lower()


def is_blank(value: object) -> bool:
    """Whether the value says "I don't know"."""
    return _folded(value) in _BLANKS


def read_clock(value: object) -> timedelta | None:
    """The time since midnight, so that 24:00 has a value."""
    text = _OF_WHICH_DAY.sub("", _folded(value)).strip()
    found = next(find_times(text), None)
    if not found or text != text[found.start : found.end]:
        return None
    clock = timedelta(hours=found.value.hour, minutes=found.value.minute)
    if text.startswith(("24", "晚上12")):
        return None if clock else timedelta(days=1)
    return clock


def read_date(value: object, today: date) -> date | None:
    """One date, or a word such as "tomorrow". 03/04/2027 could be two, and is not read."""
    text = _folded(value)
    spelling = "-".join(text.split()) if text.replace(" ", "").isdecimal() else text.title()
    if dates := [found for found in find_dates(spelling) if found.day]:
        days = {_on_the_calendar(found, today) for found in dates}
        return days.pop() if len(days) == 1 else None
    if not text or any(map(str.isdigit, text)):
        return None
    import dateparser  # slow to import

    settings = {"RELATIVE_BASE": datetime.combine(today, time()), "PARSERS": ["relative-time"]}
    moment: datetime | None = dateparser.parse(text, languages=["en", "zh"], settings=settings)
    return moment.date() if moment and 0 <= (moment.date() - today).days < 7 else None


def _on_the_calendar(found: PartialDate, today: date) -> date | None:
    """Plans look ahead: a date with no year is the next one, unless it has only just gone by."""
    days = []
    for year in [found.year] if found.year else range(today.year - 1, today.year + 2):
        with suppress(ValueError):
            days.append(date(year, found.month, found.day or 0))
    plausible = (day for day in days if abs(day.year - today.year) < 100)
    return min(plausible, key=lambda day: abs(day - today - timedelta(days=150)), default=None)


def read_when(value: object, today: date) -> date | None:
    """A date, or words such as 下周六 and "this weekend", which small models miscount."""
    text = re.sub(r"^(?:on|from|the) |(?:一早|早上|上午|下午|晚上|出发|起)+$", "", _folded(value))
    if text in _FURTHER_DAYS:
        return today + timedelta(days=_FURTHER_DAYS[text])
    if not (named := _COMING_DAY.fullmatch(text)):
        return read_date(text, today)
    weekday = next(n for n, names in enumerate(_WEEKDAYS) if named["day"] in names.split())
    ahead = weekday - today.weekday()
    return today + timedelta(days=ahead + 7 if named["next"] or ahead < 0 else ahead)


def find_when(text: str, today: date) -> date | None:
    """The first day that running text names. A date outranks its weekday."""
    text = _DAY_RANGE.sub(r"\1 ", unicodedata.normalize("NFKC", text))
    dates = sorted((found for found in find_dates(text) if found.day), key=lambda d: d.start)
    is_ambiguous = len({(d.month, d.day) for d in dates if d.start == dates[0].start}) > 1
    said = [] if is_ambiguous else [text[d.start : d.end] for d in dates]
    said += [*_RELATIVE_DAY.findall(text.lower()), *([] if dates else [text])]
    return next(filter(None, (read_when(words, today) for words in said)), None)


def read_currency(value: object) -> str | None:
    text = _folded(value)
    units, spelling = unit_after(text)
    codes = sorted(unit.name for unit in units if unit.name.isupper() and spelling == text)
    named = [*(code for code in _USUAL_CURRENCIES if code in codes), *codes]
    return next(iter(named), text.upper() if re.fullmatch(r"[a-z]{3}", text) else None)


def read_money(value: object, currency: str, travellers: int) -> Decimal | None:
    """The amount for the whole party. An amount in another currency cannot be read."""
    text = _folded(value)
    if _FREE.fullmatch(text):
        return Decimal(0)
    text, is_each = _EACH.subn("", _ROUGHLY.sub("", text))
    text = text.strip().removeprefix(currency.lower()).removesuffix(currency.lower()).strip()
    match figures_in(text):
        case [figure] if isinstance(figure.parsed, Amount) and figure.spelling == text:
            names = {unit.name for unit in figure.units}
            names |= {"HKD", "TWD"} if "元" in text and "CNY" in names else set()
            if (not names or currency in names) and 0 <= figure.value < _MOST_MONEY:
                return round(figure.parsed.value * (travellers if is_each else 1), 2)
    return None


def read_travellers(value: object) -> int | None:
    pattern = r"([1-9]\d{0,2})(?:\.0)? ?(?:个?人|位|people|persons?|adults?|travell?ers?)?"
    match = re.fullmatch(pattern, _folded(value))
    return int(match[1]) if match else None
