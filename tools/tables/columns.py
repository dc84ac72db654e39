"""A sheet's column as SQL values: numbers, dates in ISO form, or text."""

import unicodedata
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import date, datetime, timedelta
from functools import partial
from typing import Any, Literal

from language.phrase import Phrase
from language.units import unit_after
from tools.formats.cells import Cell, Quantity, shown
from tools.formats.typed import TypedAmount, TypedDate, typed_amount, typed_date, typed_hours
from tools.tables import wording as w
from tools.tables.conventions import COMMA, POINT, Reading, Votes, Way, count_votes, way_of

ColumnType = Literal["NUMBER", "DATE", "TEXT"]
# How a column is to be read, where the user says so.
Notation = Literal["text", "decimal_point", "decimal_comma", "day_first", "month_first", "as_date"]
Reader = Callable[[Cell], Reading | None]

DAY_ZERO = datetime(1899, 12, 30)  # of a spreadsheet's numbers for days
_RECENT_DAYS = range(40_000, 50_000)
_SAMPLE, _FEW_CELLS = 200, 1000
_NUMBER_WAYS, _DATE_WAYS = ("decimal_point", "decimal_comma"), ("day_first", "month_first")
_SHAPE = bytes.maketrans(b"23456789", b"11111111")
_NARROW = {c: unicodedata.normalize("NFKC", chr(c)) for c in range(0xFF01, 0xFFEF)}


@dataclass
class Column:
    heading: str
    type: ColumnType
    values: Sequence[Any]  # an empty cell is None, or in a text column ""
    suffix: str = ""  # of a further column made from the same cells, such as "unit"
    unit: str = ""
    caveats: list[Phrase] = field(default_factory=list)  # for whoever uses it
    ambiguity: Phrase | None = None  # why it cannot be used
    others: list["Column"] = field(default_factory=list)
    # Set when it is stored:
    name: str = ""
    hint: str = ""  # its few values, or its range of dates
    is_whole: bool = False
    misfits: str = ""  # if it has any, the name of the column that holds them as text

    @property
    def strays(self) -> Sequence[Any]:
        """The cells that could not be read, as text."""
        return next((c.values for c in self.others if c.suffix.endswith("text")), ())


