"""The tools for trips and forecasts."""

import asyncio
from typing import Annotated, Any, get_args
from urllib.parse import urlencode

from pydantic import WithJsonSchema

from language.phrase import Phrase
from tools.contract import Document, Observation, Tool, ToolContext, ToolError, tool
from tools.trips import words
from tools.trips.draft import Drafter, read_objects
from tools.trips.making import TripMaker
from tools.trips.party import WHAT_THEY_NEED, WHO_GOES
from tools.trips.service import ServiceDown
from tools.trips.survey import TripServices
from tools.trips.trip import (
    FORECAST,
    MAX_DAYS,
    ONE_DAY,
    Change,
    Day,
    ItemFields,
    Kind,
    Mode,
    Operation,
)
from tools.trips.values import folded, one_line, read_names
from tools.trips.weather import REACH, describe

MAX_CHANGES, MAX_PLACES = 60, 40


def _list_of(required: list[str], **properties: Any) -> dict[str, Any]:
    entry = {"type": "object", "properties": properties, "required": required}
    return {"type": "array", "items": entry}


# Models are shown exact types but may send anything: `draft` reads it, and gives better reasons.
_TEXT, _NUMBER, _INTEGER = {"type": "string"}, {"type": "number"}, {"type": "integer"}
_ITEM: dict[str, Any] = dict.fromkeys(ItemFields.model_fields, _TEXT) | {
    "kind": {**_TEXT, "enum": list(get_args(Kind))},
    "mode": {**_TEXT, "enum": list(get_args(Mode)[1:])},
    "cost": _NUMBER,
    "source": _INTEGER,
    "minutes": _INTEGER,
    "hours": {**_TEXT, "description": "If found, as Tu-Su 09:00-17:00"},
    "alternative": {**_TEXT, "description": "For rain or tired legs"},
}
_ITEMS = _list_of(["start", "end", "kind", "title"], **_ITEM)
_PARTY = _list_of(["label"], label=_TEXT, age=_INTEGER)
_OP = {**_TEXT, "enum": list(get_args(Operation))}
_CHANGES = _list_of(["op"], op=_OP, item=_TEXT, day=_INTEGER, value=_TEXT, party=_PARTY, **_ITEM)
Text = Annotated[Any, WithJsonSchema(_TEXT)]
Texts = Annotated[Any, WithJsonSchema({"type": "array", "items": _TEXT})]
Number = Annotated[Any, WithJsonSchema(_NUMBER)]
Integer = Annotated[Any, WithJsonSchema(_INTEGER)]
Needs = Annotated[
    Any, WithJsonSchema({"type": "array", "items": _TEXT, "description": WHAT_THEY_NEED})
]
Party = Annotated[Any, WithJsonSchema(_PARTY | {"description": WHO_GOES})]
Days = Annotated[Any, WithJsonSchema(_list_of(["date", "items"], date=_TEXT, items=_ITEMS))]
Changes = Annotated[Any, WithJsonSchema(_CHANGES)]

_PAST = Phrase(
    en="{day} is in the past, so it has no forecast. Today is {today}.",
    zh="{day} 已经过去，没有天气预报。今天是 {today}。",
)
_NO_SUCH_PLACE = Phrase(
    en='"{place}" was not found on the map. Try the name of its town or county.',
    zh="地图上没有找到“{place}”，请改用所在城市或县的名称。",
)
_DOWN = Phrase(
    en="The map or weather service is not answering. Search the web for the forecast instead.",
    zh="地图或天气服务没有响应，请改用网页搜索查天气。",
)
_NO_FORECAST = Phrase(
    en="The weather service gave no forecast for {place} on {day}.",
    zh="天气服务没有给出{place} {day} 的预报。",
)
_FORECAST = Phrase(
    en="Forecast for {place} ({address}) on {day}: {weather}.",
    zh="{place}（{address}）{day} 的天气预报：{weather}。",
)
_BEYOND_REACH = Phrase(
    en="There is no forecast yet for {place} ({address}) on {day}: "
    "forecasts reach at most {reach} days ahead.",
    zh="{place}（{address}）{day} 还没有天气预报：预报最远只到 {reach} 天后。",
)
_CREDITED = Phrase(en="{place}, {day} · {credits}", zh="{place} {day} · {credits}")
_TITLE = Phrase(en="{days}-day trip to {place}", zh="{place}{days}日游")
_WHAT_TRIP = Phrase(
    en="Give a destination, and the names of 1 to {places} places to see.",
    zh="请给出目的地，以及 1 到 {places} 个要去的地点。",
).fill(places=MAX_PLACES)


