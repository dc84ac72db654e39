"""Peak memory of the shared app with its workers: python -m benchmarks.memory [CASE…]

`streamlit run app.py` serves visitors in Chromium, who attach files at the limit of their kind. One
app serves the cases in turn, so each begins with whatever the earlier ones left behind.
"""

import io
import random
import sys
import tempfile
import time
from collections.abc import Callable
from functools import cache, partial
from pathlib import Path
from typing import Any

import docx
from openpyxl import Workbook
from PIL import Image, ImageDraw, ImageFont
from reportlab.lib.utils import ImageReader

from agent.storage.run_log import RunLog
from benchmarks.generated_pages import prose
from benchmarks.usage import PeakMemory, resident_mb
from tests.support.app import App, Person
from tests.support.chromium import chromium
from tests.support.loopback import json_response
from tests.support.saved_files import contract, drawn, saved
from tests.support.script import plan, step
from tests.support.sheets import sales
from tests.support.world import World

FILE_BYTES = 19_900_000
LOOK_SECONDS = 0.02


def narrow_csv() -> bytes:
    return sales(FILE_BYTES // 30).encode()[:FILE_BYTES].rpartition(b"\n")[0]


def orders(count: int) -> list[list[Any]]:
    """Ten columns, of which half hardly ever repeat a cell."""
    pick = random.Random(1).randrange
    header = [
        "Order",
        "Date",
        "Region",
        "Customer",
        "Mail",
        "Item",
        "Units",
        "Price",
        "Amount",
        "Paid",
    ]
    return [header] + [
        [
            *(f"A{n:07}", f"2026-{pick(1, 13):02}-{pick(1, 29):02}", ["North", "华南"][pick(2)]),
            *(f"Customer {pick(10**6)}", f"c{pick(10**6)}@example.org", f"Item {pick(500)}"),
            *(pick(1, 50), pick(10**5) / 100, pick(10**7) / 100, ["yes", "no"][pick(2)]),
        ]
        for n in range(count)
    ]


def wide_csv() -> bytes:
    text = "\n".join(",".join(map(str, row)) for row in orders(FILE_BYTES // 90))
    return text.encode()[:FILE_BYTES].rpartition(b"\n")[0]


def workbook(rows: int) -> bytes:
    sheet = (book := Workbook(write_only=True)).create_sheet()
    for row in orders(rows):
        sheet.append(row)
    return saved(book)


def word() -> bytes:
    document = docx.Document()
    for number in range(900):
        document.add_paragraph(prose(str(number), 20_000))
    return saved(document)


def photo(size: tuple[int, int]) -> Image.Image:
    image, font = Image.new("RGB", size, "white"), ImageFont.load_default(size[1] // 50)
    for line in range(15):
        words = f"The ferry of day {line} costs {line + 20} euros."
        ImageDraw.Draw(image).text((100, 100 + line * size[1] // 17), words, "black", font)
    return image


def jpeg() -> bytes:
    photo((6000, 8000)).save(file := io.BytesIO(), "JPEG")
    return file.getvalue()


def scan() -> bytes:
    page = ImageReader(photo((2480, 3508)))
    return drawn(*[lambda canvas: canvas.drawImage(page, 0, 0, 600, 800)] * 5)


FILES: dict[str, Callable[[], bytes]] = {
    "narrow.csv": narrow_csv,
    "wide.csv": wide_csv,
    "medium.xlsx": partial(workbook, 80_000),
    "large.xlsx": partial(workbook, 280_000),
    "long.txt": lambda: f"{prose('file', FILE_BYTES // 20)} ferry\n".encode() * 20,
    "long.docx": word,
    "long.pdf": partial(contract, 1000),
    "photo.jpg": jpeg,
    "scan.pdf": scan,
}
CROWD = "narrow.csv+wide.csv+long.txt+photo.jpg"  # a visitor for each, all at once


def planner(prompt: Any) -> object:
    name = prompt.text.rpartition("Question: ")[2].split()[0]
    if not name.endswith((".csv", ".xlsx")):
        return plan(step("s1", "Search", "search_files", query="ferry deadline"))
    sql = f"SELECT region, SUM(amount) FROM {Path(name).stem} GROUP BY region"
    return plan(
        step("s1", "Add up", "query_table", sql=sql),
        step("s2", "Draw", "make_chart", sql=sql, kind="bar", title="Totals"),
        step("s3", "Read", "read_file", path=name),
    )


def main(cases: list[str]) -> None:
    with (
        tempfile.TemporaryDirectory() as folder,
        chromium() as browser,
        World(Path(folder) / "home") as world,
    ):

        @cache
        def path_of(name: str) -> Path:
            (path := Path(folder) / name).write_bytes(FILES[name]())
            return path

        blind = json_response({"error": {"message": "Image input is not supported."}}, 400)
        world.script(planner=planner, see=blind)  # so that OCR reads the pictures
        app, database = App(world, shared=True), world.engine().database
        Person(browser, app).visit().box.wait_for()
        time.sleep(10)
        print(f"The idle app holds {resident_mb(app.process.pid):.0f} MB.")
        print("| Files | MB | Seconds | Peak MB | Steps |")
        for case in cases or [*FILES, CROWD]:
            paths = [path_of(name) for name in case.split("+")]
            users = [Person(browser, app).visit() for _ in paths]
            with PeakMemory(app.process.pid, LOOK_SECONDS) as peak:
                for user, path in zip(users, paths, strict=True):
                    user.attach(path)
                    user.page.wait_for_load_state("networkidle")
                began = time.monotonic()
                for user, path in zip(users, paths, strict=True):
                    user.box.fill(f"{path.name} ?")
                    user.page.get_by_test_id("stChatInputSubmitButton").click()
                for user in users:
                    user.answers.wait_for(timeout=600_000)
                    user.settle()
            seconds, size = time.monotonic() - began, sum(p.stat().st_size for p in paths) / 1e6
            steps = outcomes(database, len(paths))
            print(f"| {case} | {size:.1f} | {seconds:.0f} | {peak.megabytes:.0f} | {steps} |")
            for user in users:
                user.context.close()


def outcomes(database: Any, count: int) -> str:
    with database.transaction() as connection:
        ids = connection.exec_driver_sql("SELECT id FROM runs ORDER BY rowid").scalars().all()
    events = [event for id_ in ids[-count:] for event in RunLog(database).load(id_).events]
    reasons = {event.reason.en[:140] for event in events if event.type == "tool_failed"}
    return " ".join([f"{sum(e.type == 'tool_finished' for e in events)} done.", *reasons])


if __name__ == "__main__":
    main(sys.argv[1:])
