"""The one renderer for text from models and pages. What it gives loads nothing and runs nothing."""

import re
from collections.abc import Callable, Mapping, Sequence
from urllib.parse import quote

from markdown_it.token import Token
from markupsafe import Markup, escape
from mdit_py_plugins.footnote import footnote_plugin

from language.markdown.links import is_web_address, link_key
from language.markdown.marks import marks_in
from language.markdown.parser import markdown_parser

_PARSER = markdown_parser().use(footnote_plugin, inline=False, move_to_end=False)
_SLOT_START, _SLOT_END = "\u2e28", "\u2e29"  # hold a place; punctuation, so emphasis ends at them
_SLOT = re.compile(rf"{_SLOT_START}(\d+){_SLOT_END}")
_OWN_PICTURES = "./media/"  # where the page serves a picture that is cited
_WORDS_AT_AN_END = 5


def link(url: str, words: str, kind: str = "") -> Markup:
    if not (is_web_address(url) or url.startswith(_OWN_PICTURES)):
        return Markup('<span class="{}">{}</span>').format(kind, words)
    tag = Markup('<a class="{}" href="{}" target="_blank" rel="noopener noreferrer">{}</a>')
    return tag.format(kind, url, words)


def at_quote(url: str, words: str) -> str:
    """Return the address with a text fragment, which has a browser scroll to these words."""
    first = words.partition(" … ")[0].strip()
    ends = [pieces := first.split()]
    if len(pieces) > 2 * _WORDS_AT_AN_END:
        ends = [pieces[:_WORDS_AT_AN_END], pieces[-_WORDS_AT_AN_END:]]
    text = ",".join(quote(" ".join(end), safe="").replace("-", "%2D") for end in ends)
    return f"{url.partition('#')[0]}#:~:text={text}" if text else url


def as_typed(text: str, inserts: Sequence[tuple[int, Markup]]) -> Markup:
    """Return a user's text character for character, with our own HTML at these offsets."""
    html, done = Markup(), 0
    for offset, insert in inserts:
        html, done = html + text[done:offset] + insert, offset
    return Markup('<div class="typed">{}{}</div>').format(html, text[done:])


def to_html(
    text: str,
    sources: Mapping[int, str] | None = None,
    inserts: Sequence[tuple[int, Markup]] = (),
    any_address: bool = False,
    address_at: Callable[[int, int], str | None] = lambda offset, source: None,
    marks: Sequence[re.Match[str]] | None = None,
) -> Markup:
    """Only a source's address becomes a link. `inserts` are our own HTML, at offsets in `text`.

    `address_at` may give the mark at an offset a better address than its source's. `marks` are
    the text's citations, where they are known better than by their look.
    """
    urls = sources or {}
    known = {link_key(url) for url in urls.values()}
    text = text.replace(_SLOT_START, " ").replace(_SLOT_END, " ")
    slots = [(offset, offset, html) for offset, html in inserts]
    for mark in marks_in(text, urls) if marks is None else marks:
        address = address_at(mark.start(), int(mark[1])) or urls[int(mark[1])]
        slots.append((mark.start(), mark.end(), link(address, mark[0], "mark")))
    for slot, (start, end, _) in sorted(
        enumerate(slots), key=lambda item: item[1][:2], reverse=True
    ):
        text = f"{text[:start]}{_SLOT_START}{slot}{_SLOT_END}{text[end:]}"

    def decorate(match: re.Match[str]) -> str:
        return slots[int(match[1])][2] if int(match[1]) < len(slots) else ""

    def allowed(url: str) -> bool:
        return is_web_address(url) and (any_address or link_key(url) in known)

    tokens = _PARSER.parse(text)
    for token in tokens:
        if token.type.startswith("paragraph_"):  # a <p> cannot hold the <details> of a claim
            token.tag, token.attrs = "div", {"class": "paragraph"} if token.nesting > 0 else {}
        elif token.type.startswith("heading_"):
            token.tag = f"h{min(6, int(token.tag[1]) + 2)}"
        elif token.type.startswith("footnote_reference_"):
            token.tag = "div"
            if token.nesting > 0:
                token.attrs = {"class": "footnote", "data-label": token.meta["label"]}
        elif token.children:
            token.children = _tamed(token.children, allowed, decorate)
    return Markup(_PARSER.renderer.render(tokens, _PARSER.options, {}))


def _tamed(
    tokens: Sequence[Token],
    allowed: Callable[[str], bool],
    decorate: Callable[[re.Match[str]], str],
) -> list[Token]:
    tamed, in_link = [], False
    for token in tokens:
        if token.type == "link_open":
            if not (in_link := allowed(str(token.attrs["href"]))):
                continue
            token.attrs = {
                "href": token.attrs["href"],
                "target": "_blank",
                "rel": "noopener noreferrer",
            }
        elif token.type == "link_close":
            was_link, in_link = in_link, False
            if not was_link:
                continue
        elif token.type == "footnote_ref":
            token = Token("html_inline", "", 0, content=f"<sup>{escape(token.meta['label'])}</sup>")
        elif token.type in ("text", "image"):
            words = str(escape(token.content))
            html = _SLOT.sub(decorate, words)
            token = Token("html_inline", "", 0, content=html)
        tamed.append(token)
    return tamed
