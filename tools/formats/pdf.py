"""The text of a PDF, page by page, with its forms' values, its tables and its scanned pages."""

import threading
from collections.abc import Iterable, Iterator, Sequence
from contextlib import closing
from typing import Any
from unicodedata import normalize

import pypdfium2 as pdfium
from liteparse import LiteParse
from liteparse.types import ParsedPage
from PIL import Image

from tools.contract import ToolError
from tools.formats import faults
from tools.formats.page_layout import Layout, Piece
from tools.formats.pdf_pieces import crossing, text_pieces, turns_to_read
from tools.formats.pictures import LONGEST_SIDE, picture_text
from tools.formats.sections import Section, scanned_page

_UNREAD_PICTURE = "(A picture on this page was not read.)"

_STAMP_CHARACTERS = 200  # a scanner's name, a date or a page number
_SCAN_SHARE, _PICTURE_SHARE = 0.5, 0.1  # of the page
_MOST_RULES = 3000  # more make a map or a plan, whose lines cross its labels
# Fonts give "ﬁ" for "fi", "𝑥" for "x" and the radical "⼭" for "山", which no search would match.
_LOOKALIKES = {
    code: normalize("NFKC", chr(code))
    for code in (*range(0x2E80, 0x2FE0), *range(0xFB00, 0xFB07), *range(0x1D400, 0x1D800))
}
_UNSTORABLE = dict.fromkeys([*range(9), 0xFFFE])
_LOCK = threading.RLock()  # PDFium is not thread-safe


def pdf_pages(data: bytes, with_ocr: bool = False) -> list[Section]:
    """PDFium gives the letters; LiteParse the lines, pictures, form fields and notes."""
    pages: list[Section] = []
    readings, layout = faults.MOST_SCANNED_PAGES * with_ocr, Layout()
    with faults.reading(), _LOCK, closing(_opened(data)) as document:
        for drawn in _surveyed(data, len(document)):
            with closing(document[drawn.page_num - 1]) as page:
                pages.append(_read(page, drawn, layout, readings > 0))
            readings -= pages[-1].wants_ocr
    if not any(page.text or page.is_picture for page in pages):
        raise ToolError(faults.EMPTY)
    return pages


def page_picture(data: bytes, number: int) -> Image.Image:
    with _LOCK, closing(_opened(data)) as document:
        document.init_forms()
        return _rendered(document[number - 1])


def _opened(data: bytes) -> Any:
    try:
        return pdfium.PdfDocument(data)
    except pdfium.PdfiumError as error:
        is_locked = error.err_code == pdfium.raw.FPDF_ERR_PASSWORD
        raise ToolError(faults.LOCKED if is_locked else faults.DAMAGED) from error


def _surveyed(data: bytes, length: int) -> Iterator[ParsedPage]:
    parser = LiteParse(
        ocr_enabled=False,
        quiet=True,
        max_pages=length,
        extract_blocks=True,
        extract_annotations=True,
        extract_form_fields=True,
        extract_vector_graphics=True,
        include_complexity=True,
    )
    with faults.opening():
        # With anything before its mark, LiteParse would take it for another format.
        for batch in parser.parse_batches(data[data.find(b"%PDF-") :]):
            yield from batch.result.pages


