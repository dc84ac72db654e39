"""Change a stored trip by operations. Whatever they do not name stays as it is, if it can."""

import re
from collections.abc import Callable
from datetime import datetime, time, timedelta

from language.phrase import Phrase
from tools.contract import ToolContext, ToolError
from tools.trips import values
from tools.trips.beds import beds_for, move_beds
from tools.trips.clock import Clock, is_timetabled, night_before, on_day
from tools.trips.draft import MAX_ITEMS, MAX_NEEDS, DraftParser, Fields, optional_text, read_day
from tools.trips.hours import look_up_hours
from tools.trips.layout import USUAL_VISIT, fill_from_sources, note_if_shortened
from tools.trips.mentions import folded
from tools.trips.nearest import nearest_schedule, timing_faults
from tools.trips.party import as_needs
from tools.trips.router import Roads
from tools.trips.trip import Day, Item, Trip, instant
from tools.trips.versions import next_number
from tools.trips.words import joined, reasons
from tools.trips.zones import set_zones

OPERATIONS = (
    "replace",
    "move",
    "add",
    "remove",
    "set_budget",
    "set_date",
    "add_need",
    "remove_need",
    "fit",
)
MAX_CHANGES = 40

_DETAILS = ("cost", "source", "note", "alternative", "hours")
_USUAL_TIMES = {
    "sight": ("10:00", USUAL_VISIT),
    "meal": ("12:00", timedelta(hours=1)),
    "travel": ("09:00", timedelta(hours=1)),
    "stay": ("21:00", timedelta(hours=10)),
}

_IN_CHANGE = Phrase(en="change {number}: ", zh="第{number}项改动：")
_CHANGES = Phrase(
    en="a list of 1 to {most} objects, each with an op", zh="含 1 到 {most} 项的列表，每项有 op"
).fill(most=MAX_CHANGES)
_OPERATION = Phrase(en="one of {names}", zh="以下之一：{names}").fill(names=", ".join(OPERATIONS))
_DAY = Phrase(en="a day's number, from 1 to {last}", zh=" 1 到 {last} 之间的天数")
_ITEM = Phrase(en="the number of one item: {items}", zh="其中一项的编号：{items}")
_CLOCK = Phrase(en="one time as HH:MM", zh=" HH:MM 格式的时间")
_BUDGET = Phrase(en='the amount, or "none"', zh="金额，或 none")
_NEED = Phrase(en="one of the party's needs", zh="同行人的一项需要")
_WHERE_TO = Phrase(en="the day or the start time to move it to", zh="要改到的那一天或开始时间")
_FULL = Phrase(
    en="Day {day} would have more than {most} items. Remove some first.",
    zh="第{day}天会超过 {most} 项，请先去掉一些。",
)
_EMPTY = Phrase(
    en="That would leave nothing of the trip. Ask for a new one instead.",
    zh="这样行程就什么都不剩了。请重新做一份行程。",
)


