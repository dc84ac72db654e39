"""Runs one SELECT on a private copy of the tables. It can only read, and only for so long."""

import re
import sqlite3
import threading
import time
from collections.abc import Callable, Sequence
from contextlib import closing
from datetime import date
from functools import partial
from itertools import islice
from typing import NamedTuple

from language.phrase import Phrase
from tools.contract import ToolError
from tools.tables.catalog import Catalog, NamedTable, in_sql, value_text
from tools.tables.columns import Column, is_misfit
from tools.tables.loading import affinity, column_name
from tools.workers.memory import budget

SECONDS = 10
MOST_ROWS = 5000
_LONGEST_VALUE = 100_000  # bytes
_MOST_BYTES = 5_000_000  # of the rows that are kept
_MOST_FILES = 10  # that SQLite attaches
_ALLOWED = (sqlite3.SQLITE_SELECT, sqlite3.SQLITE_FUNCTION, sqlite3.SQLITE_RECURSIVE)
_TOKEN = re.compile(r"""'(?:[^']|'')*'|"([^"]*)"|`([^`]*)`|\[([^\]]*)\]""")
_BEFORE_A_VALUE = re.compile(r"(?:[=<>]|\b(?:LIKE|THEN|ELSE|BETWEEN)|\bIN ?\([^()]*)\s*$", re.I)
_SUMMED = re.compile(r"\b(?:sum|avg|total) ?\( ?(?:\w+\.)?`?(\w+)`? ?\)")
_FENCE = re.compile(r"^```\w*|```$")
# Spreadsheets and other databases have these, so models write them.
_DATE_PARTS: dict[str, Callable[[date], int]] = {
    "year": lambda day: day.year,
    "quarter": lambda day: (day.month + 2) // 3,
    "month": lambda day: day.month,
    "day": lambda day: day.day,
}

ONLY_SELECT = Phrase(
    en="Only one SELECT is allowed, and it can only read the tables.",
    zh="只能执行一条 SELECT 语句，并且只能读取表格。",
)
WRONG = Phrase(en="The query is wrong: {why}. {known}", zh="查询有误：{why}。{known}")
KNOWN = Phrase(en="There are: {names}.", zh="现有：{names}。")
NO_TABLES = Phrase(en="No sheet or CSV file is attached.", zh="没有可查询的表格或 CSV 文件。")
READS_NO_TABLE = Phrase(
    en="The query reads none of the tables. {known}", zh="这条查询没有读取任何表格。{known}"
)
TOO_SLOW = Phrase(
    en="The query took more than {seconds:g} seconds. Use a simpler one.",
    zh="查询超过了 {seconds:g} 秒。请改用简单一些的查询。",
)
NO_NUMBERS = Phrase(
    en="Column “{name}” does not hold plain numbers, so it cannot be added up as it is.",
    zh="“{name}”列里不是普通的数字，不能直接求和。",
)
NO_DATES = Phrase(
    en="YEAR, QUARTER, MONTH and DAY take a column that holds only dates.",
    zh="YEAR、QUARTER、MONTH 和 DAY 只能用于全是日期的列。",
)
MISFIT = Phrase(
    en="The cell “{cell}” in column “{name}” (the row of “{row}”) is not written like the others, "
    "so its value is unknown, and this result needs it. Correct it in the file, or say that its "
    "row may be left out (WHERE {texts} IS NULL).",
    zh="“{name}”列的单元格“{cell}”（“{row}”所在的行）与其他单元格写法不符，无法确定它的值，"
    "而这个结果需要用到它。请在文件中改正，或说明可以不计这一行（WHERE {texts} IS NULL）。",
)
NO_ROWS = Phrase(en="No row matches the query.", zh="没有符合这条查询的行。")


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
    sql = _with_known_names(_FENCE.sub("", sql.strip()), list(tables.values()))
    read: dict[tuple[str, str], None] = {}
    fault: Exception | None = None

    def authorize(action: int, table: str | None, column: str | None, *where: str | None) -> int:
        if action == sqlite3.SQLITE_READ and table and not table.startswith(("sqlite_", "pragma_")):
            read[table.lower(), column or ""] = None
        elif action not in _ALLOWED or column == "load_extension":
            return sqlite3.SQLITE_DENY
        return sqlite3.SQLITE_OK

    named = [table for table in tables.values() if table.name in sql.lower()]
    copied = sum({table.file: table.stored.size for table in named}.values())
    with budget.copying(copied), closing(_copy_of(named)) as database:
        misfits = _guard_misfits(database, named, sql)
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
            _refuse_misreadings(sql, used)
            rows, count = _fetch(cursor)
        except (sqlite3.Error, ValueError) as error:
            fault = error
        else:
            headings = [column[0] for column in cursor.description or ()]
    if fault:  # explaining it may load other files, which must not hold up other queries
        why = misfits[0] if misfits else _explained(fault, catalog, list(tables.values()), seconds)
        raise ToolError(why) from fault
    if not (own := [table for name, table in tables.items() if any(name == t for t, _ in read)]):
        raise ToolError(READS_NO_TABLE.fill(known=_known(catalog, [])))
    if all(value is None for row in rows for value in row):
        raise ToolError(NO_ROWS)
    plain = {name: column.heading for name, column in used.items() if not column.suffix}
    return Result([plain.get(name, name) for name in headings], rows, count, own, used)


