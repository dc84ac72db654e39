"""What the size of a page costs: python -m benchmarks.page_sizes

Small pages are fetched from loopback and read, one at a time. Pages of code are extracted at two
sizes, in processor time. The waves are a plan of 6, 3 and 1 direct searches that each find one
long page; the model and the search take 0.5 s, so the critical path is 2.5 s. From a cold command,
they are timed from the planner's request to the answer's reply.
"""

import asyncio
import os
import sys
import tempfile
import time
from contextlib import aclosing
from pathlib import Path
from statistics import median
from typing import Any

from benchmarks.generated_pages import code_page, prose
from tests.support.script import plan, role_of, search

DELAY = 0.5
WAVES = (6, 3, 1)
SMALL, LONG = 3000, (20_000, 100_000, 500_000)  # characters
CODE_LINES = (1000, 10_000)
REPEATS = 3


def serve() -> None:
    from tests.support.loopback import Response
    from tests.support.script import script
    from tests.support.web import Page, article
    from tests.support.world import World

    pages = {str(size): article(Page("Ferry", prose("ferry", size))) for size in (SMALL, *LONG)}

    def respond(request: Any) -> Response:
        size = request.path.removeprefix("/named/").partition("-")[0]
        return Response(pages[size]) if size in pages else usual(request)

    def planner(prompt: Any) -> object:
        own, steps, before = prompt.text.rpartition("Question: ")[2], [], []
        for width in WAVES:
            ids = [f"s{len(steps) + number}" for number in range(1, width + 1)]
            steps += [search(id_, f"{own}-{id_}", before) for id_ in ids]
            before = ids
        return plan(*steps)

    def model(prompt: Any) -> object:
        arrivals[role_of(prompt)] = time.perf_counter()
        time.sleep(DELAY)
        return story(prompt)

    def cold(number: int) -> float:
        world.command("ask", f"{LONG[0]}-cold{number}").check_returncode()
        return (arrivals["answer"] + DELAY - arrivals["planner"]) / ((len(WAVES) + 2) * DELAY)

    story, arrivals = script(planner=planner), {}
    with tempfile.TemporaryDirectory() as folder, World(Path(folder)) as world:
        web, usual = world.web, world.web.respond
        world.model.script = model
        web.search = lambda query: (time.sleep(DELAY), [Page(query, "")])[1]
        web.address, web.respond = lambda found: f"{web.url}/named/{found.title}", respond
        ratio = median(map(cold, range(REPEATS)))
        print(f"Waves from a cold command: {ratio:.2f} times the critical path.", flush=True)
        program = [sys.executable, "-m", "benchmarks.page_sizes"]
        sys.exit(world.spawn("measure", program=program, stdout=None, stderr=None).wait())


async def small_pages() -> None:
    from tools.web.guard import AddressGuard
    from tools.web.reader import PageReader

    times = []
    async with aclosing(PageReader(AddressGuard(["127.0.0.1"]))) as reader:
        for number in range(200):
            began = time.perf_counter()
            await reader.read(f"{os.environ['SEARXNG_URL']}/named/{SMALL}-{number}")
            times.append(1000 * (time.perf_counter() - began))
    print(f"A small page: {median(times):.1f} ms; the first, from cold, {times[0]:.0f} ms.")


def waves() -> None:
    from agent.engine import Engine
    from agent.settings import load_settings

    def seconds(question: str) -> float:
        run = engine.ask(question)
        assert [source.kind for source in run.sources.values()] == ["page"] * sum(WAVES)
        shown = next(event.at for event in run.events if event.type == "answer_given")
        return (shown - run.start.at).total_seconds()

    path = (len(WAVES) + 2) * DELAY
    with Engine(load_settings()) as engine:
        seconds(f"{LONG[1]}-first")  # for the imports
        for size in LONG:
            ratio = median(seconds(f"{size}-{number}") for number in range(REPEATS)) / path
            print(f"Waves over pages of {size:,} characters: {ratio:.2f} times the critical path.")


def code() -> None:
    from tools.web.extraction import Download, extract

    def seconds(page: str) -> float:
        began = time.process_time()
        extract(Download("https://example.org/", page.encode(), "text/html"))
        return time.process_time() - began

    for layout in ("pre", "div", "table"):
        pages = [code_page(lines, layout) for lines in CODE_LINES]
        rounds = [[seconds(page) for page in pages] for _ in range(REPEATS)]
        short, long = map(median, zip(*rounds, strict=True))
        print(f"Code in {layout}: {short:.3f} s, and {long / short:.1f} times that at tenfold.")


if __name__ == "__main__":
    if sys.argv[1:] == ["measure"]:
        asyncio.run(small_pages())
        waves()
        code()
    else:
        serve()
