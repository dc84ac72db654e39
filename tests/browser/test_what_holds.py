"""What the user typed or decided in the page is stored at once, shown as stored, and obeyed."""

import json
import re
import urllib.error
import urllib.request

import pytest
from playwright.sync_api import expect

from tests.support.loopback import Response
from tests.support.model_server import ModelServer
from tests.support.script import FINISH, plan, revision, script, search, step
from tests.support.world import eventually

# As a phone does to a tab in the background. One that is awake soon redraws without its buttons.
FALL_ASLEEP = """() => {
  for (let timer = setInterval(() => {}, 1000); timer; timer--) clearInterval(timer)
  window.setInterval = () => 0
}"""


def field(user, label):
    return user.page.get_by_label(label, exact=True).and_(user.page.locator("input:visible"))


def type_in(user, label, text):
    """As people do: with neither Enter nor a click elsewhere."""
    user.settle()
    field(user, label).fill("")
    field(user, label).press_sequentially(text)


def test_edits_and_messages_hold_through_a_whole_conversation(world, person):
    slow = world.hold_search("ferry")
    steps = [search("s1", "ferry"), search("s2", "museum"), search("s3", "Pellmouth hotels")]
    revising = world.gate()
    world.script(planner=plan(*steps), step="Done.", replanner=revising.before({"finished": False}))
    user = person()
    user.switch("Review the plan first")
    user.say("A day out?")
    user.click("Remove")
    user.click("Add a step")
    user.fill("Step 3", "Add up the two prices above")
    user.click("After step 1, 2")
    expect(user.page.get_by_role("checkbox", name="Look up ferry")).to_be_checked()
    user.page.keyboard.press("Escape")
    user.fill("Step 2", "Think of a cafe")
    chat = user.page.url
    user.go("Settings")
    user.visit(chat)
    expect(field(user, "Step 2")).to_have_value("Think of a cafe")
    type_in(user, "Step 2", "Think of a pub")
    user.click("Start")
    user.sees("Searching: ferry")
    expect(user.open("Look up ferry")).to_contain_text("needed by: Add up the two prices above")

    user.click("Stop")
    user.sees("Stopped.")
    user.fill("Or tell me what to change", "Keep it short")
    user.click("Change and go on")
    user.sees("↳ Keep it short")
    user.sees("Received.")
    user.box.fill("And what abo")
    world.script(
        step="Done.",
        replanner=[revision("Hotels too.", search("s9", "Pellmouth hotels")), FINISH],
        answer=Response("Bad request", 400),
    )
    revising.open()
    slow.open()
    user.sees("I could not write a full answer")
    expect(user.box).to_have_value("And what abo")
    world.script(answer="The ferry costs 14 euros [1].")
    user.click("Try again")
    expect(user.answers).to_contain_text("matches source")
    [summary] = world.account.history.runs()
    done = [s.title for s in world.account.run(summary.id).planned if s.status == "done"]
    assert done == ["Look up ferry", "Think of a pub", "Add up the two prices above"]
    expect(user.open("Look up Pellmouth hotels")).to_contain_text("Run it after all")

    user.switch("No web")
    user.page.reload()
    user.button("No web").wait_for()
    world.script(planner=plan())
    user.attach({"name": "note.txt", "mimeType": "text/plain", "buffer": b"Cabin 12"})
    user.say(too_long := "a " * 10_001)
    user.sees("Still attached: note.txt")
    expect(user.box).to_have_value(too_long)
    user.say("Shorter, then")
    user.sees("Attached: note.txt")


