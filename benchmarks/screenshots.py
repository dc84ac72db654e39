"""Retakes the pictures in the READMEs: python -m benchmarks.screenshots

The trip needs fonts for Chinese and for emoji.
"""

import io
import tempfile
from pathlib import Path

from PIL import Image, ImageOps

from tests.support import shaoyang
from tests.support.app import App, Person
from tests.support.chromium import chromium
from tests.support.script import FINISH, cite, plan, revision, search
from tests.support.world import PAGES, ROOT, World

WINDOW, PHONE = {"width": 1080, "height": 1060}, {"width": 390, "height": 940}
MARGIN = 24
DAY_OUT = "Plan a day out on Gull Island for my parents. What will it cost?"


def day_out_story() -> dict[str, object]:
    """One search finds nothing, and one sentence is not in its source."""
    sights = search("s2", "sightseeing", title="Find what there is to see")
    by_name = revision(
        "The search for sights found nothing, so I will try the museum and the lighthouse by name.",
        search("s3", "tide museum", title="Look up the tide museum") | {"replaces": "s2"},
        search("s4", "Harrow Light"),
    )
    return {
        "planner": plan(search("s1", "ferry", title="Find the ferry to Gull Island"), sights),
        "replanner": [by_name, FINISH],
        "answer": lambda prompt: (
            "Take the morning ferry, then the museum.\n\n"
            "- The ferry to Gull Island costs 14 euros and leaves daily at 08:05 {ferry}.\n"
            "- The tide museum opens at 10:00, and a ticket costs 6 euros {museum}.\n"
            "- The last ferry back leaves at 18:30 {ferry}."
        ).format(ferry=cite(prompt, "Ferry fares"), museum=cite(prompt, "Tide museum")),
    }


def side_by_side(*people: Person) -> Image.Image:
    shots = []
    for person in people:
        person.page.mouse.move(0, 0)
        person.page.wait_for_timeout(1000)  # for what was opened to unfold
        shot = Image.open(io.BytesIO(person.page.screenshot()))
        shots.append(ImageOps.expand(shot, 1, "#c9cfcd"))
    width = sum(shot.width + MARGIN for shot in shots) - MARGIN
    sheet, left = Image.new("RGBA", (width, shots[0].height)), 0
    for shot in shots:
        sheet.paste(shot, (left, (sheet.height - shot.height) // 2))
        left += shot.width + MARGIN
    return sheet


def answered(world: World, browser: object, language: str, goal: str) -> tuple[Person, Person]:
    """Return the answer open on a desktop and on a phone."""
    app, path = App(world), f"/?c={world.ask(goal).conversation_id}"
    desktop, phone = (Person(browser, app, language, size).visit(path) for size in (WINDOW, PHONE))
    for person in (desktop, phone):
        person.answers.wait_for()
        person.settle()
    return desktop, phone


def main() -> None:
    with tempfile.TemporaryDirectory() as folder, chromium() as browser:
        with World(Path(folder) / "en", PAGES) as world:
            world.script(**day_out_story())
            desktop, phone = answered(world, browser, "en", DAY_OUT)
            desktop.open("Plan · ")
            desktop.open("Revision 1")
            phone.answers.locator(".claim.unsupported summary").click()
            side_by_side(desktop, phone).save(ROOT / "docs/screenshot.png", optimize=True)
        with World(Path(folder) / "zh", shaoyang.PAGES) as world:
            world.script(**shaoyang.shaoyang_story())
            desktop, phone = answered(world, browser, "zh", shaoyang.REQUEST)
            trace = phone.open("计划 · ")
            phone.open("第 1 次修订")
            phone.page.wait_for_timeout(1000)
            trace.evaluate("plan => { plan.style.scrollMargin = '4rem'; plan.scrollIntoView() }")
            side_by_side(desktop, phone).save(ROOT / "docs/screenshot.zh.png", optimize=True)


if __name__ == "__main__":
    main()
