"""A document, slides or rich text as plain text. anydoc reads the structure.

It drops superscripts, symbols and comments, so each format's module first writes those into the
file's text, with marks from Unicode's range for a program's own use.
"""

import re
from collections.abc import Iterator, Sequence
from typing import Any

import anydoc

from tools.formats import faults
from tools.formats.cells import Cell
from tools.formats.numerals import numeral
from tools.formats.runs import Look, TextRun, joined
from tools.formats.table_text import table_text

MARKS: dict[Look, str] = {
    "plain": "\ufdd0",
    "raised": "\ufdd1",
    "lowered": "\ufdd2",
    "struck": "\ufdd3",
}
HEADER = "\ufdd4"  # in a row that the file itself calls a header; anydoc guesses at others

_LOOKS = {mark: look for look, mark in MARKS.items()}
_MARK = re.compile(f"([{''.join(_LOOKS)}])")
_ONE = {"lower_alpha": "a", "upper_alpha": "A", "lower_roman": "i", "upper_roman": "I"}


def with_look(text: str, look: Look) -> str:
    return text if look == "plain" else MARKS[look] + text + MARKS["plain"]


def comment(author: str, day: str, about: str, words: str) -> str:
    place = f" on “{about[:200].strip()}”" if about.strip() else ""
    return f"Comment{place} ({', '.join(filter(None, [author or 'unsigned', day[:10]]))}): {words}"


def office_blocks(data: bytes, kind: anydoc.Format) -> list[str]:
    """Return the paragraphs and tables, with each note after its paragraph."""
    with faults.opening():
        document = anydoc.to_document(data, kind)
    return list(_Reader(document, "Speaker's notes: " * (kind == "pptx")).blocks(document.blocks))


class _Reader:
    def __init__(self, document: Any, before_quote: str) -> None:
        self._notes = {note.id: note for note in document.notes}
        self._before_quote = before_quote
        self._cited: list[str] = []  # the kind of each note so far
        self._look: Look = "plain"

    def blocks(self, blocks: Sequence[Any], depth: int = 0) -> Iterator[str]:
        for block in blocks:
            if block.list:
                for at, item in enumerate(block.list.items):
                    label = "  " * depth + _label(block.list, at)
                    for text in self.blocks(item.blocks, depth + 1):
                        yield label + text
                        label = ""
            elif block.table:
                yield self._table(block.table.grid)
            elif block.blocks:
                yield self._before_quote + "\n".join(self.blocks(block.blocks))
            else:
                notes: list[str] = []
                text = block.text or joined(self._runs(block.content or (), notes)).strip()
                heading = f"{'#' * block.level} " if block.level else ""
                if text:
                    yield "\n".join([heading + text, *notes])

    def _runs(self, inlines: Sequence[Any], notes: list[str]) -> Iterator[TextRun]:
        for inline in inlines:
            if inline.content:
                yield from self._runs(inline.content, notes)
            elif note := self._notes.pop(inline.note_id, None):
                self._cited.append(note.kind)
                name = f"{note.kind} {self._cited.count(note.kind)}"
                notes.append(f"{name.capitalize()}: {' '.join(self.blocks(note.blocks))}")
                yield TextRun(f" ({name})")
            elif inline.kind in ("line_break", "checkbox"):
                yield TextRun("\n" if inline.checked is None else "☐☑"[inline.checked])
            for part in _MARK.split(inline.text or ""):
                self._look = _LOOKS.get(part, self._look)
                is_struck = inline.style and inline.style.strike
                yield TextRun("" if part in _LOOKS else part, "struck" if is_struck else self._look)

    def _table(self, slots: Sequence[Sequence[Any]]) -> str:
        """A merged cell holds for each row and column that it covers, unless it is a title."""
        grid: list[list[Cell]] = []
        for row in slots:
            grid.append([])
            for slot in row:
                if slot.cell:
                    text: Cell = "; ".join(self.blocks(slot.cell.blocks)).replace("\n", "; ")
                else:
                    is_title = slots[slot.origin_row][slot.origin_col].cell.col_span == len(row) > 1
                    text = "" if is_title else grid[slot.origin_row][slot.origin_col]
                grid[-1].append(text)
        has_header = any(HEADER in str(cell) for row in grid[:1] for cell in row)
        return table_text([[str(c).replace(HEADER, "") for c in row] for row in grid], has_header)


def _label(items: Any, at: int) -> str:
    if items.marker == "bullet":
        return "- "
    usual = f"{numeral(items.start + at, _ONE.get(items.marker, '1'))}."
    return f"{items.items[at].marker_label or usual} "
