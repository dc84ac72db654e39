"""Read weekdays and seasons as pages write them, into OpenStreetMap's notation."""

import re
from collections.abc import Iterable

from language.dates import PartialDate, find_dates

WEEK = ("Mo", "Tu", "We", "Th", "Fr", "Sa", "Su")
_MONTHS = ("Jan", "Feb", "Mar", "Apr", "May", "Jun", "Jul", "Aug", "Sep", "Oct", "Nov", "Dec")
TO = r" ?(?:[-–—~至到]{1,2}|to|until|till|through) ?"

_HAN_DAYS = "一二三四五六日"
_DAY = (
    r"(?:(?:周|星期|礼拜)[一二三四五六日天]|周末|双休日|工作日|平日|\bweek(?:end|day)s?\b"
    r"|\b(?:mon|tues?|wed(?:nes)?|thu(?:rs?)?|fri|sat(?:ur)?|(?<!the )sun)(?:days?)?\b\.?)"
)
DAYS = rf"{_DAY}(?:(?:{TO}|[、和及/,&] ?|,? and | & )(?:{_DAY}|[一二三四五六日](?![般律直天])))*"
SEASON = re.compile(
    r"[旺淡春夏秋冬]季|[夏冬]令|[暑寒][期假]|期间|节假日|summer|winter|spring|autumn|season|holiday",
    re.IGNORECASE,
)
_UP_TO = re.compile(rf"起?{TO}(?:次年|翌年)?|底?{TO}")


def weekdays_in(text: str) -> list[str]:
    """Every day that the text names, the days within "Tuesday to Sunday" too."""
    text = " and ".join(re.findall(DAYS, text.lower()))
    text = re.sub(r"周末|双休日|weekends?", "六和日", text)
    text = re.sub(r"工作日|平日|weekdays?", "一至五", text).replace("天", "日")
    days: list[int] = []
    is_range = False
    for word in re.findall(rf"[{_HAN_DAYS}]|[a-z]+|[-–—~至到]", text):
        if word in _HAN_DAYS or (word[:2].title() in WEEK and word != "through"):
            day = _HAN_DAYS.index(word) if word in _HAN_DAYS else WEEK.index(word[:2].title())
            while is_range and days and (days[-1] + 1) % 7 != day:
                days.append((days[-1] + 1) % 7)
            days.append(day)
            is_range = False
        else:
            is_range = word != "and"
    return [WEEK[day] for day in sorted(set(days))]


def selector(dates: str, days: Iterable[str]) -> str:
    return f"{dates} {','.join(day for day in WEEK if day in set(days))}".strip()


def dates_in(text: str) -> list[str]:
    """Each date, month or range of them, as "Dec 25", "Nov-Mar" or "2027 Apr 01-Oct 31"."""
    text = _spelled_out(text)
    first_readings = {date.start: date for date in reversed(list(find_dates(text)))}
    ranges: list[list[PartialDate]] = []
    for date in sorted(first_readings.values(), key=lambda date: date.start):
        last = ranges[-1][-1] if ranges else None
        if last and date.start < last.end:
            continue
        if last and len(ranges[-1]) == 1 and _UP_TO.fullmatch(text, last.end, date.start):
            ranges[-1].append(date)
        else:
            ranges.append([date])
    return [_notation(ends) for ends in ranges]


def _spelled_out(text: str) -> str:
    """Give both ends of "4-10月", "5月1日至3日" and "24-26 December" their month."""
    text = re.sub(r"(?<![\d月])(\d\d?)(?=[-–~至]\d\d?月)", r"\1月", text)
    text = re.sub(r"(\d\d?月)(\d\d?)[日号]?([-–~至到、])(?=\d\d?[日号])", r"\1\2日\3\1", text)
    month = rf"(?:{'|'.join(_MONTHS)})[a-z]*"
    link, nth = r"( ?[-–] ?| to | and | & |, )", r"(?:st|nd|rd|th)?"
    for _ in range(2):  # "24, 25 and 26 December"
        text = re.sub(
            rf"(?<![\d:])(\d\d?){nth}{link}(\d\d?{nth} ({month}))", r"\1 \4\2\3", text, count=1
        )
    bare_day = rf"\d\d?{nth}\b(?![:.]\d| [ap]\.?m\b| {month})"
    return re.sub(rf"(({month}) \d\d?{nth}){link}(?={bare_day})", r"\1\3\2 ", text)


def _notation(ends: list[PartialDate]) -> str:
    first, last = ends[0], ends[-1]
    year = first.year or (last.year and last.year - (last.month < first.month))
    if year and not 1900 <= year < 9999:
        year = None
    if not (first.day or last.day or (year and len(ends) > 1)):
        return f"{year or ''} {'-'.join(_MONTHS[end.month - 1] for end in ends)}".strip()
    days = (first.day or 1, last.day or 31)
    start, end = (
        f"{_MONTHS[d.month - 1]} {n:02}" for d, n in zip((first, last), days, strict=True)
    )
    return f"{year or ''} {start if start == end else f'{start}-{end}'}".strip()
