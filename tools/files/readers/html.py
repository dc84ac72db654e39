"""All the text of a saved page.

The extractor for the web keeps only the article, and would drop the reference number in a
booking's header and the total in its sidebar.
"""

import re
from typing import Any

from lxml import etree, html

from tools.files.readers.tables import table_text

_HEADINGS = {f"h{level}": "#" * level + " " for level in range(1, 7)}
_MARKERS = {**_HEADINGS, "li": "- "}
_BLOCKS = {
    *_MARKERS,
    *("address", "article", "aside", "blockquote", "br", "caption", "dd", "details", "div", "dt"),
    *("figcaption", "footer", "form", "header", "hr", "main", "nav", "option", "p", "section"),
    *("summary", "td", "th", "title", "tr"),
}
_UNSEEN = ("script", "style", "template", "noscript", "svg")
_SPACE = re.compile(r"\s+")
_BLANK_LINES = re.compile(r" *\n(?: *\n)+")
_WIDEST_SPAN = 50


def html_text(source: str) -> str:
    """A page with no text outside its scripts is given as it was written."""
    parser = html.HTMLParser(encoding="utf-8", remove_comments=True, remove_pis=True)
    page = etree.fromstring(source.encode(), parser)
    # The parser gives up at extreme nesting, and would lose what follows.
    if page is None or parser.error_log.filter_from_fatals():
        return source
    etree.strip_elements(page, *_UNSEEN, with_tail=False)
    return _BLANK_LINES.sub("\n\n", _text(page)).strip() or source


def _text(element: Any) -> str:
    if element.tag == "pre":
        return f"\n{element.text_content()}\n"
    if element.tag == "table" and element.find(".//table") is None:  # an outer one is layout
        rows = table_text(_cells(row) for row in element.iter("tr"))
        if rows:
            return "\n".join(["", *map(_text, element.iter("caption")), rows, ""])
    pieces = [_SPACE.sub(" ", element.text or "")]
    for child in element:
        pieces += [_text(child), _SPACE.sub(" ", child.tail or "")]
    text = "".join(pieces)
    return f"\n{_MARKERS.get(element.tag, '')}{text.strip()}\n" if element.tag in _BLOCKS else text


def _cells(row: Any) -> list[str]:
    cells = []
    for cell in row.iter("td", "th"):
        span = re.match(r"[0-9]{1,3}", cell.get("colspan", ""))
        cells += [_text(cell), *[""] * (min(int(span[0]), _WIDEST_SPAN) - 1 if span else 0)]
    return cells
