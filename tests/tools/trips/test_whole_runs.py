"""Trips through the whole engine: what each size of model is asked, and what the user is shown."""

import re
import shutil
from datetime import date, timedelta

import pytest

from agent.account import Ask
from agent.export.markdown import run_markdown
from tests.support import shaoyang
from tests.support.loopback import Response
from tests.support.model_server import Say
from tests.support.places import shaoyang_trip
from tests.support.script import brief, finding, plan, search, step, turns
from tests.support.world import ROOT, World
from tools.contract import ToolContext
from tools.trips.party import pace_of
from tools.trips.small_plan import small_plan
from tools.trips.trip import ITINERARY, Trip

SOON = date.today() + timedelta(days=2)
SIGHTS = ["崀山", "北塔", "双清公园", "邵阳市博物馆"]
REQUEST = {
    "destination": "邵阳",
    "origin": "广州",
    "when": "明天",
    "days": 2,
    "travellers": 3,
    "needs": ["parents"],
    "currency": "CNY",
    "budget": 9,
    "places": ["长城"],
}

EASY = {
    "best_known": "崀山",
    "sights": {
        "崀山": {
            "opens": "08:00",
            "closes": "17:00",
            "ticket": "paid",
            "price": 136,
            "visit_hours": 4,
        },
        "北塔": {"opens": "09:00", "closes": "10:00", "ticket": "paid", "price": 136},
    },
    "there": {
        "mode": "rail",
        "origin": "广州南站",
        "goal": "邵阳站",
        "leaves": "08:05",
        "arrives": "11:20",
        "fare": 329,
    },
    "back": {
        "mode": "rail",
        "origin": "邵阳站",
        "goal": "广州南站",
        "leaves": "17:10",
        "arrives": "20:30",
        "fare": 1,
    },
    "room_price": 260,
}


@pytest.fixture
def world(tmp_path):
    with World(tmp_path / "home", shaoyang.WIDER_WEB) as world:
        yield world


def follow_up(world, run, message):
    return world.account.wait(
        world.account.start(Ask(message, "plan-execute", conversation_id=run.conversation_id))
    )


def small_model(world, change=None, notices=EASY, **request):
    def reader(prompt):
        quotes = ((name, re.search(rf"(?m)^{name}.{{8,}}?。", prompt.text)) for name in SIGHTS)
        return {"景点": [{"value": name, "quote": quote[0]} for name, quote in quotes if quote]}

    world.set(PLAINPLAN_EVIDENCE_TOKENS=2000, PLAINPLAN_CHECK="off")
    world.script(
        brief=brief(language="zh", abilities=["trips"]),
        planner=lambda prompt: change if "changes to a trip" in prompt.text else REQUEST | request,
        read=reader,
        notices=notices,
    )


def test_a_small_model_only_names_the_places_and_code_does_the_rest(world):
    small_model(world)
    run = world.ask(shaoyang.REQUEST)
    [trip] = ITINERARY.read(run.attachments)
    assert (run.status, trip.checks.problems, len(world.roles())) == ("answered", [], 4)
    assert {item.title for item in trip.items if item.kind == "sight"} >= {"崀山", "北塔"}
    assert [(f"{i.start:%H:%M}", i.cost) for i in trip.items if i.kind == "travel"] == [
        ("08:05", 987),
        ("17:10", None),
    ]
    assert (trip.sights["北塔"].opening, trip.sights["北塔"].prices) == ([], [])  # 崀山's price
    assert (trip.budget, [need.zh for need in trip.needs]) == (None, ["与父母同行"])
    assert "魏源故居" not in str(trip.sights["邵阳市博物馆"].tips)
    [peak] = [item for item in trip.items if item.title == "崀山"]
    assert (peak.is_open, peak.cost, peak.end - peak.start) == (
        "unconfirmed",
        408,
        timedelta(hours=4),
    )


def test_a_small_models_free_does_not_hold_beside_a_price(world):
    free = {name: {"ticket": "free"} for name in ("崀山", "北塔")}
    small_model(world, notices=EASY | {"sights": free})
    [trip] = ITINERARY.read(world.ask(shaoyang.REQUEST).attachments)
    assert [[price.amount for price in trip.sights[name].prices] for name in free] == [[], [0]]


def test_a_small_model_reads_about_me_and_keeps_only_needs_that_the_user_wrote(world):
    small_model(world, needs=["wheelchair"], other_needs=["不吃辣", "花生过敏"])
    world.account.prefer(about_me="我坐轮椅，不吃辣。")
    [trip] = ITINERARY.read(world.ask(shaoyang.REQUEST).attachments)
    assert "About the user: 我坐轮椅，不吃辣。" in world.prompts("planner")[0].text
    assert [need.zh for need in trip.needs] == ["使用轮椅", "不吃辣"]


