"""An OpenDocument text or spreadsheet, with the looks that its styles give it."""

import io
import re
from collections.abc import Iterator, Mapping
from datetime import datetime
from typing import Any

from lxml import etree

from language.typography import struck
from tools.contract import ToolError
from tools.formats import faults
from tools.formats.cells import Cell, Merge, Sheet, spread
from tools.formats.number_formats import quantity, styled
from tools.formats.office import HEADER, MARKS, comment, office_blocks
from tools.formats.package import attribute, repacked, trees_of

_LONGEST_CHAIN = 20  # styles can be based on each other in a ring
_FIGURE = re.compile(r"[-−(]?\d(?:[\d.,'\s]*\d)?\)?")


def odt_text(package: io.BytesIO) -> str:
    """Return the body, with comments after their paragraphs, then headers and footers."""
    body = _body(trees := trees_of(package))
    margins = trees.get("styles.xml", body).iterfind(".//{*}master-page/*")
    for margin in {"".join(one.itertext()): one for one in margins}.values():
        body.extend(list(margin))
    displays, positions = _settings(trees, "display"), _settings(trees, "text-position")
    for span in body.findall(".//{*}span"):
        if displays.get(style := attribute(span, "style-name")) == "none":
            span.clear(keep_tail=True)
        elif (position := positions.get(style, "0"))[0] != "0":
            mark = MARKS["lowered" if position.startswith(("sub", "-")) else "raised"]
            span.text, span.tail = mark + (span.text or ""), MARKS["plain"] + (span.tail or "")
    for line in body.iterfind(".//{*}table-header-rows//{*}p"):
        line.text = HEADER + (line.text or "")
    for note in body.findall(".//{*}annotation"):
        paragraph = next(note.iterancestors("{*}p", "{*}h"), note)
        words = " ".join("".join(line.itertext()) for line in note.iter("{*}p"))
        end = etree.SubElement(paragraph, paragraph.tag.rpartition("}")[0] + "}line-break")
        end.tail = comment(note.findtext("{*}creator", ""), note.findtext("{*}date", ""), "", words)
        note.clear(keep_tail=True)
    return "\n\n".join(office_blocks(repacked(package, trees), "odt"))


def ods_sheets(package: io.BytesIO, most_cells: int) -> Iterator[Sheet]:
    body = _body(trees := trees_of(package))
    displays, lines = _settings(trees, "display"), _settings(trees, "text-line-through-style")
    crossed = {name for name, line in lines.items() if line != "none"}
    for space in body.iter("{*}s", "{*}tab", "{*}line-break"):
        space.text = " "
    for span in body.findall(".//{*}span"):
        if attribute(span, "style-name") in crossed:
            span.text, span[:] = struck("".join(span.itertext())), []
    for table in body.iterfind("{*}table"):
        if displays.get(attribute(table, "style-name")) == "false":
            yield Sheet(attribute(table, "name"), None)
        else:
            yield _sheet(table, crossed, most_cells)


def _sheet(table: Any, crossed: set[str], most_cells: int) -> Sheet:
    """A sheet ends in one empty cell that is repeated to the edge, so gaps are only counted."""
    grid: list[list[Cell]] = []
    merges: list[Merge] = []
    top, width, hidden = 0, 0, set[int]()
    for row in table.iter("{*}table-row"):
        cells: list[Cell] = []
        left, times = 0, _count(row, "rows-repeated")
        for node in row:
            count = _count(node, "columns-repeated")
            if (cell := _cell(node)) != "":
                if (top + times) * (width := max(width, left + count)) > most_cells:
                    raise ToolError(faults.TOO_MANY_CELLS.fill(limit=most_cells))
                down, across = _count(node, "rows-spanned"), _count(node, "columns-spanned")
                if down + across > 2:
                    merges.append(((top, left), (top + down - 1, left + across - 1)))
                cell = styled(cell, "", attribute(node, "style-name") in crossed)
                cells += [""] * (left - len(cells)) + [cell] * count
            left += count
        if cells:
            grid += [[]] * (top - len(grid)) + [cells] * times
            if attribute(row, "visibility") in ("collapse", "filter"):
                hidden.update(range(top, top + times))
        top += times
    grid = [[*row, *[""] * (width - len(row))] for row in grid]
    spread(grid, merges)
    return Sheet(attribute(table, "name"), grid, hidden)


def _cell(node: Any) -> Cell:
    if node.tag.endswith("covered-table-cell"):
        return ""
    text = "; ".join("".join(line.itertext()) for line in node.iterfind("{*}p"))
    if (kind := attribute(node, "value-type")) == "date":
        return datetime.fromisoformat(attribute(node, "date-value"))
    if kind not in ("float", "percentage", "currency") or (text.isdecimal() and "00" <= text < "1"):
        return text
    value = float(attribute(node, "value"))
    if kind == "percentage":
        return quantity(value, "", "%", 100)
    before, *rest = (side.strip("-−( \xa0") for side in _FIGURE.split(text))
    # The "M" of 2.5 M stands for digits that the value still has, and is no unit.
    is_shortened = sum(map(str.isdecimal, text)) < len(f"{abs(value):.0f}")
    after = "" if is_shortened else "".join(rest)
    after = after or ("" if before else attribute(node, "currency"))
    return quantity(value, before, after) if (before or after) and len(rest) < 2 else value


def _body(trees: Mapping[str, Any]) -> Any:
    with faults.opening():
        return trees["content.xml"].find("{*}body")[0]


def _settings(trees: Mapping[str, Any], key: str) -> dict[str, str]:
    """Return the value of each style that has this setting, or is based on one that has."""
    parts = (trees[name] for name in ("styles.xml", "content.xml") if name in trees)
    styles = {attribute(style, "name"): style for part in parts for style in part.iter("{*}style")}

    def setting(name: str) -> str:
        for _ in range(_LONGEST_CHAIN):
            if name not in styles:
                break
            if value := "".join(attribute(group, key) for group in styles[name]):
                return value
            name = attribute(styles[name], "parent-style-name")
        return ""

    return {name: value for name in styles if (value := setting(name))}


def _count(node: Any, name: str) -> int:
    return int(attribute(node, f"number-{name}") or 1)
