"""Where a page leads: its links, and the other pages of the list or article that it is part of."""

from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from itertools import groupby
from posixpath import splitext
from typing import Any
from urllib.parse import urldefrag, urljoin, urlsplit

from tools.contract import Paging

Link = tuple[str, str]

_MOST_LINKS = 1000
_LONGEST_WORDS, _LONGEST_ADDRESS = 80, 500
_PAGE_DIGITS = 3  # a longer number is a year or an article's
_NEAREST_PAGES = 6


def links_in(page: Any, url: str) -> dict[Any, Link]:
    """Return the words and the address of each link and frame, by its element."""
    elements = page.xpath("//a[@href]|//iframe[@src]")[: 3 * _MOST_LINKS]
    return {one: link for one, link in _links(page, elements, url) if link[0] and link[1] != url}


def main_first(links: dict[Any, Link], main: Any) -> tuple[tuple[Link, ...], int]:
    """Return each link once, and how many at the start are in the main text."""
    own = dict.fromkeys(
        links[one] for one in main.xpath(".//a[not(ancestor::nav)]") if one in links
    )
    return tuple(own | dict.fromkeys(links.values()))[:_MOST_LINKS], len(own)


def paging_of(page: Any, url: str) -> Paging | None:
    """A pager is known by its numbers or its `rel`, and by addresses that are like the page's."""

    def alike(path: str) -> list[Link]:
        found = (link for _, link in _links(page, page.xpath(path), url))
        return [(words, to) for words, to in found if to != url and _is_sibling(url, to)]

    digits = "//a[translate(normalize-space(), '0123456789[]', '') = '']"
    labelled = ((words.strip("[]"), to) for words, to in alike(digits))
    numbered = {int(n): to for n, to in labelled if n.isdecimal() and len(n) <= _PAGE_DIGITS}
    after, before = (alike(f"(//a|//link)[starts-with(@rel, '{rel}')]") for rel in ("next", "prev"))
    if not (numbered.keys() & {1, 2}):  # a calendar's days, say
        numbered = {}
    if not (numbered or after or before):
        return None
    number = _own_number(numbered, url) if numbered else None if before else 1
    nearest = sorted(numbered, key=lambda n: abs(n - (number or 0)))[:_NEAREST_PAGES]
    others = {
        to: label
        for label, found in (("previous page", before), ("next page", after))
        for _, to in found[:1]
    }
    others |= {numbered[n]: f"page {n}" for n in sorted(nearest) if n != number}
    total = max(*numbered, (number or 2) + bool(after), 2)
    return Paging(number=number, total=total, others=tuple((n, to) for to, n in others.items()))


def _own_number(numbered: dict[int, str], url: str) -> int:
    """The page's own number is the one without a link between two that have one, or at an end.

    The first page may well link to itself, as list?page=1.
    """
    if 1 not in numbered or _stem_and_numbers(url)[1] <= _stem_and_numbers(numbered[1])[1]:
        return 1
    gaps = (n + 1 for n in sorted(numbered) if n + 1 not in numbered and n + 2 in numbered)
    return next(gaps, max(numbered) + 1)


def _is_sibling(url: str, other: str) -> bool:
    """Whether the addresses differ by a small number, and at most a word such as ?page= with it."""
    (one, own), (two, theirs) = _stem_and_numbers(url), _stem_and_numbers(other)
    differing = (own - theirs) + (theirs - own)
    return (
        (one.startswith(two) or two.startswith(one))
        and abs(len(one) - len(two)) <= len("pagenumber")
        and bool(differing)
        and all(len(number) <= _PAGE_DIGITS for number in differing)
    )


def _stem_and_numbers(url: str) -> tuple[str, Counter[str]]:
    parts = urlsplit(url)
    rest = f"{splitext(parts.path)[0]}?{parts.query}"
    numbers = Counter("".join(run) for is_digit, run in groupby(rest, str.isdigit) if is_digit)
    return parts.netloc + "".join(filter(str.isalpha, rest)), numbers


def _links(page: Any, elements: list[Any], url: str) -> Iterator[tuple[Any, Link]]:
    base = page.xpath("string(//base/@href)").strip()
    for one in elements:
        with suppress(ValueError):  # no address at all, so nothing that a reader could follow
            target = (one.get("href") or one.get("src") or "#").strip()
            address = urldefrag(urljoin(urljoin(url, base), target)).url.replace(" ", "%20")
            is_web = address.startswith(("http://", "https://")) and not target.startswith("#")
            if is_web and len(address) <= _LONGEST_ADDRESS:
                words = " ".join(one.text_content().split()) or _label(one)
                yield one, (words[:_LONGEST_WORDS], address)


def _label(element: Any) -> str:
    return " ".join(element.xpath("string(@aria-label|@title|.//img/@alt)").split())
