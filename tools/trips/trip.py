"""A checked trip, as it is stored. Stored trips are kept for ever: give new fields a default."""

import math
from collections.abc import Iterable
from datetime import date, datetime
from decimal import Decimal
from typing import Literal

from pydantic import BaseModel, Field

from language.phrase import Phrase
from tools.contract import AttachmentKind

Kind = Literal["travel", "sight", "meal", "stay"]
Doubt = Literal["departure", "price"]

EARTH_RADIUS_KM = 6371


class Spot(BaseModel, frozen=True):
    """Where a name is on the map, in WGS 84."""

    name: str  # as it was asked for
    address: str  # what it resolved to
    lat: float = Field(ge=-90, le=90)
    lon: float = Field(ge=-180, le=180)
    radius_km: float = 0  # a county or a park is no point
    in_china: bool = False

    @property
    def within(self) -> str:
        """Enough of the address to tell it from a namesake, without its name or its street."""
        areas = self.address.split(", ")[1:]
        return ", ".join(areas[-3:-1] if self.in_china and len(areas) > 1 else areas[-3:])

    def km_to(self, other: "Spot") -> float:
        """The great-circle distance between the centres."""
        lat, other_lat = math.radians(self.lat), math.radians(other.lat)
        north = math.sin((other_lat - lat) / 2) ** 2
        east = math.sin(math.radians(other.lon - self.lon) / 2) ** 2
        haversine = north + math.cos(lat) * math.cos(other_lat) * east
        return 2 * EARTH_RADIUS_KM * math.asin(math.sqrt(min(1, haversine)))

    def km_between_edges(self, other: "Spot") -> float:
        return max(0, self.km_to(other) - self.radius_km - other.radius_km)


class Forecast(BaseModel, frozen=True):
    spot: Spot
    date: date
    timezone: str | None = None
    code: int | None = None  # a WMO weather code
    low: float  # °C
    high: float
    rain_chance: float | None = None  # per cent


class Item(BaseModel):
    start: datetime  # local clock time, with no zone
    end: datetime
    kind: Kind
    title: str
    origin: str = ""  # where a journey sets out, when it was written as "A → B"
    place: str = ""
    cost: Decimal | None = None  # for the whole party; None is unknown
    source: int | None = None
    confirm: list[Doubt] = []  # what its source does not bear out

    @property
    def places(self) -> list[str]:
        return [name for name in (self.origin, self.place) if name]


class Day(BaseModel):
    date: date
    items: list[Item]
    weather: Forecast | None = None


class CheckResults(BaseModel):
    problems: list[Phrase] = []  # broken rules
    warnings: list[Phrase] = []
    passed: list[Phrase] = []
    unchecked: list[Phrase] = []

    def judge(self, problems: Iterable[Phrase], otherwise: Phrase) -> None:
        """Record how a rule was broken, or that it held."""
        if found := list(problems):
            self.problems += found
        else:
            self.passed.append(otherwise)


class Trip(BaseModel, serialize_by_alias=True):
    format: Literal[1] = 1
    title: str
    currency: str
    budget: Decimal | None = None
    travellers: int
    region: str = ""
    days: list[Day]
    spots: dict[str, Spot] = {}  # the places that could be located, by name
    timezone: str | None = None  # the destination's
    checks: CheckResults = Field(CheckResults(), alias="findings")  # its stored name
    changes: list[Phrase] = []  # since the last accepted version
    request: str = ""  # a digest of the user's words: drafts for one request share it

    @property
    def items(self) -> list[Item]:
        return [item for day in self.days for item in day.items]

    @property
    def total(self) -> Decimal:
        return known_cost(self.items)

    @property
    def unpriced(self) -> list[Item]:
        return [item for item in self.items if item.cost is None]

    @property
    def destination(self) -> Spot | None:
        """The first located sight, or failing that a hotel, a meal, the region or a station."""
        items = sorted(self.items, key=lambda item: item.kind != "sight")
        names = [item.place for item in items if item.kind != "travel"]
        names += [self.region, *(item.place for item in items)]
        return next((self.spots[name] for name in names if name in self.spots), None)


ITINERARY = AttachmentKind("itinerary", Trip)
FORECAST = AttachmentKind("weather", Forecast)


def known_cost(items: Iterable[Item]) -> Decimal:
    return sum((item.cost for item in items if item.cost is not None), Decimal(0))
