"""How searching grows from 100 files to 1,000: `python -m benchmarks.file_search`.

The files are made up from a fixed seed, half in English letters and half in Chinese, with
word frequencies that fall off as they do in real text. One of them holds what is sought.
Times are medians of processor time. Memory is tracemalloc's peak, in a pass of its own.
"""

import argparse
import asyncio
import random
import string
import sys
import tempfile
import time
import tracemalloc
from datetime import date
from itertools import accumulate
from pathlib import Path
from statistics import median
from typing import NamedTuple

from tools.contract import Observation, Tool, ToolContext
from tools.files.folder import FolderWorkspace
from tools.files.tool import file_tools

COUNTS = (100, 1000)
TOLERATED_RATIO = 12  # "about ten times"
SOUGHT = "The ferry leaves at noon."


class Cost(NamedTuple):
    first_ms: float  # reads and indexes every file
    later_ms: float
    peak_mb: float


def make_folder(root: Path, count: int) -> str:
    """Write the files, and give a query whose common words match most of them."""
    chance = random.Random(0)
    han = [chr(code) for code in range(0x4E00, 0x4E00 + 3000)]
    english = ["".join(chance.choices(string.ascii_lowercase, k=7)) for _ in range(20_000)]
    chinese = ["".join(chance.choices(han, k=2)) for _ in range(20_000)]
    weights = list(accumulate(1 / rank for rank in range(1, 20_001)))
    for number in range(count):
        words, gap, stop = (chinese, "", "。") if number % 2 else (english, " ", ".")
        lines = [gap.join(chance.choices(words, cum_weights=weights, k=15)) for _ in range(40)]
        file = root / f"folder-{number // 50}" / f"note-{number}.md"
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_text(f"{stop}\n".join(lines), encoding="utf-8")
    (root / "folder-0" / "note-0.md").write_text(SOUGHT, encoding="utf-8")
    return f"ferry {english[0]} {chinese[0]}"


def fresh_search(root: Path) -> Tool:
    return next(tool for tool in file_tools(FolderWorkspace(root)) if tool.name == "search_files")


async def milliseconds(search: Tool, query: str) -> float:
    start = time.process_time()
    found = await search.run({"query": query}, ToolContext(date.today()))
    elapsed = time.process_time() - start
    if not (isinstance(found, Observation) and found.documents[0].text == SOUGHT):
        sys.exit("The search did not rank the right file first.")
    return elapsed * 1000


async def peak_megabytes(root: Path, query: str) -> float:
    tracemalloc.start()
    await milliseconds(fresh_search(root), query)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return peak / 1e6


async def measure(folder: Path, repeats: int) -> list[Cost]:
    """The sizes take turns, so that a busy spell on the machine falls on both."""
    roots = [folder / str(count) for count in COUNTS]
    [query] = set(map(make_folder, roots, COUNTS))
    first: dict[Path, list[float]] = {root: [] for root in roots}
    later: dict[Path, list[float]] = {root: [] for root in roots}
    await milliseconds(fresh_search(roots[-1]), query)  # imports are paid for once
    for root in roots * repeats:
        search = fresh_search(root)
        first[root].append(await milliseconds(search, query))
        later[root] += [await milliseconds(search, query) for _ in range(5)]
    return [
        Cost(median(first[root]), median(later[root]), await peak_megabytes(root, query))
        for root in roots
    ]


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--repeats", type=int, default=5)
    repeats = parser.parse_args().repeats
    with tempfile.TemporaryDirectory() as folder:
        few, many = asyncio.run(measure(Path(folder), repeats))
    ratios = [large / small for small, large in zip(few, many, strict=True)]
    print(f"{'files':>6}{'first search, ms':>19}{'later search, ms':>19}{'peak memory, MB':>19}")
    for label, figures in zip((*COUNTS, "ratio"), (few, many, ratios), strict=True):
        print(f"{label:>6}" + "".join(f"{figure:>19.1f}" for figure in figures))
    is_met = max(ratios) <= TOLERATED_RATIO
    print(f"Target, no ratio above {TOLERATED_RATIO}: {'met' if is_met else 'missed'}")
    return 0 if is_met else 1


if __name__ == "__main__":
    sys.exit(main())
