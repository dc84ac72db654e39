"""What a page says to programs: JSON-LD, microdata, and the state that its scripts start from."""

from collections.abc import Iterator
from typing import Any

import json_repair

_MOST_CHARACTERS = 40_000
_DEEPEST = 12
_LONGEST_WORD = 40  # a longer one in ASCII is a token or a hash
_CUT = "[the page has more data than this]"
# The types of schema.org that describe the site's furniture, not what the page is about.
_FURNITURE = {"BreadcrumbList", "ImageObject", "SiteNavigationElement", "WebPage", "WebSite"}


def data_in(page: Any) -> list[Any]:
    """Return the page's data, as JSON values. Sites often publish it slightly broken."""
    scripts = page.xpath("//script[contains(@type, 'ld+json')]")
    scripts += page.xpath("//script[@type='application/json']")
    values = []
    for script in scripts:
        value: Any = json_repair.loads(script.text or "")
        if script.get("id") == "__NEXT_DATA__" and isinstance(value, dict):
            value = value.get("props")  # the rest is for the framework
        values.append(value)
    unseen = page.xpath("//body//*[@itemprop and @content]")
    return [*values, *({one.get("itemprop"): one.get("content")} for one in unseen)]


def data_text(values: list[Any], visible: str) -> str:
    """Return a line for each object that says something which the `visible` text does not."""
    lines: dict[str, None] = {}
    room, visible = _MOST_CHARACTERS, " ".join(visible.split())
    for line in _lines(values, "", visible, 0):
        if (room := room - len(line)) < 0:
            return "\n".join([*lines, _CUT])
        lines[line] = None
    return "\n".join(lines)


def _lines(value: Any, name: str, visible: str, depth: int) -> Iterator[str]:
    if depth > _DEEPEST:
        return
    if isinstance(value, list):
        for item in value:
            yield from _lines(item, name, visible, depth + 1)
    elif isinstance(value, dict) and _plain(value.get("@type")) in _FURNITURE:
        yield from _lines(value.get("mainEntity"), name, visible, depth + 1)
    elif isinstance(value, dict):
        kind = _plain(value.get("@type"))
        own = {key: item for key, item in value.items() if not key.startswith(("@", "_", "/"))}
        fields = {key: text for key, item in own.items() if (text := _plain(item))}
        # A figure is news even if its digits are somewhere on the page.
        new = [t for t in fields.values() if t not in visible or not any(map(str.isalpha, t))]
        if new:
            cells = (f"{k}: {t}" for k, t in fields.items() if t in new or len(t) < 80)
            label = name if name and not kind else " ".join(filter(None, [name, kind]))
            yield f"{label} — " * bool(label) + " | ".join(cells)
        owner = fields.get("name") or fields.get("title") or ""
        for key, item in value.items():
            label = "" if key.startswith("@") else f"{owner[:60]} {key}".strip()
            yield from _lines(item, label, visible, depth + 1)


def _plain(value: Any) -> str:
    """Return a value, or a list of them, as text; nothing for an object, an address or a token."""
    if isinstance(value, list):
        return ", ".join(filter(None, map(_plain, value)))
    if value is None or isinstance(value, dict):
        return ""
    text = " ".join(str(value).split())
    if text.startswith(("https://schema.org/", "http://schema.org/")):
        return text.rpartition("/")[2]  # InStock, EventCancelled
    is_token = len(text) > _LONGEST_WORD and " " not in text and text.isascii()
    return "" if is_token or text.startswith(("http://", "https://", "/")) else text
