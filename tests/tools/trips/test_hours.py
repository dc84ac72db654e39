import re
from datetime import date, time

import pytest
from hypothesis import given
from hypothesis import strategies as st
from opening_hours import validate

from tests.support.places import Place
from tests.support.shaoyang import WIDER_WEB
from tools.contract import Document, KnownFinding, ToolContext
from tools.trips import guide
from tools.trips.hours_text import read_hours
from tools.trips.mentions import quotes_about, sentences
from tools.trips.trip import CitedText

MONDAY, TUESDAY, LABOUR_DAY_OFF = date(2027, 4, 12), date(2027, 4, 13), date(2027, 5, 3)
SUNDAY = date(2027, 4, 11)
MUSEUM = "邵阳市博物馆"
WEB = {
    n: Document(url=f"https://example.org/{n}", title=p.title, text=p.text)
    for n, p in enumerate(WIDER_WEB, 1)
}


def visit(day, start="10:00", end="12:00", place=MUSEUM, **more):
    item = {"start": start, "end": end, "kind": "sight", "title": place, "place": place, **more}
    return {
        "title": "一日游",
        "currency": "CNY",
        "travellers": 3,
        "days": [{"date": str(day), "items": [item]}],
    }


def page(text, title="Guide"):
    return {1: Document(url="https://example.org/guide", title=title, text=text)}


def hours_in(text):
    return read_hours([CitedText(text=sentence, source=1) for sentence in sentences(text)])


@pytest.mark.parametrize(
    ("text", "notation", "last_entry", "is_exact"),
    [
        (
            "开放时间：9：00—17：00（16:00停止入馆），每周一闭馆。",
            "09:00-17:00; Mo off",
            time(16),
            True,
        ),
        ("周二至周日上午9点至下午5点开放", "Tu,We,Th,Fr,Sa,Su 09:00-17:00", None, True),
        ("开放时间 8:30-12:00，14:30-17:30", "08:30-12:00,14:30-17:30", None, True),
        ("9:00开馆，17:00闭馆。周一、周二休馆。", "09:00-17:00; Mo,Tu off", None, True),
        ("周一闭馆（法定节假日除外）", "00:00-24:00; Mo off; PH 00:00-24:00", None, False),
        (
            "开放时间：4-10月 7:30-18:00；11-3月 8:00-17:00",
            "Apr-Oct 07:30-18:00; Nov-Mar 08:00-17:00",
            None,
            True,
        ),
        ("开放时间：夏季7:00-19:00，冬季8:00-17:00", "07:00-19:00,08:00-17:00", None, False),
        (
            "周三至周日 10:00-16:00（15:30停止入场）",
            "We,Th,Fr,Sa,Su 10:00-16:00",
            time(15, 30),
            True,
        ),
        ("每周二（节假日除外）及除夕闭园", "00:00-24:00; Tu off; PH 00:00-24:00", None, False),
        ("开放时间：旺季（5月至9月）8:00-19:00", "00:00-24:00; May-Sep 08:00-19:00", None, False),
        ("Open Mon-Wed 9am-1pm", "00:00-24:00; Mo,Tu,We 09:00-13:00", None, False),
        ("部分展厅周一关闭，开放时间9:00-17:00", "09:00-17:00", None, True),
        ("公园全天开放。", "00:00-24:00", None, True),
        (
            "Open 10am to 5pm, closed on Mondays. Last entry 4.30pm.",
            "10:00-17:00; Mo off",
            time(16, 30),
            True,
        ),
        ("Open daily except Tuesdays, 9:30-6:00.", "09:30-18:00; Tu off", None, True),
        (
            "Hours: Mon-Fri 09:00-17:00, Sat and Sun 10:00-16:00",
            "Mo,Tu,We,Th,Fr 09:00-17:00; Sa,Su 10:00-16:00",
            None,
            True,
        ),
        ("Open 10:00-18:00, Tuesday to Sunday.", "Tu,We,Th,Fr,Sa,Su 10:00-18:00", None, True),
        ("Open 10:00-17:00, Fridays until 21:00.", "10:00-17:00,10:00-21:00", None, False),
    ],
)
def test_hours_are_read_as_pages_write_them(text, notation, last_entry, is_exact):
    hours = hours_in(text)
    assert (hours.notation, hours.last_entry, hours.is_exact) == (notation, last_entry, is_exact)


