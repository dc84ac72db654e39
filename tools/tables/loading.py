"""A file's tables as a SQLite database, held as bytes so that each query gets its own copy."""

import gc
import sqlite3
from array import array
from collections.abc import Iterable, Iterator, Sequence
from contextlib import closing
from dataclasses import dataclass, replace
from itertools import chain, compress, islice, repeat
from operator import itemgetter, mod
from typing import NamedTuple

from tools.contract import ToolError
from tools.files.reading import naming, read_sheets
from tools.formats.cells import Sheet, shown
from tools.formats.layout import Table, line_of, tables_in
from tools.tables import wording as w
from tools.tables.columns import Column, is_misfit, normal, typed_columns
from tools.tables.rows import odd_rows

_SAMPLE_ROWS = 3
_MOST_CHOICES = 8
_MOST_COLUMNS = 1900  # SQLite allows 2,000
_VALUES_AT_ONCE = 900  # one statement for many rows is twice as quick
_LINE_CHARACTERS = 300


class Choice(NamedTuple):
    """What the model or the user has said of a row's role or a column's notation."""

    sheet: str
    left: int  # the table's first column
    part: int | str  # a row's number from 0, or a column's heading
    value: str


@dataclass(frozen=True)
class StoredTable:
    """Rows are known by their number in the sheet, from 0."""

    stored_as: str
    suffix: str  # what follows the file's stem in its name, where the file has several
    sheet: Sheet  # without its cells, and with only this table's rows
    left: int
    title: str
    columns: dict[str, Column]  # by name; their values are dropped
    hints: dict[str, str]  # a column's few values, or its range of dates
    misfits: dict[str, str]  # for a column that has any, the column that holds them as text
    whole: list[str]  # the columns of whole numbers
    sample: list[tuple[object, ...]]
    rows: int
    end: int  # the number after its last row
    roles: dict[int, str]  # of headers, of rows that are left out, and of those that were in doubt
    doubts: dict[int, str]  # the verdicts that are still to be settled
    lines: dict[int, str]  # the text of all those rows, and of some around them


class StoredFile(NamedTuple):
    tables: list[StoredTable]
    hidden_sheets: list[str]
    database: bytes

    @property
    def size(self) -> int:
        return len(self.database)


@dataclass(frozen=True)
class Loader:
    """Reads a file with these choices made. Equal loaders share what they have read."""

    choices: tuple[Choice, ...] = ()

    def __call__(self, name: str, data: bytes, max_bytes: int) -> StoredFile:
        gc.disable()  # it would go through the rows again and again, and they hold no cycle
        try:
            return self._load(name, data, max_bytes)
        finally:
            gc.enable()

    def _load(self, name: str, data: bytes, max_bytes: int) -> StoredFile:
        sheets = read_sheets(name, data, max_bytes)
        hidden = [sheet.name for sheet in sheets if sheet.grid is None]
        with naming(name), closing(sqlite3.connect(":memory:")) as database:
            found = [(sheet._replace(grid=()), self._tables(sheet)) for sheet in sheets]
            sheets.clear()
            found = [(sheet, tables) for sheet, tables in found if tables]
            if not (found := [pair for pair in found if not _is_cover(pair[1])] or found):
                raise ToolError(w.NO_RECORDS)
            stored: list[StoredTable] = []
            for sheet, tables in found:
                for number, table in enumerate(tables, 1):
                    own = (c for c in self.choices if c[:2] == (sheet.name, table.left))
                    one = _store(database, f"t {len(stored)}", sheet, table, list(own))
                    parts = (
                        identifier(sheet.name) * (len(found) > 1),
                        str(number) * bool(tables[1:]),
                    )
                    stored.append(replace(one, suffix="_".join(filter(None, parts))))
            database.commit()
            return StoredFile(stored, hidden, database.serialize())

    def _tables(self, sheet: Sheet) -> list[Table]:
        marks = {
            (left, part): value
            for name, left, part, value in self.choices
            if name == sheet.name and isinstance(part, int)
        }
        return [table for table in tables_in(sheet.grid or (), marks) if table.rows]


def identifier(text: str) -> str:
    return "".join(letter if letter.isalnum() else "_" for letter in normal(text).lower())


def column_name(heading: str) -> str:
    return "_".join(filter(None, identifier(heading).split("_")))


def distinct_names(names: Iterable[str]) -> list[str]:
    """Number the names that come again: price, price_2."""
    taken: dict[str, None] = {}
    for name in names:
        numbered = (f"{name}_{number}" for number in range(2, len(taken) + 3))
        taken[name if name not in taken else next(n for n in numbered if n not in taken)] = None
    return list(taken)


def _is_cover(tables: Sequence[Table]) -> bool:
    """A sheet with only a few lines of text should not change what the real table is called."""
    rows = [row for table in tables for row in table.rows[: _SAMPLE_ROWS + 1]]
    return len(rows) <= _SAMPLE_ROWS and all(len(r) == 1 and type(r[0]) is str for r in rows)


