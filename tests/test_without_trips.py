"""The product stands without tools/trips and ui/trip."""

import shutil
import sys

from tests.support.script import plan, search
from tests.support.world import ROOT

PROGRAM = """
import importlib, pathlib, sys

sys.modules["tools.trips"] = sys.modules["ui.trip"] = None  # importing either now fails

from streamlit.testing.v1 import AppTest

import cli.main
from plainplan import Engine, load_settings

root = pathlib.Path(sys.argv[1])
for file in root.glob("ui/**/*.py"):
    if (parts := file.relative_to(root).with_suffix("").parts)[1] != "trip":
        importlib.import_module(".".join(parts).removesuffix(".__init__"))

with Engine(load_settings()) as engine:
    account = engine.account()
    stored = account.run(account.history.runs()[-1].id)
    print(engine.ask("What does the ferry cost?").status)

page = AppTest.from_string(
    "import streamlit, ui.run.answer; ui.run.answer.show_answer(streamlit.session_state.run)"
)
page.session_state.run = stored
page.run(timeout=120)
print(len(page.exception) + len(page.error), *(part.proto.body for part in page.get("html")))
"""


def test_it_answers_and_shows_a_stored_trip_as_markdown(world):
    shutil.copytree(ROOT / "tests/fixtures/format-1", world.home)
    world.script(planner=plan(search("s1", "ferry")))
    result = world.command(str(ROOT), program=(sys.executable, "-c", PROGRAM))
    status, faults, page = result.stdout.split(maxsplit=2)
    assert (status, faults) == ("answered", "0")
    assert ("包车去新宁" in page, "trip-item" in page) == (True, False)
    assert "plan_trip" not in world.prompts("planner")[0].text