NINE_TO_FIVE = "开放时间：9:00-17:00"
# What a page says, and then a visit of an hour: its day, its start and the verdict on it.
VERDICTS = [
    *(
        (f"{NINE_TO_FIVE}{words}", (MONDAY, 10, "no"), (TUESDAY, 10, "yes"))
        for words in (
            "，周一不开馆",
            "（周一馆休）",
            " 周一不开",
            "\n**闭馆日**：每周一",
            "（周二至周日），16:00停止入馆",
            "，周二至周日，周一闭馆",
            "。每周二至周日开放。",
            "。4月12日（周一）闭馆。",
            "。2027年4月8日至12日闭馆。",
            ". Not open on Mondays.",
            ". It is shut on Mondays.",
            ". Closed 10-12 April.",
            ". Closed April 10-12 and May 1.",
            ". Closed on Mondays from November to April.",
            " every day but Monday.",
        )
    ),
    *(
        (f"{NINE_TO_FIVE}{words}", (MONDAY, 10, "unconfirmed"), (TUESDAY, 10, "yes"))
        for words in (
            "，每月最后一个周一闭馆。",
            "，周一下午闭馆",
            "，每周一检修",
            "。4月12日临时闭馆一天。",
            ". Closed the first Monday of the month.",
            ". Closed on Mondays in winter.",
        )
    ),
    *(
        (f"{NINE_TO_FIVE}{words}", (TUESDAY, 12, "unconfirmed"), (TUESDAY, 7, "no"))
        for words in (
            "。因装修改造，自2027年3月1日起暂停开放。",
            "。本馆目前闭馆维修。",
            "，午休时间12:00-14:00",
            "，暑期8:00-20:00",
            ". Temporarily closed for renovation.",
            ". Closed until March 2028.",
            ", closed for lunch 12:30-1:30pm.",
        )
    ),
    (f"{NINE_TO_FIVE}，周一照常开放", (MONDAY, 10, "yes"), (TUESDAY, 10, "yes")),
    (f"{NINE_TO_FIVE}，法定节假日闭馆", (LABOUR_DAY_OFF, 10, "no"), (MONDAY, 10, "yes")),
    (f"{NINE_TO_FIVE}，春节期间闭馆", ("2028-01-26", 10, "unconfirmed"), (MONDAY, 10, "yes")),
    (f"{NINE_TO_FIVE}。每年12月至次年2月闭园。", ("2028-01-05", 10, "no"), (MONDAY, 10, "yes")),
    (f"{NINE_TO_FIVE}，15:30起谢绝入场", (MONDAY, 16, "no"), (MONDAY, 15, "yes")),
    (f"{NINE_TO_FIVE}. It is permanently closed.", (MONDAY, 10, "no"), (TUESDAY, 10, "no")),
    ("開放時間：09:00-17:00，週一休館", (MONDAY, 10, "no"), (TUESDAY, 10, "yes")),
    ("开放时间\n8:30-11:30，2:30-5:30", (MONDAY, 12, "no"), (MONDAY, 15, "yes")),
    (
        "周一至周五9:00-12:00，14:00-17:00开放；周末10:00-16:00",
        (MONDAY, 9, "yes"),
        (SUNDAY, 9, "no"),
    ),
    (
        "开放时间：8:00-18:00（4月1日-10月31日），9:00-17:00（11月1日-3月31日）",
        (MONDAY, 8, "yes"),
        ("2027-12-07", 8, "no"),
    ),
    ("Open 9am-5pm on weekdays and 11am-4pm on weekends.", (MONDAY, 9, "yes"), (SUNDAY, 9, "no")),
    ("Open Tue-Sun 9am-5pm, Sun 9am-1pm.", (TUESDAY, 14, "yes"), (SUNDAY, 14, "no")),
    ("Open 9am-5pm. Closed Monday, Sunday 10am-2pm.", (SUNDAY, 10, "yes"), (MONDAY, 10, "no")),
    ("Open 9am-5pm. Last entry 1.5 hours before closing.", (MONDAY, 15, "yes"), (MONDAY, 16, "no")),
    (
        "Opening times\n1 April to 30 September: 9am to 7pm (last entry 5pm)\n"
        "1 October to 31 March: 9am to 6pm (last entry 4pm)",
        (MONDAY, 17, "yes"),
        ("2027-12-07", 17, "no"),
    ),
    (
        "开放时间：4-10月8:00-18:00（17:00停止入园），11-3月8:30-17:00（15:30停止入园）",
        (MONDAY, 16, "yes"),
        ("2027-12-07", 16, "no"),
    ),
    ("It opens at 9am and closes at 5pm.", (MONDAY, 9, "yes"), (MONDAY, 17, "no")),
    ("Saturday 10am-4pm. Sunday 10am-4pm.", (MONDAY, 9, "unconfirmed"), (SUNDAY, 9, "no")),
]


