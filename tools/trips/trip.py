"""A checked trip, as it is stored. Stored trips are kept for ever: give new fields a default."""

import json
import math
from collections.abc import Iterable, Iterator
from datetime import UTC, date, datetime, time, timedelta
from decimal import Decimal
from typing import Literal, NamedTuple, Self
from uuid import NAMESPACE_URL, uuid5
from zoneinfo import ZoneInfo

from pydantic import BaseModel, Field, field_validator, model_validator

from language.phrase import Phrase
from tools.contract import AttachmentKind

Kind = Literal["travel", "sight", "meal", "rest", "stay"]
Mode = Literal["", "walk", "road", "rail", "air"]  # slowest first; "" is not said
Operation = Literal[
    "replace", "move", "add", "remove", "fix", "unfix", "fit", "undo",
    "add_day", "remove_day", "swap_days",
    "set_budget", "set_date", "set_travellers", "add_need", "remove_need",
]  # fmt: skip
Doubt = Literal["departure", "price"]
Roads = dict[tuple[str, str], timedelta]  # the router's driving times, by the names of the two ends

MINUTE, HOUR, ONE_DAY = timedelta(minutes=1), timedelta(hours=1), timedelta(days=1)
MAX_DAYS, MAX_ITEMS, MAX_NEEDS, MAX_TRAVELLERS = 31, 30, 12, 999
EARTH_RADIUS_KM = 6371
AREA_KM = 15  # from its centre; anything wider is a town or a county, not a stop


class Spot(BaseModel, frozen=True):
    """Where a name is on the map, in WGS 84."""

    name: str  # as it was asked for
    address: str  # what it resolved to
    lat: float = Field(ge=-90, le=90)
    lon: float = Field(ge=-180, le=180)
    radius_km: float = 0  # a county or a park is no point
    in_china: bool = False
    country: str = ""  # ISO 3166-1
    province: str = ""  # ISO 3166-2, without the country
    hours: str = ""  # the map's own opening_hours tag

    @property
    def is_area(self) -> bool:
        return self.radius_km > AREA_KM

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
    code: int | None = None  # a WMO weather code
    low: float  # °C
    high: float
    rain_chance: float | None = None  # per cent


class CitedText(BaseModel, frozen=True):
    text: str
    source: int


class Caveat(BaseModel, frozen=True):
    """A sentence by which a place may be shut, but which is too unclear to refuse a visit."""

    days: str  # that it bears on, in OpenStreetMap's notation
    quote: CitedText


class Hours(BaseModel, frozen=True):
    """When a place lets people in, and who says so."""

    notation: str  # OpenStreetMap's opening_hours
    last_entry: time | None = None
    last_entries: tuple[tuple[time, time], ...] = ()  # where they differ: a closing, and its own
    last_entry_minutes: int = 0  # before closing
    by: Literal["source", "map", "model"] = "source"
    quotes: tuple[CitedText, ...] = ()
    caveats: tuple[Caveat, ...] = ()
    is_exact: bool = True  # if not, it can rule a visit out but cannot confirm one


class Person(BaseModel, frozen=True):
    label: str = Field("", max_length=40)  # as the user would call them
    age: int | None = Field(None, ge=0, le=120)

    @field_validator("age", mode="before")
    @classmethod
    def _in_whole_years(cls, age: object) -> object:
        return age // 1 if isinstance(age, float) else None if age == "" else age


class Price(BaseModel, frozen=True):
    """What one person pays. With no ages, it is the full price."""

    amount: Decimal
    min_age: int | None = None
    max_age: int | None = None
    when: str = ""  # the days that it holds on, in OpenStreetMap's notation
    source: int
    is_exact: bool = True  # if not, it counts as an estimate


class Sight(BaseModel):
    """What the sources say of a place, as far as code could prove it."""

    name: str
    opening: list[Hours] = []
    prices: list[Price] = []
    minutes: int | None = None  # that a visit takes
    is_outdoor: bool | None = None
    is_ruled_out: bool = False  # by the user, so code never adds or offers it
    steps: CitedText | None = None  # why it is hard on wheels or weak legs
    tips: list[CitedText] = []


class Room(BaseModel, frozen=True):
    """The price of a double room for a night."""

    amount: Decimal
    near: list[str]  # the destination or sights
    source: int


