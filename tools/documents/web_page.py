"""A document as HTML that runs nothing and loads nothing."""

from base64 import b64encode
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from pathlib import Path

from markupsafe import Markup, escape

from tools.documents.blocks import HEADINGS, Block, Content, Span, parse

_PAGE = Markup(Path(__file__).with_name("page.html").read_text(encoding="utf-8"))
_TAGS = ("code", "strong", "em", "u", "s", "sup", "sub")


def web_page(markdown: str, pictures: Mapping[str, bytes] = {}) -> bytes:
    content = parse(markdown, pictures)
    body = _Writer(lambda address: True).body(content)
    return (_PAGE % {"language": content.language, "title": content.title, "body": body}).encode()


def html_within_a_page(markdown: str, may_link: Callable[[str], bool]) -> Markup:
    """Its headings rank below the page's own, and its notes have no anchors that could clash."""
    return _Writer(may_link, is_within=True).body(parse(markdown))


@dataclass
class _Writer:
    may_link: Callable[[str], bool]
    is_within: bool = False

    def body(self, content: Content) -> Markup:
        notes = Markup().join(
            self._block(note, id=None if self.is_within else f"note-{number}")
            for number, note in enumerate(content.notes, 1)
        )
        blocks = Markup("\n").join(self._block(block, dir="auto") for block in content.blocks)
        return blocks + (notes and _tag("footer", _tag("ol", notes)))

    def _block(self, block: Block, **attributes: object) -> Markup:
        if (tag := block.tag) == "img":
            return svg_image(block.picture, block.text)
        if self.is_within and tag in HEADINGS:
            tag = f"h{min(6, HEADINGS[tag] + 2)}"
        inner = Markup().join([*map(self._span, block.spans), *map(self._block, block.children)])
        style = f"text-align:{block.align};" * bool(block.align)
        style += f"text-indent:{block.indent}pt" * bool(block.indent)
        return _tag(tag, inner, value=block.number, style=style or None, **attributes)

    def _span(self, span: Span) -> Markup:
        if span.note:
            number = escape(span.note)
            linked = _tag("a", number, href=f"#note-{number}")
            return _tag("sup", number if self.is_within else linked)
        html = Markup("<br>") if span.text == "\n" else escape(span.text)
        if span.address and self.may_link(span.address):
            html = _tag("a", html, href=span.address, target="_blank", rel="noopener noreferrer")
        for tag in _TAGS:
            html = _tag(tag, html) if tag in span.looks else html
        return html


def svg_image(drawing: bytes, description: str) -> Markup:
    """As an image, a drawing can neither run nor load anything."""
    image = Markup('<img class="chart" alt="{}" src="data:image/svg+xml;base64,{}">')
    return image.format(description, b64encode(drawing).decode())


def _tag(name: str, inner: Markup, **attributes: object) -> Markup:
    given = (Markup(' {}="{}"').format(*pair) for pair in attributes.items() if pair[1] is not None)
    element = Markup("<hr>" if name == "hr" else "<{0}{1}>{2}</{0}>")
    return element.format(name, Markup().join(given), inner)
