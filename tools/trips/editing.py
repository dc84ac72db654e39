"""Applies changes to a trip. `apply` makes them, and `settle` finds times once roads are known."""

from collections.abc import Sequence
from datetime import date
from typing import NamedTuple

from language.phrase import Phrase
from tools.contract import ToolContext, ToolError
from tools.trips import party, values
from tools.trips.costs import change_party
from tools.trips.draft import MONEY, NAME, Drafter, read_objects
from tools.trips.hours import look_up_hours
from tools.trips.legs import settle_modes
from tools.trips.placing import Placer, give_facts, shifted, visit_length
from tools.trips.scheduler import DaySchedule, is_timetabled
from tools.trips.trip import (
    MAX_DAYS,
    MAX_ITEMS,
    MAX_NEEDS,
    MAX_TRAVELLERS,
    ONE_DAY,
    Change,
    Day,
    Item,
    Person,
    Trip,
)
from tools.trips.values import folded, one_line
from tools.trips.words import joined
from tools.trips.zones import set_zones

_USUAL = {"meal": ("12:00", 60), "rest": ("13:00", 60), "stay": ("20:30", 720)}  # from, minutes

_WHICH_ITEM = Phrase(
    en='{where}"{item}" is not one item of the trip. Give its number: {items}.',
    zh="{where}“{item}”对应不到行程里的某一项，请给出编号：{items}。",
)
_IN_CHANGE = Phrase(en="change {number}: ", zh="第{number}项改动：")
_WHERE_TO = Phrase(en="the day or the start time", zh="要移到的日期或开始时间")
_NO_SUCH_NEED = Phrase(en='"{need}" is not among the needs.', zh="同行情况里没有“{need}”。")
_TOO_BIG = Phrase(
    en="A trip has 1 to {days} days, each of at most {items} items, at least one item, "
    "and at most {needs} needs.",
    zh="行程须有 1 到 {days} 天，每天最多 {items} 项，总共至少一项；同行情况最多 {needs} 条。",
).fill(days=MAX_DAYS, items=MAX_ITEMS, needs=MAX_NEEDS)


class _Wish(NamedTuple):
    """What the changes ask of an item that needs a place in its day."""

    is_timed: bool = False  # it must start when it says
    may_be_cut: bool = False
    is_unmeasured: bool = False  # it takes as long as the sources suggest


