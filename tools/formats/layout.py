"""Finds the tables in a grid of cells as a person would: by gaps, titles and changes of kind."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import groupby, pairwise, takewhile
from operator import itemgetter

from tools.formats.cells import Grid, Row, columns_of, kind_of, shown, texts_in
from tools.formats.headers import SAMPLE, column_kinds, find_header, is_value, names_only

_LONGEST_PREAMBLE = 12  # rows such as "Account, 123" above a table
_LOOKED_THROUGH = 1000  # rows in which a table may begin with no gap before it
_UNTIDY = re.compile(r"[^\S ]| [ \0]|\0 ")
_NOTE = re.compile(r"[*†]|# |(?:notes?|sources?)\b|(?:备?注|说明|(?:数据)?来源|制表人?)[:：]", re.I)


@dataclass(frozen=True)
class Table:
    above: list[str]  # titles
    header: list[str] | None
    rows: list[Row]  # all of one width
    below: list[str]  # notes


def tables_in(grid: Grid, has_header: bool = False) -> list[Table]:
    """`has_header` says that the format itself marks the first row as one."""
    blocks = [
        part
        for block in _stacked(_tidied(grid))
        for side in _side_by_side(block)
        for part in ([block] if side is block else _stacked(side))
    ]
    tables: list[Table] = []
    for block in blocks:
        table = _table(block, has_header and not tables)
        if tables and _is_preamble(first := tables[-1], table):
            lines = map(line_of, [first.header or [], *first.rows])
            table = replace(table, above=[*first.above, *filter(None, lines), *table.above])
            tables.pop()
        tables.append(table)
    return tables


def line_of(row: Row) -> str:
    return " | ".join(shown(cell) for cell in row if cell != "")


def _tidied(grid: Grid) -> list[Row]:
    """Return rows of one width, without stray spaces or an empty row after every other."""
    width = max(map(len, grid), default=0)
    rows: list[Row] = [
        tuple(row) if len(row) == width else (*row, *[""] * (width - len(row))) for row in grid
    ]
    for at in range(width):
        column = list(map(itemgetter(at), rows))
        if _UNTIDY.search("\0".join(["", *texts_in(column), ""])):
            for number, cell in enumerate(column):
                if type(cell) is str and (tidy := " ".join(cell.split())) != cell:
                    rows[number] = (*rows[number][:at], tidy, *rows[number][at + 1 :])
    if all(not _filled(row) for row in rows[1::2]):
        return rows[::2]
    return rows


def _filled(row: Row) -> int:
    return len(row) - row.count("")


def _stacked(rows: Sequence[Row]) -> list[list[Row]]:
    """Cut where a table begins below another. A block keeps its empty rows."""
    blocks: list[list[Row]] = []
    loose: list[Row] = []  # empty rows and lone cells, which go with whatever comes next
    for is_loose, group in groupby(rows, key=lambda row: row.count("") >= len(row) - 1):
        if is_loose:
            loose = list(group)
            continue
        for chunk in _at_new_headers(list(group)):
            if blocks and not _begins_a_table(blocks[-1], loose, chunk):
                blocks[-1] += loose + chunk
            else:
                notes = list(takewhile(_is_note, loose)) if blocks else []
                blocks[-1:] = [
                    *(block + notes for block in blocks[-1:]),
                    loose[len(notes) :] + chunk,
                ]
            loose = []
    if blocks:
        blocks[-1] += loose
    return blocks or ([loose] if any(map(_filled, loose)) else [])


def _at_new_headers(rows: list[Row]) -> Iterator[list[Row]]:
    """Cut before a row of names that stands among values, where what follows it is of another
    shape. Otherwise it is only a row such as "Cy, TBD, pending"."""
    cuts = [
        at
        for at in range(2, min(len(rows) - 1, _LOOKED_THROUGH))
        if _named_values(rows[at], rows[at + 1]) and names_only(rows[at])
        if _named_values(rows[at], rows[at - 1]) and len(set(rows[at]) - {""}) == _filled(rows[at])
        if _extent(rows[at]) > _extent(rows[0])
        or column_kinds(rows[1:at][:SAMPLE]) != column_kinds(rows[at + 1 : at + SAMPLE])
        if _named_values(rows[at], rows[at + 1]) > 1 or _extent(rows[at]) > _extent(rows[0])
    ]
    return (rows[start:end] for start, end in pairwise([0, *cuts, len(rows)]))


def _begins_a_table(block: Sequence[Row], between: Sequence[Row], rows: Sequence[Row]) -> bool:
    first, opening = rows[0], block[:SAMPLE]
    is_titled = any(map(_filled, between))
    if len(rows) < 2 or not names_only(first) or (first in opening and not is_titled):
        return False
    if _named_values(first, block[-1]):
        return True
    extent = max(map(_extent, rows[:SAMPLE]))
    if extent == _extent(first) != max(map(_extent, opening)):
        return True
    repeats = any(a == b != "" for row in opening[1:] for a, b in zip(row, first, strict=True))
    has_values = any(map(is_value, column_kinds(opening)))
    is_headed = bool(_named_values(first, rows[1]))
    return (is_titled or len(between) > 1) and (
        is_headed or not (repeats or has_values or is_titled)
    )


def _named_values(names: Row, row: Row) -> int:
    """Return how many values of the row have a name at their place."""
    pairs = zip(names, row, strict=True)
    return sum(is_value(kind_of(cell)) and kind_of(name) == "name" for name, cell in pairs)


def _extent(row: Row) -> int:
    return max((at + 1 for at, cell in enumerate(row) if cell != ""), default=0)


def _side_by_side(block: list[Row]) -> list[list[Row]]:
    """Cut at empty columns, unless they only space out one table's figures."""
    if all(any(row[at] != "" for row in block) for at in range(len(block[0]))):
        return [block]
    is_used = [column.count("") < len(column) for column in columns_of(block)]
    spans = [list(g) for used, g in groupby(range(len(is_used)), key=is_used.__getitem__) if used]
    if len(spans) < 2 or min(map(len, spans)) < 2:
        return [block]
    sides: list[list[Row]] = [[row[span[0] : span[-1] + 1] for row in block] for span in spans]
    bodies = [[row for row in side if _filled(row) > 1] for side in sides]
    kinds = [column_kinds(body[1:]) for body in bodies]
    are_whole = all(own[:1] == ["name"] and any(map(is_value, own)) for own in kinds)
    differ = len(set(map(len, bodies))) > 1 and all(b and names_only(b[0]) for b in bodies)
    has_labels = all(own[:1] in (["name"], ["date"]) for own in kinds)
    return sides if are_whole or (differ and has_labels) else [block]


