"""Add what the world knows to a trip: places, roads, weather, holidays. It never fails the trip."""

import asyncio
from collections.abc import Iterator, Sequence
from contextlib import suppress
from datetime import date
from functools import lru_cache
from urllib.parse import urlsplit

from language.phrase import Phrase
from tools.contract import ToolContext
from tools.trips.maps import Geocoder, Router, closest, heart_of
from tools.trips.service import Pace, ServiceDown
from tools.trips.trip import FORECAST, Day, Spot, Trip
from tools.trips.weather import REACH, Weather
from tools.trips.words import listing, short_date

LOCATING_SECONDS = 25  # at one place a second; what is found is cached for the next draft
MAX_PLACES = 60
SAME_WEATHER_KM = 30
STRAY_KM = 300
_OWN_CALENDAR = ("HK", "MO")  # the map lists them as parts of China

_NOT_FOUND = Phrase(
    en="Not found on the map, so distances to them were not checked: {names}.",
    zh="地图上没有找到这些地点，相关路程未核对：{names}。",
)
_NOT_ASKED = Phrase(
    en="The map service was down, slow or off, so distances to these were not checked: {names}.",
    zh="地图服务不可用、太慢或已关闭，这些地点的路程未核对：{names}。",
)
_TOO_EARLY = Phrase(
    en=f"Forecasts reach {REACH.days} days ahead, so there is none yet for {{names}}.",
    zh=f"天气预报只到 {REACH.days} 天后，{{names}}还没有预报。",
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
        if interval is None:
            is_local = urlsplit(geocoder_url).hostname in ("localhost", "127.0.0.1", "::1")
            interval = 0 if is_local else 1
        self.geocoder = Geocoder(geocoder_url, contact, timeout, interval, pace)
        self.router = Router(router_url, contact, timeout) if router_url else None
        self.weather = Weather(weather_url, contact, timeout)

    async def survey(self, trip: Trip, context: ToolContext, stations: Sequence[str] = ()) -> None:
        """Locate the trip's places, note its holidays, and find the roads between the places."""
        await self._locate(trip, stations, context)
        await asyncio.to_thread(_add_holidays, trip)
        if self.router and len(trip.spots) > 1:
            if not context.no_web:
                with suppress(ServiceDown):
                    trip.roads = await self.router.roads(list(trip.spots.values()))
                    return
            trip.gaps.append(_NO_ROUTER)

    async def add_weather(self, trip: Trip, context: ToolContext) -> None:
        """Each day's forecast, asking only for what is not known."""
        known = [] if context.fresh else FORECAST.read(context.attachments)
        known += (day.weather for day in trip.days if day.weather and context.no_web)

        async def add(day: Day, spot: Spot | None) -> None:
            near = [f for f in known if spot is None or spot.km_to(f.spot) < SAME_WEATHER_KM]
            day.weather = next((f for f in reversed(near) if f.date == day.date), None)
            if spot and not (day.weather or context.no_web):
                with suppress(ServiceDown):  # `gaps` reports it
                    day.weather = await self.weather.forecast(spot, day.date, context.today)

        await asyncio.gather(*(add(day, spot) for day, spot in _whereabouts(trip)))

    async def _locate(self, trip: Trip, stations: Sequence[str], context: ToolContext) -> None:
        """What was located before is not asked again."""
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
        trip.unasked = [name for name in names if name not in found]


def gaps(trip: Trip, today: date) -> Iterator[Phrase]:
    """What could not be checked, for want of a place, a service or a forecast."""
    lost = [name for item in trip.items for name in item.places if name not in trip.spots]
    yield from listing(_NOT_FOUND, (name for name in lost if name not in trip.unasked))
    yield from listing(_NOT_ASKED, (name for name in lost if name in trip.unasked))
    yield from listing(_NO_PLACE, (visit.title for visit in trip.visits if not visit.place))
    unknown, last = [day.date for day in trip.days if not day.weather], today + REACH
    yield from listing(_TOO_EARLY, (short_date(day) for day in unknown if day > last))
    yield from listing(_NO_FORECAST, (short_date(day) for day in unknown if day <= last))
    yield from trip.gaps
    if not trip.spots:
        yield _NO_HOLIDAYS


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


def _whereabouts(trip: Trip) -> Iterator[tuple[Day, Spot | None]]:
    """Yield where each day is spent. One with no located stop is spent where the last was."""
    spot = trip.destination
    for day in trip.days:
        yield day, (spot := trip.spot_of(day.items) or spot)


def _add_holidays(trip: Trip) -> None:
    for day, spot in _whereabouts(trip):
        day.holiday = _holiday_on(day.date, spot) if spot else None


def _holiday_on(day: date, spot: Spot) -> Phrase | None:
    country = spot.country or ("CN" if spot.in_china else "")
    if country == "CN" and spot.province in _OWN_CALENDAR:
        country = spot.province
    return _holidays(country, spot.province, day.year).get(day)


@lru_cache(64)
def _holidays(country: str, province: str, year: int) -> dict[date, Phrase]:
    import holidays

    try:
        national = holidays.country_holidays(country)
    except NotImplementedError:  # a country that the package has no calendar for
        return {}
    part = province if province in national.subdivisions else None
    chinese = "zh_CN" if "zh_CN" in national.supported_languages else "en_US"
    en, zh = (
        holidays.country_holidays(country, part, year, language=language)
        for language in ("en_US", chinese)
    )
    return {day: Phrase(en=name, zh=zh.get(day, name)) for day, name in en.items()}
