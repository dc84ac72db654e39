"""A model's SQL as text: what it names, and how it is mended to give what a spreadsheet would."""

import re
import sqlite3
from collections.abc import Sequence
from contextlib import closing
from functools import lru_cache

from tools.tables.columns import normal
from tools.tables.loading import StoredTable, column_name

SUMS = ("sum", "avg", "total")
EXACT_DIVISION = "*1.0/"  # SQLite drops the remainder of whole numbers

# A text, a comment, a name in quotes, or a division by anything but a plain number.
_TOKEN = re.compile(
    r"""'(?:[^']|'')*'|--.*|/\*(?s:.*?)\*/|("[^"]*"|`[^`]*`|\[[^\]]*\])|/(?!\s*\d)"""
)
_BEFORE_A_VALUE = re.compile(r"(?:[=<>]|\b(?:LIKE|THEN|ELSE|BETWEEN)|\bIN ?\([^()]*)\s*$", re.I)
_MEASURED = re.compile(
    r"""\b(sum|avg|total|min|max|count)( ?\( ?(?:distinct )?(?:\w+\.)?[`"]?)"""
    r"""(\w+|\*)(?=[`"]? ?\))""",
    re.IGNORECASE,
)
_FACTOR = re.compile(r"([*/] ?(?:\w+\.)?`?|\b(?=\w+`? ?[*/]))(\w+)")
_DECADE = re.compile(r"(\w+)[`)\s]*/\s*10[)\s]*\*\s*10\b")


def words_in(sql: str) -> set[str]:
    return set(re.findall(r"\w+", normal(sql).lower()))


def measures_in(sql: str) -> list[tuple[str, str]]:
    """Return each function that is given just a column, with its name: ("sum", "amount")."""
    calls = ((how.lower(), name.lower()) for how, _, name in _MEASURED.findall(sql))
    return list(dict.fromkeys(calls))


def dividends_in(sql: str) -> set[str]:
    """Return the names that may be divided by a plain number, and are to keep their remainder.

    It takes a column's type to tell qty / 2 from COUNT(*) / 2, the place of a median, which
    must stay whole. So must year / 10 * 10.
    """
    divides = "/" in _TOKEN.sub("", sql)
    return words_in(sql).difference(_DECADE.findall(sql.lower())) if divides else set()


@lru_cache(10_000)
def in_sql(name: str) -> str:
    """Return the name, in quotes if it is a keyword or begins with a digit."""
    with closing(sqlite3.connect(":memory:")) as database:
        try:
            row = database.execute(f"SELECT {name} FROM (SELECT 'it' AS \"{name}\")").fetchone()
        except sqlite3.Error:
            row = None
    return name if row == ("it",) else f'"{name}"'


def mended(sql: str, tables: Sequence[StoredTable]) -> str:
    """Let "Unit Price" stand for unit_price, 7:30 count as 7.5, and a misspelt name fail.

    SQLite takes an unknown name in double quotes for a text, whose sum is 0. It counts 7:30 as 7.
    """
    sql = normal(sql).strip().removeprefix("```sql").removeprefix("```").removesuffix("```")
    columns = [column for table in tables for column in table.columns.values()]
    names = {column.name for column in columns}
    values = {value for column in columns for value in column.hint.split(", ")}
    values |= {str(value) for table in tables for row in table.sample for value in row}
    figures = {
        column.name: further
        for column in columns
        for further in (f"{column.name}_hours", f"{column.name}_number")
        if further in names and column.type != "NUMBER" and not column.ambiguity
    }

    def mend(token: re.Match[str]) -> str:
        if not token[1]:
            return EXACT_DIVISION if token[0] == "/" else token[0]
        name, is_value = token[1][1:-1], _BEFORE_A_VALUE.search(sql[: token.start()][-200:])
        if is_value and name in values:
            return "'" + name.replace("'", "''") + "'"
        if column_name(name) in names:
            return f"`{column_name(name)}`"
        is_text = is_value or not name or name.startswith("%")
        return token[0] if is_text or "`" in name else f"`{name}`"

    def summed(call: re.Match[str]) -> str:
        how, opening, name = call.groups()
        return how + opening + figures.get(name.lower(), name) if how.lower() in SUMS else call[0]

    sql = _MEASURED.sub(summed, _TOKEN.sub(mend, sql))
    return _FACTOR.sub(lambda factor: factor[1] + figures.get(factor[2].lower(), factor[2]), sql)