def _table(block: Sequence[Row], has_header: bool) -> Table:
    end = len(block)
    while end and _filled(block[end - 1]) < 2:
        end -= 1
    # Lone cells right under the rows are rows too, unless they read as notes.
    end += len([*takewhile(lambda row: _filled(row) and not _is_note(row), block[end:])])
    if not any(_filled(row) > 1 for row in block):
        end = len(block)
    rows = [row for row in block[:end] if row.count("") < len(row)]
    above, header, start = find_header(rows, has_header)
    body = rows[start:]
    if header and body.count(repeated := rows[start - 1]):  # as on every page of a printout
        body = [row for row in body if row != repeated]
    width = range(len(block[0]))
    used = [at for at in width if (header and header[at]) or any(row[at] != "" for row in body)]
    if len(used) < len(width):
        body = [[row[at] for at in used] for row in body]
        header = header and [header[at] for at in used]
    below = [line_of(row) for row in block[end:] if _filled(row)]
    return Table([line_of(row) for row in above], header, body, below)


def _is_note(row: Row) -> bool:
    return bool(_NOTE.match(line_of(row)))


def _is_preamble(table: Table, following: Table) -> bool:
    if not (table.rows and following.rows and following.header) or table.below:
        return False
    is_small = len(table.rows) <= _LONGEST_PREAMBLE and len(table.rows[0]) <= 2
    is_real = table.header and len(table.rows) > 1 and is_value(column_kinds(table.rows)[-1])
    is_narrower = len(table.rows[0]) < len(following.header)
    return (is_small and is_narrower and not is_real) or (not table.header and len(table.rows) == 1)
