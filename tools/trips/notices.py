"""The model reads hours, prices and timetables in one call, and code keeps what it can prove.

A fact is kept if the sentences that it cites hold its figures and are about that very sight.
"""

import asyncio
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from datetime import datetime, time
from decimal import Decimal
from itertools import pairwise
from pathlib import Path
from typing import Any, get_args

from language.amounts import find_amounts
from language.detection import Languages, languages_of, locales
from language.figures import figures_in
from language.phrase import Phrase
from language.times import find_times
from tools.contract import ToolContext, ToolError
from tools.trips import excerpt
from tools.trips.hours import usable_notation
from tools.trips.readings import (
    EasySight,
    HoursReading,
    JourneyReading,
    PriceReading,
    Reading,
    RoomReading,
    SightReading,
    Weekday,
    easy_shape,
)
from tools.trips.trip import ONE_DAY, Caveat, CitedText, Hours, Item, Price, Room, Sight, Trip
from tools.trips.values import MOST_MONEY, folded, one_line, read_currency, read_time

MOST_TIPS = 3
MOST_FOR_SMALL = 7  # a small model takes some 15 seconds over each sight
_PROMPTS = Path(__file__).parent / "prompts"
_UNREAD = Phrase(
    en="Hours and prices could not be read from the sources. {why}",
    zh="没能从资料里读出开放时间和价格。{why}",
)


@dataclass
class Facts:
    sights: list[str] = field(default_factory=list)  # whose facts the trip now has
    # Timetabled journeys, each titled with its number. A station is given if the source names it.
    out: list[Item] = field(default_factory=list)
    back: list[Item] = field(default_factory=list)
    rooms: list[Room] = field(default_factory=list)
    best_known: str = ""
    why_not: str = ""  # why the user would not want the best-known sight


async def read_notices(
    trip: Trip,
    names: Sequence[str],
    context: ToolContext,
    routes: Sequence[str] = (),
    sleeps: bool = False,
    more: int = 0,
) -> Facts:
    """Read about the named sights, up to `more` others, the `routes` and, with `sleeps`, rooms.

    The trip keeps what is read of a sight. What is not found this time stays as it was known.
    """
    names = names[:MOST_FOR_SMALL] if context.is_small else names
    lines = await asyncio.to_thread(excerpt.lines_of, context)
    topics = [*routes, *[f"{trip.region} hotel room night 酒店 住宿 每晚"] * sleeps]
    shown = await asyncio.to_thread(excerpt.chosen, lines, names, topics, context)
    if not (shown and (names or (routes and not context.is_small))):
        return Facts()
    given: dict[str, Any] = {"trip": trip, "names": names, "routes": routes, "sleeps": sleeps}
    given["lines"] = "\n".join(excerpt.numbered(lines, shown, context))
    proof = _Proof(trip, lines, shown, context)
    try:
        if context.is_small:
            shape = easy_shape(names, bool(routes), sleeps)
            easy = await context.ask(shape, _PROMPTS / "easy_notices.j2", **given)
            reading = await asyncio.to_thread(proof.with_lines, names, dict(easy))
        else:
            given |= {"more": more, "request": context.request}
            room = min(16_000, 1500 + 500 * (len(names) + more))
            reading = await context.ask(Reading, _PROMPTS / "notices.j2", max_tokens=room, **given)
    except ToolError as error:
        trip.gaps.append(_UNREAD.fill(why=error.phrase))
        return Facts()
    return await asyncio.to_thread(proof.of, names, reading)


