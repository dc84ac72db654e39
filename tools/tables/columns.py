"""A sheet's column as SQL values: numbers, dates in ISO form, or text."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from datetime import date, datetime, time, timedelta
from typing import Literal

from language.phrase import Phrase
from tools.formats.cells import NOTHING, Cell, Quantity, shown
from tools.formats.typed import TypedAmount, TypedDate, typed_amount, typed_date
from tools.tables.conventions import POINT, Reading, Votes, Way, count_votes, way_of

Value = str | float | None  # "" is NULL too
ColumnType = Literal["NUMBER", "DATE", "TEXT"]

_PLAIN = re.compile(r"(?:-?(?:0|[1-9]\d{0,14})(?:\.\d+)?)?")
_MAY_GROUP = re.compile(r"-?[1-9]\d{0,2}\.\d{3}")
_CODE = re.compile(r"0\d+|\d{16,}")
_SAME_CURRENCY = {"元": "¥", "块": "¥", "RMB": "¥", "CNY": "¥", "EUR": "€", "USD": "$", "GBP": "£"}
_SHORT_YEAR = re.compile(r"[23]\d([-/.])\d\d\1[0-3]\d")
_NAMES_A_DATE = re.compile(r"(?:^|[ _])dat(?:e|um)$|日期$", re.IGNORECASE)
_DAY_ZERO = datetime(1899, 12, 30)
_SAMPLE = 200

TWO_DATE_ORDERS = Phrase(
    en="The dates in column “{name}”, such as {example}, are ambiguous: they may have the day or "
    "the month first. Say which it is, or save them as 2026-04-30.",
    zh="“{name}”列的日期（如 {example}）有歧义：可能是日在前，也可能是月在前。"
    "请说明是哪一种，或改存为 2026-04-30 的形式。",
)
TWO_DECIMAL_SIGNS = Phrase(
    en="The numbers in column “{name}”, such as {example}, are ambiguous: the sign in them may "
    "mark thousands or decimals. Say which it is, or save them without thousands signs.",
    zh="“{name}”列的数字（如 {example}）有歧义：其中的符号可能是千位分隔符，也可能是小数点。"
    "请说明是哪一种，或去掉千位分隔符后重新保存。",
)
ODD_CELL = Phrase(
    en="Check “{cell}”, which is written differently.", zh="请核对写法不同的“{cell}”。"
)
READ_AS = {
    "day_first": Phrase(en="with the day first", zh="日在前"),
    "month_first": Phrase(en="with the month first", zh="月在前"),
    "decimal_point": Phrase(en="with a point for decimals", zh="句点为小数点"),
    "decimal_comma": Phrase(en="with a comma for decimals", zh="逗号为小数点"),
}
AS_DAYS = Phrase(en="as Excel's numbers for days", zh="Excel 的日期序号")
YEAR_LAST = Phrase(en="with the year last", zh="年份在最后")
WAS_READ_AS = Phrase(
    en="In column “{name}”, values such as {example} were read {how}.",
    zh="“{name}”列中 {example} 这样的值是按“{how}”读取的。",
)
STRAYS = Phrase(
    en="Column “{name}” has cells that do not fit the others, such as “{example}”, and "
    "were left out: {count:,}.",
    zh="“{name}”列有 {count:,} 个单元格与其他单元格的写法不符（如“{example}”），没有计入。",
)
MIXED_UNITS = Phrase(
    en="Column “{name}” mixes units ({units}), so its values cannot simply be added or compared.",
    zh="“{name}”列混用了不同的单位（{units}），不能直接相加或比较。",
)


@dataclass
class Column:
    heading: str
    type: ColumnType
    values: Sequence[Value]
    suffix: str = ""  # of a further column made from the same cells, such as "unit"
    unit: str = ""
    caveat: Phrase | None = None  # for whoever uses it
    ambiguity: Phrase | None = None  # why it cannot be used
    others: list["Column"] = field(default_factory=list)
    left_out: "Column | None" = None  # the one of those with the cells that could not be read


def typed_columns(
    headings: Sequence[str], columns: Sequence[Sequence[Cell]], has_semicolons: bool
) -> list[Column]:
    """A column whose own cells leave its convention open may follow what the others prove."""
    typed: dict[int, Column] = {}
    proven: dict[bool, set[Way]] = {False: set(), True: set()}  # for numbers, and for dates
    undecided = []
    for at, (heading, own) in enumerate(zip(headings, columns, strict=True)):
        unit, cells = _without_its_unit(own)
        readings = _readings(cells, has_semicolons)  # large, so only one column's at a time
        if readings is None:
            typed[at] = replace(_plain_column(heading, cells), unit=unit)
            if sum(type(c) is str and "." in c for c in cells[:_SAMPLE]) > 1:
                proven[False].add(POINT)
        elif not readings:
            typed[at] = Column(heading, "TEXT", _texts(cells))
        else:
            is_dates = isinstance(next(iter(readings.values())), TypedDate)
            votes = count_votes(filter(None, map(readings.get, cells)), is_dates)
            if votes.proven is not None:
                proven[is_dates].add(votes.proven)
            if votes.open and votes.proven is None:
                undecided.append((at, votes))
            else:
                way = way_of(votes, set(), has_semicolons)
                typed[at] = _column(heading, cells, readings, votes, way)
        del readings
    for at, votes in undecided:
        way = way_of(votes, proven[votes.is_dates], has_semicolons)
        readings = _readings(columns[at], has_semicolons) or {}
        typed[at] = _column(headings[at], columns[at], readings, votes, way)
    return [typed[at] for at in range(len(columns))]


def _without_its_unit(cells: Sequence[Cell]) -> tuple[str, Sequence[Cell]]:
    """A workbook's column is most often numbers in one format, which needs no further reading."""
    if not isinstance(first := cells[0], Quantity):
        return "", cells
    values = [c.value for c in cells if isinstance(c, Quantity) and c.unit == first.unit]
    return (first.unit, values) if len(values) == len(cells) else ("", cells)


