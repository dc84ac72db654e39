"""All the text of a page, in the order of its worth: main text, side boxes, the site's chrome."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from copy import deepcopy
from functools import cache
from typing import Any, NamedTuple

from lxml import etree

from tools.formats.html import BLOCKS, text_of, write_out_looks

# Of the article that the extractor finds, an element must hold so much; or less, with the headline.
_MAIN_SHARE, _HEADED_SHARE = 0.7, 0.3
_MOST_ELEMENTS = 10_000  # the extractor takes seconds over more
_TELLING_CHARACTERS = 12  # a shorter piece of text may be anywhere on a page
_LEAD_BYTES = 300  # a headline, a date and a byline
_LEAST_BYTES = 200  # of a main text
_LONGEST_CELL = 600  # bytes; a longer one with blocks in it is a column of the page
_MOST_FURTHER_LINKS, _FEW_LINKS = 6, 30
_DEEPEST = 200
_MENU_SHARE = 0.8  # of a list's text that is in links

_UNSEEN = ("head", "script", "style", "template", "noscript", "svg", "iframe")
_NAVIGATION = "//nav|//*[@role='navigation']"
_FRAME = (
    "(//header|//footer)[not(ancestor::article or ancestor::main or ancestor::section)]"
    "|//*[@role='banner' or @role='contentinfo']"
)
_DIALOGS = "//dialog|//*[@role='dialog' or @role='alertdialog']"
_HIDDEN = "//body//*[@hidden or contains(translate(@style, ' ', ''), 'display:none')]"
_TEASERS = "//*[count(*) < 5][(h2|h3|h4)[a][normalize-space() = normalize-space(a)]]"
_SET_APART = (
    "//*[self::span[@class] or self::a or self::button or self::label or self::time]"
    "[following-sibling::node()[1][self::*]][not(ancestor::p|ancestor::pre|ancestor::code)]"
)


class Regions(NamedTuple):
    main: str
    side: str
    chrome: str
    hidden: str


def tidy(page: Any) -> None:
    """Leave only what can be seen, with looks written out and neighbouring boxes kept apart."""
    _flatten_deep(page)
    write_out_looks(page)
    etree.strip_elements(page, *_UNSEEN, with_tail=False)
    for table in page.xpath("//table[not(tr/th|*/tr/th)]"):
        columns = table.xpath("(tr|*/tr)/td[.//table//th|.//h1|.//h2|.//div[p]]")
        if any(text_bytes(column) > _LONGEST_CELL for column in columns):
            for part in (table, *table.xpath("tbody|tr|tbody/tr|(tr|tbody/tr)/td")):
                part.tag = "div"
    for cell in page.xpath("//*[@role='row']/*"):
        cell.tag, cell.tail = "span", " | " if cell.getnext() is not None else ""
    for box in page.xpath(_SET_APART):
        # A price's symbol, pounds and pence are often a box each, and so is each word of code.
        before, after = box.text_content()[-1:], box.getnext().text_content()[:1]
        if before.isalnum() and (after.isalnum() or after in "$£€¥"):
            box.tail = " "


def _flatten_deep(page: Any) -> None:
    """Tags that are never closed nest without end, deeper than Python can recurse."""
    for deep in page.xpath("/*" * _DEEPEST):
        etree.strip_elements(deep, *_UNSEEN, with_tail=False)
        for block in deep.iterdescendants(*BLOCKS):
            block.text = f" {block.text or ''}"
        deep.text = deep.text_content()
        del deep[:]


def main_element(page: Any, title: str) -> Any:
    """Return the element that the page calls its main one, or the one around its article."""
    if len(marked := page.xpath("//main[not(@hidden)]|//*[@role='main']")) == 1:
        return marked[0]
    article = cache(lambda: _article_in(page))  # slow, and a headline often settles it

    def holds(element: Any, share: float) -> bool:
        return article()[element] >= share * article()[page]

    if (headline := _headline(page, title)) is not None:
        for one in headline.iterancestors():
            size = text_bytes(one) - text_bytes(headline) - sum(map(text_bytes, one.iter("a")))
            has_body = (
                one.tag != "header" and size > _LEAD_BYTES and len(one.xpath(".//p|.//tr")) > 1
            )
            if has_body or (size >= _LEAST_BYTES and holds(one, _HEADED_SHARE)):
                return _widened(one, lambda main: holds(main, _MAIN_SHARE))
    enough = (one for one in article() if holds(one, _MAIN_SHARE))
    main = max(enough, key=lambda one: len(list(one.iterancestors())), default=page)
    most = text_bytes(main) + _LEAD_BYTES
    while (parent := main.getparent()) is not None and text_bytes(parent) <= most:
        main = parent
    return main


def _widened(main: Any, is_enough: Callable[[Any], bool]) -> Any:
    """Take in more of the article, but stop short of what also holds menus or teasers."""
    for wider in main.iterancestors():
        if len(wider.findall(".//a")) - len(main.findall(".//a")) > _MOST_FURTHER_LINKS:
            break
        if text_bytes(wider) > text_bytes(main):
            if is_enough(main):
                break
            main = wider
    return main


def _headline(page: Any, title: str) -> Any:
    """Older sites have no h1, but a box that repeats the start of the page's title."""
    if len(headlines := page.xpath("//h1[not(.//a)]")) == 1:
        return headlines[0]
    boxes = "//*[self::h1 or self::h2 or self::div or self::td][not(*)][normalize-space()]"
    # Of two, the first is in a bar that stays at the top.
    named = page.xpath(f"{boxes}[starts-with($title, normalize-space())]", title=title)[::-1]
    return max(
        (one for one in named if 4 * text_bytes(one) > len(title.encode())),
        key=text_bytes,
        default=None,
    )