class _Quote:
    """Some sentences of one source, and the figures that they hold."""

    def __init__(self, lines: Sequence[excerpt.Line], context: ToolContext) -> None:
        self.cited = [CitedText(text=one_line(line.text), source=line.source) for line in lines]
        self.text = rest = "\n".join(line.text for line in lines)
        self.source = lines[0].source if lines else 0
        page = context.sources[self.source].text if lines else ""
        self._languages: Languages = languages_of(page, None)
        self._times = list(find_times(self.text, self._languages))
        for found in reversed(self._times):
            rest = f"{rest[: found.start]} {rest[found.end :]}"
        self._digits = [int(run) for run in re.findall(r"\d{1,9}", rest)]
        self.money = [
            figure.value
            for figure in figures_in(rest)
            if any(len(unit.name) == 3 and unit.name.isupper() for unit in figure.units)
        ]
        for value in self.money:  # "€9" is no hour
            if value in self._digits:
                self._digits.remove(int(value))
        # 9.30 may be a price or a time, so prices are also looked for where times were read.
        priced = [*find_amounts(rest, self._languages)]
        priced += (a for a in find_amounts(self.text, self._languages) if a.value % 1)
        self.amounts = {n for amount in priced for n in (amount.value, amount.rival) if n}

    def has_time(self, clock: time | None) -> bool:
        """A bare number counts too, as in "9–17 Uhr"."""
        if clock is None:
            return False
        hours = {clock.hour, clock.hour - 12, clock.hour + 24}
        for found in self._times:
            is_hour = found.value.hour in (hours if found.either_half else {clock.hour})
            if is_hour and found.value.minute == clock.minute:
                return True
        pairs = pairwise([*self._digits, 0])
        return any(hour in hours and clock.minute in (0, minute) for hour, minute in pairs)

    def has_price(self, amount: Decimal, full: Decimal = Decimal(0)) -> bool:
        """A reduced price may be given as none, half, tenths or a percentage of the `full` one."""
        if not (self.cited and 0 <= amount < MOST_MONEY):
            return False
        parts = (part for n in self.amounts for part in (n / 10, n / 100, 1 - n / 100))
        return amount in {0, *self.amounts, full / 2, *(full * part for part in parts)}

    def has_minutes(self, minutes: int | None) -> bool:
        """An hour and half an hour are mostly written in words."""
        return minutes in {30, 60, *self._digits, *(60 * hours for hours in self.amounts)}

    def has_age(self, age: int | None) -> bool:
        """Under 12 ends at 11."""
        return not age or bool({age - 1, age, age + 1} & {*self.amounts, *self._digits})

    def weekdays(self) -> set[int]:
        """Those that it names. Monday is 0."""
        days = [locale.days["format"] for locale in locales(self._languages)]
        tables = [by_width["wide"] for by_width in days]
        tables.append(days[0]["abbreviated"])  # Chinese, which mostly writes them short
        text = folded(self.text)
        return {day for names in tables for day, name in names.items() if folded(name) in text}


