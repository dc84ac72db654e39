"""Replaces some text in anybody's Word file, and leaves all else in it as it was."""

import io
import re
from collections.abc import Iterator, Sequence
from difflib import SequenceMatcher
from itertools import accumulate
from typing import Any

import docx
from docx.opc.oxml import serialize_part_xml
from docx.oxml import parse_xml

from language.phrase import Phrase
from tools.contract import ToolError
from tools.documents.blocks import NOT_IN_XML
from tools.documents.matching import fitted, locate
from tools.documents.word_lines import Line, lines_of
from tools.formats import faults
from tools.formats.package import unpack
from tools.formats.word_numbering import Numbering
from tools.formats.word_styles import Styles

_WITH_TEXT = tuple(f"/word/{name}" for name in ("header", "footer", "footnotes", "endnotes"))
_NOTE_MARK = re.compile(r" ?\((?:foot|end)note \d+\)|^(?:Foot|End)note \d+: ")  # as it is read

_COLUMNS = Phrase(
    en="A row of this table has {count} cells, with | between them. Keep that number.",
    zh="这个表格的每行有 {count} 格，用 | 分隔。请保持格数不变。",
)
_NO_MARKDOWN = Phrase(
    en="This Word file keeps its own formatting. Give the new words without Markdown's marks.",
    zh="这个 Word 文件会保留原有的格式。新的文字里请不要带 Markdown 标记。",
)


def edited_word_file(data: bytes, old: str, new: str, max_bytes: int, may_quote: bool) -> bytes:
    """`old` and `new` are worded as the file is read, with headings, lists and rows marked."""
    package = unpack(data, max_bytes)
    with faults.opening():
        document: Any = docx.Document(package)
        parts = {str(part.partname): part for part in document.part.package.iter_parts()}
        others = {p: _root(p) for name, p in parts.items() if name.startswith(_WITH_TEXT)}
        rules = parts.get("/word/numbering.xml")
    styles = Styles(document.styles.element)
    numbering = Numbering(rules and _root(rules), styles)
    roots = [document.element.body, *others.values()]
    lines = [line for root in roots for line in lines_of(root, styles, numbering)]
    old, new = (_NOTE_MARK.sub("", NOT_IN_XML.sub("", text)) for text in (old, new))
    if new.count("**") > old.count("**"):
        raise ToolError(_NO_MARKDOWN)
    named = [line.with_names() for line in lines]
    is_named = any(f"{name}: " in old + new for line in named for name in line.names if name)
    _replace(named if is_named else lines, old, new, may_quote)
    for part, root in others.items():
        part._blob = serialize_part_xml(root)  # python-docx keeps notes only as bytes
    saved = io.BytesIO()
    document.save(saved)
    return saved.getvalue()


def _root(part: Any) -> Any:
    return part.element if hasattr(part, "element") else parse_xml(part.blob)


def _replace(lines: Sequence[Line], old: str, new: str, may_quote: bool) -> None:
    texts = [line.text + "\n\n" for line in lines]
    whole, starts = "".join(texts), [0, *accumulate(map(len, texts))]
    start, end = locate(whole, old, is_prose=True, may_quote=may_quote)
    places = [at for at in range(len(lines)) if starts[at] < end and start < starts[at + 1]]
    first, last = places[0], places[-1] + 1
    after = whole[starts[first] : start] + fitted(whole[start:end], old, new)
    touched = lines[first:last]
    wanted = list(_split(after + whole[end : starts[last]], touched))
    by_nearness = [*reversed(lines[:last]), *lines[last:]]
    above = [line for line in lines[max(0, first - 2) : first] if line.is_row]
    rows = (
        above[1:] or touched
    )  # a row that goes before a total looks like the one above, no header
    kept, previous = _paired(touched, wanted), None
    for at, text in enumerate(wanted):
        if (line := kept.get(at)) is None:
            near: list[Line] = [previous] if previous else []
            line = _alike(
                text, [*near, *by_nearness], [*near, *rows] if touched[0].is_row else near
            )
            line = line.blank_copy()
            if previous:
                _level_with(previous, line).addnext(line.element)
            else:
                _level_with(touched[0], line).addprevious(line.element)
        if line.text != text:
            line.rewrite(_cells(line, text))
        previous = line
    for line in touched:
        if line not in kept.values():
            line.remove()


def _split(text: str, touched: Sequence[Line]) -> Iterator[str]:
    """A blank line begins a paragraph, and so does a label. Another line end is a line break."""
    for block in filter(str.strip, text.split("\n\n")):
        first, *rest = block.strip("\n").split("\n")
        for following in rest:
            if any(_kind_fits(line, following) for line in touched if line.label or line.is_row):
                yield first
                first = following
            else:
                first += f"\n{following}"
        yield first


def _paired(touched: Sequence[Line], wanted: Sequence[str]) -> dict[int, Line]:
    """Return the line that each wanted text is a new wording of, the most alike first."""
    pairs: list[tuple[int, int]] = []
    likeness = {
        (at, place): SequenceMatcher(None, line.text.split(), text.split()).ratio()
        + SequenceMatcher(None, line.text, text).quick_ratio()
        for at, text in enumerate(wanted)
        for place, line in enumerate(touched)
        if _kind_fits(line, text) or len(touched) == len(wanted) == 1
    }
    for at, place in sorted(likeness, key=lambda pair: -likeness[pair]):
        if all((at - other) * (place - its) > 0 for other, its in pairs):  # they keep their order
            pairs.append((at, place))
    return {at: touched[place] for at, place in pairs}


def _alike(text: str, lines: Sequence[Line], rows: Sequence[Line]) -> Line:
    """Return the line whose look a new one takes: the first with its label, or else a plain one."""
    fitting = [line for line in lines if _kind_fits(line, text) and not line.is_row]
    rows = [line for line in rows if line.is_row and "|" in text]
    return next(iter([*rows, *(line for line in fitting if line.label), *fitting]), lines[0])


def _kind_fits(line: Line, text: str) -> bool:
    if line.is_row:
        return "|" in text or len(line.cells) == 1
    return _label_in(text, line.label) is not None and (bool(line.label) or text[0] != "#")


def _label_in(text: str, label: str) -> str | None:
    """Return the text's own label, if it is like this one but for its number."""
    shape = "".join(
        r"\d+" if c.isdigit() else r"\w" if c.isalpha() else re.escape(c) for c in label
    )
    found = re.match(shape.replace(r"\d+\d+", r"\d+"), text)
    return found[0] if found else None


def _cells(line: Line, text: str) -> list[str]:
    if len(had := line.texts) == 1:
        return [text.removeprefix(_label_in(text, line.label) or "")]
    cells = text.split("|")
    given = {name.strip(): value for name, _, value in (cell.partition(": ") for cell in cells)}
    if given.keys() <= set(line.names):
        cells = [given.get(name, "") for name in line.names]
    if len(cells) != len(had):
        raise ToolError(_COLUMNS.fill(count=len(had)))
    return [a if a.strip() == b.strip() else b.strip() for a, b in zip(had, cells, strict=True)]


def _level_with(neighbour: Line, line: Line) -> Any:
    """A paragraph stands beside a row's table, and not beside the row."""
    is_beside_table = neighbour.is_row and not line.is_row
    return neighbour.element.getparent() if is_beside_table else neighbour.element
