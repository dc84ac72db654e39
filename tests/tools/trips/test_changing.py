import asyncio
from datetime import timedelta

import pytest
from icalendar import Calendar

from tests.support.places import Place
from tests.tools.trips.sources import MONDAY, MUSEUM, WEB, visit
from tools.contract import Attachment, ToolContext
from tools.trips.ics import calendar_file
from tools.trips.trip import Trip


def said(phrases):
    return [phrase.en for phrase in phrases]


def events(trip):
    return {e["uid"]: e for e in Calendar.from_ical(calendar_file(trip, {}, "en")).events}


@pytest.fixture
def week(planner, places):
    """Day n has items 4n-3 to 4n: a sight, lunch, a sight and a hotel."""
    days = []
    for n in range(1, 8):
        for half in "AB":
            places.places[f"Sight {n}{half}"] = [
                Place(27.2 + n / 200, 111.46 + (half == "B") / 100)
            ]
        items = [
            ("09:00", "11:00", "sight", f"Sight {n}A", f"Sight {n}A", 100),
            ("12:00", "13:00", "meal", f"Lunch {n}", None, 50),
            ("14:00", "15:30", "sight", f"Sight {n}B", f"Sight {n}B", 100),
            ("21:00", "07:00", "stay", "Hotel", "邵阳站", 300),
        ][: 3 if n == 7 else 4]
        names = ("start", "end", "kind", "title", "place", "cost")
        date = str(planner.today + timedelta(days=n))
        days.append(
            {"date": date, "items": [dict(zip(names, item, strict=True)) for item in items]}
        )
    return {"title": "A week", "currency": "CNY", "travellers": 2, "budget": 5000, "days": days}


TEN_CHANGES = [
    (
        {"op": "replace", "item": 1, "title": "水府庙", "cost": 100},
        ["Day 1: 水府庙 (was Sight 1A)"],
    ),
    (
        {"op": "move", "item": "#7", "start": "15:00"},
        ["Day 2, Sight 2B: 15:00–16:30, fixed (was 14:00–15:30, not fixed)"],
    ),
    (
        {"op": "remove", "item": "Sight 3B"},
        ["Day 3: removed Sight 3B", "Total: ¥3,450 (was ¥3,550)"],
    ),
    ({"op": "move", "item": 27, "day": 3}, ["Sight 7B: Day 3 (was Day 7)"]),
    ({"op": "set_budget", "value": "4000元"}, ["Budget: ¥4,000 (was ¥5,000)"]),
    (
        {"op": "add", "day": 7, "kind": "meal", "title": "Dinner", "cost": 80},
        ["Day 7: added Dinner at 18:00", "Total: ¥3,530 (was ¥3,450)"],
    ),
    (
        {"op": "replace", "item": 21, "note": "Bring a passport"},
        ["Day 6, Sight 6A · Note: Bring a passport (was none)"],
    ),
    (
        {"op": "replace", "item": "Hotel", "day": 5, "cost": 200},
        ["Day 5, Hotel: ¥200 (was ¥300)", "Total: ¥3,430 (was ¥3,530)"],
    ),
    (
        {"op": "add_need", "value": "wheelchair"},
        ["The party: With parents, Wheelchair (was With parents)"],
    ),
    (
        {"op": "replace", "item": 13, "alternative": "The mall"},
        ["Day 4, Sight 4A · If wet or tired: The mall (was none)"],
    ),
]


async def test_ten_changes_in_a_row_each_show_exactly_their_own_difference(chat, week):
    trip = await chat.send("make_itinerary", week | {"needs": ["parents"]})
    for change, expected in TEN_CHANGES:
        before, trip = trip, await chat.change(change)
        assert (chat.error, said(trip.changes)) == (None, expected)
        assert trip.needs[0].zh == "与父母同行"
        old, new = (
            {(i.uid, i.title, i.start, i.end, i.cost) for i in t.items} for t in (before, trip)
        )
        assert len({uid for uid, *_ in old ^ new}) <= 1
    assert "#28 18:00–19:00 Dinner" in trip.for_model
    assert "of the budget of ¥4,000" in trip.for_model
    assert "Wheelchair" in trip.for_model


async def test_a_sight_swapped_at_the_same_place_time_and_cost_is_listed(chat, trip):
    await chat.send("make_itinerary", trip)
    trip["days"][1]["items"][0]["title"] = "崀山天一巷"
    retyped = await chat.send("make_itinerary", trip)
    assert said(retyped.changes) == ["Day 2: 崀山天一巷 (was 崀山八角寨（乘索道）)"]


async def test_importing_the_calendar_again_updates_and_cancels_events(chat, week):
    first = events(await chat.send("make_itinerary", week))
    moved = await chat.change(
        {"op": "move", "item": 3, "start": "16:00"}, {"op": "remove", "item": 6}
    )
    second = events(moved)
    assert second.keys() == first.keys()
    risen = {
        str(e["summary"]): e.get("status")
        for uid, e in second.items()
        if e.sequence > first[uid].sequence
    }
    assert risen == {"Sight 1B": None, "Lunch 2": "CANCELLED"}
    third = events(await chat.change({"op": "move", "item": 3, "start": "15:00"}))
    assert sorted(e.sequence for e in third.values())[-3:] == [0, 1, 2]


