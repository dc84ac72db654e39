"""Finds the tables in a grid of cells, and their headers, by gaps and changes of kind."""

from array import array
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import groupby, pairwise
from typing import Literal

from tools.formats.cells import Cell, Grid, Kind, Row, kind_of, shown

SAMPLE = 40  # rows that tell what a column holds
_MOST_HEADER_ROWS = 3
_LONGEST_PREAMBLE = 12  # rows such as "Account, 123" above a table
_LOOKED_THROUGH = 1000  # rows in which a table may begin with no gap before it

Role = Literal["record", "header", "total", "note"]
Marks = Mapping[tuple[int, int], str]  # known roles, by a table's first column and a row's number


@dataclass
class Table:
    """Rows are numbered as in the grid."""

    left: int  # its first column
    above: dict[int, str]  # titles
    header: list[str] | None
    header_rows: Sequence[int]
    is_sure: bool  # of whether its first row is a header
    rows: list[Row]  # all of one width
    numbers: Sequence[int]
    below: dict[int, str]  # notes


def tables_in(grid: Grid, marks: Marks | None = None) -> list[Table]:
    width = max(widths := set(map(len, grid)), default=0)
    rows = grid if len(widths) == 1 else [(*row, *[""] * (width - len(row))) for row in grid]
    numbers: Sequence[int] = range(len(rows))
    if not all(map(any, rows)):
        numbers = array("l", (n for n in numbers if any(rows[n]) or _filled(rows[n])))
    tables: list[Table] = []
    for table in _split(rows, numbers, 0, marks or {}) if numbers else ():
        if tables and _is_preamble(first := tables[-1], table):
            lines = zip(first.numbers, map(line_of, first.rows), strict=True)
            heading = {number: line_of(first.header or []) for number in first.header_rows[:1]}
            table.above = first.above | heading | dict(lines) | table.above
            tables.pop()
        tables.append(table)
    return tables


def line_of(row: Row) -> str:
    return " | ".join(filter(None, map(shown, row)))


def column_kinds(rows: Sequence[Row]) -> list[Kind | None]:
    """Return what most cells of each column are, or None where they are mixed."""
    kinds: list[Kind | None] = []
    for column in zip(*rows[:SAMPLE], strict=True):
        seen = Counter(kind for kind in map(kind_of, column) if kind != "empty")
        seen["number"] += seen.pop("year", 0) if seen["number"] else 0
        kind, count = seen.most_common(1)[0]
        kinds.append("empty" if not count else kind if count > 0.6 * seen.total() else None)
    return kinds


def is_value(kind: Kind | None) -> bool:
    return kind in ("number", "year", "date")


def _split(rows: Grid, numbers: Sequence[int], left: int, marks: Marks) -> Iterator[Table]:
    """Cut across and down in turn, until each part is one table."""
    if len(spans := _side_by_side(rows, numbers)) > 1:
        for start, end in spans:
            side = [row[start:end] for row in rows[: numbers[-1] + 1]]
            yield from _split(side, [n for n in numbers if _filled(side[n])], left + start, marks)
    elif cuts := list(_stacked(rows, numbers, left, marks)):
        for start, end in pairwise([0, *cuts, len(numbers)]):
            yield from _split(rows, numbers[start:end], left, marks)
    else:
        yield _table(rows, numbers, left, marks)


def _side_by_side(rows: Grid, numbers: Sequence[int]) -> list[tuple[int, int]]:
    """Cut at empty columns, unless they only space out one table's figures."""
    width = len(rows[0])
    is_used = [any(rows[n][at] != "" for n in numbers) for at in range(width)]
    spans = [list(g) for used, g in groupby(range(width), is_used.__getitem__) if used]
    starts, heights = [0], []
    for start, *rest in spans if len(spans) > 1 else ():
        cells = ((n, rows[n][start : start + len(rest) + 1]) for n in numbers)
        side = {n: row for n, row in cells if _filled(row) > 1}
        if len(body := list(side.values())) > 1:
            heights.append((min(side), max(side)))
            kinds = column_kinds(body[1:])
            is_whole = kinds[0] in ("name", "date") and any(map(is_value, kinds[1:]))
            if heights[1:] and (is_whole or (heights[-1] != heights[-2] and _names_only(body[0]))):
                starts.append(start)
    return list(pairwise([*starts, width]))