def typed_columns(
    headings: Sequence[str],
    columns: Sequence[Sequence[Cell]],
    separator: str,
    notations: Mapping[str, str],
) -> list[Column]:
    """A column whose own cells leave its convention open may follow what the others prove."""
    samples = [[*cells[:: max(1, len(cells) // _SAMPLE)]] for cells in columns]
    samples = [
        [cell for cell in sample if _says_something(cell)] or [*set(cells) - {""}][:_SAMPLE]
        for sample, cells in zip(samples, columns, strict=True)
    ]
    readers = [_reader(own, notations.get(h)) for h, own in zip(headings, samples, strict=True)]
    votes = [read and _votes(read, cells) for read, cells in zip(readers, columns, strict=True)]
    typed = []
    for heading, cells, sample, read, own in zip(
        headings, columns, samples, readers, votes, strict=True
    ):
        if (notation := notations.get(heading)) == "as_date":
            typed.append(_as_dates(_read_as(POINT, heading, cells, _amount), ""))
        elif not (read and own):
            typed.append(_text_column(heading, cells, [] if notation else sample))
        elif notation:
            typed.append(
                _read_as(POINT if notation in _FIRST_WAYS else COMMA, heading, cells, read)
            )
        else:
            alike = (v.proven for v in votes if v and v is not own and v.is_dates == own.is_dates)
            way = way_of(own, {way for way in alike if way is not None}, separator)
            typed.append(_column(heading, cells, read, own, way))
    return typed


def normal(text: str) -> str:
    """Return one spelling for a name in any Unicode form, or in full-width letters."""
    if unicodedata.is_normalized("NFKC", text):
        return text
    return unicodedata.normalize("NFC", text.translate(_NARROW))


def is_misfit(stray: object) -> bool:
    """A word such as "pending" has no value to miss. A cell with a figure in it has one."""
    return isinstance(stray, str) and any(map(str.isnumeric, stray))


def _says_something(cell: Cell) -> bool:
    return any(map(str.isalnum, shown(cell)))


def _reader(sample: Sequence[Cell], notation: str | None) -> Reader | None:
    """Return what reads most of the cells, or None for text. A word such as "n/a" counts once."""
    if notation:
        return _date if notation in _DATE_WAYS else None if notation == "text" else _any_amount
    texts = list(map(shown, sample))
    codes = sum(t.isdecimal() and (len(t) > 15 or (t[0] == "0" and t != "0")) for t in texts)
    if not sample or codes > 1 or (codes and len(set(map(len, texts))) == 1):
        return None
    distinct = dict(zip(texts, sample, strict=True))
    # Durations in one unit, such as "45 min", are amounts in that unit.
    is_mixed = len({"".join(filter(str.isalpha, t)) for t in texts if t[0].isdecimal()}) > 1
    is_mixed = is_mixed and 2 * sum(map(bool, map(_duration, texts))) > len(texts)
    for read in (*[_duration] * is_mixed, _amount, _date):
        read_texts = {text for text, cell in distinct.items() if read(cell)}
        if sum(text in read_texts for text in texts) >= len(distinct) - len(read_texts):
            return read
    return None


def _amount(cell: Cell, any_unit: bool = False) -> TypedAmount | None:
    if isinstance(cell, str):
        return typed_amount(cell.strip(), any_unit)
    if isinstance(cell, Quantity):
        return TypedAmount(cell.value, cell.value, cell.unit)
    if isinstance(cell, timedelta):
        return TypedAmount(hours := cell.total_seconds() / 3600, hours, "hours")
    is_number = isinstance(cell, int | float) and not isinstance(cell, bool)
    return TypedAmount(cell, cell, "") if is_number else None  # type: ignore[arg-type]


_any_amount = partial(_amount, any_unit=True)
_FIRST_WAYS = (_NUMBER_WAYS[0], _DATE_WAYS[0])


def _duration(cell: Cell) -> TypedAmount | None:
    hours = typed_hours(shown(cell))
    return None if hours is None else TypedAmount(hours, hours, "hours")


def _date(cell: Cell) -> TypedDate | None:
    return typed_date(shown(cell)) if isinstance(cell, date | str) else None


def _repeats(cells: Sequence[Cell]) -> bool:
    """Whether it is quicker to read each distinct cell once than to read them all in bulk."""
    return len(set(cells[: _FEW_CELLS * 4])) < _FEW_CELLS


def _shapes(cells: Sequence[Cell]) -> Counter[Cell]:
    """Count the cells with each digit but 0 made a 1. A long column of amounts has few of these."""
    if _repeats(cells) or set(map(type, cells)) != {str}:
        return Counter(cells)
    joined = "\0".join(cells).encode(errors="replace")  # type: ignore[arg-type]
    return Counter(joined.translate(_SHAPE).decode().split("\0"))


def _votes(read: Reader, cells: Sequence[Cell]) -> Votes:
    counts = Counter(cells) if read is _date else _shapes(cells)
    readings = ((read(cell), count) for cell, count in counts.items() if type(cell) is str)
    return count_votes(((one, count) for one, count in readings if one), read is _date)


def _column(
    heading: str, cells: Sequence[Cell], read: Reader, votes: Votes, way: Way | None
) -> Column:
    """An ambiguous column stays text, and has a further column for each way of reading it."""
    names = _DATE_WAYS if votes.is_dates else _NUMBER_WAYS
    open_ = (c for c in cells if votes.open and (r := read(c)) and None not in r and r[0] != r[1])
    said = {"name": heading, "example": shown(next(open_, ""))}
    notes = [w.WAS_READ_AS.fill(**said, how=w.NOTATIONS[name]) for name in names]
    if way is not None:
        column = _read_as(way, heading, cells, read)
        if way == POINT and votes.proven is None and votes.grouped not in (None, POINT):
            column.caveats.append(notes[way])
        days = (v is None or int(v) in _RECENT_DAYS for v in column.values)
        if column.type == "NUMBER" and not column.unit and all(days):
            column.others.append(_as_dates(column, "as date"))
        return column
    why = [(w.TWO_DATE_ORDERS if votes.is_dates else w.TWO_DECIMAL_SIGNS).fill(**said)]
    why += [w.ODD_CELL.fill(cell=shown(c)) for c in set(cells) if None in (read(c) or ())][:1]
    column = Column(heading, "TEXT", _texts(cells), ambiguity=Phrase.joined(why))
    for one in (POINT, COMMA):
        column.others.append(_read_as(one, heading, cells, read, names[one]))
        column.others[-1].caveats.append(notes[one])
    return column


def _read_as(
    way: Way, heading: str, cells: Sequence[Cell], read: Reader, suffix: str = ""
) -> Column:
    if read is _amount and not _repeats(cells) and (plain := _in_bulk(cells, way)):
        return Column(heading, "NUMBER", plain[0], suffix, plain[1])
    distinct = set(cells)
    readings = {cell: r for cell in distinct if (r := read(cell)) and r[way] is not None}
    units = {cell: r.unit for cell, r in readings.items() if isinstance(r, TypedAmount)}
    if shares := {cell for cell, unit in units.items() if unit == "%"}:
        # 15% among 10 and 12 is not 0.15, nor is 15 among 10% and 12% fifteen times the whole.
        bare = {
            c for c, unit in units.items() if not unit and abs(float(readings[c][way] or 0)) > 1
        }
        for cell in min(shares, bare, key=lambda kind: sum(cell in kind for cell in cells)):
            del readings[cell], units[cell]
    known = {cell: reading[way] for cell, reading in readings.items()}
    column = Column(
        heading, "DATE" if read is _date else "NUMBER", [*map(known.get, cells)], suffix
    )
    spellings = sorted(set(units.values()) - {""})
    meanings = [{one.name for one in unit_after(unit)[0]} or {unit} for unit in spellings]
    if spellings[1:] and not set.intersection(*meanings):  # unlike ¥ and 元
        column.others.append(Column(heading, "TEXT", [*map(units.get, cells)], f"{suffix} unit"))
        column.caveats.append(w.MIXED_UNITS.fill(name=heading, units=", ".join(spellings[:6])))
    else:
        column.unit = "".join(spellings[:1])
    # Text among numbers would sort above them all, so it is kept in a column of its own.
    if strays := {c: shown(c) for c in distinct.difference(known) if _says_something(c)}:
        texts = [*map(strays.get, cells)]
        column.others.append(Column(heading, "TEXT", texts, f"{suffix} text"))
        example, count = next(filter(None, texts))[:40], len(texts) - texts.count(None)
        column.caveats.append(w.STRAYS.fill(name=heading, example=example, count=count))
    first = shown(next(iter(known), ""))
    if read is _date and len(first) == 8 and first[0] in "23" and first[2] == first[5]:
        column.caveats.append(w.WAS_READ_AS.fill(name=heading, example=first, how=w.YEAR_LAST))
    return column


def _in_bulk(cells: Sequence[Cell], way: Way) -> tuple[list[Any], str] | None:
    """Return the values and their unit, if each cell is worth just what its digits say."""
    if (types := set(map(type, cells))) <= {int, float}:
        return list(cells), ""
    if types != {str}:
        return None
    point = bytes.maketrans(b",", b".")
    noise = bytes(set(range(1, 256)).difference(b"0123456789-", [b".", b","][way]))

    def digits(text: str) -> list[bytes]:
        return text.encode(errors="replace").translate(point, noise).split(b"\0")

    shapes = {str(shape): _amount(shape) for shape in _shapes(cells) if shape}
    units = {amount.unit for amount in shapes.values() if amount and amount.unit}
    try:
        if len(units) < 2 and all(a and a[way] == float(*digits(s)) for s, a in shapes.items()):
            figures = digits("\0".join(cells))  # type: ignore[arg-type]
            return [float(figure) if figure else None for figure in figures], "".join(units)
    except ValueError:  # as for "5,-", which is then read cell by cell
        return None
    return None


def _as_dates(numbers: Column, suffix: str) -> Column:
    days = {n: shown(DAY_ZERO + timedelta(n)) for n in set(numbers.values) if n and 0 < n < 1e6}
    how = w.NOTATIONS["as_date"]
    caveat = w.WAS_READ_AS.fill(name=numbers.heading, example=shown(min(days, default=0)), how=how)
    return Column(numbers.heading, "DATE", [*map(days.get, numbers.values)], suffix, "", [caveat])


def _text_column(heading: str, cells: Sequence[Cell], sample: Sequence[Cell]) -> Column:
    """7:30 may be a time and "3 Main" an address, so their figures go in a further column."""
    column = Column(heading, "TEXT", texts := _texts(cells))
    if 2 * sum(bool(_duration(cell)) for cell in sample) > len(sample):
        column.values = [text.zfill(len(text) + (text[1:2] == ":")) for text in texts]  # to sort
        column.others.append(hours := _read_as(POINT, heading, texts, _duration, "hours"))
        example = shown(sample[0])
        hours.caveats.append(w.WAS_READ_AS.fill(name=heading, example=example, how=w.HOURS_FIRST))
        return column
    # What comes before a figure makes a code, such as Q1 or A-17, unless it ends as "Rs." does.
    amounts = [_any_amount(c) for c in map(shown, sample) if c[0].isdecimal() or c[:4].count(".")]
    units = [amount.unit for amount in amounts if amount and amount.unit]
    if len(set(units)) == 1 and 2 * len(units) > len(sample):
        way = way_of(_votes(_any_amount, cells), set(), "")
        column.others += (
            [] if way is None else [_read_as(way, heading, cells, _any_amount, "number")]
        )
    return column


def _texts(cells: Sequence[Cell]) -> Sequence[str]:
    distinct = set(cells) if _repeats(cells) else cells
    if set(map(type, distinct)) == {str}:
        joined = "|".join(["", *distinct, ""])
        is_tidy = joined.isprintable() and not any(map(joined.__contains__, ("  ", " |", "| ")))
        if is_tidy and normal(joined) == joined:
            return cells  # type: ignore[return-value]
    texts = {cell: normal(shown(cell)) for cell in set(cells)}
    return [*map(texts.__getitem__, cells)]
