"""The Shaoyang trip, changed with a thumb and with the keyboard."""

from datetime import date, timedelta

import icalendar
import pytest
from playwright.sync_api import expect

from tests.support import shaoyang
from tests.support.app import PHONE
from tests.support.script import plan, search, step
from tests.support.trips import needs_trips
from tests.support.world import World, eventually

# A Wednesday with a forecast, when no museum is shut.
FIRST = next(day for n in range(2, 9) if (day := date.today() + timedelta(days=n)).weekday() == 2)
TRIP = {
    "destination": "邵阳",
    "origin": "广州",
    "date": str(FIRST),
    "days": 2,
    "travellers": 3,
    "party": [
        {"label": "我", "age": 35},
        {"label": "爸爸", "age": 66},
        {"label": "妈妈", "age": 63},
    ],
    "currency": "CNY",
    "places": ["崀山", "北塔"],
    "candidates": ["邵阳市博物馆", "魏源故居"],
    "needs": ["parents"],
}


@pytest.fixture
def world(tmp_path):
    with World(tmp_path / "home", shaoyang.WIDER_WEB) as world:
        queries = [*shaoyang.QUERIES.values(), "崀山 开放时间", "博物馆 参观须知"]
        steps = [search(f"s{n}", query) for n, query in enumerate(queries, 1)]
        last = step("s9", "排行程", "plan_trip", [one["id"] for one in steps], **TRIP)
        story = shaoyang.shaoyang_story() | {"planner": plan(*steps, last, **shaoyang.BRIEF)}
        world.script(**story)
        world.places.rainy = {str(FIRST)}
        yield world


@needs_trips
def test_a_trip_is_changed_by_hand_and_the_changes_last(world, person):
    run = world.ask(shaoyang.REQUEST)
    calls = len(world.model.prompts)
    user = person("zh", f"/?c={run.conversation_id}", viewport=PHONE, has_touch=True)
    page, dialog = user.page, user.page.get_by_role("dialog")

    def item(title):
        return page.locator(".trip-item", has=page.locator("b", has_text=title)).last

    def press(name, then):
        user.click(name)
        expect(dialog).to_contain_text(then)

    def finish():
        user.click("完成")
        expect(dialog).to_have_count(0)

    expect(page.locator(".trip-party")).to_contain_text("爸爸（66岁）")
    tile = eventually(lambda: page.wait_for_timeout(200) or tiles(world))[0]
    assert tile.headers["Referer"] == f"{user.app.url}/"  # and not the conversation's address
    user.is_accessible()

    press("修改：邵阳市博物馆", "保存并核对")
    dialog.get_by_role("spinbutton").first.click()
    page.keyboard.type("1730")
    press("保存并核对", "还有问题")
    user.is_accessible()
    press("就这样改", "没有发现问题")
    finish()

    press("修改：邵阳市博物馆", "保存并核对")
    press("从行程中去掉", "行程已修改")
    finish()
    expect(page.locator(".trip-offer")).to_contain_text("室内的“魏源故居”")  # not the removed one
    press("就这样改", "行程已修改")
    finish()
    expect(item("北塔")).to_have_count(0)

    press("给第1天加一项", "还查到了")
    press("添加并核对", "请选一个地点")
    dialog.get_by_text("北塔").tap()
    press("添加并核对", "没有发现问题")
    finish()

    press("修改：第1天", "对调")
    press("对调", "行程已修改")
    user.click("撤销上一次修改")
    expect(page.locator(".trip-day").last).to_contain_text("八角寨")
    finish()

    user.settle()
    user.button("修改：崀山").press("Enter")
    dialog.get_by_label("时长（分钟）").fill("180")
    dialog.get_by_role("checkbox").press("Space")
    user.button("保存并核对").press("Enter")
    expect(dialog).to_contain_text("没有发现问题")
    page.keyboard.press("Escape")
    expect(user.button("修改：崀山")).to_be_focused()
    assert len(world.model.prompts) == calls

    page.reload()
    user.sees("写于手动修改之前")
    events = icalendar.Calendar.from_ical(user.download("添加到日历")).events
    assert [e.duration for e in events if e["SUMMARY"] == "崀山"] == [timedelta(hours=3)]
    user.click("重新查一遍")
    user.sees("这是较早的版本")
    expect(user.button("修改：崀山")).to_have_count(1)
    expect(item("崀山").filter(has_text="已固定")).to_contain_text("11:30")

    world.account.history.set_no_web(run.conversation_id, True)
    page.reload()
    expect(page.locator(".trip-drawing")).to_have_count(2)
    expect(page.get_by_test_id("stDeckGlJsonChart")).to_have_count(0)
    asked = len(world.places.received)
    press("修改：崀山", "保存并核对")
    dialog.get_by_label("时长（分钟）").fill("150")
    press("保存并核对", "没有发现问题")
    assert len(world.places.received) == asked


def tiles(world):
    return [request for request in world.places.received if request.path.startswith("/tiles/")]
