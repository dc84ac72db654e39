import copy
from datetime import timedelta

import pytest
from markdown_it import MarkdownIt

from tests.support.places import Place
from tools.trips.trip import Trip


def item(start, end, kind, title, place=None, **more):
    return {"start": start, "end": end, "kind": kind, "title": title, "place": place, **more}


def with_days(trip, *days):
    return trip | {"days": [d | {"items": i} for d, i in zip(trip["days"], days, strict=False)]}


def said(phrases):
    return "\n".join(phrase.en for phrase in phrases)


async def test_a_sound_trip_is_accepted_and_summed_up(planner, trip):
    observation = await planner.call("make_itinerary", trip)
    assert "08:05–11:20 高铁前往邵阳 · 广州南站 → 邵阳站 · ¥987" in observation.text
    assert "Total for 3: ¥3,912\n¥588 left of the budget of ¥4,500" in observation.text
    assert "### 第2天 · 4月11日 周日" in observation.attachments[0].markdown.zh
    assert "20:00–07:00 next day" in observation.attachments[0].markdown.en
    assert observation.attachments[0].data["format"] == 1


async def test_an_overlap_is_rejected_with_the_draft_and_its_problem(planner, trip):
    trip["days"][0]["items"][3]["start"] = "14:00"
    error = await planner.rejected(trip)
    assert 'day 1: "登北塔看资江" starts at 14:00, before "双清公园散步" ends at 14:30' in str(
        error
    )
    assert error.phrase.zh[:30] in error.attachment.markdown.zh


@pytest.mark.parametrize(
    "night",
    [
        item("22:10", "06:40", "travel", "卧铺"),
        item("21:00", "24:00", "stay", "酒店"),
        item("00:30", "07:00", "stay", "酒店"),
        item("20:00", "20:30", "stay", "办理入住"),
    ],
)
async def test_a_night_may_be_written_in_many_ways(planner, trip, night):
    evening, morning = item("18:00", "19:30", "meal", "晚餐"), item("8:00", "9:00", "meal", "早餐")
    accepted = await planner.accepted(with_days(trip, [evening, night], [morning]))
    assert "Every night has a stay" in said(accepted.checks.passed)


@pytest.mark.parametrize(
    "no_bed", [item("07:00", "07:30", "stay", "退房"), item("22:00", "24:00", "travel", "火车")]
)
async def test_checking_out_or_a_late_train_is_no_bed(planner, trip, no_bed):
    error = await planner.rejected(with_days(trip, [no_bed], trip["days"][1]["items"]))
    assert "day 1: the night has nowhere to sleep" in str(error)


@pytest.mark.parametrize("cost", ["unknown", "未知", "unbekannt", "?"])
async def test_unknown_costs_are_not_zero(planner, trip, cost):
    trip["days"][0]["items"][6]["cost"] = cost
    observation = await planner.call("make_itinerary", trip)
    assert "¥3,392 + 1 unknown\nAt most ¥1,108 left" in observation.text
    assert "Lodging: unknown" in observation.attachments[0].markdown.en


async def test_a_budget_of_zero_is_a_budget(planner, trip):
    assert "leave budget out if none" in str(await planner.rejected(trip | {"budget": 0}))


@pytest.mark.parametrize(
    "between",
    [
        [],
        [item("12:00", "12:30", "travel", "前往南山", "南山牧场")],
        [item("12:00", "12:30", "travel", "打车去高铁站", "崀山 → 南山牧场")],
        [item("12:00", "12:30", "meal", "午餐", "邵阳")],
    ],
)
async def test_two_sights_in_shaoyang_can_be_too_far_apart(planner, trip, between):
    first = item("8:00", "12:00", "sight", "爬山", "崀山")
    second = item("12:30", "16:00", "sight", "草原", "南山牧场")
    error = await planner.rejected(with_days(trip, [first, *between, second]))
    assert str(error).startswith("day 1: 崀山 (邵阳市, 湖南省) → 南山牧场")
    assert "is 67 km, which takes at least 50 min by road" in str(error)


async def test_a_possible_but_tight_drive_is_a_warning(planner, trip):
    day = [
        item("8:00", "12:00", "sight", "山", "崀山"),
        item("13:00", "16:00", "sight", "草", "南山牧场"),
    ]
    accepted = await planner.accepted(with_days(trip, day))
    assert "1 h is tight for 崀山 → 南山牧场 (67 km)" in said(accepted.checks.warnings)


async def test_the_speed_is_that_of_the_vehicle_named(planner, trip):
    def by(mode):
        return with_days(
            trip, [item("8:00", "10:00", "travel", "去邵阳", "广州南站 -> 邵阳站", mode=mode)]
        )

    assert (await planner.accepted(by("rail"))).items[0].origin == "广州南站"
    assert "by road" in str(await planner.rejected(by("road")))


