"""What is kept of a model's reading, and how a visit is held to it."""

from datetime import date

import pytest

from tests.support.places import Place
from tests.support.shaoyang import lines
from tests.tools.trips.sources import MONDAY, MUSEUM, WEB, page, visit
from tools.contract import ToolError

TUESDAY, LABOUR_DAY_OFF = date(2027, 4, 13), date(2027, 5, 3)


async def read(planner, text, title="Guide", cited="", others=(), **said):
    """The visit to the Turm, once a model has `said` this of it, citing the lines with `cited`."""

    def reader(prompt):
        numbers = {"lines": lines(prompt, cited), "is_exact": True, "currency": "CNY"}
        facts = {name: [numbers | entry for entry in entries] for name, entries in said.items()}
        return {"sights": [{"name": "Turm", **facts}, *({"name": name} for name in others)]}

    arguments = visit(TUESDAY, place="Turm") | {"party": [{"age": 5}, {"age": 40}, {"age": 70}]}
    return (await planner.accepted(arguments, sources=page(text, title), reader=reader)).items[0]


@pytest.mark.parametrize(
    ("text", "notation"),
    [
        ("Turm: 9–17 Uhr", "09:00-17:00"),
        ("Turm : de 9h30 à 18h", "09:30-18:00"),
        ("Turm opens 9.30am to 5pm", "09:30-17:00"),
        ("Turm 午前9時30分～午後5時", "09:30-17:00"),
        ("Turm 上午九点至下午四点半开放", "09:00-16:30"),
        ("Turm is open from 10am to noon", "10:00-12:00"),
    ],
)
async def test_hours_whose_figures_are_in_the_quote_earn_a_tick(planner, text, notation):
    assert (await read(planner, text, hours=[{"notation": notation}])).is_open == "yes"


@pytest.mark.parametrize(
    ("text", "cited", "notation"),
    [
        ("Turm: 9:00-17:00", "", "09:00-18:00"),
        ("Turm: 9:00-17:00", "", "09:30-17:00"),
        ("Turm: 9:00-17:00", "nothing", "24/7"),
        ("Turm: 9:00-17:00", "", "from nine to five"),
        ("Turm ist alt.\nDas Schloss ist neu.\nGeöffnet 9:00-17:00.", "9:00", "09:00-17:00"),
        (
            "Der Turm ist das ganze Jahr für Besucher geöffnet: 9:00-17:00, montags geschlossen.",
            "",
            "09:00-17:00",
        ),
    ],
)
async def test_hours_that_are_made_up_a_neighbours_or_short_of_a_weekday_earn_none(
    planner, text, cited, notation
):
    item = await read(
        planner, text, cited=cited, others=["Schloss"], hours=[{"notation": notation}]
    )
    assert item.is_open == "unconfirmed"


@pytest.mark.parametrize(
    ("text", "prices", "shares"),
    [
        (
            "全票120元，6岁以下免费，65岁以上半价",
            [(120, None, None), (0, None, 5), (60, 65, None)],
            [0, 120, 60],
        ),
        (
            "Erwachsene 12,50 Yuan, Kinder von 6 bis 14 Jahren 4 Yuan",
            [(12.5, None, None), (4, 6, 14)],
            [4, 12.5, 12.5],
        ),
        ("全票120元", [(120, None, None), (0, None, 5)], [120, 120, 120]),
        ("全票120元，6岁以下免费", [(100, None, None), (0, None, 5)], []),
        ("9:00-17:00", [(17, None, None)], []),
    ],
)
async def test_a_price_and_its_ages_must_be_in_the_quote(planner, text, prices, shares):
    given = [dict(zip(("amount", "min_age", "max_age"), price, strict=True)) for price in prices]
    item = await read(planner, text, "Turm", prices=given)
    assert (item.shares, item.found) == (shares, ["price"] * bool(shares))


async def test_a_price_holds_only_on_its_days_and_in_the_trips_currency(planner):
    prices = [{"amount": 80, "when": "Nov-Mar"}, {"amount": 120, "when": "Apr-Oct"}]
    assert (await read(planner, "旺季120元，淡季80元", "Turm", prices=prices)).cost == 360
    foreign = await read(planner, "12 €", "Turm", prices=[{"amount": 12, "currency": "EUR"}])
    assert (foreign.cost, foreign.tips[0].text) == (None, "12 €")


@pytest.mark.parametrize(
    ("arguments", "reason"),
    [
        (visit(MONDAY), "is closed on Mon 12 Apr, by source 4: “开放时间"),
        (visit(TUESDAY, "08:00"), "outside its opening hours (09:00–17:00)"),
        (visit(TUESDAY, "16:15", "16:45"), "after the last entry at 16:00"),
        (visit(MONDAY, place="水府庙", hours="Mo off"), "by the hours given for it"),
    ],
)
async def test_a_visit_outside_its_hours_is_refused_with_the_source(planner, arguments, reason):
    assert reason in str(await planner.rejected(arguments, sources=WEB))


async def test_a_closed_day_gives_way_to_a_public_holiday(planner):
    assert (await planner.accepted(visit(LABOUR_DAY_OFF), sources=WEB)).items[0].is_open == "yes"


async def test_the_maps_hours_bind_only_where_no_source_has_exact_ones(planner, places):
    places.places[MUSEUM] = [Place(27.205, 111.455, hours="We-Su 09:00-17:00")]
    assert "by OpenStreetMap" in str(await planner.rejected(visit(TUESDAY)))
    disputed = await planner.accepted(visit(TUESDAY), sources=WEB)
    assert "may be shut, by OpenStreetMap" in disputed.checks.warnings[0].en


async def test_when_the_model_fails_the_trip_comes_and_says_so(planner):
    def reader(prompt):
        raise ToolError("It timed out.")

    trip = await planner.accepted(visit(MONDAY), sources=WEB, reader=reader)
    assert any("could not be read" in note.en for note in trip.checks.unchecked)


async def test_a_written_trips_fares_departures_and_rooms_are_held_to_the_sources(planner, trip):
    items = trip["days"][0]["items"]
    items[0]["cost"], items[4]["source"], items[6]["source"] = 900, 3, "[3]"
    trip["days"][1]["items"][3]["start"] = "17:15"
    made = await planner.accepted(trip, sources=WEB)
    assert (made.items[0].cost, made.items[0].confirm) == (987, [])
    assert [made.items[n].confirm for n in (4, 6, 10)] == [["price"], [], ["departure", "price"]]