def _read(page: Any, drawn: ParsedPage, layout: Layout, with_ocr: bool) -> Section:
    assert drawn.complexity
    turns = turns_to_read(page)

    def upright(shown: Iterable[Piece]) -> list[Piece]:
        return [
            p.turned(turns - page.get_rotation() // 90, drawn.width, drawn.height) for p in shown
        ]

    rules = upright(_rules(drawn))
    notes = (note for note in drawn.annotations or () if note.subtype == "strikeout")
    marks = upright(
        _at(box) for n in notes for box in (n.quadpoint_rects or filter(None, [n.rect]))
    )
    strokes = sorted([*(r for r in rules if r.top == r.bottom), *marks], key=lambda r: r.middle)
    pieces = text_pieces(page, turns, strokes)
    covered = drawn.complexity.full_page_image or drawn.complexity.image_coverage
    is_scan = (_length(pieces) < _STAMP_CHARACTERS and covered > _SCAN_SHARE) or (
        not pieces and (covered > _PICTURE_SHARE or "vector-text" in drawn.complexity.reasons)
    )
    if is_scan and with_ocr:
        return scanned_page(drawn.page_num, picture_text(_rendered(page), layout), is_read=True)
    # One with text all over it is a background, or a scan that has been read already.
    figures = [
        box
        for box in (_at(b.bbox) for b in drawn.blocks or () if b.kind == "figure" and b.bbox)
        if (box.right - box.left) * box.height > _PICTURE_SHARE * drawn.width * drawn.height
        if _length([p for p in pieces if _holds(box, p)]) < _STAMP_CHARACTERS and not is_scan
    ]
    strikes = {line for piece in pieces for line in crossing(strokes, piece)}
    added = list(_filled_in(drawn))
    for box in figures:
        text = _UNREAD_PICTURE
        if with_ocr:
            image = _rendered(page)
            edges: Any = tuple(edge * image.width / drawn.width for edge in box[1:])
            text = picture_text(image.crop(edges), Layout())
        added.append(box._replace(text=text))
    for piece in upright(piece for piece in added if piece.text):
        _put_in(pieces, piece)
    text = layout.text(pieces, [rule for rule in rules if rule not in strikes])
    text = text.translate(_LOOKALIKES).translate(_UNSTORABLE).strip()
    if is_scan:
        return scanned_page(drawn.page_num, text, is_read=False)
    return Section(text, "page", str(drawn.page_num), wants_ocr=bool(figures))


def _rules(drawn: ParsedPage) -> list[Piece]:
    """Return the level and upright lines that show: not the edges of a pale highlight."""
    lines = drawn.vector_graphics.lines if drawn.vector_graphics else []
    rules = []
    for line in lines if len(lines) < _MOST_RULES else ():
        paint = line.stroke_color if line.stroke else line.fill_color
        opacity, *colour = bytes.fromhex(paint or "ff000000")
        if opacity and min(colour) < 240:
            left, right = sorted(round(x, 1) for x in (line.x1, line.x2))
            top, bottom = sorted(round(y, 1) for y in (line.y1, line.y2))
            rules.append(Piece("", left, top, right, bottom))
    return rules


def _filled_in(drawn: ParsedPage) -> Iterator[Piece]:
    """Yield the values of a form's fields, and the notes that were typed onto the page."""
    for field in drawn.form_fields or ():
        value = ", ".join(field.selected_options) or field.value or ""
        if field.rect:
            yield _at(field.rect, value if field.checked is None else "☐☑"[field.checked])
    for note in drawn.annotations or ():
        if note.rect and note.contents and note.subtype not in ("link", "widget", "popup"):
            is_typed = note.subtype in ("freetext", "stamp")
            author = f" by {note.title}" if note.title else ""
            yield _at(
                note.rect, note.contents if is_typed else f"(comment{author}: {note.contents})"
            )


def _put_in(pieces: list[Piece], new: Piece) -> None:
    """Add what was drawn over the page beside its label, or else under the line above it."""
    level = [piece for piece in pieces if piece.is_level_with(new) and "\n" not in new.text]
    above = (piece for piece in pieces if piece.top <= new.top)
    line = min(
        level or above, key=lambda p: abs(new.left - p.right) if level else -p.top, default=None
    )
    # A field's box is taller than its line, and may stand higher.
    top, bottom = (line.top, line.bottom) if line and level else (new.top, new.top + 12)
    pieces.insert(pieces.index(line) + 1 if line else 0, new._replace(top=top, bottom=bottom))


def _rendered(page: Any) -> Image.Image:
    image: Image.Image = page.render(LONGEST_SIDE / max(page.get_size())).to_pil().copy()
    return image


def _at(box: Any, text: str = "") -> Piece:
    return Piece(" ".join(text.split()), box.x, box.y, box.x + box.width, box.y + box.height)


def _holds(box: Piece, piece: Piece) -> bool:
    return box.left <= piece.centre < box.right and box.top <= piece.middle < box.bottom


def _length(pieces: Sequence[Piece]) -> int:
    return sum(len(piece.text) for piece in pieces)
