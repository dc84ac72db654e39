import pytest

from tests.support.loopback import Loopback, Response
from tests.support.shaoyang import notices
from tests.tools.trips.sources import MONDAY, MUSEUM, WEB, visit
from tools.trips.trip import Trip

SIGHTS = ["崀山", MUSEUM, "双清公园", "南山牧场", "魏源故居", "北塔"]


def request(**more):
    usual = {"destination": "邵阳", "origin": "广州", "date": str(MONDAY), "days": 2}
    return usual | {"travellers": 3, "currency": "CNY", "places": SIGHTS} | more


def modest(text):
    reading = notices(text)
    return reading | {"best_known": "", "sights": reading["sights"][1:]}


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
    assert any("60岁以上老人半价" in tip.text for tip in langshan.tips)
    assert MUSEUM not in sights(trip)[0]
    assert "南山牧场: too far, or no time for it." in [note.en for note in trip.left_out]
    assert len(chat.planner.asked) == 1
    *_, last_sight, dinner, stay = trip.days[0].items
    drive = next(item.way.minutes for item in (dinner, stay) if item.way)
    assert max(dinner.start - last_sight.end, stay.start - dinner.end).seconds >= drive * 60
    assert f"{stay.start:%H:%M}" <= "20:30"


async def test_the_party_is_at_the_station_well_before_its_train(chat):
    trip = await chat.send(
        "plan_trip", request(days=1, places=SIGHTS[1:]), sources=WEB, reader=modest
    )
    *_, last, train = trip.items
    assert (train.start - last.end).seconds >= (20 + (train.way.minutes if train.way else 0)) * 60


async def test_what_is_closed_or_too_dear_is_left_out_and_named(chat):
    arguments = request(days=1, origin="", budget=100, places=[MUSEUM, "崀山", "北塔"])
    trip = await chat.send("plan_trip", arguments, sources=WEB)
    assert sights(trip) == [["北塔"]]
    assert [note.en for note in trip.left_out] == [
        "崀山: it would break the budget.",
        f"{MUSEUM}: closed on these dates.",
    ]
    assert (
        await chat.send("plan_trip", arguments | {"places": [MUSEUM]}, sources=WEB, reader=modest)
        is None
    )
    assert "None of the places" in chat.error


