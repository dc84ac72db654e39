"""Read opening hours as pages write them, into OpenStreetMap's notation.

Whatever is said of days or times and cannot be read keeps the hours from confirming a visit.
"""

import re
import unicodedata
from collections.abc import Iterator, Sequence
from copy import deepcopy
from dataclasses import dataclass, field
from datetime import time
from itertools import pairwise
from typing import NamedTuple

from language.times import ClockTime, find_times
from tools.trips.closures import Closures, blanked, is_about_something_else, read_closures
from tools.trips.days_text import DAYS, SEASON, TO, WEEK, dates_in, selector, weekdays_in
from tools.trips.trip import Caveat, CitedText, Hours

ALL_DAY = "00:00-24:00"
MOST_OF_A_WEEK = 4

_SIMPLIFIED = str.maketrans(
    "開時間週館閉園營業場後點禮節暫維進", "开时间周馆闭园营业场后点礼节暂维进"
)
_OPEN = re.compile(r"开放|开[馆园门]|闭[馆园]|营业|参观时间|\bopen|\bhours\b", re.IGNORECASE)
_MAY_BEAR = re.compile(r"[\d点时开闭休停关不]|open|clos|shut|day|noon", re.IGNORECASE)  # for speed
_LABEL = re.compile(
    r"\W*(?:(?:开放|开[馆园]|营业|参观)时间|(?:opening |visiting )?(?:hours|times))\W*", re.I
)
_ALWAYS = re.compile(
    r"(?<![非不是])(?:全天(?:免费)?开放|24 ?小时开放)|开放时间: ?全天"
    r"|(?<!not )open (?:24 hours|24/7|at all times)",
    re.IGNORECASE,
)
_LAST_ENTRY = re.compile(
    r"(?:停止|截止|最晚|最后|谢绝|禁止|不再)(?:入[馆园场内]|进[馆园入场]|[售检发取]票)|入[馆园场]截止"
    r"|(?:last|final) (?:entry|entrance|admission|ticket)|no (?:entry|admissions?) after",
    re.IGNORECASE,
)
_COUNTS = {"半": 0.5, "half an": 0.5, "一": 1, "an": 1, "one": 1, "两": 2, "two": 2}
_COUNT = rf"(\d{{1,3}}(?:\.\d)?|{'|'.join(_COUNTS)})"
_BEFORE_CLOSING = re.compile(
    rf"前 ?{_COUNT} ?个?(分钟|小时)|{_COUNT} ?(min|hour|hr)\w* (?:before|prior)", re.IGNORECASE
)
_OPENS_THEN_CLOSES = re.compile(r"开[馆园门放],? ?|,?(?: and)? clos(?:es?|ing) at ")
_BREAK_BEFORE = re.compile(r"(?:午休|休息|闭[馆园]时?间?|closed|lunch|break)[^\d,;]{0,12}$", re.I)
_BREAK_AFTER = re.compile(r" ?为?(?:午休|休息|闭[馆园]|关闭|不开放|closed)")
_LATE = re.compile(rf"延长|夜[场间]|late (?:opening|night)|{DAYS} until|until \S+ on ", re.I)
_STARTS_WITH_DAYS = re.compile(rf"\W*每?{DAYS}", re.IGNORECASE)
_AS_USUAL = re.compile(
    r"照常|正常|不闭[馆园]|人[多少]|as usual|\bbus(?:y|ie)|crowd|quiet", re.IGNORECASE
)
_ONLY = re.compile(r"仅|只|\bonly\b", re.IGNORECASE)
_ADVICE = re.compile(r"^[^\d]*(?:最好|建议|最佳|高峰|\b(?:best|busiest|quietest)\b)", re.IGNORECASE)
_CLAUSE = re.compile(r"[^;(),]+")


class _When(NamedTuple):
    dates: str = ""
    days: tuple[str, ...] = ()


