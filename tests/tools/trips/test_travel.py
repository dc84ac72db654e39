"""Legs, the router and time zones."""

from datetime import UTC, datetime, timedelta

import pytest
from icalendar import Calendar

from tests.support.loopback import Loopback, Response, json_response
from tests.support.places import Place
from tools.trips.ics import calendar_file
from tools.trips.survey import TripServices

AIRPORTS = {
    "Shanghai": [Place(31.14, 121.81)],
    "Los Angeles": [Place(33.94, -118.4, "", "us")],
}


def days(trip, *lists):
    names = ("start", "end", "kind", "title", "place")
    listed = zip(trip["days"], lists, strict=False)
    return trip | {
        "days": [
            d | {"items": [dict(zip(names, i, strict=True)) for i in items]} for d, items in listed
        ]
    }


def two_sights(trip, second="13:10"):
    return days(
        trip,
        [("8:00", "12:00", "sight", "山", "崀山"), (second, "16:00", "sight", "草", "南山牧场")],
    )


@pytest.mark.parametrize(
    "route", ["邵阳站 → 南山牧场 → 双清公园", "邵阳站 → 无名村 → 南山牧场 → 邵阳站"]
)
async def test_every_leg_of_a_journey_is_checked(planner, trip, route):
    error = await planner.rejected(days(trip, [("9:00", "10:00", "travel", "出发", route)]))
    assert "南山牧场 (邵阳市, 湖南省) → " in str(error)
    assert " is 35" in str(error)
    accepted = await planner.accepted(days(trip, [("9:00", "16:00", "travel", "包车", route)]))
    assert "南山牧场" in accepted.items[0].via


async def test_a_router_gives_the_times_and_otherwise_the_estimate_is_labelled(
    planner, planner_at, places, trip
):
    estimated = await planner.call("make_itinerary", two_sights(trip))
    assert "(straight-line estimate, 67 km)" in estimated.attachments[0].markdown.en
    routing = planner_at(places.url, router_url=places.url)
    error = await routing.rejected(two_sights(trip))
    assert "takes at least 1 h 31 min by road" in str(error)
    routed = await routing.call("make_itinerary", two_sights(trip, "13:45"))
    assert "1 h 45 min by road (router)" in routed.attachments[0].markdown.en


@pytest.mark.parametrize(
    "reply",
    [
        Response(status=503),
        json_response({"code": "NoTable"}, 400),
        json_response({"durations": [[0]]}),
    ],
)
async def test_with_the_router_down_the_trip_comes_and_says_so(planner_at, places, trip, reply):
    with Loopback(lambda request: reply) as router:
        accepted = await planner_at(places.url, router_url=router.url).accepted(two_sights(trip))
    assert any("router did not answer" in note.en for note in accepted.checks.unchecked)
    assert not accepted.items[1].way.is_routed


async def test_a_place_beyond_the_routers_map_keeps_its_estimate(planner_at, places, trip):
    table = {"durations": [[0, 0], [0, 0]], "sources": [{"distance": 9e5}, {"distance": 8e5}]}
    with Loopback(lambda request: json_response(table)) as router:
        planner = planner_at(places.url, router_url=router.url)
        assert "is 67 km" in str(await planner.rejected(two_sights(trip, "12:10")))


def flight_west(trip):
    flight = ("13:00", "09:00", "travel", "Flight", "Shanghai → Los Angeles")
    return days(trip, [flight, ("12:00", "13:00", "meal", "Lunch", None)])


async def test_times_are_local_to_their_places_in_the_calendar_too(planner, places, trip):
    places.places |= AIRPORTS
    accepted = await planner.accepted(flight_west(trip))
    flight, lunch = Calendar.from_ical(calendar_file(accepted, {}, "en")).events
    assert (flight.start.tzinfo.key, flight.end.tzinfo.key) == (
        "Asia/Shanghai",
        "America/Los_Angeles",
    )
    assert flight.end - flight.start == timedelta(hours=11)
    assert lunch.start == datetime(2027, 4, 10, 19, tzinfo=UTC)


async def test_a_day_may_be_lost_on_the_way_back(planner, places, trip):
    places.places |= AIRPORTS
    home = days(
        trip,
        [("23:30", "05:00", "travel", "Flight", "Los Angeles → Shanghai")],
        [("8:00", "9:00", "meal", "早餐", None)],
    )
    assert "starts at 08:00, before" in str(await planner.rejected(home))
    home["days"][1]["date"] = "2027-04-12"
    shown = (await planner.call("make_itinerary", home)).attachments[0].markdown
    assert "23:30–05:00 +2 days (local times; 14 h 30 min)" in shown.en


async def test_without_a_map_a_flight_across_zones_is_left_unchecked(planner, trip):
    accepted = await planner.accepted(flight_west(trip))
    assert any("time zones of these flights" in note.en for note in accepted.checks.unchecked)


async def test_a_shared_pace_is_awaited_before_each_geocoder_request(places):
    asked_before = []

    async def pace():
        asked_before.append(len(places.asked("/search")))

    geocoder = TripServices(places.url, places.url, pace=pace).geocoder
    for name in ("邵阳", "崀山", "邵阳"):
        await geocoder.find(name, "zh")
    assert asked_before == [0, 1]
