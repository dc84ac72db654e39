"""One question in several modes."""

import re
import time

from playwright.sync_api import expect

from tests.support.model_server import Say
from tests.support.script import by_shared_words, judging, searching, turns
from tests.support.stories import RIVER, river_story

HELD_SECONDS = 1


def test_a_comparison_takes_a_reply_counts_its_check_and_is_found_again(world, person):
    judge, story = world.gate(), river_story()
    asking = Say("I will ask.", [("ask_user", {"question": "Which lighthouse?"})])
    react = turns(asking, searching("Pellmouth river"), story["answer"])
    world.script(**story | {"react": react, "judge": judge.before(judging(by_shared_words))})
    user = person(path="/compare")
    user.main.get_by_role("textbox").fill(RIVER)
    user.click("Compare")
    answers = user.page.locator(".answer", has_text="river Anner")
    expect(answers).to_have_count(2)
    user.sees("Which lighthouse?")
    user.say("Harrow Light")
    expect(answers).to_have_count(3)
    assert "Harrow Light" in world.prompts("react")[-1].messages[3]["content"]

    expect(user.button("Skip the check")).to_have_count(3)
    assert "did not finish" not in user.main.inner_text()
    time.sleep(HELD_SECONDS)
    judge.open()
    expect(user.page.locator(".claim.supported")).to_have_count(3)
    expect(user.button("Skip the check")).to_have_count(0)
    shown = user.main.inner_text()
    times = re.findall(r"Time ([\d.]+) s\s+Of that, checking ([\d.]+) s", shown)
    assert [float(whole) >= float(check) >= HELD_SECONDS for whole, check in times] == [True] * 3
    assert "token" not in shown
    expect(user.page.locator(".timeline .lane.tool")).to_have_count(6)
    user.is_accessible()

    user.go("History")
    user.main.get_by_role("link", name="(Plan once)").click()
    user.main.get_by_role("link", name="See the comparison").click()
    expect(answers).to_have_count(3)
    user.go("How it works")
    expect(user.main.locator("svg.graphviz, svg:has(.node)")).to_have_count(3)
    user.is_accessible()
    user.page.get_by_text("中文").click()
    user.sees("标记的含义")
    user.go("比较模式").sees("你做过的比较")
    user.main.get_by_role("link", name=RIVER).click()
    expect(answers).to_have_count(3)