class ItemFields(BaseModel):
    """An item as a model or a form writes it. A field that is None was not given."""

    kind: Kind | None = None
    mode: Mode | None = None
    title: str | None = None
    place: str | None = None
    start: str | None = None
    end: str | None = None
    minutes: int | None = Field(None, gt=0, le=24 * 60)
    cost: str | None = None
    source: str | None = None
    hours: str | None = None
    last_entry: str | None = None
    note: str | None = None
    alternative: str | None = None

    @model_validator(mode="before")
    @classmethod
    def _as_text(cls, given: object) -> object:
        """Models fill unused fields with blanks, and write numbers and lists where text goes."""
        if not isinstance(given, dict):
            return given
        filled = ((k, v) for k, v in given.items() if v not in (None, "", []))
        used = {k: v for k, v in filled if v or k in ("cost", "value")}
        return {k: v if k == "party" else _text(v) for k, v in used.items()}


class Change(ItemFields):
    op: Operation
    item: str = ""  # its number or name
    day: int | None = None  # from 1
    value: str = ""
    party: list[Person] = Field([], max_length=MAX_TRAVELLERS)


class Offer(BaseModel):
    """Changes that were tried out, and after which the trip passes its checks."""

    text: Phrase
    changes: list[Change]


class Way(BaseModel, frozen=True):
    """The road to an item from the place before it."""

    km: float  # in a straight line
    minutes: int
    is_routed: bool = False  # timed by the router, rather than estimated from `km`


class Item(BaseModel):
    start: datetime  # local clock time, with no zone
    end: datetime
    kind: Kind
    title: str
    origin: str = ""  # where a journey sets out, when it was written as "A → B"
    via: list[str] = []
    place: str = ""
    mode: Mode = ""
    fixed: bool = False  # by the user: the scheduler never moves it
    follows: bool = False  # a night that code put near the sights, and moves with them
    is_outdoor: bool | None = None
    cost: Decimal | None = None  # for the whole party; None is unknown
    prices: list[Price] = []  # that its cost is summed from
    shares: list[Decimal] = []  # of its cost, for each of the party; none for a room or a car
    source: int | None = None
    confirm: list[Doubt] = []  # what its source does not bear out: an estimate
    found: list[Doubt] = []  # and what it does
    note: str = ""
    alternative: str = ""
    tips: list[CitedText] = []  # what sources say of booking, concessions and steps
    hours: Hours | None = None  # as the model gave them
    opening: list[Hours] = []  # those that the visit is held to
    is_open: Literal["", "yes", "no", "unconfirmed"] = ""
    way: Way | None = None
    start_zone: str | None = None
    end_zone: str | None = None
    number: int = 0  # what a change calls it by; never reused within a trip
    uid: str = ""  # of its calendar event
    sequence: int = 0  # how often that event has changed

    @property
    def places(self) -> list[str]:
        return [name for name in (self.origin, *self.via, self.place) if name]

    @property
    def is_drive(self) -> bool:
        return self.kind == "travel" and bool(self.origin) and not self.is_service

    @property
    def is_service(self) -> bool:
        """Whether it is, or may be, a train or a flight."""
        return self.kind == "travel" and self.mode not in ("walk", "road")

    @property
    def claims(self) -> list[Doubt]:
        """What of it a source could bear out."""
        departure: list[Doubt] = ["departure"] if self.is_service else []
        is_priced = self.cost or (self.cost is not None and self.kind == "sight")
        return [*departure, "price"] if is_priced else departure

    @property
    def starts_at(self) -> datetime:
        return instant(self.start, self.start_zone)

    @property
    def ends_at(self) -> datetime:
        return instant(self.end, self.end_zone)


class Day(BaseModel):
    date: date
    items: list[Item]
    weather: Forecast | None = None
    holiday: Phrase | None = None

    @property
    def midnight(self) -> datetime:
        return datetime.combine(self.date, time())

    @property
    def sights(self) -> list[Item]:
        return [item for item in self.items if item.kind == "sight"]


class Fault(NamedTuple):
    """A broken rule that other times might mend."""

    day: int  # from 1
    reason: Phrase
    item: Item


