"""The public data sets that benchmarks read. They are kept beside the project, never in it."""

import argparse
import hashlib
import json
import sys
from pathlib import Path
from typing import Any

DEFAULT_DATA = Path(__file__).resolve().parents[2] / "shared" / "data"

Row = dict[str, Any]


def parser(description: str | None) -> argparse.ArgumentParser:
    """A command line with `--data`, to which a benchmark may add its own options."""
    arguments = argparse.ArgumentParser(description=description)
    arguments.add_argument(
        "--data",
        type=Path,
        default=DEFAULT_DATA,
        metavar="DIR",
        help="the folder that holds the data sets (default: ../shared/data)",
    )
    return arguments


def dataset(data: Path, name: str) -> Path | None:
    """The data set's folder. Where it is absent, says so and gives None."""
    if (data / name).is_dir():
        return data / name
    print(f"Skipped: there is no '{name}' in {data}; --data names another folder.", file=sys.stderr)
    return None


def rows(file: Path) -> list[Row]:
    return [json.loads(line) for line in file.read_text(encoding="utf-8").split("\n") if line]


def is_for_tuning(row: Row) -> bool:
    """Splits a set in two by a stable hash. Settings are chosen on the tuning half alone."""
    return hashlib.sha256(str(row["id"]).encode()).digest()[0] % 2 == 0


def print_shares(measure: str, method: str, outcomes: list[tuple[Row, bool]]) -> None:
    """One table row: how often the outcome held, in each half and in the whole."""
    halves = [[held for row, held in outcomes if is_for_tuning(row) == h] for h in (True, False)]
    cells = [
        f"{sum(part) / len(part):.1%} of {len(part)}" if part else "-"
        for part in (*halves, halves[0] + halves[1])
    ]
    print(f"| {measure} | {method} | {' | '.join(cells)} |")


def print_header() -> None:
    print("| Measure | Method | Tuning half | Other half | Whole |\n" + "| --- " * 5 + "|")
