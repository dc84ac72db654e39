"""The one renderer for text from models and pages. What it gives loads nothing and runs nothing."""

import re
from collections.abc import Callable, Mapping, Sequence

from markdown_it.token import Token
from markupsafe import Markup, escape

from language.markdown.links import link_key
from language.markdown.parser import markdown_parser

_PARSER = markdown_parser()
_SLOT_START, _SLOT_END = "\ue010", "\ue011"  # private characters that hold a place through parsing
_MARK_OR_SLOT = re.compile(rf"\[(\d{{1,6}})\]|{_SLOT_START}(\d+){_SLOT_END}")


def is_web_address(url: str) -> bool:
    return url.lower().startswith(("http://", "https://"))


def link(url: str, words: str, kind: str = "") -> Markup:
    if not is_web_address(url):
        return Markup('<span class="{}">{}</span>').format(kind, words)
    tag = Markup('<a class="{}" href="{}" target="_blank" rel="noopener noreferrer">{}</a>')
    return tag.format(kind, url, words)


def to_html(
    text: str,
    sources: Mapping[int, str] | None = None,
    inserts: Sequence[tuple[int, Markup]] = (),
    any_address: bool = False,
) -> Markup:
    """Only a source's address becomes a link. `inserts` are our own HTML, at offsets in `text`."""
    urls = sources or {}
    known = {link_key(url) for url in urls.values()}
    text = text.replace(_SLOT_START, " ").replace(_SLOT_END, " ")
    for slot, (offset, _) in sorted(enumerate(inserts), key=lambda item: -item[1][0]):
        text = f"{text[:offset]}{_SLOT_START}{slot}{_SLOT_END}{text[offset:]}"

    def decorate(match: re.Match[str]) -> str:
        if match[1]:
            return (
                link(urls[int(match[1])], match[0], "mark") if int(match[1]) in urls else match[0]
            )
        return inserts[int(match[2])][1] if int(match[2]) < len(inserts) else ""

    def allowed(url: str) -> bool:
        return is_web_address(url) and (any_address or link_key(url) in known)

    tokens = _PARSER.parse(text)
    for token in tokens:
        if token.type.startswith("paragraph_"):  # a <p> cannot hold the <details> of a claim
            token.tag, token.attrs = "div", {"class": "paragraph"} if token.nesting > 0 else {}
        elif token.type.startswith("heading_"):
            token.tag = f"h{min(6, int(token.tag[1]) + 2)}"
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
        elif token.type in ("text", "image"):
            words = str(escape(token.content))
            html = words if in_link else _MARK_OR_SLOT.sub(decorate, words)
            token = Token("html_inline", "", 0, content=html)
        tamed.append(token)
    return tamed
