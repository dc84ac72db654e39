import random
from datetime import timedelta

import pytest

from tests.support.loopback import Loopback, Response
from tests.support.places import Place
from tests.tools.trips.test_hours import MONDAY, MUSEUM, WEB, page
from tools.trips.trip import Trip

SIGHTS = ["崀山", MUSEUM, "双清公园", "南山牧场", "魏源故居", "北塔"]


def request(**more):
    usual = {"destination": "邵阳", "origin": "广州", "date": str(MONDAY), "days": 2}
    return usual | {"travellers": 3, "currency": "CNY", "places": SIGHTS} | more


def sights(trip):
    return [[item.title for item in day.items if item.kind == "sight"] for day in trip.days]


async def test_places_alone_become_a_trip_with_the_trains_prices_and_hours_found(chat):
    trip = await chat.send(
        "plan_trip", request() | {"needs": ["parents"]}, sources=WEB, language="zh"
    )
    assert chat.error is None
    out, back = trip.items[0], trip.items[-1]
    assert (out.places, f"{out.start:%H:%M}", out.cost) == (["广州南站", "邵阳站"], "08:05", 987)
    assert (back.places, f"{back.start:%H:%M}") == (["邵阳站", "广州南站"], "17:10")
    assert out.found == back.found == ["departure", "price"]
    langshan = next(item for item in trip.items if item.title == "崀山")
    assert (langshan.cost, langshan.is_open) == (408, "yes")
    assert "60岁以上老人半价" in [tip.text for tip in langshan.tips]
    assert MUSEUM not in sights(trip)[0]
    assert any("Left out" in note.en and "南山牧场" in note.en for note in trip.checks.warnings)


async def test_what_is_closed_or_too_dear_is_left_out_and_named(chat):
    arguments = request(days=1, origin="", budget=100, places=[MUSEUM, "崀山", "北塔"])
    trip = await chat.send("plan_trip", arguments, sources=WEB)
    assert sights(trip) == [["北塔"]]
    assert [note.en for note in trip.checks.warnings] == [
        f"Left out, as closed on these dates: {MUSEUM}.",
        "Left out to keep to the budget: 崀山.",
    ]
    assert await chat.send("plan_trip", arguments | {"places": [MUSEUM]}, sources=WEB) is None
    assert "None of the places" in chat.error


async def test_a_journey_that_was_not_found_is_an_estimate_and_the_total_says_how_much_is(chat):
    no_trains = {n: page for n, page in WEB.items() if n != 1}
    trip = await chat.send(
        "plan_trip",
        request(places=["北塔", "魏源故居"]) | {"needs": ["no early starts"]},
        sources=no_trains,
    )
    assert (trip.items[0].confirm, trip.items[0].cost) == (["departure"], None)
    assert min(item.start.hour for item in trip.items) >= 9
    assert (trip.total, trip.estimated) == (580, 520)  # the only hotel found is in another town
    assert "¥520 of the total is estimated" in chat.attachments[-1].markdown.en


async def test_with_every_service_down_the_trip_still_comes(planner_at):
    with Loopback(lambda request: Response(status=503)) as down:
        made = await planner_at(down.url, router_url=down.url).call(
            "plan_trip", request(), sources=WEB
        )
    unchecked = " ".join(
        n.en for n in Trip.model_validate(made.attachments[0].data).checks.unchecked
    )
    assert all(words in unchecked for words in ("map service was down", "No forecast", "holidays"))


@pytest.mark.parametrize(
    "wrong",
    [
        {"days": 0},
        {"days": 99},
        {"places": []},
        {"destination": ""},
        {"date": "soon"},
        {"travellers": "some"},
    ],
)
async def test_a_request_that_cannot_be_read_gets_a_reason(chat, wrong):
    assert await chat.send("plan_trip", request(**wrong)) is None
    assert "Give a destination" in chat.error or "cannot be read" in chat.error


@pytest.mark.parametrize("seed", range(4))
async def test_whatever_is_laid_out_passes_the_checks(chat, places, planner, seed):
    rng = random.Random(seed)
    hours = ["", "Tu-Su 09:00-17:00", "08:30-11:30,14:00-17:00", "We-Mo 13:00-21:00", "24/7"]
    names = [f"Sight {letter}" for letter in "ABCDEFGH"]
    for name in names:
        places.places[name] = [
            Place(27.2 + rng.gauss(0, 0.25), 111.4 + rng.gauss(0, 0.25), hours=rng.choice(hours))
        ]
    first = str(planner.tomorrow + timedelta(days=rng.randrange(7)))
    arguments = request(
        places=names, days=rng.randint(2, 4), date=first, origin=rng.choice(["", "广州"])
    )
    trip = await chat.send("plan_trip", arguments, sources=WEB)
    assert chat.error is None
    assert sum(map(len, sights(trip))) >= 3


