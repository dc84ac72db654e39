"""Clock times: 08:05, 8:05 pm, 9am, noon, 8点05分, 下午三点半."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import time

from language.amounts import CHINESE_DIGITS, chinese_number

_MORNING = "凌晨|清晨|早晨|早上|上午|早"
_LATER = "中午|下午|午后|傍晚|晚上|晚间|夜里|夜间|晚"
_HALF = r"[ap](?:\.m\.|\.?m\b)"
_NUMBER = rf"(?:\d{{1,2}}|[{CHINESE_DIGITS}十]{{1,3}})"
_TO = r" ?(?:[-–—~～至到]{1,2}|to|until|till|and) ?"

_TIME = re.compile(
    rf"(?:(?P<period>{_MORNING}|{_LATER}) ?)?(?<![\d{CHINESE_DIGITS}十第])(?<!\d[.:])(?:"
    rf"(?P<hour>\d{{1,2}})(?::(?P<minute>\d\d)(?::\d\d)?(?!\d)"
    rf"|(?:\.(?P<dotted>\d\d))?(?= ?{_HALF}|{_TO}\d[\d:.]{{0,4}} ?{_HALF}| o['’]clock))"
    rf"(?: ?(?P<half>{_HALF}))?"
    rf"|(?P<han_hour>{_NUMBER}) ?[点时](?!间|期|代)"
    rf"(?:(?P<part>半|[一三]刻|整|钟)| ?(?P<han_minute>{_NUMBER}) ?分(?!钟)"
    r"|(?P<bare>[0-5]\d)(?!\d))?"
    r")|\b(?:12 )?(?P<word>noon|midday|midnight)\b",
    re.IGNORECASE | re.ASCII,
)
_SIGN_OF_A_TIME = re.compile(r"[点时]|\d(?::| ?[ap]\.?m| o['’])|noon|mid[dn]", re.I | re.ASCII)
_RANGE = re.compile(_TO)
_AFTER_AN_HOUR = re.compile(r"[多至到前后起开关出发闭左之以\-–—~～]")
_MIDNIGHT = re.compile(r"^[凌晚夜]|a\.?m", re.IGNORECASE)  # beside a twelve
_PARTS = {"半": 30, "一刻": 15, "三刻": 45}


@dataclass(frozen=True)
class ClockTime:
    start: int
    end: int
    value: time
    either_half: bool  # "8:05" does not say whether it is morning


def find_times(text: str) -> Iterator[ClockTime]:
    if not _SIGN_OF_A_TIME.search(text):  # several times quicker, on a long text
        return
    matches = [match for match in _TIME.finditer(text) if _tells_time(match)]
    for before, match, after in zip([None, *matches], matches, [*matches[1:], None], strict=False):
        hour, minute = _face(match)
        if hour > 24 or minute > 59:
            continue
        half = _half(match) or _half_of_range(before, match, after)
        if half == "p" and hour < 12:
            hour += 12
        elif hour == 12 and _MIDNIGHT.search(match[0]):
            hour = 0
        either_half = not half and hour <= 12 and not match[0].startswith("0")
        yield ClockTime(*match.span(), time(hour % 24, minute), either_half)


def _tells_time(match: re.Match[str]) -> bool:
    """一点 is also "a little", 三点建议 are three suggestions, and 三点五 is 3.5."""
    hour = match["han_hour"]
    if not hour or any(match[name] for name in ("period", "part", "han_minute", "bare")):
        return not (match["period"] in ("早", "晚") and hour == "一")
    if hour.isdigit():
        return True
    return hour != "一" and bool(_AFTER_AN_HOUR.match(match.string, match.end()))


def _face(match: re.Match[str]) -> tuple[int, int]:
    """The hour and minute as written."""
    if match["word"]:
        return (0 if match["word"].lower() == "midnight" else 12), 0
    hour = chinese_number(match["hour"] or match["han_hour"])
    written = match["minute"] or match["dotted"] or match["han_minute"] or match["bare"]
    minute = chinese_number(written) if written else _PARTS.get(match["part"], 0)
    return (99, 99) if hour is None or minute is None else (int(hour), int(minute))


def _half(match: re.Match[str]) -> str:
    """The first letter of am or pm. Empty where the words do not say."""
    if match["half"]:
        return match["half"][0].lower()
    if match["word"]:
        return "a"
    if not match["period"]:
        return ""
    hour = _face(match)[0]
    before_noon = match["period"] == "中午" and hour > 9
    small_hours = match["period"].startswith("夜") and hour < 5
    return "a" if match["period"] in _MORNING.split("|") or before_noon or small_hours else "p"


def _half_of_range(
    before: re.Match[str] | None, match: re.Match[str], after: re.Match[str] | None
) -> str:
    """One end of a range speaks for both: 2-5pm, 下午2点到5点, 9am-5:30."""
    text, hour = match.string, _face(match)[0] % 12
    if before and _RANGE.fullmatch(text, before.end(), match.start()) and _half(before):
        passes_twelve = hour < _face(before)[0] % 12
        return "p" if (_half(before) == "p") != passes_twelve else "a"
    if after and _RANGE.fullmatch(text, match.end(), after.start()) and after["half"]:
        passes_twelve = hour > _face(after)[0] % 12
        return "p" if (_half(after) == "p") != passes_twelve else "a"
    return ""