class CheckResults(BaseModel):
    problems: list[Phrase] = []  # broken rules
    warnings: list[Phrase] = []
    passed: list[Phrase] = []
    unchecked: list[Phrase] = []
    offer: Phrase | None = Field(None, exclude=True)  # in trips stored before they had `offers`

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
    id: str = ""  # shared by its versions
    needs: list[Phrase] = []  # what the user said about the party
    waived: list[Phrase] = []  # needs that were taken back
    removed: list[Item] = []  # from earlier versions, so that a calendar can cancel them
    estimated: Decimal | None = None  # how much of the total no source bears out
    for_model: str = ""  # all of it, for a follow-up's prompts
    party: list[Person] = []
    arrives: time | None = None  # nothing is visited before this on the first day
    leaves: time | None = None  # or after this on the last
    sights: dict[str, Sight] = {}  # all that were read about, by name, the best first
    rooms: list[Room] = []
    is_dated: bool = True  # if not, it starts on the day after it was made
    omitted: dict[str, Phrase] = {}  # why a sight was not taken, by its name
    assumptions: list[Phrase] = []
    offers: list[Offer] = []
    is_laid_out: bool = False  # code set its times, and keeps its meals and rests in step
    by_hand: bool = False  # this version or an earlier one was changed on the page
    edits: list[Change] = []  # that were asked for in words, so that none is repeated
    is_rejected: bool = False  # it breaks a rule, and went back to the model
    version: int = 0
    undo_to: int | None = None  # the version that an undo goes back to
    # Looked up afresh for each version, and not stored:
    roads: Roads = Field({}, exclude=True)
    unasked: list[str] = Field([], exclude=True)  # the places that the geocoder did not get to
    gaps: list[Phrase] = Field([], exclude=True)  # what else could not be looked up

    @model_validator(mode="after")
    def _upgrade(self) -> Self:
        """Give a trip from an earlier release what it lacks."""
        for position, item in enumerate(self.items):
            if not item.uid:  # it gets the one that its calendar file has always had
                item.uid = str(uuid5(NAMESPACE_URL, f"{self.title} {position} {item.start}"))
                item.number = position + 1
                item.found = [d for d in item.claims if item.source and d not in item.confirm]
        if self.checks.offer:
            self.offers = [Offer(text=self.checks.offer, changes=[Change(op="fit")])]
        return self

    def name_of(self, item: Item) -> str:
        """What a visit's facts are kept under. The town's name would match all that is in it."""
        return item.title if item.place in ("", self.region) else item.place

    def knows(self, name: str) -> bool:
        """Whether hours or prices were found for that sight."""
        return name in self.sights and bool(self.sights[name].opening or self.sights[name].prices)

    def facts_of(self, visit: Item) -> Sight:
        return self.sights.get(name := self.name_of(visit)) or Sight(name=name)

    @property
    def reserve(self) -> list[Sight]:
        """The sights that were found, and are not visited."""
        visited = set(map(self.name_of, self.visits))
        return [sight for name, sight in self.sights.items() if name not in visited]

    @property
    def left_out(self) -> list[Phrase]:
        return [self.omitted[sight.name] for sight in self.reserve if sight.name in self.omitted]

    @property
    def items(self) -> list[Item]:
        return [item for day in self.days for item in day.items]

    @property
    def visits(self) -> list[Item]:
        return [item for day in self.days for item in day.sights]

    def entries(self) -> Iterator[tuple[int, Day, Item]]:
        """Yield each item with its day, and that day's number from 1."""
        return ((n, day, item) for n, day in enumerate(self.days, 1) for item in day.items)

    def night_before(self, index: int) -> list[Item]:
        """The item that a day sets out from, if there is one."""
        return self.days[index - 1].items[-1:] if index else []

    @property
    def next_number(self) -> int:
        return max((item.number for item in (*self.items, *self.removed)), default=0) + 1

    @property
    def total(self) -> Decimal:
        return known_cost(self.items)

    @property
    def unpriced(self) -> list[Item]:
        return [item for item in self.items if item.cost is None]

    @property
    def destination(self) -> Spot | None:
        """The first located sight, or failing that a hotel, a meal, the region or a station."""
        names = [self.region, *(item.place for item in self.items)]
        others = (self.spots[name] for name in names if name in self.spots)
        return self.spot_of(self.items) or next(others, None)

    def spot_of(self, items: Iterable[Item]) -> Spot | None:
        """Where those items take place: at their first located sight, or a meal or a hotel."""
        stops = [item for item in items if item.kind != "travel" and item.place in self.spots]
        first = min(stops, key=lambda item: item.kind != "sight", default=None)
        return self.spots[first.place] if first else None


ITINERARY = AttachmentKind("itinerary", Trip)
FORECAST = AttachmentKind("weather", Forecast)


def _text(value: object) -> str:
    return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False, default=dict)


def known_cost(items: Iterable[Item]) -> Decimal:
    return sum((item.cost for item in items if item.cost is not None), Decimal(0))


def instant(local: datetime, zone: str | None) -> datetime:
    """The moment of a local time. A trip's items all have a zone, or none has."""
    return local.replace(tzinfo=ZoneInfo(zone) if zone else UTC).astimezone(UTC)
