"""The sheets of an .xls file as grids."""

import io
from typing import Any

import xlrd

from tools.contract import ToolError
from tools.formats import faults
from tools.formats.cells import Cell, Grid, spread
from tools.formats.excel import styled


def old_excel_grids(data: bytes, most_cells: int) -> dict[str, Grid]:
    """Return the visible sheets, by name."""
    with faults.opening():
        try:
            book = xlrd.open_workbook(
                file_contents=data, formatting_info=True, ragged_rows=True, logfile=io.StringIO()
            )
        except xlrd.XLRDError as error:
            if "encrypted" not in str(error):
                raise
            raise ToolError(faults.LOCKED) from error
    grids: dict[str, Grid] = {}
    for sheet in (sheet for sheet in book.sheets() if not sheet.visibility):
        if sheet.nrows * sheet.ncols > most_cells:
            raise ToolError(faults.TOO_MANY_CELLS.fill(limit=most_cells))
        grid = [
            [*(_cell(book, cell) for cell in row), *[""] * (sheet.ncols - len(row))]
            for row in sheet.get_rows()
        ]
        merges = (((top, left), (end - 1, to - 1)) for top, end, left, to in sheet.merged_cells)
        spread(grid, merges)
        grids[sheet.name] = grid
    return grids


def _cell(book: Any, cell: Any) -> Cell:
    value, style = cell.value, book.xf_list[cell.xf_index]
    if cell.ctype == xlrd.XL_CELL_DATE:
        moment = xlrd.xldate_as_datetime(value, book.datemode)
        value = moment.time() if value < 1 else moment
    elif cell.ctype == xlrd.XL_CELL_BOOLEAN:
        value = bool(value)
    elif cell.ctype == xlrd.XL_CELL_ERROR:
        value = xlrd.error_text_from_code[value]
    pattern = book.format_map[style.format_key].format_str or ""
    return styled(pattern, bool(book.font_list[style.font_index].struck_out), value)
