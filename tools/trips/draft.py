"""Turns a model's arguments into a trip, or says of each value why it cannot be read."""

import json
from contextlib import suppress
from datetime import date, time, timedelta
from decimal import Decimal
from typing import TypeVar

from pydantic import BaseModel, Field, ValidationError

from language.phrase import Phrase
from tools.contract import ToolContext, ToolError
from tools.trips import values
from tools.trips.costs import mark
from tools.trips.hours import usable_notation
from tools.trips.party import as_needs
from tools.trips.trip import (
    MAX_DAYS,
    MAX_ITEMS,
    MAX_NEEDS,
    MAX_TRAVELLERS,
    ONE_DAY,
    Day,
    Hours,
    Item,
    ItemFields,
    Person,
    Trip,
)
from tools.trips.values import one_line
from tools.trips.words import reasons

Value = TypeVar("Value")
Shape = TypeVar("Shape", bound=BaseModel)

_UNREADABLE = Phrase(
    en='{where}{field} "{value}" cannot be read; write {form}.',
    zh="{where}无法识别 {field}“{value}”，请写成{form}。",
)
_MISSING = Phrase(
    en="{where}{field} is missing; write {form}.", zh="{where}缺少 {field}，请写成{form}。"
)
_INVALID = Phrase(en="{field} cannot be read: {why}.", zh="无法识别 {field}：{why}。")
_IN_DAY = Phrase(en="day {day}: ", zh="第{day}天：")
_IN_ITEM = Phrase(en="day {day}, item {item}: ", zh="第{day}天第{item}项：")

NAME = Phrase(en="a short name", zh="简短的名称")
CLOCK = Phrase(en="one time as HH:MM, such as 09:30", zh=" 09:30 这样的时间")
DATE = Phrase(en="a date as YYYY-MM-DD", zh=" YYYY-MM-DD 格式的日期")
COUNT = Phrase(en="a number from 1 to {most}", zh=" 1 到 {most} 的数字")
MONEY = Phrase(
    en="one number in {currency} for the whole party, or leave it out if unknown",
    zh="以 {currency} 计的全员总额（一个数字），不知道就留空",
)
_HOURS = Phrase(
    en="OpenStreetMap's notation, such as Tu-Su 09:00-17:00, or leave it out if unknown",
    zh=" OpenStreetMap 的格式，例如 Tu-Su 09:00-17:00；不知道就留空",
)
_KIND = Phrase(en="travel, sight, meal, rest or stay", zh=" travel、sight、meal、rest 或 stay")
_CODE = Phrase(en="a code such as CNY or USD", zh=" CNY、USD 这样的货币代码")
_MOST = Phrase(en="1 to {most} of them", zh=" 1 到 {most} 项")


class _WrittenDay(BaseModel, coerce_numbers_to_str=True):
    date: str = ""
    items: list[ItemFields] = Field(max_length=MAX_ITEMS)


def read_objects(shape: type[Shape], field: str, value: object, most: int) -> list[Shape]:
    """A list of 1 to `most`. Small models quote nested JSON, and give a lone entry bare."""
    with suppress(ValueError, RecursionError):
        value = json.loads(value) if isinstance(value, str) else value
    listed, read, faults = value if isinstance(value, list) else [value], [], []
    if not 0 < len(listed) <= most:
        raise ToolError(_INVALID.fill(field=field, why=_MOST.fill(most=most)))
    for number, entry in enumerate(listed, 1):
        try:
            read.append(shape.model_validate(entry))
        except ValidationError as error:
            for fault in error.errors():
                path = (field, number, *(p + 1 if isinstance(p, int) else p for p in fault["loc"]))
                faults.append(_INVALID.fill(field=" ".join(map(str, path)), why=fault["msg"]))
    if faults:
        raise ToolError(reasons(faults))
    return read


