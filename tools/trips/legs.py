"""Is there time for each leg, from where the party really is? By the router or a straight line."""

import math
from collections.abc import Iterator
from datetime import datetime, timedelta
from itertools import pairwise
from typing import NamedTuple, get_args

from language.phrase import Phrase
from tools.trips.trip import MINUTE, Fault, Item, Mode, Roads, Spot, Trip, Way
from tools.trips.words import duration

KMH = {"walk": 6, "road": 80, "motorway": 120, "rail": 350, "air": 1000}  # generous
SAME_TOWN_KM, LOCAL_KM, RAIL_KM = 10, 100, 300
GRACE = 10  # minutes: a router knows neither the gate nor the traffic
LOOK_BACK = 6  # a vague place between two exact ones must not hide the distance between them

_BY = {
    "walk": Phrase(en="on foot", zh="步行"),
    "road": Phrase(en="by road", zh="走公路"),
    "rail": Phrase(en="by train", zh="坐火车"),
    "air": Phrase(en="by air", zh="坐飞机"),
}
_TOO_FAR = Phrase(
    en="day {day}: {route} is {km} km, which takes at least {needed} {by}, "
    "but the plan allows {allowed}; allow more travel time or drop a stop.",
    zh="第{day}天：{route} 相距 {km} 公里，{by}至少要{needed}，行程却只留了{allowed}；"
    "请多留路上的时间，或去掉一站。",
)
_TIGHT = Phrase(
    en="Day {day}: {allowed} is tight for {route} ({km} km). Check the route in a map app.",
    zh="第{day}天：{route} 直线 {km} 公里，{allowed}比较紧，请在地图应用里查一下路程。",
)
_ROUTED = Phrase(
    en="There is time to get between the places found on the map, by the router's driving times "
    "or, where it has none and for trains and flights, in a straight line.",
    zh="已定位的地点之间来得及赶路（按路线服务的驾车时间；它算不出的路段以及火车、飞机按直线估算）。",
)
_ENOUGH = Phrase(
    en="There is time to get between the places found on the map, in a straight line at up to "
    "{road}–{motorway} km/h by road, {rail} by train and {air} by air.",
    zh="已定位的地点之间来得及赶路（按直线距离，公路时速 {road}–{motorway} 公里、"
    "火车 {rail} 公里、飞机 {air} 公里估算）。",
).fill(**KMH)


class _Stop(NamedTuple):
    day: int
    item: Item
    spot: Spot
    clock: datetime  # which stands still while the party visits, eats or sleeps
    journeys: int  # how many lie behind it


def likely_mode(km: float) -> Mode:
    """A journey that does not say how it goes is taken to go the fastest likely way."""
    return "road" if km < LOCAL_KM else "rail" if km < RAIL_KM else "air"


def least_minutes(origin: Spot, goal: Spot, mode: Mode, roads: Roads) -> int:
    """The shortest time that passes the check."""
    km = origin.km_between_edges(goal)
    mode = mode or likely_mode(km)
    # The road to an area's centre says nothing of the road to a stop within it.
    routed = None if origin.is_area or goal.is_area else roads.get((origin.name, goal.name))
    if routed is not None and mode == "road":
        return max(0, math.ceil(routed / MINUTE - max(GRACE, routed / MINUTE / 10)))
    return _straight(km, mode) if km > SAME_TOWN_KM or mode == "walk" else 0


def way_between(origin: Spot, goal: Spot, roads: Roads) -> Way:
    """The time that a plan should allow by road."""
    km, routed = origin.km_to(goal), roads.get((origin.name, goal.name))
    in_town = 10 + 2 * min(km, SAME_TOWN_KM)
    minutes = max(in_town, _winding(km)) if routed is None else routed / MINUTE
    return Way(km=round(km, 1), minutes=5 * math.ceil(minutes / 5), is_routed=routed is not None)


def settle_modes(trip: Trip) -> None:
    """A journey that names no vehicle is a drive if it is short, or calls at a sight."""
    sights, here = {visit.place for visit in trip.visits}, ""
    for item in trip.items:
        if item.kind == "travel" and not (item.mode or item.source):
            names = item.places if item.origin else [here, item.place]
            spots = [trip.spots[name] for name in names if name in trip.spots]
            km = max((a.km_between_edges(b) for a, b in pairwise(spots)), default=RAIL_KM)
            is_tour = item.via or item.place in sights or item.origin in sights
            item.mode = "road" if km < (RAIL_KM if is_tour else LOCAL_KM) else ""
        here = item.place or here