def trip_tools(services: TripServices) -> list[Tool]:
    """Made afresh for each run."""
    maker = TripMaker(services)

    @tool(
        en="Checking the weather: {place}, {date}",
        zh="查询天气：{place} {date}",
        read_only=True,
        sends_to="service",
    )
    async def get_weather(
        place: str, date: str, context: ToolContext, region: Text = ""
    ) -> Observation:
        """Forecast for a town on one date (YYYY-MM-DD). region: its city or province."""
        day, name = (read := Drafter(context)).day(date), one_line(place)
        read.finish()
        if day < context.today:
            raise ToolError(_PAST.fill(day=day, today=context.today))
        find, area = services.geocoder.find, one_line(region)
        try:
            near = await find(area, context.language) if area else None
            spot = (await find(name, context.language, near) if name else None) or near
            if spot is None:
                raise ToolError(_NO_SUCH_PLACE.fill(place=name))
            forecast = await services.weather.forecast(spot, day, context.today)
        except ServiceDown:  # no failure, which would hold up the trip that waits for it
            return Observation(text=_DOWN.en, caveat=_NO_FORECAST.fill(place=name, day=day))
        about = {"place": spot.name, "address": spot.address, "day": day}
        text = _BEYOND_REACH.fill(**about, reach=REACH.days)
        text = _FORECAST.fill(**about, weather=describe(forecast)) if forecast else text
        query = urlencode({"latitude": spot.lat, "longitude": spot.lon, "date": day})
        document = Document(
            url=f"https://open-meteo.com/?{query}",
            title=_CREDITED.fill(**about, credits=words.CREDITS).say(context.language),
            text=text.say(context.language),
            kind="service",
        )
        attachments = [FORECAST.attach(forecast)] if forecast else []
        return Observation(documents=[document], attachments=attachments, trace=[text])

    @tool(en="Checking the itinerary: {title}", zh="核对行程：{title}", sends_to="service")
    async def make_itinerary(
        title: Text,
        currency: Text,
        travellers: Integer,
        days: Days,
        context: ToolContext,
        budget: Number = None,
        region: Text = "",
        needs: Needs = None,
        party: Party = None,
    ) -> Observation:
        """Check and show a trip plan. region: the destination. days: [{date: YYYY-MM-DD, items:
        [{start, end: HH:MM, kind: travel|sight|meal|rest|stay, title, place, cost, source}]}], with
        no overlaps and with time to travel. End each day but the last with a stay (21:00 to 07:00).
        place: its name on a map; for travel "A → B", with mode: walk|road|rail|air. cost, budget:
        for the whole party; omit if unknown. source: the n of [n]. Sights' hours and tickets are
        filled in from what was read.
        """
        trip = (read := Drafter(context)).heading(title, region, currency, travellers, party)
        read.add_demands(trip, budget, needs)
        await asyncio.to_thread(read.add_days, trip, days)
        read.finish()
        return await maker.written(trip, context)

    @tool(en="Laying out the trip: {destination}", zh="排行程：{destination}", sends_to="service")
    async def plan_trip(
        destination: Text,
        date: Text,
        days: Integer,
        travellers: Integer,
        currency: Text,
        places: Texts,
        context: ToolContext,
        origin: Text = "",
        budget: Number = None,
        needs: Needs = None,
        party: Party = None,
        arrives: Text = "",
        leaves: Text = "",
        title: Text = "",
        candidates: Texts = None,
    ) -> Observation:
        """Lay out, check and show a trip to one town or region, after its sights, transport and
        lodging were looked up. Times, prices, meals, naps and nights are filled in from what was
        read. places: the sights that the user asks for, or else the best. candidates: further
        sights, best first, to make about three a day. date: the first day as YYYY-MM-DD, or "" if
        not said. origin: the town they come from, if said. currency: the code of the budget's, or
        else the local one. budget: for the whole party. arrives, leaves: HH:MM, only if the user
        says when they get there or must go.
        """
        read, region, home = Drafter(context), one_line(destination), one_line(origin)
        length, home = read.count("days", days, MAX_DAYS), "" if home == region else home
        title = one_line(title) or _TITLE.fill(days=length, place=region).say(context.language)
        trip = read.heading(title, region, currency, travellers, party)
        read.add_demands(trip, budget, needs)
        trip.is_dated = bool(one_line(date))
        first = read.day(date) if trip.is_dated else context.today + ONE_DAY
        trip.days = [Day(date=first + n * ONE_DAY, items=[]) for n in range(length)]
        trip.arrives, trip.leaves = read.clock("arrives", arrives), read.clock("leaves", leaves)
        read.finish()
        named = [name for name in read_names(places) if name not in (region, home)]
        offered = [name for name in read_names(candidates) if name not in (region, home)]
        names = list({folded(name): name for name in [*named, *offered]}.values())[:MAX_PLACES]
        if not (region and names and len(named) <= MAX_PLACES):
            raise ToolError(_WHAT_TRIP)
        return await maker.laid_out(trip, home, named, names, context)

    @tool(en="Changing the trip", zh="修改行程", sends_to="service", works_offline=True)
    async def change_trip(changes: Changes, context: ToolContext, trip: Text = "") -> Observation:
        """Change the trip that was made or drafted last, and check it again. item: its #number or
        name. day: its number, from 1. Each op: replace (item, and only the fields that change);
        move (item, day and/or start); add (day, kind, title; start if it matters); remove, fix,
        unfix (item); add_day (day: the number that it gets; it is filled with sights that were
        found); remove_day (day); swap_days (day, and the other in value); set_travellers (value:
        how many in all; party: those who join, or everyone); set_budget, set_date, add_need,
        remove_need (value); fit (take the nearest schedule that passes); undo. Times are worked
        out for you. trip: its title, if there are several.
        """
        wanted = read_objects(Change, "changes", changes, MAX_CHANGES)
        return await maker.changed(one_line(trip), wanted, context)

    return [get_weather, make_itinerary, plan_trip, change_trip]
