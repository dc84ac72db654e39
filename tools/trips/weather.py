"""Forecasts from Open-Meteo."""

from datetime import date, timedelta
from typing import NamedTuple

from pydantic import BaseModel, TypeAdapter

from language.phrase import Phrase
from tools.trips.service import Service, ServiceDown
from tools.trips.trip import Forecast, Spot
from tools.trips.words import joined

REACH = timedelta(days=15)
LIKELY = 60  # per cent
FIRST_WET_CODE = 51  # drizzle

_DAILY = ("weather_code", "temperature_2m_min", "temperature_2m_max")
_RAIN_CHANCE = "precipitation_probability_max"


class Sky(NamedTuple):
    icon: str
    words: Phrase


# Each holds from its WMO code up to the next.
_SKIES = {
    0: Sky("☀️", Phrase(en="Clear", zh="晴")),
    1: Sky("🌤️", Phrase(en="Mostly clear", zh="晴间多云")),
    2: Sky("⛅", Phrase(en="Partly cloudy", zh="多云")),
    3: Sky("☁️", Phrase(en="Overcast", zh="阴")),
    45: Sky("🌫️", Phrase(en="Fog", zh="雾")),
    51: Sky("🌦️", Phrase(en="Drizzle", zh="毛毛雨")),
    56: Sky("🌧️", Phrase(en="Freezing drizzle", zh="冻毛毛雨")),
    61: Sky("🌧️", Phrase(en="Light rain", zh="小雨")),
    63: Sky("🌧️", Phrase(en="Rain", zh="中雨")),
    65: Sky("🌧️", Phrase(en="Heavy rain", zh="大雨")),
    66: Sky("🌧️", Phrase(en="Freezing rain", zh="冻雨")),
    71: Sky("🌨️", Phrase(en="Snow", zh="雪")),
    80: Sky("🌦️", Phrase(en="Showers", zh="阵雨")),
    85: Sky("🌨️", Phrase(en="Snow showers", zh="阵雪")),
    95: Sky("⛈️", Phrase(en="Thunderstorms", zh="雷雨")),
}


class _Reply(BaseModel):
    daily: dict[str, list[float | str | None]] = {}

    def figure(self, name: str, day: date) -> float | None:
        by_day = dict(zip(self.daily.get("time", []), self.daily.get(name, []), strict=False))
        value = by_day.get(day.isoformat())
        return value if isinstance(value, float) else None


class Weather(Service[_Reply]):
    shape, keep_seconds = TypeAdapter(_Reply), 1800

    async def forecast(self, spot: Spot, day: date, today: date) -> Forecast | None:
        """None for a day beyond the forecast's reach."""
        if not today <= day <= today + REACH:
            return None
        query = {"latitude": f"{spot.lat:.3f}", "longitude": f"{spot.lon:.3f}", "timezone": "auto"}
        query |= dict.fromkeys(("start_date", "end_date"), day.isoformat())
        query["daily"] = ",".join([*_DAILY, _RAIN_CHANCE])
        try:
            reply = await self.get("/v1/forecast", query)
        except ServiceDown as error:
            if 400 in error.args:  # its last day is counted in its own zone, not the user's
                return None
            raise
        code, low, high = (reply.figure(name, day) for name in _DAILY)
        if low is None or high is None:
            return None
        wmo, rain = None if code is None else int(code), reply.figure(_RAIN_CHANCE, day)
        return Forecast(spot=spot, date=day, code=wmo, low=low, high=high, rain_chance=rain)


def sky(forecast: Forecast) -> Sky | None:
    known = [code for code in _SKIES if forecast.code is not None and code <= forecast.code]
    return _SKIES[known[-1]] if known else None


def is_wet(forecast: Forecast | None) -> bool:
    return forecast is not None and (
        (forecast.code or 0) >= FIRST_WET_CODE or (forecast.rain_chance or 0) >= LIKELY
    )


def describe(forecast: Forecast) -> Phrase:
    low, high = round(forecast.low), round(forecast.high)
    parts = [above.words] if (above := sky(forecast)) else []
    parts.append(Phrase(en=f"{low} to {high} °C", zh=f"{low}～{high}°C"))
    if (chance := forecast.rain_chance) is not None:
        parts.append(Phrase(en=f"{chance:.0f}% chance of rain", zh=f"降水概率 {chance:.0f}%"))
    return joined(parts, ", ", "，")
