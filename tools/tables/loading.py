"""A file's tables as SQLite databases, held as bytes so that each query gets its own copy."""

import gc
import sqlite3
from array import array
from collections.abc import Iterable, Iterator, Mapping, Sequence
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

STORED = '"as read"'  # a table's name in its own database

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

    suffix: str  # what follows the file's stem in its name, where the file has several
    sheet: Sheet  # without its cells, and with only this table's rows
    left: int
    title: str
    columns: dict[str, Column]  # by name; their values are dropped
    sample: list[tuple[object, ...]]
    rows: int
    end: int  # the number after its last row
    roles: dict[int, str]  # of headers, of rows that are left out, and of those that were in doubt
    doubts: dict[int, str]  # the verdicts that are still to be settled
    lines: dict[int, str]  # the text of all those rows, and of some around them
    database: bytes


class StoredFile(NamedTuple):
    tables: list[StoredTable]
    hidden_sheets: list[str]

    @property
    def size(self) -> int:
        return sum(len(table.database) for table in self.tables)


@dataclass(frozen=True)
class Loader:
    """Reads a file with these choices made. Equal loaders share what they have read."""

    choices: tuple[Choice, ...] = ()

    def __call__(self, name: str, data: bytes, max_bytes: int) -> StoredFile:
        gc.disable()  # it would go through the rows again and again, and they hold no cycle
        try:
            return self._load(name, read_sheets(name, data, max_bytes))
        finally:
            gc.enable()

    def _load(self, name: str, sheets: list[Sheet]) -> StoredFile:
        hidden = [sheet.name for sheet in sheets if sheet.grid is None]
        with naming(name):
            found = [(sheet._replace(grid=()), self._tables(sheet)) for sheet in sheets]
            sheets.clear()  # so that each table's rows can go once it is stored
            found = [(sheet, tables) for sheet, tables in found if tables]
            if not (found := [pair for pair in found if not _is_cover(pair[1])] or found):
                raise ToolError(w.NO_RECORDS)
            stored = []
            for sheet, tables in found:
                for number, table in enumerate(tables, 1):
                    parts = [identifier(sheet.name)] * (len(found) > 1)
                    parts += [str(number)] * (len(tables) > 1)
                    own = {
                        c.part: c.value for c in self.choices if c[:2] == (sheet.name, table.left)
                    }
                    stored.append(_stored(sheet, table, "_".join(filter(None, parts)), own))
            return StoredFile(stored, hidden)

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


def _stored(
    sheet: Sheet, table: Table, suffix: str, chosen: Mapping[int | str, str]
) -> StoredTable:
    own = range(table.numbers[0], table.numbers[-1] + 1)
    sheet = sheet._replace(
        hidden_rows={n for n in sheet.hidden_rows if n in own},
        joined_rows=[n for n in sheet.joined_rows if n in own],
        overlong_rows=[n for n in sheet.overlong_rows if n in own],
    )
    columns = _typed(table, sheet.separator, chosen)
    verdicts = {table.numbers[at]: verdict for at, verdict in odd_rows(table, columns).items()}
    if not table.is_sure:
        verdicts.setdefault((table.header_rows or table.numbers)[0], "unclear")
    roles = {n: str(verdict) for n, verdict in verdicts.items() if verdict in w.ROLES}
    roles |= dict.fromkeys(table.below, "note")
    roles |= {n: role for n, role in chosen.items() if isinstance(n, int) and n in own}
    doubts = {n: str(v) for n, v in sorted(verdicts.items()) if n not in roles and n not in chosen}
    lines = dict(_lines(table, {*roles, *doubts, *[*sheet.joined_rows, *sheet.overlong_rows][:50]}))
    if left_out := {number for number, role in roles.items() if role != "record"} - {*table.below}:
        kept = [number not in left_out for number in table.numbers]
        if not any(kept):
            raise ToolError(w.NO_RECORDS)
        table.rows[:] = compress(table.rows, kept)
        table.numbers = array("l", compress(table.numbers, kept))
        columns.clear()
        columns = _typed(table, sheet.separator, chosen)
    table.rows.clear()  # a large sheet is held only once
    if sheet.hidden_rows:
        flags = [int(number in sheet.hidden_rows) for number in table.numbers]
        columns.append(Column("is hidden row", "NUMBER", flags))
    _complete(columns)
    with closing(sqlite3.connect(":memory:")) as database:
        _insert(database, columns)
        return StoredTable(
            suffix=suffix,
            sheet=sheet,
            left=table.left,
            title=" ".join(table.above.values()),
            columns={c.name: replace(c, values=(), others=[]) for c in columns},
            sample=database.execute(f"SELECT * FROM {STORED} LIMIT {_SAMPLE_ROWS}").fetchall(),
            rows=len(table.numbers),
            end=max([table.numbers[-1], *roles]) + 1,
            roles=dict(sorted((dict.fromkeys(table.header_rows, "header") | roles).items())),
            doubts=doubts,
            lines=lines,
            database=database.serialize(),
        )


