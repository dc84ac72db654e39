"""What a visitor needs to know of a place, read by code from the sentences about it."""

import re
from collections.abc import Iterator, Sequence
from datetime import timedelta
from decimal import Decimal
from itertools import pairwise
from typing import NamedTuple

from language.numerals import chinese_number
from language.phrase import Phrase
from tools.trips import values
from tools.trips.days_text import DAYS
from tools.trips.hours_text import is_label, is_last_entry, read_hours
from tools.trips.trip import CitedText, Hours

HOURS = Phrase(en="opening hours", zh="开放时间")
LAST_ENTRY = Phrase(en="last entry", zh="停止入场")
PRICE = Phrase(en="price", zh="门票")
CONCESSIONS = Phrase(en="concessions", zh="优惠")
BOOKING = Phrase(en="booking", zh="预约")
TIME_NEEDED = Phrase(en="time needed", zh="游览时长")
FIELDS = (HOURS, LAST_ENTRY, PRICE, CONCESSIONS, BOOKING, TIME_NEEDED)

_CLAUSE = re.compile(r"[，；;。]|, |\.$")
_OF_HOURS = re.compile(r"\d[:：点]|\d ?[ap]m|开放|闭|休|节假日|open|clos|day", re.IGNORECASE)
_PRICED = re.compile(
    r"(?:[¥￥$€£]|\b[A-Z]{3} ?)\d[\d,]*(?:\.\d+)?"
    r"|\d[\d,]*(?:\.\d+)? ?(?:[美欧日港]?元|円|(?:yuan|euros?|dollars?|pounds?|yen|baht)\b|€)"
)
_TICKET = re.compile(r"门票|票价|成人|全票|ticket|admission|entry|entrance|adult|costs?\b", re.I)
_EXTRA = re.compile(
    r"索道|缆车|观光车|游船|停车|讲解|演出|特展|原价|[一二]等座|每晚"
    r"|cable car|parking|guide|night|audio|\btours?\b|wi-?fi|cloakroom|shuttle",
    re.IGNORECASE,
)
_REDUCED = re.compile(
    r"老人|老年|\d ?周?岁|儿童|学生|军人|残疾|半价|优惠"
    r"|senior|child|student|concession|reduced|under[- ]\d|over[- ]\d|disabled|members",
    re.IGNORECASE,
)
_FREE_ENTRY = re.compile(
    r"免费(?:对外)?(?:开放|参观|入[馆园])|免门票|门票[:：]?免费|^免费$"
    r"|free (?:entry|admission|to (?:enter|visit))|(?:entry|admission)(?: is|:) free"
    r"|\b(?:it|museum|gallery|park|gardens?) (?:is|are) free\b|^free$",
    re.IGNORECASE,
)
_NOT_ALWAYS = re.compile(
    rf"{DAYS}|每[月年]|[当节]日|期间|淡季|本地|市民|不再?免|取消"
    r"|\b(?:first|after|residents?|not|no longer)\b|free \w* ?for (?!all|everyone)",
    re.IGNORECASE,
)
_BOOKING = re.compile(r"预约|预订|实名|身份证|护照|\bbook(?:ed|ing)?\b|reserv|passport", re.I)
_STEPS = re.compile(r"台阶|陡|轮椅|无障碍|\b(?:steps|stairs|steep|wheelchairs?|step-free)\b", re.I)
_CLIMB = re.compile(r"台阶|陡|\b(?:steps|stairs|steep)\b", re.IGNORECASE)
_LEVEL = re.compile(r"(?:没有?|无)台阶|不陡|\b(?:no|not|without) (?:steps|stairs|steep)", re.I)
_VISIT = re.compile(r"游[览玩]|参观|建议|用时|逛|\ballow\b|visit|spend", re.IGNORECASE)
_LENGTH = re.compile(
    r"(?<![\d:.])(?P<count>\d+(?:\.\d)?|[一两二三四五六]|\b(?:an|one|two|three|four|five))"
    r" ?个?(?P<half>半)?(?P<unit>小时|分钟|hours?|minutes)"
    r"|(?P<part>半天|half a day)|(?P<short>半个?小时|half an hour)",
    re.IGNORECASE,
)
_EN_COUNTS = {"an": 1, "one": 1, "two": 2, "three": 3, "four": 4, "five": 5}


class Detail(NamedTuple):
    field: Phrase
    value: str  # in the source's words
    quote: CitedText


def facts_of(quotes: Sequence[CitedText]) -> list[Detail]:
    """The first value of each field, and all that one source says of the hours."""
    facts: list[Detail] = []
    for fact in _facts(quotes):
        first = next((other for other in facts if other.field == fact.field), None)
        if not first or (fact.field == HOURS and fact.quote.source == first.quote.source):
            facts.append(fact)
    return facts


def hours_by_source(quotes: Sequence[CitedText]) -> list[Hours]:
    sources = dict.fromkeys(quote.source for quote in quotes)
    read = (read_hours([quote for quote in quotes if quote.source == n]) for n in sources)
    return [hours for hours in read if hours]


