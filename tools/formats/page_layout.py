"""Pieces of text with their places on a page, put into reading order and into tables.

LiteParse finds the columns and tables. It cannot be handed OCR's findings, and its own text loses
superscripts and strikes, so it is shown a page of numbered stand-ins for the pieces.
"""

from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby, pairwise
from math import inf, isinf
from typing import NamedTuple

from liteparse import LiteParse

from tools.formats.table_text import table_text

_WIDER = 1.5  # stretches the page, or close columns would be taken for words of one cell
_MARGIN_LINES = 3  # a footer and a header may stand between two parts of one table
_FEWEST_ROWS = 3
_ALIGNED = 4  # points


class Piece(NamedTuple):
    """Words with no wide gap among them, or a ruled line. Places are from the top left."""

    text: str
    left: float
    top: float
    right: float
    bottom: float

    @property
    def middle(self) -> float:
        return (self.top + self.bottom) / 2

    @property
    def centre(self) -> float:
        return (self.left + self.right) / 2

    @property
    def height(self) -> float:
        return self.bottom - self.top

    @property
    def is_prose(self) -> bool:
        return len(self.text.encode()) >= 20  # in bytes, as a Chinese character says more

    def turned(self, times: int, width: float, height: float) -> "Piece":
        """Return it as it stands once a page of this size has had so many quarter turns."""
        once = Piece(self.text, height - self.bottom, self.left, height - self.top, self.right)
        return once.turned(times - 1, height, width) if times % 4 else self

    def is_level_with(self, other: "Piece") -> bool:
        return self.top < other.middle < self.bottom or other.top < self.middle < other.bottom


Row = list[list[Piece]]  # the pieces of each cell


class Layout:
    """Lays out a document's pages in turn. A table that runs over keeps its header."""

    def __init__(self) -> None:
        self._header: Row = []  # of the table that ended the last page

    def text(self, pieces: Sequence[Piece], rules: Sequence[Piece] = ()) -> str:
        texts: list[str] = []
        header, self._header, end = self._header, [], 0
        for rows in _blocks(pieces, rules):
            if len(rows) == 1:
                texts.append(_words(piece for cell in rows[0] for piece in cell))
                continue
            if len(texts) <= _MARGIN_LINES and _continues(header, rows):
                rows.insert(0, header)
            texts.append(table_text([list(map(_words, row)) for row in rows]))
            header, self._header, end = [], rows[0], len(texts)
        if len(texts) - end > _MARGIN_LINES:
            self._header = []
        return "\n".join(texts)


def _blocks(pieces: Sequence[Piece], rules: Sequence[Piece]) -> Iterator[list[Row]]:
    """Yield each table, and each other line as a single row.

    The pieces' own order holds, unless it runs across columns of prose line by line.
    """
    has_gaps = any(len(line) > 1 for line in _lines(sorted(pieces, key=lambda p: p.middle)))
    order, tables = _arranged(pieces, rules) if has_gaps else ([], [])
    table_of = {p: at for at, rows in enumerate(tables) for row in rows for c in row for p in c}
    gapped = (line for line in _lines(pieces) if len(line) > 1 and line[0] not in table_of)
    across = sum(all(piece.is_prose for piece in line) for line in gapped)
    for at, group in groupby(order if across >= _FEWEST_ROWS else pieces, table_of.get):
        if at is None:
            for _, lines in groupby(_lines(group), lambda line: len(line) > 1):
                yield from _by_gaps(list(lines))
        elif rows := tables[at]:
            yield from [rows] if len(rows[0]) > 1 else ([row] for row in rows)
            tables[at] = []


def _arranged(
    pieces: Sequence[Piece], rules: Sequence[Piece]
) -> tuple[list[Piece], list[list[Row]]]:
    """Return all the pieces in LiteParse's reading order, and its tables."""
    parser = LiteParse(
        ocr_enabled=False, quiet=True, extract_blocks=True, keep_headers_footers=True
    )
    left, order, tables = {f"{n:05}": piece for n, piece in enumerate(pieces)}, [], []

    def take(text: str) -> list[Piece]:
        numbers = ("".join(filter(str.isdigit, word)) for word in text.split())
        order.extend(found := [left.pop(number) for number in numbers if number in left])
        return found

    for block in parser.parse(_stand_in_page(pieces, rules)).pages[0].blocks or ():
        take(" ".join([block.text or "", *(block.lines or ())]))
        rows = [
            [take(cell.text) for cell in row] for row in [block.header, *(block.rows or ())] if row
        ]
        if any(map(any, rows)):
            tables.append(_proved(rows, pieces, rules))
    return [*order, *left.values()], tables


def _proved(found: list[Row], pieces: Sequence[Piece], rules: Sequence[Piece]) -> list[Row]:
    """LiteParse may leave out a header or a column, or join rows. Rules or gaps then decide."""
    top = min(piece.top for row in found for cell in row for piece in cell)
    for line in _lines(sorted((p for p in pieces if p.middle < top), key=lambda p: p.middle))[-1:]:
        if _continues(header := [[piece] for piece in line], found):
            found, top = [header, *found], line[0].top
    own = {piece for row in found for cell in row for piece in cell}
    bottom = max(piece.bottom for piece in own)
    beside = {p for p in pieces if top < p.middle < bottom} - own
    if 4 * sum(p.is_prose for p in beside) >= 3 * len(beside):
        beside = set()  # another column of the page
    whole = sorted(own | beside, key=lambda piece: (piece.middle, piece.left))
    for rows in (_by_rules(whole, rules), [] if beside else found):
        figures = (sum(not any(map(str.isalpha, p.text)) for p in c) for row in rows for c in row)
        if len(rows) > 1 and max(figures) < 2:
            return [row for row in rows if any(row)]
    return [row for rows in _by_gaps(_lines(whole)) for row in rows]