@dataclass
class _Reading:
    spans: dict[_When, list[str]] = field(default_factory=dict)
    closures: Closures = field(default_factory=Closures)
    only_days: set[str] = field(default_factory=set)  # "open Wednesday to Sunday", with no times
    last_entries: list[time] = field(default_factory=list)
    closings: list[time | None] = field(default_factory=list)  # that each of them follows
    last_entry_minutes: int = 0
    is_exact: bool = True


def read_hours(quotes: Sequence[CitedText]) -> Hours | None:
    """The hours that one source's sentences about one place give, if they give any."""
    reading, used, caveats = _Reading(), list[CitedText](), list[Caveat]()
    for before, quote in zip([None, *quotes], quotes, strict=False):
        if not _MAY_BEAR.search(_plain(quote.text)):
            continue
        label = before if before and is_label(before.text) else None
        is_run_on = bool(label) or (bool(used) and used[-1] is before)
        known = deepcopy(reading)
        _read(_plain(quote.text), reading, is_run_on)
        if reading != known:
            used += filter(None, [label, quote])
        caveats += (Caveat(days=days, quote=quote) for days in reading.closures.doubts)
        reading.closures.doubts.clear()
    if not used:
        return None
    notation = "; ".join(_rules(reading))
    differ = len(set(reading.last_entries)) > 1
    paired = _by_closing(reading) if differ else {}
    return Hours(
        notation=notation,
        last_entry=max(reading.last_entries, default=None),
        last_entries=tuple(paired.items()),
        last_entry_minutes=reading.last_entry_minutes,
        quotes=tuple(used),
        caveats=tuple(dict.fromkeys(caveats)),
        is_exact=reading.is_exact and (bool(paired) or not differ),
    )


def _by_closing(reading: _Reading) -> dict[time, time]:
    """Each season's last entry, if every one follows the hours that it belongs to."""
    paired: dict[time, time] = {}
    for closes, last in zip(reading.closings, reading.last_entries, strict=True):
        if not closes or last > closes or paired.setdefault(closes, last) != last:
            return {}
    return paired


def is_label(text: str) -> bool:
    """Whether it is a heading such as "Opening hours", and no more."""
    return bool(_LABEL.fullmatch(_plain(text)))


def is_last_entry(text: str) -> bool:
    return _last_entry(plain := _plain(text), _Reading()) != plain


def _plain(text: str) -> str:
    text = unicodedata.normalize("NFKC", text).translate(_SIMPLIFIED).replace("**", "")
    text = re.sub(r"(?<=\d[日号]) ?\(?(?:周|星期).\)?", "", text)  # one Tuesday, not every one
    text = re.sub(r"(?<=[一二三四五六])(?=\d)", " ", text)  # 周五9:00 is not one number
    text = re.sub(r"\b(\d\d?)\.(\d\d)( ?[-–] ?\d\d?)\.(\d\d)\b(?! ?[ap]m)", r"\1:\2\3:\4", text)
    return re.sub(r"(?<=[-–—~至到])[次翌]日", "", text)


def _read(text: str, reading: _Reading, is_run_on: bool) -> None:
    """Each reader blanks the words that it has read."""
    rest = _last_entry(read_closures(text, reading.closures), reading)
    is_labelled = rest != text or _OPEN.search(text) or _STARTS_WITH_DAYS.match(text)
    is_next_line = is_run_on and (SEASON.search(text) or dates_in(text) or re.match(r"\W*\d", text))
    if _ADVICE.search(text) or not (is_labelled or is_next_line):
        return
    if _ALWAYS.search(rest) and not any(find_times(rest)):
        reading.spans.setdefault(_When(days=tuple(weekdays_in(rest))), [ALL_DAY])
        return
    ranges = list(_ranges(rest))
    late = _LATE.search(rest, ranges[0][1].end if ranges else 0)
    usual = rest[: late.start()] if late else rest
    has_spans = _spans(usual, reading)
    if late and (ends := [t.value for t in find_times(rest[late.start() :]) if t.value.hour > 12]):
        # "Until 21:00 on Fridays" is more than this reads, so the usual hours must not refuse it.
        for spans in reading.spans.values():
            spans.append(f"{spans[-1][:5]}-{max(ends):%H:%M}")
        reading.is_exact = False
    elif not has_spans and _OPEN.search(usual):
        _open_days(usual, reading)


