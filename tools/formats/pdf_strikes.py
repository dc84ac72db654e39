"""Which text of a PDF is struck out. It has no such style, only a line that is drawn over it."""

from bisect import bisect_left
from collections.abc import Iterator, Sequence
from ctypes import c_float, c_int, c_uint
from typing import Any

from pypdfium2 import raw

from tools.formats.page_layout import Piece
from tools.formats.pdf_pieces import box_of, placed

_THICKEST = 4  # points; more is a highlight or a cell's shading
_HIGHEST, _LOWEST = 0.3, 0.72  # of a letter's box, from its top. An underline is lower.
_MOST_PATHS = 3000  # more make a map or a plan, whose lines cross its labels


class Strikes:
    """The level lines of a page, and those of a reviewer's strike-out marks."""

    def __init__(self, page: Any, paths: Sequence[Any]) -> None:
        drawn = (line for path in paths for line in _lines(page, path))
        lines = [*(drawn if len(paths) < _MOST_PATHS else ()), *_marks(page)]
        self._lines = sorted(lines, key=lambda line: line.middle)
        self._heights = [line.middle for line in self._lines]

    def cross(self, text: Piece) -> bool:
        """Whether a line runs through the middle of some of this text."""
        height = text.bottom - text.top
        first, last = (
            bisect_left(self._heights, text.top + share * height) for share in (_HIGHEST, _LOWEST)
        )
        return any(
            line.left <= text.right and text.left <= line.right for line in self._lines[first:last]
        )


def _lines(page: Any, path: Any) -> Iterator[Piece]:
    """A strike is a stroke or a thin filled bar, and one path may hold many."""
    is_filled, is_stroked = c_int(), c_int()
    raw.FPDFPath_GetDrawMode(path, is_filled, is_stroked)
    if not _shows(
        raw.FPDFPageObj_GetStrokeColor if is_stroked else raw.FPDFPageObj_GetFillColor, path
    ):
        return
    for points in _figures(path):
        xs, ys = zip(*points, strict=True)
        line = box_of(page, path, path.get_matrix().on_rect(min(xs), min(ys), max(xs), max(ys)))
        if line.bottom - line.top < min(_THICKEST, (line.right - line.left) / 2):
            yield line


def _shows(get_colour: Any, path: Any) -> bool:
    *colour, opacity = (c_uint(255) for _ in "rgba")
    is_known = get_colour(path, *colour, opacity)
    return not is_known or (opacity.value > 0 and min(part.value for part in colour) < 200)


def _figures(path: Any) -> list[list[tuple[float, float]]]:
    figures: list[list[tuple[float, float]]] = []
    x, y = c_float(), c_float()
    for number in range(raw.FPDFPath_CountSegments(path)):
        segment = raw.FPDFPath_GetPathSegment(path, number)
        if not figures or raw.FPDFPathSegment_GetType(segment) == raw.FPDF_SEGMENT_MOVETO:
            figures.append([])
        raw.FPDFPathSegment_GetPoint(segment, x, y)
        figures[-1].append((x.value, y.value))
    return figures


def _marks(page: Any) -> Iterator[Piece]:
    place, quad, edges = placed(page), raw.FS_QUADPOINTSF(), raw.FS_RECTF()
    for number in range(raw.FPDFPage_GetAnnotCount(page)):
        note = raw.FPDFPage_GetAnnot(page, number)
        is_hidden = raw.FPDFAnnot_GetFlags(note) & raw.FPDF_ANNOT_FLAG_HIDDEN
        if raw.FPDFAnnot_GetSubtype(note) == raw.FPDF_ANNOT_STRIKEOUT and not is_hidden:
            for at in range(count := raw.FPDFAnnot_CountAttachmentPoints(note)):
                raw.FPDFAnnot_GetAttachmentPoints(note, at, quad)
                xs, ys = (quad.x1, quad.x2, quad.x3, quad.x4), (quad.y1, quad.y2, quad.y3, quad.y4)
                yield place("", min(xs), min(ys), max(xs), max(ys))
            if not count and raw.FPDFAnnot_GetRect(note, edges):
                yield place("", edges.left, edges.bottom, edges.right, edges.top)
        raw.FPDFPage_CloseAnnot(note)
