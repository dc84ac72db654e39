"""CSV and its relatives, whichever separator the spreadsheet chose."""

import csv
import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from functools import lru_cache
from itertools import islice

from tools.contract import ToolError
from tools.formats import faults
from tools.formats.cells import Grid, Row

# A comma comes last so that it loses a tie: "Tea;3,50" has one of each.
_SEPARATORS = "\t;|,"
_EXCEL_HINT = re.compile(r'"?sep=(.)"?\r?\n', re.IGNORECASE)
_LEFT_OPEN = re.compile(r'(?:^|[,;\t|])"[^"\n]*$', re.MULTILINE)
_FENCE = re.compile(r"\A```.*\n|```\s*\Z")
_SHARED_CELLS = 50_000
_SAMPLE_ROWS = 200
_SAMPLE_CHARACTERS = 200_000


def delimited_grid(text: str, most_cells: int) -> tuple[Grid, str]:
    """Return the rows and their separator."""
    text = _FENCE.sub("", text) if text.startswith("```") else text  # as copied from a chat
    separator, hint = separator_of(text), _EXCEL_HINT.match(text)
    text = text[hint.end() :] if hint else text
    try:
        rows = _kept(_reader(text, separator, strict=True), most_cells)
    except csv.Error as error:
        rows = _loose_rows(text, separator, most_cells, error)
    return rows, separator


def _kept(rows: Iterable[list[str]], most_cells: int) -> list[Row]:
    """Most cells of a long sheet repeat an earlier one, and are held only once."""
    shared: Callable[[str], str] = lru_cache(_SHARED_CELLS)(str)
    kept: list[Row] = []
    width = 0
    for row in rows:
        kept.append(tuple(map(shared, row)))
        if len(kept) * (width := max(width, len(row))) > most_cells:
            raise ToolError(faults.TOO_MANY_CELLS.fill(limit=most_cells))
    return kept


def separator_of(text: str, candidates: str = _SEPARATORS) -> str:
    if hint := _EXCEL_HINT.match(text):
        return hint[1]
    sample = text[:_SAMPLE_CHARACTERS]
    separator = max(candidates, key=lambda candidate: _regularity(sample, candidate))
    return separator if _regularity(sample, separator) else ","


def _loose_rows(text: str, separator: str, most_cells: int, error: csv.Error) -> list[Row]:
    """A quotation mark inside a cell does no harm, unless it swallows the lines after it."""
    split = (
        row for line in _lines(text) for row in _reader(line.rstrip("\n"), separator, strict=False)
    )
    rows = _kept(split, most_cells)
    if len({len(row) for row in rows if len(row) > 1}) != 1 or _LEFT_OPEN.search(text):
        raise ToolError(faults.NOT_CSV) from error
    return rows


def _reader(text: str, separator: str, strict: bool) -> Iterator[list[str]]:
    lines = _lines(re.sub(r'" +$', '"', text, flags=re.MULTILINE) if '" ' in text else text)
    return csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=strict)


def _lines(text: str) -> Iterator[str]:
    """One at a time: StringIO would copy the text at four bytes a character."""
    start = 0
    while start < len(text):
        end = text.find("\n", start) + 1 or len(text)
        yield text[start:end]
        start = end


def _regularity(sample: str, separator: str) -> int:
    """How many of the first rows this separator splits into the same number of cells."""
    try:
        rows = islice(_reader(sample, separator, strict=False), _SAMPLE_ROWS)
        widths = Counter(map(len, rows))
    except csv.Error:
        return 0
    return max((count for width, count in widths.items() if width > 1), default=0)
