"""Markdown, which is what models write, as a Word document."""

import io
import re
from typing import Any

import docx
from markdown_it.tree import SyntaxTreeNode

from language.markdown.parser import markdown_parser

_MARKDOWN = markdown_parser()
_NOT_IN_XML = re.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")
_CODE_FONT = "Consolas"


def word_file(markdown: str) -> bytes:
    document = docx.Document()
    document.core_properties.author = document.core_properties.comments = ""
    for node in SyntaxTreeNode(_MARKDOWN.parse(markdown)).children:
        _add_block(document, node)
    saved = io.BytesIO()
    document.save(saved)
    return saved.getvalue()


def _add_block(document: Any, node: SyntaxTreeNode, style: str | None = None) -> None:
    match node.type:
        case "heading":
            _add_inline(document.add_heading(level=int(node.tag[1])), node)
        case "paragraph":
            _add_inline(document.add_paragraph(style=style), node)
        case "fence" | "code_block":
            _add_run(document.add_paragraph(), node.content.rstrip("\n"), {"code_inline"})
        case "table":
            _add_table(document, [row for part in node.children for row in part.children])
        case "blockquote":
            for child in node.children:
                _add_block(document, child, "Quote")
        case "bullet_list" | "ordered_list":
            for item in node.children:
                _add_item(document, item)


def _add_item(document: Any, item: SyntaxTreeNode) -> None:
    """Numbers are written out: Word's own would run on from one list into the next."""
    blocks = list(item.children)
    paragraph = document.add_paragraph(style="List" if item.info else "List Bullet")
    if item.info:
        paragraph.add_run(f"{item.info}. ")
    if blocks and blocks[0].type == "paragraph":
        _add_inline(paragraph, blocks.pop(0))
    for block in blocks:
        _add_block(document, block, "List Continue")


def _add_table(document: Any, rows: list[SyntaxTreeNode]) -> None:
    table = document.add_table(0, len(rows[0].children), "Table Grid")
    for row in rows:
        for cell, node in zip(table.add_row().cells, row.children, strict=True):
            _add_inline(cell.paragraphs[0], node)


def _add_inline(paragraph: Any, node: SyntaxTreeNode, *within: str) -> None:
    if node.type in ("softbreak", "hardbreak"):  # a letter's lines stay where they were put
        paragraph.add_run("\n")
    elif node.type in ("text", "code_inline"):
        _add_run(paragraph, node.content, {*within, node.type})
    for child in node.children:
        _add_inline(paragraph, child, *within, node.type)
    if node.type == "link" and node.markup != "autolink":
        _add_run(paragraph, f" ({node.attrs['href']})", set(within))


def _add_run(paragraph: Any, text: str, marks: set[str]) -> None:
    run = paragraph.add_run(_NOT_IN_XML.sub("", text))
    run.bold = bool(marks & {"strong", "th"}) or None
    run.italic = "em" in marks or None
    if "code_inline" in marks:
        run.font.name = _CODE_FONT