async def test_a_journey_that_was_not_found_is_an_estimate_and_the_total_says_how_much_is(chat):
    no_trains = {n: page for n, page in WEB.items() if n != 1}
    trip = await chat.send(
        "plan_trip",
        request(places=["北塔", "魏源故居"]) | {"needs": ["no early starts"]},
        sources=no_trains,
        reader=modest,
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


@pytest.mark.parametrize(
    ("when", "day"),
    [
        ("后天", 11),
        ("星期三", 14),
        ("Monday", 12),
        ("", 10),
    ],
)
async def test_the_first_day_may_be_given_in_words_and_a_guess_is_owned_up_to(chat, when, day):
    trip = await chat.send("plan_trip", request(date=when, days=1, origin="", places=["北塔"]))
    assert trip.days[0].date == MONDAY.replace(day=day)  # asked on Friday the 9th
    assert any("no exact date" in note.en for note in trip.assumptions) == (not when)


async def test_one_hotel_serves_while_the_sights_are_near_it(chat):
    places = ["北塔", "双清公园", "水府庙", MUSEUM]
    trip = await chat.send("plan_trip", request(days=4, places=places), sources=WEB, reader=modest)
    assert [item.place for item in trip.items if item.kind == "stay"] == ["邵阳"] * 3


async def test_a_trip_made_anew_is_laid_out_for_the_needs_it_had(chat):
    arguments = request(origin="", places=["北塔", "双清公园"])
    await chat.send("plan_trip", arguments | {"needs": ["不早起"]})
    longer = await chat.send("plan_trip", arguments | {"days": 3})
    assert [f"{i.end:%H:%M}" for i in longer.items if i.kind == "stay"] == ["09:00"] * 2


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
    stay = (await chat.change(change)).days[0].items[-1]
    assert (chat.error, stay.place) == (None, bed)
    assert stay.confirm == ["price"] * (bed != "崀山")


async def test_a_hotel_that_was_chosen_stays_where_it_is(chat):
    await chat.send("plan_trip", request(places=["崀山", "北塔", "双清公园"]), sources=WEB)
    await chat.change({"op": "replace", "item": "Stay near", "title": "崀山宾馆"})
    trip = await chat.change({"op": "remove", "item": "崀山"})
    assert trip.days[0].items[-1].place == "崀山宾馆"


def titled(trip, title):
    return next(item for item in trip.items if item.title == title)


async def test_the_best_known_sight_is_added_or_its_absence_explained(chat, planner):
    trip = await chat.send("plan_trip", request(places=["北塔", "双清公园"]), sources=WEB)
    assert "崀山" in sights(trip)[1]
    written = await planner.accepted(visit(planner.tomorrow), sources=WEB)
    assert written.left_out[0].en.startswith("崀山, the best-known sight: ")


async def test_a_wheelchair_keeps_off_steps_and_a_late_arrival_sees_nothing_earlier(chat):
    arguments = request(
        origin="", arrives="15:30", needs=["wheelchair"], places=["北塔", "崀山", "双清公园"]
    )
    trip = await chat.send("plan_trip", arguments, sources=WEB)
    assert (chat.error, "崀山" in str(sights(trip))) == (None, False)
    assert "台阶较多" in trip.left_out[0].zh
    assert f"{trip.items[0].start:%H:%M}" >= "15:30"


async def test_each_person_pays_by_age_and_a_toddler_naps_and_leaves_prices_found(chat):
    party = [{"label": "我"}, {"label": "妈妈", "age": 66}, {"label": "爸爸", "age": 59}]
    before = await chat.send("plan_trip", request(days=3, party=party), sources=WEB)
    assert titled(before, "崀山").shares == [136, 68, 136]
    more = [*party, {"label": "宝宝", "age": 2}]
    after = await chat.change({"op": "set_travellers", "party": more})
    assert (chat.error, after.travellers, after.estimated) == (None, 4, before.estimated)
    assert [i.cost for i in after.items if i.kind == "stay"] == [520, 520]
    assert "Nap" in [item.title for item in after.items if item.kind == "rest"]
    assert any("No price for a child" in note.en for note in after.assumptions)


async def test_a_day_is_added_and_removed_without_touching_the_trains(chat):
    two = await chat.send("plan_trip", request(), sources=WEB)
    three = await chat.change({"op": "add_day"})
    assert (chat.error, len(three.days), three.items[-1].found) == (None, 3, ["departure", "price"])
    assert {*sights(three)[1]} & {sight.name for sight in two.reserve}
    assert sights(await chat.change({"op": "remove_day", "day": 2})) == sights(two)
    four = await chat.change({"op": "add_day", "day": 3})
    assert (chat.error, four.days[2].items[-1].place) == (None, "广州南站")


async def test_what_cannot_fit_names_the_demands_that_collide(chat):
    await chat.send("plan_trip", request(places=["崀山", "北塔"]), sources=WEB)
    trip = await chat.change({"op": "move", "item": "崀山", "day": 1}, by_hand=True)
    collision = trip.checks.problems[0].en
    assert all(words in collision for words in ("cannot all hold", "08:05–11:20", '4 h for "崀山"'))
    assert (
        await chat.change(*(c.model_dump() for c in trip.offers[0].changes))
    ).checks.problems == []


async def test_a_change_by_hand_asks_no_model_can_be_undone_and_survives_checking_again(chat):
    arguments = request(places=["崀山", "北塔", "双清公园"])
    made = await chat.send("plan_trip", arguments, sources=WEB)
    for change in (
        {"op": "remove", "item": "双清公园"},
        {"op": "add", "day": 1, "title": "水府庙"},
    ):
        await chat.change(change, by_hand=True, sources=WEB)
    assert len(chat.planner.asked) == 1
    undone = await chat.change({"op": "undo"}, by_hand=True)
    again = await chat.send("plan_trip", arguments, sources=WEB, fresh=True)
    assert sights(again) == sights(undone) == [["北塔"], ["崀山"]]
    assert sights(await chat.change({"op": "undo"}, by_hand=True)) == sights(made)
    assert await chat.change({"op": "undo"}, by_hand=True) is None


async def test_rain_brings_an_offer_that_passes(chat, places):
    places.rainy = {"2027-04-14"}
    arguments = request(origin="", date="2027-04-14", places=["北塔", MUSEUM])
    trip = await chat.send("plan_trip", arguments, sources=WEB, reader=modest)
    [offer] = trip.offers
    dry = await chat.change(*(change.model_dump() for change in offer.changes))
    assert (chat.error, "北塔" in sights(dry)[1], dry.offers) == (None, True, [])
