"""The sheets of an .xlsx or .xls file, with the looks that change what a cell says."""

import io
from collections.abc import Iterator
from datetime import timedelta
from functools import lru_cache
from typing import Any
from zipfile import ZipFile

from language.typography import struck
from tools.contract import ToolError
from tools.formats import faults
from tools.formats.cells import Cell, Sheet, spread
from tools.formats.number_formats import formatter, styled
from tools.formats.package import attribute, elements

_BUILT_IN = {"9": "0%", "10": "0.00%"}  # the built-in currencies are those of the reader's computer


def xlsx_sheets(package: io.BytesIO, most_cells: int) -> Iterator[Sheet]:
    """Calamine reads the values. It has no formats or hidden rows, so the XML is gone through."""
    from python_calamine import CalamineWorkbook

    archive = ZipFile(package)
    links = elements(archive, "xl/_rels/workbook.xml.rels", "Relationship")
    paths = {n.get("Id"): n.get("Target") for n in links if n.get("Type").endswith("/worksheet")}
    styles, texts = _styles(archive), elements(archive, "xl/sharedStrings.xml", "si")
    marked = {str(number): text for number, node in enumerate(texts) if (text := _struck(node))}
    for node in elements(archive, "xl/workbook.xml", "sheet"):
        name, path = node.get("name"), paths.get(attribute(node, "id"))
        if node.get("state", "visible") != "visible":
            yield Sheet(name, None)
        elif path:
            rows = elements(archive, f"xl/{path.removeprefix('/xl/')}", "row")
            looks, hidden = _looks(rows, styles, marked, most_cells)
            with faults.opening():
                values = CalamineWorkbook.from_filelike(io.BytesIO(package.getvalue()))
                cells = values.get_sheet_by_name(name)
            grid: list[Any] = cells.to_python(skip_empty_area=False)
            merges = cells.merged_cell_ranges or ()
            del values, cells
            for row, column, look in looks:
                grid += [[] for _ in range(row + 1 - len(grid))]
                grid[row] += [""] * (column + 1 - len(grid[row]))
                grid[row][column] = look if type(look) is str else styled(grid[row][column], *look)
            spread(grid, merges)
            most_cells -= sum(map(len, grid))
            yield Sheet(name, grid, hidden)


def _styles(archive: ZipFile) -> dict[str, tuple[str, bool]]:
    """Return the format of each style that changes what a cell says, and whether it is struck."""
    styles = {}
    for root in elements(archive, "xl/styles.xml", "styleSheet"):
        own = {n.get("numFmtId"): n.get("formatCode") for n in root.iterfind("{*}numFmts/*")}
        fonts = {str(at) for at, font in enumerate(root.iterfind("{*}fonts/*")) if _is_struck(font)}
        for number, style in enumerate(root.iterfind("{*}cellXfs/*")):
            pattern = (_BUILT_IN | own).get(style.get("numFmtId")) or ""
            if (is_struck := style.get("fontId") in fonts) or formatter(pattern):
                styles[str(number)] = pattern, is_struck
    return styles


def _looks(
    rows: Iterator[Any], styles: dict[str, Any], marked: dict[str, str], most_cells: int
) -> tuple[list[tuple[int, int, Any]], set[int]]:
    """Return a text or a style for each cell that Calamine would misread, and the hidden rows."""
    looks, hidden, line, width = [], set(), -1, 0
    for row in rows:
        line, column = int(row.get("r") or line + 2) - 1, -1
        if row.get("hidden") in ("1", "true"):
            hidden.add(line)
        for cell in row:
            column = _column(at.rstrip("0123456789")) if (at := cell.get("r")) else column + 1
            if not (parts := len(cell)):
                continue
            kind, look = cell.get("t"), styles.get(cell.get("s"))
            if kind == "e":
                look = cell.findtext("{*}v")
            elif kind == "inlineStr" or (kind == "s" and marked):
                look = marked.get(cell[0].text) or _struck(cell) or look
            elif kind != "str" and cell[0].tag.endswith("f") and not (parts > 1 and cell[1].text):
                look = f"={cell[0].text or ''}"  # a formula that nothing has worked out yet
            if look:
                looks.append((line, column, look))
            # Calamine makes room for every cell up to the furthest, which could be billions.
            if (line + 1) * (width := column + 1 if column >= width else width) > most_cells:
                raise ToolError(faults.TOO_MANY_CELLS.fill(limit=most_cells))
    return looks, hidden


@lru_cache(1000)
def _column(letters: str) -> int:
    return sum((ord(letter) - 64) * int(26**at) for at, letter in enumerate(letters[::-1])) - 1


def _is_struck(node: Any) -> bool:
    return any(mark.get("val") not in ("0", "false") for mark in node.iter("{*}strike"))


def _struck(node: Any) -> str:
    """Return a cell's text if some of its words are struck out."""
    runs = [(run.findtext("{*}t") or "", _is_struck(run)) for run in node.iter("{*}r")]
    is_any = any(is_struck for _, is_struck in runs)
    return "".join(struck(text) if is_struck else text for text, is_struck in runs) * is_any


def xls_sheets(data: bytes, most_cells: int) -> Iterator[Sheet]:
    """Calamine could read the values, but only xlrd has this format's units and hidden rows."""
    import xlrd

    def cell_of(cell: Any) -> Cell:
        value, style = cell.value, book.xf_list[cell.xf_index]
        if cell.ctype == xlrd.XL_CELL_DATE:
            moment = xlrd.xldate_as_datetime(value, book.datemode)
            value = moment.time() if value < 1 else moment
            is_span = "[h" in book.format_map[style.format_key].format_str.lower()
            value = timedelta(cell.value) if is_span else value
        elif cell.ctype == xlrd.XL_CELL_BOOLEAN:
            value = bool(value)
        elif cell.ctype == xlrd.XL_CELL_ERROR:
            value = xlrd.error_text_from_code[value]
        pattern = book.format_map[style.format_key].format_str or ""
        return styled(value, pattern, bool(book.font_list[style.font_index].struck_out))

    try:
        with faults.opening():
            book = xlrd.open_workbook(
                file_contents=data, formatting_info=True, ragged_rows=True, logfile=io.StringIO()
            )
    except ToolError as error:
        raise ToolError(faults.LOCKED) if "encrypted" in str(error.__cause__) else error from None
    for sheet in book.sheets():
        if sheet.nrows * sheet.ncols > most_cells:
            raise ToolError(faults.TOO_MANY_CELLS.fill(limit=most_cells))
        grid = [[*map(cell_of, row), *[""] * (sheet.ncols - len(row))] for row in sheet.get_rows()]
        spread(
            grid, (((top, left), (end - 1, to - 1)) for top, end, left, to in sheet.merged_cells)
        )
        hidden = {number for number, row in sheet.rowinfo_map.items() if row.hidden}
        yield Sheet(sheet.name, None if sheet.visibility else grid, hidden)
