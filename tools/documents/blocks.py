"""A document's Markdown as plain blocks, from which every format is made."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace

from markdown_it.rules_inline import StateInline
from markdown_it.tree import SyntaxTreeNode
from mdit_py_plugins.footnote import footnote_plugin

from language.markdown.parser import markdown_parser
from tools.documents.layout import column_shares, language_of

NOT_IN_XML = re.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")
HEADINGS = {f"h{level}": level for level in range(1, 7)}

_TAG = re.compile(
    r"<(/?)(b|strong|i|em|u|s|del|sup|sub|p|center|span|div|ul|ol|li)(?: [^<>]*)?>", re.I
)
_LOOKS = {look: look for look in ("strong", "em", "u", "s", "sup", "sub", "center")} | {
    "b": "strong",
    "th": "strong",
    "i": "em",
    "del": "s",
    "code_inline": "code",
}
_BOXES = {"[ ] ": "☐ ", "[x] ": "☑ ", "[X] ": "☑ "}
_SPACE_WIDTHS = {" ": 5, "\t": 20, "\u3000": 11, "\xa0": 5}  # in points
_WIDEST_INDENT = 300


@dataclass(frozen=True)
class Span:
    text: str
    looks: tuple[str, ...] = ()  # of strong, em, u, s, sup, sub, code and center
    address: str = ""  # the web address that the text spells out, if it is one
    note: int = 0  # the footnote that is set here, counted from 1


@dataclass
class Block:
    """It is known by its tag in HTML, such as h2, p, li or td."""

    tag: str
    spans: list[Span] = field(default_factory=list)
    children: list["Block"] = field(default_factory=list)
    number: int | None = None  # of an item that has one
    indent: int = 0  # of the first line, in points
    align: str = ""
    shares: Sequence[float] = ()  # of a table's width, by column
    picture: bytes = b""  # of an img, whose spans describe it

    @property
    def text(self) -> str:
        return "".join(span.text for span in self.spans)

    @property
    def rows(self) -> list[list["Block"]]:
        """A table's cells."""
        return [row.children for part in self.children for row in part.children]


@dataclass
class Content:
    title: str
    language: str
    blocks: list[Block]
    notes: list[Block]


def parse(markdown: str, pictures: Mapping[str, bytes] = {}) -> Content:
    """Each of the `pictures` is put between a paragraph that holds its name and a table."""
    reader, unplaced = _Reader(markdown), dict(pictures)
    blocks: list[Block] = []
    for block in reader.blocks():
        if block.tag == "table" and blocks and (picture := unplaced.pop(blocks[-1].text, None)):
            blocks.append(Block("img", blocks[-1].spans, picture=picture))
        blocks.append(block)
    title = blocks[0].text if blocks and blocks[0].tag in HEADINGS else ""
    return Content(title, language_of(markdown), blocks, reader.notes)


def _tag(state: StateInline, silent: bool) -> bool:
    before, sign, after = (state.src[at : at + 1] for at in range(state.pos - 1, state.pos + 2))
    if sign == "*" and before.isdecimal() and after.isdecimal():  # 2*3*4 has no 3 in italics
        state.pending += "*" * (not silent)
        state.pos += 1
        return True
    if not (found := _TAG.match(state.src, state.pos, state.posMax)):
        return False
    if not silent:
        state.push("html_inline", found[2].lower(), 0).markup = found[1]
    state.pos = found.end()
    return True


# In a letter, an indented line is no code, and a line over dashes no heading.
_MARKDOWN = markdown_parser().disable(["code", "lheading"]).enable("strikethrough")
_MARKDOWN.use(footnote_plugin, inline=False, move_to_end=False)
_MARKDOWN.inline.ruler.before("emphasis", "tag", _tag)