def test_a_double_click_starts_one_and_a_deleted_chat_leaves_nothing(world, person):
    write = step("s1", "Write", "write_file", path="letter.md", content="Dear neighbour")
    world.script(planner=plan(write), step="Done.", react="Hello.")
    user, history = person(), world.account.history
    user.button("thank-you letter").wait_for()
    user.settle()
    user.button("thank-you letter").dblclick(delay=30)
    expect(user.answers).to_have_count(1)
    assert len(history.runs()) == 1
    with user.page.expect_download() as download:
        user.click("Download")
    user.click("Export")
    assert b"thank-you letter" in user.download("Markdown text")

    user.settle()
    user.page.evaluate(FALL_ASLEEP)
    user.settle()
    left_open, user.page = user.page, user.context.new_page()
    user.visit("/history")
    user.click("Rename or delete")
    user.click("Delete for good")
    expect(user.button("Rename or delete")).to_have_count(0)
    with pytest.raises(urllib.error.HTTPError, match="404"):
        urllib.request.urlopen(download.value.url)
    came = []
    left_open.on("download", lambda download: came.append(download))
    left_open.get_by_role("button", name="Markdown text").click()
    expect(left_open.get_by_test_id("stDownloadButtonError")).to_be_visible()
    assert came == []
    eventually(lambda: "not found" in user.app.log.read_text())  # logged with a traceback
    user.app.log.write_text("")
    left_open.close()

    user.go("Compare modes").fill("Ask one question, and see how each mode deals with it", "Hello?")
    user.button("Compare").click()
    user.sees("Open as a chat")
    user.button("Compare").click()
    expect(user.main.locator(".answer")).to_have_count(3)
    assert len(history.runs()) == 3
    world.account.delete(history.runs()[0].conversation_id)
    user.page.reload()
    expect(user.main.locator(".answer")).to_have_count(2)
    user.sees("It may have been deleted")


def test_a_form_is_saved_whole_or_refused_and_shows_what_is_stored(world, person):
    other = world.enter_context(ModelServer(script()))
    world.set(OPENAI_BASE_URL=None, OPENAI_API_KEY=None, OPENAI_MODEL=None)
    world.set(PLAINPLAN_SEARCH=None, SEARXNG_URL=None, PLAINPLAN_MAX_TURNS=3)
    file = world.home / "settings.json"
    world.home.mkdir(parents=True)
    connection = {"PLAINPLAN_PROVIDER": "custom", "OPENAI_BASE_URL": world.model.base_url}
    searching = {"PLAINPLAN_SEARCH": "searxng", "SEARXNG_URL": world.web.url}
    file.write_text(json.dumps(connection | searching | {"OPENAI_API_KEY": "sk-old"}))

    def save(says="Saved."):
        user.click("Save")
        user.sees(says)
        return json.loads(file.read_text())

    def open_tab(name):
        user.settle()
        user.page.get_by_role("tab", name=name).click()

    user = person(path="/settings")
    field(user, "Model").wait_for()
    type_in(user, "Model", "my-model")
    type_in(user, "API key", "sk-new")
    user.page.keyboard.press("Tab")
    stored = save()
    assert (stored["OPENAI_API_KEY"], stored["OPENAI_MODEL"]) == ("sk-new", "my-model")
    expect(field(user, "API key")).to_have_value("")
    type_in(user, "Address", other.base_url)
    assert save("not sent to the new one").keys().isdisjoint(["OPENAI_API_KEY", "OPENAI_MODEL"])
    user.sees("no model called my-model")
    assert not any("sk-new" in str(request.headers) for request in other.received)

    open_tab("Search")
    for language, service in (("中文", "自己的 SearXNG"), ("English", "Your SearXNG")):
        user.page.get_by_text(language).click()
        expect(user.page.locator("[data-tag]")).to_have_text([re.compile(service)])
        user.settle()
    user.page.emulate_media(color_scheme="dark")
    user.is_accessible()
    type_in(user, "SearXNG's address", "not an address")
    assert save("is not a web address").items() >= searching.items()
    user.click("Clear all")
    assert save("Choose at least one").items() >= searching.items()

    open_tab("Advanced")
    expect(field(user, "Turns in a step")).to_be_disabled()
    type_in(user, "Spending on a run (US dollars)", "0,50")
    assert save()["PLAINPLAN_MAX_COST"] == "0.5"
    expect(field(user, "Spending on a run (US dollars)")).to_have_value("0.5")
    user.page.get_by_text("中文").click()
    expect(user.page.get_by_role("tab", name="高级")).to_have_attribute("aria-selected", "true")
