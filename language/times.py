"""Finds clock times: 08:05, 8:05 pm, noon, 14.30 Uhr, 14h30, 8点05分, 下午三点半."""

import re
from collections.abc import Iterator
from datetime import time
from functools import lru_cache
from typing import NamedTuple

from language.detection import Languages, locales
from language.numerals import CHINESE_DIGITS, any_of, chinese_number

_NUMBER = rf"(?:\d{{1,2}}|[{CHINESE_DIGITS}十]{{1,3}})"
_TO = re.compile(r" ?(?:[-–—~～至到]{1,2}|to|until|till|and) ?")
_AFTER_AN_HOUR = tuple("多至到前后起开关出发闭左之以-–—~～")
_PARTS = {"半": 30, "一刻": 15, "三刻": 45}
_AM, _PM = 5.5, 17.5  # a part of the day is known by the hour at its middle
_PERIODS_CLDR_LACKS = {
    **dict.fromkeys(("a.m.", "a.m", "早晨", "早"), _AM),
    **dict.fromkeys(("p.m.", "p.m", "午后", "傍晚"), _PM),
    **dict.fromkeys(("晚间", "晚", "夜里", "夜间"), 22.25),
}


class ClockTime(NamedTuple):
    start: int
    end: int
    value: time
    either_half: bool  # "8:05" does not say whether it is morning


def find_times(text: str, languages: Languages = ()) -> Iterator[ClockTime]:
    sign, pattern, periods = _grammar(languages)
    if not sign.search(text):  # several times quicker, on a long text
        return
    matches = [match for match in pattern.finditer(text) if _tells_time(match)]
    middles = [periods.get((m["before"] or m["after"] or m["word"] or "").lower()) for m in matches]
    for at, match in enumerate(matches):
        (hour, minute), middle = _face(match), middles[at]
        for other in (at - 1, at + 1):  # one end of a range speaks for both: 2-5pm
            first, last = sorted((at, other))
            if middle is None and 0 <= other < len(matches) and middles[other] is not None:
                is_range = _TO.fullmatch(text, matches[first].end(), matches[last].start())
                known = _nearest(_face(matches[other])[0], middles[other])
                middle = known + 5.75 * (at - other) if is_range else None
        if hour <= 24 and minute <= 59:
            either_half = middle is None and hour <= 12 and not match[0].startswith("0")
            yield ClockTime(*match.span(), time(_nearest(hour, middle) % 24, minute), either_half)


@lru_cache(64)
def _grammar(languages: Languages) -> tuple[re.Pattern[str], re.Pattern[str], dict[str, float]]:
    """Return a quick sign of a time, its whole pattern, and the words for parts of the day."""
    periods = {"noon": 12, "midday": 12, "midnight": 0, **_PERIODS_CLDR_LACKS}
    marks = {"o'clock", "o’clock"}
    for locale in locales(languages):
        middles = {"am": _AM, "pm": _PM}
        for name, (rule, *_) in locale.day_period_rules.get(None, {}).items():
            if "from" in rule:
                length = (rule["before"] - rule["from"]) % 86_400
                middles[name] = (rule["from"] + length / 2) / 3600 - 0.25
        for width in ("wide", "abbreviated"):
            names = locale.day_periods["format"][width]
            periods |= {
                names[n].lower().replace("\u202f", " "): middles[n] for n in middles & names.keys()
            }
        marks.update(locale.datetime_skeletons["H"].pattern.split("'")[1::2])  # Uhr
    is_prefix = {word: word >= "\u2e80" for word in periods if not word.startswith(("noon", "mid"))}
    before, after = (any_of(w for w in is_prefix if is_prefix[w] == side) for side in (True, False))
    mark = any_of(mark for mark in marks if len(mark) > 1)  # a bare "2 h" may be a duration
    colon = ":| ?h ?" if any(tag.startswith(("fr", "pt")) for tag in languages) else ":"
    whole = (
        rf"(?:(?P<before>{before}) ?)?(?<![\d{CHINESE_DIGITS}十第])(?<!\d[.:])(?:"
        rf"(?P<hour>\d\d?)(?:(?:{colon})(?P<minute>\d\d)(?::\d\d)?(?!\d| ?min)"
        r"|(?:\.(?P<dotted>\d\d))?"
        rf"(?=(?:{_TO.pattern}\d[\d:.]{{0,4}})? ?(?:{after}|{mark})))(?: ?(?P<after>{after}))?"
        rf"|(?P<han_hour>{_NUMBER}) ?[点时時시](?![间期代間간])(?:(?P<part>半|[一三]刻|整|钟)"
        rf"| ?(?P<han_minute>{_NUMBER}) ?[分분](?!钟)|(?P<bare>[0-5]\d)(?!\d))?"
        r")|(?<![a-z])(?:12 )?(?P<word>noon|midday|midnight)(?![a-z])"
    )
    sign = rf"[点时時시]|\d(?:{colon}| ?{after}| ?{mark})|noon|mid[dn]"
    return re.compile(sign, re.IGNORECASE), re.compile(whole, re.IGNORECASE), periods


def _tells_time(match: re.Match[str]) -> bool:
    """一点 is also "a little", 三点建议 are three suggestions, and 三点五 is 3.5."""
    hour = match["han_hour"]
    if not hour or any(match[name] for name in ("before", "part", "han_minute", "bare")):
        return not (match["before"] in ("早", "晚") and hour == "一")
    return hour.isdigit() or (hour != "一" and match.string.startswith(_AFTER_AN_HOUR, match.end()))


def _face(match: re.Match[str]) -> tuple[int, int]:
    """The hour and minute as written."""
    hour = chinese_number(match["hour"] or match["han_hour"] or "12")
    written = match["minute"] or match["dotted"] or match["han_minute"] or match["bare"]
    minute = chinese_number(written) if written else _PARTS.get(match["part"], 0)
    return (99, 99) if hour is None or minute is None else (int(hour), int(minute))


def _nearest(hour: int, middle: float | None) -> int:
    """Of the two hours that a clock's face shows, return the one nearer to `middle`."""
    if middle is None or hour > 12:
        return hour
    return hour % 12 + 12 * (6 < (hour % 12 - middle) % 24 < 18)
