"""What is written on a PDF's page, and where: its own text, and what was filled in over it."""

import ctypes
import re
from collections.abc import Callable, Sequence
from typing import Any

from pypdfium2 import raw

from tools.formats.page_layout import Piece
from tools.formats.runs import Look, TextRun, joined

Placer = Callable[[str, float, float, float, float], Piece]

_WORD = re.compile(r"[^\s\x02\ufffe]+[\x02\ufffe]?")  # those two stand for a hyphen at a line's end
_NUMBER_AFTER_A_SIGN = re.compile(r"(?<=[\w)%.,])[-−]?\d")
_WIDE_GAP = 0.6  # of the line's height; a space is about a quarter
_SMALLER, _SHIFT = 0.9, 0.12  # how a superscript's size and base line differ from its line's
_TICKED = (raw.FPDF_FORMFIELD_CHECKBOX, raw.FPDF_FORMFIELD_RADIOBUTTON)
_NOTES = (raw.FPDF_ANNOT_FREETEXT, raw.FPDF_ANNOT_STAMP, raw.FPDF_ANNOT_TEXT)


def placed(page: Any) -> Placer:
    """Return what turns a box in the PDF's own terms into a piece on the page as it is shown."""
    x, y, x_end, y_end = page.get_bbox()
    turns = page.get_rotation() // 90

    def place(text: str, left: float, bottom: float, right: float, top: float) -> Piece:
        box, height, width = (
            (left - x, y_end - top, right - x, y_end - bottom),
            y_end - y,
            x_end - x,
        )
        for _ in range(turns):
            box, height, width = (height - box[3], box[0], height - box[1], box[2]), width, height
        return Piece(text, *box)

    return place


def box_of(page: Any, drawn: Any, edges: Sequence[float]) -> Piece:
    """Return where an object's edges are on the page, also if it is part of a drawing."""
    holder = drawn.container
    while holder:
        edges, holder = holder.get_matrix().on_rect(*edges), holder.container
    return placed(page)("", *edges)


def text_pieces(page: Any, is_crossed: Callable[[Piece], bool]) -> list[Piece]:
    """Return the text in the order that it is drawn, cut at line ends and at wide gaps."""
    letters, place = page.get_textpage(), placed(page)
    codes = (raw.FPDFText_GetUnicode(letters, at) for at in range(letters.count_chars()))
    text = "".join(chr(code) if code < 0x110000 else "\ufffd" for code in codes)

    def box(start: int, end: int) -> Piece:
        first, last = (place("", *letters.get_charbox(at, loose=True)) for at in (start, end - 1))
        left, right = min(first.left, last.left), max(first.right, last.right)
        return Piece(text[start:end], left, first.top, right, first.bottom)

    def struck_letters(start: int, end: int) -> set[int]:
        if not is_crossed(box(start, end)):
            return set()
        letters = ((at, box(at, at + 1)) for at in range(start, end))
        return {
            at
            for at, letter in letters
            if is_crossed(letter._replace(left=letter.centre, right=letter.centre))
        }

    groups: list[list[tuple[Piece, TextRun]]] = []
    for word in _WORD.finditer(text):
        cuts = [
            found.start()
            for found in _NUMBER_AFTER_A_SIGN.finditer(text, word.start(), word.end())
            if _is_smaller(
                box(found.start(), found.start() + 1), box(found.start() - 1, found.start())
            )
        ]
        struck = struck_letters(word.start(), word.end())
        changes = (at for at in range(*word.span())[1:] if (at in struck) != (at - 1 in struck))
        cuts = sorted({*cuts, *changes}) if struck else cuts
        for start, end in zip([word.start(), *cuts], [*cuts, word.end()], strict=True):
            piece, last = box(start, end), groups[-1][-1][0] if groups else None
            words = re.sub("[\x02\ufffe]", "-", piece.text)
            if not (last and piece.is_level_with(last) and _is_near(last, piece)):
                groups.append([(piece, TextRun(words, "struck" if start in struck else "plain"))])
                continue
            if start in struck:
                groups[-1].append((piece, TextRun(" " * (start == word.start()) + words, "struck")))
                continue
            look = _look(piece, last)
            # PDFium puts a space wherever the base line moves.
            is_tight = groups[-1][-1][1].look in ("raised", "lowered") and _touch(last, piece)
            space = " " * (start == word.start() and look == "plain" and not is_tight)
            script = re.match(r"[-−]?\w+|.", words) if look != "plain" else None
            if script and script[0] != words:  # the sentence goes on in the same word
                groups[-1].append((piece, TextRun(script[0], look)))
                piece, words, look = (
                    piece._replace(top=last.top, bottom=last.bottom),
                    words[script.end() :],
                    "plain",
                )
            groups[-1].append((piece, TextRun(space + words, look)))
    letters.close()
    return [
        group[0][0]._replace(text=joined(run for _, run in group), right=group[-1][0].right)
        for group in groups
    ]


