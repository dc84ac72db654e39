"""What is written on a PDF's page, where, and how: raised, lowered or struck out."""

import re
from bisect import bisect_left
from collections.abc import Iterator, Sequence
from contextlib import closing
from functools import cache
from itertools import groupby, pairwise
from math import pi, remainder
from statistics import mode
from typing import Any

from pypdfium2 import raw

from tools.formats.page_layout import Piece
from tools.formats.runs import Look, TextRun, joined

_WORD = re.compile(r"[^\s\0\x02\ufffe]+[\x02\ufffe]?")  # the last two are a hyphen at a line's end
_BULLETS = set("•◦▪●○■□‣\uf0b7\uf0a7")  # belong to the words after them, and are no column
_WIDE_GAP = 0.6  # of the line's height; a space is about a quarter
_SMALLER, _SHIFT = 0.9, 0.12  # how a superscript's size and base line differ from its line's
_MOST_SLANT = 0.3  # of a quarter turn; italics lean less
_HIGHEST, _LOWEST = 0.3, 0.72  # where a strike runs, from a letter's top. An underline is lower.


def turns_to_read(page: Any) -> int:
    """Return the quarter turns that stand most of the page's letters upright."""
    with closing(page.get_textpage()) as letters:
        sample = range(0, count := letters.count_chars(), count // 25 + 1)
        angles = [
            raw.FPDFText_GetCharAngle(letters, at)
            for at in sample
            if not raw.FPDFText_IsGenerated(letters, at)
        ]
    return mode(
        [round(-2 * float(angle) / pi) % 4 for angle in angles] or [int(page.get_rotation()) // 90]
    )


def text_pieces(page: Any, turns: int, strokes: Sequence[Piece]) -> list[Piece]:
    """Return the text, cut at line ends and wide gaps. `strokes` are level lines, from the top."""
    groups: list[list[TextRun]] = []
    pieces: list[Piece] = []
    look: Look = "plain"
    for part, is_struck, is_spaced in _parts(page, turns, strokes):
        last, was = pieces[-1] if pieces else None, look
        look = "struck" if is_struck else "plain"
        # A typewriter's space is as wide as its letters.
        letter_width = (part.right - part.left) / len(part.text.encode())
        widest = max(_WIDE_GAP, 1.1 * letter_width / (part.height or 1))
        widest += 2 * bool(last and last.text in _BULLETS and len(groups[-1]) == 1)
        if not (last and part.is_level_with(last) and _gap(last, part) < widest):
            groups.append([TextRun(part.text, look)])
            pieces.append(part)
            continue
        if is_tight := not is_struck and _gap(last, part) <= _SHIFT:
            rise = (last.bottom - part.bottom) / (last.height or 1)
            if part.height < _SMALLER * last.height or (rise > 2 * _SHIFT and part.top < last.top):
                look = "raised" if rise > _SHIFT else "lowered"
        # PDFium puts a space wherever the base line moves.
        is_spaced &= not (is_tight and {was, look} & {"raised", "lowered"})
        groups[-1].append(TextRun(" " * is_spaced + part.text, look))
        pieces[-1] = last._replace(
            left=min(last.left, part.left), right=max(last.right, part.right)
        )
    return [piece._replace(text=joined(runs)) for piece, runs in zip(pieces, groups, strict=True)]


def crossing(strokes: Sequence[Piece], text: Piece) -> list[Piece]:
    """Return the strokes that run through the middle of some of this text."""
    first, last = (
        bisect_left(strokes, text.top + share * text.height, key=lambda line: line.middle)
        for share in (_HIGHEST, _LOWEST)
    )
    return [
        line for line in strokes[first:last] if line.left <= text.right and text.left <= line.right
    ]


def _parts(page: Any, turns: int, strokes: Sequence[Piece]) -> Iterator[tuple[Piece, bool, bool]]:
    """Yield each stretch of a word that has one look, if it is struck, and if it begins a word."""
    letters = page.get_textpage()
    codes = (raw.FPDFText_GetUnicode(letters, at) for at in range(letters.count_chars()))
    text = "".join(chr(code) if code < 0x110000 else "\ufffd" for code in codes)
    x, y, x_end, y_end = page.get_bbox()

    @cache
    def letter(at: int) -> Piece:
        left, bottom, right, top = letters.get_charbox(at, loose=True)
        return Piece("", left - x, y_end - top, right - x, y_end - bottom).turned(
            turns, x_end - x, y_end - y
        )

    def box(start: int, end: int) -> Piece:
        first, last = letter(start), letter(end - 1)
        words = text[start:end].replace("\x02", "-").replace("\ufffe", "-")
        # PDFium gives a rare character, such as 𠮷 or a formula's 𝑥, in two halves.
        words = words.encode("utf-16", "surrogatepass").decode("utf-16", "replace")
        return Piece(
            words, min(first.left, last.left), first.top, max(first.right, last.right), first.bottom
        )

    def is_struck(one: Piece) -> bool:
        return bool(crossing(strokes, one._replace(left=one.centre, right=one.centre)))

    for word in _WORD.finditer(text):
        start, end = word.span()
        whole, slant = box(start, end), 2 * raw.FPDFText_GetCharAngle(letters, start) / pi + turns
        is_plain = word[0].isalpha() and whole.is_level_with(letter(end - 1))
        # Most words stay whole, as measuring each letter is slow. One at an angle cannot be cut.
        if (is_plain and not crossing(strokes, whole)) or abs(remainder(slant, 4)) > _MOST_SLANT:
            yield whole, False, True
            continue
        alike = groupby(
            map(letter, range(start, end)), lambda one: (round(one.bottom), is_struck(one))
        )
        firsts = [start]
        for _, group in alike:
            firsts.append(firsts[-1] + len(list(group)))
        for first, last in pairwise(firsts):
            yield box(first, last), is_struck(letter(first)), first == start
    letters.close()


def _gap(last: Piece, piece: Piece) -> float:
    return max(piece.left - last.right, last.left - piece.right) / max(last.height, piece.height, 1)