@pytest.mark.parametrize(
    ("when", "day"),
    [
        ("后天", 11),
        ("这周末", 10),
        ("下周三出发", 14),
        ("next Saturday", 17),
        ("Monday", 12),
        ("", 10),
    ],
)
async def test_the_first_day_may_be_given_in_words_and_a_guess_is_owned_up_to(chat, when, day):
    trip = await chat.send("plan_trip", request(date=when, days=1, origin="", places=["北塔"]))
    assert trip.days[0].date == MONDAY.replace(day=day)  # asked on Friday the 9th
    assert any("no exact date" in note.en for note in trip.checks.warnings) == (not when)


async def test_one_hotel_serves_while_the_sights_are_near_it(chat):
    places = ["北塔", "双清公园", "水府庙", MUSEUM]
    trip = await chat.send("plan_trip", request(days=4, places=places), sources=WEB)
    assert [item.place for item in trip.items if item.kind == "stay"] == ["邵阳"] * 3


async def test_an_indoor_sight_that_was_left_out_is_the_alternative_for_rain(chat):
    arguments = request(
        days=1, origin="", places=["北塔", "双清公园", "水府庙", MUSEUM], date="2027-04-13"
    )
    trip = await chat.send("plan_trip", arguments | {"needs": ["parents"]}, sources=WEB)
    assert MUSEUM not in sights(trip)[0]
    assert MUSEUM in {item.alternative for item in trip.items}


async def test_of_several_classes_the_usual_fare_is_taken(chat):
    sources = page("广州到邵阳的高铁08:05发车，11:20到达，商务座1000元，二等座329元")
    trip = await chat.send("plan_trip", request(places=["北塔"]), sources=sources)
    assert trip.items[0].cost == 987


async def test_a_trip_made_anew_is_laid_out_for_the_needs_it_had(chat):
    arguments = request(origin="", places=["北塔", "双清公园"])
    await chat.send("plan_trip", arguments | {"needs": ["不早起"]})
    longer = await chat.send("plan_trip", arguments | {"days": 3})
    assert [f"{i.end:%H:%M}" for i in longer.items if i.kind == "stay"] == ["09:00"] * 2


async def test_a_station_is_known_by_its_own_name(chat):
    text = "The train from London King's Cross to York Saturdays leaves at 09:00, arriving 11:00."
    arguments = request(origin="London", destination="York", places=["Minster"])
    trip = await chat.send("plan_trip", arguments, sources=page(text))
    assert trip.items[0].places == ["London King's Cross", "York"]


@pytest.mark.parametrize(
    ("change", "bed"),
    [
        ({"op": "replace", "item": "崀山", "title": "魏源故居"}, "魏源故居"),
        ({"op": "remove", "item": "崀山"}, "邵阳"),
        ({"op": "remove", "item": "北塔"}, "崀山"),
    ],
)
async def test_a_night_near_a_sight_goes_with_the_sight(chat, change, bed):
    await chat.send("plan_trip", request(places=["崀山", "北塔", "双清公园"]), sources=WEB)
    dinner, stay = (await chat.change(change)).days[0].items[-2:]
    assert (chat.error, dinner.place, stay.place) == (None, bed, bed)
    assert stay.confirm == ["price"] * (bed != "崀山")


async def test_a_change_names_a_place_once(chat):
    await chat.send("plan_trip", request(places=["崀山", "北塔"]), sources=WEB)
    moved = await chat.change({"op": "remove", "item": "崀山"})
    assert "Day 1: Stay in 邵阳 (was Stay near 崀山)" in [line.en for line in moved.changes]
    moved = await chat.change({"op": "replace", "item": "北塔", "title": "北塔", "place": "水府庙"})
    assert "北塔: 水府庙" in moved.changes[0].en


async def test_a_hotel_that_was_chosen_stays_where_it_is(chat):
    await chat.send("plan_trip", request(places=["崀山", "北塔", "双清公园"]), sources=WEB)
    await chat.change({"op": "replace", "item": "Stay near", "title": "崀山宾馆"})
    trip = await chat.change({"op": "remove", "item": "崀山"})
    assert trip.days[0].items[-1].place == "崀山"