def overlaid_pieces(page: Any, form: Any) -> list[Piece]:
    """Return the values of a form's fields, and the notes that were typed onto the page."""
    pieces, place, edges = [], placed(page), raw.FS_RECTF()
    for number in range(raw.FPDFPage_GetAnnotCount(page)):
        note = raw.FPDFPage_GetAnnot(page, number)
        is_hidden = raw.FPDFAnnot_GetFlags(note) & raw.FPDF_ANNOT_FLAG_HIDDEN
        if not is_hidden and (text := _overlaid_text(note, form).strip()):
            raw.FPDFAnnot_GetRect(note, edges)
            low, high = sorted((edges.bottom, edges.top))
            pieces.append(place(" ".join(text.split()), edges.left, low, edges.right, high))
        raw.FPDFPage_CloseAnnot(note)
    return pieces


def _overlaid_text(note: Any, form: Any) -> str:
    if (kind := raw.FPDFAnnot_GetSubtype(note)) in _NOTES:
        text = _string(raw.FPDFAnnot_GetStringValue, note, b"Contents")
        return (text and kind == raw.FPDF_ANNOT_TEXT and f"(comment: {text})") or text
    if kind != raw.FPDF_ANNOT_WIDGET:
        return ""
    if not form:  # pages copied out of a form keep their fields, but not the list of them
        return _string(raw.FPDFAnnot_GetStringValue, note, b"V").replace("Off", "☐")
    if raw.FPDFAnnot_GetFormFieldType(form, note) in _TICKED:
        return "☑" if raw.FPDFAnnot_IsChecked(form, note) else "☐"
    options = range(raw.FPDFAnnot_GetOptionCount(form, note))
    chosen = (at for at in options if raw.FPDFAnnot_IsOptionSelected(form, note, at))
    labels = [_string(raw.FPDFAnnot_GetOptionLabel, form, note, at) for at in chosen]
    return ", ".join(labels) or _string(raw.FPDFAnnot_GetFormFieldValue, form, note)


def _string(function: Callable[..., int], *arguments: object) -> str:
    size = function(*arguments, None, 0)
    buffer = ctypes.create_string_buffer(size)
    function(*arguments, ctypes.cast(buffer, ctypes.POINTER(ctypes.c_ushort)), size)
    return buffer.raw[:-2].decode("utf-16-le", errors="replace")


def _is_near(last: Piece, piece: Piece) -> bool:
    height = max(last.bottom - last.top, piece.bottom - piece.top)
    return max(piece.left - last.right, last.left - piece.right) < _WIDE_GAP * height


def _touch(last: Piece, piece: Piece) -> bool:
    return piece.left - last.right <= _SHIFT * max(last.bottom - last.top, piece.bottom - piece.top)


def _is_smaller(piece: Piece, other: Piece) -> bool:
    return piece.bottom - piece.top < _SMALLER * (other.bottom - other.top) or (
        other.bottom - piece.bottom > 2 * _SHIFT * (other.bottom - other.top)
    )


def _look(piece: Piece, last: Piece) -> Look:
    height = last.bottom - last.top
    if not _touch(last, piece) or not _is_smaller(piece, last):
        return "plain"
    if piece.bottom - piece.top > height / _SMALLER:
        return "plain"
    return "raised" if last.bottom - piece.bottom > _SHIFT * height else "lowered"
