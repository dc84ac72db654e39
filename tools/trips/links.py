"""Addresses that open a place in a map app."""

from urllib.parse import quote, urlencode

from tools.trips.trip import Trip


def map_link(trip: Trip, name: str) -> str:
    """A pin for a located place, and a search for any other."""
    spot = trip.spots.get(name)
    near = spot or trip.destination
    if not (near.in_china if near else trip.currency == "CNY"):
        query = f"{spot.lat},{spot.lon}" if spot else f"{name} {trip.region}".strip()
        return _link("https://www.google.com/maps/search/", api="1", query=query)
    if not spot:
        return _link("https://uri.amap.com/search", keyword=name, city=trip.region, callnative="1")
    # Amap draws in GCJ-02. Unless told that these are WGS 84, it puts the pin some 500 m off.
    position = f"{spot.lon},{spot.lat}"
    marker = "https://uri.amap.com/marker"
    return _link(marker, position=position, name=name, coordinate="wgs84", callnative="1")


def _link(address: str, **query: str) -> str:
    given = {name: value for name, value in query.items() if value}
    return f"{address}?{urlencode(given, safe=',', quote_via=quote)}"
