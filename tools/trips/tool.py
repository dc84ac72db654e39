"""The tools that every run has: a forecast, and the check of an itinerary that a model wrote."""

import asyncio
from datetime import date as Date
from urllib.parse import urlencode

from language.phrase import Phrase
from tools.contract import Document, Observation, Tool, ToolContext, ToolError, tool
from tools.trips import words
from tools.trips.arguments import Days, Integer, Needs, Number, Text, naming_needs
from tools.trips.draft import optional_text, read_day, read_trip
from tools.trips.geocoder import Geocoder
from tools.trips.review import review
from tools.trips.router import Roads, Router
from tools.trips.service import Pace, ServiceDown
from tools.trips.survey import add_holidays, add_weather, find_roads, locate
from tools.trips.trip import FORECAST, Forecast, Spot, Trip
from tools.trips.versions import Rewrites, adopt, inherit_needs, request_of, stored_trips
from tools.trips.weather import REACH, Weather, describe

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
_TITLE = Phrase(en="{place}, {day} · {credits}", zh="{place} {day} · {credits}")


class TripServices:
    """One for the whole process, so that every run shares the pace and the caches."""

    def __init__(
        self,
        geocoder_url: str = "https://nominatim.openstreetmap.org",
        weather_url: str = "https://api.open-meteo.com",
        contact: str = "",
        *,
        interval: float | None = None,
        timeout: float = 5,
        router_url: str = "",
        pace: Pace | None = None,
    ) -> None:
        """`interval` is the pause between geocoder requests: a second, or none on loopback.

        `pace` is awaited before each of them as well, so that several processes can share a rate.
        """
        self.geocoder = Geocoder(
            geocoder_url, contact=contact, timeout=timeout, interval=interval, pace=pace
        )
        self.router = Router(router_url, contact=contact, timeout=timeout) if router_url else None
        self.weather = Weather(weather_url, contact=contact, timeout=timeout)
        self.rewrites = Rewrites()

    async def survey(self, trip: Trip, context: ToolContext) -> Roads:
        """Locate the trip's places, note its holidays, and return the roads between the places."""
        await locate(trip, self.geocoder, context)
        await asyncio.to_thread(add_holidays, trip)
        return await find_roads(trip, self.router)


def trip_tools(services: TripServices) -> list[Tool]:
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
        day, name = read_day(date, context.today), optional_text(place)
        if day < context.today:
            raise ToolError(_PAST.fill(day=day, today=context.today))
        find, area = services.geocoder.find, optional_text(region)
        try:
            near = await find(area, context.language) if area else None
            spot = (await find(name, context.language, near) if name else None) or near
            if spot is None:
                raise ToolError(_NO_SUCH_PLACE.fill(place=name))
            forecast = await services.weather.forecast(spot, day, context.today)
        except ServiceDown:  # no failure, which would hold up the trip that waits for it
            return Observation(text=_DOWN.en, caveat=_NO_FORECAST.fill(place=name, day=day))
        return _weather_report(spot, day, forecast, context)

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
    ) -> Observation:
        """Check and show a trip plan.
        region: the destination. date: YYYY-MM-DD. start, end: HH:MM, no
        overlaps, with time to travel. End each day but the last with a stay (21:00 to 07:00).
        place: its name on a map ("A → B" for travel). cost: for the whole party; omit if unknown.
        source: the n of [n]. needs: of the people who go.
        """
        given = {"title": title, "currency": currency, "travellers": travellers, "days": days}
        given |= {"budget": budget, "region": region, "needs": needs}
        request, earlier = request_of(context), stored_trips(context.attachments)
        with services.rewrites.taken(request) as taken:
            trip = await asyncio.to_thread(read_trip, given, context)
            trip.request = request
            adopt(trip, earlier, taken)
            inherit_needs(trip, earlier)
            roads = await services.survey(trip, context)
            await add_weather(trip, services.weather, context)
            return await asyncio.to_thread(review, trip, roads, earlier, context)

    return [get_weather, naming_needs(make_itinerary)]


def _weather_report(
    spot: Spot, day: Date, forecast: Forecast | None, context: ToolContext
) -> Observation:
    about = {"place": spot.name, "address": spot.address, "day": day}
    if forecast:
        text = _FORECAST.fill(**about, weather=describe(forecast))
        attachment = FORECAST.attach(forecast)
    else:
        text, attachment = _BEYOND_REACH.fill(**about, reach=REACH.days), None
    query = urlencode({"latitude": spot.lat, "longitude": spot.lon, "date": day})
    document = Document(
        url=f"https://open-meteo.com/?{query}",
        title=_TITLE.fill(**about, credits=words.CREDITS).say(context.language),
        text=text.say(context.language),
        kind="service",
    )
    return Observation(
        documents=[document], attachments=[attachment] if attachment else [], trace=[text]
    )