def test_a_stored_trip_opens_with_its_needs(world):
    shutil.copytree(ROOT / "tests/fixtures/format-1", world.home)
    [trip] = ITINERARY.read(world.account.run(world.account.history.runs()[-1].id).attachments)
    assert trip.title == "带爸妈游邵阳：两天一夜"
    needs = [{"en": "With parents", "zh": "与父母同行"}, {"en": "不吃辣", "zh": "不吃辣"}]
    stored = Trip.model_validate(trip.model_dump(mode="json") | {"needs": needs})
    assert (pace_of(stored).sights, stored.needs[1].zh) == (3, "不吃辣")


def test_a_stored_trip_can_still_be_changed(world):
    shutil.copytree(ROOT / "tests/fixtures/format-1", world.home)
    runs = (world.account.run(listed.id) for listed in world.account.history.runs())
    run = next(run for run in runs if ITINERARY.read(run.attachments))
    [old] = ITINERARY.read(run.attachments)
    changes = [{"op": "set_date", "value": str(SOON)}, {"op": "set_budget", "value": "none"}]
    changes += [{"op": "set_travellers", "value": "4"}, {"op": "add_day"}]
    world.script(planner=plan(step("s1", "Change it", "change_trip", changes=changes)))
    [new] = ITINERARY.read(follow_up(world, run, "多玩一天，妹妹也去").attachments)
    assert (new.checks.problems, len(new.days), new.items[0].cost) == ([], 3, 1316)
    assert {item.title for item in old.items} <= {item.title for item in new.items}


def test_above_a_small_models_trip_the_sources_speak_of_the_sights(world):
    small_model(world)
    run = world.ask(shaoyang.REQUEST)
    opening, visited, *_ = run.result.text.split("\n\n")
    assert ("崀山" in opening, "北塔建于明代" in visited) == (True, True)
    assert all(claim.sources for claim in run.result.claims if "：" not in claim.text)
    assert "unsupported" not in {claim.verdict for claim in run.result.claims}


@pytest.mark.parametrize("who", [["I", "mother", "father"], ["我", "父亲", "母亲"]])
def test_everyone_who_is_named_goes_whatever_a_small_model_counts(world, who):
    small_model(world, who=[{"label": label} for label in who], travellers=2)
    [trip] = ITINERARY.read(world.ask(shaoyang.REQUEST).attachments)
    assert trip.travellers == 3


@pytest.mark.parametrize("budget", [1500, 4500])
def test_a_small_model_that_rewords_the_request_still_gets_the_users_trip(world, budget):
    small_model(
        world, destination="湖南省邵阳市", when="2020-01-01", budget=budget, per_person=True
    )
    run = world.ask("后天我和父母从广州去邵阳玩两天，人均预算1500元")
    [trip] = ITINERARY.read(run.attachments)
    assert (trip.region, (trip.days[0].date - run.today).days, trip.budget) == ("邵阳", 2, 4500)


async def test_a_small_models_own_name_for_a_town_is_not_cut_to_a_syllable():
    async def ask(shape, prompt, /, **values):
        return shape(destination="München", days=2)

    said = "Two days in Munich"
    assert await small_plan(ToolContext(SOON, request=said, user_text=said, ask=ask)) is None


def test_a_small_model_changes_the_trip_and_every_mark_has_its_source(world):
    small_model(
        world,
        {"is_change": True, "changes": [{"op": "replace", "item": "北塔", "title": "水府庙"}]},
    )
    changed = follow_up(world, world.ask(shaoyang.REQUEST), "北塔换成水府庙")
    [trip] = ITINERARY.read(changed.attachments)
    assert (changed.status, changed.result.text) == ("answered", "修改后重新核对过的行程：")
    assert any("水府庙" in change.zh for change in trip.changes)
    assert "水府庙" in world.web.queries[-1]
    text, _, sources = run_markdown(changed, "en").partition("## Sources")
    marks = set(re.findall(r"(?<!\\)\[\d+\]", text))
    assert len(marks) > 1
    assert marks <= set(re.findall(r"\[\d+\]", sources))


def test_a_question_that_only_sounds_like_a_trip_goes_to_the_usual_planner(world):
    world.set(PLAINPLAN_EVIDENCE_TOKENS=2000)
    world.script(brief=brief(abilities=["trips"]), planner=[{"days": 0}, plan()])
    assert world.ask("Does a trip to the Moon take three days?").status == "answered"
    assert world.roles()[:3] == ["brief", "planner", "planner"]


@pytest.mark.parametrize("abilities", [["web"], ["web", "trips"]])
def test_later_prompts_speak_of_trips_only_if_the_brief_does(world, abilities):
    world.script(planner=plan(step("s1", "Think"), abilities=abilities), step="Done.")
    world.ask("A weekend in Paris")
    assert "plan_trip(" in world.prompts("planner")[0].text
    later = str([prompt.body for prompt in world.model.prompts[1:]])
    assert ("trip" in later) == ("trips" in abilities)


def test_once_there_is_a_trip_any_message_may_change_it(world):
    world.script(planner=plan(step("s1", "Make it", "make_itinerary", **shaoyang_trip(SOON))))
    follow_up(world, world.ask(shaoyang.REQUEST), "Cheaper, please")
    assert ["change_trip(" in prompt.text for prompt in world.prompts("planner")] == [False, True]