async def test_a_flight_west_gains_the_hours_between_the_clocks(planner, places, trip):
    places.places |= {
        "JFK": [Place(40.64, -73.78, "", "us")],
        "LAX": [Place(33.94, -118.4, "", "us")],
    }
    west, east = (item("8:00", "11:10", "travel", "Flight", r) for r in ("JFK → LAX", "LAX → JFK"))
    await planner.accepted(with_days(trip, [west]))
    assert "by air" in str(await planner.rejected(with_days(trip, [east])))


@pytest.mark.parametrize("region", ["邵阳", None])
async def test_a_namesake_is_resolved_to_where_the_trip_is(planner, trip, region):
    accepted = await planner.accepted(trip | {"region": region})
    assert accepted.spots["北塔"].address == "北塔, 北塔区, 邵阳市, 湖南省, 中国"


async def test_unknown_places_and_far_off_namesakes_are_left_unchecked(planner, places, trip):
    places.places["老街饭店"] = [Place(39.9, 116.4)]
    trip["days"][0]["items"][1]["place"] = "老街饭店"
    trip["days"][0]["items"][2]["place"] = "无名小山"
    accepted = await planner.accepted(trip)
    assert "were not checked: 老街饭店, 无名小山." in said(accepted.checks.unchecked)


async def test_soft_matters_are_warnings(planner, places, trip):
    places.rainy = {str(planner.tomorrow)}
    day = [
        item("06:00", "12:00", "sight", "爬崀山", "崀山"),
        item("17:00", "21:00", "sight", "参观魏源故居", "魏源故居"),
    ]
    assert said((await planner.accepted(with_days(trip, day))).checks.warnings).split("\n") == [
        "Day 1 is a long one: 15 h.",
        "Day 1 has no meal planned.",
        "Day 1 looks wet. Take an umbrella, or have a fallback for: 爬崀山, 参观魏源故居.",
    ]


async def test_a_follow_up_shows_what_changed(planner, trip):
    first = (await planner.call("make_itinerary", trip, user_text="去邵阳")).attachments[0]
    del trip["days"][0]["items"][3]
    trip["days"][1]["items"][0].update(start="09:30", title="崀山天一巷")
    trip["days"][1]["items"].insert(0, item("8:00", "9:00", "meal", "早茶", cost=45))
    context = {"attachments": [first], "user_text": "去邵阳 第二天轻松一点"}
    second = (await planner.call("make_itinerary", trip, **context)).attachments[0]
    changes = Trip.model_validate(second.data).changes
    assert said(changes).split("\n") == [
        "Day 1: removed 登北塔看资江",
        "Day 2: added 早茶 at 08:00",
        "Day 2: 崀山天一巷, 09:30–12:00 (was 崀山八角寨（乘索道）, 08:00–12:00)",
        "Total: ¥3,957 (was ¥3,912)",
    ]
    assert "第1天：去掉“登北塔看资江”" in second.markdown.zh
    context["attachments"].append(second)
    assert (await planner.accepted(trip, **context)).changes == changes


async def test_another_trip_is_not_a_change(planner, trip):
    first = (await planner.call("make_itinerary", trip)).attachments[0]
    other = with_days(trip, [item("9:00", "11:00", "sight", "象鼻山")]) | {"title": "桂林"}
    assert (await planner.accepted(other, attachments=[first])).changes == []


async def test_the_best_rejected_draft_of_this_request_is_kept(planner, trip):
    trip["budget"] = 3000
    worse = copy.deepcopy(trip)
    worse["days"][1]["date"] = str(planner.tomorrow + timedelta(days=5))
    better = (await planner.rejected(trip)).attachment
    error = await planner.rejected(worse, attachments=[better])
    assert "consecutive" in str(error)
    assert error.attachment == better
    later = await planner.rejected(worse, attachments=[better], user_text="换个日子")
    assert "consecutive" in later.attachment.markdown.en


async def test_raising_the_budget_to_pass_is_pointed_out(planner, trip):
    draft = (await planner.rejected(trip | {"budget": 3000})).attachment
    accepted = await planner.accepted(trip, attachments=[draft])
    assert "An earlier draft had a budget of ¥3,000" in said(accepted.checks.warnings)


async def test_model_text_stays_text_in_the_markdown(planner, trip):
    nasty = "![x](https://example.org/a) <img src=x> **b** `c` ~~d~~ &amp; \\\n# e {f}"
    day = [item("9:00", "10:00", "sight", nasty, nasty)]
    observation = await planner.call("make_itinerary", with_days(trip, day) | {"title": nasty})
    tokens = MarkdownIt().enable("strikethrough").parse(observation.attachments[0].markdown.en)
    inline = [child for token in tokens for child in token.children or []]
    assert {child.type for child in inline} == {"text"}
    assert inline[0].content == nasty.replace("\n", " ")