def leg_faults(trip: Trip, tight: list[Phrase] | None = None) -> Iterator[Fault]:
    """Yield the legs that are too short, and add to `tight` those that only just pass."""
    stops, modes = list(_stops(trip)), [i.mode for i in trip.items if i.kind == "travel"]
    settled = 0  # nothing before a leg that was reported is held against later stops
    for index, goal in enumerate(stops):
        for origin in reversed(stops[max(settled, index - LOOK_BACK) : index]):
            is_one_journey = origin.item is goal.item
            names = goal.item.places if is_one_journey else []
            route = [trip.spots[n] for n in names if n in trip.spots] or [origin.spot, goal.spot]
            km = sum(a.km_between_edges(b) for a, b in pairwise(route))
            taken = [mode or likely_mode(km) for mode in modes[origin.journeys : goal.journeys]]
            taken += [] if is_one_journey else ["road"]
            mode = max(taken, key=get_args(Mode).index)
            needed = sum(least_minutes(a, b, mode, trip.roads) for a, b in pairwise(route))
            allowed = goal.clock - origin.clock
            about = {"day": goal.day, "km": round(km), "allowed": duration(allowed)}
            if timedelta() <= allowed < needed * MINUTE:
                found = " → ".join(f"{s.name} ({s.within})" if s.within else s.name for s in route)
                reason = _TOO_FAR.fill(
                    **about, route=found, by=_BY[mode], needed=duration(needed * MINUTE)
                )
                yield Fault(goal.day, reason, goal.item)
                settled = index
                break
            is_far = mode == "road" and km > SAME_TOWN_KM
            usual = trip.roads.get((origin.spot.name, goal.spot.name), _winding(km) * MINUTE)
            is_exact = not (origin.spot.is_area or goal.spot.is_area)
            is_next = origin is stops[index - 1]
            is_tight = is_far and is_exact and is_next and timedelta() <= allowed < usual
            if is_tight and tight is not None:
                tight.append(_TIGHT.fill(**about, route=" → ".join(spot.name for spot in route)))


def check_legs(trip: Trip) -> None:
    _note_ways(trip)
    if len({name for item in trip.items for name in item.places} & trip.spots.keys()) > 1:
        faults = leg_faults(trip, trip.checks.warnings)
        trip.checks.judge((fault.reason for fault in faults), _ROUTED if trip.roads else _ENOUGH)


def _stops(trip: Trip) -> Iterator[_Stop]:
    busy, journeys, here = timedelta(), 0, ""
    for number, _, item in trip.entries():
        calls = [(item.place, item.starts_at - busy, journeys)]
        if item.kind != "travel":
            busy += max(timedelta(), item.ends_at - item.starts_at)
        else:
            journeys += 1
            # A journey's one place is its destination, unless the party is there already.
            if item.origin or item.place != here:
                calls = [(item.origin, *calls[0][1:]), (item.place, item.ends_at - busy, journeys)]
        for name, clock, behind in calls:
            if name in trip.spots:
                yield _Stop(number, item, trip.spots[name], clock, behind)
        here = item.place or here


def _note_ways(trip: Trip) -> None:
    """Show the length of each drive, and the road in the widest gap between two places."""
    here, gaps = None, list[tuple[timedelta, Item]]()
    for before, item in zip([None, *trip.items], trip.items, strict=False):
        item.way = None
        gaps.append((item.starts_at - before.ends_at if before else timedelta(), item))
        spots = [trip.spots.get(name) for name in item.places]
        points = [spot for spot in spots if spot and not spot.is_area]
        if item.is_drive:
            ways = [way_between(a, b, trip.roads) for a, b in pairwise(points)]
            km, minutes = sum(way.km for way in ways), sum(way.minutes for way in ways)
            if item.mode == "road" and len(points) == len(spots):
                item.way = Way(km=km, minutes=minutes, is_routed=all(w.is_routed for w in ways))
        elif here and spots and spots[0] and (item.kind != "travel" or item.origin):
            way = way_between(here, spots[0], trip.roads)
            # An area's centre tells the way only in a plan that was timed by it.
            if way.km >= 1 and (trip.is_laid_out or not (here.is_area or spots[0].is_area)):
                max(reversed(gaps), key=lambda gap: gap[0])[1].way = way
        if spots or item.kind == "travel":
            here, gaps = spots[-1] if spots else None, []


def _straight(km: float, mode: Mode) -> int:
    slow = min(km, LOCAL_KM) if mode == "road" else km
    return math.ceil(60 * (slow / KMH[mode] + (km - slow) / KMH["motorway"]))


def _winding(km: float) -> int:
    """Real roads wind, most of all in the hills where the sights are."""
    return (straight := _straight(km, "road")) + min(straight, 60)
