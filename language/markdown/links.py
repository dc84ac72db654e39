"""Only a source's address may be a link, and nothing may be an image."""

import re
from collections.abc import Iterable
from typing import Any
from urllib.parse import quote, unquote

from markdown_it.common.utils import normalizeReference

from language.markdown.layout import HIDDEN, PARSER, replace_in_prose, without_code

_WORDS = r"(?:[^\[\]]|\[[^\[\]]{0,300}\]){0,500}+"
_TARGET = r"<[^<>\n]*>|(?:[^()\s]|\([^()\s]*\))*+"
LINK = re.compile(
    rf"!?\[(?P<words>{_WORDS})\]\(\s*(?P<target>{_TARGET})(?:\s+(?:\"[^\"]*\"|'[^']*'))?\s*\)"
)
_REFERENCE = re.compile(r"\[(?P<words>[^\[\]]*)\]\[(?P<label>[^\[\]]*)\]")
_IN_ADDRESS = rf"[^\s<>`|\\\[\]()\"“”‘’\u3000-\u303f\uff00-\uffef{HIDDEN}]"
ADDRESS = re.compile(
    rf"<(?P<angled>[a-z][a-z0-9+.-]{{1,31}}:[^\s<>`]*|[^\s<>@`]{{1,64}}@[^\s<>`]+)>"
    rf"|(?:(?:https?|ftp)://|www\.)(?:{_IN_ADDRESS}|\({_IN_ADDRESS}*\))+(?<![.,;:!?*_~'])"
    r"|[a-z0-9][a-z0-9._+-]{0,63}@[a-z0-9-]+(?:\.[a-z0-9-]+)+",
    re.IGNORECASE,
)
_LOOSE_END = re.compile(rf"(?P<link>{LINK.pattern})|{ADDRESS.pattern}|\](?=\()", re.IGNORECASE)
_STRAY_BACKTICK = re.compile(r"\\.|`")
_ENDS_AN_ADDRESS = re.compile(r"[.,;:!?)*_]*(?:\s|$)")


def drop_definitions(text: str) -> str:
    """Writes `[words][name]` as an inline link, and drops the lines that define such names."""
    found: dict[str, Any] = {}
    PARSER.parse(text, found)
    names = found.get("references", {})
    definitions = [*names.values(), *found.get("duplicate_refs", [])]
    dropped = {line for definition in definitions for line in range(*definition["map"])}

    def inline(link: re.Match[str]) -> str:
        name = normalizeReference(link["label"] or link["words"])
        if name not in names or link["words"].isdigit():
            return link[0]
        return (
            f"{link['words']} [{name}]"
            if name.isdigit()
            else f"[{link['words']}]({names[name]['href']})"
        )

    kept = [line for number, line in enumerate(text.split("\n")) if number not in dropped]
    return replace_in_prose(_REFERENCE, inline, "\n".join(kept))


def tidy_links(text: str, urls: Iterable[str]) -> str:
    """Other links become their words, and other addresses become code, which no viewer links."""
    known = {link_key(url): quote(url, safe="%/:?#@!$&+,;=~*'") for url in urls}
    text = drop_definitions(_reduce_links(text, known))

    def disarm(match: re.Match[str]) -> str:
        if match["link"]:
            is_known = match["target"] in known.values() and "](" not in match["words"]
            return match[0].lstrip("!") if is_known else _code(match, match[0].replace("\n", " "))
        if match[0] == "]":
            return "] "
        address = match["angled"] or match[0]
        if link_key(address) not in known:
            return _code(match, address)
        if match["angled"] or _ENDS_AN_ADDRESS.match(match.string, match.end()):
            return match[0]
        return f"{address} "  # or a viewer would link what follows too

    if ADDRESS.search(text) or "](" in text:  # a stray backtick would pair with one of ours
        text = replace_in_prose(_STRAY_BACKTICK, lambda m: "\\`" if m[0] == "`" else m[0], text)
    return replace_in_prose(_LOOSE_END, disarm, text)


def _reduce_links(text: str, known: dict[str, str]) -> str:
    """A link's words may hold code, or an image that is itself a link."""
    pieces, done = [], 0
    for link in LINK.finditer(without_code(text)):
        words = LINK.sub(r"\g<words>", text[slice(*link.span("words"))])
        url = known.get(link_key(link["target"].strip("<>")))
        pieces += [text[done : link.start()], f"[{words or url}]({url})" if url else words]
        done = link.end()
    return "".join([*pieces, text[done:]])


def _code(match: re.Match[str], content: str) -> str:
    """A code span, set apart from any character that would undo its backticks."""
    before = " " if match.string.endswith(("\\", "`", HIDDEN), 0, match.start()) else ""
    after = " " if match.string.startswith(HIDDEN, match.end()) else ""
    return f"{before}`{content.replace('`', '')}`{after}"


def link_key(url: str) -> str:
    """A link counts as a source's when their keys are equal, here and in the renderer."""
    return unquote(url).partition("#")[0].rstrip("/")
