"""What the user has set is kept, and a tick or a total says no more than the sources do."""

import pytest

from tests.support.shaoyang import lines, notices
from tests.tools.trips.sources import MONDAY, MUSEUM, WEB, page, visit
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


async def test_free_is_only_an_estimate_where_its_lines_name_a_price(planner):
    assert (await read(planner, "门票120元", "Turm", prices=[{"amount": 0}])).confirm == ["price"]
    assert (await read(planner, "Eintritt frei", "Turm", prices=[{"amount": 0}])).found == ["price"]


async def test_prices_are_not_carried_into_another_currency(chat):
    await chat.send("plan_trip", request(places=["崀山"]), sources=WEB)
    trip = await chat.send("plan_trip", request(places=["崀山"], currency="USD"))
    assert (titled(trip, "崀山").cost, titled(trip, "崀山").is_open) == (None, "yes")


async def test_a_new_day_is_filled_again_but_never_with_a_sight_that_was_removed(chat):
    await chat.send("plan_trip", request(), sources=WEB)
    first = sights(await chat.change({"op": "add_day"}))
    await chat.change({"op": "undo"})
    assert sights(await chat.change({"op": "add_day"})) == first
    await chat.change({"op": "undo"})
    trip = await chat.change({"op": "remove", "item": "崀山"}, {"op": "add_day"})
    assert (bool(sights(trip)[1]), "崀山" in str(sights(trip))) == (True, False)


async def test_a_toddler_who_joins_older_people_turns_their_rest_into_a_nap(chat):
    arguments = request(origin="", needs=["parents"], places=["北塔", "双清公园", "水府庙"], days=1)
    before = await chat.send("plan_trip", arguments, sources=WEB, reader=modest)
    after = await chat.change({"op": "set_travellers", "value": 4, "party": [{"age": 2}]})
    rests = [[item.title for item in t.items if item.kind == "rest"] for t in (before, after)]
    assert rests == [["Rest"], ["Nap"]]


async def test_an_age_that_is_given_later_goes_to_that_person(chat):
    party = [{"label": label} for label in ("I", "Mum", "Dad")]
    await chat.send("plan_trip", request(party=party), sources=WEB)
    told = {"op": "set_travellers", "value": 3, "party": [{"label": "Mum", "age": 70}]}
    ages = {one.label: one.age for one in (await chat.change(told)).party}
    assert ages == {"I": None, "Mum": 70, "Dad": None}


async def test_a_reason_for_leaving_a_sight_out_does_not_outlast_its_cause(chat):
    arguments = request(origin="", days=1, budget=100, places=[MUSEUM, "北塔"])
    made = await chat.send("plan_trip", arguments, sources=WEB, reader=modest)
    assert made.left_out[0].en == f"{MUSEUM}: closed on these dates."
    moved = await chat.change({"op": "set_date", "value": "2027-04-13"})
    assert (sights(moved), "would fit now" in moved.left_out[0].en) == (sights(made), True)


async def test_a_day_trip_with_its_own_arrival_ends_with_the_way_home(chat):
    arguments = request(days=1, arrives="10:00", places=["北塔"])
    trip = await chat.send("plan_trip", arguments, sources=WEB, reader=modest)
    assert chat.error is None
    assert ("北塔" in sights(trip)[0], trip.items[-1].place) == (True, "广州南站")


async def test_of_trains_that_are_all_too_early_or_too_late_the_nearest_are_taken(chat):
    times = [("05:10", "08:10"), ("06:50", "09:50"), ("19:30", "22:30"), ("20:50", "23:50")]

    def reader(prompt):
        journeys = [
            {"lines": lines(prompt, a), "leaves": a, "arrives": b, "is_return": a > "12"}
            for a, b in times
        ]
        return {"journeys": journeys}

    timetable = page("\n".join(f"{a} 开，{b} 到。" for a, b in times))
    trip = await chat.send("plan_trip", request(places=["北塔"]), sources=timetable, reader=reader)
    assert [f"{i.start:%H:%M}" for i in trip.items if i.kind == "travel"] == ["06:50", "19:30"]


async def test_a_later_check_in_does_not_lengthen_the_morning(chat, trip):
    await chat.send("make_itinerary", trip)
    later = await chat.change({"op": "move", "item": 7, "start": "22:00"})
    assert (chat.error, f"{later.items[6].end:%H:%M}") == (None, "07:00")


async def test_a_change_by_hand_goes_to_the_trip_on_the_page_and_not_to_a_hidden_draft(
    planner, trip
):
    shown = (await planner.call("make_itinerary", trip)).attachments[0]
    hidden = (await planner.rejected(trip | {"budget": 100}, attachments=[shown])).attachment
    arguments = {"changes": [{"op": "remove", "item": 4}], "trip": shown.name}
    made = await planner.call("change_trip", arguments, attachments=[shown, hidden], by_hand=True)
    assert made.attachments[0].data["budget"] == shown.data["budget"]
