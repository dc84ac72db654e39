"""Makes a whole trip of sights in order of preference."""

import math
from collections.abc import Sequence
from datetime import datetime, time
from zoneinfo import ZoneInfo

from language.phrase import Language, Phrase
from tools.trips.legs import LOCAL_KM, way_between
from tools.trips.party import pace_of
from tools.trips.placing import Placer
from tools.trips.trip import HOUR, MINUTE, Day, Item, Trip, instant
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


def best_journeys(trip: Trip, out: Sequence[Item], back: Sequence[Item]) -> list[Item | None]:
    """The first out at a decent hour and the last that is home by bedtime, or the next best."""
    morning = datetime.combine(trip.days[0].date, pace_of(trip).rises)
    out = [
        j for j in out if j.end.date() == morning.date() and trip.arrives in (None, j.end.time())
    ]
    first = min(out, key=lambda j: (j.start < morning, abs(j.start - morning)), default=None)
    noon = max(time(12), first.end.time() if first and len(trip.days) == 1 else time())
    back = [j for j in back if j.start.time() == trip.leaves or not trip.leaves]
    back = sorted((j for j in back if j.start.time() > noon or trip.leaves), key=lambda j: j.start)
    in_time = [j for j in back if j.end <= trip.days[-1].midnight + 22 * HOUR]
    return [first, in_time[-1] if in_time else min(back, key=lambda j: j.end, default=None)]


def add_journeys(
    trip: Trip, home: str, out: Item | None, back: Item | None, language: Language
) -> None:
    """Where the user gave their own time of arrival or leaving, no journey is guessed."""
    start = (out and out.origin) or (back and back.place) or home
    goal = (out and out.place) or (back and back.origin) or trip.region
    first, last = trip.days[0], trip.days[-1]

    def add(day: Day, found: Item | None, hour: int, origin: str, place: str, town: str) -> None:
        journey = found or _guessed(trip, day, hour, origin, place)
        journey.origin, journey.place = journey.origin or origin, journey.place or place
        journey.mode = journey.mode if journey.mode in _BY else ""
        title = _BY.get(journey.mode, _TRAVEL).fill(place=town).say(language)
        journey.title = f"{title} {journey.title}".strip()
        journey.note = "" if found else _GUESSED.say(language)
        day.items.append(journey)

    if out or not trip.arrives:
        add(first, out, max(8, pace_of(trip).rises.hour), start, goal, trip.region)
    if back or not trip.leaves:
        is_far = first is not last and any(i.end - i.start >= 3 * HOUR for i in first.items)
        add(last, back, 16 if is_far else 18, goal, start, home)


def add_sights(trip: Trip, wanted: Sequence[str], spare: Sequence[str], language: Language) -> None:
    """Say why any that is `wanted` is left out. The `spare` ones only fill free time."""
    trip.is_laid_out, placer, days = True, Placer(trip, language), range(len(trip.days))
    set_zones(trip)
    for index in days:
        placer.furnish(index)
    for name in dict.fromkeys([*wanted, *spare]):
        if (why := placer.add_sight(trip.sights[name], days)) and name in wanted:
            trip.omitted[name] = why
    for index, day in enumerate(trip.days):
        if any(sight.start.hour >= 12 for sight in day.sights):
            placer.add_rest(index)
    for number, item in enumerate(trip.items, 1):
        item.number = number


def _guessed(trip: Trip, day: Day, hour: int, origin: str, place: str) -> Item:
    """A journey for which no timetable was found, timed by its distance."""
    leaves = day.midnight + hour * HOUR
    journey = Item(kind="travel", title="", start=leaves, end=leaves + UNKNOWN_JOURNEY)
    if (start := trip.spots.get(origin)) and (end := trip.spots.get(place)):
        km = start.km_to(end)
        journey.mode = "air" if km >= FLIES_FROM_KM else "road" if km < LOCAL_KM else "rail"
        length = way_between(start, end, trip.roads).minutes * MINUTE
        if pace := _PACE.get(journey.mode):
            length = HOUR / 4 * math.ceil(4 * (km / pace[0] + pace[1]))
        lands = instant(leaves, zone_of(start)) + length
        journey.end = lands.astimezone(ZoneInfo(zone_of(end) or "UTC")).replace(tzinfo=None)
    return journey