def ticket(quotes: Sequence[CitedText], currency: str) -> tuple[Decimal, int] | None:
    """The full price for one, and its source."""
    for fact in (fact for fact in _facts(quotes) if fact.field == PRICE):
        is_priced = _PRICED.search(fact.value)
        price = price_in(fact.value, currency) if is_priced else Decimal(0)
        if price is not None:
            return price, fact.quote.source
    return None


def is_free(quotes: Sequence[CitedText]) -> bool:
    return any(f.field == PRICE and not _PRICED.search(f.value) for f in _facts(quotes))


def without_other_currencies(text: str, currency: str) -> str:
    return _PRICED.sub(lambda m: "" if price_in(m[0], currency) is None else m[0], text)


def price_in(text: str, currency: str) -> Decimal | None:
    prices = (values.read_money(found[0], currency, 1) for found in _PRICED.finditer(text))
    return next((price for price in prices if price is not None), None)


def time_needed(quotes: Sequence[CitedText]) -> timedelta | None:
    return next((_length(f.value) for f in _facts(quotes) if f.field == TIME_NEEDED), None)


def has_steps(tip: CitedText) -> bool:
    return bool(_CLIMB.search(tip.text)) and not _LEVEL.search(tip.text)


def tips(quotes: Sequence[CitedText]) -> list[CitedText]:
    """What is said of booking, concessions and steps."""
    said = [(f.value, f.quote) for f in facts_of(quotes) if f.field in (BOOKING, CONCESSIONS)]
    said += [(words, quote) for quote in quotes if (words := _clauses(quote, _STEPS))][:1]
    kept = (CitedText(text=values.one_line(text), source=quote.source) for text, quote in said)
    return list(dict.fromkeys(kept))


def _facts(quotes: Sequence[CitedText]) -> Iterator[Detail]:
    for hours in hours_by_source(quotes):
        for quote in hours.quotes:
            parts = [part.strip() for part in re.split(r"[，；;。（）()]|, |\.$", quote.text)]
            late = [part for part in parts if is_last_entry(part)]
            timed = [clause for clause in _split(quote) if _OF_HOURS.search(clause)]
            usual = [c for c in timed if c not in late or re.search(r"\d ?[-–—~～至]", c)]
            if usual and not is_label(quote.text):
                yield Detail(HOURS, _stretch(quote, usual), quote)
            yield from (Detail(LAST_ENTRY, part, quote) for part in late)
    for quote in quotes:
        for before, clause in pairwise(["", *_split(quote)]):
            is_priced = _PRICED.search(clause) and _TICKET.search(quote.text)
            is_full = not (_REDUCED.search(clause) or _EXTRA.search(clause))
            if is_full and (is_priced or _is_free_for_all(clause, before)):
                yield Detail(PRICE, clause, quote)
            if (
                _VISIT.search(clause)
                and _length(clause)
                and not re.search(r"车|提前|drive|before", clause)
            ):
                yield Detail(TIME_NEEDED, clause, quote)
        reduced = [
            clause
            for clause in _split(quote)
            if _REDUCED.search(clause)
            and (_PRICED.search(clause) or re.search(r"免|半价|折|优惠|free|half|%", clause, re.I))
        ]
        if reduced:
            yield Detail(CONCESSIONS, _stretch(quote, reduced), quote)
        if booking := _clauses(quote, _BOOKING):
            yield Detail(BOOKING, booking, quote)


def _is_free_for_all(clause: str, before: str) -> bool:
    """The clause before may say for whom: "60岁以上老人凭身份证，免费入园"."""
    is_for_some = _REDUCED.search(before) and not re.search(r"适合|免|半价|free", before)
    return bool(_FREE_ENTRY.search(clause)) and not (_NOT_ALWAYS.search(clause) or is_for_some)


def _split(quote: CitedText) -> list[str]:
    return [clause for part in _CLAUSE.split(quote.text) if (clause := part.strip())]


def _clauses(quote: CitedText, pattern: re.Pattern[str]) -> str:
    found = [clause for clause in _split(quote) if pattern.search(clause)]
    return _stretch(quote, found) if found else ""


def _stretch(quote: CitedText, clauses: Sequence[str]) -> str:
    """The quote's own words, from the first of the clauses to the last."""
    text = quote.text
    return text[text.index(clauses[0]) : text.rindex(clauses[-1]) + len(clauses[-1])]


def _length(text: str) -> timedelta | None:
    """Of "2-3 hours", the longer."""
    if not (found := _LENGTH.search(text)):
        return None
    if not found["count"]:
        return timedelta(hours=4 if found["part"] else 0.5)
    word = found["count"].lower()
    count = float(word if word[0].isdigit() else _EN_COUNTS.get(word) or chinese_number(word) or 0)
    minutes = (count + 0.5 * bool(found["half"])) * (
        1 if found["unit"] in ("分钟", "minutes") else 60
    )
    return timedelta(minutes=minutes) if 10 <= minutes <= 600 else None