class Editor:
    def __init__(self, trip: Trip, context: ToolContext) -> None:
        self._trip, self._read = trip, Drafter(context)
        self._placer = Placer(trip, context.language)
        self._wishes: dict[int, _Wish] = {}  # by the item's number
        self._bare: list[Day] = []  # that may lack their meals or their night
        self._fits = self._rests = False
        self._demands = _demands(trip)
        self._new: set[int] = set()  # the numbers of visits that have no facts yet
        trip.party = trip.party or [Person()] * trip.travellers  # as older trips were stored
        settle_modes(trip)
        self._before = _agendas(trip)

    @property
    def new_sights(self) -> list[Item]:
        return [item for item in self._trip.items if item.number in self._new]

    def apply(self, changes: Sequence[Change]) -> None:
        """Raises a ToolError if any cannot be read."""
        trip = self._trip
        for number, change in enumerate(changes, 1):
            self._read.where = _IN_CHANGE.fill(number=number)
            getattr(self, f"_{change.op}")(change)
            self._read.finish()
        sizes = [len(day.items) for day in trip.days]
        if not 0 < max(sizes) <= MAX_ITEMS or len(sizes) > MAX_DAYS or len(trip.needs) > MAX_NEEDS:
            raise ToolError(_TOO_BIG)

    def settle(self) -> list[Phrase]:
        """Find times for what changed, and return what collides where none could be found."""
        trip, placer, collisions = self._trip, self._placer, list[Phrase | None]()
        for item in self.new_sights:
            give_facts(item, trip)
        for item in trip.items:
            look_up_hours(item, trip)
        set_zones(trip)
        waiting = [(n - 1, item) for n, _, item in trip.entries() if item.number in self._wishes]
        for day in trip.days:
            day.items = [item for item in day.items if item.number not in self._wishes]
        placer.lodge(waiting)
        for index, agenda in enumerate(_agendas(trip)):
            if not (agenda in self._before or index in dict(waiting) or placer.retime(index)):
                collisions.append(DaySchedule(trip, index).collision())
        bare = [index for index, day in enumerate(trip.days) if day in self._bare]
        for index in bare:
            placer.furnish(index)
        collisions += [self._grant(item, index) for index, item in waiting]
        for index, day in enumerate(trip.days):
            if self._rests and party.naps(trip):
                placer.add_rest(index)
            for spare in trip.reserve if index in bare and not day.sights else []:
                if not spare.is_ruled_out:
                    placer.add_sight(spare, [index])
        if self._fits:
            placer.fit()
        if trip.is_laid_out and _demands(trip) != self._demands:
            placer.explain_omissions()
        return [] if self._fits else list(dict.fromkeys(filter(None, collisions)))

    def _grant(self, item: Item, index: int) -> Phrase | None:
        day, wish, is_fixed = self._trip.days[index], self._wishes[item.number], item.fixed
        if wish.is_unmeasured:
            item.end = item.start + visit_length(self._trip.facts_of(item))
        if item.kind == "sight" and wish.may_be_cut:
            item = self._placer.wished(item, day)
        item.fixed = wish.is_timed
        is_placed = self._placer.place(item, index, wish.may_be_cut)
        collision = None if is_placed else self._placer.force(item, index)
        next(placed for placed in day.items if placed.number == item.number).fixed = is_fixed
        return collision

    def _find(self, change: Change) -> tuple[Day, Item]:
        """By its number, or by its name or a part of it."""
        entries, wanted = list(self._trip.entries()), folded(change.item)
        number = wanted.removeprefix("#").partition(" ")[0] if wanted[:1] == "#" else wanted
        named = [e for e in entries if wanted and wanted in folded(f"{e[2].title} {e[2].place}")]
        for found in (
            [(day, item) for _, day, item in entries if str(item.number) == number],
            [(day, item) for _, day, item in named if folded(item.title) == wanted],
            [(day, item) for _, day, item in named],
            [(day, item) for _, day, item in named if item.kind == "sight"],
            [(day, item) for n, day, item in named if n == change.day],
        ):
            if len(found) == 1:
                return found[0]
        items = joined(f"#{item.number} {item.title}" for *_, item in named or entries)
        about = {"where": self._read.where, "item": one_line(change.item), "items": items}
        raise ToolError(_WHICH_ITEM.fill(**about))

    def _day(self, given: object, field: str = "day") -> Day:
        day = self._trip.days[self._read.count(field, given, len(self._trip.days)) - 1]
        self._read.finish()
        return day

    def _visit_anew(self, visit: Item) -> None:
        """A sight that was read about keeps its facts, however its name is typed."""
        known = {folded(name): name for name in self._trip.sights}
        visit.place = known.get(folded(name := visit.place or visit.title), name)
        self._new.add(visit.number)

    def _add(self, change: Change) -> None:
        trip, day = self._trip, self._day(change.day)
        start, minutes = _USUAL.get(change.kind or "", ("09:30", 90))
        has_lunch = any(i.kind == "meal" and 11 <= i.start.hour < 15 for i in day.items)
        start = "18:00" if change.kind == "meal" and has_lunch else start
        usual = {"start": change.start or start, "minutes": change.minutes or minutes}
        item = self._read.new_item(change.model_copy(update=usual), day, trip)
        item.number, item.fixed = next(self._placer.numbers), bool(change.start)
        is_unmeasured = item.kind == "sight" and not (change.end or change.minutes)
        may_be_cut = is_unmeasured and not item.fixed
        self._wishes[item.number] = _Wish(item.fixed, may_be_cut, is_unmeasured)
        if item.kind == "sight":
            self._visit_anew(item)
        day.items.append(item)

    def _remove(self, change: Change) -> None:
        day, item = self._find(change)
        self._rule_out(item)
        self._placer.take_out(item, day)

    def _rule_out(self, item: Item) -> None:
        if item.kind == "sight":
            self._trip.facts_of(item).is_ruled_out = True

    def _replace(self, change: Change) -> None:
        trip, is_measured = self._trip, bool(change.end or change.minutes)
        day, item = self._find(change)
        if change.day and (goal := self._day(change.day)) is not day:
            self._placer.take_out(item, day)
            day, item = goal, shifted(item, goal.date - day.date)
            day.items.append(item)
            self._wishes[item.number] = _Wish(is_timed=item.fixed)
        old = item.place
        is_renamed = change.title not in (None, item.title)
        is_own_name = item.kind == "sight" or item.follows or old == item.title
        place = change.place or (change.title if is_renamed and is_own_name else None)
        if is_new := place not in (None, old) and change.place != old:
            self._rule_out(item)
            item.cost, item.source, item.hours, item.follows = None, None, None, False
            item.prices, item.found, item.opening, item.tips = [], [], [], []
            item.note, item.alternative, item.is_outdoor = "", "", None
            item.title = one_line(place) if item.kind == "sight" else item.title
        self._read.fill_in(item, change.model_copy(update={"place": place}), day, trip)
        if is_new and item.kind == "sight":
            self._visit_anew(item)
            self._placer.reroute(day, old, item.place)
            if trip.is_laid_out and not (is_measured or item.fixed):
                self._wishes[item.number] = _Wish(may_be_cut=True, is_unmeasured=True)
        if change.start:
            item.fixed, self._wishes[item.number] = True, _Wish(is_timed=True)

    def _move(self, change: Change) -> None:
        self._read.need("day / start", "", change.day or change.start, _WHERE_TO)
        self._replace(change.model_copy(update={"title": None, "place": None}))

    def _fix(self, change: Change) -> None:
        self._find(change)[1].fixed = change.op == "fix"

    _unfix = _fix

    def _fit(self, _: Change) -> None:
        self._fits = True

    def _swap_days(self, change: Change) -> None:
        """Trains and nights keep their dates. Beside a train, only the sights can change days."""
        trip, days = self._trip, (self._day(change.day), self._day(change.value, "value"))
        if days[0] is days[1]:
            return
        has_train = any(is_timetabled(item, trip) for day in days for item in day.items)
        is_whole = not (trip.is_laid_out or has_train)
        moving = [[i for i in d.items if i.kind != "stay"] if is_whole else d.sights for d in days]
        for day, items in zip(days, moving, strict=True):
            if is_whole:
                day.items = [item for item in day.items if item.kind == "stay"]
                continue
            for sight in items:
                self._placer.take_out(sight, day)
            self._wishes |= {i.number: _Wish(i.fixed, may_be_cut=not i.fixed) for i in items}
        for day, other, items in zip(days, days[::-1], moving[::-1], strict=True):
            coming = (shifted(item, day.date - other.date) for item in items)
            day.items = sorted([*day.items, *coming], key=lambda item: item.start)

    def _add_day(self, change: Change) -> None:
        """By default it comes before the last, so that the way home stays as it is."""
        trip = self._trip
        number = self._read.count("day", change.day or max(2, len(trip.days)), len(trip.days) + 1)
        first = trip.days[0].date
        trip.days.insert(number - 1, day := Day(date=first, items=[]))
        self._redate(first)
        self._bare += trip.days[max(0, number - 2) : number]
        if number == 1 or day is trip.days[-1]:
            other = trip.days[1 if number == 1 else -2]
            self._hand_over(other, day, 0 if number == 1 else -1)
        night = trip.days[min(number, len(trip.days) - 1) - 1]  # the one that has no bed yet
        stays = [
            (night.date - d.date, item) for _, d, item in trip.entries() if item.kind == "stay"
        ]
        if stays:
            by, nearest = min(stays, key=lambda entry: abs(entry[0]))
            stay = shifted(nearest, by)
            stay.number, stay.uid, stay.sequence = next(self._placer.numbers), "", 0
            night.items.append(stay)

    def _remove_day(self, change: Change) -> None:
        trip, day = self._trip, self._day(change.day)
        if len(trip.days) == 1:
            raise ToolError(_TOO_BIG)
        first, is_first, is_last = trip.days[0].date, day is trip.days[0], day is trip.days[-1]
        trip.days = [other for other in trip.days if other is not day]
        if is_last:  # its eve needs no bed, nor a dinner that was planned around it
            eve = trip.days[-1]
            dinners = [i for i in eve.items if i.kind == "meal" and i.start.hour >= 16]
            spare = [dinner for dinner in dinners if trip.is_laid_out and not dinner.fixed]
            eve.items = [item for item in eve.items if item.kind != "stay" and item not in spare]
        if is_first or is_last:
            self._hand_over(day, trip.days[0 if is_first else -1], 0 if is_first else -1)
        self._redate(first)

    def _hand_over(self, old: Day, new: Day, end: int) -> None:
        """The way out (0) or home (-1) goes to the day that is now the first or last."""
        journeys = [item for item in old.items if is_timetabled(item, self._trip)]
        if not journeys or journeys[end] is not old.items[end]:
            return
        journey = shifted(old.items.pop(end), new.date - old.date)
        # A meal or rest that the journey now runs over goes, but a sight may yet be moved.
        over = [i for i in new.items if (i.end > journey.start if end else i.start < journey.end)]
        clear = [i for i in new.items if i.fixed or i.kind not in ("meal", "rest") or i not in over]
        new.items = [*clear, journey] if end else [journey, *clear]

    def _redate(self, first: date) -> None:
        for number, day in enumerate(self._trip.days):
            by = first + number * ONE_DAY - day.date
            day.date, day.items = day.date + by, [shifted(item, by) for item in day.items]

    def _set_date(self, change: Change) -> None:
        by = self._read.day(change.value) - self._trip.days[0].date
        self._trip.is_dated = True
        for day in self._trip.days:  # not by `_redate`, as a day may be lost in the air
            day.date, day.items = day.date + by, [shifted(item, by) for item in day.items]

    def _set_budget(self, change: Change) -> None:
        given, form = change.value or change.cost, MONEY.fill(currency=self._trip.currency)
        self._read.need("value", "", given, form)
        self._trip.budget = self._read.money("value", given, self._trip)

    def _set_travellers(self, change: Change) -> None:
        """`value` is how many go, or their ages. `party` is all of them, or those who join."""
        trip, people, counts = self._trip, change.party, values.read_counts(change.value)
        if "{" in change.value:
            people = read_objects(Person, "value", change.value, MAX_TRAVELLERS)
        elif not people and len(counts) > 1 and not any(map(str.isalpha, change.value)):
            people = read_objects(Person, "value", [{"age": n} for n in counts], MAX_TRAVELLERS)
        elif not people or len(counts) == 1:
            number = self._read.count("value", change.value, MAX_TRAVELLERS)
            named = {folded(one.label) for one in people} - {""}  # these are not counted twice
            others = sorted(trip.party, key=lambda one: folded(one.label) in named)
            people = [*[*others, *[Person()] * number][: max(0, number - len(people))], *people]
        change_party(trip, people)
        self._rests = True

    def _add_need(self, change: Change) -> None:
        trip = self._trip
        needs = party.as_needs(values.read_names(change.value))
        self._read.need("value", "", needs or None, NAME)
        trip.needs = list(dict.fromkeys([*trip.needs, *needs]))
        trip.waived = [need for need in trip.waived if need not in needs]
        self._rests = True

    def _remove_need(self, change: Change) -> None:
        trip = self._trip
        [need] = party.as_needs([one_line(change.value)])
        if need not in trip.needs and not (need == party.NAP and party.naps(trip)):
            raise ToolError(_NO_SUCH_NEED.fill(need=need))
        trip.needs, trip.waived = [n for n in trip.needs if n != need], [*trip.waived, need]


def _demands(trip: Trip) -> tuple[object, ...]:
    """What a sight may have been left out for."""
    return trip.budget, trip.days[0].date, trip.needs


def _agendas(trip: Trip) -> list[list[object]]:
    """For each day, all that its times depend on. One that no change touched is left as it is."""
    days = ([*trip.night_before(index), *day.items] for index, day in enumerate(trip.days))
    return [[(i.start, i.end, i.kind, i.mode, i.places, i.hours) for i in items] for items in days]
