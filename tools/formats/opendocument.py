"""OpenDocument text and sheets."""

import io
import re
import zipfile
from collections.abc import Iterator
from datetime import datetime
from typing import Any

import odfdo

from tools.contract import ToolError
from tools.formats import faults
from tools.formats.cells import Cell, Grid, Merge, Quantity, spread
from tools.formats.numerals import numeral
from tools.formats.runs import Look, TextRun, joined, marked
from tools.formats.table_text import table_text

_UNSEEN = ("annotation", "tracked-changes", "desc", "title", "binary-data", "note-citation")
_SIGNS = {"tab": "\t", "line-break": "\n", "s": " "}
_LONGEST_CHAIN = 20  # styles can be based on each other in a ring
_DIGITS = re.compile(r"[-−(]?\d(?:[\d.,'\s]*\d)?\)?")


class OpenDocument:
    """odfdo opens the package and finds its styles. Its own text drops numbers and looks."""

    def __init__(self, package: io.BytesIO, most_cells: int) -> None:
        with faults.opening():
            if b"encryption-data" in zipfile.ZipFile(package).read("META-INF/manifest.xml"):
                raise ToolError(faults.LOCKED)
            document = odfdo.Document(package)
            self._body = document.body._xml_element
            self._pages = document.styles.root._xml_element
        styles = (style._xml_element for style in document.get_styles())
        self._styles = {_get(style, "name") or _tag(style): style for style in styles}
        self._most_cells = most_cells
        self._counts: dict[str, list[int]] = {}  # by the name of a list's style
        self._after: list[str] = []  # notes and frames, which would break into a sentence

    def text(self) -> str:
        margins = self._pages.iter("{*}header", "{*}footer")
        around = dict.fromkeys(block for margin in margins for block in self._blocks(margin))
        return "\n\n".join(filter(None, [*self._blocks(self._body), *around]))

    def grids(self) -> dict[str, Grid]:
        """Return the visible sheets, by name."""
        sheets = self._body.iterfind("{*}table")
        visible = (sheet for sheet in sheets if self._setting(sheet, "display") != "false")
        return {_get(sheet, "name"): self._grid(sheet, is_sheet=True) for sheet in visible}

    def _blocks(self, parent: Any, list_style: str = "", depth: int = 0) -> Iterator[str]:
        for node in parent:
            match _tag(node):
                case "p" | "h" as tag:
                    outer, self._after = self._after, []
                    text = joined(self._runs(node, "plain")).strip()
                    if tag == "h" and text:
                        level = min(int(_get(node, "outline-level") or 1), 6)
                        number = "" if depth else self._label("Outline", level).removeprefix("- ")
                        text = f"{'#' * level} {number}{text}"
                    own, self._after = self._after, outer
                    yield "\n".join(filter(None, [text, *own]))
                case "list":
                    yield from self._list(node, _get(node, "style-name") or list_style, depth + 1)
                case "table":
                    has_header = node.find("{*}table-header-rows") is not None
                    yield table_text(self._grid(node, is_sheet=False), has_header)
                case tag if tag not in _UNSEEN:
                    yield from self._blocks(node, list_style, depth)

    def _list(self, node: Any, style: str, depth: int) -> Iterator[str]:
        goes_on = _get(node, "continue-numbering") == "true" or _get(node, "continue-list")
        if depth == 1 and not goes_on:
            self._counts.pop(style, None)
        for item in node:
            has_text = _tag(item) == "list-item" and len(item) and _tag(item[0]) != "list"
            label = self._label(style, depth, _get(item, "start-value")) if has_text else ""
            for block in self._blocks(item, style, depth):
                yield label + block
                label = ""

    def _label(self, style: str, depth: int, start: str = "") -> str:
        rules = {int(_get(rule, "level") or 0): rule for rule in self._styles.get(style, ())}
        if depth not in rules or not _get(rule := rules[depth], "num-format"):
            return "- "
        counts = self._counts.setdefault(style, [])
        counts[:] = [*counts, *[0] * depth][:depth]
        first = int(_get(rule, "start-value") or 1)
        counts[-1] = int(start) if start else counts[-1] + 1 if counts[-1] else first
        levels = range(max(0, depth - int(_get(rule, "display-levels") or 1)), depth)
        kinds = {at: _get(rules.get(at + 1, rule), "num-format")[:1] for at in levels}
        numbers = ".".join(numeral(counts[at] or 1, kinds[at]) for at in levels)
        return f"{_get(rule, 'num-prefix')}{numbers}{_get(rule, 'num-suffix')} "

    def _runs(self, node: Any, look: Look) -> Iterator[TextRun]:
        position = self._setting(node, "text-position")
        if self._setting(node, "text-line-through-style") not in ("", "none"):
            look = "struck"
        elif position and not position.startswith("0"):
            look = "lowered" if position.startswith(("sub", "-")) else "raised"
        yield TextRun(node.text or "", look)
        for child in node:
            if (tag := _tag(child)) == "note":
                name = f"note {child.findtext('{*}note-citation')}"
                text = " ".join(self._blocks(child))
                self._after.append(f"{name.capitalize()}: {text}")
                yield TextRun(f" ({name})")
            elif tag in ("frame", "custom-shape"):
                blocks = list(self._blocks(child))
                self._after += blocks
            elif tag in _SIGNS:
                yield TextRun(_SIGNS[tag], look)
            elif tag not in _UNSEEN:
                yield from self._runs(child, look)
            yield TextRun(child.tail or "", look)

    def _setting(self, node: Any, name: str) -> str:
        """Return the value in the node's style, or else in the nearest one that it is based on."""
        style = self._styles.get(_get(node, "style-name"))
        for _ in range(_LONGEST_CHAIN):
            if style is None:
                break
            if value := next(filter(None, (_get(group, name) for group in style)), ""):
                return value
            style = self._styles.get(_get(style, "parent-style-name"))
        return ""

    def _grid(self, table: Any, is_sheet: bool) -> Grid:
        """A sheet ends in one empty cell that is repeated to the edge, so gaps are only counted."""
        grid: list[list[Cell]] = []
        merges: list[Merge] = []
        top = width = 0
        rows = table.iter("{*}table-row")
        for row in (row for row in rows if next(row.iterancestors("{*}table")) is table):
            cells: list[Cell] = []
            left, times = 0, int(_get(row, "number-rows-repeated") or 1)
            for node in row:
                count = int(_get(node, "number-columns-repeated") or 1)
                if (cell := self._cell(node) if _tag(node) == "table-cell" else "") != "":
                    down, across = (_get(node, f"number-{n}-spanned") for n in ("rows", "columns"))
                    last = (top + int(down or 1) - 1, left + int(across or 1) - 1)
                    merges += [((top, left), last)] * (last != (top, left))
                    if (top + times) * (width := max(width, left + count)) > self._most_cells:
                        raise ToolError(faults.TOO_MANY_CELLS.fill(limit=self._most_cells))
                    cells += [""] * (left - len(cells)) + [cell] * count
                left += count
            if cells:
                grid += [[]] * (top - len(grid)) + [cells] * times
            top += times
        grid = [[*row, *[""] * (width - len(row))] for row in grid]
        spread(grid, merges, numbers_too=not is_sheet)
        return grid

    def _cell(self, node: Any) -> Cell:
        text, kind = "; ".join(filter(None, self._blocks(node))), _get(node, "value-type")
        if self._setting(node, "text-line-through-style") not in ("", "none"):
            return marked("", text, "struck")
        if kind == "date":
            return datetime.fromisoformat(_get(node, "date-value"))
        if kind not in ("float", "percentage", "currency") or re.fullmatch(r"0\d+", text):
            return text
        value = float(_get(node, "value"))
        if kind == "percentage":
            return Quantity(value, "%", f"{value * 100:.15g}%")
        before, *rest = (side.strip("-−( \xa0") for side in _DIGITS.split(text, 1))
        after = "".join(rest) or ("" if before else _get(node, "currency"))
        if not (before or after) or re.match(r"[eE][-+]?\d|/", after):
            return value
        gap = " " * (after.isascii() and after[:1].isalpha())
        words = f"{'-' * (value < 0)}{before}{abs(value):.15g}{gap}{after}"
        return Quantity(value, before + after, words)


def _tag(node: Any) -> str:
    return str(node.tag).rpartition("}")[2]


def _get(node: Any, name: str) -> str:
    return next((value for key, value in node.items() if key.endswith("}" + name)), "")
