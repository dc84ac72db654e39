"""Makes a whole trip of sights in order of preference."""

import math
from collections.abc import Sequence
from datetime import datetime, time
from zoneinfo import ZoneInfo

from language.phrase import Language, Phrase
from tools.trips import party
from tools.trips.legs import LOCAL_KM, MINUTE, way_between
from tools.trips.notices import Departure
from tools.trips.placing import Placer
from tools.trips.router import Roads
from tools.trips.scheduler import HOUR
from tools.trips.trip import ONE_DAY, Day, Item, Trip, instant
from tools.trips.zones import set_zones, zone_of

UNKNOWN_JOURNEY, FLIES_FROM_KM = 3 * HOUR, 900
# Everyday speeds in a straight line, and the hours that getting away takes.
_PACE = {"rail": (150, 0.3), "air": (750, 0.7)}

_BY = {
    "road": Phrase(en="Drive or coach to {place}", zh="乘汽车（大巴）前往{place}"),
    "rail": Phrase(en="Train to {place}", zh="乘火车前往{place}"),
    "air": Phrase(en="Flight to {place}", zh="乘飞机前往{place}"),
}
_TRAVEL = Phrase(en="Travel to {place}", zh="前往{place}")
_GUESSED = Phrase(
    en="No timetable was found. Look up a departure near this time.",
    zh="没有查到时刻表，请找一班时间相近的。",
)


def best_departures(trip: Trip, found: Sequence[Departure]) -> list[Departure | None]:
    """The first out at a decent hour, and the last back that is home by bedtime."""
    morning = party.pace_of(trip).rises
    out = [d for d in found if not d.is_return and d.leaves < d.arrives]
    out = [d for d in out if d.arrives == trip.arrives or not trip.arrives]
    first = min(out, key=lambda d: (d.leaves < morning, d.leaves), default=None)
    noon = max(time(12), first.arrives if first and len(trip.days) == 1 else time())
    back = [d for d in found if d.is_return]
    back = [d for d in back if (d.leaves == trip.leaves if trip.leaves else d.leaves > noon)]
    last = max(back, key=lambda d: (d.leaves < d.arrives <= time(22), d.leaves), default=None)
    return [first, last]


class Layout:
    def __init__(self, trip: Trip, roads: Roads, language: Language) -> None:
        self._trip, self._roads, self._language = trip, roads, language
        trip.is_laid_out, trip.timezone = True, zone_of(trip.destination)
        self._placer = Placer(trip, roads, language)

    def add_journeys(self, home: str, out: Departure | None, back: Departure | None) -> None:
        """Where the user gave their own time of arrival or leaving, no journey is guessed."""
        trip = self._trip
        start = (out and out.origin) or (back and back.goal) or home
        goal = (out and out.goal) or (back and back.origin) or trip.region
        first, last = trip.days[0], trip.days[-1]
        if out or not trip.arrives:
            hour = max(8, party.pace_of(trip).rises.hour)
            first.items.append(self._journey(first, out, hour, (start, goal), trip.region))
        if back or not trip.leaves:
            is_far = first is not last and any(i.end - i.start >= 3 * HOUR for i in first.items)
            last.items.append(self._journey(last, back, 16 if is_far else 18, (goal, start), home))
        set_zones(trip)

    def add_sights(self, wanted: Sequence[str], spare: Sequence[str] = ()) -> None:
        """Say why any that is `wanted` is left out. The `spare` ones only fill free time."""
        trip = self._trip
        for index in range(len(trip.days)):
            self._placer.furnish(index)
        for name in dict.fromkeys([*wanted, *spare]):
            if (why := self._placer.add_sight(name, range(len(trip.days)))) and name in wanted:
                trip.omitted[name] = why
        for index, day in enumerate(trip.days):
            if any(sight.start.hour >= 12 for sight in day.sights):
                self._placer.add_rest(index)
        for number, item in enumerate(trip.items, 1):
            item.number = number

    def _journey(
        self, day: Day, found: Departure | None, hour: int, ends: tuple[str, str], town: str
    ) -> Item:
        journey = self._placer.new_item("travel", "", day, hour, UNKNOWN_JOURNEY)
        journey.origin, journey.place = ends
        start, end = (self._trip.spots.get(name) for name in ends)
        if found:
            journey.start = datetime.combine(day.date, found.leaves)
            journey.end = datetime.combine(day.date, found.arrives)
            journey.end += ONE_DAY * (found.arrives < found.leaves)
            journey.origin, journey.place = found.origin or ends[0], found.goal or ends[1]
            journey.mode = found.mode if found.mode in _BY else ""
            journey.prices, journey.source = found.prices, found.source
            journey.found = ["departure"]
        else:
            journey.note = _GUESSED.say(self._language)
        if start and end and not found:
            km = start.km_to(end)
            journey.mode = "air" if km >= FLIES_FROM_KM else "road" if km < LOCAL_KM else "rail"
            length = way_between(start, end, self._roads).minutes * MINUTE
            if pace := _PACE.get(journey.mode):
                length = HOUR / 4 * math.ceil(4 * (km / pace[0] + pace[1]))
            lands = instant(journey.start, zone_of(start)) + length
            journey.end = lands.astimezone(ZoneInfo(zone_of(end) or "UTC")).replace(tzinfo=None)
        title = _BY.get(journey.mode, _TRAVEL).fill(place=town).say(self._language)
        journey.title = f"{title} {found.number if found else ''}".strip()
        return journey
