"""Add what the world knows to a trip: places, roads, weather, holidays. It never fails the trip."""

import asyncio
from collections.abc import Iterator, Sequence
from contextlib import suppress
from datetime import date
from typing import NamedTuple

from language.phrase import Phrase
from tools.contract import ToolContext
from tools.trips.geocoder import Geocoder, closest, heart_of
from tools.trips.public_holidays import holiday_on
from tools.trips.router import Roads, Router
from tools.trips.service import Client, Pace, ServiceDown
from tools.trips.trip import FORECAST, Day, Forecast, Spot, Trip
from tools.trips.versions import Rewrites
from tools.trips.weather import REACH, Weather
from tools.trips.words import joined, short_date

LOCATING_SECONDS = 25  # at one place a second; what is found is cached for the next draft
MAX_PLACES = 60
SAME_WEATHER_KM = 30
STRAY_KM = 300

_NOT_FOUND = Phrase(
    en="Not found on the map, so distances to them were not checked: {names}.",
    zh="地图上没有找到这些地点，相关路程未核对：{names}。",
)
_NOT_ASKED = Phrase(
    en="The map service was down, slow or off, so distances to these were not checked: {names}.",
    zh="地图服务不可用、太慢或已关闭，这些地点的路程未核对：{names}。",
)
_TOO_EARLY = Phrase(
    en="Forecasts reach {reach} days ahead, so there is none yet for {names}.",
    zh="天气预报只到 {reach} 天后，{names}还没有预报。",
)
_NO_FORECAST = Phrase(en="No forecast could be had for {names}.", zh="没有查到{names}的天气。")
_NO_ROUTER = Phrase(
    en="The router did not answer or is off, so travel times are straight-line estimates.",
    zh="路线服务没有响应或已关闭，路上的时间是按直线估算的。",
)
_NO_HOLIDAYS = Phrase(
    en="Public holidays and time zones, as no place was located.",
    zh="公共假日和时区（没有定位到任何地点）。",
)

_NO_PLACE = Phrase(
    en="No place is given for these, so distances to them were not checked: {names}.",
    zh="这些项目没有写地点，相关路程未核对：{names}。",
)


class Survey(NamedTuple):
    roads: Roads
    unasked: Sequence[str] = ()  # the places that the geocoder did not get to
    unchecked: Sequence[Phrase] = ()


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
        client = Client(contact, timeout)
        self.geocoder = Geocoder(geocoder_url, client, interval, pace)
        self.router = Router(router_url, client) if router_url else None
        self.weather = Weather(weather_url, client)
        self.rewrites = Rewrites()

    async def survey(
        self,
        trip: Trip,
        context: ToolContext,
        unchecked: Sequence[Phrase],
        stations: Sequence[str] = (),
    ) -> Survey:
        """Locate the trip's places, note its holidays, and find the roads between the places."""
        unasked = await self._locate(trip, stations, context)
        await asyncio.to_thread(_add_holidays, trip)
        if not (self.router and len(trip.spots) > 1):
            return Survey({}, unasked, unchecked)
        if not context.no_web:
            with suppress(ServiceDown):
                roads = await self.router.roads(list(trip.spots.values()))
                return Survey(roads, unasked, unchecked)
        return Survey({}, unasked, [*unchecked, _NO_ROUTER])

    async def add_weather(self, trip: Trip, context: ToolContext) -> None:
        """Each day's forecast, asking only for what is not known."""
        known = [] if context.fresh else FORECAST.read(context.attachments)
        known += (day.weather for day in trip.days if day.weather and context.no_web)

        async def add(day: Day, spot: Spot | None) -> None:
            day.weather = _looked_up(known, day, spot)
            if spot and not (day.weather or context.no_web):
                with suppress(ServiceDown):  # `gaps` reports it
                    day.weather = await self.weather.forecast(spot, day.date, context.today)

        await asyncio.gather(*map(add, trip.days, _whereabouts(trip)))

    async def _locate(self, trip: Trip, stations: Sequence[str], context: ToolContext) -> list[str]:
        """Return the names that were not reached. What was located before is not asked again."""
        names = [trip.region, *stations, *(n for item in trip.items for n in item.places)]
        names = list(filter(None, dict.fromkeys([*names, *(s.name for s in trip.reserve)])))
        found = {name: [spot] for name, spot in trip.spots.items() if name in names}
        with suppress(ServiceDown, TimeoutError):
            async with asyncio.timeout(LOCATING_SECONDS):
                for name in names[:MAX_PLACES]:
                    if not (name in found or context.no_web):
                        region = next(iter(found.get(trip.region, [])), None)
                        found[name] = await self.geocoder.namesakes(name, context.language, region)
        trip.spots = await asyncio.to_thread(_choose, trip, found, stations)
        return [name for name in names if name not in found]


def gaps(trip: Trip, survey: Survey, today: date) -> Iterator[Phrase]:
    """What could not be checked, for want of a place, a service or a forecast."""
    names = dict.fromkeys(n for item in trip.items for n in item.places if n not in trip.spots)
    unknown = [day.date for day in trip.days if not day.weather]
    groups: list[tuple[Phrase, Sequence[Phrase | str]]] = [
        (_NOT_FOUND, [name for name in names if name not in survey.unasked]),
        (_NOT_ASKED, [name for name in names if name in survey.unasked]),
        (_NO_PLACE, [item.title for day in trip.days for item in day.sights if not item.place]),
        (_TOO_EARLY, [short_date(day) for day in unknown if day > today + REACH]),
        (_NO_FORECAST, [short_date(day) for day in unknown if day <= today + REACH]),
    ]
    yield from (
        phrase.fill(names=joined(group), reach=REACH.days) for phrase, group in groups if group
    )
    yield from [*survey.unchecked, *[_NO_HOLIDAYS] * (not trip.spots)]


def _choose(trip: Trip, found: dict[str, list[Spot]], stations: Sequence[str]) -> dict[str, Spot]:
    known = {name: namesakes for name, namesakes in found.items() if namesakes}
    if not known:
        return {}
    heart = known[trip.region][0] if trip.region in known else heart_of(list(known.values()))
    spots = {name: closest(namesakes, heart) for name, namesakes in known.items()}
    # Hotels and restaurants share names the world over: one far from all else is a namesake.
    landmarks = {n for item in trip.items if item.kind in ("sight", "travel") for n in item.places}
    anchors = [spots[name] for name in (*landmarks, *stations, trip.region) if name in spots]
    return {
        name: spot
        for name, spot in spots.items()
        if min(map(spot.km_between_edges, anchors), default=0) < STRAY_KM
    }


def _add_holidays(trip: Trip) -> None:
    for day, spot in zip(trip.days, _whereabouts(trip), strict=True):
        day.holiday = holiday_on(day.date, spot)


def _whereabouts(trip: Trip) -> list[Spot | None]:
    """Where each day is spent: at its first sight, or a meal or hotel, or where the last was."""
    spot, spots = trip.destination, []
    for day in trip.days:
        stops = sorted(day.items, key=lambda item: item.kind != "sight")
        names = (item.place for item in stops if item.kind != "travel")
        spot = next((trip.spots[name] for name in names if name in trip.spots), spot)
        spots.append(spot)
    return spots


def _looked_up(known: Sequence[Forecast], day: Day, spot: Spot | None) -> Forecast | None:
    for forecast in reversed(known):
        nearby = spot is None or spot.km_to(forecast.spot) < SAME_WEATHER_KM
        if forecast.date == day.date and nearby:
            return forecast
    return None