class _Reader:
    def __init__(self, markdown: str) -> None:
        markdown = markdown.replace("\r\n", "\n").replace("\r", "\n").removeprefix("\ufeff")
        markdown = NOT_IN_XML.sub("", markdown)
        self._lines = markdown.split("\n")
        self._tree = SyntaxTreeNode(_MARKDOWN.parse(markdown))
        definitions = [node for node in self._tree.walk() if node.type == "footnote_reference"]
        self._definitions = {node.meta["label"]: node for node in reversed(definitions)}
        self._numbers: dict[str, int] = {}
        self.notes: list[Block] = []

    def blocks(self) -> Iterator[Block]:
        yield from self._blocks(self._tree.children)
        # A note that nothing points to is still the writer's text.
        used = [self._definitions[label] for label in self._numbers]
        for node in self._tree.walk():
            if node.type == "footnote_reference" and node not in used:
                yield from self._blocks(node.children)

    def _blocks(self, nodes: Sequence[SyntaxTreeNode]) -> Iterator[Block]:
        last = (0, 0)
        for node in nodes:
            match node.type:
                case "heading" | "paragraph" | "th" | "td":
                    yield (block := self._paragraph(node))
                    if node.type == "heading" or all("strong" in s.looks for s in block.spans):
                        last = (0, 0)  # a line in bold is a heading in all but name
                case "fence":
                    yield Block("pre", [Span(node.content.rstrip("\n"), ("code",))])
                case "hr" if "_" in node.markup:  # a line to sign on
                    yield Block("p", [Span("_" * 24)])
                case "bullet_list" | "ordered_list":
                    items, last = self._items(node, last)
                    yield Block(node.tag, children=items)
                case "table":
                    table = Block("table", children=list(self._blocks(node.children)))
                    table.shares = column_shares([[c.text for c in row] for row in table.rows])
                    yield table
                case "hr" | "blockquote" | "thead" | "tbody" | "tr":
                    yield Block(node.tag, children=list(self._blocks(node.children)))

    def _paragraph(self, node: SyntaxTreeNode) -> Block:
        paragraph = Block(node.tag, self._spans(node))
        paragraph.align = str(node.attrs.get("style", "")).removeprefix("text-align:")
        if any("center" in span.looks for span in paragraph.spans):
            paragraph.align = "center"
        if node.tag == "p" and node.map and node.parent is self._tree:
            line = self._lines[node.map[0]]
            width = sum(_SPACE_WIDTHS.get(c, 0) for c in line[: len(line) - len(line.lstrip())])
            paragraph.indent = min(width, _WIDEST_INDENT)
            paragraph.spans[:1] = [replace(s, text=s.text.lstrip()) for s in paragraph.spans[:1]]
        return paragraph

    def _items(
        self, node: SyntaxTreeNode, last: tuple[int, int]
    ) -> tuple[list[Block], tuple[int, int]]:
        """`last` is the number that was typed for the item before, and the one that it was given.

        Items typed "1. 1. 1." count up, also with other text between them.
        """
        last = last if len(node.children) == 1 or node.type == "bullet_list" else (0, 0)
        items = []
        for child in node.children:
            items.append(item := Block("li", children=list(self._blocks(child.children))))
            if item.children and item.children[0].tag == "p":
                item.spans = item.children.pop(0).spans
            if item.spans and (box := _BOXES.get((first := item.spans[0]).text[:4])):
                item.spans[0] = replace(first, text=box + first.text[4:])
            if child.info:
                typed = int(child.info)
                last = typed, last[1] + 1 if last[0] <= typed <= last[1] else typed
                item.number = last[1]
        return items, last

    def _spans(self, parent: SyntaxTreeNode) -> list[Span]:
        spans: list[Span] = []
        tags: set[str] = set()  # that are open: models write <u> and <sup>, which Markdown lacks

        def add(node: SyntaxTreeNode, *within: str) -> None:
            names = {*within, *tags, node.type}
            looks = tuple(sorted({_LOOKS[name] for name in names if name in _LOOKS}))
            if node.type in ("softbreak", "hardbreak"):  # a letter's lines stay where they were put
                spans.append(Span("\n"))
            elif node.type in ("text", "code_inline") and node.content:
                spans.append(Span(NOT_IN_XML.sub("", node.content), looks))
            elif node.type == "footnote_ref":
                spans.append(self._note(node))
            elif node.tag == "li" and not node.markup:
                spans.append(Span("\n• " if spans else "• "))
            elif node.type == "html_inline":
                (tags.discard if node.markup else tags.add)(node.tag)
            for child in node.children if node.markup != "autolink" else ():
                add(child, *within, node.type)
            if node.type == "link":  # on paper, and before a click, one must see where it leads
                href = str(node.attrs["href"])
                shown = Span(href, looks, href * href.startswith(("http://", "https://")))
                if node.markup == "autolink":
                    spans.append(replace(shown, text=node.children[0].content))
                else:
                    spans.extend([Span(" (", looks), shown, Span(")", looks)])

        add(parent)
        return spans

    def _note(self, reference: SyntaxTreeNode) -> Span:
        """A note is set once. Another mention of it is its number, raised."""
        label, above = reference.meta["label"], reference.parent
        while above and above.type != "footnote_reference":
            above = above.parent
        if label in self._numbers or above:  # Word has no note within a note
            return Span(str(self._numbers.get(label, label)), ("sup",))
        self.notes.append(note := Block("li"))
        number = self._numbers[label] = len(self.notes)
        for node in self._definitions[label].walk():
            if node.type in ("inline", "fence"):
                own = self._spans(node) if node.children else [Span(node.content.strip())]
                note.spans += [Span(" ")] * bool(note.spans) + own
        return Span("", note=number)
