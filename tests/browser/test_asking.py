"""From a question in the chat box to a checked answer."""

import json
from datetime import datetime, timedelta
from zoneinfo import ZoneInfo

import icalendar
import pypdfium2
import pytest
from playwright.sync_api import expect

from tests.support import shaoyang
from tests.support.app import free_port
from tests.support.hub import MODEL, Hub
from tests.support.loopback import Loopback, Response, json_response
from tests.support.script import judging, plan, revision, search
from tests.support.stories import RIVER, river_story
from tests.support.trips import needs_trips
from tests.support.web import Page, SmallWeb

ZONE = "Pacific/Kiritimati"  # where tomorrow is seldom the server's


@pytest.fixture
def chinese_web(world):
    world.web = world.enter_context(SmallWeb(shaoyang.PAGES))
    world.set(PLAINPLAN_SEARCH="ddgs")


@needs_trips
def test_the_shaoyang_trip_is_planned_rejected_repaired_and_eased(world, chinese_web, person):
    slow = world.hold_search("住宿")
    world.script(**shaoyang.shaoyang_story())
    user = person("zh", timezone_id=ZONE)
    user.click(shaoyang.REQUEST)
    lodging = user.open("查住宿")
    expect(lodging).to_contain_text("进行中")
    expect(user.open("查邵阳的景点")).to_contain_text("门票136元")
    slow.open()
    expect(user.answers).to_contain_text("世界自然遗产")
    expect(lodging.get_by_text("双人间每晚260元")).to_be_visible()  # still open, as it was left

    revised = user.open("第 1 次修订")
    expect(revised).to_contain_text(shaoyang.REPAIR)
    expect(revised.locator(".note")).to_contain_text("相距 67 公里")
    expect(revised.locator(".change.added")).to_contain_text("重排行程，不去南山牧场")
    expect(user.open("计划图").locator("svg .node")).to_have_count(6)

    expect(user.page.locator(".trip-item")).to_have_count(11)
    expect(user.page.locator(".trip-map")).to_contain_text("崀山")
    expect(user.page.locator(".trip-costs")).to_contain_text("3,912")
    expect(user.page.locator(".source", has_text="住宿指南")).to_contain_text("年前的内容")
    expect(user.page.locator(".trip-needs")).to_have_text("与父母同行")
    first = icalendar.Calendar.from_ical(user.download("添加到日历")).events[0]
    assert first.start.date() == datetime.now(ZoneInfo(ZONE)).date() + timedelta(days=1)
    assert (first.start.strftime("%H:%M"), str(first.start.tzinfo)) == ("08:05", "Asia/Shanghai")

    searches = len(world.web.queries)
    user.say(shaoyang.EASIER)
    expect(user.page.locator(".trip-changes")).to_contain_text("夫夷江边散步")
    assert len(world.web.queries) == searches

    saved = user.context.new_page()
    saved.set_content(user.download("保存，可打印或离线看").decode())
    expect(saved.locator(".trip-item")).to_have_count(11)
    assert len(pypdfium2.PdfDocument(saved.pdf(format="A4"))) == 1


@needs_trips
def test_the_shaoyang_trip_in_the_other_modes(world, chinese_web, person):
    user = person("zh")
    for mode, trace, row, thought in [
        ("plan-solve", "计划 · ", "排出两天的行程", "把查到的信息排成行程"),
        ("react", "过程 · ", "搜索：邵阳 景点", "先同时查交通"),
    ]:
        world.script(**shaoyang.shaoyang_story(mode))
        user.go("新对话")
        user.button("感谢信").wait_for()
        user.choose_mode(mode)
        user.say(shaoyang.REQUEST)
        expect(user.answers).to_contain_text("世界自然遗产")
        user.open(trace)
        opened = user.open(row)
        for words in ("想法", thought, "行动", "观察", "用时"):
            expect(opened).to_contain_text(words)
        expect(user.page.locator(".trip-item")).to_have_count(11)
        expect(user.page.locator(".gaps")).to_have_count(0)


def test_a_flagged_sentence_shows_its_passage_and_text_stays_text(world, person):
    traps = "3~5 days, 10~20, $5 and $10, :red[hot], :smile: <b>bold</b> a->b"
    with Loopback(lambda request: Response()) as spy:
        image = f"![pixel]({spy.url}/leak.png) <img src={spy.url}/tag.png>"
        world.web.search = lambda query: [Page(f"Fares {image}", "The ferry costs 14 euros.")]
        world.script(
            planner=plan(search("s1", "ferry", title=f"{traps} {image}")),
            replanner=[revision(image, search("s2", f"fare {image}")), {"steps": []}],
            judge=judging(lambda said, _: ("not_stated" if "93 euros" in said else "no_fact", "")),
            answer=f"The ferry costs 93 euros [1].\n\n{image} [x](javascript:alert(1))\n\n"
            f"{traps}\n\n**注意：**这是",
        )
        user = person()
        user.say(f"{image} {traps}")
        flagged = user.answers.locator(".claim.unsupported").first
        expect(flagged.locator("summary")).to_have_text("not found in source")
        flagged.locator("summary").click()
        expect(flagged.get_by_text("The ferry costs 14 euros.")).to_be_visible()
        expect(user.answers).to_contain_text(traps)
        expect(user.answers.locator("strong")).to_have_text("注意：")
        label = user.open("3~5 days").locator("> summary").inner_text().replace("\u2060", "")
        assert f"{traps} {image}" in label
        user.open("Revision 1")
        user.open("The plan as a graph").locator("svg .node").first.wait_for()
        links = user.main.locator("a[href]").evaluate_all("links => links.map(a => a.href)")
        assert set(links) == {f"{world.web.url}/page/4"}
        expect(user.answers.locator("a.mark").first).to_have_attribute("target", "_blank")
        assert spy.received == []


