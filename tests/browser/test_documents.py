import io

import docx
from playwright.sync_api import expect

from tests.support.model_server import Say
from tests.support.script import plan, step, turns

LETTER = (
    "# Thanks\n\nDear Li,\n\nThe tea was fine.[^1] <img src=http://a.test/x> [More](http://a.test)"
    "\n\n| Gift | 价格 |\n|---|---|\n| Tea | 30 |\n\n[^1]: 龙井, from Hangzhou."
)


def test_a_document_is_shown_changed_restored_and_downloaded(world, person):
    write = Say("", [("write_file", {"path": "letter.docx", "content": LETTER})])
    world.script(planner=plan(step("s1", "Write"), kind="document"), step=turns(write, "Done."))
    user = person()
    user.say("Write a letter and save it")
    expect(user.answers).to_have_count(1)
    document = user.main.locator(".document")
    expect(document.locator("td")).to_have_text(["Tea", "30"])
    expect(document.locator("footer")).to_contain_text("龙井")
    expect(document.locator("a, img")).to_have_count(0)
    assert user.download("PDF").startswith(b"%PDF")

    edit = step("s1", "Change", "edit_file", path="letter.docx", old="was fine", new="was lovely")
    world.script(planner=plan(edit, kind="document"))
    user.say("Make it warmer")
    expect(user.answers).to_have_count(2)
    expect(user.main.locator(".difference").locator("del, ins")).to_have_text(["fine", "lovely"])
    assert b"was lovely" in user.download("Markdown")
    user.is_accessible()
    user.click("Restore this version")
    user.sees("The old version is back")
    [chat] = world.account.history.conversations()
    restored = docx.Document(io.BytesIO(world.account.workspace(chat.id).read("letter.docx")))
    assert "was fine" in restored.paragraphs[2].text

    world.script(planner=plan(kind="document"), answer=LETTER)
    user.say("Now only write it here")
    expect(user.answers).to_have_count(3)
    expect(user.answers.last.locator(".footnote")).to_contain_text("龙井")
    word = docx.Document(io.BytesIO(user.download("Word")))
    assert [paragraph.text for paragraph in word.paragraphs[:2]] == ["Thanks", "Dear Li,"]
