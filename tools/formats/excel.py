"""Excel sheets as grids. Calamine reads the values; what it leaves out is picked from the XML."""

import html
import io
import re
import warnings
import zipfile
from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

from lxml import etree
from openpyxl.reader.excel import ExcelReader
from openpyxl.styles.numbers import BUILTIN_FORMATS
from openpyxl.styles.stylesheet import apply_stylesheet
from openpyxl.utils import column_index_from_string
from python_calamine import CalamineWorkbook

from language.typography import struck
from tools.contract import ToolError
from tools.formats import faults
from tools.formats.cells import Cell, Grid, shown, spread
from tools.formats.number_formats import formatter

Style = Callable[[Cell], Cell]

_FIRST_CUSTOM_FORMAT = 164
_BY_LOCALE = range(5, 9)  # built-in currency formats, whose sign is that of the reader's computer
_CELL = rb"""<(?:\w+:)?c r=["']([A-Z]+)(\d+)["']"""
_UNWORKED = re.compile(
    _CELL
    + rb"(?![^>]*\bt=.str)[^>]*><(?:\w+:)?f[^>]*>([^<]+)</[^>]*>(?:<v/>|<v></v>)?</(?:\w+:)?c>"
)
_ERROR = re.compile(_CELL + rb"[^>]* t=.e.[^>]*>(?:<f[^v]*?(?:/>|</f>))?.{0,400}?<v>(#[^<]+)")
_UNADDRESSED = re.compile(rb"<(?:\w+:)?c(?! r=)[ >]")
_STRUCK_RUN = re.compile(
    rb"""(<strike(?: val=["'](?:1|true)["'])? ?/>(?:<[^>]*/>)*</rPr><t[^>]*>)([^<]+)"""
)
_WIDE = re.compile(rb""" r=["']([A-Z]{2,})\d+["'][^>/]*>""")

# It remarks on every style and extension that it skips, and none of them holds text.
warnings.filterwarnings("ignore", module=r"openpyxl\.")


def excel_grids(package: io.BytesIO, most_cells: int) -> dict[str, Grid]:
    """Return the visible sheets, by name."""
    package = _with_struck_words(package)
    with faults.opening():
        reader = ExcelReader(package, read_only=True)
        reader.read_manifest()
        reader.read_workbook()
        apply_stylesheet(reader.archive, reader.wb)
    styles = _styles(reader.wb)
    grids: dict[str, Grid] = {}
    for sheet, relation in reader.parser.find_sheets():
        if sheet.state != "visible" or "worksheet" not in relation.Type:
            continue
        with faults.opening():
            xml = reader.archive.read(relation.target)
        xml = _addressed(xml)
        _check_size(xml, most_cells)
        with faults.opening():
            values = CalamineWorkbook.from_filelike(io.BytesIO(package.getvalue()))
            cells = values.get_sheet_by_name(sheet.name)
        grid: list[list[Cell]] = cells.to_python(skip_empty_area=False)  # type: ignore[assignment]
        merges = cells.merged_cell_ranges or ()
        del values, cells
        _mend(grid, xml, styles)
        spread(grid, merges)
        grids[sheet.name] = grid
        most_cells -= sum(map(len, grid))
    return grids


def _with_struck_words(package: io.BytesIO) -> io.BytesIO:
    """Only some of a cell's words may be struck out, and Calamine drops their looks."""

    def marked(run: re.Match[bytes]) -> bytes:
        return run[1] + struck(run[2].decode()).encode()

    if not _STRUCK_RUN.search(package.getvalue()):  # it is not compressed
        return package
    with zipfile.ZipFile(package) as old, zipfile.ZipFile(copy := io.BytesIO(), "w") as new:
        for name in old.namelist():
            member = old.read(name)
            new.writestr(name, _STRUCK_RUN.sub(marked, member) if name.endswith(".xml") else member)
    return copy


def _styles(book: Any) -> dict[bytes, Style]:
    """Return the styles that change what a cell says, by their number."""
    styles: dict[bytes, Style] = {}
    for number, style in enumerate(book._cell_styles):
        if (custom := style.numFmtId - _FIRST_CUSTOM_FORMAT) >= 0:
            pattern = book._number_formats[custom]
        else:
            pattern = (
                "" if style.numFmtId in _BY_LOCALE else BUILTIN_FORMATS.get(style.numFmtId, "")
            )
        is_struck = bool(book._fonts[style.fontId].strike)
        if is_struck or formatter(pattern):
            styles[b"%d" % number] = partial(styled, pattern, is_struck)
    return styles


def styled(pattern: str, is_struck: bool, cell: Cell) -> Cell:
    if (show := formatter(pattern)) and isinstance(cell, int | float) and type(cell) is not bool:
        cell = show(cell)
    return struck(shown(cell)) if is_struck else cell


def _addressed(xml: bytes) -> bytes:
    """Return the sheet with each cell's address first, as Excel writes it and others may not."""
    if not _UNADDRESSED.search(xml):
        return xml
    from openpyxl.utils import coordinate_to_tuple, get_column_letter

    with faults.opening():
        sheet, line = etree.fromstring(xml, etree.XMLParser(resolve_entities=False)), 0
    for row in sheet.iter("{*}row"):
        line, column = int(row.get("r", line + 1)), 0
        for cell in row.iter("{*}c"):
            rest = dict(cell.attrib)
            column = coordinate_to_tuple(rest.pop("r"))[1] if "r" in rest else column + 1
            cell.attrib.clear()
            cell.attrib.update({"r": f"{get_column_letter(column)}{line}", **rest})
    return bytes(etree.tostring(sheet, encoding="utf-8"))


def _check_size(xml: bytes, most_cells: int) -> None:
    """Calamine makes room for every cell up to the furthest, which could be billions."""
    if wide := set(_WIDE.findall(xml)):
        columns = max(column_index_from_string(name.decode()) for name in wide)
        rows = max(map(int, re.findall(_CELL.replace(b"([A-Z]+)", b"[A-Z]+") + b"[^>/]*>", xml)))
        if rows * columns > most_cells:
            raise ToolError(faults.TOO_MANY_CELLS.fill(limit=most_cells))
    elif re.search(rb""" r=["'][A-Z]\d{7}["'][^>/]*>""", xml):
        raise ToolError(faults.TOO_MANY_CELLS.fill(limit=most_cells))


def _mend(grid: list[list[Cell]], xml: bytes, styles: dict[bytes, Style]) -> None:
    """Apply the styles, and put in errors and the formulas that nothing has worked out yet."""
    if styles:
        pattern = _CELL + rb"""[^>]*? s=["'](%s)["'][^>/]*>""" % b"|".join(styles)
        for row, column, style in _places(re.compile(pattern), xml):
            if row < len(grid) and column < len(grid[row]):
                grid[row][column] = styles[style](grid[row][column])
    for found, sign, clue in ((_UNWORKED, "=", b"f>"), (_ERROR, "", b">#")):
        for row, column, text in _places(found, xml) if clue in xml else ():
            grid += [[] for _ in range(row + 1 - len(grid))]
            grid[row] += [""] * (column + 1 - len(grid[row]))
            grid[row][column] = sign + html.unescape(text.decode())


def _places(pattern: re.Pattern[bytes], xml: bytes) -> Iterator[tuple[int, int, bytes]]:
    for letters, line, found in map(re.Match.groups, pattern.finditer(xml)):
        yield int(line) - 1, column_index_from_string(letters.decode()) - 1, found
