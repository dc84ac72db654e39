"""The tables of a workspace: what they are called, and how a model is told of them."""

import math
from collections.abc import Mapping, Sequence
from pathlib import PurePosixPath
from typing import Any, NamedTuple

from language.phrase import Phrase
from language.tokens import clip, tokens
from tools.contract import ToolError
from tools.files import kinds
from tools.files.cache import listed
from tools.files.contents import parsed
from tools.files.workspace import Entry, Workspace, suffix_of
from tools.tables.loading import Choice, Loader, StoredFile, StoredTable, distinct_names, identifier
from tools.tables.sql import in_sql, words_in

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
        words, files = words_in(sql), self._files()
        meant = (s for s in files if any(word == s or word.startswith(f"{s}_") for word in words))
        return [table for stem in meant for table in self._tables(files, stem)]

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
        files = self._files()
        stems = sorted(files, key=lambda stem: files[stem].name not in first)
        tables, faults = [], []
        for stem in stems[:_FILES_DESCRIBED]:
            try:
                tables += self._tables(files, stem)
            except ToolError as error:
                faults.append(error.phrase)
        return tables, faults, stems[_FILES_DESCRIBED:]

    def _files(self) -> dict[str, Entry]:
        sheets = [e for e in listed(self._workspace) if suffix_of(e.name) in kinds.SHEETS]
        stems = distinct_names(identifier(PurePosixPath(entry.name).stem) for entry in sheets)
        return dict(zip(stems, sheets, strict=True))

    def _tables(self, files: Mapping[str, Entry], stem: str) -> list[NamedTable]:
        entry = files[stem]
        loader = Loader(self.choices.get((entry.name, entry.version), ()))
        stored = parsed(loader, self._workspace, entry, self._max_bytes)
        # A workbook's sheet gives way to a file of the same name, such as sales_2026.csv.
        taken = [other for other in files if other != stem]
        wanted = (f"{stem}_{table.suffix}" if table.suffix else stem for table in stored.tables)
        pairs = zip(distinct_names([*taken, *wanted])[len(taken) :], stored.tables, strict=True)
        return [NamedTable(name, entry, table, stored) for name, table in pairs]


def value_text(value: object) -> str:
    """A sum of many floats is off in its last digits, which nobody should be shown."""
    if isinstance(value, float):
        if not math.isfinite(value) or abs(value) < 1:
            return f"{round(value, 9) + 0:.6g}"
        return f"{round(value, min(6, max(2, 12 - int(math.log10(abs(value)))))):.15g}"
    return "" if value is None else " ".join(str(value).split())


def unit_words(unit: str) -> str:
    return "a share, so 0.12 is 12%" if unit == "%" else f"in {unit}"


def _described(named: NamedTable) -> str:
    table, columns = named.table, []
    for name, column in table.columns.items():
        remarks = [column.hint, column.unit and unit_words(column.unit)]
        if column.ambiguity:
            remarks.append(f"ambiguous: use a {name}_… column only if the user says which")
        if column.misfits:
            remarks.append(f"has mistyped cells: see {column.misfits}")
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