async def test_a_new_sight_takes_its_price_length_and_hours_from_the_sources(chat, week):
    await chat.send("make_itinerary", week)
    trip = await chat.change({"op": "add", "day": 4, "title": MUSEUM}, sources=WEB)
    [museum] = [item for item in trip.days[3].items if item.title == MUSEUM]
    assert (chat.error, museum.cost, museum.is_open, museum.found) == (None, 0, "yes", ["price"])
    # Its hours hold though the follow-up no longer has the page.
    await chat.change({"op": "move", "item": MUSEUM, "day": 3})
    assert "is closed on Mon 12 Apr, by source 4" in chat.error


async def test_a_draft_that_was_shown_is_the_one_edited_and_its_offer_can_be_taken(chat, week):
    week["days"][2]["items"][0] |= {"title": MUSEUM, "place": MUSEUM}
    draft = await chat.send("make_itinerary", week, sources=WEB)
    assert "The nearest schedule that passes: Day " in chat.error
    still = await chat.change({"op": "set_budget", "value": 6000})
    assert (said(still.changes), len(still.checks.problems)) == (["Budget: ¥6,000 (was ¥5,000)"], 1)
    mended = await chat.change({"op": "fit"})
    assert chat.error is None
    assert all(change in draft.offers[0].text.en for change in said(mended.changes))
    assert len(mended.items) == len(draft.items)


async def test_a_drive_follows_its_sight_and_grows_to_the_new_road(chat, trip):
    await chat.send("make_itinerary", trip)
    changed = await chat.change({"op": "replace", "item": 8, "title": "魏源故居"})
    assert chat.error is None
    assert changed.days[1].items[2].places == ["魏源故居", "邵阳站"]
    assert changed.days[1].items[3].start.time().isoformat() == "17:10:00"  # the train stays


@pytest.mark.parametrize(
    ("change", "reason"),
    [
        ({"op": "remove", "item": 99}, "#1 Sight 1A"),
        ({"op": "remove", "item": "Hotel"}, "#4 Hotel, #8 Hotel"),
        ({"op": "move", "item": 1, "day": 8}, "from 1 to 7"),
        ({"op": "move", "item": 1}, "the day or the start time"),
        ({"op": "move", "item": 1, "start": "soon"}, "HH:MM"),
        ({"op": "add", "day": 1}, "title is missing"),
        ({"op": "set_budget", "value": "$5"}, "one number in CNY"),
        ({"op": "set_budget"}, "value is missing"),
    ],
)
async def test_a_change_that_cannot_be_read_changes_nothing(chat, week, change, reason):
    await chat.send("make_itinerary", week)
    assert await chat.change({"op": "remove", "item": 2}, change) is None
    assert chat.error.startswith("change 2: ")
    assert reason in chat.error


async def test_needs_outlast_a_rewrite_until_they_are_taken_back(chat, trip):
    await chat.send("make_itinerary", trip | {"needs": ["不吃辣", "parents", "no early starts"]})
    rewritten = await chat.send("make_itinerary", trip)
    assert [need.zh for need in rewritten.needs] == ["不吃辣", "与父母同行", "不早起"]
    assert "Day 2 starts at 08:00, though you asked for no early starts." in said(
        rewritten.checks.warnings
    )
    await chat.change({"op": "remove_need", "value": "No early starts"})
    later = await chat.change({"op": "set_date", "value": "2027-04-14"})
    assert [need.zh for need in later.needs] == ["不吃辣", "与父母同行"]
    assert said(later.changes) == [
        "Trip: Wed 14 Apr – Thu 15 Apr · 3 travellers (was Sat 10 Apr – Sun 11 Apr · 3 travellers)"
    ]


async def test_a_day_may_be_left_free(chat, week):
    await chat.send("make_itinerary", week)
    trip = await chat.change(*({"op": "remove", "item": n} for n in (25, 26, 27)))
    assert (chat.error, trip.days[6].items) == (None, [])


async def test_changes_made_side_by_side_both_count(planner, week):
    first = (await planner.call("make_itinerary", week)).attachments[0]
    change, context = (
        planner.tools["change_trip"].run,
        ToolContext(planner.today, attachments=[first]),
    )
    both = await asyncio.gather(
        *(change({"changes": [{"op": "remove", "item": n}]}, context) for n in (1, 3))
    )
    assert len(Trip.model_validate(both[1].attachments[0].data).days[0].items) == 2


