"""Driving times between a trip's places, from an OSRM service."""

from collections.abc import Mapping, Sequence
from datetime import timedelta
from typing import Annotated

from pydantic import BaseModel, Field

from tools.trips.service import Client, Service, ServiceDown
from tools.trips.trip import Spot

Roads = Mapping[tuple[str, str], timedelta]  # by the names of the two ends

MAX_SPOTS = 100  # OSRM's own default for a table
OFF_THE_MAP_METRES = 5000  # a router for one region moves any other place to its nearest road


class _Waypoint(BaseModel):
    distance: float = 0


class _Table(BaseModel):
    durations: list[list[Annotated[float, Field(ge=0, lt=1e8)] | None]]
    sources: list[_Waypoint] = []


class Router:
    def __init__(self, url: str, client: Client) -> None:
        self.service = Service(f"{url.rstrip('/')}/table/v1/driving/", _Table, client, 3600)

    async def roads(self, spots: Sequence[Spot]) -> Roads:
        """The time for each pair of places that a road joins, in one request."""
        spots = spots[:MAX_SPOTS]
        table = await self.service.get({}, ";".join(f"{s.lon:.5f},{s.lat:.5f}" for s in spots))
        if {len(table.durations), *map(len, table.durations)} != {len(spots)}:
            raise ServiceDown
        moved = {n for n, point in enumerate(table.sources) if point.distance > OFF_THE_MAP_METRES}
        return {
            (spots[origin].name, spots[goal].name): timedelta(minutes=round(seconds / 60))
            for origin, row in enumerate(table.durations)
            for goal, seconds in enumerate(row)
            if seconds is not None and origin != goal and not moved & {origin, goal}
        }
