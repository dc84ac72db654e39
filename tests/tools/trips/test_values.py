from datetime import date, timedelta
from decimal import Decimal

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from tests.support.places import shaoyang_trip
from tools.contract import ToolContext, ToolError
from tools.trips.draft import Drafter
from tools.trips.values import near_day_in, read_clock, read_currency, read_date, read_money

TODAY = date(2026, 12, 25)


def test_times_are_read_as_models_write_them():
    spellings = {
        (9, 0): ["9:00", "09:00:00", "９：００", "9am", "9:00 A.M.", "上午9点"],
        (14, 30): ["14:30", "2:30 PM", "下午2:30", "下午2点半", "14点30分", "14:30 pm"],
        (7, 0): ["次日07:00", "07:00+1", "07:00 (next day)", "07:00（次日）"],
        (0, 15): ["00:15", "12:15 am", "凌晨12:15"],
        (12, 0): ["12pm", "中午12点"],
        (24, 0): ["24:00"],
    }
    for (hours, minutes), written in spellings.items():
        expected = timedelta(hours=hours, minutes=minutes)
        assert {w: read_clock(w) for w in written} == dict.fromkeys(written, expected)


def test_what_is_not_one_time_is_not_guessed():
    written = ["25:00", "24:01", "9:60", "9", 9, 9.3, "morning", "9:00-10:00", "", None, True]
    assert [w for w in written if read_clock(w) is not None] == []


def test_dates_are_read_as_models_write_them():
    written = [
        "2026-12-26",
        "2026/12/26",
        "2026.12.26",
        "2026年12月26日",
        "12月26日（周六）",
        "明天",
    ]
    written += ["Tomorrow", "Saturday, December 26th, 2026", "26 Dec", "2026-12-26T00:00:00"]
    assert {w: read_date(w, TODAY) for w in written} == dict.fromkeys(written, date(2026, 12, 26))


def test_a_date_with_no_year_is_the_next_one_unless_just_gone():
    assert read_date("1月2日", TODAY) == date(2027, 1, 2)
    assert read_date("October 1", TODAY) == date(2027, 10, 1)
    assert read_date("12月24日", TODAY) == date(2026, 12, 24)


def test_doubtful_dates_are_not_guessed():
    written = ["3/4", "03/04/2027", "2027-02-30", "Day 1", "9999-12-31", "2027年1月", None]
    assert [w for w in written if read_date(w, TODAY)] == []


@pytest.mark.parametrize(
    ("message", "ahead"),
    [
        ("明天我和父母要从广州出发去邵阳游玩，一共是2天1夜，有什么推荐的景点", 1),
        ("我们玩两天，大后天出发", 3),
        ("Two days in Leeds from tomorrow with my son (2)", 1),
        ("3 days in Porto, the day after tomorrow", 2),
        ("A week in Porto, an hour from the airport", None),
        ("去邵阳玩三天", None),
        (",,\n。99999999999 years ago", None),
    ],
)
def test_a_first_day_is_found_in_a_message_and_a_length_is_not_one(message, ahead):
    assert near_day_in(message, TODAY) == (ahead and TODAY + timedelta(days=ahead))


def test_costs_are_read_as_models_write_them():
    spellings = {
        "120": [120, 120.0, "120", "¥120", "￥ 120", "120元", "120 CNY", "RMB120"],
        "360": ["120元/人", "¥120/人"],
        "0": [0, "0元", "免费", "Free"],
        "1200.5": ["¥1,200.50", 1200.5],
        "15000": ["1.5万", "15k", "1.5万元"],
        "0.3": [0.1 + 0.2],
    }
    for amount, written in spellings.items():
        read = {w: read_money(w, "CNY", 3) for w in written}
        assert read == dict.fromkeys(written, Decimal(amount))


def test_what_is_not_one_cost_in_the_trips_currency_is_not_guessed():
    written = [-5, "¥-5", "100-150元", "$120", "120 USD", "几百", "1,20", "120元起", True, [120]]
    written += [float("nan"), float("inf"), 1e30, "not free", "300元/晚", "120 for each room"]
    assert [w for w in written if read_money(w, "CNY", 3) is not None] == []


def test_currencies_are_read_by_code_sign_or_name():
    read = map(read_currency, ["cny", "RMB", "元", "¥", "$", "€", "CHF", "money"])
    assert list(read) == ["CNY", "CNY", "CNY", "CNY", "USD", "EUR", "CHF", None]


async def test_every_unreadable_value_gets_its_own_reason(planner, trip):
    trip["days"][0]["items"][1].update(start="noonish", cost="100-150元")
    del trip["days"][1]["items"][2]["end"]
    trip["days"][1]["date"] = "Day 2"
    error = await planner.rejected(trip)
    assert [reason.partition(";")[0] for reason in error.phrase.en.split("\n")] == [
        'day 1, item 2: start "noonish" cannot be read',
        'day 1, item 2: cost "100-150元" cannot be read',
        'day 2: date "Day 2" cannot be read',
        "day 2, item 3: end is missing",
    ]
    assert "第1天第2项" in error.phrase.zh


async def test_loose_types_pass_the_schema_and_are_read(planner, trip):
    day = '[{"date": "明天", "items": [{"start": "9:00", "end": "10:00:00", "kind": "stay",'
    day += ' "title": "住店", "cost": "120元", "place": null, "note": "ignored"}]}]'
    read = await planner.accepted(trip | {"days": day, "travellers": "3人", "budget": "¥3,000"})
    assert (read.travellers, read.budget, read.total) == (3, 3000, 120)
    assert read.days[0].date == planner.tomorrow


JSON = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | st.text(max_size=12),
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(st.text(max_size=3), inner),
    max_leaves=3,
)
FIELDS = [(0, field) for field in ("title", "currency", "budget", "travellers", "days", "region")]
FIELDS += [(1, "date"), (1, "items")]
FIELDS += [(2, field) for field in ("start", "end", "kind", "title", "place", "cost", "source")]


@pytest.mark.parametrize(("depth", "field"), FIELDS)
@settings(max_examples=25, suppress_health_check=[HealthCheck.too_slow])
@given(value=JSON)
def test_any_value_anywhere_is_read_or_named(depth, field, value):
    trip = shaoyang_trip(TODAY)
    [trip, trip["days"][0], trip["days"][0]["items"][0]][depth][field] = value
    try:
        read = Drafter(ToolContext(TODAY))
        made = read.heading(
            trip["title"], trip.get("region"), trip["currency"], trip["travellers"], None
        )
        read.add_demands(made, trip["budget"], None)
        read.add_days(made, trip["days"])
        read.finish()
        assert len(made.days) == 2
    except ToolError as error:
        assert field.removesuffix("s") in error.phrase.en
