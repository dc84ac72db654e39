"""Is there time to get from each place to the next? Speeds are generous and lines are straight."""

import math
import re
from collections.abc import Iterator, Sequence
from datetime import datetime, timedelta
from enum import IntEnum
from typing import NamedTuple

from language.phrase import Phrase
from tools.trips.trip import Item, Spot, Trip
from tools.trips.words import duration, joined

LOCAL_ROAD_KMH, MOTORWAY_KMH, RAIL_KMH, AIR_KMH = 80, 120, 350, 1000
SAME_TOWN_KM, LOCAL_KM, RAIL_KM = 10, 100, 300
LOOK_BACK = 6  # a vague place between two exact ones must not hide the distance between them


class Mode(IntEnum):
    ROAD = 1
    RAIL = 2
    AIR = 3


_NAMED_BY = {
    Mode.AIR: r"飞机(?!场)|航班|飞往|直飞|飞[抵回]|\b(?:flights?|fly|flying|plane)\b",
    Mode.RAIL: r"(?:高铁|动车|火车)(?!站)|列车|城际|卧铺|磁悬?浮|新干线"
    r"|(?<![a-z])[gdcztk]\d{1,4}(?!\d)"
    r"|\b(?:train|rail|railway)\b(?! station)|\b(?:sleeper|shinkansen|maglev|tgv|amtrak)\b",
    Mode.ROAD: r"[包打开租驾汽骑]车|自驾|大巴|巴士|公交|班车|网约车|步行"
    r"|\b(?:bus|coach|car|taxi|cab|drive|driving|shuttle|walk)\b",
}
_BY = {
    Mode.ROAD: Phrase(en="by road", zh="走公路"),
    Mode.RAIL: Phrase(en="by train", zh="坐火车"),
    Mode.AIR: Phrase(en="by air", zh="坐飞机"),
}
_TOO_FAR = Phrase(
    en="day {day}: {origin} and {place} are {km} km apart, which takes at least {needed} {by}, "
    "but the plan allows {allowed}; allow more travel time or drop one of them.",
    zh="第{day}天：{origin}与{place}相距 {km} 公里，{by}至少要{needed}，行程却只留了{allowed}；"
    "请多留路上的时间，或去掉其中一处。",
)
_TIGHT = Phrase(
    en="Day {day}: {allowed} is tight for the {km} km from {origin} to {place}. "
    "Check the route in a map app.",
    zh="第{day}天：{origin}到{place}直线 {km} 公里，{allowed}比较紧，请在地图应用里查一下路程。",
)
_ENOUGH = Phrase(
    en="There is time to get between the places found on the map, in a straight line at up to "
    "{local}–{motorway} km/h by road, {rail} by train and {air} by air.",
    zh="已定位的地点之间来得及赶路（按直线距离，公路时速 {local}–{motorway} 公里、"
    "火车 {rail} 公里、飞机 {air} 公里估算）。",
).fill(local=LOCAL_ROAD_KMH, motorway=MOTORWAY_KMH, rail=RAIL_KMH, air=AIR_KMH)
_NO_PLACE = Phrase(
    en="No place is given for these, so distances to them were not checked: {titles}.",
    zh="这些项目没有写地点，相关路程未核对：{titles}。",
)


class _Visit(NamedTuple):
    day: int
    spot: Spot
    arrive_by: datetime
    leave_from: datetime


class _Leg(NamedTuple):
    origin: _Visit
    goal: _Visit
    km: float
    mode: Mode
    allowed: timedelta

    @property
    def needed(self) -> timedelta:
        if self.mode is Mode.ROAD:
            local = min(self.km, LOCAL_KM)
            hours = local / LOCAL_ROAD_KMH + (self.km - local) / MOTORWAY_KMH
        else:
            hours = self.km / (RAIL_KMH if self.mode is Mode.RAIL else AIR_KMH)
        return timedelta(minutes=math.ceil(hours * 60))

    @property
    def is_tight(self) -> bool:
        """Real roads wind, most of all in the hills where the sights are."""
        margin = min(self.needed, timedelta(hours=1))
        return self.mode is Mode.ROAD and self.allowed < self.needed + margin

    def told(self, phrase: Phrase, origin: str, place: str) -> Phrase:
        return phrase.fill(
            day=self.goal.day,
            origin=origin,
            place=place,
            km=round(self.km),
            by=_BY[self.mode],
            needed=duration(self.needed),
            allowed=duration(self.allowed),
        )


def named_mode(journey: Item) -> Mode | None:
    title = journey.title.lower()
    return next((mode for mode, words in _NAMED_BY.items() if re.search(words, title)), None)


def check_distances(trip: Trip) -> None:
    if vague := [item.title for item in trip.items if item.kind == "sight" and not item.place]:
        trip.checks.unchecked.append(_NO_PLACE.fill(titles=joined(vague)))
    visits = list(_visits(trip))
    if len({visit.spot for visit in visits}) < 2:
        return
    journeys = [item for item in trip.items if item.kind == "travel"]
    problems = []
    settled = 0  # nothing before a leg that was reported is held against later stops
    for index, goal in enumerate(visits):
        origins = reversed(visits[max(settled, index - LOOK_BACK) : index])
        legs = [_leg(origin, goal, journeys) for origin in origins]
        legs = [leg for leg in legs if leg.km > SAME_TOWN_KM and leg.allowed >= timedelta()]
        if leg := next((leg for leg in legs if leg.allowed < leg.needed), None):
            problems.append(leg.told(_TOO_FAR, _whole(leg.origin.spot), _whole(goal.spot)))
            settled = index
        elif leg := next((leg for leg in legs if leg.is_tight), None):
            trip.checks.warnings.append(leg.told(_TIGHT, leg.origin.spot.name, goal.spot.name))
            settled = index
    trip.checks.judge(problems, _ENOUGH)


def _visits(trip: Trip) -> Iterator[_Visit]:
    for number, day in enumerate(trip.days, 1):
        for item in day.items:
            if item.kind != "travel":
                windows = [(item.place, item.start, item.end)]
            elif item.origin:
                windows = [(item.origin, item.start, item.start), (item.place, item.end, item.end)]
            else:  # a journey's one place may be either of its ends
                windows = [(item.place, item.end, item.start)]
            for name, arrive_by, leave_from in windows:
                if spot := trip.spots.get(name):
                    yield _Visit(number, spot, arrive_by, leave_from)


def _leg(origin: _Visit, goal: _Visit, journeys: Sequence[Item]) -> _Leg:
    km = origin.spot.km_between_edges(goal.spot)
    # A journey that does not say how it goes is taken to go the fastest likely way.
    likely = Mode.ROAD if km < LOCAL_KM else Mode.RAIL if km < RAIL_KM else Mode.AIR
    under_way = [j for j in journeys if j.start < goal.arrive_by and j.end > origin.leave_from]
    mode = max((named_mode(j) or likely for j in under_way), default=Mode.ROAD)
    allowed = goal.arrive_by - origin.leave_from
    if mode is Mode.AIR and not (origin.spot.in_china and goal.spot.in_china):
        allowed += _clock_gain(origin.spot, goal.spot)
    return _Leg(origin, goal, km, mode, allowed)


def _clock_gain(origin: Spot, goal: Spot) -> timedelta:
    """Times are local, so a flight to the west takes longer than the clocks show."""
    return timedelta(hours=max(0, math.ceil((origin.lon - goal.lon) / 15)))


def _whole(spot: Spot) -> str:
    """With where it was found, so that a wrong namesake shows."""
    return f"{spot.name} ({spot.within})" if spot.within else spot.name
