"""A comparison on the page: its table, its list of steps, and checking it again."""

from playwright.sync_api import expect

from tests.support.harbours import GOAL, PLAN, harbour, pages, serve
from tests.support.sheets import sales, totals_story


def test_a_table_fills_in_opens_sorts_downloads_and_is_checked_again(world, person):
    serve(world, pages())
    slow = world.hold_search("Corve")
    world.script(planner=PLAN)
    user = person()
    user.say(GOAL)
    rows = user.page.locator(".findings:not(.changes) tbody tr")
    expect(rows).to_contain_text(["9 euros", "…", "14 euros"])
    expect(user.open("2 of 3 done")).to_contain_text("Look up Corve")
    slow.open()
    expect(user.answers).to_have_count(1)
    rows.get_by_text("120 euros").first.click()
    expect(rows.get_by_text("The fee of Corve is 120 euros.")).to_be_visible()
    user.is_accessible()
    user.click("Sort")
    user.page.get_by_role("radiogroup").get_by_text("fee").click()
    expect(rows).to_contain_text(["Brill", "Dunmere", "Corve"])
    user.page.keyboard.press("Escape")
    assert user.download("CSV").decode("utf-8-sig").splitlines()[3].startswith("Corve,120 euros")

    world.web.pages[1] = harbour("Brill", fee="10 euros", depth="4 m")
    user.click("Check again")
    expect(user.answers).to_have_count(2)
    expect(user.page.locator(".changes tbody tr")).to_contain_text(["10 euros"])


def test_a_chart_is_drawn_with_chinese_labels_and_opens_its_figures(world, person, tmp_path):
    (file := tmp_path / "Sales 2026.csv").write_text(sales(40), "utf-8")
    world.script(**totals_story())
    user = person()
    user.box.wait_for()
    user.attach(file)
    user.say("Totals by region, with a chart")
    user.answers.wait_for()
    expect(chart := user.page.get_by_test_id("stVegaLiteChart")).to_contain_text("华南")
    chart.hover()
    expect(user.button("Download as PNG")).to_be_visible()
    expect(user.button("Show data")).to_have_count(0)  # its CSV could hold a formula
    user.is_accessible()
    expect(user.open("The figures")).to_contain_text("North")
    user.sees("Computed from all 40 rows")
