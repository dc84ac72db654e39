"""OpenStreetMap's services: Nominatim finds places, and OSRM the driving times between them."""

from collections.abc import Sequence
from datetime import timedelta
from itertools import product
from typing import Annotated

from pydantic import BaseModel, Field, TypeAdapter

from language.phrase import Language
from tools.trips.service import Service, ServiceDown
from tools.trips.trip import Roads, Spot

NEARBY_KM = 150
MAX_SPOTS = 100  # OSRM's own default for a table
OFF_THE_MAP_METRES = 5000  # a router for one region moves any other place to its nearest road
_VIEW_DEGREES = 1.5


class _Match(BaseModel):
    lat: float = Field(ge=-90, le=90)
    lon: float = Field(ge=-180, le=180)
    display_name: str = ""
    address: dict[str, str] = {}
    extratags: dict[str, str] | None = None
    boundingbox: tuple[float, float, float, float] | None = None  # south, north, west, east

    def spot(self, name: str) -> Spot:
        parts = [part.strip() for part in (self.display_name or name).split(",")]
        spot = Spot(
            name=name,
            address=", ".join(part for part in parts if not part.isdigit()),  # no postcode
            lat=self.lat,
            lon=self.lon,
            in_china=self.address.get("country_code") == "cn",
            country=self.address.get("country_code", "").upper(),
            province=(
                self.address.get("ISO3166-2-lvl4") or self.address.get("ISO3166-2-lvl3", "")
            ).partition("-")[2],
            hours=(self.extratags or {}).get("opening_hours", "")[:255],
        )
        if not self.boundingbox:
            return spot
        # A region's point is its seat, which may be far from its middle.
        corners = product(self.boundingbox[:2], self.boundingbox[2:])
        reach = max(spot.km_to(spot.model_copy(update={"lat": y, "lon": x})) for y, x in corners)
        return spot.model_copy(update={"radius_km": round(reach, 1)})


class _Waypoint(BaseModel):
    distance: float = 0


class _Table(BaseModel):
    durations: list[list[Annotated[float, Field(ge=0, lt=1e8)] | None]]
    sources: list[_Waypoint] = []


class Router(Service[_Table]):
    shape, keep_seconds = TypeAdapter(_Table), 3600

    async def roads(self, spots: Sequence[Spot]) -> Roads:
        """The time for each pair of places that a road joins, in one request."""
        spots = spots[:MAX_SPOTS]
        points = ";".join(f"{spot.lon:.5f},{spot.lat:.5f}" for spot in spots)
        table = await self.get(f"/table/v1/driving/{points}", {})
        if {len(table.durations), *map(len, table.durations)} != {len(spots)}:
            raise ServiceDown
        moved = {n for n, point in enumerate(table.sources) if point.distance > OFF_THE_MAP_METRES}
        return {
            (spots[origin].name, spots[goal].name): timedelta(minutes=round(seconds / 60))
            for origin, row in enumerate(table.durations)
            for goal, seconds in enumerate(row)
            if seconds is not None and origin != goal and not moved & {origin, goal}
        }


class Geocoder(Service[list[_Match]]):
    shape, keep_seconds = TypeAdapter(list[_Match]), 7 * 24 * 3600

    async def namesakes(self, name: str, language: Language, near: Spot | None) -> list[Spot]:
        """The places of this name, best known first. `near` is a preference, not a fence."""
        query = {
            "q": name,
            "format": "jsonv2",
            "limit": "10",
            "addressdetails": "1",
            "extratags": "1",
            "accept-language": language,
        }
        if near:
            sides = (-_VIEW_DEGREES, _VIEW_DEGREES)
            query["viewbox"] = ",".join(f"{near.lon + d:.1f},{near.lat + d:.1f}" for d in sides)
        return [match.spot(name) for match in await self.get("/search", query)]

    async def find(self, name: str, language: Language, near: Spot | None = None) -> Spot | None:
        found = await self.namesakes(name, language, near)
        return closest(found, near) if found and near else next(iter(found), None)


def closest(namesakes: Sequence[Spot], to: Spot) -> Spot:
    """The best known of those nearby, or else the nearest."""
    return min(namesakes, key=lambda spot: max(spot.km_to(to), NEARBY_KM + to.radius_km))


def heart_of(places: Sequence[Sequence[Spot]]) -> Spot:
    """Where a trip with no region takes place: the spot with a namesake of every stop closest."""

    def spread(centre: Spot) -> float:
        return sum(max(min(map(centre.km_to, namesakes)), NEARBY_KM) for namesakes in places)

    return min((spot for namesakes in places for spot in namesakes), key=spread)
