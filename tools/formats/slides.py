"""PowerPoint slides as text: their shapes, tables, charts' figures and notes."""

import io

from lxml import etree

from tools.formats.office import office_blocks, with_look
from tools.formats.package import repacked, trees_of

_NEW_SLIDE = "\ufdd5"
_OPENING = """<sp xmlns="http://schemas.openxmlformats.org/presentationml/2006/main"
    xmlns:a="http://schemas.openxmlformats.org/drawingml/2006/main">
  <nvSpPr><nvPr><ph type="title"/></nvPr></nvSpPr>
  <txBody><a:p><a:r><a:t>{}</a:t></a:r></a:p></txBody></sp>"""


def slide_texts(package: io.BytesIO) -> list[str]:
    trees = trees_of(package)
    for tree in trees.values():
        for style in tree.iterfind(".//{*}r/{*}rPr[@baseline]"):
            if height := float(style.get("baseline").rstrip("%")):
                node = style.getparent()[-1]
                node.text = with_look(node.text or "", "raised" if height > 0 else "lowered")
        if tree.tag.endswith("}sld"):
            is_hidden = tree.attrib.pop("show", "") in ("0", "false")
            opening = _NEW_SLIDE + "(This slide is hidden in the show.)" * is_hidden
            shapes = tree.find("{*}cSld/{*}spTree")
            shapes[:] = [etree.fromstring(_OPENING.format(opening)), *sorted(shapes, key=_place)]
    text = "\n".join(office_blocks(repacked(package, trees), "pptx"))
    return [slide.strip() for slide in text.split(f"## {_NEW_SLIDE}")[1:]]


def _place(shape: etree._Element) -> tuple[int, int]:
    """Shapes are stored in the order that they were made, and read from the top down."""
    corner = shape.find(".//{*}off[@x][@y]")
    return (0, 0) if corner is None else (int(corner.get("y")), int(corner.get("x")))