@pytest.mark.parametrize(("text", "one", "other"), VERDICTS, ids=[row[0] for row in VERDICTS])
async def test_a_visit_is_ticked_refused_or_left_open_as_the_page_warrants(chat, text, one, other):
    for day, hour, verdict in (one, other):
        arguments = visit(day, f"{hour}:00", f"{hour + 1}:00")
        trip = await chat.send("make_itinerary", arguments, sources=page(text, MUSEUM))
        assert (day, trip.items[0].is_open, bool(chat.error)) == (day, verdict, verdict == "no")


async def test_a_notice_in_one_source_takes_the_tick_of_another_and_is_quoted(planner):
    notice = Document(url="https://example.org/news", title="公告", text=f"{MUSEUM}暂停开放。")
    trip = await planner.accepted(visit(TUESDAY), sources=WEB | {9: notice})
    assert trip.items[0].is_open == "unconfirmed"
    assert f"may be shut, by source 9: “{MUSEUM}暂停开放”" in trip.checks.warnings[0].en


@pytest.mark.parametrize(
    "text", ["索道开放时间9:00-17:00。", "开放时间：旺季9:00-17:00，淡季11:00-15:00"]
)
async def test_the_models_hours_earn_no_tick_for_having_a_sources_times(planner, text):
    trip = await planner.accepted(visit(TUESDAY, hours="09:00-17:00"), sources=page(text, MUSEUM))
    assert trip.items[0].is_open == "unconfirmed"


@given(st.lists(st.sampled_from([p for row in VERDICTS for p in re.split(r"\b", row[0])])))
def test_any_words_give_valid_notation_or_none(words):
    hours = hours_in("".join(words))
    assert hours is None or all(map(validate, [hours.notation, *(c.days for c in hours.caveats)]))


@pytest.mark.parametrize(
    "text",
    [
        "索道开放时间8:30-16:30。",
        "高铁08:05发车，11:20到达。",
        "The cafe is closed on Mondays.",
        "周一人少，最好9:00-11:00去。",
    ],
)
def test_other_times_are_not_opening_hours(text):
    assert hours_in(text) is None


@pytest.mark.parametrize(
    ("place", "price", "minutes"),
    [(MUSEUM, 0, 120), ("崀山", 136, 240), ("魏源故居", 20, 60), ("北塔", 0, 40)],
)
def test_a_page_of_many_sights_gives_each_its_own_facts(place, price, minutes):
    quotes = quotes_about([place], [], ToolContext(MONDAY, sources=WEB))
    assert guide.ticket(quotes, "CNY")[0] == price
    assert guide.time_needed(quotes).seconds == 60 * minutes
    assert all(
        fact.value in fact.quote.text in WEB[fact.quote.source].text
        for fact in guide.facts_of(quotes)
    )


