"""The text of a PDF, page by page, with its forms' values, its tables and its scanned pages."""

import io
import logging
import re
import threading
import unicodedata
from contextlib import ExitStack
from typing import Any, NamedTuple

import pypdfium2 as pdfium
from pypdfium2 import raw

from language.phrase import Phrase
from tools.contract import ToolError
from tools.formats import faults, ocr
from tools.formats.cells import Cell
from tools.formats.page_layout import Piece, in_lines, page_text, put_in
from tools.formats.pdf_pieces import box_of, overlaid_pieces, text_pieces
from tools.formats.pdf_strikes import Strikes
from tools.formats.table_text import table_text

LOCKED = Phrase(
    en="This PDF is locked with a password. Use a copy without one.",
    zh="这个 PDF 设有密码。请换一份没有密码的版本。",
)
DAMAGED = Phrase(
    en="This PDF is damaged and cannot be opened. Try another copy.",
    zh="这个 PDF 已损坏，无法打开。请换一份再试。",
)

UNREAD_PICTURE = "(A picture on this page was not read.)"
MOST_SCANNED_PAGES = 50  # each takes some seconds
TOO_MANY_SCANS = Phrase(
    en=f"Only {MOST_SCANNED_PAGES} scanned pages of one file are read. Split the file.",
    zh=f"一个文件最多读取 {MOST_SCANNED_PAGES} 页扫描件。请把文件拆开。",
)

_STAMP_CHARACTERS = 200  # a scanner's name, a date or a page number
_SCAN_SHARE, _PICTURE_SHARE = 0.5, 0.1  # of the page
_FEWEST_RULES, _MOST_RULES = 4, 3000  # lines that could rule a table, and that make a drawing
_OUTLINED_LETTERS = 100
_PIXELS = 2000  # of a page's longer side, for OCR
# Fonts give "ﬁ" for "fi" and the radical "⼭" for "山", which no search would match.
_LOOKALIKES = re.compile(r"[\u2e80-\u2fdf\ufb00-\ufb06]")
_UNSTORABLE = re.compile(r"[\x00-\x08\ud800-\udfff\ufffe]")
_LOCK = threading.RLock()  # PDFium is not thread-safe

# pdfminer remarks on every flaw that it mends; without a handler those would reach the terminal.
logging.getLogger("pdfminer").addHandler(logging.NullHandler())


class PdfPage(NamedTuple):
    text: str
    is_unread: bool = False  # a scan, of which `text` has at most a stamp


def pdf_pages(data: bytes, with_ocr: bool = False) -> list[PdfPage]:
    with faults.reading(), ExitStack() as stack:
        reader = _Reader(data, stack, with_ocr and ocr.can_read_pictures())
        pages = [reader.page(number) for number in range(reader.length)]
    if any(page.text and not page.is_unread for page in pages):
        return pages
    if not any(page.is_unread for page in pages):
        raise ToolError(faults.EMPTY)
    raise ToolError(Phrase.joined([faults.SCANNED, *[faults.NEEDS_OCR] * with_ocr]))


def why_unread() -> Phrase:
    """Return why a scanned page of a file is left unread."""
    return TOO_MANY_SCANS if ocr.can_read_pictures() else faults.NEEDS_OCR


