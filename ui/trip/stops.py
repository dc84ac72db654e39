"""A trip's numbered stops and each day's route, fitted into a map the size of a phone's screen."""

import cmath
import math
from collections.abc import Sequence
from itertools import combinations, pairwise
from typing import NamedTuple

from tools.trips.trip import Spot, Trip

WIDTH, HEIGHT, MARGIN = 340, 320, 60  # pixels
WORLD = 512  # its width at zoom 0
CLOSEST_ZOOM = 14
NEAR_KM = 150
HEAD = 26  # the room that a pin's number takes
COLOURS = ("#2b6fd0", "#0b7a67", "#8a55cc", "#b35410", "#c2417f")
# Where a pin's head may be, seen from its point: upright if there is room.
_LEANS = [
    cmath.rect(length, math.radians(turn - 90))
    for length in (22, 44)
    for turn in (0, 45, -45, 90, -90, 135, -135, 180)
]


class Stop(NamedTuple):
    number: int
    day: int  # on which it is seen or, if it is no sight, first reached
    spot: Spot


class Pin(NamedTuple):
    stop: Stop
    at: complex  # x + yj, from the top left
    lean: complex  # from there to its head, so that neighbours' numbers can be read


class Leg(NamedTuple):
    day: int
    start: Pin
    end: Pin


class Layout(NamedTuple):
    pins: list[Pin]
    legs: list[Leg]
    lat: float
    lon: float
    zoom: float

    @property
    def km_across(self) -> float:
        pairs = combinations((pin.stop.spot for pin in self.pins), 2)
        return max((a.km_to(b) for a, b in pairs), default=0)


def colour(day: int) -> str:
    return COLOURS[(day - 1) % len(COLOURS)]


def stops_of(trip: Trip) -> dict[str, Stop]:
    """By the place's name, numbered in the order of their first visits."""
    stops: dict[str, Stop] = {}
    seen = {item.place: n for n, day in enumerate(trip.days, 1) for item in day.sights}
    for day, name in _route(trip):
        stops.setdefault(name, Stop(len(stops) + 1, seen.get(name, day), trip.spots[name]))
    return stops


def days_with_stops(trip: Trip) -> list[int]:
    return list(dict.fromkeys(day for day, _ in _route(trip)))


def lay_out(trip: Trip, only_day: int | None = None) -> Layout:
    """The trip must have stops. A day sets out from the last stop of the day before."""
    stops, route = stops_of(trip), _route(trip)
    if places := [place for place, (day, _) in enumerate(route) if day == only_day]:
        route = route[max(0, places[0] - 1) : places[-1] + 1]
    names = list(dict.fromkeys(name for _, name in route))
    points, lat, lon, zoom = _fitted([trip.spots[name] for name in names])
    pins: dict[str, Pin] = {}
    for name, point in zip(names, points, strict=True):
        heads = [pin.at + pin.lean for pin in pins.values()]
        pins[name] = Pin(stops[name], point, _freest_lean(point, points, heads))
    legs = [Leg(day, pins[a], pins[b]) for (_, a), (day, b) in pairwise(route) if a != b]
    return Layout(list(pins.values()), legs, lat, lon, zoom)


def _freest_lean(point: complex, points: Sequence[complex], heads: Sequence[complex]) -> complex:
    def overlap(lean: complex) -> float:
        gaps = [abs(point + lean - head) - HEAD for head in heads]
        gaps += [abs(point + lean - other) - HEAD / 2 for other in points]
        return -min(0, *gaps)

    return min(_LEANS, key=overlap)


def _route(trip: Trip) -> list[tuple[int, str]]:
    """The places in order. Home is left off when it is so far that the rest would be one dot."""
    visits = [
        (number, item.kind, name)
        for number, _, item in trip.entries()
        for name in item.places
        if name in trip.spots
    ]
    stays = {trip.spots[name] for _, kind, name in visits if kind != "travel"}
    route = [(day, name) for day, _, name in visits]
    near = [(d, n) for d, n in route if any(trip.spots[n].km_to(s) < NEAR_KM for s in stays)]
    return near or route


def _fitted(spots: Sequence[Spot]) -> tuple[list[complex], float, float, float]:
    """Return the spots in Web Mercator pixels, and the centre and zoom that show them all."""
    first = spots[0].lon  # longitudes are taken from here, so that the date line splits no trip
    east = [math.radians((spot.lon - first + 180) % 360 - 180) for spot in spots]
    north = [math.asinh(math.tan(math.radians(max(-85, min(85, s.lat))))) for s in spots]
    closest = WORLD * 2**CLOSEST_ZOOM / math.tau
    spans = ((WIDTH, max(east) - min(east)), (HEIGHT, max(north) - min(north)))
    scale = min([closest, *((side - 2 * MARGIN) / span for side, span in spans if span)])
    x, y = (max(east) + min(east)) / 2, (max(north) + min(north)) / 2
    centre = complex(WIDTH, HEIGHT) / 2
    points = [centre + complex(e - x, y - n) * scale for e, n in zip(east, north, strict=True)]
    lat, lon = math.degrees(math.atan(math.sinh(y))), first + math.degrees(x)
    return points, lat, lon, math.log2(scale * math.tau / WORLD)
