"""Finds each item a day and a time, with the meals, rests and nights that go around it."""

from collections.abc import Iterable, Sequence
from datetime import datetime, timedelta
from decimal import Decimal
from itertools import count, product

from language.phrase import Language, Phrase
from tools.trips import costs, party
from tools.trips.checks import timing_faults
from tools.trips.hours import allowed_windows, look_up_hours
from tools.trips.legs import way_between
from tools.trips.scheduler import DaySchedule, is_timetabled
from tools.trips.trip import HOUR, MINUTE, ONE_DAY, Day, Item, Kind, Sight, Trip
from tools.trips.zones import zone_of

NEAR_KM = 30  # the hotel changes only if the next day's main sight is farther
USUAL_VISIT, LONGEST_VISIT = 90, 300  # minutes; a longer one would leave no time for lunch

_LUNCH, _DINNER = Phrase(en="Lunch", zh="午餐"), Phrase(en="Dinner", zh="晚餐")
_NAP, _REST = Phrase(en="Nap", zh="午睡"), Phrase(en="Rest", zh="休息")
_STAY_IN = Phrase(en="Stay in {place}", zh="住在{place}")
_STAY_NEAR = Phrase(en="Stay near {place}", zh="住在{place}附近")
_CLOSED = Phrase(en="{name}: closed on these dates.", zh="{name}：这几天不开放。")
_TOO_DEAR = Phrase(en="{name}: it would break the budget.", zh="{name}：加上会超出预算。")
_NO_TIME = Phrase(en="{name}: too far, or no time for it.", zh="{name}：路远或时间不够。")
_FITS = Phrase(
    en="{name}: it would fit now. Ask to have it added.",
    zh="{name}：现在排得下了，想去可以让我加上。",
)
_STEPS = Phrase(en="{name}: not for a wheelchair. “{said}”", zh="{name}：轮椅不便。“{said}”")


def shifted(item: Item, by: timedelta) -> Item:
    return item.model_copy(update={"start": item.start + by, "end": item.end + by})


def give_facts(item: Item, trip: Trip) -> None:
    """Hold a visit to what was read of its sight. A cost that someone gave it stays."""
    if item.kind == "sight" and (sight := trip.sights.get(trip.name_of(item))):
        item.opening = list(sight.opening)
        item.prices = sight.prices if item.cost is None or item.prices else []
        item.tips, item.is_outdoor = sight.tips, sight.is_outdoor


def visit_length(sight: Sight) -> timedelta:
    return min(sight.minutes or USUAL_VISIT, LONGEST_VISIT) * MINUTE


