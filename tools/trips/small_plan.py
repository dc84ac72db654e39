"""A small model cannot plan a trip, but can say what was asked for. Code writes the steps."""

from collections.abc import Sequence
from datetime import date, timedelta
from pathlib import Path
from typing import Annotated, Any, Literal, get_args
from unicodedata import east_asian_width

from pydantic import BaseModel, Field, WithJsonSchema, create_model

from language.amounts import find_amounts
from language.dates import find_dates
from language.phrase import Phrase
from language.tokens import clip
from tools.ability import Steps, plan_step
from tools.contract import ToolContext
from tools.trips import values, writing
from tools.trips.party import KNOWN_NEEDS
from tools.trips.readings import Weekday
from tools.trips.trip import ITINERARY, Trip
from tools.trips.values import folded
from tools.trips.versions import newest_versions

TRIP_TOKENS = 4000
_PROMPTS = Path(__file__).parent / "prompts"
_USUAL_MONEY = {"zh": "CNY", "en": "USD"}
Schema = dict[str, Any]

# A step's title, and its query.
_SIGHTS = (
    Phrase(en="Find sights in {there}", zh="查{there}的景点"),
    Phrase(en="{there} best sights", zh="{there} 景点 推荐"),
)
_VISIT = (
    Phrase(en="Look up the hours and tickets of {place}", zh="查{place}的开放时间和门票"),
    Phrase(en="{place} {there} opening hours tickets", zh="{place} {there} 开放时间 门票"),
)
_TRANSPORT = (
    Phrase(en="Look up travel from {start} to {end}", zh="查{start}到{end}的交通"),
    Phrase(en="{start} to {end} train timetable fare", zh="{start}到{end} 高铁 时刻表 票价"),
)
_LODGING = (
    Phrase(en="Look up lodging in {there}", zh="查{there}的住宿"),
    Phrase(en="{there} hotel price per night", zh="{there} 住宿 酒店 每晚 价格"),
)
_SIGHT = Phrase(en="sight", zh="景点")
_LAY_OUT = Phrase(en="Choose the sights and lay out the days", zh="挑选景点，排出行程")
_CHANGE = Phrase(en="Change the trip and check it again", zh="修改行程并重新核对")

_Texts = Annotated[list[str], Field(json_schema_extra={"maxItems": 12})]
_KNOWN = {"type": "string", "enum": list(KNOWN_NEEDS)}
_Needs = Annotated[list[str], WithJsonSchema({"type": "array", "items": _KNOWN, "maxItems": 6})]


class _Traveller(BaseModel):
    label: str = ""
    age: int = 0


class TripRequest(BaseModel):
    destination: str = ""
    origin: str = ""
    when: str = ""
    weekday: Literal["", "Mo", "Tu", "We", "Th", "Fr", "Sa", "Su"] = ""
    next_week: bool = False
    days: int = 0
    who: Annotated[list[_Traveller], Field(json_schema_extra={"maxItems": 12})] = []
    travellers: int = 0
    needs: _Needs = []
    other_needs: Annotated[list[str], Field(json_schema_extra={"maxItems": 4})] = []
    currency: str = ""
    budget: float = 0
    per_person: bool = False
    places: _Texts = []


class _Plan(list[dict[str, Any]]):
    def __init__(self, context: ToolContext) -> None:
        self._language = context.language

    def search(
        self, words: tuple[Phrase, Phrase], plan: dict[str, Any] | None = None, **places: str
    ) -> None:
        title, query = (phrase.fill(**places).say(self._language) for phrase in words)
        arguments = {"query": " ".join(query.split())}
        self.append(plan_step(f"s{len(self) + 1}", title, "web_search", arguments, **plan or {}))

    def ending_with(self, title: Phrase, tool: str, arguments: dict[str, Any]) -> Steps:
        id_, after = f"s{len(self) + 1}", [step["id"] for step in self]
        return [*self, plan_step(id_, title.say(self._language), tool, arguments, after=after)]


async def small_plan(context: ToolContext) -> Steps | None:
    """Return the steps that make or change a trip, or None if the message asks for neither."""
    given: dict[str, Any] = {
        "request": context.request,
        "about_me": context.about_me,
        "needs": list(KNOWN_NEEDS),
    }
    if trips := newest_versions(ITINERARY.read(context.attachments)):
        trip = _meant(trips, context.request)
        shown = clip(writing.for_model(trip), TRIP_TOKENS)
        shape = _change_request(trip, context)
        reply = dict(await context.ask(shape, _PROMPTS / "change.j2", trip=shown, **given))
        if reply["is_change"] and reply["changes"]:
            return _changing(trip, reply["changes"], context)
    request = await context.ask(TripRequest, _PROMPTS / "request.j2", **given)
    return _making(request, context)


def _meant(trips: Sequence[Trip], said: str) -> Trip:
    """Return the trip that is named, or else that has a sight which is, or else the newest."""

    def likeness(trip: Trip) -> tuple[bool, bool]:
        has_sight = any(folded(visit.title) in folded(said) for visit in trip.visits)
        return folded(trip.title) in folded(said), has_sight

    return max(trips, key=likeness)


