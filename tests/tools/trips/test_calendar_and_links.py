from datetime import UTC, datetime, timedelta
from urllib.parse import parse_qsl, urlsplit

from icalendar import Calendar

from tests.support.places import Place
from tools.trips.ics import calendar_file
from tools.trips.links import map_link


def calendar_of(trip):
    return Calendar.from_ical(calendar_file(trip, {}, "zh"))


def parts(link):
    address = urlsplit(link)
    return address.netloc + address.path, dict(parse_qsl(address.query))


def in_lisbon(trip, places, day):
    places.places["Belém"] = [Place(38.697, -9.206, "Lisboa, Portugal", "pt", "Europe/Lisbon")]
    visit = {"start": "9:00", "end": "11:00", "kind": "sight", "title": "Tower", "place": "Belém"}
    return trip | {"days": [{"date": str(day), "items": [visit]}]}


async def test_the_calendar_parses_back_in_the_destinations_time_zone(planner, trip):
    trip["days"][0]["items"][0]["title"] = "高铁; a, b\r\nEND:VEVENT"
    calendar = calendar_of(await planner.accepted(trip, timezone="America/New_York"))
    train, *_, hotel = calendar.events[:7]
    assert len({event["uid"] for event in calendar.events}) == 11
    assert train["summary"] == "高铁; a, b END:VEVENT"
    assert train.start == datetime(2027, 4, 10, 0, 5, tzinfo=UTC)
    assert "出发前请确认" in train["description"]
    assert hotel.end - hotel.start == timedelta(hours=11)
    assert [zone.tz_name for zone in calendar.timezones] == ["Asia/Shanghai"]


async def test_the_time_zone_is_known_beyond_the_forecasts_reach(planner, places, trip):
    accepted = await planner.accepted(in_lisbon(trip, places, "2027-07-01"))
    assert calendar_of(accepted).events[0].start == datetime(2027, 7, 1, 8, tzinfo=UTC)
    assert any("none yet for Thu 1 Jul" in note.en for note in accepted.checks.unchecked)


async def test_with_no_time_zone_the_times_float(planner, places, trip):
    places.places.clear()
    assert calendar_of(await planner.accepted(trip)).events[0].start == datetime(2027, 4, 10, 8, 5)


async def test_places_in_china_open_in_amap_with_their_coordinate_system(planner, trip):
    accepted = await planner.accepted(trip | {"region": "邵阳"})
    address, query = parts(map_link(accepted, "崀山"))
    assert address == "uri.amap.com/marker"
    assert (query["position"], query["coordinate"]) == ("110.775,26.345", "wgs84")
    address, query = parts(map_link(accepted, "米粉&city=北京#"))
    assert address == "uri.amap.com/search"
    assert (query["keyword"], query["city"]) == ("米粉&city=北京#", "邵阳")


async def test_places_elsewhere_open_in_google_maps(planner, places, trip):
    accepted = await planner.accepted(in_lisbon(trip, places, planner.tomorrow))
    expected = "www.google.com/maps/search/", {"api": "1", "query": "38.697,-9.206"}
    assert parts(map_link(accepted, "Belém")) == expected
