"""Time and memory to load 200,000 rows, beside pandas: python -m benchmarks.sheet_loading [xlsx]

Each figure is the best of three processes, after a small file has loaded the libraries.
"""

import io
import json
import sqlite3
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from benchmarks.usage import PeakMemory, resident_mb
from tests.support.sheets import sales, sales_rows

ROWS, TRIES = 200_000, 3


def orders(count: int) -> list[list[object]]:
    """Six columns, of which two hardly ever repeat a cell."""
    return [["Order", "Date", "Region", "Product", "Quantity", "Amount"]] + [
        [f"A-{n}", day, region, f"Product {n % 50}", n % 9 + 1, cents / 100]
        for n, (day, region, cents) in enumerate(sales_rows(count))
    ]


def clean_csv(count: int) -> bytes:
    return "\n".join(",".join(map(str, row)) for row in orders(count)).encode()


def workbook(count: int) -> bytes:
    import xlsxwriter

    with xlsxwriter.Workbook(file := io.BytesIO(), {"default_date_format": "yyyy-mm-dd"}) as book:
        sheet = book.add_worksheet()
        sheet.set_column(5, 5, None, book.add_format({"num_format": '"¥"#,##0.00'}))
        for number, row in enumerate(orders(count)):
            sheet.write_row(number, 0, row)
    return file.getvalue()


FILES = {
    "clean.csv": clean_csv,
    "currency and total.csv": lambda count: sales(count).encode(),
    "currency.xlsx": workbook,
}


def plainplan(name: str, data: bytes) -> int:
    from tools.tables.loading import Loader

    return Loader()(name, data, 20_000_000).tables[0].rows


def pandas(name: str, data: bytes, store: bool = False) -> int:
    import pandas as pd

    file = io.BytesIO(data)
    frame = pd.read_csv(file) if name.endswith("csv") else pd.read_excel(file, engine="calamine")
    if store:
        frame.to_sql("t", sqlite3.connect(":memory:"), index=False)
    return len(frame)


LOADERS = {
    "Plainplan": plainplan,
    "pandas": pandas,
    "pandas into SQLite": lambda name, data: pandas(name, data, store=True),
}


def measure(loader: str, path: Path) -> None:
    LOADERS[loader](path.name, FILES[path.name](50))
    data, before = path.read_bytes(), resident_mb()
    with PeakMemory() as peak:
        began, worked = time.perf_counter(), time.thread_time()
        rows = LOADERS[loader](path.name, data)
        seconds, cpu = time.perf_counter() - began, time.thread_time() - worked
    print(json.dumps([seconds, cpu, peak.megabytes - before, rows]))


def main(suffix: str = "csv") -> None:
    print("| File | Loader | Seconds | CPU seconds | Further MB | Rows |")
    with tempfile.TemporaryDirectory() as folder:
        for name in (name for name in FILES if name.endswith(suffix)):
            (path := Path(folder) / name).write_bytes(FILES[name](ROWS))
            for loader in LOADERS:
                command = [sys.executable, "-m", __spec__.name, loader, str(path)]
                tries = [json.loads(subprocess.check_output(command)) for _ in range(TRIES)]
                seconds, cpu, megabytes, rows = map(min, zip(*tries, strict=True))
                print(
                    f"| {name} | {loader} | {seconds:.2f} | {cpu:.2f} | {megabytes:.0f} | {rows} |"
                )


if __name__ == "__main__":
    measure(sys.argv[1], Path(sys.argv[2])) if sys.argv[2:] else main(*sys.argv[1:])
