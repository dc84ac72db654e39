"""An OpenDocument text, with its comments, headers and footers."""

import io
import zipfile
from typing import Any

from lxml import etree

from tools.contract import ToolError
from tools.formats import faults
from tools.formats.office import HEADER, MARKS, comment, office_blocks, repacked, trees_of

_LONGEST_CHAIN = 20  # styles can be based on each other in a ring


def odt_text(package: io.BytesIO) -> str:
    with faults.opening():
        if b"encryption-data" in zipfile.ZipFile(package).read("META-INF/manifest.xml"):
            raise ToolError(faults.LOCKED)
        body = (trees := trees_of(package))["content.xml"].find("{*}body")[0]
    styles = {_get(s, "name"): s for tree in trees.values() for s in tree.iter("{*}style")}
    margins = trees.get("styles.xml", body).iterfind(".//{*}master-page/*")
    body.extend(
        [block for one in {"".join(m.itertext()): m for m in margins}.values() for block in one]
    )
    for span in body.iter("{*}span"):
        if (position := _position(styles, _get(span, "style-name"))) and position[0] != "0":
            mark = MARKS["lowered" if position.startswith(("sub", "-")) else "raised"]
            span.text, span.tail = mark + (span.text or ""), MARKS["plain"] + (span.tail or "")
    for line in body.iterfind(".//{*}table-header-rows//{*}p"):
        line.text = HEADER + (line.text or "")
    for note in body.findall(".//{*}p//{*}annotation"):
        paragraph = next(note.iterancestors("{*}p"))
        words = " ".join("".join(line.itertext()) for line in note.iter("{*}p"))
        end = etree.SubElement(paragraph, paragraph.tag.removesuffix("p") + "line-break")
        end.tail = comment(note.findtext("{*}creator", ""), note.findtext("{*}date", ""), "", words)
        note.clear(keep_tail=True)
    return "\n\n".join(office_blocks(repacked(package, trees), "odt"))


def _position(styles: dict[str, Any], name: str) -> str:
    for _ in range(_LONGEST_CHAIN):
        if name not in styles:
            break
        if position := "".join(_get(group, "text-position") for group in styles[name]):
            return position
        name = _get(styles[name], "parent-style-name")
    return ""


def _get(node: Any, name: str) -> str:
    return next((value for key, value in node.items() if key.endswith("}" + name)), "")
