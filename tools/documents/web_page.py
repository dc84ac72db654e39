"""A document as HTML that runs nothing and loads nothing."""

from base64 import b64encode
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path

from markupsafe import Markup, escape

from tools.documents.blocks import Block, Content, Span, parse
from tools.documents.layout import language_of

_PAGE = Markup(Path(__file__).with_name("page.html").read_text(encoding="utf-8"))
_TAGS = ("code", "strong", "em", "u", "s", "sup", "sub")


def web_page(markdown: str, pictures: Mapping[str, bytes] = {}) -> bytes:
    """Each of the `pictures`, an SVG, is put after the paragraph whose text is its name."""
    content = parse(markdown)
    body = _Writer(lambda address: True, pictures, 0).body(content)
    return (
        _PAGE % {"language": language_of(markdown), "title": content.title, "body": body}
    ).encode()


def html_within_a_page(markdown: str, may_link: Callable[[str], bool]) -> Markup:
    """Its headings rank below the page's own, and its notes have no anchors that could clash."""
    return _Writer(may_link, {}, 2).body(parse(markdown))


class _Writer:
    def __init__(
        self, may_link: Callable[[str], bool], pictures: Mapping[str, bytes], lowered: int
    ) -> None:
        self._may_link = may_link
        self._pictures = dict(pictures)
        self._lowered = lowered

    def body(self, content: Content) -> Markup:
        notes = Markup().join(
            _tag("li", self._spans(note.spans), id=f"note-{number}" * (not self._lowered))
            for number, note in enumerate(content.notes, 1)
        )
        return self._blocks(content.blocks) + (notes and _tag("footer", _tag("ol", notes)))

    def _blocks(self, blocks: Sequence[Block]) -> Markup:
        return Markup("\n").join(map(self._block, blocks, [None, *blocks]))

    def _block(self, block: Block, before: Block | None) -> Markup:
        if block.kind == "table":
            return self._picture(before.text if before else "") + self._table(block)
        inner = self._spans(block.spans) + self._blocks(block.children)
        match block.kind:
            case "heading":
                return _tag(f"h{min(6, block.level + self._lowered)}", inner, dir="auto")
            case "code":
                return _tag("pre", inner)
            case "rule":
                return Markup("<hr>")
            case "quote":
                return _tag("blockquote", inner)
            case "list":
                return _tag("ul" if block.children[0].number is None else "ol", inner, dir="auto")
            case "item":
                return _tag("li", inner, value="" if block.number is None else str(block.number))
        return _tag("p", inner, style=_style(block), dir="auto")

    def _table(self, table: Block) -> Markup:
        def row(block: Block, tag: str = "td") -> Markup:
            cells = (_tag(tag, self._spans(c.spans), style=_style(c)) for c in block.children)
            return _tag("tr", Markup().join(cells))

        head, *rows = table.children
        body = _tag("tbody", Markup().join(map(row, rows)))
        return _tag("table", _tag("thead", row(head, "th")) + body)

    def _picture(self, name: str) -> Markup:
        if not (drawing := self._pictures.pop(name, None)):
            return Markup()
        image = Markup('<img alt="{}" src="data:image/svg+xml;base64,{}">')
        return image.format(name, b64encode(drawing).decode())

    def _spans(self, spans: Sequence[Span]) -> Markup:
        return Markup().join(map(self._span, spans))

    def _span(self, span: Span) -> Markup:
        if span.note:
            number = escape(span.note)
            return _tag(
                "sup", number if self._lowered else _tag("a", number, href=f"#note-{number}")
            )
        html = Markup("<br>") if span.text == "\n" else escape(span.text)
        if span.address and self._may_link(span.address):
            html = _tag("a", html, href=span.address, target="_blank", rel="noopener noreferrer")
        for tag in _TAGS:
            html = _tag(tag, html) if tag in span.looks else html
        return html


def _style(block: Block) -> str:
    align = f"text-align:{block.align};" * bool(block.align)
    return align + f"text-indent:{block.indent}pt" * bool(block.indent)


def _tag(name: str, inner: Markup, **attributes: str) -> Markup:
    written = Markup().join(
        Markup(' {}="{}"').format(*pair) for pair in attributes.items() if pair[1]
    )
    return Markup("<{0}{1}>{2}</{0}>").format(name, written, inner)
