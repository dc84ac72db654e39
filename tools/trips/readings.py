"""What a model says that the sources say. Nothing here is trusted until `notices` proves it."""

from collections.abc import Sequence
from typing import Annotated, Any, Literal

from pydantic import BaseModel, Field, WithJsonSchema, create_model

from tools.trips.trip import Mode

Weekday = Literal["Mo", "Tu", "We", "Th", "Fr", "Sa", "Su"]
Lines = list[int]  # the numbers of the sentences that say so
Money = Annotated[float, Field(allow_inf_nan=False)]


class LastEntry(BaseModel):
    closes: str
    last_entry: str


class HoursReading(BaseModel):
    lines: Lines = []
    notation: str = ""
    last_entries: list[LastEntry] | None = None
    last_entry_minutes: int | None = None
    is_exact: bool = False


class PriceReading(BaseModel):
    lines: Lines = []
    amount: Money
    currency: str = ""
    min_age: int | None = None
    max_age: int | None = None
    when: str | None = None


class SightReading(BaseModel):
    name: str
    called: list[str] | None = None
    hours: list[HoursReading] = []
    prices: list[PriceReading] = []
    minutes: int | None = None
    is_outdoor: bool | None = None
    steps: Lines | None = None
    may_be_shut: Lines | None = None
    tips: Lines | None = None


class Service(BaseModel):
    """A train, coach or flight, as a small model is asked for it."""

    mode: Mode = ""
    origin: str = ""
    leaves: str = ""
    goal: str = ""
    arrives: str = ""
    fare: Money | None = None


class JourneyReading(Service):
    lines: Lines = []
    is_return: bool = False
    number: str | None = None


class RoomReading(BaseModel):
    lines: Lines = []
    amount: Money
    near: list[str] = []


class Reading(BaseModel):
    sights: list[SightReading] = []
    journeys: list[JourneyReading] = []
    rooms: list[RoomReading] = []
    best_known: str = ""
    why_not: str = ""


class EasySight(BaseModel):
    opens: str = ""
    closes: str = ""
    closed_on: Annotated[list[Weekday], Field(json_schema_extra={"maxItems": 3})] = []
    ticket: Literal["not said", "free", "paid"] = "not said"
    price: Money = 0
    visit_hours: Money = 0
    is_outdoor: bool | None = True


def easy_shape(names: Sequence[str], travels: bool, sleeps: bool) -> type[BaseModel]:
    """A small model's form: no notation, no line numbers, and one entry for each sight."""
    each: dict[str, Any] = {
        f"sight_{n}": (EasySight, Field(EasySight(), alias=name)) for n, name in enumerate(names)
    }
    among = WithJsonSchema({"type": "string", "enum": list(names)})
    fields: dict[str, Any] = {
        "best_known": (Annotated[str, among], ""),
        "sights": create_model("Sights", **each),
        **dict.fromkeys(["there", "back"] * travels, (Service, Service())),
        **dict.fromkeys(["room_price"] * sleeps, (Money, 0)),
    }
    return create_model("EasyReading", **fields)
