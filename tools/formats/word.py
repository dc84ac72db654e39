"""A Word document, with tracked changes taken as accepted, and with its comments."""

import io
from typing import Any

from docx.oxml.ns import nsmap, qn
from lxml import etree

from tools.contract import ToolError
from tools.formats import faults
from tools.formats.office import (
    MARKS,
    NUMERAL,
    comment,
    office_blocks,
    repacked,
    trees_of,
    with_look,
)
from tools.formats.runs import Look
from tools.formats.symbols import symbol_text

_POSITIONS: dict[str, Look] = {"superscript": "raised", "subscript": "lowered"}
_LONGEST_CHAIN = 20  # styles can be based on each other in a ring
_ONE = {  # the numerals that anydoc would write as digits, by how their formats' names begin
    **dict.fromkeys(["chineseCounting", "japaneseCounting", "taiwanese", "ideographDigital"], "一"),
    **{"chineseLegal": "壹", "ideographTraditional": "甲", "decimalEnclosedCircle": "①"},
}


def word_text(package: io.BytesIO) -> str:
    """Return the body, with notes and comments after their paragraphs, then headers and footers."""
    trees = trees_of(package)
    parts = {tree.tag.rpartition("}")[2]: tree for n, tree in trees.items() if n.count("/") == 1}
    if "document" not in parts:
        raise ToolError(faults.DAMAGED)
    styles = {style.get(qn("w:styleId")): style for style in parts.get("styles", ())}
    for run in [run for tree in trees.values() for run in tree.iter(qn("w:r"))]:
        _write_out(run, styles)
    for equation in _all(parts["document"], ".//m:oMath[.//w:strike or .//w:dstrike]"):
        equation.addprevious(_run(MARKS["struck"]))
        equation.addnext(_run(MARKS["plain"]))
    _add_comments(parts["document"], {c.get(qn("w:id")): c for c in parts.get("comments", ())})
    for definition in parts.get("numbering", ()):
        _mark_numerals(definition)
    margins = {_text(t): t for t in trees.values() if t.tag in (qn("w:hdr"), qn("w:ftr"))}
    parts["document"][-1].extend([block for margin in margins.values() for block in margin])
    return "\n\n".join(office_blocks(repacked(package, trees), "docx"))


def _write_out(run: Any, styles: dict[str, Any]) -> None:
    """Put what the run shows by its font or its position into its text."""
    paragraph = next(run.iterancestors(qn("w:p")), run)
    holders = [run]
    for id_ in (_value(run, "w:rPr/w:rStyle"), _value(paragraph, "w:pPr/w:pStyle")):
        while id_ in styles and len(holders) < _LONGEST_CHAIN:
            holders.append(styles[id_])
            id_ = _value(styles[id_], "w:basedOn")

    def setting(name: str) -> str:
        return next(filter(None, (_value(holder, f"w:rPr/w:{name}") for holder in holders)), "0")

    if _is_on(setting("vanish")):
        run.clear()
    if (box := run.find(".//w:checkBox", nsmap)) is not None:
        run.addprevious(_run("☐☑"[_is_on(_value(box, "w:checked") or _value(box, "w:default"))]))
    for node in run.iterchildren(qn("w:t"), qn("w:sym")):
        font = node.get(qn("w:font")) or _value(run, "w:rPr/w:rFonts", "w:ascii")
        text = chr(int(code, 16)) if (code := node.get(qn("w:char"))) else node.text or ""
        look = _POSITIONS.get(setting("vertAlign"), "plain")
        node.tag, node.text = qn("w:t"), with_look(symbol_text(text, font), look)
    for base in run.findall("w:ruby/w:rubyBase", nsmap):
        run.addprevious(_run(_text(base)))
        run.remove(base.getparent())
    if run.find(".//w:txbxContent", nsmap) is not None and run.getparent() is paragraph:
        paragraph.append(run)  # or the box would break into a sentence


def _add_comments(document: Any, comments: dict[str, Any]) -> None:
    about: dict[str, str] = {}
    are_open: set[str] = set()
    for node in list(document.iter(qn("w:t"), "{*}commentRangeStart", "{*}commentRangeEnd")):
        if node.tag == qn("w:t"):
            about |= {id_: about.get(id_, "")[:200] + (node.text or "") for id_ in are_open}
        else:
            are_open ^= {node.get(qn("w:id"))}
    for mark in _all(document, ".//w:p//w:commentReference"):
        if (note := comments.get(id_ := mark.get(qn("w:id")))) is not None:
            words = " ".join(map(_text, note.iter(qn("w:p"))))
            author, day = (note.get(qn(name), "") for name in ("w:author", "w:date"))
            run = _run(comment(author, day, about.get(id_, ""), words))
            run.insert(0, etree.Element(qn("w:br")))
            next(mark.iterancestors(qn("w:p"))).append(run)


def _mark_numerals(definition: Any) -> None:
    for level in definition.iter(qn("w:lvl")):
        kind, gap = _value(level, "w:numFmt"), f"%{int(level.get(qn('w:ilvl'), 0)) + 1}"
        if one := next((one for name, one in _ONE.items() if kind.startswith(name)), ""):
            for label in _all(definition, ".//w:lvl[not(w:isLgl)]/w:lvlText[@w:val]"):
                pattern = label.get(qn("w:val"))
                label.set(qn("w:val"), pattern.replace(gap, NUMERAL + one + gap + NUMERAL))


def _run(text: str) -> Any:
    run = etree.Element(qn("w:r"))
    etree.SubElement(run, qn("w:t")).text = text
    return run


def _text(element: Any) -> str:
    return "".join(node.text or "" for node in element.iter(qn("w:t")))


def _all(element: Any, path: str) -> Any:
    return element.xpath(path, namespaces=nsmap)


def _value(element: Any, path: str, attribute: str = "w:val") -> str:
    """A setting that is there with no value is on."""
    found = element.find(path, nsmap)
    return "" if found is None else str(found.get(qn(attribute), "1"))


def _is_on(value: str) -> bool:
    return value not in ("", "0", "false", "off")
