"""A document as a Word file."""

import io
from collections.abc import Mapping, Sequence
from typing import Any

import docx
from docx.enum.style import WD_STYLE_TYPE
from docx.enum.text import WD_ALIGN_PARAGRAPH
from docx.opc.constants import CONTENT_TYPE, RELATIONSHIP_TYPE
from docx.opc.packuri import PackURI
from docx.opc.part import XmlPart
from docx.oxml import OxmlElement, parse_xml
from docx.oxml.ns import nsdecls, qn
from docx.shared import Inches, Mm, Pt, RGBColor
from docx.text.paragraph import Paragraph

from tools.documents.blocks import HEADINGS, Block, Span, parse

_CODE_FONT = "Consolas"
_DEEPEST_STYLE = 3
_TEXT_WIDTH = Mm(160)
_EAST_ASIAN = {"zh": "zh-CN", "ja": "ja-JP", "ko": "ko-KR"}
_ALIGNMENTS = {"center": WD_ALIGN_PARAGRAPH.CENTER, "right": WD_ALIGN_PARAGRAPH.RIGHT}
_NO_NOTES = f"""<w:footnotes {nsdecls("w")}>
<w:footnote w:type="separator" w:id="-1"><w:p><w:r><w:separator/></w:r></w:p></w:footnote>
<w:footnote w:type="continuationSeparator" w:id="0">
<w:p><w:r><w:continuationSeparator/></w:r></w:p></w:footnote></w:footnotes>"""


def word_file(markdown: str, pictures: Mapping[str, bytes] = {}) -> bytes:
    content = parse(markdown, pictures)
    document = _blank(content.language)
    document.core_properties.title = content.title[:200]
    if content.notes:
        _add_notes(document, content.notes)
    _add(document, content.blocks)
    saved = io.BytesIO()
    document.save(saved)
    return saved.getvalue()


def _blank(language: str) -> Any:
    document: Any = docx.Document()
    document.core_properties.author = document.core_properties.comments = ""
    page = document.sections[0]
    page.page_width, page.page_height = Mm(210), Mm(297)
    page.left_margin = page.right_margin = Mm(25)
    for level, size in enumerate((18, 14, 12, 11, 11, 11), 1):
        style = document.styles[f"Heading {level}"]
        style.font.size, style.font.color.rgb = Pt(size), RGBColor(0, 0, 0)
        style.paragraph_format.space_after = Pt(6)
    # Word picks the font for Chinese characters by these, and would take a Japanese one.
    for tag in document.styles.element.iter(qn("w:lang")):
        tag.set(qn("w:eastAsia"), _EAST_ASIAN.get(language, "zh-CN"))
    for tag in document.settings.element.iter(qn("w:themeFontLang")):
        tag.set(qn("w:eastAsia"), _EAST_ASIAN.get(language, "zh-CN"))
    return document


def _add_notes(document: Any, notes: Sequence[Block]) -> None:
    document.styles.add_style("footnote reference", WD_STYLE_TYPE.CHARACTER, True)
    document.styles["footnote reference"].font.superscript = True
    style = document.styles.add_style("footnote text", WD_STYLE_TYPE.PARAGRAPH, True)
    style.font.size, style.paragraph_format.space_after = Pt(9), Pt(2)
    root = parse_xml(_NO_NOTES)
    for number, note in enumerate(notes, 1):
        root.append(element := OxmlElement("w:footnote", {qn("w:id"): str(number)}))
        element.append(own := OxmlElement("w:p"))
        paragraph: Any = Paragraph(own, document)
        paragraph.style = style
        paragraph.add_run(style="footnote reference").element.append(OxmlElement("w:footnoteRef"))
        _add_spans(paragraph, [Span(" "), *note.spans])
    name, package = PackURI("/word/footnotes.xml"), document.part.package
    part = XmlPart(name, CONTENT_TYPE.WML_FOOTNOTES, root, package)
    document.part.relate_to(part, RELATIONSHIP_TYPE.FOOTNOTES)


def _add(document: Any, blocks: Sequence[Block], style: str | None = None, depth: int = 0) -> None:
    level = f" {min(depth + 1, _DEEPEST_STYLE)}" * bool(depth)
    for before, block in zip([None, *blocks], blocks, strict=False):
        follows_table = before and before.tag == "table"
        match block.tag:
            case tag if tag in HEADINGS:
                _fill(document.add_heading(level=HEADINGS[tag]), block)
            case "p" | "pre":
                _fill(paragraph := document.add_paragraph(style=style), block)
                if follows_table:
                    paragraph.paragraph_format.space_before = Pt(10)
            case "hr":
                document.add_paragraph("―" * 12)
            case "img":
                shape = document.add_picture(io.BytesIO(block.picture), width=Inches(5.8))
                shape._inline.docPr.set("descr", block.text)
            case "table":
                if follows_table:  # or Word would join the two
                    document.add_paragraph()
                _add_table(document, block)
            case "blockquote":
                _add(document, block.children, "Quote", depth)
            case "ul" | "ol":
                _add(document, block.children, depth=depth)
            case "li":  # numbers are written out: Word's own would run on into the next list
                is_bullet = block.number is None
                paragraph = document.add_paragraph(style="List" + " Bullet" * is_bullet + level)
                _add_spans(paragraph, [Span(f"{block.number}. ")] * (not is_bullet) + block.spans)
                _add(document, block.children, f"List Continue{level}", depth + 1)


def _add_table(document: Any, block: Block) -> None:
    table = document.add_table(0, len(block.shares), "Table Grid")
    for column, share in zip(table.columns, block.shares, strict=True):
        column.width = int(_TEXT_WIDTH * share)
    for row in block.rows:
        for cell, paragraph in zip(table.add_row().cells, row, strict=True):
            _fill(cell.paragraphs[0], paragraph)
    table.rows[0]._tr.get_or_add_trPr().append(OxmlElement("w:tblHeader"))  # on every page


def _fill(paragraph: Any, block: Block) -> None:
    _add_spans(paragraph, block.spans)
    if block.align in _ALIGNMENTS:
        paragraph.alignment = _ALIGNMENTS[block.align]
    if block.indent:
        paragraph.paragraph_format.first_line_indent = Pt(block.indent)


def _add_spans(paragraph: Any, spans: Sequence[Span]) -> None:
    for span in spans:
        run, looks = paragraph.add_run(span.text), span.looks
        if span.note:
            run.style = "footnote reference"
            run.element.append(OxmlElement("w:footnoteReference", {qn("w:id"): str(span.note)}))
        if looks:
            run.bold, run.italic, run.underline, run.font.strike = (
                look in looks or None for look in ("strong", "em", "u", "s")
            )
        if "sup" in looks or "sub" in looks:
            run.font.superscript, run.font.subscript = "sup" in looks, "sub" in looks
        if "code" in looks:
            run.font.name = _CODE_FONT
