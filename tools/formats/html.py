"""All the text of a page, with its lists, tables, superscripts and struck-out words.

The extractor for the web keeps only the article, and would drop the reference number in a
booking's header and the total in its sidebar.
"""

import re
from functools import lru_cache
from itertools import takewhile
from typing import Any

from lxml import etree, html

from tools.formats.cells import Cell, Merge, spread
from tools.formats.numerals import numeral
from tools.formats.runs import Look, marked
from tools.formats.table_text import table_text

_HEADINGS = {f"h{level}": "#" * level + " " for level in range(1, 7)}
BLOCKS = {
    *_HEADINGS,
    *("address", "article", "aside", "blockquote", "br", "caption", "dd", "details", "div", "dt"),
    *("figcaption", "footer", "form", "header", "hr", "main", "nav", "option", "p", "section"),
    *("summary", "td", "th", "title", "tr", "li", "ul", "ol", "dl", "table"),
}
_UNSEEN = ("script", "style", "template", "noscript", "svg")
_SPACE = re.compile(r"\s+")
_BLANK_LINES = re.compile(r" *\n(?: *\n)+")
_WIDEST_SPAN = 50
_TABLE_MARK = "\ue000"
_LOOKS: dict[str, Look] = {"sup": "raised", "sub": "lowered"}
_STRUCK_CLASS = re.compile(
    r"(?:^| )strike(?: |$)|strike-?(?:through|out)|line-?through"
    r"|(?:old|was|original|strike)[-_]*price|price[-_]*(?:old|was|original|strike)",
    re.IGNORECASE,
)
_STRIKING_RULE = re.compile(
    r"(?:^|[},])\s*(?:\w*)\.([\w-]+)\s*(?=(?:,[^{}]{0,200})?\{[^}]{0,400}line-through)"
)
_MARKED = ("sup", "sub", "s", "del", "strike")


def html_text(source: str) -> str:
    """A page that cannot be parsed is given as it was written."""
    if (page := _parsed(source)) is None:
        return source
    return _BLANK_LINES.sub("\n\n", text_of(page)).strip()


def html_grid(source: str) -> list[list[Cell]]:
    """Return a page as Excel opens it: its tables, and its other text in the first column."""
    grid: list[list[Cell]] = []
    if (page := _parsed(source)) is None:
        return grid
    tables = [_grid_of(table) for table in page.xpath("//table[not(.//table)]")]
    for table in page.xpath("//table[not(.//table)]"):
        table.clear(keep_tail=True)
        table.tag, table.text = "p", _TABLE_MARK
    for line in filter(None, map(str.strip, text_of(page).splitlines())):
        grid += [*tables.pop(0), [], []] if line == _TABLE_MARK and tables else [[line]]
    return grid


def _parsed(source: str) -> Any:
    parser = html.HTMLParser(encoding="utf-8", remove_comments=True, remove_pis=True)
    page = etree.fromstring(source.encode(), parser)
    # The parser gives up at extreme nesting, and would lose what follows.
    if page is None or parser.error_log.filter_from_fatals():
        return None
    write_out_looks(page)
    etree.strip_elements(page, *_UNSEEN, with_tail=False)
    return page


def write_out_looks(page: Any) -> None:
    """Replace each superscript, subscript and struck-out element by plain text that says so."""
    sheets = " ".join(sheet for sheet in page.xpath("//style/text()") if "line-through" in sheet)
    striking = set(_STRIKING_RULE.findall(sheets))
    looks = [(one, look) for one in page.iter("*") if (look := _look(one, striking))]
    for element, look in looks:
        is_small = element.tag in _MARKED or element.find("*/*") is None
        if is_small and (parent := element.getparent()) is not None:
            previous = element.getprevious()
            before = parent.text if previous is None else previous.tail or previous.text_content()
            element.text = marked(before or "", element.text_content(), look)
            del element[:]
            element.tag = element.tag if element.tag in BLOCKS else "span"
            element.attrib.clear()