def _stacked(rows: Grid, numbers: Sequence[int], left: int, marks: Marks) -> Iterator[int]:
    """Yield where in `numbers` each further table begins, with the titles that stand over it."""
    start, spare = 0, len(rows[0]) - 1
    if not marks and all(map(all, rows[numbers[0] + _LOOKED_THROUGH : numbers[-1]])):
        numbers = numbers[: _LOOKED_THROUGH + SAMPLE]  # the rest has no gap
    full = [at for at, number in enumerate(numbers) if rows[number].count("") < spare]
    for count, (before, at) in enumerate(pairwise(full)):
        gap = numbers[at] - numbers[before] - 1
        if not (gap or marks) and at > _LOOKED_THROUGH:
            continue
        row, mark = rows[numbers[at]], marks.get((left, numbers[at]))
        if mark != "header" and (mark or not ((gap or at <= _LOOKED_THROUGH) and _names_only(row))):
            continue
        earlier = [*full[start : min(count, start + SAMPLE)], before]
        above = [rows[numbers[n]] for n in earlier]
        below = [rows[number] for number in numbers[at + 1 : at + SAMPLE]]
        is_header = mark or (below and _is_new(row, above, below, gap, at - before > 1))
        if is_header and (gap or not _names_only(rows[numbers[before]]) or len(above) > 2):
            gaps = (n for n in range(before + 1, at + 1) if numbers[n] - numbers[n - 1] > 1)
            yield next(gaps, before + 1)
            start = count + 1


def _is_new(row: Row, above: list[Row], below: list[Row], gap: int, is_titled: bool) -> bool:
    """Whether a row of names heads a new table, and is no record such as "Cy, TBD, pending"."""
    if row in above and not is_titled:
        return False
    named, old = _named_values(row, below[0]), _named_values(row, above[-1])
    is_wider = _extent(row) > max(map(_extent, above))
    if not gap:
        is_other = named > 1 and column_kinds(above[1:]) != column_kinds(below)
        return bool(named and old) and (is_wider or is_other)
    is_other = max(map(_extent, below)) == _extent(row) != max(map(_extent, above))
    is_apart = gap > 1 and not any(map(is_value, column_kinds(above))) and not _recurs(row, above)
    return bool(named or _counts_up(row) or is_other or is_apart)


def _table(grid: Grid, numbers: Sequence[int], left: int, marks: Marks) -> Table:
    sample = [grid[number] for number in numbers[:SAMPLE]]
    counts = Counter(at for row in sample for at, cell in enumerate(row) if cell != "")
    usual = sum(count > len(sample) / 3 for count in counts.values())
    fewest = max(min(2, usual), usual * 0.6)
    roles = [marks.get((left, number)) for number in numbers[:SAMPLE]]
    spanning = (
        at
        for at, (row, role) in enumerate(zip(sample, roles, strict=True))
        if (role in ("header", "record") if role else _filled(row) >= fewest)
    )
    first = last = next(spanning, 0)
    if not roles[first] and len(head := sample[first:][:3]) == 3 and _is_title(*head):
        first = last = first + 1
    while last - first + 1 < _MOST_HEADER_ROWS and last + 2 < len(sample):
        if not (role == "header" if (role := roles[last + 1]) else _goes_on(*sample[last:][:3])):
            break
        last += 1
    is_header, is_sure = _is_header(sample[last], sample[last + 1 :])
    if roles[first] or last > first:
        is_header, is_sure = roles[first] in ("header", None), True
    while is_header and first and last - first < 2 and _groups(sample[first - 1], sample[first]):
        first -= 1
    if not is_header:
        first = next((at for at in range(first) if _filled(sample[at]) > 1), first)
    start, end = last + 1 if is_header else first, len(numbers)
    # Lone words after a gap are notes. Right under the rows, they may be rows.
    for at in range(end - 1, start, -1) if usual > 1 else ():
        if _filled(row := grid[numbers[at]]) > 1 or not _names_only(row):
            break
        end = at if numbers[at] - numbers[at - 1] > 1 else end
    body = numbers[start:end]
    rows = list(map(grid.__getitem__, body))
    if is_header and sample[last] in rows:  # as on every page of a printout
        body = [number for number in body if grid[number] not in sample[first:start]]
        rows = list(map(grid.__getitem__, body))
    names = _names(sample[first:start]) if is_header else [""] * len(grid[0])
    named = {at for row in sample[first:start] for at, cell in enumerate(row) if cell != ""}
    used = [at for at in range(len(names)) if at in named or any(row[at] != "" for row in rows)]
    if len(used) < len(names):
        rows = [[row[at] for at in used] for row in rows]
    above, below = ({n: line_of(grid[n]) for n in own} for own in (numbers[:first], numbers[end:]))
    header = [names[at] for at in used] if is_header else None
    return Table(left, above, header, numbers[first:start], is_sure, rows, body, below)


