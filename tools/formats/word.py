"""A Word document as Markdown, with tracked changes taken as accepted."""

import re
from collections.abc import Iterator
from typing import IO, Any

import docx
from docx.oxml import parse_xml
from docx.oxml.ns import qn

from tools.formats import faults
from tools.formats.cells import Cell, Merge, spread
from tools.formats.equations import equation_text
from tools.formats.runs import Look, TextRun, joined
from tools.formats.symbols import symbol_text
from tools.formats.table_text import table_text
from tools.formats.word_numbering import Numbering
from tools.formats.word_styles import Styles, is_on, setting

_P, _TABLE, _ROW, _CELL, _RUN = (qn(f"w:{tag}") for tag in ("p", "tbl", "tr", "tc", "r"))
_MATH, _BOX = qn("m:oMath"), qn("w:txbxContent")
_SIGNS = {"tab": "\t", "ptab": "\t", "br": "\n", "cr": "\n", "noBreakHyphen": "-"}
_UNSEEN = {
    *(qn(f"w:{tag}") for tag in ("pPr", "del", "moveFrom")),
    "{http://schemas.openxmlformats.org/markup-compatibility/2006}Fallback",  # a second copy
}
_PART = re.compile(r"/word/(header|footer|footnotes|endnotes|numbering)\d*\.xml")
_HEADING = re.compile(r"heading ([1-6])")
_POSITIONS: dict[str, Look] = {"superscript": "raised", "subscript": "lowered"}
_STRIKES = ("w:strike", "w:dstrike")
_MOST_COLUMNS = 63  # as in Word


def word_text(package: IO[bytes]) -> str:
    """Return the body, with each note after its paragraph, and then the headers and footers."""
    return _Document(package).text()


class _Document:
    """`Paragraph.text` misses form fields, numbers, notes and much else, so this walks the XML."""

    def __init__(self, package: IO[bytes]) -> None:
        with faults.opening():
            document = docx.Document(package)
            self._parts = [
                (found[1], parse_xml(part.blob))
                for part in document.part.package.iter_parts()
                if (found := _PART.fullmatch(part.partname))
            ]
        self._body = document.element.body
        self._styles = Styles(document.styles.element)
        self._numbering = Numbering(dict(self._parts).get("numbering"), self._styles)
        self._notes = {
            (kind[:-1], note.get(qn("w:id"))): note
            for kind, part in self._parts
            if kind.endswith("notes")
            for note in part
        }
        self._cited: list[str] = []  # the kind of each note so far
        self._after: list[str] = []  # notes and text boxes, which would break into a sentence

    def text(self) -> str:
        body = list(self._blocks(self._body))
        margins = (part for kind, part in self._parts if kind in ("header", "footer"))
        around = dict.fromkeys(block for part in margins for block in self._blocks(part))
        return "\n\n".join(filter(None, [*body, *around]))

    def _blocks(self, parent: Any) -> Iterator[str]:
        for block in _nearest(parent, _P, _TABLE):
            outer, self._after = self._after, []
            text = self._table(block) if block.tag == _TABLE else self._paragraph(block)
            own, self._after = self._after, outer
            yield "\n".join(filter(None, [text, *own]))

    def _paragraph(self, paragraph: Any) -> str:
        number = self._numbering.next_label(paragraph)
        runs = (run for node in _nearest(paragraph, _RUN, _MATH) for run in self._runs(node))
        if not (text := joined(runs).strip()):
            return ""
        style = self._styles.name_of(paragraph)
        heading = _HEADING.fullmatch(style)
        level = int(heading[1]) if heading else style == "title"
        return "#" * level + " " * bool(level) + number + text

    def _runs(self, run: Any) -> Iterator[TextRun]:
        if run.tag == _MATH:
            is_struck = any(map(is_on, run.iter(*map(qn, _STRIKES))))
            yield TextRun(equation_text(run), "struck" if is_struck else "plain")
            return
        if is_on(self._styles.of_run(run, "w:vanish")):
            return
        position = self._styles.of_run(run, "w:vertAlign")
        look = _POSITIONS.get("" if position is None else position.get(qn("w:val")), "plain")
        if any(is_on(self._styles.of_run(run, name)) for name in _STRIKES):
            look = "struck"
        for node in run:
            match node.tag.rpartition("}")[2]:
                case "t":
                    font = setting(run, "w:rPr", "w:rFonts", attribute="w:ascii")
                    yield TextRun(symbol_text(node.text or "", font), look)
                case "sym":
                    sign = chr(int(node.get(qn("w:char"), "20"), 16))
                    yield TextRun(symbol_text(sign, node.get(qn("w:font"), "")), look)
                case "fldChar" if (box := node.find(f".//{qn('w:checkBox')}")) is not None:
                    states = (box.find(qn(name)) for name in ("w:checked", "w:default"))
                    is_ticked = is_on(next((s for s in states if s is not None), None))
                    yield TextRun("☑" if is_ticked else "☐")
                case "footnoteReference" | "endnoteReference" as tag:
                    yield TextRun(self._note(tag.removesuffix("Reference"), node.get(qn("w:id"))))
                case "ruby":
                    yield TextRun("".join(t.text or "" for t in node[-1].iter(qn("w:t"))), look)
                case tag if tag in _SIGNS:
                    yield TextRun(_SIGNS[tag], look if tag == "noBreakHyphen" else "plain")
                case _:
                    boxes = [text for box in _nearest(node, _BOX) for text in self._blocks(box)]
                    self._after += boxes

    def _note(self, kind: str, id_: str) -> str:
        """Return the note's mark, and keep its text for after the paragraph."""
        if (note := self._notes.pop((kind, id_), None)) is None:
            return ""
        self._cited.append(kind)
        name = f"{kind} {self._cited.count(kind)}"
        text = " ".join(self._blocks(note))
        self._after.append(f"{name.capitalize()}: {text}")
        return f" ({name})"

    def _table(self, table: Any) -> str:
        grid: list[list[Cell]] = []
        merges: list[Merge] = []
        rows = list(_nearest(table, _ROW))
        for row in (row for row in rows if row.find(f"{qn('w:trPr')}/{qn('w:del')}") is None):
            cells: list[Cell] = [""] * min(int(setting(row, "w:trPr", "w:gridBefore") or 0), 63)
            for cell in _nearest(row, _CELL):
                span = min(int(setting(cell, "w:tcPr", "w:gridSpan") or 1), _MOST_COLUMNS)
                merge = cell.find(f"{qn('w:tcPr')}/{qn('w:vMerge')}")
                goes_on = merge is not None and merge.get(qn("w:val")) != "restart" and bool(grid)
                top, left = len(grid), len(cells)
                merges.append(((top - goes_on, left), (top, left + span - 1)))
                text = "; ".join(filter(None, self._blocks(cell))).replace("\n", "; ")
                cells += [text, *[""] * (span - 1)]
            grid.append(cells)
        spread(grid, (merge for merge in merges if merge[0] != merge[1]), numbers_too=True)
        repeats = (row.find(f"{qn('w:trPr')}/{qn('w:tblHeader')}") for row in rows[:1])
        return table_text(grid, any(map(is_on, repeats)))


def _nearest(parent: Any, *tags: str) -> Iterator[Any]:
    """Descendants with these tags, through whatever wraps them, but not inside each other."""
    for child in parent:
        if child.tag in tags:
            yield child
        elif child.tag not in _UNSEEN:
            yield from _nearest(child, *tags)