class Editor:
    """`apply` makes the changes. Once the new places are located, `settle` gives them times."""

    def __init__(self, trip: Trip, context: ToolContext) -> None:
        self.trip, self._context = trip, context
        self._settled = [item.model_copy() for item in trip.items]
        self._beds = self._wished_beds(set())
        self._reader = DraftParser(context, trip.currency, trip.travellers)
        self._where = Phrase.verbatim("")
        self._next = next_number(trip)
        self._pinned: set[int] = set()  # items with a time that was asked for
        self._unplaced: set[int] = set()  # with a day, but no time yet
        self._fresh: set[int] = set()  # sights that the sources have yet to be read for
        self._untimed: set[int] = set()  # and those of them whose length was not given
        self._touched: set[int] = set()
        self._fits = False

    def apply(self, changes: object) -> None:
        """Raises a ToolError that names all that cannot be read, and then nothing is stored."""
        listed = self._reader.objects(
            self._where, {"changes": changes}, "changes", MAX_CHANGES, _CHANGES
        )
        for number, change in enumerate(listed, 1):
            self._where = _IN_CHANGE.fill(number=number)
            given = {name: value for name, value in change.items() if value not in (None, "")}
            name = values.one_line(given.get("op")).lower().replace(" ", "_")
            if name in OPERATIONS:
                operation: Callable[[Fields], None] = getattr(self, f"_{name}")
                operation(given)
            else:
                self._fault(given, "op", _OPERATION)
        days = enumerate(self.trip.days, 1)
        faults = [
            _FULL.fill(day=n, most=MAX_ITEMS) for n, day in days if len(day.items) > MAX_ITEMS
        ]
        if faults := [*self._reader.faults, *faults, *[_EMPTY] * (not self.trip.items)]:
            raise ToolError(reasons(faults))

    def settle(self, roads: Roads) -> None:
        """Move other items only as far as a change needs. The checks report what will not fit."""
        trip = self.trip
        for sight in (item for item in trip.items if item.number in self._fresh):
            length = fill_from_sources(sight, trip, self._context)
            if length and sight.number in self._untimed:
                sight.end = sight.start + length
            elif length:
                note_if_shortened(sight, length, self._context)
        look_up_hours(trip, self._context)
        beds = self._wished_beds(self._unplaced)
        moved = list(move_beds(trip, self._beds, beds, self._context))
        clock = self._clock(roads)
        for index, day in enumerate(trip.days):
            new = [item for item in day.items if item.number in self._unplaced]
            day.items = [item for item in day.items if item not in new]
            for item in new:
                fit = clock.insert(day, day.items, night_before(trip, index), item)
                day.items = fit.items if fit else self._forced_in(item, index, roads)
        set_zones(trip)
        faulty = {fault.day - 1 for fault in timing_faults(trip, roads)}
        for index, day in enumerate(trip.days):
            is_touched = index in faulty and self._touched & {item.number for item in day.items}
            if (is_touched or index in moved or index - 1 in moved) and (
                fit := clock.fit(day, day.items, night_before(trip, index))
            ):
                day.items = fit.items
        if self._fits and (nearest := nearest_schedule(trip, roads)):
            trip.days = nearest.days

    def _clock(self, roads: Roads) -> Clock:
        clock = Clock(self.trip, roads, self._settled)
        clock.pinned, clock.loose = self._pinned, self._unplaced
        return clock

    def _wished_beds(self, unplaced: set[int]) -> list[str]:
        """A sight with no time yet decides a night only where it is its day's only one."""
        days = ([item for item in day.items if item.kind == "sight"] for day in self.trip.days)
        timed = [[s for s in sights if s.number not in unplaced] or sights for sights in days]
        return beds_for(timed, self.trip)

    def _forced_in(self, item: Item, index: int, roads: Roads) -> list[Item]:
        """A place that is shut still gets a free slot, so that its hours are the one problem."""
        day, before = self.trip.days[index], night_before(self.trip, index)
        always_open = item.model_copy(update={"opening": []})
        if not (fit := self._clock(roads).insert(day, day.items, before, always_open)):
            return _in_order([*day.items, item])
        next(own for own in fit.items if own.number == item.number).opening = item.opening
        return fit.items

    def _replace(self, given: Fields) -> None:
        if not (found := self._find(given)):
            return
        day, old = found
        title, place = (optional_text(given.get(name)) for name in ("title", "place"))
        kept = {"kind": old.kind, "title": old.title, "place": " → ".join(old.places)}
        is_its_place = old.kind == "sight" or (old.place == old.title and old.kind != "travel")
        if is_its_place and place:
            kept["title"] = place
        elif is_its_place and title not in ("", old.title):
            kept["place"] = title
        if not (new := self._read({**kept, **given}, day, old)):
            return
        if title in ("", old.title) and new.places == old.places:
            new = _in_other_details(old, new, given)
        elif new.kind == "sight":
            self._fresh.add(old.number)
        new.number, new.uid, new.sequence = old.number, old.uid, old.sequence
        day.items[day.items.index(old)] = new
        self._lead_to(day, old, new)
        self._touch(new, given)
        if "start" in given:
            day.items = _in_order(day.items)

    def _move(self, given: Fields) -> None:
        found = self._find(given, by_day=False)
        if not given.keys() & {"day", "start", "end"}:
            return self._fault(given, "day", _WHERE_TO)
        if not found or not (goal := self._day(given) if "day" in given else found[0]):
            return None
        day, old = found
        times = {name: given[name] for name in ("start", "end") if name in given}
        if not (timed := self._read({"kind": old.kind, "title": old.title, **times}, goal, old)):
            return None
        found_still = [doubt for doubt in old.found if doubt != "departure" or "start" not in given]
        new = old.model_copy(update={"start": timed.start, "end": timed.end, "found": found_still})
        day.items.remove(old)
        return self._put(goal, new, given)

    def _add(self, given: Fields) -> None:
        name = folded(optional_text(given.get("title")) or optional_text(given.get("place")))
        is_sight = values.one_line(given.get("kind", "sight")) == "sight"
        twins = (i for i in self.trip.items if i.kind == "sight" and folded(i.title) == name)
        if is_sight and "day" in given and (twin := next(twins, None)):
            self._move({**given, "item": twin.number})
            details = {name: given[name] for name in _DETAILS if name in given}
            return self._replace(details | {"item": twin.number}) if details else None
        usual = {"kind": "sight", "place": given.get("title") if is_sight else ""}
        day = self._day(given)
        if not day or not (new := self._read({**usual, **given}, day, None)):
            return None
        new.number, self._next = self._next, self._next + 1
        if new.kind == "sight":
            self._fresh.add(new.number)
            self._untimed |= set() if "end" in given else {new.number}
        return self._put(day, new, given)

    def _remove(self, given: Fields) -> None:
        if found := self._find(given):
            found[0].items.remove(found[1])

    def _set_budget(self, given: Fields) -> None:
        amount = {"value": given.get("value", given.get("budget", given.get("cost")))}
        if amount["value"] is None:
            self._fault(amount, "value", _BUDGET)
        self.trip.budget = self._reader.money(self._where, amount, "value")

    def _set_date(self, given: Fields) -> None:
        shift = read_day(given.get("value"), self._context.today) - self.trip.days[0].date
        for day in self.trip.days:
            day.date += shift
        for item in (*self.trip.items, *self._settled):
            item.start, item.end = item.start + shift, item.end + shift

    def _add_need(self, given: Fields) -> None:
        trip, text = self.trip, optional_text(given.get("value"))
        if not text or len(trip.needs) >= MAX_NEEDS:
            return self._fault(given, "value", _NEED)
        trip.needs = list(dict.fromkeys([*trip.needs, *as_needs([text])]))
        trip.waived = [need for need in trip.waived if need not in trip.needs]
        return None

    def _remove_need(self, given: Fields) -> None:
        trip, text = self.trip, optional_text(given.get("value"))
        gone = [
            n
            for n in trip.needs
            if n in as_needs([text]) or folded(text) in (folded(n.en), folded(n.zh))
        ]
        if not gone:
            self._fault(given, "value", _NEED)
        trip.needs = [need for need in trip.needs if need not in gone]
        trip.waived += gone

    def _fit(self, given: Fields) -> None:
        self._fits = True

    def _read(self, given: Fields, day: Day, old: Item | None) -> Item | None:
        """Without an end it keeps its length, and without a start its time."""
        start, length = _USUAL_TIMES.get(str(given.get("kind")), _USUAL_TIMES["sight"])
        if old:
            start, length = f"{old.start:%H:%M}", old.end - old.start
        elif re.search("晚[餐饭]|dinner|supper", str(given.get("title")), re.IGNORECASE):
            start = "18:00"
        elif re.search("早[餐饭茶]|breakfast", str(given.get("title")), re.IGNORECASE):
            start = "08:00"
        if (clock := values.read_clock(given.get("start", start))) is None:
            self._fault(given, "start", _CLOCK)
            return None
        end = datetime.combine(day.date, time()) + clock + length
        if old and old.kind == "stay" and old.end.date() > old.start.date():
            end = old.end  # a later night is no later morning
        fields = {"start": start, "end": f"{end:%H:%M}", **given}
        return self._reader.item(self._where, fields, Day(date=day.date, items=[]))

    def _put(self, day: Day, item: Item, given: Fields) -> None:
        item = on_day(item, day)
        day.items = _in_order([*day.items, item])
        self._touch(item, given)
        if "start" not in given and item.kind != "stay" and not is_timetabled(item):
            self._unplaced.add(item.number)

    def _touch(self, item: Item, given: Fields) -> None:
        self._touched.add(item.number)
        if "start" in given:
            self._pinned.add(item.number)

    def _lead_to(self, day: Day, old: Item, new: Item) -> None:
        """Drives to and from a sight follow it to its new place."""
        if old.kind != "sight" or not new.place or old.place in ("", new.place):
            return
        if any(item.kind == "sight" and item.place == old.place for item in day.items):
            return
        for item in day.items:
            if (
                old.place in item.places
                and item.kind in ("travel", "meal")
                and not is_timetabled(item)
            ):
                item.title = item.title.replace(old.place, new.place)
                item.origin, item.place = (
                    new.place if n == old.place else n for n in (item.origin, item.place)
                )
                item.found = []

    def _day(self, given: Fields) -> Day | None:
        days, text = self.trip.days, values.one_line(given.get("day")).lower()
        number = re.fullmatch(r"(?:day |第)?(\d{1,2})(?:\.0)?天?", text)
        if number and 0 < int(number[1]) <= len(days):
            return days[int(number[1]) - 1]
        written = values.read_date(text, self._context.today)
        if not (day := next((day for day in days if day.date == written), None)):
            self._fault(given, "day", _DAY.fill(last=len(days)))
        return day

    def _find(self, given: Fields, by_day: bool = True) -> tuple[Day, Item] | None:
        """By its number, or by a name that only one item has."""
        text = folded(values.one_line(given.get("item")))
        every = [(day, item) for day in self.trip.days for item in day.items]
        if number := re.match(r"#(\d+)|(\d+)(?:\.0)?$", text):
            found = [pair for pair in every if pair[1].number == int(number[1] or number[2])]
        else:
            found = [p for p in every if text and text in folded(f"{p[1].title} {p[1].place}")]
            if len(found) > 1 and by_day and "day" in given:
                day = self._day(given)
                found = [pair for pair in found if pair[0] is day]
            found = [pair for pair in found if folded(pair[1].title) == text] or found
            found = [pair for pair in found if pair[1].kind == "sight"] or found
        if len(found) == 1:
            return found[0]
        items = joined(f"#{item.number} {item.title}" for _, item in found or every)
        self._fault(given, "item", _ITEM.fill(items=items))
        return None

    def _fault(self, given: Fields, field: str, form: Phrase) -> None:
        self._reader.note(self._where, given, field, None, form)


def _in_other_details(old: Item, new: Item, given: Fields) -> Item:
    """The same thing keeps whatever is not named, but is no longer found where that differs."""
    named = [name for name in _DETAILS if name in given]
    item = old.model_copy(update={n: getattr(new, n) for n in ("start", "end", "kind", *named)})
    if "last_entry" in given and "hours" not in given:
        last_entry = {"last_entry": new.hours and new.hours.last_entry}
        item.hours = old.hours.model_copy(update=last_entry) if old.hours else new.hours
    stale = {"price": item.cost != old.cost, "departure": item.start != old.start}
    item.found = [doubt for doubt in old.found if not stale[doubt] and item.source == old.source]
    return item


def _in_order(items: list[Item]) -> list[Item]:
    """By the clock, unless a flight has set the clocks back."""
    if any(item.start_zone != item.end_zone for item in items):
        zone = next(item.end_zone for item in reversed(items) if item.end_zone)
        return sorted(items, key=lambda item: instant(item.start, item.start_zone or zone))
    return sorted(items, key=lambda item: item.start)
