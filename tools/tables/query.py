"""Runs one SELECT on a private copy of the tables. It can only read, and only for so long."""

import re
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
from tools.tables.catalog import Catalog, NamedTable, in_sql, value_text, words_in
from tools.tables.columns import DAY_ZERO, Column, is_misfit, normal
from tools.tables.loading import affinity, column_name
from tools.workers.memory import budget

SECONDS = 10
MOST_ROWS = 5000
_LONGEST_VALUE = 100_000  # bytes
_MOST_BYTES = 5_000_000  # of the rows that are kept
_MOST_FILES = 10  # that SQLite attaches
_FIRST_DAY = 20_000  # as a spreadsheet numbers it; a smaller number is hardly a date
_ALLOWED = (sqlite3.SQLITE_SELECT, sqlite3.SQLITE_FUNCTION, sqlite3.SQLITE_RECURSIVE)
_TOKEN = re.compile(r"""'(?:[^']|'')*'|"([^"]*)"|`([^`]*)`|\[([^\]]*)\]""")
_BEFORE_A_VALUE = re.compile(r"(?:[=<>]|\b(?:LIKE|THEN|ELSE|BETWEEN)|\bIN ?\([^()]*)\s*$", re.I)
MEASURED = re.compile(
    r"""\b(sum|avg|total|min|max|count)( ?\( ?(?:distinct )?(?:\w+\.)?[`"]?)"""
    r"""(\w+|\*)(?=[`"]? ?\))""",
    re.IGNORECASE,
)
_REFUSALS = ("not authorized", "authorization denied", "prohibited", "one statement")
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
    used: dict[str, Column]  # and their columns that it read, by name


def run_query(
    catalog: Catalog, sql: str, stop: threading.Event, seconds: float = SECONDS
) -> Result:
    """Slow: call it in a thread, and set `stop` to end it."""
    tables = {table.name: table for table in catalog.named_in(sql)}
    sql = normal(sql).strip().removeprefix("```sql").removeprefix("```").removesuffix("```")
    sql = _with_known_names(sql, list(tables.values()))
    read: dict[tuple[str, str], None] = {}
    fault: Exception | None = None

    def authorize(action: int, table: str | None, column: str | None, *where: str | None) -> int:
        if action == sqlite3.SQLITE_READ and table and not table.startswith(("sqlite_", "pragma_")):
            read[table.lower(), column or ""] = None
        elif action not in _ALLOWED or column == "load_extension":
            return sqlite3.SQLITE_DENY
        return sqlite3.SQLITE_OK

    named = [table for table in tables.values() if table.name in words_in(sql)]
    copied = sum({table.file: table.stored.size for table in named}.values())
    with budget.copying(copied), closing(_copy_of(named)) as database:
        misfits = _adapt_columns(database, named, sql)
        deadline = time.monotonic() + seconds
        database.setlimit(sqlite3.SQLITE_LIMIT_LENGTH, _LONGEST_VALUE)
        database.set_progress_handler(lambda: stop.is_set() or time.monotonic() > deadline, 2000)
        database.set_authorizer(authorize)
        for name, part in _DATE_PARTS.items():
            database.create_function(name, 1, partial(_date_part, part), deterministic=True)
        try:
            cursor = database.execute(sql)
            used = {
                c: tables[t].table.columns[c]
                for t, c in read
                if t in tables and c in tables[t].table.columns
            }
            words = words_in(sql)  # under a *, an ambiguous column is only shown as it was typed
            if why := next(
                (c.ambiguity for n, c in used.items() if n in words and c.ambiguity), None
            ):
                raise ToolError(why)
            rows, count = _fetch(cursor)
        except (sqlite3.Error, ValueError) as error:
            fault = error
        else:
            headings = [column[0] for column in cursor.description or ()]
    if fault:  # explaining it may load other files, which must not hold up other queries
        why = misfits[0] if misfits else _explained(fault, catalog, list(tables.values()), seconds)
        raise ToolError(why) from fault
    if not (own := [table for name, table in tables.items() if any(name == t for t, _ in read)]):
        raise ToolError(w.READS_NO_TABLE.fill(known=known_names(catalog, [])))
    if all(value is None for row in rows for value in row):
        raise ToolError(w.NO_ROWS)
    plain = {name: column.heading for name, column in used.items() if not column.suffix}
    kept = [at for at, name in enumerate(headings) if not name.endswith(" as read")]  # under a *
    rows = [tuple(row[at] for at in kept) for row in rows]
    return Result([plain.get(headings[at], headings[at]) for at in kept], rows, count, own, used)


