"""CSV and its relatives, whichever separator the spreadsheet chose."""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterator
from itertools import islice

from tools.files.readers.tables import table_text

# A comma comes last so that it loses a tie: "Tea;3,50" has one of each.
_SEPARATORS = "\t;|,"
_EXCEL_HINT = re.compile(r'"?sep=(.)"?\n', re.IGNORECASE)
_SAMPLE_ROWS = 200
_LONGEST_TABLE = 5_000_000  # in characters; as cells it takes some twenty times that in memory


def delimited_text(text: str) -> str:
    """A file that is huge, or not sound CSV, is given as it stands, so no row goes missing."""
    if len(text) > _LONGEST_TABLE:
        return text
    if hint := _EXCEL_HINT.match(text):
        text, separator = text[hint.end() :], hint[1]
    else:
        separator = max(_SEPARATORS, key=lambda candidate: _regularity(text, candidate))
    try:
        return table_text(_rows(text, separator))
    except (csv.Error, ValueError):
        return text


def _rows(text: str, separator: str) -> Iterator[list[str]]:
    lines = (line.rstrip(" \n") + "\n" for line in io.StringIO(text))
    return csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=True)


def _regularity(text: str, separator: str) -> int:
    """How many of the first rows this separator splits into the same number of cells."""
    try:
        widths = Counter(len(row) for row in islice(_rows(text, separator), _SAMPLE_ROWS))
    except csv.Error:
        return 0
    return max((count for width, count in widths.items() if width > 1), default=0)