def text_of(element: Any) -> str:
    if element.tag == "pre":
        return f"\n{element.text_content()}\n"
    if element.tag == "table" and _is_data_table(element):
        first = element.xpath("(tr|*/tr)[1]/*")
        has_header = len(first) > 1 and all(cell.tag == "th" for cell in first[1:])
        rows = table_text(_grid_of(element), has_header)
        return "\n".join(["", *map(text_of, element.iterfind("caption")), rows, ""])
    if element.tag in ("ul", "ol"):
        _write_out_numbers(element)
    if element.tag == "input" and element.get("type") in ("checkbox", "radio"):
        return "☑ " if "checked" in element.attrib else "☐ "
    pieces = [_SPACE.sub(" ", element.text or "")]
    for child in element:
        pieces += [
            text_of(child) if type(child.tag) is str else "",
            _SPACE.sub(" ", child.tail or ""),
        ]
    text = "".join(pieces)
    if element.tag == "li":
        text = "\n  ".join(filter(None, map(str.rstrip, text.strip().split("\n"))))
        return f"\n{element.get('data-label', '-')} {text}"
    return f"\n{_HEADINGS.get(element.tag, '')}{text.strip()}\n" if element.tag in BLOCKS else text


def _write_out_numbers(items: Any) -> None:
    """Give each item of a numbered list its label, as the attribute data-label."""
    step = -1 if "reversed" in items.attrib else 1
    number = _count(items, "start", len(items) if step < 0 else 1)
    for item in items.iterfind("li") if items.tag == "ol" else ():
        number = _count(item, "value", number)
        item.set("data-label", f"{numeral(number, items.get('type', '1'))}.")
        number += step


def _is_data_table(table: Any) -> bool:
    """One that only lays out a page has single cells in its rows, or long text beside a table."""
    if not table.xpath("(tr|*/tr)/*[2]"):
        return False
    outer = table.xpath("(tr|*/tr)/*[.//table]")
    has_headers = bool(table.xpath("(tr|*/tr)/th"))
    return has_headers or not outer or all(len(cell.text_content()) < 300 for cell in outer)


def _grid_of(table: Any) -> list[list[Cell]]:
    """Return the text of the cells, with merged ones repeated and each on one line."""
    rows = table.xpath("thead/tr") + table.xpath("tr|*[not(self::thead)]/tr")
    grid: list[list[Cell]] = [[] for _ in rows]
    merges: list[Merge] = []
    free_from: dict[int, int] = {}  # for a column, the first row that no cell above reaches into
    for top, row in enumerate(rows):
        left = 0
        for cell in row.xpath("td|th"):
            while free_from.get(left, 0) > top:
                left += 1
            down, across = _count(cell, "rowspan", 1) or 1, _count(cell, "colspan", 1) or 1
            across = min(across, _WIDEST_SPAN)
            grid[top] += [*[""] * (left - len(grid[top])), _on_one_line(text_of(cell))]
            if down * across > 1:
                merges.append(((top, left), (top + down - 1, left + across - 1)))
                free_from |= dict.fromkeys(range(left, left + across), top + down)
            left += across
        grid[top] += [""] * (left - len(grid[top]))
    width = max(map(len, grid), default=0)
    if merges:
        grid = [[*row, *[""] * (width - len(row))] for row in grid]
        spread(grid, merges, numbers_too=True)
    return grid


def _on_one_line(text: str) -> str:
    lines = (line.strip().removeprefix("- ").replace(" | ", ", ") for line in text.splitlines())
    return re.sub(r"(?<=[:：.。;；]); |; (?=\()", " ", "; ".join(filter(None, lines)))


def _look(element: Any, striking: set[str]) -> Look | None:
    style, classes = element.get("style", ""), element.get("class", "")
    is_struck = "line-through" in style or _names_a_strike(classes)
    if is_struck or element.tag in ("s", "del", "strike") or striking.intersection(classes.split()):
        return "struck"
    return "raised" if "vertical-align:super" in style.replace(" ", "") else _LOOKS.get(element.tag)


@lru_cache(1024)  # a page repeats a few classes many thousands of times
def _names_a_strike(classes: str) -> bool:
    return bool(_STRUCK_CLASS.search(classes))


def _count(element: Any, name: str, usual: int) -> int:
    return int("".join(takewhile(str.isdecimal, element.get(name, "").strip()[:6])) or usual)
