"""How long the command takes to start, each time in a new process."""

import time
from collections.abc import Callable
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

from tests.support.script import plan
from tests.support.world import World

REPEATS = 5


def startup_seconds() -> dict[str, float]:
    """Medians, after one run that makes the database and compiles the bytecode."""
    arrivals = []

    def planner(_: object) -> object:
        arrivals.append(time.perf_counter())
        return plan()

    with TemporaryDirectory() as home, World(Path(home)) as world:
        world.script(planner=planner)
        # As on a user's machine, even if this one is set to compile every module at every start.
        world.set(PYTHONDONTWRITEBYTECODE="", PYTHONPYCACHEPREFIX=Path(home, "bytecode"))

        def timed(*arguments: str, until: Callable[[], float] = time.perf_counter) -> float:
            began = time.perf_counter()
            world.command(*arguments).check_returncode()
            return until() - began

        cases = {
            "`plainplan --help`": lambda: timed("--help"),
            "`plainplan runs`": lambda: timed("runs"),
            "`plainplan ask`, to its first model request": lambda: timed(
                "ask", "Hello", until=arrivals.pop
            ),
        }
        timed("ask", "Hello")
        return {name: median(case() for _ in range(REPEATS)) for name, case in cases.items()}