class _Reader:
    def __init__(self, data: bytes, stack: ExitStack, with_ocr: bool) -> None:
        self._data, self._stack, self._plumber = data, stack, None
        self._readings_left = MOST_SCANNED_PAGES * with_ocr
        with _LOCK:
            try:
                self._document = pdfium.PdfDocument(data)
            except pdfium.PdfiumError as error:
                is_locked = error.err_code == raw.FPDF_ERR_PASSWORD
                raise ToolError(LOCKED if is_locked else DAMAGED) from error
            stack.callback(self._close)
            self._document.init_forms()
            self.length = len(self._document)

    def page(self, number: int) -> PdfPage:
        with _LOCK:
            with faults.opening(DAMAGED):
                page = self._document[number]
            objects = list(page.get_objects([raw.FPDF_PAGEOBJ_IMAGE, raw.FPDF_PAGEOBJ_PATH]))
            paths = [o for o in objects if o.type == raw.FPDF_PAGEOBJ_PATH]
            pieces = text_pieces(page, Strikes(page, paths).cross)
            overlaid = overlaid_pieces(page, self._document.formenv)
            strokes = sum(raw.FPDFPath_CountSegments(path) for path in paths)
            area = max(1, page.get_width() * page.get_height())
            images = (o for o in objects if o.type == raw.FPDF_PAGEOBJ_IMAGE)
            pictures = [box_of(page, o, o.get_bounds()) for o in images]
            covered = sum(map(_area, pictures)) / area
            is_bare = sum(len(piece.text) for piece in pieces) < _STAMP_CHARACTERS
            is_scan = (is_bare and covered > _SCAN_SHARE) or (
                not pieces and (covered > _PICTURE_SHARE or strokes > _OUTLINED_LETTERS)
            )
            # One with text all over it is a background, or a scan that has been read already.
            figures = [
                box
                for box in pictures
                if _area(box) > _PICTURE_SHARE * area and not is_scan
                if sum(len(p.text) for p in pieces if _holds(box, p)) < _STAMP_CHARACTERS
            ]
            scale, image = _PIXELS / max(page.get_size()), None
            if (is_scan or figures) and self._readings_left:
                self._readings_left -= 1
                image = page.render(scale).to_pil().copy()
            may_be_ruled = len(paths) < _MOST_RULES and strokes > _FEWEST_RULES
            is_upright = not page.get_rotation()
            page.close()
        if is_scan and image:
            return PdfPage(ocr.picture_text(image))
        if (
            may_be_ruled
            and is_upright
            and not overlaid
            and any(len(x) > 1 for x in in_lines(pieces))
        ):
            pieces = self._with_ruled_tables(number, pieces)
        lines = in_lines(pieces)
        for box in figures:
            cut = image and image.crop(tuple(scale * edge for edge in box[1:]))
            overlaid.append(
                box._replace(text=f"{ocr.picture_text(cut)}\n" if cut else UNREAD_PICTURE)
            )
        for piece in overlaid:
            put_in(lines, piece)
        return PdfPage(_tidy(page_text(lines)), is_scan)

    def _with_ruled_tables(self, number: int, pieces: list[Piece]) -> list[Piece]:
        """Only its rules show where a cell of several lines ends. pdfplumber finds them, slowly."""
        import pdfplumber

        plumber: Any = self._plumber or self._stack.enter_context(
            pdfplumber.open(io.BytesIO(self._data))
        )
        self._plumber, page = plumber, plumber.pages[number]
        for table in page.find_tables():
            box = Piece("", *table.bbox)
            inside = [piece for piece in pieces if _holds(box, piece)]
            if inside and len(table.rows) > 1 and len(table.columns) > 1:
                if not _splits_cleanly(inside, table.cells):
                    continue
                text = table_text(_grid(table, inside))
                whole = Piece(f"{text}\n", box.left, box.top, box.right, box.top)
                at = pieces.index(inside[0])
                pieces = [*pieces[:at], whole, *(p for p in pieces[at:] if not _holds(box, p))]
        page.close()
        return pieces

    def _close(self) -> None:
        with _LOCK:
            self._document.close()


def _grid(table: Any, pieces: list[Piece]) -> list[list[Cell]]:
    """A merged cell is repeated in each row and column that it covers, unless it is a title."""
    boxes = [Piece("", *cell) for cell in table.cells]
    texts = {box: " ".join(p.text for p in pieces if _holds(box, p)) for box in boxes}
    lefts, tops = sorted({box.left for box in boxes}), sorted({box.top for box in boxes})
    grid: list[list[Cell]] = [[""] * len(lefts) for _ in tops]
    for box, text in texts.items():
        columns = [at for at, left in enumerate(lefts) if box.left <= left < box.right]
        for row in (
            row for row, top in zip(grid, tops, strict=True) if box.top <= top < box.bottom
        ):
            for at in columns[:1] if len(columns) == len(lefts) else columns:
                row[at] = text
    return grid


def _splits_cleanly(pieces: list[Piece], cells: list[Any]) -> bool:
    """Whether each piece lies within one cell. The boxes of a drawing leave some outside."""
    boxes = [Piece("", *cell) for cell in cells]
    return all(
        any(_holds(box, p) and box.left - 2 <= p.left and p.right <= box.right + 2 for box in boxes)
        for p in pieces
    )


def _holds(box: Piece, piece: Piece) -> bool:
    return box.left <= piece.centre < box.right and box.top <= piece.middle < box.bottom


def _area(box: Piece) -> float:
    return (box.right - box.left) * (box.bottom - box.top)


def _tidy(text: str) -> str:
    text = _LOOKALIKES.sub(lambda found: unicodedata.normalize("NFKC", found[0]), text)
    return _UNSTORABLE.sub("", text).strip()