def _open_days(text: str, reading: _Reading) -> None:
    """Days without times. "Open Monday to Friday" may be only a part of what the page says."""
    days = set(weekdays_in(text))
    is_partial = SEASON.search(text) or dates_in(text) or re.search("免费|free", text, re.I)
    if not days or is_partial or _AS_USUAL.search(text) or is_about_something_else(text, len(text)):
        return
    if _ONLY.search(text) or (len(days) >= MOST_OF_A_WEEK and days >= {"Sa", "Su"}):
        reading.only_days |= days
    elif len(days) >= MOST_OF_A_WEEK:
        reading.closures.doubts.append(selector("", set(WEEK) - days))


def _spans(text: str, reading: _Reading) -> bool:
    ranges: list[tuple[ClockTime, ClockTime]] = []
    for opens, closes in list(_ranges(text)):
        is_break = (
            closes.value.hour < 15
            and opens.value.hour > 10
            and (_BREAK_BEFORE.search(text[: opens.start]) or _BREAK_AFTER.match(text, closes.end))
        )
        if is_break or is_about_something_else(text, opens.start):
            reading.is_exact &= not is_break
            left = max(text.rfind(stop, 0, opens.start) for stop in ",;") + 1
            text = blanked(text, max([left, *(c.end for _, c in ranges)]), closes.end)
        else:
            ranges.append((opens, closes))
    if not ranges:
        return False
    edges = [0, *(at for opens, closes in ranges for at in (opens.start, closes.end)), len(text)]
    gaps = [text[start:end] for start, end in zip(edges[::2], edges[1::2], strict=True)]
    gaps[-1] = _set_aside_remarks(gaps[-1], reading)
    dates = _for_each_range([",".join(dates_in(gap)) for gap in gaps])
    days = _for_each_range([",".join(weekdays_in(gap)) for gap in gaps])
    if any(SEASON.search(gap) and not dates_in(gap) for gap in gaps):
        reading.is_exact, dates = False, [""] * len(ranges)  # of which dates, it does not say
    for (opens, closes), season, week in zip(ranges, dates, days, strict=True):
        if "," in season or "-" not in (season or "-"):  # one date may be a notice's, or a start
            reading.is_exact, season = False, ""
        spans = reading.spans.setdefault(_When(season, tuple(filter(None, week.split(",")))), [])
        if (span := _span(opens, closes, spans)) not in spans:
            spans.append(span)
    return True


def _set_aside_remarks(tail: str, reading: _Reading) -> str:
    """After the last range, "(Tuesday to Sunday)" says when it holds; 周一检修 does not."""
    for clause in list(re.finditer(rf"(?:{DAYS}|[^;(),])+", tail, re.IGNORECASE)):
        words = re.sub(
            rf"{DAYS}|\b(?:on|from|only|every)\b|每|仅限?|开放", "", clause[0], flags=re.IGNORECASE
        )
        days = weekdays_in(clause[0])
        if days and re.search(r"\w", words) and len(days) < MOST_OF_A_WEEK:
            if not (_AS_USUAL.search(words) or is_about_something_else(tail, clause.end())):
                reading.closures.doubts.append(selector("", days))
            tail = blanked(tail, *clause.span())
    return tail


def _for_each_range(said: list[str]) -> list[str]:
    """What the gaps around the ranges name holds for the ranges after it, or for those before."""
    if said[-1] and not said[0]:
        return [next(filter(None, said[n:])) for n in range(1, len(said))]
    return [next(filter(None, said[n::-1]), "") for n in range(len(said) - 1)]


def _span(opens: ClockTime, closes: ClockTime, earlier: list[str]) -> str:
    start, end = opens.value, closes.value
    if earlier and opens.either_half and 0 < start.hour < 5:  # "8:30-11:30, 2:30-5:30"
        start = start.replace(hour=start.hour + 12)
    if end <= start and closes.either_half and 0 < end.hour < 12 and end.hour + 12 > start.hour:
        end = end.replace(hour=end.hour + 12)
    return f"{start:%H:%M}-{'24:00' if end == time() else f'{end:%H:%M}'}"


