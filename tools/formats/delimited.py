"""CSV and its relatives, whichever separator the spreadsheet chose."""

import csv
import io
from collections import Counter
from collections.abc import Iterator
from itertools import chain, islice, pairwise

from language.numerals import readings
from tools.contract import ToolError
from tools.formats import faults
from tools.formats.cells import Row, Sheet, kind_of
from tools.formats.layout import tables_in

# A comma comes last so that it loses a tie: "Tea;3,50" has one of each.
_SEPARATORS = "\t;|,"
_BATCH_ROWS, _SAMPLE_ROWS, _SAMPLE_CHARACTERS = 2000, 200, 200_000

csv.field_size_limit(2**31 - 1)  # the limit on a file's size is enough


def delimited_sheet(text: str, most_cells: int) -> Sheet:
    if text.startswith("```"):  # as copied from a chat
        text = text.partition("\n")[2].rstrip().removesuffix("```")
    separator = separator_of(text)
    text = text.partition("\n")[2] if _excel_hint(text) else text
    try:
        rows = _kept(_reader(text, separator, strict=True), most_cells)
    except csv.Error as error:
        # A quotation mark inside a cell does no harm, unless it swallows the lines after it.
        rows = _kept(_reader(text, separator, strict=False), most_cells)
        if any("\n" in str(cell) for row in rows for cell in row):
            raise ToolError(faults.NOT_CSV) from error
    joined, overlong = _mend(rows, separator) if len(set(map(len, rows)) - {0}) > 1 else ([], [])
    return Sheet("", rows, (), separator, joined, overlong)


def separator_of(text: str, candidates: str = _SEPARATORS) -> str:
    """Return the one that splits most of the first rows into the same number of cells."""

    def regularity(separator: str) -> int:
        rows = islice(_reader(text[:_SAMPLE_CHARACTERS], separator, strict=False), _SAMPLE_ROWS)
        return max(Counter(len(row) for row in rows if row[1:]).values(), default=0)

    if hint := _excel_hint(text):
        return hint
    return separator if regularity(separator := max(candidates, key=regularity)) else ","


def _excel_hint(text: str) -> str:
    """Return the separator that a first line such as "sep=;" names."""
    line = text[:10].partition("\n")[0].strip('"\r')
    return line[4:] if len(line) == 5 and line.lower().startswith("sep=") else ""


def _reader(text: str, separator: str, strict: bool) -> Iterator[list[str]]:
    # StringIO would copy the text at four bytes a character.
    lines = io.TextIOWrapper(io.BytesIO(text.encode(errors="replace")), "utf-8", newline="")
    return csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=strict)


def _kept(reader: Iterator[list[str]], most_cells: int) -> list[Row]:
    """Most cells of a long sheet repeat one nearby, and are held only once."""
    rows: list[Row] = []
    width = 0
    while batch := list(islice(reader, _BATCH_ROWS)):
        cells, widths = list(chain.from_iterable(batch)), set(map(len, batch))
        shared = map(dict[str, str]().setdefault, cells, cells)
        if len(widths) == 1 and cells:
            rows += zip(*[shared] * len(batch[0]), strict=True)
        else:
            rows += (tuple(islice(shared, len(row))) for row in batch)
        if len(rows) * (width := max(width, *widths)) > most_cells:
            raise ToolError(faults.TOO_MANY_CELLS.fill(limit=most_cells))
    return rows


def _mend(rows: list[Row], separator: str) -> tuple[list[int], list[int]]:
    """Join an unquoted 1,200 where just one way of doing so makes its row fit the table.

    Return the rows that were joined, and those with figures that are still too long.
    """
    joined, overlong = [], []
    for table in (table for table in tables_in(rows) if table.rows and not table.left):
        shortest = min((len(rows[n]) for n in table.numbers if rows[n][1:]), default=1)
        width = max((len(rows[n]) for n in table.header_rows), default=shortest)
        for number in (n for n in table.numbers if len(rows[n]) > width):
            row = [str(cell) for cell in rows[number]]
            cuts = [at for at, pair in enumerate(pairwise(row), 1) if _is_cut(*pair)]
            if separator == "," and len(cuts) == len(row) - width:
                for at in reversed(cuts):
                    row[at - 1 : at + 1] = [f"{row[at - 1]},{row[at]}"]
                rows[number] = tuple(row)
                joined.append(number)
            elif (any(row[width:]) or len(row) > shortest) and "number" in map(kind_of, row):
                overlong.append(number)
    return joined, overlong


def _is_cut(left: str, right: str) -> bool:
    head, tail = left.lstrip("-+($€£¥￥"), right.rstrip(") €元")
    return head.isdecimal() and len(head) < 4 and readings(f"1,{tail}")[0] is not None
