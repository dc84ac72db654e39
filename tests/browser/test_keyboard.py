"""The app without a mouse."""

from playwright.sync_api import expect

from tests.support.script import plan, search
from tests.support.stories import RIVER, river_story

MOST_STOPS = 60


def tab_to(user, target, key="Tab"):
    target.wait_for()
    user.settle()
    for _ in range(MOST_STOPS):
        if target.evaluate("element => element === document.activeElement"):
            return
        user.page.keyboard.press(key)
    raise AssertionError(f"{target} cannot be reached with {key}")


def test_a_question_is_asked_reviewed_checked_and_exported_by_keyboard(world, person):
    steps = [search("s1", "Harrow Light"), search("s2", "{s1} river", title="The river of {s1}")]
    world.script(**river_story() | {"planner": plan(*steps)})
    user = person()
    keyboard = user.page.keyboard
    expect(user.box).to_be_focused()
    tab_to(user, user.button("Options"), "Shift+Tab")
    keyboard.press("Enter")
    tab_to(user, user.page.get_by_role("switch", name="Review the plan first"))
    keyboard.press("Space")
    user.is_accessible()
    keyboard.press("Escape")
    expect(user.button("Review the plan first")).to_be_focused()
    tab_to(user, user.box)
    keyboard.type(RIVER)
    keyboard.press("Enter")

    expect(user.page.get_by_label("Step 2")).to_have_value("The river of …")
    user.sees("stands for what an earlier step will find")
    user.is_accessible()
    tab_to(user, user.button("Start"), "Shift+Tab")
    keyboard.press("Enter")
    expect(user.answers).to_contain_text("river Anner")
    user.sees("The river of Pellmouth")

    tab_to(user, user.answers.locator("summary"))
    keyboard.press("Enter")
    expect(user.answers.locator(".passage", has_text="The river Anner flows")).to_be_visible()
    tab_to(user, user.button("Export"))
    keyboard.press("Enter")
    tab_to(user, user.button("Markdown"))
    with user.page.expect_download() as download:
        keyboard.press("Enter")
    assert "river Anner" in download.value.path().read_text()
    keyboard.press("Escape")

    settings = user.page.get_by_role("link", name="Settings")
    tab_to(user, settings, "Shift+Tab")
    expect(settings).to_have_css("outline-style", "solid")
    keyboard.press("Enter")
    user.sees("which wins over this page")
    user.settle()
    assert not user.button("Download").count()  # the built-in model could not be switched to
