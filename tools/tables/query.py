"""Runs one SELECT on a private copy of the tables. It can only read, and only for so long."""

import sqlite3
import threading
import time
from collections.abc import Callable, Sequence
from contextlib import closing
from datetime import date, timedelta
from functools import partial
from itertools import islice
from typing import NamedTuple

from language.phrase import Phrase
from tools.contract import ToolError
from tools.tables import wording as w
from tools.tables.catalog import Catalog, NamedTable, value_text
from tools.tables.columns import DAY_ZERO, Column, is_misfit
from tools.tables.loading import STORED, affinity, create_table
from tools.tables.sql import (
    EXACT_DIVISION,
    SUMS,
    dividends_in,
    in_sql,
    measures_in,
    mended,
    words_in,
)
from tools.workers.memory import budget

SECONDS = 10
MOST_ROWS = 5000
_LONGEST_VALUE = 100_000  # bytes
_MOST_BYTES = 5_000_000  # of the rows that are kept
_FIRST_DAY = 20_000  # as a spreadsheet numbers it; a smaller number is hardly a date
_ALLOWED = (sqlite3.SQLITE_SELECT, sqlite3.SQLITE_FUNCTION, sqlite3.SQLITE_RECURSIVE)
_REFUSALS = ("not authorized", "authorization denied", "prohibited", "one statement", "is a view")
# Spreadsheets and other databases have these, so models write them.
_DATE_PARTS: dict[str, Callable[[date], int]] = {
    "year": lambda day: day.year,
    "quarter": lambda day: (day.month + 2) // 3,
    "month": lambda day: day.month,
    "day": lambda day: day.day,
}


class Result(NamedTuple):
    columns: list[str]
    rows: list[tuple[object, ...]]  # the first ones
    total: int
    tables: list[NamedTable]  # that it read
    used: list[Column]  # and their columns that it read


def run_query(
    catalog: Catalog, sql: str, stop: threading.Event, seconds: float = SECONDS
) -> Result:
    """Slow: call it in a thread, and set `stop` to end it."""
    nearby = catalog.named_in(sql)
    tables = {named.name: named for named in nearby if named.name in words_in(sql)}
    sql = mended(sql, [named.table for named in tables.values()])
    read: dict[tuple[str, str], None] = {}
    misfits: list[Phrase] = []

    def authorize(action: int, table: str | None, column: str | None, *where: str | None) -> int:
        if action == sqlite3.SQLITE_READ and table and not table.startswith(("sqlite_", "pragma_")):
            read[table.lower(), column or ""] = None
        elif action not in _ALLOWED or column == "load_extension":
            return sqlite3.SQLITE_DENY
        return sqlite3.SQLITE_OK

    sizes = sorted(len(named.table.database) for named in tables.values())
    copied = sum(sizes) + max(sizes[:-1], default=0)  # all but the largest pass through a copy
    try:
        with budget.copying(copied), closing(sqlite3.connect(":memory:")) as database:
            _add_functions(database, misfits)
            _add_tables(database, list(tables.values()), sql)
            deadline = time.monotonic() + seconds
            database.setlimit(sqlite3.SQLITE_LIMIT_LENGTH, _LONGEST_VALUE)
            database.set_progress_handler(
                lambda: stop.is_set() or time.monotonic() > deadline, 2000
            )
            database.set_authorizer(authorize)
            cursor = database.execute(sql)
            found = (tables[t].table.columns.get(c) for t, c in read if t in tables)
            _check_columns(used := list(filter(None, found)), sql)
            rows, count = _fetch(cursor)
            names = [column[0] for column in cursor.description or ()]
    except (sqlite3.Error, ValueError) as error:
        why = misfits[0] if misfits else _explained(error, catalog, nearby, seconds)
        raise ToolError(why) from error
    sources = {table for table, _ in read}
    if not (own := [named for name, named in tables.items() if f"{name} rows" in sources]):
        raise ToolError(w.READS_NO_TABLE.fill(known=known_names(catalog, [])))
    if all(value is None for row in rows for value in row):
        raise ToolError(w.NO_ROWS)
    plain = {column.name: column.heading for column in used if not column.suffix}
    headings = [plain.get(name, name.replace(EXACT_DIVISION, "/")) for name in names]
    return Result(headings, rows, count, own, used)


def _check_columns(used: Sequence[Column], sql: str) -> None:
    """Under a *, an ambiguous column is only shown as it was typed, which does no harm."""
    words, summed = words_in(sql), {name for how, name in measures_in(sql) if how in SUMS}
    for column in used:
        if column.ambiguity and column.name in words:
            raise ToolError(column.ambiguity)
        if column.type != "NUMBER" and column.name in summed:
            raise ToolError(w.NO_NUMBERS.fill(name=column.heading))