class Drafter:
    """Collects what it cannot read, so that one repair mends it all; `finish` raises it."""

    def __init__(self, context: ToolContext) -> None:
        self._context, self._faults = context, list[Phrase]()
        self.where = Phrase.verbatim("")

    def need(self, field: str, given: object, read: Value | None, form: Phrase) -> Value | None:
        if read is None:
            phrase = _UNREADABLE if one_line(given) else _MISSING
            about = {"where": self.where, "field": field, "value": one_line(given)[:40]}
            self._faults.append(phrase.fill(**about, form=form))
        return read

    def finish(self) -> None:
        if self._faults:
            raise ToolError(reasons(self._faults))

    def count(self, field: str, given: object, most: int) -> int:
        numbers = values.read_counts(given)
        read = numbers[0] if len(numbers) == 1 and 0 < numbers[0] <= most else None
        return self.need(field, given, read, COUNT.fill(most=most)) or 1

    def day(self, given: object) -> date:
        read = values.read_date(given, self._context.today, self._context.request)
        return self.need("date", given, read, DATE) or self._context.today

    def clock(self, field: str, given: object) -> time | None:
        return self.need(field, given, values.read_time(given), CLOCK) if one_line(given) else None

    def money(self, field: str, given: object, trip: Trip) -> Decimal | None:
        read = values.read_money(given, trip.currency, trip.travellers)
        form = MONEY.fill(currency=trip.currency)
        return self.need(field, given, read, form) if one_line(given) else None

    def heading(
        self, title: object, region: object, currency: object, travellers: object, party: object
    ) -> Trip:
        """A trip with no days yet."""
        people = read_objects(Person, "party", party, MAX_TRAVELLERS) if party else []
        count = max(len(people), self.count("travellers", travellers, MAX_TRAVELLERS))
        trip = Trip(
            title=self.need("title", "", one_line(title) or None, NAME) or "",
            currency=self.need("currency", currency, values.read_currency(currency), _CODE) or "",
            travellers=count,
            party=[*people, *[Person()] * (count - len(people))],
            region=one_line(region),
            days=[],
        )
        self.finish()  # no cost can be read without these
        return trip

    def add_demands(self, trip: Trip, budget: object, needs: object) -> None:
        trip.budget = self.money("budget", budget, trip)
        trip.needs = as_needs(values.read_names(needs))
        if len(trip.needs) > MAX_NEEDS:
            self.need("needs", needs, None, _MOST.fill(most=MAX_NEEDS))

    def add_days(self, trip: Trip, given: object) -> None:
        for number, written in enumerate(read_objects(_WrittenDay, "days", given, MAX_DAYS), 1):
            self.where = _IN_DAY.fill(day=number)
            trip.days.append(day := Day(date=self.day(written.date), items=[]))
            for position, fields in enumerate(written.items, 1):
                self.where = _IN_ITEM.fill(day=number, item=position)
                for field, form in (("start", CLOCK), ("end", CLOCK), ("kind", _KIND)):
                    self.need(field, "", getattr(fields, field), form)
                item = self.new_item(fields, day, trip)
                is_evening = bool(day.items) and day.items[-1].end >= day.midnight + 0.75 * ONE_DAY
                is_night = item.start < day.midnight + timedelta(hours=5)
                if is_evening and is_night and item.kind in ("travel", "stay"):
                    item.start, item.end = item.start + ONE_DAY, item.end + ONE_DAY
                day.items.append(item)
        self.need("items", "", trip.items or None, _MOST.fill(most=MAX_ITEMS))

    def new_item(self, fields: ItemFields, day: Day, trip: Trip) -> Item:
        title = self.need("title", "", one_line(fields.title or fields.place) or None, NAME)
        item = Item(kind="sight", title=title or "", start=day.midnight, end=day.midnight)
        self.fill_in(item, fields, day, trip)
        if item.kind == "rest" and item.cost is None:
            item.cost = Decimal(0)
        return item

    def fill_in(self, item: Item, fields: ItemFields, day: Day, trip: Trip) -> None:
        """Set the fields that are given. An item that moves keeps its length, a night its end."""
        item.kind, item.mode = fields.kind or item.kind, fields.mode or item.mode
        item.title = one_line(fields.title) or item.title
        for name in ("note", "alternative"):
            if (text := getattr(fields, name)) is not None:
                setattr(item, name, one_line(text))
        is_route = item.kind == "travel" and not item.place and "→" in item.title
        if fields.place is not None or is_route:
            text = one_line(fields.place) or item.title * is_route
            route = text.replace("->", "→").split("→") if item.kind == "travel" else [text]
            *before, item.place = (name.strip() for name in route)
            item.origin, item.via = "".join(before[:1]), before[1:]
        self._set_times(item, fields, day)
        if fields.cost is not None:
            item.cost = values.read_money(fields.cost, trip.currency, trip.travellers)
            if any(map(str.isdigit, fields.cost)):  # words alone leave it unknown
                self.need("cost", fields.cost, item.cost, MONEY.fill(currency=trip.currency))
            item.prices, item.follows = [], False
            mark(item, "price", False)
        if fields.source is not None:  # a source that the run never read is no source
            sources = self._context.sources
            cited = [n for n, page in sources.items() if page.url == fields.source]
            numbers = cited or values.read_counts(fields.source)
            item.source = next((number for number in numbers if number in sources), None)
        hours, last = one_line(fields.hours), self.clock("last_entry", fields.last_entry)
        known = item.hours.notation if item.hours else "24/7"
        if (hours or last) and item.kind in ("sight", "meal"):
            notation = self.need("hours", hours, usable_notation(hours or known) or None, _HOURS)
            item.hours = Hours(
                notation=notation or "24/7", last_entry=last, by="model", is_exact=False
            )

    def _set_times(self, item: Item, fields: ItemFields, day: Day) -> None:
        start, end = (
            None if given is None else self.need(name, given, values.read_clock(given), CLOCK)
            for name, given in (("start", fields.start), ("end", fields.end))
        )
        length = timedelta(minutes=fields.minutes) if fields.minutes else item.end - item.start
        was = item.start, item.end
        item.start = item.start if start is None else day.midnight + start
        if end is not None:
            item.end = day.midnight + end
        elif fields.minutes or item.kind != "stay" or item.end <= item.start:
            item.end = item.start + length
        if item.end < item.start and (item.kind in ("travel", "stay") or not end):
            item.end += ONE_DAY
        if (item.start, item.end) != was:
            mark(item, "departure", False)
