"""A Word document, with tracked changes taken as accepted, and with its comments."""

import io
from typing import Any

from docx.oxml.ns import nsmap, qn
from lxml import etree

from tools.contract import ToolError
from tools.formats import faults
from tools.formats.office import HEADER, MARKS, comment, office_blocks, with_look
from tools.formats.package import repacked, trees_of
from tools.formats.runs import Look
from tools.formats.symbols import symbol_text
from tools.formats.word_numbering import Numbering
from tools.formats.word_styles import Styles, is_on, setting

_POSITIONS: dict[str, Look] = {"superscript": "raised", "subscript": "lowered"}


def word_text(package: io.BytesIO) -> str:
    """Return the body, with notes and comments after their paragraphs, then headers and footers."""
    trees = trees_of(package)
    own = (tree for name, tree in trees.items() if name.rpartition("/")[0] == "word")
    parts = {tree.tag.rpartition("}")[2]: tree for tree in own}
    if "document" not in parts:
        raise ToolError(faults.DAMAGED)
    styles = Styles(parts.get("styles", parts["document"]))
    _write_out_numbers(parts, styles)
    for run in [run for tree in trees.values() for run in _all(tree, ".//w:p//w:r")]:
        _write_out(run, styles)
    for equation in _all(parts["document"], ".//m:oMath[.//w:strike or .//w:dstrike]"):
        equation.addprevious(_run(MARKS["struck"]))
        equation.addnext(_run(MARKS["plain"]))
    for mark in filter(is_on, _all(parts["document"], ".//w:tr[1][w:tc/w:p]/w:trPr/w:tblHeader")):
        mark.getparent().getparent().find("w:tc/w:p", nsmap).append(_run(HEADER))
    _add_comments(parts["document"], {c.get(qn("w:id")): c for c in parts.get("comments", ())})
    margins = {_text(t): t for t in trees.values() if t.tag in (qn("w:hdr"), qn("w:ftr"))}
    parts["document"][-1].extend([block for margin in margins.values() for block in margin])
    return "\n\n".join(office_blocks(repacked(package, trees), "docx"))


def _write_out_numbers(parts: dict[str, Any], styles: Styles) -> None:
    """anydoc would write 第三条 as 第3条, and an edit must find a clause as it was read."""
    numbering = Numbering(parts.get("numbering"), styles)
    for paragraph in _all(parts["document"], ".//w:p[not(ancestor::*[local-name()='Fallback'])]"):
        if (label := numbering.next_label(paragraph)) and _text(paragraph).strip():
            paragraph.insert(paragraph[0].tag == qn("w:pPr"), _run(label))
    for part in parts.values():
        etree.strip_elements(part, qn("w:numPr"), qn("w:num"))


def _write_out(run: Any, styles: Styles) -> None:
    """Put what the run shows by its font or its position into its text."""
    if is_on(styles.of_run(run, "w:vanish")):
        run.clear()
    for box in run.findall("w:fldChar/w:ffData/w:checkBox", nsmap):
        states = [*box.findall("w:checked", nsmap), box.find("w:default", nsmap)]
        run.addprevious(_run("☐☑"[is_on(states[0])]))
    position = styles.of_run(run, "w:vertAlign")
    look = _POSITIONS.get("" if position is None else position.get(qn("w:val")), "plain")
    for node in run.iterchildren(qn("w:t"), qn("w:sym")):
        font = node.get(qn("w:font")) or setting(run, "w:rPr", "w:rFonts", attribute="w:ascii")
        text = chr(int(code, 16)) if (code := node.get(qn("w:char"))) else node.text or ""
        node.tag, node.text = qn("w:t"), with_look(symbol_text(text, font), look)
    for base in run.findall("w:ruby/w:rubyBase", nsmap):
        run.addprevious(_run(_text(base)))
        run.remove(base.getparent())
    if run.find(".//w:txbxContent", nsmap) is not None:
        run.getparent().append(run)  # or the box would break into a sentence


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


def _run(text: str) -> Any:
    run = etree.Element(qn("w:r"))
    etree.SubElement(run, qn("w:t"), {qn("xml:space"): "preserve"}).text = text
    return run


def _text(element: Any) -> str:
    return "".join(node.text or "" for node in element.iter(qn("w:t")))


def _all(element: Any, path: str) -> Any:
    return element.xpath(path, namespaces=nsmap)
