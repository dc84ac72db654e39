"""Rows as lines that make sense alone, since a passage or a part may hold just one."""

import re
from bisect import bisect
from collections import Counter
from collections.abc import Iterable, Sequence

Row = dict[int, str]  # the cells that hold something, by column

_LONGEST_LABEL = 80
_MOST_LABEL_CHARACTERS = 5_000_000  # or long names over short cells would multiply a file's size
_YEAR = re.compile(r"(19|20)\d\d")
# An amount, a date or a time, perhaps with a short unit: "¥12", "2027-03-01", "12元", "5 km".
_VALUE = re.compile(r"[\W_]*\d[\d\W]*([a-z]{1,3}|[元块円])?\W*", re.IGNORECASE)


def table_text(table: Iterable[Sequence[str]]) -> str:
    """Cells below a header carry their column's name: "Item: Tea | Price: 3"."""
    cells = ({at: " ".join(c.split()) for at, c in enumerate(row) if c.strip()} for row in table)
    rows = [row for row in cells if row]
    columns = Counter(at for row in rows for at in row)
    start = _header_at(rows, columns)
    if start is None or _label_cost(rows[start], columns) > _MOST_LABEL_CHARACTERS:
        used = sorted(columns)
        return "\n".join(_in_columns(row, used) for row in rows)
    above = [" | ".join(row.values()) for row in rows[: start + 1]]
    return "\n".join(above + [_labelled(row, rows[start]) for row in rows[start + 1 :]])


def _header_at(rows: list[Row], columns: Counter[int]) -> int | None:
    """The first row that spans the table, if it holds names. Shorter rows above are titles."""
    usual = sorted(at for at, count in columns.items() if count > len(rows) / 3)
    for number, row in enumerate(rows[:-1]):
        if len(row) > 1 and all(at in row for at in usual[1:]):  # the corner is often blank
            names = set(row.values())
            return number if len(names) == len(row) and all(map(_is_name, names)) else None
    return None


def _is_name(cell: str) -> bool:
    if len(cell) > _LONGEST_LABEL or cell.endswith((":", "：")):
        return False
    return bool(_YEAR.fullmatch(cell)) or not _VALUE.fullmatch(cell)


def _label_cost(header: Row, columns: Counter[int]) -> int:
    return sum(len(name) * columns[at] for at, name in header.items())


def _labelled(row: Row, header: Row) -> str:
    return " | ".join(f"{header[at]}: {cell}" if at in header else cell for at, cell in row.items())


def _in_columns(row: Row, columns: list[int]) -> str:
    """With no names to go by, a gap keeps its place."""
    return " | ".join(row.get(at, "") for at in columns[: bisect(columns, max(row))]).strip()