def _making(request: TripRequest, context: ToolContext) -> Steps | None:
    there, home = _as_said(request.destination, context), _as_said(request.origin, context)
    if not (there and request.days > 0):
        return None
    named = [n for p in request.places if (n := _as_said(p, context)) not in ("", there, home)]
    travellers = max(request.travellers, len(request.who), 1)
    other_needs = [n for n in request.other_needs if folded(n) in folded(context.user_text)]
    stated = {float(amount.value) for amount in find_amounts(context.user_text) if amount.value}
    ages = {age: age for age in range(120) if age in stated}
    plan = _Plan(context)
    plan.search(_SIGHTS, {"find": [_SIGHT.say(context.language)]}, there=there)
    plan.search(_VISIT, {"for_each": "s1", "after": ["s1"]}, place="{item}", there=there)
    if named:
        plan.search(_VISIT, {"for_each": named}, place="{item}", there=there)
    for start, end in ((home, there), (there, home)) if home and home != there else ():
        plan.search(_TRANSPORT, start=start, end=end)
    if request.days > 1:
        plan.search(_LODGING, there=there)
    arguments: dict[str, Any] = {
        "destination": there,
        "origin": home,
        "date": str(_first_day(request, context) or ""),
        "days": request.days,
        "travellers": travellers,
        "party": [
            {"label": _bare(one.label)[:40], "age": ages.get(one.age)} for one in request.who
        ],
        "currency": values.read_currency(request.currency) or _USUAL_MONEY[context.language],
        "needs": [_bare(need) for need in (*request.needs, *other_needs)],
        "places": named,
        "candidates": ["{s1}"],
    }
    shares = travellers if request.per_person else 1
    if request.budget in stated or request.budget / travellers in stated:
        arguments["budget"] = request.budget * (shares if request.budget in stated else 1)
    return plan.ending_with(_LAY_OUT, "plan_trip", arguments)


def _first_day(request: TripRequest, context: ToolContext) -> date | None:
    """A small model miscounts days, so code reads the user's words, or counts to their weekday."""
    today, words = context.today, _as_said(request.when, context)
    dated = (found for found in find_dates(context.request) if found.day)
    spelled = [context.request[found.start : found.end] for found in dated]
    said = (values.read_date(text, today, context.request) for text in (*spelled[:1], words))
    day = next(filter(None, said), None)
    if request.when and not (day or words):  # it has put a date of its own for the user's words
        return values.near_day_in(context.request, today)
    if day or not (words and request.weekday):
        return day
    ahead = get_args(Weekday).index(request.weekday) - today.weekday()
    return today + timedelta(days=ahead + 7 * (request.next_week or ahead < 0))


def _as_said(name: str, context: ToolContext) -> str:
    """Return the longest part of the name that the user wrote. The rest is the model's addition."""
    name, said = _bare(name), folded(context.user_text)
    has_spaces = "W" not in map(east_asian_width, name)  # between its words, as Chinese has not
    pieces = name.replace(",", " ").split() if has_spaces else list(name)
    glue, spans = " " if has_spaces else "", range(len(pieces), 0, -1)
    parts = (glue.join(pieces[a : a + n]) for n in spans for a in range(len(pieces) - n + 1))
    return next(
        (p for p in parts if len(p) > 1 and 3 * len(p) >= len(name) and folded(p) in said), ""
    )


def _bare(name: object) -> str:
    """Without braces, which a step would take for a reference."""
    return str(name or "").replace("{", "").replace("}", "").strip()


def _changing(trip: Trip, changes: list[dict[str, Any]], context: ToolContext) -> Steps:
    known = {folded(name) for name in (*(item.title for item in trip.items), *trip.sights)}
    plan = _Plan(context)
    for name in dict.fromkeys(_bare(change.get("title")) for change in changes):
        if name and folded(name) not in known:
            plan.search(_VISIT, place=name, there=_bare(trip.region))
    for change in (change for change in changes if change.pop("per_person", False)):
        if each := next(find_amounts(str(change.get("value"))), None):
            change["value"] = str(each.value * trip.travellers)
    arguments = {"changes": changes, "trip": trip.id or trip.title}
    return plan.ending_with(_CHANGE, "change_trip", arguments)


def _change_request(trip: Trip, context: ToolContext) -> type[BaseModel]:
    """Return the shape of a reply that can name only this trip's items, days and needs."""

    def op(name: str, **fields: Schema) -> Schema:
        return {"type": "object", "properties": {"op": {"const": name}, **fields}}

    text: Schema = {"type": "string"}
    optional: Schema = {"default": None}
    item = text | {"enum": [f"#{item.number} {item.title}" for item in trip.items]}
    day: Schema = {"type": "integer", "enum": list(range(1, len(trip.days) + 1))}
    operations = [
        op("replace", item=item, title=text),
        op("move", item=item, day=day | optional, start=text | optional),
        op("add", kind=text | {"enum": ["sight", "meal"]}, title=text, day=day),
        op("remove", item=item),
        op("set_budget", value=text, per_person={"type": "boolean"} | optional),
        *(op(name, value=text) for name in ("set_date", "set_travellers", "add_need")),
        op("remove_day", day=day),
        op("swap_days", day=day, value=day),
        *map(op, ("add_day", "fit", "undo")),
    ]
    if needs := [need.say(context.language) for need in trip.needs]:
        operations.append(op("remove_need", value=text | {"enum": needs}))
    listed = WithJsonSchema({"type": "array", "items": {"anyOf": operations}, "maxItems": 6})
    changes: Any = (Annotated[list[dict[str, Any]], listed], [])
    return create_model("ChangeRequest", is_change=bool, changes=changes)
