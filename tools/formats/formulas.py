"""Keeps text that is written for a spreadsheet from being run there as a formula."""

import re

from tools.formats.delimited import separator_of

_LIVE = tuple("=+-@＝＋－＠")
# A negative amount however it is written, and the dash of an empty cell.
_NEGATIVE = re.compile(r"\s*-(?:[$€£¥￥]?[.,]?\d[\d.,]*(?:[eE][-+]?\d+)? ?[%€]?)?\s*")
# A spreadsheet splits by its country's separator, which may not be the file's.
_LIVE_IF_SPLIT = re.compile(r"""([,;\t]"*)(?==|[+\-@][^,;\t]*[(|!])""")


def looks_live(cell: str) -> bool:
    return cell.lstrip().startswith(_LIVE) and not _NEGATIVE.fullmatch(cell)


def inert_cell(cell: str) -> str:
    """An apostrophe in front is how spreadsheets mark text."""
    return "'" * looks_live(cell) + _LIVE_IF_SPLIT.sub(r"\1'", cell)


def inert_csv(text: str) -> str:
    """Return the text of a CSV file with nothing changed but those apostrophes."""
    separator = separator_of(text, "\t;,")
    rest = rf"[^{separator}\r\n]"

    def inert(cell: re.Match[str]) -> str:
        opening, inner = cell[1] or "", cell[2] or cell[3]
        is_live = looks_live(inner.replace('"', ""))
        return opening + "'" * is_live + _LIVE_IF_SPLIT.sub(r"\1'", inner)

    return re.sub(rf'( *")((?:[^"]|"")*+"{rest}*)|({rest}+)', inert, text)
