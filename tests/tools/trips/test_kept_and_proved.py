"""What the user has set is kept, and a tick or a total says no more than the sources do."""

import pytest

from tests.support.shaoyang import notices
from tests.tools.trips.sources import MONDAY, MUSEUM, WEB, visit
from tests.tools.trips.test_hours import read
from tests.tools.trips.test_layout import modest, request, sights


def titled(trip, title):
    return next(item for item in trip.items if item.title == title)


@pytest.mark.parametrize(
    ("text", "notation", "state"),
    [
        (
            "Der Turm ist für die Besucher geöffnet: 9:00-17:00, montags geschlossen.",
            "Mo-Su 09:00-17:00",
            "unconfirmed",
        ),
        ("The Turm is open all day and night, but is closed on Mondays.", "24/7", "unconfirmed"),
        ("The Turm opens at 9:00 and a ticket costs €5.", "09:00-17:00", "unconfirmed"),
        ("The Turm is open from Monday to Sunday, 9:00-17:00.", "Mo-Su 09:00-17:00", "yes"),
        ("The Turm is open from 9 to 5 and a ticket costs €5.", "09:00-17:00", "yes"),
    ],
)
async def test_a_closed_day_is_not_overlooked_nor_a_price_taken_for_an_hour(
    planner, text, notation, state
):
    assert (await read(planner, text, hours=[{"notation": notation}])).is_open == state


async def test_a_peak_price_replaces_the_usual_one(planner):
    prices = [{"amount": 80}, {"amount": 120, "when": "Apr-Oct"}]
    assert (await read(planner, "门票80元，4月至10月120元", "Turm", prices=prices)).cost == 360


async def test_a_trip_made_anew_takes_what_was_read_since(chat):
    await chat.send("plan_trip", request(places=["崀山"]))
    trip = await chat.send("plan_trip", request(places=["崀山"]), sources=WEB)
    assert (titled(trip, "崀山").cost, titled(trip, "崀山").is_open) == (408, "yes")


async def test_a_sight_that_was_only_named_is_read_about_when_it_is_added(chat):
    await chat.send(
        "plan_trip",
        request(origin="", days=1, places=["北塔", "水府庙", "双清公园", "魏源故居", "崀山"]),
    )
    trip = await chat.change(
        {"op": "add_day"}, {"op": "add", "day": 2, "title": "崀山"}, sources=WEB
    )
    assert titled(trip, "崀山").cost == 408


async def test_a_train_whose_length_is_changed_is_no_longer_as_found(chat):
    await chat.send("plan_trip", request(), sources=WEB)
    trip = await chat.change({"op": "replace", "item": 1, "minutes": 180}, by_hand=True)
    assert trip.items[0].confirm == ["departure"]


async def test_those_who_join_do_not_replace_the_party(chat):
    party = [{"label": "I", "age": ""}, {"label": "Mum", "age": 66}, {"label": "Baby", "age": 1.5}]
    await chat.send("plan_trip", request(party=party), sources=WEB)
    trip = await chat.change({"op": "set_travellers", "value": 4, "party": [{"label": "Sis"}]})
    assert [(one.label, one.age) for one in trip.party] == [
        ("I", None),
        ("Mum", 66),
        ("Baby", 1),
        ("Sis", None),
    ]
    assert await chat.change({"op": "set_travellers", "value": "2 adults and 1 child"}) is None


async def test_a_day_that_is_added_spends_what_is_left_of_the_budget(chat):
    arguments = request(origin="", days=2, budget=600, places=["崀山", "北塔"])
    two = await chat.send("plan_trip", arguments, sources=WEB)
    assert "崀山" not in str(sights(two))
    three = await chat.change({"op": "set_budget", "value": 9000}, {"op": "add_day", "day": 3})
    assert (chat.error, titled(three, "崀山").cost) == (None, 408)


async def test_a_sight_that_the_request_rules_out_does_not_fill_a_new_day(chat):
    def reader(text):
        return notices(text) | {"why_not": "seen before"}

    await chat.send("plan_trip", request(places=["北塔"]), sources=WEB, reader=reader)
    assert "崀山" not in str(sights(await chat.change({"op": "add_day"})))


async def test_a_time_set_by_hand_outlasts_a_swap_a_rewrite_and_checking_again(chat):
    arguments = request(origin="", places=["北塔", "双清公园"])
    await chat.send("plan_trip", arguments, sources=WEB, reader=modest)
    await chat.change({"op": "move", "item": "北塔", "start": "15:45"}, by_hand=True)
    swapped = await chat.change({"op": "swap_days", "day": 1, "value": 2})
    assert f"{titled(swapped, '北塔').start:%H:%M}" == "15:45"
    assert await chat.send("plan_trip", arguments, sources=WEB) is None
    assert "by hand" in chat.error
    reworded = arguments | {"destination": "邵阳, 湖南", "title": "邵阳周末"}
    again = await chat.send("plan_trip", reworded, sources=WEB, fresh=True)
    assert (again.id, titled(again, "北塔").start) == (swapped.id, titled(swapped, "北塔").start)
    assert (await chat.send("plan_trip", reworded, sources=WEB)).id != swapped.id


async def test_with_no_web_a_change_by_hand_is_checked_and_nothing_is_sent(
    chat, planner_at, places
):
    made = await chat.send("make_itinerary", visit(MONDAY.replace(day=13)), sources=WEB)
    chat.planner, sent = planner_at(places.url, router_url=places.url), len(places.received)
    trip = await chat.change(
        {"op": "add", "day": 1, "title": "水府庙"},
        {"op": "move", "item": MUSEUM, "start": "07:00"},
        by_hand=True,
        no_web=True,
    )
    assert (len(places.received), trip.days[0].weather) == (sent, made.days[0].weather)
    assert "outside its opening hours" in trip.checks.problems[-1].en
    assert any("were not checked: 水府庙" in note.en for note in trip.checks.unchecked)


async def test_no_meal_is_pushed_before_the_arrival_or_after_the_leaving(chat):
    arguments = request(origin="", date="2027-04-13", arrives="18:00", leaves="13:00")
    trip = await chat.send("plan_trip", arguments, sources=WEB, reader=modest)
    assert f"{trip.items[0].start:%H:%M}" >= "18:00"
    assert f"{trip.items[-1].end:%H:%M}" <= "13:00"
