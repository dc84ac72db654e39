"""The tables of a workspace: what they are called, and how a model is told of them."""

import math
import re
import sqlite3
from collections.abc import Mapping, Sequence
from contextlib import closing
from functools import lru_cache
from pathlib import PurePosixPath
from typing import Any, NamedTuple

from language.phrase import Phrase
from language.tokens import clip, tokens
from tools.contract import ToolError
from tools.files import kinds
from tools.files.cache import listed
from tools.files.contents import parsed
from tools.files.workspace import Entry, Workspace, suffix_of
from tools.tables.columns import normal
from tools.tables.loading import Choice, Loader, StoredFile, StoredTable, distinct_names, identifier

DESCRIPTION_TOKENS = 1200
_FILES_DESCRIBED = 10
_CELL_TOKENS = 14


class NamedTable(NamedTuple):
    name: str
    entry: Entry
    table: StoredTable
    stored: StoredFile

    @property
    def file(self) -> str:
        return self.entry.name

    @property
    def label(self) -> str:
        return f"{self.file} ({self.name})" if self.table.suffix else self.file


class Catalog:
    """Its methods may parse files, so call them in a thread."""

    def __init__(self, workspace: Workspace, max_bytes: int) -> None:
        self._workspace = workspace
        self._max_bytes = max_bytes
        # What has been settled in this conversation, by a file's name and version.
        self.choices: dict[tuple[str, str], tuple[Choice, ...]] = {}

    def choose(self, named: NamedTable, values: Mapping[Any, str]) -> None:
        """Give these rows their roles and these columns their notations, from now on."""
        place, key = (named.table.sheet.name, named.table.left), (named.file, named.entry.version)
        known = {choice[:3]: choice for choice in self.choices.get(key, ())}
        known |= {(*place, part): Choice(*place, part, value) for part, value in values.items()}
        self.choices[key] = tuple(known.values())

    def named_in(self, sql: str) -> list[NamedTable]:
        """Return the tables of the files that the query may mean. An unreadable one raises."""
        words = words_in(sql)
        return [
            table
            for stem, entry in self._files().items()
            if any(word == stem or word.startswith(f"{stem}_") for word in words)
            for table in self._tables(stem, entry)
        ]

    def names(self) -> list[str]:
        return [table.name for table in self._first()[0]]

    def describe(self, first: Sequence[str] = ()) -> str:
        """Return each table's name, size, columns and first rows. Files in `first` come first."""
        tables, faults, others = self._first(first)
        lines: list[str] = []
        room = DESCRIPTION_TOKENS
        for table in tables:
            if tokens(text := _described(table)) > room and lines:
                others.append(table.name)
            else:
                lines.append(clip(text, room))
                room -= tokens(text)
        lines += [f"Not readable: {fault.en}" for fault in faults]
        more = f"More tables, whose columns SELECT * shows: {clip(', '.join(others), 150)}"
        return "\n".join(lines + [more] * bool(others))

    def _first(self, first: Sequence[str] = ()) -> tuple[list[NamedTable], list[Phrase], list[str]]:
        """Return the tables of the first few files, why some have none, and the other files."""
        files = sorted(self._files().items(), key=lambda pair: pair[1].name not in first)
        tables, faults = [], []
        for stem, entry in files[:_FILES_DESCRIBED]:
            try:
                tables += self._tables(stem, entry)
            except ToolError as error:
                faults.append(error.phrase)
        return tables, faults, [stem for stem, _ in files[_FILES_DESCRIBED:]]

    def _files(self) -> dict[str, Entry]:
        sheets = [e for e in listed(self._workspace) if suffix_of(e.name) in kinds.SHEETS]
        stems = distinct_names(identifier(PurePosixPath(entry.name).stem) for entry in sheets)
        return dict(zip(stems, sheets, strict=True))

    def _tables(self, stem: str, entry: Entry) -> list[NamedTable]:
        loader = Loader(self.choices.get((entry.name, entry.version), ()))
        stored = parsed(loader, self._workspace, entry, self._max_bytes)
        names = distinct_names(f"{stem}_{t.suffix}" if t.suffix else stem for t in stored.tables)
        pairs = zip(names, stored.tables, strict=True)
        return [NamedTable(name, entry, table, stored) for name, table in pairs]


def words_in(sql: str) -> set[str]:
    return set(re.findall(r"\w+", normal(sql).lower()))


def value_text(value: object) -> str:
    """A sum of many floats is off in its last digits, which nobody should be shown."""
    if isinstance(value, float):
        if not math.isfinite(value) or abs(value) < 1:
            return f"{round(value, 9) + 0:.6g}"
        return f"{round(value, min(6, max(2, 12 - int(math.log10(abs(value)))))):.15g}"
    return "" if value is None else " ".join(str(value).split())


def unit_words(unit: str) -> str:
    return "a share, so 0.12 is 12%" if unit == "%" else f"in {unit}"


@lru_cache(10_000)
def in_sql(name: str) -> str:
    """Return the name, in quotes if it is a keyword or begins with a digit."""
    with closing(sqlite3.connect(":memory:")) as database:
        try:
            row = database.execute(f"SELECT {name} FROM (SELECT 'it' AS \"{name}\")").fetchone()
        except sqlite3.Error:
            row = None
    return name if row == ("it",) else f'"{name}"'


def _described(named: NamedTable) -> str:
    table, columns = named.table, []
    for name, column in table.columns.items():
        remarks = [table.hints[name], column.unit and unit_words(column.unit)]
        if column.ambiguity:
            remarks.append(f"ambiguous: use a {name}_… column only if the user says which")
        if name in table.misfits:
            remarks.append(f"has mistyped cells: see {table.misfits[name]}")
        about = "; ".join(filter(None, remarks))
        columns.append(f"{in_sql(name)} {column.type}" + f" ({about})" * bool(about))
    source = ", ".join(
        filter(None, [named.file, table.suffix and table.sheet.name, clip(table.title, 30)])
    )
    rows = [" | ".join(clip(value_text(v), _CELL_TOKENS) for v in row) for row in table.sample]
    totals = [table.lines.get(n, "") for n, role in table.roles.items() if role == "total"]
    if totals:
        rows.append(f"Left out, for read_file only: {clip('; '.join(totals[-4:]), 60)}")
    return "\n".join(
        [f"{in_sql(named.name)} ({source}; {table.rows} rows): {', '.join(columns)}", *rows]
    )