def _by_rules(pieces: Sequence[Piece], rules: Sequence[Piece]) -> list[Row]:
    """Return no rows unless each piece is boxed in. A merged cell is in each of its rows."""

    def cell_at(x: float, y: float) -> tuple[float, ...]:
        xs = [r.left for r in rules if r.left == r.right and r.top <= y <= r.bottom]
        ys = [r.top for r in rules if r.top == r.bottom and r.left <= x <= r.right]
        starts = (max((e for e in es if e <= at), default=-inf) for es, at in ((xs, x), (ys, y)))
        ends = (min((e for e in es if e > at), default=inf) for es, at in ((xs, x), (ys, y)))
        return *starts, *ends

    cells: dict[tuple[float, ...], list[Piece]] = {}
    for piece in pieces:
        cells.setdefault(cell_at(piece.centre, piece.middle), []).append(piece)
    lefts, tops = (sorted({cell[edge] for cell in cells}) for edge in (0, 1))
    if len(lefts) < 2 or any(isinf(edge) for cell in cells for edge in cell):
        return []
    at = {(x, y): own for (x, top, _, end), own in cells.items() for y in tops if top <= y < end}
    return [[at.get((x, y), []) for x in lefts] for y in tops]


def _by_gaps(lines: list[list[Piece]]) -> list[list[Row]]:
    """Several lines with wide gaps are a table, with a column wherever no gap runs down."""
    starts, reached = [], float("-inf")
    for piece in sorted((piece for line in lines for piece in line), key=lambda piece: piece.left):
        starts += [piece.left] * (piece.left > reached)
        reached = max(reached, piece.right)
    if len(lines) < _FEWEST_ROWS or max(map(len, lines)) < 2:
        return [[[line]] for line in lines]
    if len(starts) > max(map(len, lines)) + 1:  # headings that do not stand over their figures
        is_even = len(set(map(len, lines))) == 1
        return (
            [[[[p] for p in line] for line in lines]] if is_even else [[[line]] for line in lines]
        )
    columns = list(pairwise([*starts, reached + 1]))
    return [[[[p for p in line if a <= p.left < b] for a, b in columns] for line in lines]]


def _stand_in_page(pieces: Sequence[Piece], rules: Sequence[Piece]) -> bytes:
    """Return a PDF in which each piece is its number, then x's in the shape of its other words."""
    drawn = [*pieces, *rules]
    width, height = max(p.right for p in drawn) + 50, max(p.bottom for p in drawn) + 50
    steps = [
        f"{r.left * _WIDER:f} {-r.top:f} m {r.right * _WIDER:f} {-r.bottom:f} l S" for r in rules
    ]
    for number, piece in enumerate(pieces):
        first, *others = piece.text.split()
        lead = "x" if first[0].islower() else "X" * any(map(str.isalpha, first))
        words = " ".join([f"{lead}{number:05}", *("x" * len(word) for word in others)])
        across = max(1, piece.right - piece.left) * _WIDER / (0.6 * len(words))  # as Courier's are
        size, base = max(1, piece.height) * 0.85, -piece.bottom + piece.height * 0.2
        steps.append(
            f"BT /F 1 Tf {across:f} 0 0 {size:f} {piece.left * _WIDER:f} {base:f} Tm ({words})Tj ET"
        )
    content = "\n".join(steps)
    return f"""%PDF-1.4
1 0 obj <</Type/Catalog/Pages 2 0 R>> endobj
2 0 obj <</Type/Pages/Count 1/Kids[3 0 R]>> endobj
3 0 obj <</Type/Page/Parent 2 0 R/MediaBox[0 {-height:f} {width * _WIDER:f} 0]/Contents 4 0 R
/Resources<</Font<</F<</Type/Font/Subtype/Type1/BaseFont/Courier>>>>>>>> endobj
4 0 obj <</Length {len(content)}>> stream
{content}
endstream endobj
trailer <</Root 1 0 R>>""".encode()


def _lines(pieces: Iterable[Piece]) -> list[list[Piece]]:
    lines: list[list[Piece]] = []
    for piece in pieces:
        if lines and piece.is_level_with(lines[-1][-1]):
            lines[-1].append(piece)
        else:
            lines.append([piece])
    return [sorted(line, key=lambda piece: piece.left) for line in lines]


def _words(pieces: Iterable[Piece]) -> str:
    return " ".join(piece.text for line in _lines(pieces) for piece in line)


def _continues(header: Row, rows: Sequence[Row]) -> bool:
    """Whether the rows have no names of their own, and stand in the columns of this header."""
    if len(header) != len(rows[0]) or _has_figures(header) or not _has_figures(rows[0]):
        return False
    return all(
        any(p.left - _ALIGNED < name[0].right and name[0].left < p.right + _ALIGNED for p in cells)
        for at, name in enumerate(header)
        if name and (cells := [piece for row in rows for piece in row[at]])
    )


def _has_figures(row: Row) -> bool:
    return any(piece.text.lstrip("$€£¥-")[:1].isdigit() for cell in row for piece in cell)
