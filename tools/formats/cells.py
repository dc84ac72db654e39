"""What a cell of a sheet or a table can hold, and how it reads."""

from collections.abc import Collection, Iterable, Sequence
from datetime import date, datetime, time, timedelta
from typing import Literal, NamedTuple

from tools.formats.typed import typed_amount, typed_date


class Quantity(NamedTuple):
    """A number that its format gives a unit."""

    value: float
    unit: str
    text: str


Cell = str | float | date | time | timedelta | Quantity  # "" is an empty one
Row = Sequence[Cell]
Grid = Sequence[Row]
Merge = tuple[tuple[int, int], tuple[int, int]]  # the row and column of its first and last cell
Kind = Literal["empty", "name", "year", "number", "date"]


class Sheet(NamedTuple):
    """Its rows are counted from 0."""

    name: str  # empty for a CSV file
    grid: Grid | None  # None if the sheet is hidden
    hidden_rows: Collection[int] = ()
    separator: str = ""
    joined_rows: Collection[int] = ()  # in which an unquoted 1,200 was put together again
    overlong_rows: Collection[int] = ()  # which have more cells than their table has columns


def shown(cell: Cell) -> str:
    """Return the cell as its sheet shows it, but with every digit, and a date in ISO form."""
    match cell:
        case str():
            return " ".join(cell.split())
        case bool():
            return str(cell).upper()
        case int() | float():
            return f"{cell:.15g}"
        case Quantity():
            return cell.text
        case datetime() if cell.time() == time():
            return cell.date().isoformat()
        case datetime() | time():
            return str(cell.replace(microsecond=0)).removesuffix(":00")
        case timedelta():
            minutes, seconds = divmod(round(abs(cell).total_seconds()), 60)
            sign = "-" if cell < timedelta() else ""
            return f"{sign}{minutes // 60}:{minutes % 60:02}:{seconds:02}".removesuffix(":00")
    return cell.isoformat()


def kind_of(cell: Cell) -> Kind:
    text = shown(cell)
    if not any(map(str.isalnum, text)):
        return "empty"
    if len(text) == 4 and text.isdecimal() and "1900" <= text < "2100":
        return "year"
    if isinstance(cell, date) or typed_date(text):
        return "date"
    is_number = isinstance(cell, Quantity) or not any(map(str.isalpha, text)) or typed_amount(text)
    return "number" if is_number else "name"


def spread(grid: list[list[Cell]], merges: Iterable[Merge], numbers_too: bool = False) -> None:
    """Repeat each merged cell's text in the cells that it covers, unless it is a title.

    A sheet's number stays in one cell, or a sum would count it twice; but in the first column
    it is a key, such as an order's number.
    """
    room = sum(map(len, grid))  # real merges never overlap
    for (top, left), (bottom, right) in merges:
        if top >= len(grid) or left >= len(grid[top]) or (cell := grid[top][left]) == "":
            continue
        is_title = right > left and grid[top].count("") == len(grid[top]) - 1 and not left
        kind = kind_of(cell)
        is_amount = bool(left) and (kind == "number" or (kind == "year" and right == left))
        if is_title or (is_amount and not numbers_too):
            continue
        for row in grid[top : bottom + 1]:
            width = len(row[left : right + 1])
            row[left : left + width] = [cell] * width
            if (room := room - width) < 0:
                return
