"""Plainplan beside its peers: python -m benchmarks.orchestration [--chart FILE.svg]

Every system gets the same scripted model and the same search, on loopback, and each figure is
from one run in a warm process. A search finds one page, which every system fetches and extracts
with trafilatura. Characters are those of whole request bodies.
"""

import argparse
import os
import platform
import sys
from pathlib import Path

from benchmarks.orchestration import tables
from benchmarks.orchestration.chart import chart
from benchmarks.orchestration.contenders import LOOP, MODES, PEERS, PLAN_EXECUTE, Contender
from benchmarks.orchestration.jobs import CHAINS, LONG_PAGES, TENFOLD, WAVES, WIDE, WIDER, Job
from benchmarks.orchestration.startup import startup_seconds
from benchmarks.orchestration.trials import Results, run_trials

TIMED = (WAVES, CHAINS, TENFOLD)
WIDE_JOBS = (WIDE, WIDER)


def jobs_for(contender: Contender) -> tuple[Job, ...]:
    if contender in MODES:
        return (*TIMED, *LONG_PAGES, *(WIDE_JOBS if contender is PLAN_EXECUTE else ()))
    return (WAVES, CHAINS) if contender is LOOP else (*TIMED, *WIDE_JOBS)  # more is too slow


def machine() -> str:
    load = f", load {os.getloadavg()[1]:.1f}" if hasattr(os, "getloadavg") else ""
    python = f"Python {platform.python_version()}"
    return f"{platform.system()} {platform.machine()}, {os.cpu_count()} cores{load}, {python}.\n"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--chart", type=Path, help="where to write the SVG chart")
    parser.add_argument("--without-peers", action="store_true", help="quicker, for tuning")
    options = parser.parse_args()
    results = Results()
    for contender in MODES if options.without_peers else (*MODES, *PEERS):
        print(f"Running {contender.name}", file=sys.stderr)
        results += run_trials(contender, jobs_for(contender))
    report = [
        *(tables.job_table(results, job) for job in (*TIMED, *WIDE_JOBS)),
        tables.long_pages_table(results),
        tables.cache_table(results),
        tables.startup_table(startup_seconds()),
        tables.targets_table(results),
    ]
    print(machine(), *report, sep="\n")
    if options.chart:
        options.chart.write_text(chart(results), encoding="utf-8")


if __name__ == "__main__":
    main()
