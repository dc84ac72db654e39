"""Any series of changes leaves a trip that passes its checks or names what fails."""

import random
from datetime import timedelta
from decimal import Decimal
from itertools import pairwise

import pytest

from tests.support.places import Place
from tests.tools.trips.sources import WEB
from tools.trips import words

HOURS = {
    "": (0, 24, None),
    "Tu-Su 09:00-17:00": (9, 17, 0),
    "We-Mo 13:00-21:00": (13, 21, 1),
    "Mo-Su 08:00-12:00": (8, 12, None),
}  # opens, closes, and the weekday on which it is shut
NAMES = [f"Sight {letter}" for letter in "ABCDEFGH"]


def any_change(rng, trip):
    item = {"item": rng.choice(trip.items).number}
    day, name = rng.randint(1, len(trip.days)), rng.choice([*NAMES, "崀山", "Nowhere"])
    start = f"{rng.randint(6, 21)}:{rng.choice(['00', '30'])}"
    ages = ", ".join(str(rng.randint(0, 90)) for _ in range(rng.randint(2, 5)))
    return rng.choice(
        [
            {"op": "move", "day": day, **item},
            {"op": "move", "start": start, **item},
            {"op": "replace", "minutes": rng.choice([30, 120, 300]), **item},
            {"op": "replace", "title": name, **item},
            {"op": "add", "day": day, "title": name},
            {
                "op": "add",
                "day": day,
                "title": "Tea",
                "kind": rng.choice(["meal", "rest"]),
                "cost": 100,
            },
            {"op": rng.choice(["remove", "fix", "unfix"]), **item},
            {"op": rng.choice(["add_day", "remove_day"]), "day": day},
            {"op": "add_day", "day": len(trip.days) + 1},
            {"op": "swap_days", "day": day, "value": rng.randint(1, len(trip.days))},
            {"op": "set_travellers", "value": ages},
            {"op": "set_date", "value": f"2027-04-{rng.randint(10, 20)}"},
            {"op": rng.choice(["fit", "undo"])},
        ]
    )


def assert_sound(trip, places):
    """By the rules written out again here, not by the product's own checks."""
    rows = [Decimal(amount.en.strip("¥").replace(",", "")) for _, amount in words.party_rows(trip)]
    assert trip.total == sum(rows) == sum(item.cost or 0 for item in trip.items)
    assert len({item.number for item in trip.items}) == len(trip.items)
    if trip.checks.problems:
        return
    assert all(b.date - a.date == timedelta(days=1) for a, b in pairwise(trip.days))
    assert all(a.end <= b.start for a, b in pairwise(trip.items))
    for sight in (item for item in trip.items if item.kind == "sight" and item.place in NAMES):
        opens, closes, shut = HOURS[places.places[sight.place][0].hours]
        assert opens <= sight.start.hour
        assert (sight.end - timedelta(minutes=1)).hour < closes
        assert sight.start.weekday() != shut
    visits = [item for day in trip.days for item in day.sights if item.place in trip.spots]
    for a, b in pairwise(visits):
        between = [i for i in trip.items if a.end <= i.start < b.start]
        busy = sum((i.end - i.start for i in between if i.kind != "travel"), timedelta())
        km = trip.spots[a.place].km_to(trip.spots[b.place]) - 1
        is_by_road = all(i.mode == "road" for i in between if i.kind == "travel")
        assert not is_by_road or km < 10 or b.start - a.end - busy >= timedelta(hours=km / 120)


@pytest.mark.parametrize("seed", range(8))
async def test_any_series_of_changes(chat, places, trip, seed):
    rng = random.Random(seed)
    for name in NAMES:
        where = 27.2 + rng.gauss(0, 0.2), 111.4 + rng.gauss(0, 0.2)
        places.places[name] = [Place(*where, hours=rng.choice(list(HOURS)))]
    asked = {"destination": "邵阳", "origin": rng.choice(["", "广州"]), "date": "", "days": 3}
    asked |= {"travellers": 3, "currency": "CNY", "places": NAMES}
    tool, arguments = (
        ("plan_trip", asked) if seed % 2 else ("make_itinerary", trip | {"budget": None})
    )
    current = await chat.send(tool, arguments, sources=WEB)
    assert chat.error is None
    for _ in range(12):
        assert_sound(current, places)
        before, change = current, any_change(rng, current)
        current = await chat.change(change, by_hand=True) or current
        if change["op"] not in ("undo", "fit", "set_date") and "day" not in change["op"]:
            times = {item.number: item.start for item in current.items}
            fixed = (i for i in before.items if i.fixed and i.number != change.get("item"))
            assert all(times.get(item.number, item.start) == item.start for item in fixed)
        for offer in current.offers[: rng.randint(0, 1)]:
            current = await chat.change(*(c.model_dump() for c in offer.changes), by_hand=True)
            assert current.checks.problems == []
