"""Tables as lines that make sense alone, since a passage or a part may hold just one."""

from collections.abc import Iterator

from tools.formats.cells import Grid, Row, kind_of, shown
from tools.formats.layout import SAMPLE, Table, column_kinds, is_value, tables_in

_SHORT = 12  # rows that can be read against a header above them
_MOST_LABEL_CHARACTERS = 10_000_000  # or long names over short cells would multiply a file's size
_LONGEST_LABELS = 1000


def table_text(grid: Grid, has_header: bool = False) -> str:
    """`has_header` says that the format itself marks the first row as one."""
    tables = tables_in(grid, {(0, 0): "header"} if has_header and len(grid) > 1 else {})
    return "\n".join(line for table in tables for line, _ in table_lines(table, has_header))


def table_lines(table: Table, has_header: bool = False) -> Iterator[tuple[str, bool]]:
    """Yield each line, and whether it is a row.

    Where the header is sure, each cell carries its column's name: "Item: Tea | Price: 3".
    """
    yield from ((line, False) for line in table.above.values())
    if (names := table.header) and _labels_help(names, table, has_header):
        yield " | ".join(filter(None, names)), False
        labels = [name and f"{name.rstrip(':：')}: " for name in names]
        for row in table.rows:
            cells = zip(labels, map(shown, row), strict=True)
            yield " | ".join([label + text for label, text in cells if text]), True
    else:
        yield from [(_in_columns(names), False)] if names else []
        yield from ((_in_columns(row), True) for row in table.rows)
    yield from ((line, False) for line in table.below.values())


def _labels_help(names: list[str], table: Table, has_header: bool) -> bool:
    """The table may be a form: every other column has labels, each with its value to the right."""
    size = sum(map(len, names))
    if size > _LONGEST_LABELS or size * len(table.rows) > _MOST_LABEL_CHARACTERS:
        return False
    labels = [cell for row in [names, *table.rows[:SAMPLE]] for cell in row[::2] if cell != ""]
    is_form = len(names) % 2 == 0 and len(set(labels)) == len(labels)
    is_form &= set(map(kind_of, labels)) == {"name"}
    clues = (
        any(map(is_value, column_kinds(table.rows))) + (len(table.rows) > _SHORT) + (not is_form)
    )
    return has_header or (len(names) > 1 and clues > 1)


def _in_columns(row: Row) -> str:
    """With no names to go by, a gap keeps its place."""
    return " | ".join(map(shown, row)).rstrip(" |").strip()
