"""Excel sheets, with each cell close to how Excel shows it."""

import re
import warnings
from collections.abc import Iterator
from datetime import datetime, time, timedelta
from typing import IO, Any

from openpyxl import load_workbook

from tools.files.readers.package import unpacks_too_large
from tools.files.readers.tables import table_text

# A format names its currency as [$€-407] or bare; [$-409] is only a locale.
_CURRENCY = re.compile(r"\[\$([^\]-]+)|(?<!\[)([$€£¥￥₹₩元])")
_LITERAL = re.compile(r'"[^"]*"|\\.')
_CELL_COST = 2  # an empty cell counts too, or one far-off cell in each row would fill memory

# It remarks on every style and extension that it skips, and none of them holds text.
warnings.filterwarnings("ignore", module=r"openpyxl\.")


def sheet_texts(package: IO[bytes], max_bytes: int) -> dict[str, str]:
    """The visible sheets, by name."""
    formulas = load_workbook(package, read_only=True)
    results = load_workbook(package, read_only=True, data_only=True)
    room = max_bytes
    texts = {}
    for sheet in formulas.worksheets:
        if sheet.sheet_state != "visible":
            continue
        table = []
        for row in _rows(sheet, results[sheet.title]):
            room -= sum(len(cell) + _CELL_COST for cell in row)
            if room < 0:
                raise unpacks_too_large(max_bytes)
            table.append(row)
        texts[sheet.title] = table_text(table)
    return texts


def _rows(sheet: Any, results: Any) -> Iterator[list[str]]:
    """A formula gives its saved result, or itself if no spreadsheet has worked it out yet."""
    sheet.reset_dimensions()  # exporters often state the wrong size
    results.reset_dimensions()
    saved = enumerate(results.iter_rows())  # lazy, so a sheet without formulas is parsed once
    for number, row in enumerate(sheet.iter_rows()):
        if any(cell.data_type == "f" for cell in row):
            worked = next(cells for at, cells in saved if at == number)
            row = [c if _is_unworked(w) else w for c, w in zip(row, worked, strict=True)]
        yield [_shown(cell) for cell in row]


def _is_unworked(cell: Any) -> bool:
    return cell.value is None and cell.data_type != "str"  # "str" is a result of ""


def _shown(cell: Any) -> str:
    match cell.value:
        case None:
            return ""
        case bool() as flag:
            return str(flag).upper()
        case int() | float() as number:
            return _number(number, cell.number_format or "")
        case datetime() as moment if moment.time() == time():
            return moment.date().isoformat()
        case datetime() | time() as moment:
            return str(moment.replace(microsecond=0)).removesuffix(":00")
        case timedelta() as span:
            minutes, seconds = divmod(round(span.total_seconds()), 60)
            return f"{minutes // 60}:{minutes % 60:02}:{seconds:02}".removesuffix(":00")
        case other:
            return str(getattr(other, "text", other))  # an array formula is an object


def _number(number: float, pattern: str) -> str:
    if "%" in _LITERAL.sub("", pattern):
        return f"{number * 100:.15g}%"
    if isinstance(number, int) and pattern and not pattern.strip("0"):
        return f"{number:0{len(pattern)}}"  # a postcode or an id
    digits = str(number) if isinstance(number, int) else f"{number:.15g}"
    if not (currency := _CURRENCY.search(pattern)):
        return digits
    sign = currency[1] or currency[2]
    return f"{digits} {sign}" if sign.isalpha() else f"{sign}{digits}"