def _readings(cells: Sequence[Cell], has_semicolons: bool) -> dict[Cell, Reading] | None:
    """Return what each distinct cell may mean: nothing for text, and None for plain numbers."""
    distinct = set(cells) - {""}
    types = set(map(type, distinct))
    if distinct and types <= {int, float}:
        return None
    if types == {str} and all(map(_PLAIN.fullmatch, distinct)):  # type: ignore[arg-type]
        pointed = [text for text in map(str, distinct) if "." in text]
        may_group = list(map(_MAY_GROUP.fullmatch, pointed))
        if not (any(may_group) and (has_semicolons or all(may_group))):
            return None
    filled = (cell for cell in cells[:: max(1, len(cells) // _SAMPLE)] if not _is_nothing(cell))
    sample = list(filled) or list(distinct)[:_SAMPLE]
    codes = sum(type(cell) is str and bool(_CODE.fullmatch(cell)) for cell in sample)
    if codes > 1 or (codes and len({len(shown(cell)) for cell in sample}) == 1):
        return {}
    for read in (_amount, _date):
        if 2 * sum(map(bool, map(read, sample))) >= len(sample) > 0:
            return {cell: reading for cell in distinct if (reading := read(cell))}
    return {}


def _amount(cell: Cell) -> TypedAmount | None:
    if isinstance(cell, Quantity):
        return TypedAmount(cell.value, cell.value, cell.unit)
    if isinstance(cell, timedelta):
        hours = cell.total_seconds() / 3600
        return TypedAmount(hours, hours, "hours")
    if isinstance(cell, int | float) and not isinstance(cell, bool):
        return TypedAmount(cell, cell, "")
    return typed_amount(cell) if isinstance(cell, str) else None


def _date(cell: Cell) -> TypedDate | None:
    if isinstance(cell, date):
        has_time = isinstance(cell, datetime) and cell.time() != time()
        text = str(cell)[: 19 if has_time else 10]
        return TypedDate(text, text)
    return typed_date(cell) if isinstance(cell, str) else None


def _is_nothing(cell: Cell) -> bool:
    return type(cell) is str and (not cell or cell.casefold() in NOTHING)


def _plain_column(heading: str, cells: Sequence[Cell]) -> Column:
    if _NAMES_A_DATE.search(heading) and (days := _serial_days(cells)):
        example = next(filter(None, map(shown, cells)))
        caveat = WAS_READ_AS.fill(name=heading, example=example, how=AS_DAYS)
        return Column(heading, "DATE", days, caveat=caveat)
    return Column(heading, "NUMBER", cells)  # type: ignore[arg-type]


def _column(
    heading: str,
    cells: Sequence[Cell],
    readings: dict[Cell, Reading],
    votes: Votes,
    way: Way | None,
) -> Column:
    """An ambiguous column stays text, and has a further column for each way of reading it."""
    open_ = (cell for cell, r in readings.items() if None not in r and r[0] != r[1])
    said = {"name": heading, "example": min(map(shown, open_), default="")}
    names = ["day_first", "month_first"] if votes.is_dates else ["decimal_point", "decimal_comma"]
    notes = [WAS_READ_AS.fill(**said, how=READ_AS[name]) for name in names]
    if way is not None:
        is_assumed = way == POINT and votes.proven is None and votes.grouped not in (None, POINT)
        return _read_as(way, heading, "", cells, readings, [notes[way]] * is_assumed)
    why = [(TWO_DATE_ORDERS if votes.is_dates else TWO_DECIMAL_SIGNS).fill(**said)]
    why += [ODD_CELL.fill(cell=shown(c)) for c, r in readings.items() if None in r][:1]
    ways: tuple[Way, Way] = (0, 1)
    read = [_read_as(one, heading, names[one], cells, readings, [notes[one]]) for one in ways]
    others = [*read, *(other for column in read for other in column.others)]
    return Column(heading, "TEXT", _texts(cells), ambiguity=Phrase.joined(why), others=others)


def _read_as(
    way: Way,
    heading: str,
    suffix: str,
    cells: Sequence[Cell],
    readings: dict[Cell, Reading],
    caveats: list[Phrase],
) -> Column:
    is_dates = isinstance(next(iter(readings.values())), TypedDate)
    odd = set() if is_dates else _odd_shares(cells, readings, way)
    values = [r[way] if (r := readings.get(c)) and c not in odd else None for c in cells]
    column = Column(heading, "DATE" if is_dates else "NUMBER", values, suffix)
    caveats = [*_with_units(column, cells, readings), *_with_strays(column, cells), *caveats]
    typed = map(shown, readings if is_dates else ())
    if short := next(filter(_SHORT_YEAR.fullmatch, typed), ""):  # its year might be first
        caveats.append(WAS_READ_AS.fill(name=heading, example=short, how=YEAR_LAST))
    column.caveat = Phrase.joined(caveats) if caveats else None
    return column


def _odd_shares(cells: Sequence[Cell], readings: dict[Cell, Reading], way: Way) -> set[Cell]:
    """15% among 10 and 12 is not 0.15, nor is 15 among 10% and 12% fifteen times the whole."""
    if not (shares := {cell for cell, r in readings.items() if r[-1] == "%"}):
        return set()
    bare = {cell for cell, r in readings.items() if not r[-1] and abs(float(r[way] or 0)) > 1}
    return min(shares, bare, key=lambda kind: sum(cell in kind for cell in cells))


def _serial_days(cells: Sequence[Cell]) -> list[Value] | None:
    """An export may give a date as Excel holds it: as the days since 1900."""
    numbers = {cell: float(shown(cell)) for cell in set(cells) - {""}}
    if not all(20_000 < number < 70_000 for number in numbers.values()):
        return None
    days = {cell: shown(_DAY_ZERO + timedelta(number)) for cell, number in numbers.items()}
    return list(map(days.get, cells))


def _with_units(
    column: Column, cells: Sequence[Cell], readings: dict[Cell, Reading]
) -> list[Phrase]:
    def units() -> Iterator[str | None]:
        for cell, value in zip(cells, column.values, strict=True):
            reading = None if value is None else readings[cell]
            yield reading.unit if isinstance(reading, TypedAmount) else None

    distinct = {_SAME_CURRENCY.get(unit, unit): unit for unit in sorted(filter(None, set(units())))}
    if len(distinct) < 2:
        column.unit = "".join(distinct.values())
        return []
    column.others.append(Column(column.heading, "TEXT", list(units()), f"{column.suffix} unit"))
    return [MIXED_UNITS.fill(name=column.heading, units=", ".join(list(distinct.values())[:6]))]


def _with_strays(column: Column, cells: Sequence[Cell]) -> list[Phrase]:
    """Text among numbers would sort above them all, so it is kept in a column of its own."""
    texts = [
        shown(cell) if value is None and not _is_nothing(cell) else None
        for cell, value in zip(cells, column.values, strict=True)
    ]
    if not (counts := Counter(filter(None, texts))):
        return []
    column.left_out = Column(column.heading, "TEXT", texts, f"{column.suffix} text")
    column.others.append(column.left_out)
    return [STRAYS.fill(name=column.heading, example=next(iter(counts))[:40], count=counts.total())]


def is_misfit(left_out: Value) -> bool:
    """A word such as "pending" has no value to miss. A cell with a figure in it has one."""
    return isinstance(left_out, str) and any(map(str.isnumeric, left_out))


def _texts(cells: Sequence[Cell]) -> Sequence[Value]:
    return cells if set(map(type, cells)) == {str} else list(map(shown, cells))  # type: ignore[return-value]
