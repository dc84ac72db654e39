"""Lay out a map of a trip's stops. It uses no tiles, so it works offline and tells nobody.

Positions and lengths are percentages of the map's width.
"""

import cmath
import math
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import combinations, pairwise
from unicodedata import east_asian_width

from tools.trips.trip import Spot, Trip

WIDTH, HEIGHT, MARGIN = 100, 72, 12
PIN = 8.5  # the room that a pin takes on a phone
LETTER = 2.2  # and a Latin letter
KM_A_DEGREE = 111.2
NEAR_KM = 150
SMALLEST_KM = 2


@dataclass
class Pin:
    number: int
    day: int  # of the first visit
    spot: Spot
    at: complex  # x + yj, from the top left
    label: str = ""  # the side with room for its name: "left", "right" or neither


@dataclass(frozen=True)
class Line:
    day: int
    start: complex
    length: float
    degrees: float


@dataclass(frozen=True)
class Sketch:
    pins: dict[str, Pin]  # by the place's name
    lines: list[Line]
    scale_km: float
    scale_length: float


def sketch(trip: Trip) -> Sketch | None:
    route = _route(trip)
    spots = list(dict.fromkeys(spot for _, spot in route))
    if len(spots) < 2:
        return None
    points, per_km = _project(spots)
    first_day = {spot: day for day, spot in reversed(route)}
    pins = {
        spot.name: Pin(number, first_day[spot], spot, point)
        for number, (spot, point) in enumerate(zip(spots, points, strict=True), 1)
    }
    _spread(list(pins.values()))
    _place_labels(list(pins.values()))
    lines = []
    for (_, origin), (day, goal) in pairwise(route):
        start = pins[origin.name].at
        length, angle = cmath.polar(pins[goal.name].at - start)
        if length:
            lines.append(Line(day, start, length, math.degrees(angle)))
    round_km = (step * 10.0**power for power in range(-1, 5) for step in (1, 2, 5))
    scale_km = max(km for km in round_km if km * per_km <= WIDTH / 4)
    return Sketch(pins, lines, scale_km, scale_km * per_km)


def _route(trip: Trip) -> list[tuple[int, Spot]]:
    """The stops in order. Home is left off when it is so far that the rest would be one dot."""
    visits = [
        (number, item.kind, trip.spots[name])
        for number, day in enumerate(trip.days, 1)
        for item in day.items
        for name in item.places
        if name in trip.spots
    ]
    stops = {spot for _, kind, spot in visits if kind != "travel"}
    route = [(day, spot) for day, _, spot in visits]
    near = [(day, spot) for day, spot in route if any(spot.km_to(s) < NEAR_KM for s in stops)]
    return near if len({spot for _, spot in near}) > 1 else route


def _project(spots: Sequence[Spot]) -> tuple[list[complex], float]:
    """Points that fill the map with north up, and the length of a kilometre."""
    squeeze = math.cos(math.radians(sum(spot.lat for spot in spots) / len(spots)))
    east = [(spot.lon - spots[0].lon + 180) % 360 * squeeze * KM_A_DEGREE for spot in spots]
    south = [-spot.lat * KM_A_DEGREE for spot in spots]
    per_km = min(
        (side - 2 * MARGIN) / max(max(kms) - min(kms), SMALLEST_KM)
        for side, kms in ((WIDTH, east), (HEIGHT, south))
    )
    middle = complex(max(east) + min(east), max(south) + min(south)) / 2
    centre = complex(WIDTH, HEIGHT) / 2
    points = [centre + (complex(x, y) - middle) * per_km for x, y in zip(east, south, strict=True)]
    return points, per_km


def _spread(pins: Sequence[Pin]) -> None:
    """Nudge pins apart until every number can be read."""
    for _ in range(60):
        crowded = [(a, b) for a, b in combinations(pins, 2) if abs(a.at - b.at) < PIN - 0.1]
        if not crowded:
            return
        for a, b in crowded:
            gap, angle = cmath.polar(b.at - a.at)
            push = cmath.rect(max(0, PIN - gap) / 2, angle if gap else b.number)
            a.at, b.at = _on_the_map(a.at - push), _on_the_map(b.at + push)


def _on_the_map(point: complex) -> complex:
    edge = PIN / 2
    return complex(
        min(max(point.real, edge), WIDTH - edge), min(max(point.imag, edge), HEIGHT - edge)
    )


def _place_labels(pins: Sequence[Pin]) -> None:
    taken = [(pin.at.real - PIN / 2, pin.at.real + PIN / 2, pin.at.imag) for pin in pins]
    for pin in pins:
        x, y = pin.at.real, pin.at.imag
        width = sum(2 if east_asian_width(c) in "WF" else 1 for c in pin.spot.name) * LETTER
        for side, left in (("right", x + PIN / 2), ("left", x - PIN / 2 - width)):
            right = left + width
            neighbours = [(a, b) for a, b, level in taken if abs(level - y) < PIN * 0.7]
            blocked = any(left < b - 0.1 and a + 0.1 < right for a, b in neighbours)
            if left >= 0 and right <= WIDTH and not blocked:
                pin.label = side
                taken.append((left, right, y))
                break
