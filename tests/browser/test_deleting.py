"""A deleted conversation is gone from every tab."""

import pytest
from playwright.sync_api import TimeoutError as NothingCame
from playwright.sync_api import expect

from tests.support.script import plan


def test_a_tab_that_was_left_open_cannot_export_a_deleted_chat(world, person):
    world.script(planner=plan(), answer="Your cabin is number 12.")
    left_open = person()
    left_open.say("Which cabin?")
    expect(left_open.answers).to_have_count(1)
    left_open.click("Export")
    assert b"Which cabin?" in left_open.download("Markdown text")

    other = person(path="/history")
    other.click("Rename or delete")
    other.click("Delete for good")
    expect(other.button("Rename or delete")).to_have_count(0)
    left_open.button("Markdown text").wait_for()
    with pytest.raises(NothingCame, match="download"), left_open.page.expect_download(timeout=3000):
        left_open.button("Markdown text").click()
    log = left_open.app.log
    assert "not found" in log.read_text()  # Streamlit logs the refusal with a traceback
    log.write_text("")