@pytest.mark.parametrize(
    ("context", "more"),
    [
        ({"sources": page("邵阳博物馆周一闭馆。")}, {}),
        ({"sources": page("## 邵阳市博物馆\n藏品很多。\n值得一看。\n周一闭馆。")}, {}),
        ({"sources": page("邵阳市博物馆藏品很多。\n本馆周一闭馆。")}, {}),
        ({"sources": page(f"邵阳市博物馆{'藏品很多，' * 90}周一闭馆。")}, {}),
        ({"sources": page("周一闭馆。")}, {"source": 1}),
        ({"sources": page("## 邵阳市博物馆\n门票：免费\n提示：周一闭馆")}, {"hours": "24/7"}),
        ({"findings": [KnownFinding(MUSEUM, "开放时间", "周一闭馆", 1, "周一闭馆。")]}, {}),
    ],
)
async def test_a_closed_day_fails_with_the_rule_and_its_source(planner, context, more):
    error = await planner.rejected(visit(MONDAY, **more), **context)
    assert "is closed on Mon 12 Apr, by source 1: “" in str(error)
    assert "周一闭馆”" in error.phrase.zh
    accepted = await planner.accepted(visit(TUESDAY, **more), **context)
    assert accepted.items[0].is_open == "unconfirmed"  # no clock times were found


@pytest.mark.parametrize(
    "text",
    [
        "邵阳市博物馆值得一看。\n蔡锷故居周一闭馆。",
        "邵阳市博物馆值得一看。松坡图书馆周一闭馆。",
        "邵阳市博物馆每天开放，魏源故居周一闭馆。",
        "## 邵阳市博物馆 A fine one. ## Orsay Closed on Mondays.",
        "邵阳市博物馆：值得一看\n天心阁：周一闭馆",
        "## 邵阳市博物馆\n值得一看。\n## 天心阁\n有城墙。\n开放时间：周一闭馆",
        "邵阳市博物馆 is open daily. Nearby, the Orsay is closed on Mondays.",
    ],
)
async def test_a_neighbours_closed_day_is_not_held_against_it(planner, text):
    await planner.accepted(visit(MONDAY, source=1), sources=page(text))


@pytest.mark.parametrize(
    ("start", "end", "reason"),
    [
        ("08:00", "10:00", "outside its opening hours (09:00–17:00)"),
        ("15:30", "17:30", "outside its opening hours"),
        ("16:10", "16:50", "after the last entry at 16:00, by source 4"),
    ],
)
async def test_a_visit_outside_the_hours_fails_and_is_offered_a_time(planner, start, end, reason):
    error = await planner.rejected(visit(TUESDAY, start, end), sources=WEB)
    assert reason in str(error)
    assert f"The nearest schedule that passes: Day 1, {MUSEUM}: " in str(error)


async def test_only_hours_that_were_found_earn_a_tick(planner):
    found = await planner.call("make_itinerary", visit(TUESDAY), sources=WEB)
    assert "open 09:00–17:00, last entry 16:00 [4]" in found.attachments[0].markdown.en
    assert "须凭身份证实名预约 [4]" in found.attachments[0].markdown.zh
    for more in ({}, {"hours": "Tu-Su 09:00-17:00"}):
        shown = (
            (await planner.call("make_itinerary", visit(TUESDAY, **more)))
            .attachments[0]
            .markdown.en
        )
        assert "hours not confirmed" in shown
        assert "Open at the time" not in shown


@pytest.mark.parametrize("hours", ["Tu-Su 09:00-17:00", "Mo off", "9:00-17:00，周一闭馆"])
async def test_the_hours_that_the_model_gives_are_held_to(planner, hours):
    assert "by the hours given for it" in str(await planner.rejected(visit(MONDAY, hours=hours)))
    await planner.accepted(visit(TUESDAY, hours=hours))


async def test_unreadable_hours_get_a_reason(planner):
    assert "such as Tu-Su 09:00-17:00" in str(await planner.rejected(visit(MONDAY, hours="often")))


async def test_the_map_is_a_second_source(planner, places):
    places.places[MUSEUM] = [Place(27.2, 111.45, hours="We-Su 09:00-17:00")]
    assert "by OpenStreetMap: “We-Su 09:00-17:00”" in str(await planner.rejected(visit(TUESDAY)))
    disputed = await planner.accepted(visit(TUESDAY), sources=WEB)
    assert disputed.items[0].is_open == "unconfirmed"
    assert "sources differ" in disputed.checks.warnings[-1].en


async def test_a_holiday_is_noted_and_may_open_a_closed_day(planner):
    trip = await planner.accepted(visit(LABOUR_DAY_OFF), sources=WEB)
    assert (trip.days[0].holiday.zh, trip.items[0].is_open) == ("劳动节（补假）", "yes")
    assert any("public holiday: Labor Day" in note.en for note in trip.checks.warnings)
    await planner.rejected(visit(LABOUR_DAY_OFF, place="水府庙", hours="09:00-17:00; PH off"))


