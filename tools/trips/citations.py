"""Look for each price and departure time in the source that it cites."""

import re
from collections.abc import Iterator, Sequence
from datetime import time
from decimal import Decimal

from language.amounts import Amount
from language.figures import figures_in
from language.phrase import Phrase
from language.times import ClockTime
from tools.contract import ToolContext
from tools.trips import guide
from tools.trips.hours import said_of
from tools.trips.mentions import sentences
from tools.trips.timetable import SERVICE
from tools.trips.trip import CitedText, Doubt, Item, Trip, known_cost

_NO_TIMETABLE = re.compile(
    r"[包打开租驾骑]车|自驾|步行|网约车|地铁|公交|\b(?:taxi|cab|car|drive|walk|metro|subway)\b",
    re.IGNORECASE,
)
_OF_MONEY = re.compile(
    r"[¥￥$€£₩฿₹元块円价费票|\t]|人均|等座|\b(?-i:[A-Z]{3})(?![a-z])|yuan|euro|dollar|pound|yen|baht"
    r"|cost|price|fare|\bfee|ticket|admission|entry|adult|night",
    re.IGNORECASE,
)
_ANOTHER_UNIT = re.compile(
    r" ?(?:多?(?:周?岁|年|米|公里|分钟|小时|天|个|级|号|人|折|%)"
    r"|-?(?:years?|km|m|miles?|min\w*|hours?|days?|steps|people)\b)",
    re.IGNORECASE,
)
_FOR_ONE = re.compile(
    r"门票|票价|成人|全票|[每/]人|人均|等座|ticket|admission|entry|adult|fare|per person|\beach\b",
    re.IGNORECASE,
)
_FOR_ALL = re.compile(r"家庭|套票|合计|总|共|包车|family|group|total|\bfor (?:two|\d)", re.I)
_ARRIVES_AT = re.compile(
    r"(?:到达(?:时间)?|抵达|\barriv[^\d,;]*)[:： ]*$|\d ?(?:[-–—→]|to) ?$", re.I
)
_THEN_ARRIVES = re.compile(r" ?[到抵](?!\d)")

_FOUND = Phrase(
    en="Found in the source cited: {found} of {all} prices and departure times.",
    zh="{all} 个价格和出发时间中，有 {found} 个在所引来源里找到了。",
)
_NOT_FOUND = Phrase(
    en="Prices and times marked as estimates ({missing}) were not found in a source.",
    zh="有 {missing} 个价格或出发时间没有在来源里找到，已标为估计。",
)
_NEVER = Phrase(en="Whether tickets and rooms are still available.", zh="是否还有余票和空房。")


def check_citations(trip: Trip, context: ToolContext) -> None:
    """Marks what is not found. That breaks no rule: the traveller is asked to confirm it."""
    found = missing = 0
    for item in trip.items:
        # What was found once stays found: a follow-up holds only some of the passages.
        holds = {c: c in item.found or _is_stated(c, item, trip, context) for c in claims_of(item)}
        item.found = [doubt for doubt in holds if holds[doubt]]
        item.confirm = [doubt for doubt in holds if not holds[doubt]]
        missing += len(item.confirm)
        found += len(item.found)
    trip.estimated = known_cost(item for item in trip.items if "price" in item.confirm)
    if found:
        trip.checks.passed.append(_FOUND.fill(found=found, all=found + missing))
    if missing:
        trip.checks.unchecked.append(_NOT_FOUND.fill(missing=missing))
    trip.checks.unchecked.append(_NEVER)


def claims_of(item: Item) -> Iterator[Doubt]:
    """What the item states that a source could bear out."""
    if item.kind == "travel" and not _NO_TIMETABLE.search(item.title):
        yield "departure"
    # That a walk costs nothing needs no source; that a sight is free does.
    if item.cost or (item.cost == 0 and item.kind == "sight"):
        yield "price"


def _is_stated(claim: Doubt, item: Item, trip: Trip, context: ToolContext) -> bool:
    quotes = _cited(item, trip, context)
    if claim == "departure":
        return any(item.start.time() in _departures(quote.text) for quote in quotes)
    if not item.cost:
        return guide.is_free(quotes)
    return any(
        price * times == item.cost
        for quote in quotes
        for price in _prices(quote.text, trip.currency)
        for times in _shares(item, trip, quote.text)
    )


def _cited(item: Item, trip: Trip, context: ToolContext) -> Sequence[CitedText]:
    """The sentences of its source, but for those about another sight or another train."""
    if item.source is None or item.source not in context.sources:
        return []
    if item.kind == "sight":
        return [quote for quote in said_of(item, trip, context) if quote.source == item.source]
    own = set(SERVICE.findall(item.title))
    return [
        CitedText(text=text, source=item.source)
        for text in sentences(context.sources[item.source].text)
        if not (own and (named := set(SERVICE.findall(text))) and own.isdisjoint(named))
    ]


def _departures(text: str) -> Iterator[time]:
    for fact in (figure.parsed for figure in figures_in(text)):
        if isinstance(fact, ClockTime) and not (
            _ARRIVES_AT.search(text[: fact.start]) or _THEN_ARRIVES.match(text, fact.end)
        ):
            yield fact.value


def _prices(text: str, currency: str) -> Iterator[Decimal]:
    """An age, a height or a price in another currency is the same number by chance."""
    if _OF_MONEY.search(text):
        text = guide.without_other_currencies(text, currency)
        for fact in (figure.parsed for figure in figures_in(text)):
            if isinstance(fact, Amount) and not _ANOTHER_UNIT.match(text, fact.end):
                yield fact.value


def _shares(item: Item, trip: Trip, said: str) -> set[int]:
    """How many times a listed price may be paid: for each traveller, or each room and night."""
    if item.kind != "stay":
        is_for_one = _FOR_ONE.search(said) and not _FOR_ALL.search(said)
        return {trip.travellers} if is_for_one else {1, trip.travellers}
    nights = sum(other.kind == "stay" and other.place == item.place for other in trip.items)
    return {rooms * n for rooms in range(1, trip.travellers + 1) for n in (1, nights)}
