"""How quickly the page responds, in Chromium: python -m benchmarks.page [--delay-only]"""

import sys
import tempfile
import time
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path
from statistics import median, quantiles

from agent.storage.history import new_id
from agent.storage.run_log import RunLog
from benchmarks.usage import processor_seconds, resident_mb
from tests.support.app import App, Person
from tests.support.chromium import chromium
from tests.support.script import plan, search
from tests.support.stories import RIVER, river_story
from tests.support.world import World

REPEATS = 7
STEPS = 10

NOTE_ARRIVALS = """() => {
  window.arrivals = {}
  new MutationObserver(() => {
    for (const [, step] of document.body.textContent.matchAll(/Searching: (ferry\\d+)/g))
      window.arrivals[step] ??= Date.now() / 1000
  }).observe(document.body, {subtree: true, childList: true, characterData: true})
}"""


def median_seconds(action: Callable[[], None], prepare: Callable[[], object] = bool) -> float:
    times = []
    for _ in range(REPEATS + 1):
        prepare()
        began = time.monotonic()
        action()
        times.append(time.monotonic() - began)
    return median(times[1:])  # the first fills the caches


def opening_times(world: World, browser: object) -> None:
    world.script(**river_story())
    engine = world.engine()
    run, account, log = engine.ask(RIVER), engine.account(), RunLog(engine.database)
    user = Person(browser, App(world))

    def history_of(count: int) -> float:
        for _ in range(count - len(account.history.conversations())):
            account.keep(run)
        return median_seconds(lambda: user.visit("/history").button("Show more").wait_for())

    def chat_of(turns: int) -> float:
        conversation = account.keep(run)
        for _ in range(turns - 1):
            log.create(replace(run, id=new_id(), conversation_id=conversation))
        return median_seconds(lambda: user.visit(f"/?c={conversation}").answers.nth(4).wait_for())

    for what, measure, sizes in (
        ("History", history_of, (200, 2000)),
        ("A chat", chat_of, (10, 100)),
    ):
        small, large = map(measure, sizes)
        print(
            f"{what} of {sizes[0]} opens in {small:.2f} s, of {sizes[1]} in {large:.2f} s", end=""
        )
        print(f": {large / small:.2f} times as long.")

    def type_question() -> None:
        user.visit().box.fill(RIVER)
        user.settle()

    def send() -> None:
        user.box.press("Enter")
        user.page.wait_for_function("document.body.textContent.includes('Making a plan')")

    world.script(planner=lambda prompt: (world.model.stall(2), plan())[1])
    print(f"From Enter to “Making a plan…”: {median_seconds(send, type_question):.2f} s.")
    user.context.close()


def delay_with_watchers(world: World, browser: object, watchers: int) -> None:
    """Each browser watches a run of its own, in which a step starts every two seconds."""
    start = world.gate()
    steps = [search(f"s{n}", f"ferry{n}", [f"s{n - 1}"] if n else []) for n in range(STEPS)]

    def planner(prompt: object) -> object:
        own = prompt.text.rpartition("Question: ")[2]  # so that no search is served from the cache
        return plan(
            *(search(s["id"], f"ferry{n} {own}", s["depends_on"]) for n, s in enumerate(steps))
        )

    world.script(planner=start.before(planner))
    world.web.search = lambda query: (world.web.stall(2), world.web.pages)[1]
    app = App(world, shared=True)
    users = [Person(browser, app).visit() for _ in range(watchers)]
    for number, user in enumerate(users):
        user.say(f"watcher{number}")
        user.sees("Making a plan")
        user.page.evaluate(NOTE_ARRIVALS)
    began, cpu = time.monotonic(), processor_seconds(app.process.pid)
    start.open()
    for user in users:
        user.answers.wait_for(timeout=60_000)
    busy = (processor_seconds(app.process.pid) - cpu) / (time.monotonic() - began)
    log, delays = RunLog(database := world.engine().database), []
    with database.transaction() as connection:
        ids = dict(connection.exec_driver_sql("SELECT goal, id FROM runs").all())
    for number, user in enumerate(users):
        arrivals = user.page.evaluate("window.arrivals")
        for call in log.load(ids[f"watcher{number}"]).calls.values():
            if shown := arrivals.get(call.action.arguments["query"].split()[0]):
                delays.append(shown - call.started.timestamp())
    print(
        f"With {watchers} watching, {len(delays)} of {watchers * STEPS} steps were seen "
        f"to start, after a median {median(delays):.2f} s (95th percentile "
        f"{quantiles(delays, n=20)[-1]:.2f} s). The server used {busy:.0%} of a core, and "
        f"{resident_mb(app.process.pid):.0f} MB with its workers."
    )


def main() -> None:
    delays = [partial(delay_with_watchers, watchers=count) for count in (10, 1)]
    for measure in delays if sys.argv[1:] == ["--delay-only"] else [opening_times, *delays]:
        with (
            tempfile.TemporaryDirectory() as folder,
            chromium() as browser,
            World(Path(folder) / "home") as world,
        ):
            measure(world, browser)


if __name__ == "__main__":
    main()
