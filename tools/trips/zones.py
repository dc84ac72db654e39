"""Times are local to their places: give each item its time zones."""

from collections.abc import Sequence
from functools import lru_cache
from itertools import pairwise

from tools.trips.trip import ONE_DAY, Item, Spot, Trip, instant


@lru_cache(1024)
def zone_of(spot: Spot | None) -> str | None:
    if spot is None:
        return None
    if spot.in_china:
        return "Asia/Shanghai"  # timetables keep Beijing time even in Ürümqi
    from tzfpy import get_tz  # its map of the zones takes 35 MB

    zone = get_tz(spot.lon, spot.lat)
    return zone if zone and not zone.startswith("Etc/") else None  # at sea, keep the shore's time


def set_zones(trip: Trip) -> None:
    """An item that is not on the map keeps the time of the one before it."""
    zones = {name: zone for name, spot in trip.spots.items() if (zone := zone_of(spot))}
    items = trip.items

    def first_zone(among: Sequence[Item]) -> str | None:
        return next((zones[name] for item in among for name in item.places if name in zones), None)

    trip.timezone = zone_of(trip.destination) or first_zone(items)
    zone = first_zone(items) or trip.timezone
    for index, item in enumerate(items):
        if item.kind != "travel":
            item.start_zone = item.end_zone = zone = zones.get(item.place, zone)
            continue
        item.start_zone = zones.get(item.origin, zone)
        # A journey's one place may be either of its ends, so what follows tells where it ends.
        goal, ahead = zones.get(item.place), first_zone(items[index + 1 :])
        is_goal = item.origin or goal != item.start_zone
        item.end_zone = zone = (is_goal and goal) or ahead or item.start_zone
        if item.start_zone != item.end_zone:
            _date_arrival(item)
    _allow_for_unknown_zones(trip, set(zones))


def _date_arrival(journey: Item) -> None:
    """It arrives the first time that the clocks at its goal show its `end`."""
    end = journey.end.combine(journey.start.date() - ONE_DAY, journey.end.time())
    while instant(end, journey.end_zone) <= journey.starts_at:
        end += ONE_DAY
    journey.end = end


def _allow_for_unknown_zones(trip: Trip, known: set[str]) -> None:
    """A flight that lands "before" it leaves, with more to do that day, has crossed zones."""
    for flight, after in (pair for day in trip.days for pair in pairwise(day.items)):
        if flight.kind != "travel" or flight.mode not in ("air", ""):
            continue
        is_unknown = (
            flight.start_zone == flight.end_zone and not {flight.origin, flight.place} <= known
        )
        overnight = flight.end.date() > flight.start.date()
        if is_unknown and overnight and flight.end - ONE_DAY <= after.start < flight.end:
            flight.end -= ONE_DAY
