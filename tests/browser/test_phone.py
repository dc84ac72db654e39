"""The chat on a phone: little on the screen, and nothing that only a programmer could read."""

from playwright.sync_api import expect

from tests.support.app import PHONE
from tests.support.script import cite, plan, search

QUESTION = "What does a day on Gull Island cost?"
MACHINERY = ("token", "price unknown", "Waits for nothing", '{"', "web_search")


def top(element):
    return element.bounding_box()["y"]


def is_plain(user):
    shown = user.main.inner_text()
    assert [words for words in MACHINERY if words in shown] == []
    user.is_accessible()


def test_one_line_of_progress_then_the_answer_with_the_plan_a_tap_away(world, person):
    slow = world.hold_search("museum")
    world.script(
        planner=plan(search("s1", "ferry"), search("s2", "museum" + " opening hours" * 5)),
        answer=lambda p: f"The ferry to Gull Island costs 14 euros {cite(p, 'Ferry fares')}.",
    )
    user = person(viewport=PHONE)
    mode, options = user.button("Plan and revise"), user.button("Options")
    expect(mode).to_be_in_viewport(ratio=1)
    expect(user.page.get_by_role("switch")).to_have_count(0)
    is_plain(user)
    assert top(mode) == top(options)

    user.say(QUESTION)
    folded = user.expander("Plan · 1 of 2 steps done")
    expect(folded).not_to_have_attribute("open", "")
    progress = user.main.locator("p:visible", has_text="Searching: museum")
    assert progress.bounding_box()["height"] < 30
    spoken = user.page.locator("#plainplan-status[aria-live=polite]")
    expect(spoken).to_have_text("Working · 1 of 2 steps done")
    is_plain(user)

    slow.open()
    expect(user.answers).to_contain_text("matches source")
    expect(spoken).to_have_text("Answered")
    expect(user.answers).to_be_in_viewport(ratio=1)
    assert top(user.answers) < top(user.expander("Plan · 2 steps"))
    expect(user.page).to_have_title(f"{QUESTION} · Plainplan")
    is_plain(user)
    user.open("Plan · 2 steps")
    user.open("Look up ferry")
    user.sees('web_search {"query": "ferry"}')
    expect(user.open("Use of the model")).to_contain_text("tokens · price unknown")
    user.page.emulate_media(color_scheme="dark")
    user.is_accessible()

    user.choose_mode("plan-solve")
    for name in ("No web", "Review the plan first", "Thorough check", "Deep research"):
        user.switch(name)
    switched = user.button("No web, Deep research")
    expect(switched).to_be_in_viewport(ratio=0.99)
    assert top(switched) == top(user.button("Plan once"))
    user.switch("No web")
    user.switch("Review the plan first")

    user.page.get_by_test_id("stExpandSidebarButton").click()
    menu = user.page.get_by_test_id("stSidebar")
    menu.get_by_text("中文").click()
    expect(user.page.locator("html")).to_have_attribute("lang", "zh")
    expect(menu.get_by_role("link").last).to_have_text(QUESTION)
    menu.get_by_role("link", name="新对话").click()
    user.sees("感谢信")
    expect(menu).not_to_be_in_viewport()
    user.click("一次定好计划")
    expect(user.page.get_by_role("radio", name="一次定好计划")).to_be_checked()
    user.page.keyboard.press("Escape")

    world.script(planner=world.gate().before(plan()))
    user.say("渡轮多少钱？")
    user.sees("到目前为止")
    assert "词元" not in user.main.inner_text()
    assert world.account.run(world.account.history.runs()[0].id).start.depth == "deep"
