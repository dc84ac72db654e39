"""Only a source's address may be a link, and nothing may be an image."""

import re
from collections.abc import Mapping
from typing import Any
from urllib.parse import quote, unquote

from markdown_it import MarkdownIt

from language.markdown.layout import HIDDEN, replace_in_prose, without_code

_WORDS = r"(?:[^\[\]]|\[[^\[\]]{0,300}\]){0,500}+"
_TARGET = r"<[^<>\n]*>|(?:[^()\s]|\([^()\s]*\))*+"
LINK = re.compile(
    rf"!?\[(?P<words>{_WORDS})\]\(\s*(?P<target>{_TARGET})(?:\s+(?:\"[^\"]*\"|'[^']*'))?\s*\)"
)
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
_DEFINITIONS = MarkdownIt("commonmark", {"html": False}).enable("table").disable("inline")


def is_web_address(url: str) -> bool:
    return url.lower().startswith(("http://", "https://"))


def tidy_links(text: str, urls: Mapping[int, str]) -> str:
    """Keep only the links to these sources. Other addresses become code, which no viewer links."""
    known = {link_key(url): quote(url, safe="%/:?#@!$&+,;=~*'") for url in urls.values()}
    text = _reduce_links(text, known, urls)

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
    return _escape_definitions(replace_in_prose(_LOOSE_END, disarm, text))


def _reduce_links(text: str, known: Mapping[str, str], urls: Mapping[int, str]) -> str:
    """A link's words may hold code, or an image that is itself a link."""
    pieces, done = [], 0
    for link in LINK.finditer(without_code(text)):
        words = _reduce_links(text[slice(*link.span("words"))], {}, {})
        key = link_key(link["target"].strip("<>"))
        aside = text[link.end("words") + 1 : link.end()]
        if words.isdecimal() and link_key(urls.get(int(words[:9]), " ")) == key:
            reduced = f"[{words}]"
        elif url := known.get(key):
            reduced = f"[{words or url}]({url})"
        elif ADDRESS.search(aside):
            reduced = f"{words} {aside}"
        else:  # it may be no link at all, as in "80元[3](单程)"
            reduced = f"{text[link.start() : link.start('words')]}{words}] {aside}"
        pieces += [text[done : link.start()], reduced]
        done = link.end()
    return "".join([*pieces, text[done:]])


def _escape_definitions(text: str) -> str:
    """A viewer would hide the line "[Deposit]: 500", and make a link of each "[Deposit]"."""
    while "]:" in text:
        found: dict[str, Any] = {}
        _DEFINITIONS.parse(text, found)
        if not (names := found.get("references")):
            break
        lines = text.replace("\r\n", "\n").replace("\r", "\n").split("\n")  # as it counts them
        for definition in (*names.values(), *found.get("duplicate_refs", [])):
            first = definition["map"][0]
            lines[first] = lines[first].replace("[", "\\[", 1)
        text = "\n".join(lines)
    return text


def _code(match: re.Match[str], content: str) -> str:
    """A code span, set apart from any character that would undo its backticks."""
    before = " " if match.string.endswith(("\\", "`", HIDDEN), 0, match.start()) else ""
    after = " " if match.string.startswith(HIDDEN, match.end()) else ""
    return f"{before}`{content.replace('`', '')}`{after}"


def link_key(url: str) -> str:
    """A link counts as a source's when their keys are equal, here and in the renderer."""
    return unquote(url).partition("#")[0].rstrip("/")