def _typed(table: Table, separator: str, chosen: Mapping[int | str, str]) -> list[Column]:
    header = table.header or [""] * len(table.rows[0])
    headings = [heading or f"column {number}" for number, heading in enumerate(header, 1)]
    cells = [[*map(itemgetter(at), table.rows)] for at in range(len(headings))]
    return typed_columns(
        headings, cells, separator, {h: chosen[h] for h in headings if h in chosen}
    )


def _complete(columns: list[Column]) -> None:
    """Add the further columns, and give each its name and what a query must know of it."""
    for column in columns:  # which grows, so that further columns come last
        columns += column.others
    if len(columns) > _MOST_COLUMNS:
        raise ToolError(w.TOO_WIDE.fill(limit=_MOST_COLUMNS))
    names = distinct_names(column_name(f"{c.heading} {c.suffix}") or "column" for c in columns)
    for column, name in zip(columns, names, strict=True):
        column.name, column.hint, column.is_whole = name, _hint(column), _is_whole(column)
    for column in columns:
        if any(map(is_misfit, column.strays)):
            column.misfits = next(c.name for c in column.others if c.values is column.strays)


def _lines(table: Table, wanted: set[int]) -> Iterator[tuple[int, str]]:
    yield from ((number, line_of(table.header or ())) for number in table.header_rows[:1])
    near = {number + step for number in wanted for step in range(-2, 3)}
    for at, number in enumerate(table.numbers if wanted else table.numbers[:_SAMPLE_ROWS]):
        if number in near or at < _SAMPLE_ROWS:
            yield number, " | ".join(map(shown, table.rows[at]))[:_LINE_CHARACTERS]
    yield from ((number, line[:_LINE_CHARACTERS]) for number, line in table.below.items())


def _insert(database: sqlite3.Connection, columns: Sequence[Column]) -> None:
    create_table(database, STORED, columns)
    places = ", ".join("NULLIF(?, '')" if not all(c.values) else "?" for c in columns)
    values = chain.from_iterable(zip(*(c.values for c in columns), strict=True))
    while batch := tuple(islice(values, (_VALUES_AT_ONCE // len(columns) + 1) * len(columns))):
        rows = ", ".join([f"({places})"] * (len(batch) // len(columns)))
        database.execute(f"INSERT INTO {STORED} VALUES {rows}", batch)
    database.commit()


def create_table(database: sqlite3.Connection, name: str, columns: Iterable[Column]) -> None:
    declared = ", ".join(f'"{column.name}" {affinity(column)}' for column in columns)
    database.execute(f"CREATE TABLE {name} ({declared})")


def affinity(column: Column) -> str:
    if column.type != "NUMBER":
        return "TEXT COLLATE NOCASE"
    return "INTEGER" if column.is_whole else "REAL"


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
