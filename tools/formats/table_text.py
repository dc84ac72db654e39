"""Tables as lines that make sense alone, since a passage or a part may hold just one."""

from collections.abc import Iterator
from typing import NamedTuple

from tools.formats.cells import Grid, Row, shown
from tools.formats.headers import SAMPLE, column_kinds, is_value, may_be_a_form
from tools.formats.layout import Table, tables_in

_SHORT = 12  # rows that can be read against a header above them
_MOST_LABEL_CHARACTERS = 10_000_000  # or long names over short cells would multiply a file's size
_LONGEST_LABELS = 1000


class Line(NamedTuple):
    text: str
    is_row: bool = False


def table_text(grid: Grid, has_header: bool = False) -> str:
    tables = tables_in(grid, has_header)
    return "\n".join(line.text for t in tables for line in table_lines(t, has_header))


def table_lines(table: Table, has_header: bool = False) -> Iterator[Line]:
    """Where the header is sure, each cell carries its column's name: "Item: Tea | Price: 3"."""
    yield from map(Line, table.above)
    if names := table.header:
        is_labelled = _are_cheap(names, table) and (has_header or _is_sure(names, table))
        yield Line(" | ".join(filter(None, names)) if is_labelled else _in_columns(names))
        labels = [name and f"{name}: " for name in names]
        if is_labelled:
            for row in table.rows:
                cells = zip(labels, row, strict=True)
                yield Line(" | ".join([a + shown(b) for a, b in cells if b != ""]), True)
    if not (names and is_labelled):
        yield from (Line(_in_columns(row), True) for row in table.rows)
    yield from map(Line, table.below)


def _is_sure(names: list[str], table: Table) -> bool:
    """The table may be a form, whose first row names nothing."""
    has_values = any(map(is_value, column_kinds(table.rows)))
    is_long = len(table.rows) > _SHORT
    clues = has_values + is_long + (not may_be_a_form([names, *table.rows[:SAMPLE]]))
    return len(names) > 1 and clues > 1


def _are_cheap(names: list[str], table: Table) -> bool:
    size = sum(map(len, names))
    return size <= _LONGEST_LABELS and size * len(table.rows) <= _MOST_LABEL_CHARACTERS


def _in_columns(row: Row) -> str:
    """With no names to go by, a gap keeps its place."""
    return " | ".join(map(shown, row)).rstrip(" |").strip()