def _store(
    database: sqlite3.Connection, name: str, sheet: Sheet, table: Table, choices: Sequence[Choice]
) -> StoredTable:
    headings = [
        h or f"column {n}" for n, h in enumerate(table.header or [""] * len(table.rows[0]), 1)
    ]
    notations = {part: value for *_, part, value in choices if isinstance(part, str)}

    def typed() -> list[Column]:
        cells = [[*map(itemgetter(at), table.rows)] for at in range(len(headings))]
        return typed_columns(headings, cells, sheet.separator, notations)

    columns = typed()
    verdicts = {table.numbers[at]: verdict for at, verdict in odd_rows(table, columns).items()}
    if not table.is_sure:
        verdicts.setdefault((table.header_rows or table.numbers)[0], "unclear")
    own = range(table.numbers[0], table.numbers[-1] + 1)
    roles = {n: str(verdict) for n, verdict in verdicts.items() if verdict in w.ROLES}
    roles |= dict.fromkeys(table.below, "note")
    roles |= {part: value for *_, part, value in choices if isinstance(part, int) and part in own}
    settled = {*roles, *(choice.part for choice in choices)}
    doubts = {n: str(verdict) for n, verdict in sorted(verdicts.items()) if n not in settled}
    sheet = sheet._replace(
        hidden_rows={n for n in sheet.hidden_rows if n in own},
        joined_rows=[n for n in sheet.joined_rows if n in own],
        overlong_rows=[n for n in sheet.overlong_rows if n in own],
    )
    lines = dict(_lines(table, {*roles, *doubts, *[*sheet.joined_rows, *sheet.overlong_rows][:50]}))
    if left_out := {number for number, role in roles.items() if role != "record"} - {*table.below}:
        kept = [number not in left_out for number in table.numbers]
        if not any(kept):
            raise ToolError(w.NO_RECORDS)
        table.rows[:] = compress(table.rows, kept)
        table.numbers = array("l", compress(table.numbers, kept))
        columns.clear()
        columns = typed()
    table.rows.clear()  # a large sheet is held only once
    if sheet.hidden_rows:
        flags = [int(number in sheet.hidden_rows) for number in table.numbers]
        columns.append(Column("is hidden row", "NUMBER", flags))
    for column in columns:  # which grows, so that further columns come last
        columns += column.others
    if len(columns) > _MOST_COLUMNS:
        raise ToolError(w.TOO_WIDE.fill(limit=_MOST_COLUMNS))
    names = distinct_names(column_name(f"{c.heading} {c.suffix}") or "column" for c in columns)
    named = dict(zip(names, columns, strict=True))
    whole = [n for n, column in named.items() if _is_whole(column)]
    _insert(database, name, named, whole)
    return StoredTable(
        stored_as=name,
        suffix="",
        sheet=sheet,
        left=table.left,
        title=" ".join(table.above.values()),
        columns={n: replace(column, values=(), others=[]) for n, column in named.items()},
        hints={n: _hint(column) for n, column in named.items()},
        misfits={
            n: next(other for other in named if named[other].values is column.strays)
            for n, column in named.items()
            if any(map(is_misfit, column.strays))
        },
        whole=whole,
        sample=database.execute(f'SELECT * FROM "{name}" LIMIT {_SAMPLE_ROWS}').fetchall(),
        rows=len(table.numbers),
        end=max([table.numbers[-1], *roles]) + 1,
        roles=dict(sorted((dict.fromkeys(table.header_rows, "header") | roles).items())),
        doubts=doubts,
        lines=lines,
    )


def _lines(table: Table, wanted: set[int]) -> Iterator[tuple[int, str]]:
    yield from ((number, line_of(table.header or ())) for number in table.header_rows[:1])
    near = {number + step for number in wanted for step in range(-2, 3)}
    for at, number in enumerate(table.numbers if wanted else table.numbers[:_SAMPLE_ROWS]):
        if number in near or at < _SAMPLE_ROWS:
            yield number, " | ".join(map(shown, table.rows[at]))[:_LINE_CHARACTERS]
    yield from ((number, line[:_LINE_CHARACTERS]) for number, line in table.below.items())


def _insert(
    database: sqlite3.Connection, name: str, columns: dict[str, Column], whole: list[str]
) -> None:
    declared = ", ".join(f'"{n}" {affinity(c, n in whole)}' for n, c in columns.items())
    database.execute(f'CREATE TABLE "{name}" ({declared})')
    places = ", ".join("NULLIF(?, '')" if not all(c.values) else "?" for c in columns.values())
    values = chain.from_iterable(zip(*(c.values for c in columns.values()), strict=True))
    while batch := tuple(islice(values, (_VALUES_AT_ONCE // len(columns) + 1) * len(columns))):
        rows = ", ".join([f"({places})"] * (len(batch) // len(columns)))
        database.execute(f'INSERT INTO "{name}" VALUES {rows}', batch)


def affinity(column: Column, is_whole: bool = False) -> str:
    return "TEXT COLLATE NOCASE" if column.type != "NUMBER" else "INTEGER" if is_whole else "REAL"


def _is_whole(column: Column) -> bool:
    return column.type == "NUMBER" and not any(map(mod, filter(None, column.values), repeat(1)))


def _hint(column: Column) -> str:
    if column.type == "DATE":
        days = set(filter(None, column.values))
        return f"{min(days)[:10]} to {max(days)[:10]}" if days else ""
    if column.type == "NUMBER" or column.ambiguity or len(set(column.values[:99])) > _MOST_CHOICES:
        return ""
    values = set(filter(None, column.values))
    is_choice = len(values) <= _MOST_CHOICES and len(column.values) > _SAMPLE_ROWS
    return ", ".join(sorted(values)) if is_choice and sum(map(len, values)) < 120 else ""
