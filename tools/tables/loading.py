"""A file's tables as a SQLite database, held as bytes so that each query gets its own copy."""

import re
import sqlite3
import unicodedata
from collections.abc import Iterable, Sequence
from contextlib import closing
from dataclasses import dataclass, replace
from typing import NamedTuple

from language.phrase import Phrase
from tools.contract import ToolError
from tools.files.reading import naming, read_sheets
from tools.formats.cells import columns_of
from tools.formats.layout import Table, tables_in
from tools.tables.columns import Column, is_misfit, typed_columns
from tools.tables.totals import total_rows

_SAMPLE_ROWS = 3
_MOST_CHOICES = 8
_MOST_COLUMNS = 1900  # SQLite allows 2,000
_WHOLE_NUMBERS = re.compile(r"^(?:year|month|[年月]份?)$|(?:^|_)(?:id|no|code)$|[号码]$")

TOO_WIDE = Phrase(
    en="A table in it has more than {limit:,} columns. Split it.",
    zh="其中有表格超过了 {limit:,} 列。请把它拆开。",
)


@dataclass(frozen=True)
class StoredTable:
    stored_as: str
    suffix: str  # what follows the file's stem in its name, where the file has several
    sheet: str
    title: str
    columns: dict[str, Column]  # by name; their values are dropped
    hints: dict[str, str]  # a column's few values, or its range of dates
    misfits: dict[str, str]  # for a column that has any, the column that holds them as text
    sample: list[tuple[object, ...]]
    rows: int
    totals_left_out: int


class StoredFile(NamedTuple):
    tables: list[StoredTable]
    database: bytes

    @property
    def size(self) -> int:
        return len(self.database)


def load_tables(name: str, data: bytes, max_bytes: int) -> StoredFile:
    sheets = read_sheets(name, data, max_bytes)
    with naming(name), closing(sqlite3.connect(":memory:")) as database:
        found = {
            sheet: [t for t in tables_in(grid) if t.rows] for sheet, grid in sheets.grids.items()
        }
        sheets.grids.clear()
        found = {sheet: tables for sheet, tables in found.items() if tables}
        found = {sheet: tables for sheet, tables in found.items() if not _is_cover(tables)} or found
        stored: list[StoredTable] = []
        for sheet, tables in found.items():
            for number, table in enumerate(tables, 1):
                parts = [identifier(sheet) * (len(found) > 1), str(number) * (len(tables) > 1)]
                own = _store(database, f"t{len(stored)}", table, sheets.separator == ";")
                stored.append(replace(own, sheet=sheet, suffix="_".join(filter(None, parts))))
        database.commit()
        return StoredFile(stored, database.serialize() if stored else b"")


def identifier(text: str) -> str:
    return re.sub(r"\W", "_", unicodedata.normalize("NFC", text).lower())


def column_name(heading: str) -> str:
    return re.sub("_+", "_", identifier(heading)).strip("_")


def distinct_names(names: Iterable[str]) -> list[str]:
    """Number the names that come again: price, price_2."""
    taken: dict[str, None] = {}
    for name in names:
        numbered = (f"{name}_{number}" for number in range(2, len(taken) + 3))
        taken[name if name not in taken else next(n for n in numbered if n not in taken)] = None
    return list(taken)


def _is_cover(tables: Sequence[Table]) -> bool:
    """A sheet with only a few lines of text should not change what the real table is called."""
    rows = [row for table in tables for row in table.rows]
    return len(rows) <= _SAMPLE_ROWS and all(len(r) == 1 and type(r[0]) is str for r in rows)


def _store(
    database: sqlite3.Connection, name: str, table: Table, has_semicolons: bool
) -> StoredTable:
    cells, count = columns_of(table.rows), len(table.rows)
    table.rows.clear()  # a large sheet is held only once
    headings = [
        own or f"column {at}" for at, own in enumerate(table.header or [""] * len(cells), 1)
    ]
    typed = typed_columns(headings, cells, has_semicolons)
    totals = total_rows(cells, typed)
    if totals := totals if len(totals) < count else set():
        typed.clear()
        for column in cells:
            column[:] = [cell for at, cell in enumerate(column) if at not in totals]
        typed = typed_columns(headings, cells, has_semicolons)
    every = [*typed, *(other for column in typed for other in column.others)]
    if len(every) > _MOST_COLUMNS:
        raise ToolError(TOO_WIDE.fill(limit=_MOST_COLUMNS))
    names = distinct_names(column_name(f"{c.heading} {c.suffix}") or "column" for c in every)
    columns = dict(zip(names, every, strict=True))
    declared = ", ".join(f'"{own}" {affinity(own, column)}' for own, column in columns.items())
    database.execute(f"CREATE TABLE {name} ({declared})")
    places = ", ".join(["NULLIF(?, '')"] * len(every))
    rows = zip(*(column.values for column in every), strict=True)
    database.executemany(f"INSERT INTO {name} VALUES ({places})", rows)
    return StoredTable(
        stored_as=name,
        suffix="",
        sheet="",
        title=" ".join(table.above),
        columns={
            own: replace(column, values=(), others=[], left_out=None)
            for own, column in columns.items()
        },
        misfits={
            own: next(name for name, other in columns.items() if other is column.left_out)
            for own, column in columns.items()
            if column.left_out and any(map(is_misfit, column.left_out.values))
        },
        hints={own: _hint(column) for own, column in columns.items()},
        sample=database.execute(f"SELECT * FROM {name} LIMIT {_SAMPLE_ROWS}").fetchall(),
        rows=len(cells[0]),
        totals_left_out=len(totals),
    )


def affinity(name: str, column: Column) -> str:
    """Amounts are REAL even when whole, or SQLite would cut the remainder off a division."""
    if column.type == "NUMBER":
        return "INTEGER" if _WHOLE_NUMBERS.search(name) else "REAL"
    return "TEXT COLLATE NOCASE"


def _hint(column: Column) -> str:
    if column.type == "NUMBER" or column.ambiguity:
        return ""
    values = {str(value) for value in set(column.values) if value}
    if column.type == "DATE":
        return f"{min(values)[:10]} to {max(values)[:10]}" if values else ""
    is_choice = len(values) <= _MOST_CHOICES and len(column.values) > _SAMPLE_ROWS
    return ", ".join(sorted(values)) if is_choice and sum(map(len, values)) < 120 else ""