class _Proof:
    def __init__(
        self, trip: Trip, lines: Sequence[excerpt.Line], shown: Sequence[int], context: ToolContext
    ) -> None:
        self._trip, self._lines, self._context = trip, lines, context
        self._shown = dict(enumerate(shown, 1))
        self._subjects: list[set[str]] = []

    def of(self, names: Sequence[str], reading: Reading) -> Facts:
        """Give the trip what can be proved of each sight, and return the other facts."""
        asked = {folded(name): name for name in names}
        read = {asked.get(folded(s.name), one_line(s.name)): s for s in reading.sights}
        taken = {folded(name) for name in (*names, *read, self._trip.region)}
        spellings = {name: [name] for name in (*names, *read)}
        for name, entry in read.items():
            spellings[name] += (other for other in entry.called or [] if folded(other) not in taken)
        self._subjects = excerpt.subjects(self._lines, spellings, self._context)
        known = {*names, *(name for about in self._subjects for name in about)}
        best = asked.get(folded(reading.best_known), one_line(reading.best_known))
        is_named = best in known or any(folded(best) in folded(line.text) for line in self._lines)
        for name in (name for name in read if name in known):
            sight, old = self._sight(name, read[name]), self._trip.sights.get(name)
            sight.is_ruled_out = bool(old and old.is_ruled_out)
            if sight.opening or sight.prices or not self._trip.knows(name):
                self._trip.sights[name] = sight
        return Facts(
            sights=[name for name in read if name in known],
            out=[
                found for j in reading.journeys if not j.is_return and (found := self._journey(j))
            ],
            back=[found for j in reading.journeys if j.is_return and (found := self._journey(j))],
            rooms=list(filter(None, map(self._room, reading.rooms))),
            best_known=best if is_named else "",
            why_not=one_line(reading.why_not),
        )

    def with_lines(self, names: Sequence[str], easy: dict[str, Any]) -> Reading:
        """Code finds the lines that a small model is not asked for."""
        self._subjects = excerpt.subjects(self._lines, {n: [n] for n in names}, self._context)
        quotes = {number: self._quote([number]) for number in self._shown}
        reading = Reading(best_known=easy["best_known"])
        for name, (_, sight) in zip(names, easy["sights"], strict=True):
            own = {n: q for n, q in quotes.items() if name in self._subjects[self._shown[n]]}
            reading.sights.append(self._spelled_out(name, sight, own))
        for way in ("there", "back") if "there" in easy else ():
            times = [read_time(easy[way].leaves), read_time(easy[way].arrives)]
            lines = [n for n, quote in quotes.items() if all(map(quote.has_time, times))]
            journey = JourneyReading(**dict(easy[way]), lines=lines[:1], is_return=way == "back")
            reading.journeys.append(journey)
        if price := easy.get("room_price"):
            lines = [n for n, quote in quotes.items() if _decimal(price) in quote.amounts]
            reading.rooms.append(RoomReading(lines=lines[:1], amount=price))
        return reading

    def _spelled_out(self, name: str, easy: EasySight, own: dict[int, _Quote]) -> SightReading:
        """Its hours can rule a visit out but earn no tick, so their sentence is shown."""
        opens, closes = read_time(easy.opens), read_time(easy.closes)
        timed = [n for n, quote in own.items() if quote.has_time(opens) and quote.has_time(closes)]
        dated = [n for n, quote in own.items() if easy.closed_on and quote.weekdays()]
        dated = [n for n in dated if not timed or own[n].source == own[timed[0]].source]
        rules = [f"{opens:%H:%M}-{closes:%H:%M}"] if timed else []
        rules += [f"{','.join(easy.closed_on)} off"] if dated else []
        amount = easy.price if easy.ticket == "paid" else 0
        priced = [n for n, quote in own.items() if _decimal(amount) in quote.amounts]
        if easy.ticket == "free":  # beside a price, it has read of the children
            priced = [] if any(any(quote.money) for quote in own.values()) else list(own)
        is_timed = any(_decimal(easy.visit_hours) in quote.amounts for quote in own.values())
        return SightReading(
            name=name,
            hours=[HoursReading(lines=[*timed[:1], *dated], notation="; ".join(rules))],
            prices=[PriceReading(lines=priced[:1], amount=amount, currency=self._trip.currency)],
            minutes=round(easy.visit_hours * 60) if is_timed and easy.visit_hours < 9 else None,
            is_outdoor=easy.is_outdoor,
            tips=[*timed[:1], *dated, *priced[: bool(amount)]],
        )

    def _quote(self, numbers: Sequence[int] | None, name: str = "") -> _Quote:
        """The cited lines that are about the named sight, from the first source among them."""
        places = [self._shown[n] for n in dict.fromkeys(numbers or []) if n in self._shown]
        lines = [self._lines[at] for at in places if not name or name in self._subjects[at]]
        return _Quote([line for line in lines if line.source == lines[0].source], self._context)

    def _sight(self, name: str, read: SightReading) -> Sight:
        opening = [hours for given in read.hours if (hours := self._hours(name, given))]
        if doubts := self._quote(read.may_be_shut, name).cited:
            caveat = Caveat(days="24/7", quote=doubts[0])
            opening.append(Hours(notation="24/7", caveats=(caveat,), is_exact=False))
        steps = self._quote(read.steps, name).cited[:1]
        foreign = [p for p in read.prices if p.amount and not self._is_our_money(p)]
        numbers = [*(read.tips or []), *(n for price in foreign for n in price.lines)]
        tips = [*steps, *(tip for n in numbers for tip in self._quote([n], name).cited)]
        return Sight(
            name=name,
            opening=sorted(opening, key=lambda hours: not hours.is_exact),
            prices=[] if foreign else list(self._prices(name, read.prices)),
            minutes=read.minutes if 10 <= (read.minutes or 0) <= 24 * 60 else None,
            is_outdoor=read.is_outdoor,
            steps=next(iter(steps), None),
            tips=list(dict.fromkeys(tips))[:MOST_TIPS],
        )

    def _hours(self, name: str, read: HoursReading) -> Hours | None:
        quote, notation = self._quote(read.lines, name), usable_notation(read.notation)
        clocks = set(re.findall(r"\d\d?:\d\d", read.notation)) - {"00:00", "24:00"}
        if not (notation and quote.cited and all(quote.has_time(read_time(c)) for c in clocks)):
            return None
        pairs = [(read_time(e.closes), read_time(e.last_entry)) for e in read.last_entries or []]
        last = [(end, entry) for end, entry in pairs if end and entry and quote.has_time(entry)]
        minutes = read.last_entry_minutes if quote.has_minutes(read.last_entry_minutes) else 0
        # Hours that are the same all week have overlooked any weekday that the quote singles out.
        has_weekdays = any(day in notation.replace("Mo-Su", "") for day in get_args(Weekday))
        is_all_week = not (named := quote.weekdays()) or ("Mo-Su" in notation and named >= {0, 6})
        is_whole = (
            notation == read.notation.strip()
            and len(quote.cited) == len(set(read.lines))
            and (bool(minutes) or (len(last) == len(pairs) and not read.last_entry_minutes))
            and (has_weekdays or is_all_week)
        )
        return Hours(
            notation=notation,
            last_entries=tuple(last),
            last_entry_minutes=minutes or 0,
            quotes=tuple(quote.cited),
            is_exact=read.is_exact and is_whole,
        )

    def _is_our_money(self, price: PriceReading) -> bool:
        return read_currency(price.currency) == self._trip.currency

    def _prices(self, name: str, given: Sequence[PriceReading]) -> Iterator[Price]:
        quotes = [self._quote(price.lines, name) for price in given]
        fulls = {_decimal(price.amount) for price in given} & {a for q in quotes for a in q.amounts}
        if max(fulls, default=0) < max((_decimal(price.amount) for price in given), default=0):
            return  # without its full price, a free band would make the whole sight look free
        for price, quote in zip(given, quotes, strict=True):
            amount, ages = _decimal(price.amount), (price.min_age, price.max_age)
            is_stated = any(quote.has_price(amount, full) for full in {Decimal(0), *fulls})
            when = usable_notation(price.when) if price.when else ""
            # No figure can prove "free", least of all in lines that name a price.
            is_in_doubt = self._context.is_small or (not any(fulls) and any(quote.money))
            if is_stated and all(map(quote.has_age, ages)) and bool(when) == bool(price.when):
                yield Price(
                    amount=amount,
                    min_age=price.min_age,
                    max_age=price.max_age,
                    when=when,
                    source=quote.source,
                    is_exact=bool(amount) or not is_in_doubt,
                )

    def _journey(self, read: JourneyReading) -> Item | None:
        quote = self._quote(read.lines)
        leaves, arrives = read_time(read.leaves), read_time(read.arrives)
        if not (leaves and arrives and quote.has_time(leaves) and quote.has_time(arrives)):
            return None
        page = folded(self._context.sources[quote.source].text)
        number, origin, goal = (
            one_line(text) if folded(text) in page else ""
            for text in (read.number or "", read.origin, read.goal)
        )
        fares = {_decimal(read.fare or 0)} & quote.amounts
        day = self._trip.days[-1 if read.is_return else 0].date
        return Item(
            kind="travel",
            mode=read.mode,
            title=number,
            origin=origin,
            place=goal,
            start=datetime.combine(day, leaves),
            end=datetime.combine(day + ONE_DAY * (arrives < leaves), arrives),
            prices=[Price(amount=fare, source=quote.source) for fare in fares],
            source=quote.source,
            found=["departure"],
        )

    def _room(self, read: RoomReading) -> Room | None:
        quote, amount = self._quote(read.lines), _decimal(read.amount)
        if amount not in quote.amounts:
            return None
        return Room(amount=amount, near=list(map(one_line, read.near)), source=quote.source)


def _decimal(number: float) -> Decimal:
    return Decimal(f"{number:.2f}")