def _is_header(row: Row, body: Sequence[Row]) -> tuple[bool, bool]:
    """Return whether the row names the columns, and whether its looks leave no doubt of that."""
    if not body:
        return _names_only(row), True
    pairs = list(zip(map(kind_of, row), column_kinds(body), strict=True))
    named = sum(
        kind_of(cell) == "name"
        and (
            below not in ("name", "empty")
            or (not _has_digits(cell) and all(map(_has_digits, column[:3])))
        )
        for cell, (_, below), column in zip(row, pairs, zip(*body, strict=True), strict=True)
    )
    values = [(own, below) for own, below in pairs if is_value(own)]
    if not values:
        has_groups = any(len(set(own)) <= len(own) / 2 for own in zip(*body, strict=True))
        is_record = _recurs(row, body) and not named
        return not is_record, bool(named) or (has_groups and not is_record)
    are_days = len(values) > 1 and all(own == "date" != below for own, below in values)
    if are_days or (_counts_up(row) and not any(map(_counts_up, body))):
        return True, True
    if all(own == "year" != below for own, below in values):
        return bool(named) or len(values) > 1 or len(row) < 3, bool(named)
    figures = [int(text) for text in map(shown, row) if text.isdecimal() and len(text) < 10]
    may_be_sizes = len(figures) == len(values) > 1 and figures == sorted(set(figures))
    return named > len(values), not (named or may_be_sizes)


def _counts_up(row: Row) -> bool:
    """Whether the row's figures are years in a row, or days: 1, 2, 3, 4."""
    figures = [int(text) for text in map(shown, row) if text.isdecimal() and len(text) < 5]
    steps = {b - a for a, b in pairwise(figures)}
    return steps in ({1}, {-1}) and (len(figures) > 3 or kind_of(figures[0]) == "year")


def _is_title(row: Row, lower: Row, following: Row) -> bool:
    is_header = _names_only(lower) and _named_values(lower, following)
    return bool(is_header) and _filled(lower) > _filled(row)


def _goes_on(upper: Row, lower: Row, following: Row) -> bool:
    """Whether the lower row belongs to the header too: it divides a name, or gives units."""
    if not (_names_only(upper) and _names_only(lower) and _named_values(lower, following)):
        return False
    return lower[0] == "" or _groups(upper, lower)


def _groups(upper: Row, lower: Row) -> bool:
    """Whether the cells of the upper row each stand over several of the lower one."""
    used = [(a, b) for a, b in zip(upper, lower, strict=True) if a != "" or b != ""]
    top, names = zip(*used, strict=True)
    if "number" in map(kind_of, top):
        return False
    if any(a == b != "" for a, b in pairwise(top)):  # merged cells
        return len(set(top)) > 1
    repeats = len(set(names)) < len(names)
    if _filled(top) == 1:
        return top[0] == top[-1] == "" and repeats
    return "" in top[1:] and (repeats or "" in names or top[0] == "")


def _names(levels: Sequence[Row]) -> list[str]:
    """A group's name stands once, over the first of its columns."""
    texts = [[*map(shown, row)] for row in levels]
    for upper, lower in reversed(list(pairwise(texts))):
        for at in range(1, len(upper)):
            upper[at] = upper[at] or upper[at - 1] * bool(lower[at])
    return [" ".join(filter(None, dict.fromkeys(parts))) for parts in zip(*texts, strict=True)]


def _is_preamble(table: Table, following: Table) -> bool:
    if not (table.rows and following.rows and following.header) or table.left != following.left:
        return False
    is_small = len(table.rows) <= _LONGEST_PREAMBLE and len(table.rows[0]) <= 2
    is_real = table.header and len(table.rows) > 1 and is_value(column_kinds(table.rows)[-1])
    is_narrower = len(table.rows[0]) < len(following.header)
    return (is_small and is_narrower and not is_real) or (not table.header and len(table.rows) == 1)


def _names_only(row: Row) -> bool:
    has_values = any(kind_of(cell) in ("number", "date") for cell in reversed(row))
    return not has_values and "name" in map(kind_of, row)


def _named_values(names: Row, row: Row) -> int:
    """Return how many values of the row have a name at their place."""
    pairs = zip(names, row, strict=True)
    return sum(kind_of(name) == "name" and is_value(kind_of(cell)) for name, cell in pairs)


def _recurs(row: Row, others: Sequence[Row]) -> bool:
    return any(a == b != "" for other in others for a, b in zip(row, other, strict=True))


def _has_digits(cell: Cell) -> bool:
    return any(map(str.isdecimal, shown(cell)))


def _filled(row: Row) -> int:
    return len(row) - row.count("")


def _extent(row: Row) -> int:
    return max((at + 1 for at, cell in enumerate(row) if cell != ""), default=0)