def _add_functions(database: sqlite3.Connection, misfits: list[Phrase]) -> None:
    """SQLite does not pass on why a function failed, so that is added to `misfits`."""

    def misfit(name: str, texts: str, row: object, cell: str | None) -> None:
        if is_misfit(cell):
            row = value_text(row)[:40] or "–"
            misfits.append(w.MISFIT.fill(cell=str(cell)[:40], name=name, row=row, texts=texts))
            raise ValueError(name)

    database.create_function("misfit", 4, misfit, deterministic=True)
    for name, part in _DATE_PARTS.items():
        database.create_function(name, 1, partial(_date_part, part), deterministic=True)


def _date_part(part: Callable[[date], int], value: object) -> int | None:
    """A cell that holds no date fails the query, where a NULL would drop its row unseen."""
    if isinstance(value, int | float) and value > _FIRST_DAY:
        return part(DAY_ZERO + timedelta(value))
    return None if value is None else part(date.fromisoformat(str(value)[:10]))


def _add_tables(database: sqlite3.Connection, tables: Sequence[NamedTable], sql: str) -> None:
    """The largest becomes the database, and the others are copied in: SQLite attaches only ten."""
    for place, named in enumerate(sorted(tables, key=lambda one: -len(one.table.database))):
        rows = f'"{named.name} rows"'
        if place:
            database.deserialize(named.table.database, name="other")
            create_table(database, rows, named.table.columns.values())
            database.executescript(f"INSERT INTO {rows} SELECT * FROM other.{STORED}")
        else:
            database.deserialize(named.table.database)
            database.execute(f"ALTER TABLE {STORED} RENAME TO {rows}")
            database.execute("ATTACH ':memory:' AS other")
        _add_view(database, named, sql)


def _add_view(database: sqlite3.Connection, named: NamedTable, sql: str) -> None:
    """Keep a division's remainder, and fail at a cell of unknown value, which a sum would skip.

    Other rows can still be queried.
    """
    words, dividends, rows = words_in(sql), dividends_in(sql), f'"{named.name} rows"'
    first, *_ = columns = named.table.columns.values()
    shown = []
    for column in columns:
        value = own = f'"{column.name}"'
        if column.name in words and (texts := column.misfits):
            heading, label = column.heading.replace("'", "''"), first.misfits or first.name
            value = f"""coalesce({own}, misfit('{heading}', '{texts}', "{label}", "{texts}"))"""
        is_divided = column.is_whole and column.name in dividends
        if is_divided or value != own:  # a column, unlike an expression, gets an index for a join
            own, type_ = f'"{column.name} adapted"', "REAL" if is_divided else affinity(column)
            database.execute(f"ALTER TABLE {rows} ADD {own} {type_} AS ({value})")
        shown.append(f'{own} AS "{column.name}"')
    if "rowid" in words.difference(named.table.columns):  # a view has none of its own
        shown.append("rowid AS rowid")
    database.execute(f'CREATE VIEW "{named.name}" AS SELECT {", ".join(shown)} FROM {rows}')


def _fetch(cursor: sqlite3.Cursor) -> tuple[list[tuple[object, ...]], int]:
    rows, room = [], _MOST_BYTES
    for row in islice(cursor, MOST_ROWS):
        rows.append(row)
        if (room := room - sum(len(v) for v in row if isinstance(v, str | bytes))) < 0:
            break
    return rows, len(rows) + sum(1 for _ in cursor)


def _explained(
    error: Exception, catalog: Catalog, tables: Sequence[NamedTable], seconds: float
) -> Phrase:
    why = str(error)
    if why == "interrupted":
        return w.TOO_SLOW.fill(seconds=seconds)
    if "user-defined function" in why:
        return w.NO_DATES
    if any(refusal in why for refusal in _REFUSALS):
        return w.ONLY_SELECT
    return w.WRONG.fill(
        why=why[:200], known=known_names(catalog, [] if "no such table" in why else tables)
    )


def known_names(catalog: Catalog, tables: Sequence[NamedTable]) -> Phrase:
    names = [f"{in_sql(t.name)}({', '.join(map(in_sql, t.table.columns))})" for t in tables]
    names = names or list(map(in_sql, catalog.names()))
    return w.KNOWN.fill(names=", ".join(names)[:600]) if names else w.NO_TABLES
