"""A Word document as Markdown, with tracked changes taken as accepted."""

import re
from collections.abc import Iterator
from typing import IO, Any

import docx
from docx.oxml import parse_xml
from docx.oxml.ns import qn

from tools.files.readers.tables import table_text

_P, _TABLE, _ROW, _CELL, _TEXT = (qn(f"w:{tag}") for tag in ("p", "tbl", "tr", "tc", "t"))
_VAL = qn("w:val")
_SIGNS = {qn("w:tab"): "\t", qn("w:br"): "\n", qn("w:cr"): "\n", qn("w:noBreakHyphen"): "-"}
_UNSEEN = {
    *(qn(f"w:{tag}") for tag in ("pPr", "del", "moveFrom")),
    "{http://schemas.openxmlformats.org/markup-compatibility/2006}Fallback",  # a second copy
}
_MARGIN_PART = re.compile(r"/word/(header|footer|footnotes|endnotes)\d*\.xml")
_HEADING = re.compile(r"heading ([1-6])")
_MOST_COLUMNS = 63  # as in Word


def word_text(package: IO[bytes]) -> str:
    """The body, then the headers, footers and notes. `Paragraph.text` misses form fields."""
    document = docx.Document(package)
    styles = {style.style_id: (style.name or "").lower() for style in document.styles}
    margins = [
        block
        for part in document.part.package.iter_parts()
        if _MARGIN_PART.fullmatch(part.partname)
        for block in _blocks(parse_xml(part.blob), styles)
    ]
    body = _blocks(document.element.body, styles)
    return "\n\n".join(filter(None, [*body, *dict.fromkeys(margins)]))


def _blocks(parent: Any, styles: dict[str, str]) -> Iterator[str]:
    for block in _nearest(parent, _P, _TABLE):
        if block.tag == _TABLE:
            yield table_text(_rows(block))
        elif text := _text(block).strip():
            yield _marker(block, styles) + text


def _rows(table: Any) -> Iterator[list[str]]:
    for row in _nearest(table, _ROW):
        cells: list[str] = []
        for cell in _nearest(row, _CELL):
            span = int(_setting(cell, "w:tcPr", "w:gridSpan") or 1)
            cells += [_text(cell), *[""] * (min(span, _MOST_COLUMNS) - 1)]
        yield cells


def _nearest(parent: Any, *tags: str) -> Iterator[Any]:
    """Descendants with these tags, through whatever wraps them, but not inside each other."""
    for child in parent:
        if child.tag in tags:
            yield child
        elif child.tag not in _UNSEEN:
            yield from _nearest(child, *tags)


def _text(element: Any) -> str:
    return "".join(
        f"\n{_text(node)}\n" if node.tag == _P else _SIGNS.get(node.tag) or node.text or ""
        for node in _nearest(element, _P, _TEXT, *_SIGNS)
    )


def _marker(paragraph: Any, styles: dict[str, str]) -> str:
    style = styles.get(_setting(paragraph, "w:pPr", "w:pStyle"), "")
    if style == "title":
        return "# "
    if heading := _HEADING.fullmatch(style):
        return "#" * int(heading[1]) + " "
    is_numbered = _setting(paragraph, "w:pPr", "w:numPr", "w:numId") not in ("", "0")
    return "- " if is_numbered or style.startswith(("list bullet", "list number")) else ""


def _setting(element: Any, *path: str) -> str:
    found = element.find("/".join(map(qn, path)))
    return "" if found is None else str(found.get(_VAL, ""))
