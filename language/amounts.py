"""Finds numbers in running text: 1,200, 1.250,50, 3 million, twenty-one, 1億2000万, 一千二百."""

import re
from collections.abc import Iterator
from decimal import Decimal
from functools import lru_cache
from math import prod
from typing import NamedTuple

from language.detection import Languages
from language.numerals import (
    CHINESE_DIGITS,
    LETTER,
    any_of,
    chinese_number,
    decimal_signs,
    number_words,
    readings,
    scales,
)
from language.units import unit_after

_PLAIN = re.compile(r"\d{1,24}(?:\.\d{1,12})?")
_RANGE_TO = re.compile(r" ?(?:[-–—~～至到]|to) ?[$€£¥]?")
_IN_CHINESE = re.compile(
    rf"(?:[{CHINESE_DIGITS}十]|(?<=百分之)百)[{CHINESE_DIGITS}十百千万亿]{{0,20}}"
    rf"(?:点[{CHINESE_DIGITS}]{{1,6}}[万亿]?)?"
)
_MEASURE = re.compile(
    r"[多余]?(?:公里|公斤|公顷|平方|小时|分钟|世纪|美元|欧元|日元|港币|英镑|个半?(?:小时|月)?|周年"
    r"|[元块角人名位天日晚夜周年岁次届种类座条家所张间层楼站米克吨斤亩倍折度秒号件本部集章项场辆只级期枚支首])"
)


class Amount(NamedTuple):
    start: int
    end: int
    value: Decimal
    step: Decimal = Decimal(1)  # what its last digit counts: 1000 in 1.2万
    rival: Decimal | None = None  # what else it may be, where no language settles 48.000


def find_amounts(text: str, languages: Languages = ()) -> Iterator[Amount]:
    """Yield the numbers in digits, then those in words."""
    yield from _in_digits(text, languages)
    yield from _in_words(text, languages)
    for match in _IN_CHINESE.finditer(text):
        if _is_counting(match) and (value := chinese_number(match[0])) is not None:
            yield Amount(*match.span(), value)


@lru_cache(64)
def _patterns(languages: Languages) -> tuple[re.Pattern[str], ...]:
    """Return the patterns for a number in digits, a scale, and a number's word."""
    scale = rf"(?![千百][米克瓦卡分]){any_of(scales(languages))}"
    space = "[ '\u202f]" if "," in decimal_signs(languages) else "['\u202f]"
    digits = (
        rf"(?<!\d)(?P<digits>\d{{1,3}}(?:{space}\d{{3}}(?!\d)){{1,5}}(?:[.,]\d{{1,12}})?"
        r"|\d{1,24}(?:[.,]\d{1,24}){0,7})"
        rf"(?:(?:st|nd|rd|th)\b|[ -]?[多余]?(?P<scale>{scale}{{1,3}}))?"
    )
    words = [*number_words(languages), *(s for s in scales(languages) if len(s) > 2)]
    initials = re.escape("".join({word[0] for word in words}))  # spares most words the rest
    word = rf"(?<!{LETTER})(?=[a{initials}])(?:{any_of(words)}|a(?= {scale}))"
    return tuple(re.compile(pattern, re.IGNORECASE) for pattern in (digits, scale, word))


def _in_digits(text: str, languages: Languages) -> list[Amount]:
    found: list[Amount] = []
    last_scale = 1
    for match in _patterns(languages)[0].finditer(text):
        if last_scale == 1 and match[0].isdecimal():  # the usual case
            found.append(Amount(*match.span(), Decimal(match[0])))
            continue
        (start, end), scale = match.span(), _scale(match, languages)
        end = match.end("digits") if match["scale"] and scale == 1 else end
        values = _values(match, languages)
        if not values:  # a list such as 3,5,8, or a version
            parts = _PLAIN.finditer(text, *match.span("digits"))
            found += (Amount(*part.span(), Decimal(part[0]), _step(part[0])) for part in parts)
            last_scale = 1
            continue
        value, step = Decimal(values[0]) * scale, _step(values[0]) * scale
        rival = Decimal(values[1]) * scale if values[1:] else None
        if found and max(scale, last_scale) > 1:
            last = found[-1]
            if last.end == start and last_scale / 1000 <= value < last_scale:  # 1万2000
                start, value = found.pop().start, last.value + value
            elif last_scale == 1 and _RANGE_TO.fullmatch(text, last.end, start):
                factor = scale if last.value * scale < value else 1  # 3-5 million
                found[-1] = last._replace(value=last.value * factor, step=last.step * factor)
        found.append(Amount(start, end, value, step, rival))
        last_scale = scale
    return found