def test_two_itineraries_in_one_answer_are_both_shown(world):
    trips = [shaoyang_trip(SOON) | {"title": title} for title in ("舒适版", "省钱版")]
    calls = [Say("One more.", [("make_itinerary", trip)]) for trip in trips]
    world.script(react=turns(*calls, "Here are both."))
    run = world.ask("给我两份邵阳行程比较", "react")
    assert [trip.title for trip in ITINERARY.read(run.attachments)] == ["舒适版", "省钱版"]


def test_a_rejected_draft_is_made_good_by_taking_the_offer(world):
    trip = shaoyang_trip(SOON)
    trip["days"][0]["items"][2]["hours"] = "13:30-18:00"
    fit = Say("Take it.", [("change_trip", {"changes": [{"op": "fit"}]})])
    world.script(react=turns(Say("Draft.", [("make_itinerary", trip)]), fit, "Done."))
    run = world.ask("邵阳两日游", "react")
    [shown] = ITINERARY.read(run.attachments)
    assert (run.status, shown.checks.problems, shown.items[2].start.minute) == ("answered", [], 30)


def test_a_follow_up_sees_all_of_a_long_draft_and_edits_it(world):
    day = shaoyang_trip(SOON)["days"][0]["items"][1:]
    days = [{"date": str(SOON + timedelta(days=n)), "items": day} for n in range(7)]
    week = shaoyang_trip(SOON) | {"days": days, "budget": 7000, "needs": ["wheelchair"]}
    raised = step("s1", "Raise it", "change_trip", changes=[{"op": "set_budget", "value": "8000"}])
    world.script(planner=[plan(step("s1", "Make it", "make_itinerary", **week)), plan(raised)])
    first = world.ask("邵阳七日游，爸爸坐轮椅")
    assert ITINERARY.read(first.attachments)[0].checks.problems
    [trip] = ITINERARY.read(follow_up(world, first, "预算加到8000").attachments)
    assert ([change.en for change in trip.changes], trip.checks.problems) == (
        ["Budget: ¥8,000 (was ¥7,000)"],
        [],
    )
    seen = world.prompts("planner")[-1].text
    assert all(words in seen for words in ("#42 20:00", "budget of ¥7,000", "Wheelchair"))


def test_a_larger_model_notes_the_hours_and_the_trip_comes_with_the_services_down(world):
    fields = ["开放时间", "停止入场", "门票", "优惠", "预约", "游览时长"]
    look_up = finding(search("s1", "{item} 开放时间"), *fields, for_each=["邵阳市博物馆"])
    weather = step("s2", "Weather", "get_weather", place="邵阳", date="明天")
    trip = {"destination": "邵阳", "date": "Tuesday", "days": 1, "travellers": 1, "currency": "CNY"}
    lay_out = step("s3", "Lay out", "plan_trip", ["s1", "s2"], places=["邵阳市博物馆"], **trip)
    quote = shaoyang.MUSEUM.text.splitlines()[0]
    world.script(
        planner=plan(look_up, weather, lay_out),
        read={"开放时间": [{"value": "9:00-17:00", "quote": quote}]},
        notices=lambda prompt: shaoyang.notices(prompt.text) | {"best_known": ""},
        answer="Here it is.<missing></missing>",
    )
    world.places.respond = lambda request: Response(status=503)
    run = world.ask("邵阳一日游")
    [made] = ITINERARY.read(run.attachments)
    assert [item.is_open for item in made.items if item.title == "邵阳市博物馆"] == ["yes"]
    assert "map service was down" in run_markdown(run, "en")
    assert (run.status, "天气服务没有给出" in run.answer) == ("answered", True)


def test_a_small_model_changes_the_one_of_two_trips_that_is_named(world):
    trips = [shaoyang_trip(SOON) | {"title": title} for title in ("舒适版", "省钱版")]
    world.script(react=turns(*(Say("", [("make_itinerary", trip)]) for trip in trips), "Both."))
    world.set(PLAINPLAN_EVIDENCE_TOKENS=2000)
    both = world.ask("给我两份邵阳行程比较", "react")
    small_model(world, {"is_change": True, "changes": [{"op": "add_need", "value": "不吃辣"}]})
    [trip] = ITINERARY.read(follow_up(world, both, "就要舒适版，我们不吃辣").attachments)
    assert (trip.title, [need.zh for need in trip.needs]) == ("舒适版", ["不吃辣"])


def test_a_small_model_says_that_a_new_budget_is_for_each_person(world):
    change = {"op": "set_budget", "value": "人均1500元", "per_person": True}
    small_model(world, {"is_change": True, "changes": [change]})
    changed = follow_up(world, world.ask(shaoyang.REQUEST), "预算改成人均1500元")
    assert ITINERARY.read(changed.attachments)[0].budget == 4500


def test_a_change_that_breaks_a_rule_says_so_once(world):
    small_model(world, {"is_change": True, "changes": [{"op": "set_budget", "value": "100"}]})
    changed = follow_up(world, world.ask(shaoyang.REQUEST), "预算只有100")
    [gap] = changed.result.gaps
    assert (changed.status, "does not pass" in gap.why.en) == ("partial", True)