async def test_of_two_trips_the_one_named_is_changed(chat, planner, trip):
    one = (await planner.call("make_itinerary", trip)).attachments[0]
    two = (
        await planner.call("make_itinerary", trip | {"title": "省钱版"}, attachments=[one])
    ).attachments[0]
    assert one.name != two.name
    chat.attachments = [one, two]
    await chat.change({"op": "remove", "item": 4})
    assert "Say which trip" in chat.error
    changed = await chat.send(
        "change_trip", {"changes": [{"op": "remove", "item": 4}], "trip": "带爸妈"}
    )
    assert changed.id == one.name


async def test_a_trip_stored_before_items_had_numbers_keeps_its_events(chat, planner, trip):
    old = await planner.accepted(trip)
    kept = {"start", "end", "kind", "title", "origin", "place", "cost", "source", "confirm"}
    data = old.model_dump(mode="json", exclude={"id", "needs", "estimated", "for_model"})
    for day in data["days"]:
        day["items"] = [{name: item[name] for name in kept} for item in day["items"]]
    chat.attachments = [Attachment(kind="itinerary", data=data)]
    changed = await chat.change({"op": "move", "item": "北塔", "start": "15:00"})
    assert said(changed.changes) == [
        "Day 1, 登北塔看资江: 15:00–15:50, fixed (was 14:50–15:40, not fixed)"
    ]
    assert events(changed).keys() == events(Trip.model_validate(data)).keys()
    assert chat.attachments[-1].name == ""
    chat.attachments.pop()
    later = await chat.change({"op": "move", "item": "北塔", "start": "15:15"})
    assert (chat.error, f"{later.items[4].start:%H:%M}") == (None, "16:05")  # a taxi can wait


async def test_two_options_side_by_side_are_both_kept_beside_an_earlier_trip(planner, trip):
    first = (await planner.call("make_itinerary", trip | {"needs": ["不吃辣"]})).attachments[0]
    context = {"attachments": [first], "user_text": "给我两个版本", "tools": planner.tools}
    laid_out = {"destination": "邵阳", "date": "", "days": 1, "travellers": 3, "currency": "CNY"}
    options = await asyncio.gather(
        planner.call("make_itinerary", trip | {"title": "舒适版"}, **context),
        planner.call("make_itinerary", trip | {"title": "省钱版"}, **context),
        planner.call(
            "plan_trip", laid_out | {"places": ["北塔"], "title": trip["title"]}, **context
        ),
    )
    assert len({option.attachments[0].name for option in options}) == 3
    assert all("不吃辣" in option.text for option in options)


async def test_an_option_that_is_repaired_late_does_not_take_the_others_place(planner, trip):
    made = [(await planner.rejected(trip | {"budget": 100})).attachment]
    for title in ("省钱版", trip["title"]):
        option = await planner.call("make_itinerary", trip | {"title": title}, attachments=made[:])
        made.append(option.attachments[0])
    assert made[1].name != made[2].name
    again = await planner.call("make_itinerary", trip, attachments=made)
    assert "no longer shown" in again.text


async def test_a_hotel_known_by_its_name_takes_its_place_with_it(chat, trip):
    trip["days"][0]["items"][6] |= {"title": "新宁宾馆", "place": "新宁宾馆"}
    await chat.send("make_itinerary", trip)
    changed = await chat.change({"op": "replace", "item": 7, "title": "夫夷客栈"})
    assert changed.items[6].places == ["夫夷客栈"]


async def test_a_change_keeps_every_detail_that_it_gives_and_no_stale_mark(chat, week):
    week["days"][3]["items"][0] |= {"title": MUSEUM, "place": MUSEUM, "cost": 0}
    week["days"][0]["items"][0] |= {"hours": "Tu-Su 09:00-17:00"}
    assert (await chat.send("make_itinerary", week, sources=WEB)).items[12].found == ["price"]
    trip = await chat.change(
        {"op": "replace", "item": 13, "cost": 50},
        {"op": "replace", "item": 1, "last_entry": "16:00"},
        {"op": "add", "day": 7, "title": "Sight 6B", "note": "Book ahead"},
    )
    assert (trip.items[12].found, trip.items[0].hours.notation) == ([], "Tu-Su 09:00-17:00")
    assert "Book ahead" in [item.note for item in trip.days[6].items]


async def test_a_sight_put_in_a_slot_that_is_too_short_for_it_says_so(chat, week):
    await chat.send("make_itinerary", week)
    trip = await chat.change({"op": "replace", "item": 15, "title": MUSEUM}, sources=WEB)
    assert f'"{MUSEUM}" has 1 h 30 min, though 2 h is suggested.' in said(trip.checks.warnings)


async def test_a_sight_added_on_its_closed_day_has_that_one_problem(chat, week):
    await chat.send("make_itinerary", week)
    trip = await chat.change({"op": "add", "day": 3, "title": MUSEUM}, sources=WEB)
    [problem] = trip.checks.problems
    assert "is closed on Mon 12 Apr" in problem.en


async def test_a_trip_with_nothing_left_is_never_offered(chat):
    draft = await chat.send("make_itinerary", visit(MONDAY), sources=WEB)
    assert (len(draft.checks.problems), draft.offers) == (1, [])