async def test_the_season_decides(planner):
    await planner.accepted(visit(TUESDAY, "14:00", "18:00", "崀山"), sources=WEB)
    error = await planner.rejected(visit("2027-12-07", "14:00", "18:00", "崀山"), sources=WEB)
    assert "(08:00–17:00)" in str(error)


async def test_steps_are_pointed_out_to_a_party_with_a_wheelchair(planner):
    climb = visit(TUESDAY, place="崀山")
    assert not (await planner.accepted(climb, sources=WEB)).checks.warnings
    trip = await planner.accepted(climb | {"needs": ["wheelchair"]}, sources=WEB)
    assert "八角寨台阶较多" in trip.checks.warnings[0].zh


async def test_what_follows_a_heading_of_neighbours_is_theirs(planner):
    text = "开放时间：9:00-17:00\n周边景点\n橘子洲\n风景很好。\n开放时间：7:00-22:00，周二闭园"
    trip = await planner.accepted(visit(TUESDAY), sources=page(text, MUSEUM))
    assert trip.items[0].is_open == "yes"


@pytest.mark.parametrize(
    "text",
    [
        "每周三免费开放。门票15元。",
        "不再免费开放，门票15元",
        "60岁以上老人凭身份证，免费入园。门票15元",
        "游船票价50元。门票原价30元，现价15元",
        "Admission is free on the first Sunday of the month. Tickets cost ¥15.",
        "Wi-Fi is free. The audio tour costs ¥5. Entry ¥15.",
    ],
)
def test_the_ticket_is_what_everyone_pays_to_get_in(text):
    quotes = [CitedText(text=sentence, source=1) for sentence in sentences(text)]
    assert guide.ticket(quotes, "CNY") == (15, 1)


CASTLE = "Harl Castle"
NEIGHBOURS = [
    "# Harl Castle\nA fine ruin.\n## Wren Priory\nOpen daily 09:00-17:00.\nTickets cost ¥15.",
    "A fine ruin.\n## Also see\n### Wren Mill\n#### Opening hours\nOpen 09:00-17:00. Entry ¥15.",
    "A fine ruin.\n\n**Wren Priory**\n\nOpening hours: 09:00-17:00\nAdmission: ¥15",
    "城堡很美。\n橘子洲\n风景很好。\n开放时间：9:00-17:00\n门票：15元",
    "A fine ruin.\n## Sights near Harl Castle\n### Wren Priory\nOpen 09:00-17:00. Entry ¥15.",
]


@pytest.mark.parametrize("text", NEIGHBOURS)
async def test_what_stands_under_another_heading_of_its_page_is_not_found_for_it(planner, text):
    arguments = visit(TUESDAY, place=CASTLE, source=1, cost=45)
    [item] = (await planner.accepted(arguments, sources=page(text, CASTLE))).items
    assert (item.is_open, item.confirm) == ("unconfirmed", ["price"])


async def test_its_own_sections_count_on_either_side_of_a_neighbours(planner):
    text = (
        "# Harl Castle\n## Opening hours\nOpen daily 09:00-17:00.\n"
        "## Wren Priory\nClosed on Tuesdays. Entry ¥20.\n## Tickets\nEntry ¥15."
    )
    arguments = visit(TUESDAY, place=CASTLE, source=1, cost=45)
    [item] = (await planner.accepted(arguments, sources=page(text, CASTLE))).items
    assert (item.is_open, item.found) == ("yes", ["price"])


async def test_a_readers_note_from_a_neighbours_section_is_not_taken(planner):
    hours = "Open daily 09:00-17:00."
    sources = page(f"## Harl Castle\nA fine ruin.\n## Wren Priory\n{hours}")
    noted = [KnownFinding(CASTLE, "opening hours", "09:00-17:00", 1, hours)]
    trip = await planner.accepted(visit(TUESDAY, place=CASTLE), sources=sources, findings=noted)
    assert trip.items[0].is_open == "unconfirmed"