class Placer:
    """Never changes an item that is in the trip, so that keeping the days' lists is an undo."""

    def __init__(self, trip: Trip, language: Language) -> None:
        self.trip, self._language = trip, language
        self.numbers = count(trip.next_number)

    def new_item(self, kind: Kind, title: str, day: Day, hour: float, length: timedelta) -> Item:
        start, number = day.midnight + hour * HOUR, next(self.numbers)
        item = Item(kind=kind, title=title, start=start, end=start + length, number=number)
        return self._localised(item, day)

    def retime(self, index: int) -> bool:
        """Find the day new times or, failing that, another position for one of its sights."""
        if DaySchedule(self.trip, index).apply():
            return True
        day, items = self.trip.days[index], self.trip.days[index].items
        for sight in day.sights:
            day.items = [item for item in items if item is not sight]
            if self.place(sight, index):
                return True
        day.items = items
        return False

    def add_sight(self, sight: Sight, days: Iterable[int]) -> Phrase | None:
        """Put a sight that was read about in the best of those days, or say why it cannot go."""
        trip, name, saved = self.trip, sight.name, [day.items for day in self.trip.days]
        visit = self.new_item("sight", name, trip.days[0], 9, visit_length(sight))
        visit.place = name
        give_facts(visit, trip)
        look_up_hours(visit, trip)
        if party.WHEELCHAIR in trip.needs and sight.steps:
            return _STEPS.fill(name=name, said=sight.steps.text)
        if not any(allowed_windows(visit, day) for day in trip.days):
            return _CLOSED.fill(name=name)
        if not self._place_on_best_day(visit, days):
            return _NO_TIME.fill(name=name)
        if trip.budget is not None and visit.prices:
            costs.sum_up(trip)
            is_paid = any(item.cost for item in trip.items if item.number == visit.number)
            if is_paid and trip.total > trip.budget:
                self._restore(saved)
                return _TOO_DEAR.fill(name=name)
        return None

    def explain_omissions(self) -> None:
        """Find out again why each sight is left out, as the reason may no longer hold."""
        trip, saved = self.trip, [day.items for day in self.trip.days]
        for sight in trip.reserve:
            if sight.name in trip.omitted and not sight.is_ruled_out:
                why = self.add_sight(sight, range(len(trip.days)))
                trip.omitted[sight.name] = why or _FITS.fill(name=sight.name)
                self._restore(saved)

    def place(self, item: Item, index: int, cut: bool = False, keeps_pace: bool = False) -> bool:
        """Put the item in that day, moving the rest as little as can be. False if it cannot go."""
        trip, saved = self.trip, [day.items for day in self.trip.days]
        item = self._localised(item.model_copy(), trip.days[index])
        days = sorted({index, *self.lodge([(index, item)])})
        most = party.pace_of(trip).road_minutes
        for n in days:
            plan = DaySchedule(trip, n, item if n == index else None, cut)
            if keeps_pace:
                plan.keep_evening_short()
            if not plan.apply() or (keeps_pace and plan.road_minutes() > most):
                self._restore(saved)
                return False
        return True

    def force(self, item: Item, index: int) -> Phrase | None:
        """Put the item where it was asked for, though it does not fit, and say what collides."""
        day = self.trip.days[index]
        self.lodge([(index, self._localised(item, day))])
        plan = DaySchedule(self.trip, index, item)
        is_shut = not (item.fixed or allowed_windows(item, day))
        if is_shut and plan.apply(ignores_hours=True):
            return None
        collision = plan.collision()
        day.items = sorted([*day.items, item], key=lambda each: each.start)
        return collision

    def _place_on_best_day(self, item: Item, days: Iterable[int]) -> bool:
        """Try the days that have room, the nearest and emptiest first; last, a shorter visit."""
        trip, most = self.trip, party.pace_of(self.trip).sights
        roomy = [n for n in days if len(trip.days[n].sights) < most]
        roomy.sort(key=lambda n: self._burden(item, n))
        options = product((False, True), roomy)
        return any(self.place(self.wished(item, trip.days[n]), n, cut, True) for cut, n in options)

    def wished(self, item: Item, day: Day) -> Item:
        """A sight goes in the morning, then the afternoon, so that neither is left empty."""
        mornings = sum(sight.start.hour < 12 for sight in day.sights)
        hour = 9.5 if 2 * mornings <= len(day.sights) else 14.5
        return shifted(item, day.midnight + hour * HOUR - item.start)

    def furnish(self, index: int) -> None:
        """Give a day its night, lunch, dinner and nap, where it lacks them and they fit."""
        trip, day = self.trip, self.trip.days[index]
        has_night = any(i.kind == "stay" or i.end >= day.midnight + ONE_DAY for i in day.items)
        if day is not trip.days[-1] and not has_night:
            is_late = party.NO_EARLY_STARTS in trip.needs
            stay = self.new_item("stay", "", day, 20.5, HOUR * (12.5 if is_late else 12))
            ends = [item.end for item in day.items]
            if trip.arrives and not index:
                ends.append(datetime.combine(day.date, trip.arrives))
            stay.start = max([stay.start, *(end + HOUR / 2 for end in ends)])
            stay.follows, stay.place = True, trip.region
            stay.title = _STAY_IN.fill(place=trip.region).say(self._language)
            day.items = [*day.items, stay]
        meals = {item.start.hour < 16 for item in day.items if item.kind == "meal"}
        for is_lunch, title, hour in ((True, _LUNCH, 12), (False, _DINNER, 18)):
            if is_lunch not in meals and (is_lunch or day is not trip.days[-1]):
                self.place(self.new_item("meal", title.say(self._language), day, hour, HOUR), index)
        if party.naps(trip):
            self.add_rest(index)

    def add_rest(self, index: int) -> None:
        """After lunch. A nap takes the place of a plain rest that is too short for one."""
        day = self.trip.days[index]
        length, naps = party.pace_of(self.trip).rest, party.naps(self.trip)
        rests, saved = [item for item in day.items if item.kind == "rest"], day.items
        if not length or any(r.end - r.start >= party.SHORTEST_NAP or not naps for r in rests):
            return
        lunch = (i.end for i in day.items if i.kind == "meal" and 11 <= i.start.hour < 15)
        hour = min(14.5, (next(lunch, day.midnight + 13 * HOUR) - day.midnight) / HOUR)
        rest = self.new_item(
            "rest", (_NAP if naps else _REST).say(self._language), day, hour, length
        )
        rest.cost = Decimal(0)
        plain = [r for r in rests if r.title in (_REST.en, _REST.zh) and not r.fixed]
        day.items = [item for item in saved if item not in plain]
        if not self.place(rest, index):
            day.items = saved

    def lodge(self, coming: Sequence[tuple[int, Item]] = ()) -> set[int]:
        """Move the nights that follow the sights, and return the days that this touches."""
        trip, touched, bed = self.trip, set[int](), self.trip.region
        for index, day in enumerate(trip.days[:-1]):
            sights = [*trip.days[index + 1].items, *(item for n, item in coming if n == index + 1)]
            located = [item for item in sights if item.kind == "sight" and item.place in trip.spots]
            main = min(located, key=lambda item: item.number, default=None)
            if not (day.items and (stay := day.items[-1]).follows) or stay.fixed:
                continue
            if main:
                spot = trip.spots[main.place]
                towns = (name for name in (bed, trip.region) if name in trip.spots)
                bed = next((t for t in towns if trip.spots[t].km_to(spot) <= NEAR_KM), main.place)
            if bed != stay.place:
                title = (_STAY_IN if bed == trip.region else _STAY_NEAR).fill(place=bed)
                moved = {"place": bed, "title": title.say(self._language)}
                day.items = [*day.items[:-1], stay.model_copy(update=moved)]
                touched |= {index, index + 1}
        return touched

    def fit(self) -> None:
        """Mend each day at fault: by other times, then another day, and last a sight less."""
        for index in range(len(self.trip.days)):
            if not any(fault.day == index + 1 for fault in timing_faults(self.trip)):
                continue
            day, taken = self.trip.days[index], []
            day.items = sorted(day.items, key=lambda item: item.starts_at)
            while not DaySchedule(self.trip, index).apply() and (
                spare := self._most_troubled(index)
            ):
                self.take_out(spare, day)
                taken.append(spare)
            for item in reversed(taken):
                item = item.model_copy(update={"fixed": False})
                if not self.place(item, index, cut=True):
                    self._place_on_best_day(item, {*range(len(self.trip.days))} - {index})

    def take_out(self, item: Item, day: Day) -> None:
        day.items = [other for other in day.items if other.number != item.number]
        if item.kind == "sight":
            self.reroute(day, item.place, "")

    def reroute(self, day: Day, old: str, new: str) -> None:
        """The drives and meals of a sight that has gone follow its successor, or do without it.

        A drive that changes is timed anew, and its fare becomes an estimate.
        """
        if not old or old in (sight.place for sight in day.sights):
            return
        here = [i.place for d in self.trip.days if d.date < day.date for i in d.items if i.place]
        items, day.items = day.items, []
        for item in items:
            if old in item.places and item.kind != "stay" and not is_timetabled(item, self.trip):
                is_left = item.origin == old and not new
                names = [*here[-1:] * is_left, *(new if n == old else n for n in item.places)]
                if item.kind == "travel" and not names[-1]:
                    continue
                *before, place = list(filter(None, names)) or [""]
                moved = {"origin": "".join(before[:1]), "via": before[1:], "place": place}
                item = item.model_copy(update=moved)
                if item.kind == "travel":
                    item.found, item.title = [], " → ".join(item.places)
            here += filter(None, [item.place])
            day.items.append(item)

    def _restore(self, saved: Sequence[list[Item]]) -> None:
        for day, items in zip(self.trip.days, saved, strict=True):
            day.items = items

    def _most_troubled(self, index: int) -> Item | None:
        blamed = [f.item for f in timing_faults(self.trip) if f.day == index + 1]
        sights = self.trip.days[index].sights
        return max(sights, key=lambda s: (not s.fixed, s in blamed, s.number), default=None)

    def _localised(self, item: Item, day: Day) -> Item:
        """With its place's time zone and, for a visit, the map's hours."""
        trip = self.trip
        if item.kind != "travel" or not item.start_zone:
            zones = (other.end_zone for other in day.items if other.kind != "travel")
            zone = zone_of(trip.spots.get(item.place)) or next(zones, trip.timezone)
            item.start_zone = item.end_zone = zone
        look_up_hours(item, trip)
        return item

    def _burden(self, item: Item, index: int) -> float:
        """Roughly what it costs to add the sight to that day, in minutes."""
        trip, day = self.trip, self.trip.days[index]
        near = [trip.spots[i.place] for i in day.sights if i.place in trip.spots]
        spot = trip.spots.get(item.place)
        road = min((way_between(s, spot, trip.roads).minutes for s in near if spot), default=15)
        busy = sum((i.end - i.start) / MINUTE for i in day.items if i.kind in ("sight", "travel"))
        return road + busy / 3