def test_each_kind_of_trouble_gets_a_clear_sentence_and_a_way_on(world, person):
    user = person()
    user.attach({"name": "note.txt", "mimeType": "text/plain", "buffer": b"A note"})
    user.say(" ")
    user.sees("The message is empty. Type a question and send it again.")
    user.say("x" * 20_001)
    user.sees("the limit is 20,000")
    expect(user.box).to_have_value("x" * 20_001)

    world.script(planner=json_response({"error": {"message": "Incorrect API key"}}, 401))
    user.say("What does the ferry cost?")
    expect(user.main.get_by_role("alert")).to_contain_text("key")
    world.script(planner=plan(search("s1", "ferry")))
    world.web.search = lambda query: Response("Too many requests", 429)
    user.click("Try again")
    expect(user.page.locator(".gaps")).to_contain_text("SearXNG")
    expect(user.page.locator(".gaps")).to_contain_text("from the model's memory")

    world.web.search = world.web.rank
    user.open("Look up ferry")
    user.click("Try this step again")
    expect(user.page.locator(".gaps")).to_have_count(0)
    expect(user.answers).to_have_count(1)


def test_the_first_screen_takes_a_key_and_settings_can_change_it(world, person):
    key = world.values["OPENAI_API_KEY"]
    world.set(OPENAI_BASE_URL=None, OPENAI_API_KEY=None, OPENAI_MODEL=None)
    world.script(**river_story())
    user = person()
    user.sees("Download (2.7 GB)")
    user.is_accessible()
    user.fill("Address", f"127.0.0.1:{(dead := free_port())}")
    user.click("Test and start")
    expect(user.main.get_by_role("alert")).to_contain_text(f"127.0.0.1:{dead}")
    user.fill("Address", f"{world.model.base_url}/chat/completions")
    user.fill("API key", f' "{key}" ')
    user.click("Test and start")
    user.say(RIVER)
    expect(user.answers).to_contain_text("river Anner")
    assert world.model.received[-1].headers["Authorization"] == f"Bearer {key}"

    user.go("Settings").click("List the models")
    user.pick("Pick one, then save", "scripted")
    user.click("Save")
    user.sees("Now using: Custom scripted")
    assert json.loads((world.home / "settings.json").read_text())["OPENAI_API_KEY"] == key
    assert key not in user.page.content()
    world.web.search = lambda query: world.web.pages
    user.page.get_by_role("tab", name="Search").click()
    user.click("Test")
    user.sees("SearXNG works.")


def test_the_built_in_models_download_shows_progress_and_resumes(world, person):
    hub, stalled = world.enter_context(Hub()), world.gate()

    def in_two_parts(body):
        yield body[:11_000_000]
        yield stalled.before(body[11_000_000:])(None)

    hub.model, hub.deliver = MODEL * 200, in_two_parts  # the client writes 10 MiB at a time
    world.set(OPENAI_BASE_URL=None, OPENAI_API_KEY=None, HF_ENDPOINT=hub.url)
    user = person()
    user.click("Download (2.7 GB)")
    stalled.await_arrival()
    expect(user.page.get_by_role("progressbar")).to_have_attribute("aria-valuenow", "51")
    user.click("Pause")
    user.button("Resume the download").wait_for()
    stalled.open()
    user.click("Resume the download")
    user.box.wait_for()
    assert hub.ranges[-1].startswith("bytes=")
    assert [file.read_bytes() for file in world.home.glob("models/*.gguf")] == [hub.model]


def test_a_pasted_text_is_shown_at_once_and_marked_as_it_is_judged(world, person):
    gate, fare = world.gate(), world.web.pages[2].text
    judge = judging(lambda said, _: ("true", fare, "2 * 14") if "28" in said else ("false", fare))
    world.script(judge=gate.before(judge))
    user = person(path="/check")
    user.button("Check it").wait_for()
    user.is_accessible()
    user.fill("The text", "The ferry to Gull Island runs *only* on __Sundays__. Two pay 28 euros.")
    user.click("Check it")
    user.sees("0 of 2 sentences checked")
    expect(user.page.locator(".answer")).to_contain_text("runs *only* on __Sundays__")
    gate.open()
    user.sees("Matching a source: 1 · Contradicted: 1")
    for opened in ("worked out", "14 euros [1]"):
        user.answers.locator("summary", has_text=opened).click()
    expect(user.answers.locator(".operand .passage")).to_be_visible()
    expect(user.answers.locator(".claim.contradicted .passage")).to_be_visible()
    expect(user.answers.locator(".claim.contradicted")).to_contain_text(fare)
    user.is_accessible()
