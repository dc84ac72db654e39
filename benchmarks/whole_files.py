"""Totals of a long sheet, and every deadline of a long contract."""

import json
import subprocess
import sys
import tempfile
from collections import Counter
from pathlib import Path

from benchmarks.usage import PeakMemory, resident_mb

SIZES = {"rows": (2000, 200_000), "pages": (40, 400)}


def main() -> None:
    jobs = [("totals", str(rows)) for rows in SIZES["rows"]]
    jobs += [("deadlines", str(pages)) for pages in SIZES["pages"]]
    for job, argument in jobs:  # each in a process of its own, for its own peak of memory
        print(f"{job} {argument}:", end=" ", flush=True)
        subprocess.run([sys.executable, "-m", __spec__.name, job, argument], check=True)


def totals(count: str) -> dict[str, object]:
    from tests.support.sheets import sales, sales_rows, totals_story
    from tests.support.world import World

    cents = Counter[str]()
    for _, region, amount in sales_rows(int(count)):
        cents[region] += amount
    with tempfile.TemporaryDirectory() as home, World(Path(home)) as world:
        world.script(**totals_story())
        run = world.ask(
            "Totals by region, with a chart",
            uploads=[("Sales 2026.csv", sales(int(count)).encode())],
        )
        drawn = {label: round(total * 100) for label, total, _ in run.attachments[0].data["points"]}
        is_exact = drawn == cents and all(f"{n / 100:.15g}" in run.answer for n in cents.values())
        sizes = [len(prompt.text) for prompt in world.model.prompts]
        return {"exact": is_exact, "characters of each call": sizes, "seconds": run.seconds}


def deadlines(pages: str) -> dict[str, object]:
    from tests.support.saved_files import contract
    from tests.support.script import finding, plan, step
    from tests.support.sheets import every_deadline
    from tests.support.world import World

    reading = finding(step("s1", "Read it", "read_file", path="a.pdf"), "deadline")
    with tempfile.TemporaryDirectory() as home, World(Path(home)) as world:
        world.script(planner=plan(reading), read=every_deadline)
        world.ask(uploads=[("a.pdf", contract(2))])  # for the imports
        before = resident_mb()
        with PeakMemory() as peak:
            run = world.ask(uploads=[("a.pdf", contract(int(pages)))])
        on_its_page = sum(
            f"duty {run.sources[f.source].url.partition('=')[2]}:" in f.quote for f in run.findings
        )
        return {
            "found, with their pages": on_its_page,
            "status": run.status,
            "calls": run.usage.model_calls,
            "seconds": run.seconds,
            "further MB": peak.megabytes - before,
        }


if __name__ == "__main__":
    if sys.argv[1:]:
        jobs = {job.__name__: job for job in (totals, deadlines)}
        with PeakMemory() as memory:
            figures = jobs[sys.argv[1]](sys.argv[2])
        figures["peak MB"] = memory.megabytes
        print(json.dumps({k: round(v, 2) if type(v) is float else v for k, v in figures.items()}))
    else:
        main()