def _values(match: re.Match[str], languages: Languages) -> list[str]:
    """Return what the digits may be worth. The language decides only what their shape cannot."""
    if (digits := match["digits"]).isdecimal():
        return [digits]
    point, comma = readings(digits.replace("\u202f", " "))
    signs = decimal_signs(languages)
    if point and comma and point != comma:
        if "," in digits:  # a language that Latin America also writes may group with commas too
            signs |= decimal_signs(tuple(f"{tag}-419" for tag in languages))
        return [point] if signs == {"."} else [comma] if signs == {","} else [point, comma]
    if comma and not point and digits.replace(",", "").isdecimal() and "," not in signs:
        is_measure = match["scale"] or unit_after(match.string[match.end() :][:40], languages)[0]
        return [comma] if is_measure else []  # 23,10 € is one number, and "pages 23,10" are two
    return [value] if (value := point or comma) else []


def _step(number: str) -> Decimal:
    return Decimal(1).scaleb(-len(number.partition(".")[2]))


def _scale(match: re.Match[str], languages: Languages) -> int:
    if not (words := (match["scale"] or "").lower()):
        return 1
    if len(words) == 1 and words.isascii():  # 100m is a length, 221b a door and 300 K a heat
        is_price = match.string.endswith(("$", "€", "£", "¥"), 0, match.start())
        is_price |= match.string[match.end() :][:2].lstrip().startswith(("$", "€"))
        if not (is_price or match[0].lower() == f"{match['digits']}k"):
            return 1
    return prod(scales(languages).get(word, 1) for word in _patterns(languages)[1].findall(words))


def _in_words(text: str, languages: Languages) -> Iterator[Amount]:
    """A word joins the one before it if it is a scale, or fills that one's empty places."""
    values, factors = number_words(languages) | {"a": 1}, scales(languages)
    start = end = total = group = room = 0
    for match in _patterns(languages)[2].finditer(text):
        word, gap = match[0].lower(), text[end : match.start()] if end else ""
        is_next = gap in (" ", "-") or (gap == " and " and room >= 100 and word in values)
        if word in values:
            if not (is_next and values[word] < room):
                yield from [Amount(start, end, Decimal(total + group))] * bool(end)
                start, total, group = match.start(), 0, 0
            group += values[word]
            room = 100 if values[word] >= 100 else 10 * (values[word] in range(20, 100, 10))
        elif is_next and word in factors:
            group, room = (group or 1) * factors[word], factors[word]
            total, group = (total + group, 0) if room >= 1000 else (total, group)
        else:
            continue
        end = match.end()
    yield from [Amount(start, end, Decimal(total + group))] * bool(end)


def _is_counting(match: re.Match[str]) -> bool:
    """Whether the characters count something, and are not part of a word such as 三亚 or 五台山."""
    text, spelling = match.string, match[0]
    start, end = match.span()
    if text.endswith(("第", "百分之"), 0, start):
        return True
    measure = _MEASURE.match(text, end)
    has_place_value = len(spelling) > 1 and any(c in "十百千万亿点" for c in spelling)
    is_year = len(spelling) == 4 and text.startswith("年", end)
    if not (has_place_value or is_year or (measure and len(spelling) == 1)):
        return False
    limit = measure.end() if measure else end
    left = max(0, start - 3)
    import rjieba  # its dictionary takes 35 MB, in every worker

    for _, first, last in rjieba.tokenize(text[left : limit + 3], hmm=False):
        first, last = first + left, last + left
        if first < start < last or (first < end and last > limit):
            return has_place_value and measure is not None
    return True
