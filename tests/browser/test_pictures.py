"""A picture on the page."""

import base64
import io

from PIL import Image

from tests.support.script import plan, step

PASTE = """(box, png) => {
  const clipboardData = new DataTransfer();
  const bytes = Uint8Array.from(atob(png), c => c.charCodeAt(0));
  clipboardData.items.add(new File([bytes], "image.png", {type: "image/png"}));
  box.dispatchEvent(new ClipboardEvent("paste", {clipboardData, bubbles: true, cancelable: true}));
}"""


def test_a_pasted_picture_is_read_and_its_citation_opens_it(world, person):
    Image.new("RGB", (320, 200), "red").save(file := io.BytesIO(), "PNG")
    world.script(
        planner=plan(step("s1", "Look at it", "search_files", query="colour")),
        see={"has_picture": True, "text": "", "description": "A plain red card."},
        answer="It is a plain red card [1].",
    )
    user = person()
    user.box.wait_for()
    user.settle()
    for count, png in enumerate([file.getvalue(), file.getvalue() + b"another"]):
        user.box.evaluate(PASTE, base64.b64encode(png).decode())
        user.page.get_by_test_id("stChatInput").get_by_text(".png").nth(count).wait_for()
    user.say("What colour is this?")
    user.answers.wait_for()
    user.sees("image.png, image (2).png")
    user.settle()
    with user.context.expect_page() as opened:
        user.answers.get_by_role("link", name="[1]").first.click()
    assert opened.value.locator("img").evaluate("img => img.naturalWidth") == 320
