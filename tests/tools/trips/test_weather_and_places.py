import asyncio
from datetime import timedelta

import pytest

from tests.support.loopback import RESET, Loopback, Response, json_response
from tools.contract import ToolError
from tools.trips import service
from tools.trips.survey import TripServices


async def weather(planner, place, days_ahead=1, region=None, **context):
    day = planner.today + timedelta(days=days_ahead)
    arguments = {"place": place, "date": str(day), "region": region}
    return await planner.call("get_weather", arguments, **context)


async def test_a_forecast_is_a_credited_source_in_the_users_language(planner, places):
    places.rainy = {str(planner.tomorrow)}
    [rainy] = (await weather(planner, "崀山", language="zh")).documents
    assert rainy.text == (
        "崀山（崀山, 新宁县, 邵阳市, 湖南省, 中国）2027-04-10 的天气预报："
        "中雨，9～12°C，降水概率 85%。"
    )
    assert rainy.kind == "service"
    assert "Open-Meteo" in rainy.title
    assert "OpenStreetMap" in rainy.title
    others = [await weather(planner, "崀山", 2), await weather(planner, "邵阳")]
    assert len({rainy.url, *(other.documents[0].url for other in others)}) == 3


async def test_the_region_decides_between_namesakes(planner):
    assert "沈阳市" in (await weather(planner, "北塔")).documents[0].text
    assert "邵阳市" in (await weather(planner, "北塔", region="邵阳")).documents[0].text


async def test_beyond_the_forecasts_reach_it_says_so(planner, places):
    assert (await weather(planner, "邵阳", 15)).attachments[0]
    assert "no forecast yet" in (await weather(planner, "邵阳", 16)).documents[0].text
    assert len(places.asked("/v1/forecast")) == 1
    places.today -= timedelta(days=1)  # the service's day has not turned yet
    assert "no forecast yet" in (await weather(planner, "崀山", 15)).documents[0].text


@pytest.mark.parametrize(
    ("place", "days_ahead", "reason"), [("邵阳", -1, "in the past"), ("乌有乡", 1, "not found")]
)
async def test_a_forecast_that_cannot_be_had_gets_a_reason(planner, place, days_ahead, reason):
    with pytest.raises(ToolError, match=reason):
        await weather(planner, place, days_ahead)


async def test_an_itinerary_uses_the_runs_forecast_and_fetches_the_rest(planner, places, trip):
    looked_up = (await weather(planner, "邵阳")).attachments[0]
    accepted = await planner.accepted(trip, attachments=[looked_up])
    assert [day.weather.spot.name for day in accepted.days] == ["邵阳", "崀山"]
    assert len(places.asked("/v1/forecast")) == 2
    assert accepted.timezone == "Asia/Shanghai"


@pytest.mark.parametrize(
    "reply",
    [
        RESET,
        Response("busy", 503),
        Response("<html>Log in to this network</html>"),
        json_response([{"lat": "north"}]),
        Response("[" + " " * 2_000_000 + "]"),
    ],
)
async def test_broken_services_cost_a_forecast_but_never_a_trip(planner_at, trip, reply):
    with Loopback(lambda request: reply) as broken:
        planner = planner_at(broken.url)
        observation = await planner.call("make_itinerary", trip)
        assert len(broken.received) == 1
        assert "gave no forecast" in (await weather(planner, "邵阳")).caveat.en
    assert "distances to these were not checked: 广州南站, 邵阳站" in observation.text
    assert "time to get between" not in observation.attachments[0].markdown.en


async def test_a_trip_is_checked_while_only_the_weather_is_down(planner_at, places, trip):
    with Loopback(lambda request: Response(status=500)) as broken:
        observation = await planner_at(places.url, broken.url).call("make_itinerary", trip)
    assert "No forecast could be had for Sat 10 Apr, Sun 11 Apr." in observation.text
    assert "time to get between" in observation.attachments[0].markdown.en


async def test_a_silent_geocoder_is_waited_for_only_once(planner_at, trip):
    with Loopback(lambda request: silent.stall() or RESET) as silent:
        planner = planner_at(silent.url, timeout=0.2)
        for _ in range(3):
            assert (await planner.accepted(trip)).spots == {}
        assert len(silent.received) <= 1


async def test_a_geocoder_that_refuses_is_not_pressed(planner_at, trip):
    with Loopback(lambda request: Response(status=429)) as refusing:
        planner = planner_at(refusing.url)
        for _ in range(3):
            await planner.accepted(trip)
    assert len(refusing.received) == 1


async def test_requests_name_the_project_and_the_contact(planner_at, places):
    await weather(planner_at(places.url, contact="owner@example.org"), "邵阳")
    [agent] = {request.headers["User-Agent"] for request in places.received}
    assert agent.startswith("Plainplan/")
    assert "owner@example.org" in agent


def test_only_a_geocoder_on_this_computer_is_asked_without_a_pause():
    assert TripServices().geocoder.interval == 1
    assert TripServices("http://127.0.0.1:8080").geocoder.interval == 0


async def test_runs_share_the_pace_and_the_cache(planner_at, places):
    find = planner_at(places.url, interval=3600).services.geocoder.find
    first, same = await asyncio.gather(find("邵阳", "zh"), find("邵阳", "zh"))
    waiting = asyncio.create_task(find("崀山", "zh"))
    await asyncio.wait([waiting], timeout=0.2)
    assert first == same == await find("邵阳", "zh")
    assert [query["q"] for query in places.asked("/search")] == ["邵阳"]
    assert waiting.cancel()


async def test_the_cache_is_bounded(planner_at, places, monkeypatch):
    monkeypatch.setattr(service, "CACHE_SIZE", 2)
    planner = planner_at(places.url)
    for name in ["邵阳", "崀山", "北塔", "北塔", "邵阳"]:
        await planner.services.geocoder.find(name, "zh")
    assert [query["q"] for query in places.asked("/search")] == ["邵阳", "崀山", "北塔", "邵阳"]


async def test_a_region_reaches_from_its_seat_to_its_far_side(planner_at, planner):
    west = await planner.services.geocoder.find("南山牧场", "zh")
    shaoyang = {"lat": "27.24", "lon": "111.46", "boundingbox": ["26.0", "27.7", "109.8", "112.0"]}
    with Loopback(lambda request: json_response([shaoyang])) as server:
        region = await planner_at(server.url).services.geocoder.find("邵阳", "zh")
    assert region.km_between_edges(west) == 0