def _date_part(part: Callable[[date], int], value: object) -> int | None:
    """A cell that holds no date fails the query, where a NULL would drop its row unseen."""
    return None if value is None else part(date.fromisoformat(str(value)[:10]))


def _copy_of(tables: Sequence[NamedTable]) -> sqlite3.Connection:
    database = sqlite3.connect(":memory:", isolation_level=None)
    for number, file in enumerate(list(dict.fromkeys(t.file for t in tables))[:_MOST_FILES]):
        own = [table for table in tables if table.file == file]
        database.execute(f"ATTACH ':memory:' AS f{number}")
        database.deserialize(own[0].stored.database, name=f"f{number}")
        for table in (table for table in own if table.table.stored_as != table.name):
            database.execute(
                f'ALTER TABLE f{number}.{table.table.stored_as} RENAME TO "{table.name}"'
            )
    return database


def _guard_misfits(
    database: sqlite3.Connection, tables: Sequence[NamedTable], sql: str
) -> list[Phrase]:
    """Make the query fail when it comes to a cell of unknown value, which a sum would skip.

    The list that is returned then has the reason. Other rows can still be queried.
    """
    reasons: list[Phrase] = []

    def check(name: str, texts: str, row: object, cell: str | None) -> None:
        if is_misfit(cell):
            row = value_text(row)[:40] or "–"
            reasons.append(MISFIT.fill(cell=str(cell)[:40], name=name, row=row, texts=texts))
            raise ValueError(name)

    words = set(re.findall(r"\w+", sql.lower()))
    guarded = ((t, *pair) for t in tables for pair in t.table.misfits.items() if pair[0] in words)
    for number, (named, name, texts) in enumerate(guarded):
        column, first = named.table.columns[name], next(iter(named.table.columns))
        guard, label = f"guard_{number}", texts if first in named.table.misfits else first
        database.create_function(
            guard, 2, partial(check, column.heading, texts), deterministic=True
        )
        database.executescript(
            f'ALTER TABLE "{named.name}" RENAME "{name}" TO "{name} as read";'
            f'ALTER TABLE "{named.name}" ADD "{name}" {affinity(name, column)} '
            f'AS (coalesce("{name} as read", {guard}("{label}", "{texts}")))'
        )
    return reasons


def _with_known_names(sql: str, tables: Sequence[NamedTable]) -> str:
    """Let "Unit Price" stand for unit_price, and a misspelt name fail.

    SQLite takes an unknown name in double quotes for a text, whose sum is 0.
    """
    known = {name for table in tables for name in table.table.columns}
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

    return _TOKEN.sub(mended, sql)


def _refuse_misreadings(sql: str, used: dict[str, Column]) -> None:
    """Under a *, an ambiguous column is only shown as it was typed. SQLite would sum 7:30 as 7."""
    words = set(re.findall(r"\w+", sql.lower()))
    for name, column in used.items():
        if column.ambiguity and name in words:
            raise ToolError(column.ambiguity)
        if column.type != "NUMBER" and name in _SUMMED.findall(sql.lower()):
            raise ToolError(NO_NUMBERS.fill(name=column.heading))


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
        return TOO_SLOW.fill(seconds=seconds)
    if "user-defined function" in why:
        return NO_DATES
    if re.search("not authorized|authorization denied|prohibited|one statement", why):
        return ONLY_SELECT
    return WRONG.fill(
        why=why[:200], known=_known(catalog, [] if "no such table" in why else tables)
    )


def _known(catalog: Catalog, tables: Sequence[NamedTable]) -> Phrase:
    names = [f"{in_sql(t.name)}({', '.join(map(in_sql, t.table.columns))})" for t in tables]
    names = names or list(map(in_sql, catalog.names()))
    return KNOWN.fill(names=", ".join(names)[:600]) if names else NO_TABLES