def _date_part(part: Callable[[date], int], value: object) -> int | None:
    """A cell that holds no date fails the query, where a NULL would drop its row unseen."""
    if isinstance(value, int | float) and value > _FIRST_DAY:
        return part(DAY_ZERO + timedelta(value))
    return None if value is None else part(date.fromisoformat(str(value)[:10]))


def _copy_of(tables: Sequence[NamedTable]) -> sqlite3.Connection:
    database = sqlite3.connect(":memory:", isolation_level=None)
    for number, file in enumerate(list(dict.fromkeys(t.file for t in tables))[:_MOST_FILES]):
        own = [table for table in tables if table.file == file]
        database.execute(f"ATTACH ':memory:' AS f{number}")
        database.deserialize(own[0].stored.database, name=f"f{number}")
        for t in own:
            database.execute(f'ALTER TABLE f{number}."{t.table.stored_as}" RENAME TO "{t.name}"')
    return database


def _adapt_columns(
    database: sqlite3.Connection, tables: Sequence[NamedTable], sql: str
) -> list[Phrase]:
    """Keep a division's remainder, and fail at a cell of unknown value, which a sum would skip.

    The list that is returned then has the reason. Other rows can still be queried.
    """
    reasons: list[Phrase] = []

    def check(name: str, texts: str, row: object, cell: str | None) -> None:
        if is_misfit(cell):
            row = value_text(row)[:40] or "–"
            reasons.append(w.MISFIT.fill(cell=str(cell)[:40], name=name, row=row, texts=texts))
            raise ValueError(name)

    database.create_function("misfit", 4, check, deterministic=True)
    words, packed = words_in(sql), sql.lower().replace(" ", "")
    for named, table in ((named, named.table) for named in tables):
        first = next(iter(table.columns))
        for name in words.intersection(table.columns):
            column, value = table.columns[name], f'"{name} as read"'
            # Only year / 10 * 10, for a decade, is meant to lose its remainder.
            is_decade = f"{name}/10*10" in packed.replace(")", "")
            is_whole = name in table.whole and ("/" not in sql or is_decade)
            if texts := table.misfits.get(name):
                heading, label = column.heading.replace("'", "''"), table.misfits.get(first, first)
                value = (
                    f"""coalesce({value}, misfit('{heading}', '{texts}', "{label}", "{texts}"))"""
                )
            elif is_whole or name not in table.whole:
                continue
            database.executescript(
                f'ALTER TABLE "{named.name}" RENAME "{name}" TO "{name} as read";'
                f'ALTER TABLE "{named.name}" ADD "{name}" {affinity(column, is_whole)} AS ({value})'
            )
    return reasons


def _with_known_names(sql: str, tables: Sequence[NamedTable]) -> str:
    """Let "Unit Price" stand for unit_price, and a misspelt name or a sum of text fail.

    SQLite takes an unknown name in double quotes for a text, whose sum is 0. It sums 7:30 as 7.
    """
    known = {name: c for table in tables for name, c in table.table.columns.items()}
    values = {v for t in tables for hint in t.table.hints.values() for v in hint.split(", ")}
    values |= {str(value) for table in tables for row in table.table.sample for value in row}

    def mended(token: re.Match[str]) -> str:
        if (name := token[1] or token[2] or token[3]) is None:
            return token[0]
        is_value = bool(_BEFORE_A_VALUE.search(sql[: token.start()][-200:]))
        if is_value and name in values:
            return "'" + name.replace("'", "''") + "'"
        if column_name(name) in known:
            return f"`{column_name(name)}`"
        is_text = is_value or name.startswith("%")
        return token[0] if is_text or "`" in name else f"`{name}`"

    def summable(call: re.Match[str]) -> str:
        column, is_sum = (
            known.get(name := call[3].lower()),
            call[1].lower() in ("sum", "avg", "total"),
        )
        if not (is_sum and column) or column.type == "NUMBER" or column.ambiguity:
            return call[0]
        if figures := next((n for n in (f"{name}_hours", f"{name}_number") if n in known), ""):
            return call[1] + call[2] + figures
        raise ToolError(w.NO_NUMBERS.fill(name=column.heading))

    return MEASURED.sub(summable, _TOKEN.sub(mended, sql))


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