def _ranges(text: str) -> Iterator[tuple[ClockTime, ClockTime]]:
    for first, second in pairwise(find_times(text)):
        between = text[first.end : second.start]
        if (
            re.fullmatch(TO, between)
            or _OPENS_THEN_CLOSES.fullmatch(between)
            or (between == " and " and text.endswith("between ", 0, first.start))
        ):
            yield first, second


def _last_entry(text: str, reading: _Reading) -> str:
    """Return the sentence with the last entries that were read blanked."""
    for clause in list(_CLAUSE.finditer(text)):
        words = _LAST_ENTRY.search(text, *clause.span())
        if not words or is_about_something_else(text, words.start()):
            continue
        ends = {end for pair in _ranges(text) for end in pair if pair[1].end <= words.start()}
        times = [t for t in find_times(text) if clause.start() <= t.start < clause.end()]
        if lead := _BEFORE_CLOSING.search(text, *clause.span()):
            count, unit = (part.lower() for part in lead.groups() if part)
            number = _COUNTS.get(count) or float(count)
            reading.last_entry_minutes = round(number * (1 if unit in ("分钟", "min") else 60))
            text = blanked(text, *lead.span())
        elif times := [t for t in times if t not in ends]:
            near = min(
                times, key=lambda t: min(abs(t.end - words.start()), abs(t.start - words.end()))
            )
            is_afternoon = near.either_half and near.value.hour < 8
            reading.last_entries.append(
                near.value.replace(hour=near.value.hour + 12 * is_afternoon)
            )
            spans = [_span(*pair, []) for pair in _ranges(text) if pair[1].end <= near.start]
            closes = spans[-1][6:].replace("24:00", "23:59") if spans else ""
            reading.closings.append(time.fromisoformat(closes) if closes else None)
            text = blanked(text, near.start, near.end)
        else:
            continue
        text = blanked(text, *words.span())
    return text


def _rules(reading: _Reading) -> Iterator[str]:
    """The general before the particular, as a later rule overrides an earlier one."""
    closures, spans = reading.closures, reading.spans
    every = list(dict.fromkeys(span for own in spans.values() for span in own))
    kinds = {(bool(when.dates), bool(when.days)) for when in spans}
    if kinds >= {(True, False), (False, True)}:  # which of the two wins, it does not say
        spans, reading.is_exact = {_When(): every}, False
    if any(a[6:] > b[:5] for own in spans.values() for a, b in pairwise(sorted(own))):
        reading.is_exact = False
    if not _covers_the_year(spans, closures):
        spans, reading.is_exact = spans | {_When(): [ALL_DAY]}, False
    for when in sorted(spans, key=lambda when: (bool(when.dates), -len(when.days or WEEK))):
        yield f"{selector(*when)} {','.join(spans[when])}".strip()
    timed = {day for when in spans for day in when.days}
    if closed := closures.weekdays | (set(WEEK) - (reading.only_days or set(WEEK)) - timed):
        yield f"{selector('', closed)} off"
    if closures.opens_on_holidays:
        yield f"PH {','.join(every) or ALL_DAY}"
    yield from (f"{days} off" for days in dict.fromkeys(closures.dates))


def _covers_the_year(spans: dict[_When, list[str]], closures: Closures) -> bool:
    """Whether days without hours are closed days. "Tuesday to Sunday" says so; one season, or
    weekdays alone, may be only a part of what the page says."""
    if _When() in spans:
        return True
    named = {day for when in spans for day in when.days or WEEK} | closures.weekdays
    seasons = {when.dates for when in spans}
    has_the_week = len(named) >= MOST_OF_A_WEEK and named >= {"Sa", "Su"}
    return bool(spans) and has_the_week and (len(seasons) > 1 or seasons == {""})