def regions_of(page: Any, main: Any) -> Regions:
    """Takes the page apart. A menu's words are left out, since its links have them."""
    around = {main, *main.iterancestors()}
    within, links = set(main.iter()), len(page.findall(".//a"))

    def take(elements: Iterable[Any]) -> list[str]:
        return [_take(one) for one in elements if one not in around]

    for menu in page.xpath(_NAVIGATION):
        if menu not in around:
            take(menu.xpath(".//a[not(starts-with(@href, 'tel:') or contains(@href, '@'))]"))
    # What a tab or a button opens is as much the page's as what is open already.
    opened = {name for names in page.xpath("//@aria-controls") for name in names.split()}
    hidden = take(
        one
        for one in page.xpath(_HIDDEN)
        if one.get("id") not in opened and one.get("role") != "tabpanel"
    )
    dialogs = take(page.xpath(_DIALOGS))
    # A list of links in the main text is its content, unless "main" is just about the whole page.
    is_all = main.tag != "main" and len(main.findall(".//a")) > max(_FEW_LINKS, links * 0.8)
    lists = (one for one in page.xpath("//ul|//ol") if is_all or one not in within)
    menus = take(one for one in lists if _is_menu(one))
    teasers = take(one for one in page.xpath(_TEASERS) if one not in within)
    frame = take(page.xpath(f"{_FRAME}|{_NAVIGATION}"))
    boxes = take(main.xpath(".//aside"))
    cards = [one for one in page.xpath(_TEASERS) if one in within and one not in around]
    # Cards that are most of the main text are a list of something; fewer lead to other pages.
    related = take(cards if 2 * sum(map(text_bytes, cards)) < text_bytes(main) else ())
    text = "\n".join(_lines(text_of(main)))
    side = _joined([*boxes, *_outwards(main), "\n".join(related)])
    chrome = _joined([*frame, *teasers, *dialogs, *dict.fromkeys(menus)])
    return Regions(text, side, chrome, _joined(one for one in hidden if one not in menus))


def _outwards(main: Any) -> Iterator[str]:
    """Yield the text around the main element, nearest first."""
    for inner in (main, *main.iterancestors()):
        if (parent := inner.getparent()) is not None:
            inner.clear(keep_tail=True)
            yield text_of(parent)


def _article_in(page: Any) -> Counter[Any]:
    """Return how much of the text that the extractor takes for the article each element holds."""
    import trafilatura

    if page.xpath("count(//*)") > _MOST_ELEMENTS:
        return Counter()
    plain = deepcopy(page)
    etree.strip_tags(plain, "span")  # the extractor's time grows with their square
    article = "".join((trafilatura.extract(plain, include_comments=False, fast=True) or "").split())
    held: Counter[Any] = Counter()
    for piece in page.xpath("//text()[not(ancestor::a)]"):
        letters = "".join(piece.split())
        if len(letters) >= _TELLING_CHARACTERS and letters in article:
            holder = piece.getparent().getparent() if piece.is_tail else piece.getparent()
            held.update(dict.fromkeys((holder, *holder.iterancestors()), len(letters)))
    return held


def _is_menu(items: Any) -> bool:
    return sum(map(text_bytes, items.iter("a"))) > _MENU_SHARE * text_bytes(items)


def text_bytes(element: Any) -> int:
    return len("".join(element.text_content().split()).encode())


def _take(element: Any) -> str:
    text = text_of(element)
    element.clear(keep_tail=True)
    element.tag = "span"
    return text.strip()


def _joined(texts: Iterable[str]) -> str:
    return "\n\n".join(filter(None, ("\n".join(_lines(text)) for text in texts)))


def _lines(text: str) -> Iterator[str]:
    """Yield the lines that say something: not the bullet or the bar that a link left behind."""
    return (line.rstrip() for line in text.strip().splitlines() if line.strip("-#|>/·› \t\xa0"))
