"""A Word file's paragraphs and rows, worded as a model reads them, and changeable in place."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from copy import deepcopy
from dataclasses import dataclass, field, replace
from typing import Any

from docx.oxml import OxmlElement
from docx.oxml.ns import qn

from tools.documents.difference import changes
from tools.formats.word_numbering import Numbering
from tools.formats.word_styles import Styles, is_on

_P, _ROW, _CELL, _RUN, _TEXT = (qn(f"w:{tag}") for tag in ("p", "tr", "tc", "r", "t"))
_SIGNS = {qn("w:tab"): "\t", qn("w:br"): "\n", qn("w:cr"): "\n", qn("w:noBreakHyphen"): "-"}
_FALLBACK = "{http://schemas.openxmlformats.org/markup-compatibility/2006}Fallback"
_UNSEEN = (qn("w:del"), qn("w:moveFrom"), _FALLBACK)
_NOT_TEXT = [qn(f"w:{tag}") for tag in ("sectPr", "drawing", "pict", "object", "fldChar")]

Letter = tuple[str, Any]  # with the element that holds it; None for one that the reading adds


@dataclass(eq=False)
class Line:
    """A paragraph, or a table's row. `label` is a heading's "## " or an item's "- " or "2. "."""

    element: Any
    styles: Styles
    label: str = ""
    names: list[str] = field(default_factory=list)  # of a row's columns, where it is read with them

    @property
    def is_row(self) -> bool:
        return bool(self.element.tag == _ROW)

    @property
    def cells(self) -> list[list[Any]]:
        """The paragraphs of each cell. A paragraph is one cell."""
        if not self.is_row:
            return [[self.element]]
        return [list(_own(cell, _P, _CELL, _P)) for cell in _own(self.element, _CELL, _ROW)]

    @property
    def texts(self) -> list[str]:
        return ["".join(letter for letter, _ in self._letters(cell)) for cell in self.cells]

    @property
    def text(self) -> str:
        named = [
            f"{name}: {text}" for name, text in zip(self.names, self.texts, strict=False) if text
        ]
        return self.label + " | ".join(named or self.texts)

    def with_names(self) -> "Line":
        """Return a row as it is read under a sure header: "Item: Tea | Price: 3"."""
        above = list(self.element.itersiblings(_ROW, preceding=True)) if self.is_row else []
        names = Line(above[-1], self.styles).texts if above else []
        return replace(self, names=names) if len(names) == len(self.cells) > 1 else self

    def rewrite(self, texts: list[str]) -> None:
        """Give each cell its text. Words that stay keep their look; new ones take the old ones'."""
        for cell, text in zip(self.cells, texts, strict=True):
            letters = self._letters(cell)
            pieces = [list(letter) for letter in letters]
            for start, end, new in changes("".join(letter for letter, _ in letters), text):
                for piece in pieces[start:end]:
                    piece[0] = ""
                shares = Counter(element for _, element in letters[start:end])
                most_first = sorted(pieces[start:end], key=lambda piece: -shares[piece[1]])
                near = [*most_first, *reversed(pieces[:start]), *pieces[end:]]
                if holder := next((piece for piece in near if piece[1] is not None), None):
                    is_before = start == end and not any(p is holder for p in pieces[:start])
                    holder[0] = new + holder[0] if is_before else holder[0] + new
                else:
                    cell[0].add_r().text = new
            before, after = _by_element(letters), _by_element(pieces)
            for element in (e for e in after if e is not None and after[e] != before[e]):
                _put(element, after[element])

    def blank_copy(self) -> "Line":
        """Return one with the same look, and only the longest run of each cell."""
        copy = replace(self, element=deepcopy(self.element))
        for first, *others in copy.cells:
            runs = sorted(self._runs(first), key=lambda run: len(run.text))
            for gone in (*others, *first.xpath("./*[not(self::w:pPr)] | ./w:pPr/w:sectPr")):
                gone.getparent().remove(gone)
            first.attrib.clear()  # its ids
            for run in runs[-1:]:
                run.text = "…"
                first.append(run)
        return copy

    def remove(self) -> None:
        """One that also holds a picture, a field or a section's layout loses only its words."""
        parent = self.element.getparent()
        is_last = len(parent.findall(self.element.tag)) == 1
        if is_last or next(self.element.iter(*_NOT_TEXT), None) is not None:
            self.rewrite([""] * len(self.cells))
        else:
            parent.remove(self.element)

    def _runs(self, paragraph: Any) -> Iterator[Any]:
        runs = _own(paragraph, _RUN, _P)
        return (run for run in runs if not is_on(self.styles.of_run(run, "w:vanish")))

    def _letters(self, cell: list[Any]) -> list[Letter]:
        letters: list[Letter] = []
        for paragraph in cell:
            own = [
                (letter, node)
                for run in self._runs(paragraph)
                for node in run
                if node.get(qn("w:type")) not in ("page", "column")
                for letter in ((node.text or "") if node.tag == _TEXT else _SIGNS.get(node.tag, ""))
            ]
            letters += [(";", None), (" ", None)] * bool(letters and own) + own
        return letters


def lines_of(root: Any, styles: Styles, numbering: Numbering) -> Iterator[Line]:
    """Yield those with any text, of the body or of another part."""
    for element in root.iter(_P, _ROW):
        if next(element.iterancestors(*_UNSEEN), None) is not None:
            continue
        line = Line(element, styles)
        if not line.is_row:
            style = styles.name_of(element)
            rank = style.removeprefix("heading ")
            level = int(rank) if rank.isdecimal() else style == "title"
            line.label = "#" * level + " " * bool(level) + numbering.next_label(element)
        holder = next(element.iterancestors(_CELL, _P), root)
        if (line.is_row or holder.tag != _CELL) and "".join(line.texts).strip():
            yield line


def _own(parent: Any, tag: str, *holders: str) -> Iterator[Any]:
    """Yield the visible descendants with this tag that lie in no other of the `holders`."""
    found = parent.iterdescendants(tag)
    return (node for node in found if next(node.iterancestors(*holders, *_UNSEEN)) is parent)


def _by_element(letters: list[Any]) -> dict[Any, str]:
    texts: dict[Any, str] = defaultdict(str)
    for letter, element in letters:
        texts[element] += letter
    return texts


def _put(element: Any, text: str) -> None:
    """Set the text in the element's place. python-docx turns tabs and line ends into elements."""
    scratch: Any = OxmlElement("w:r")
    scratch.text = text
    for made in list(scratch):
        element.addprevious(made)
    element.getparent().remove(element)
