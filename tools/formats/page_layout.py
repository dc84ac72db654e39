"""Pieces of text with their places on a page, put into lines and tables."""

from bisect import bisect_right
from collections.abc import Iterable, Sequence
from itertools import groupby
from typing import NamedTuple

from tools.formats.cells import Cell
from tools.formats.table_text import table_text

_FEWEST_ROWS = 3
_LONGEST_CELL = 40  # on average; longer ones are columns of prose


class Piece(NamedTuple):
    """Words with no wide gap among them. Places are measured from the top left."""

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

    def is_level_with(self, other: "Piece") -> bool:
        return self.top < other.middle < self.bottom or other.top < self.middle < other.bottom


def in_lines(pieces: Iterable[Piece]) -> list[list[Piece]]:
    """Keeps the order of the pieces, which is what tells one column of prose from the next."""
    lines: list[list[Piece]] = []
    for piece in pieces:
        if lines and piece.is_level_with(lines[-1][-1]):
            lines[-1].append(piece)
        else:
            lines.append([piece])
    return [sorted(line, key=lambda piece: piece.left) for line in lines]


def put_in(lines: list[list[Piece]], piece: Piece) -> None:
    """Add what was drawn over the page, such as a form's value, beside or under its label."""
    level = [line for line in lines if any(map(piece.is_level_with, line))]
    if level and "\n" not in piece.text:
        line = min(level, key=lambda line: min(abs(piece.left - p.right) for p in line))
        line.insert(sum(other.left <= piece.left for other in line), piece)
        return
    above = [at for at, line in enumerate(lines) if line[0].top <= piece.top]
    lines.insert(max(above, key=lambda at: lines[at][0].top, default=-1) + 1, [piece])


def page_text(lines: Sequence[Sequence[Piece]]) -> str:
    """Several lines in a row that each have wide gaps are a table."""
    blocks = []
    for has_gaps, group in groupby(lines, key=lambda line: len(line) > 1):
        rows = list(group)
        if has_gaps and len(rows) >= _FEWEST_ROWS and (grid := _grid(rows)):
            blocks.append(table_text(grid))
        else:
            blocks += (" ".join(piece.text for piece in line) for line in rows)
    return "\n".join(blocks)


def _grid(rows: Sequence[Sequence[Piece]]) -> list[list[Cell]] | None:
    """A column is a stretch of the page that no gap runs down, so an empty cell keeps its place."""
    pieces = sorted((piece for row in rows for piece in row), key=lambda piece: piece.left)
    if sum(len(piece.text) for piece in pieces) > _LONGEST_CELL * len(pieces):
        return None
    starts, reached = [], float("-inf")
    for piece in pieces:
        if piece.left > reached:
            starts.append(piece.left)
        reached = max(reached, piece.right)
    if len(starts) > max(map(len, rows)) + 1:  # headings that do not stand over their figures
        return (
            [[piece.text for piece in row] for row in rows]
            if len(set(map(len, rows))) == 1
            else None
        )
    grid: list[list[Cell]] = []
    for row in rows:
        cells = [""] * len(starts)
        for piece in row:
            cells[bisect_right(starts, piece.left) - 1] += f" {piece.text}"
        grid.append(list(cells))
    return grid
