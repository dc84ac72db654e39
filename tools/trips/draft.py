"""Turn a model's arguments into a trip, or say of each value why it cannot be read."""

import json
import re
from collections.abc import Mapping
from contextlib import suppress
from datetime import date, datetime, time, timedelta
from decimal import Decimal
from typing import Any

from language.phrase import Phrase
from tools.contract import ToolContext, ToolError
from tools.trips import values
from tools.trips.hours import given_hours
from tools.trips.party import as_needs
from tools.trips.trip import Day, Hours, Item, Kind, Trip
from tools.trips.words import reasons

MAX_DAYS, MAX_ITEMS, MAX_NEEDS = 31, 30, 12
EVENING, SMALL_HOURS = time(18), time(5)
ONE_DAY = timedelta(days=1)

_KINDS: dict[Kind, tuple[str, ...]] = {
    "travel": ("travel", "transport", "transportation", "transfer", "train", "flight", "交通"),
    "sight": ("sight", "sightseeing", "attraction", "activity", "visit", "景点", "游览"),
    "meal": ("meal", "food", "breakfast", "lunch", "dinner", "餐饮", "用餐"),
    "stay": ("stay", "hotel", "lodging", "accommodation", "住宿"),
}
# 至 and 到 are also parts of names, such as 周至县.
_ROUTE = re.compile(r"-+>|[→⇒➔➡—–]+| - | to |(?<=[一-鿿]{2})[-至到](?=[一-鿿]{2})")

_UNREADABLE = Phrase(
    en='{where}{field} "{value}" cannot be read; write {form}.',
    zh="{where}无法识别 {field}“{value}”，请写成{form}。",
)
_MISSING = Phrase(
    en="{where}{field} is missing; write {form}.", zh="{where}缺少 {field}，请写成{form}。"
)
_IN_DAY = Phrase(en="day {day}: ", zh="第{day}天：")
_IN_ITEM = Phrase(en="day {day}, item {item}: ", zh="第{day}天第{item}项：")
_TOP = Phrase.verbatim("")

_NAME = Phrase(en="a short name", zh="简短的名称")
_CLOCK = Phrase(en="one time as HH:MM, such as 09:30", zh=" 09:30 这样的时间")
_DATE = Phrase(en="a date as YYYY-MM-DD", zh=" YYYY-MM-DD 格式的日期")
_HOURS = Phrase(
    en="OpenStreetMap's notation, such as Tu-Su 09:00-17:00, or leave it out if unknown",
    zh=" OpenStreetMap 的格式，例如 Tu-Su 09:00-17:00；不知道就留空",
)
_KIND = Phrase(en="travel, sight, meal or stay", zh=" travel、sight、meal 或 stay")
_CURRENCY = Phrase(en="a code such as CNY or USD", zh=" CNY、USD 这样的货币代码")
_PARTY = Phrase(en="the number of people, such as 3", zh="人数，例如 3")
_NEEDS = Phrase(en="at most {most} needs", zh="最多 {most} 项").fill(most=MAX_NEEDS)
_MONEY = Phrase(
    en="one number in {currency} for the whole party, or leave it out if unknown",
    zh="以 {currency} 计的全员总额（一个数字），不知道就留空",
)
_DAYS = Phrase(
    en="a list of 1 to {most} objects, each with date and items",
    zh="含 1 到 {most} 天的列表，每天有 date 和 items",
).fill(most=MAX_DAYS)
_ITEMS = Phrase(
    en="a list of 1 to {most} objects, each with start, end, kind and title",
    zh="含 1 到 {most} 项的列表，每项有 start、end、kind 和 title",
).fill(most=MAX_ITEMS)

Fields = Mapping[str, Any]


def read_trip(arguments: Fields, context: ToolContext) -> Trip:
    """Raises a ToolError that names the unreadable values, so that one repair mends them all."""
    reader = DraftParser(context)
    trip = reader.trip(arguments)
    if trip is None or reader.faults:
        raise ToolError(reasons(reader.faults))
    return trip


def read_day(value: object, today: date) -> date:
    if day := values.read_when(value, today):
        return day
    raise ToolError(_fault(_TOP, "date", value, _DATE))


def optional_text(value: object) -> str:
    return "" if values.is_blank(value) else values.one_line(value)


def _fault(where: Phrase, field: str, value: object, form: Phrase) -> Phrase:
    written = values.one_line(value)[:40]
    phrase = _UNREADABLE if written else _MISSING
    return phrase.fill(where=where, field=field, value=written, form=form)


def read_list(value: object) -> list[str]:
    """Names, given as a list or as one text."""
    listed = value if isinstance(value, list) else re.split(r"[,;，；、\n]", str(value or ""))
    return list(dict.fromkeys(filter(None, map(optional_text, listed))))


def read_route(text: str) -> list[str]:
    return [part.strip() for part in _ROUTE.split(text)]


class DraftParser:
    """Collects in `faults` what it cannot read."""

    def __init__(self, context: ToolContext, currency: str = "", travellers: int = 1) -> None:
        self.context = context
        self.faults: list[Phrase] = []
        self.currency, self.travellers = currency, travellers

    def trip(self, given: Fields) -> Trip | None:
        if trip := self.heading(given):
            days = enumerate(self.objects(_TOP, given, "days", MAX_DAYS, _DAYS), 1)
            trip.days = [self.day(number, fields) for number, fields in days]
        return trip

    def heading(self, given: Fields) -> Trip | None:
        """A trip with no days yet."""
        title = optional_text(given["title"])
        currency = values.read_currency(given["currency"])
        travellers = values.read_travellers(given["travellers"])
        self.note(_TOP, given, "title", title or None, _NAME)
        self.note(_TOP, given, "currency", currency, _CURRENCY)
        self.note(_TOP, given, "travellers", travellers, _PARTY)
        if len(needs := read_list(given.get("needs"))) > MAX_NEEDS:
            self.note(_TOP, given, "needs", None, _NEEDS)
        if not currency or not travellers:
            return None  # no cost can be read without them
        self.currency, self.travellers = currency, travellers
        return Trip(
            title=title,
            currency=currency,
            travellers=travellers,
            budget=self.money(_TOP, given, "budget"),
            region=optional_text(given.get("region")),
            needs=as_needs(needs),
            days=[],
        )

    def day(self, number: int, given: Fields) -> Day:
        where = _IN_DAY.fill(day=number)
        written = values.read_date(given.get("date"), self.context.today)
        self.note(where, given, "date", written, _DATE)
        day = Day(date=written or self.context.today, items=[])
        for position, fields in enumerate(
            self.objects(where, given, "items", MAX_ITEMS, _ITEMS), 1
        ):
            if item := self.item(_IN_ITEM.fill(day=number, item=position), fields, day):
                day.items.append(item)
        return day

    def item(self, where: Phrase, given: Fields, day: Day) -> Item | None:
        start, end = values.read_clock(given.get("start")), values.read_clock(given.get("end"))
        word = values.one_line(given.get("kind")).lower()
        kind = next((kind for kind, words in _KINDS.items() if word in words), None)
        place = optional_text(given.get("place"))
        title = optional_text(given.get("title")) or place
        self.note(where, given, "start", start, _CLOCK)
        self.note(where, given, "end", end, _CLOCK)
        self.note(where, given, "kind", kind, _KIND)
        self.note(where, given, "title", title or None, _NAME)
        cost = self.money(where, given, "cost")
        if start is None or end is None or kind is None:
            return None
        midnight = datetime.combine(day.date, time())
        route = [place]
        if kind == "travel":
            route = read_route(title if not place and "→" in title else place)
        item = Item(
            start=midnight + start,
            end=midnight + end,
            kind=kind,
            title=title,
            origin=route[0] if len(route) > 1 else "",
            via=route[1:-1],
            place=route[-1],
            cost=cost,
            source=self.source(given.get("source")),
            note=optional_text(given.get("note")),
            alternative=optional_text(given.get("alternative")),
            hours=self.hours(where, given) if kind in ("sight", "meal") else None,
        )
        _carry_past_midnight(item, day)
        return item

    def hours(self, where: Phrase, given: Fields) -> Hours | None:
        text, last = optional_text(given.get("hours")), None
        if not values.is_blank(given.get("last_entry")):
            clock = values.read_clock(given["last_entry"])
            self.note(where, given, "last_entry", clock, _CLOCK)
            last = (datetime.min + clock).time() if clock else None
        if not (text or last):
            return None
        hours = given_hours(text, last)
        self.note(where, given, "hours", hours, _HOURS)
        return hours

    def money(self, where: Phrase, given: Fields, field: str) -> Decimal | None:
        if values.is_blank(given.get(field)):
            return None
        amount = values.read_money(given[field], self.currency, self.travellers)
        self.note(where, given, field, amount, _MONEY.fill(currency=self.currency))
        return amount

    def source(self, value: object) -> int | None:
        """A source that the run never read is no source."""
        for number, document in self.context.sources.items():
            if value == document.url:
                return number
        mark = re.match(r"(?:source|来源)?[\s\[【'#]*(\d+)", values.one_line(value).lower())
        return int(mark[1]) if mark and int(mark[1]) in self.context.sources else None

    def objects(
        self, where: Phrase, given: Fields, field: str, most: int, form: Phrase
    ) -> list[Fields]:
        value = given.get(field)
        if isinstance(value, str):  # small models quote nested JSON
            with suppress(ValueError, RecursionError):
                value = json.loads(value)
        listed: list[Any] = value if isinstance(value, list) else [value]
        if 0 < len(listed) <= most and all(isinstance(entry, dict) for entry in listed):
            return listed
        self.note(where, given, field, None, form)
        return []

    def note(self, where: Phrase, given: Fields, field: str, read: object, form: Phrase) -> None:
        """Record a fault if nothing was read."""
        if read is None:
            self.faults.append(_fault(where, field, given.get(field), form))


def _carry_past_midnight(item: Item, day: Day) -> None:
    """Journeys and stays may run past midnight, or follow the evening in the small hours."""
    overnight = item.kind in ("travel", "stay")
    after_evening = bool(day.items) and day.items[-1].end >= datetime.combine(day.date, EVENING)
    in_small_hours = item.start.date() == day.date and item.start.time() < SMALL_HOURS
    if overnight and in_small_hours and after_evening:
        item.start += ONE_DAY
    if item.end < item.start and (overnight or item.end.time() == time()):
        item.end += ONE_DAY
