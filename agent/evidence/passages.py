"""Cuts the documents that a tool read into passages, each of which knows where it stood."""

from collections.abc import Iterator, Sequence
from itertools import accumulate, pairwise
from typing import Literal, NamedTuple

from language.markdown.headings import headings_above
from language.passages import cut
from language.typography import struck_in_each
from tools.contract import Document

Region = Literal["main", "side", "chrome"]
_REGIONS: tuple[Region, ...] = ("main", "side", "chrome")


class Passage(NamedTuple):
    document: Document
    place: int
    text: str
    headings: tuple[str, ...] = ()  # above it, in passages that may not be kept
    region: Region = "main"
    offsets: tuple[int, int] | None = None  # in all of a page's text
    links: tuple[tuple[str, str], ...] = ()  # to show with its page

    @property
    def title(self) -> str:
        """With its site's name, which a question about a shop's product has too."""
        title, site = self.document.title, self.document.web.site if self.document.web else ""
        return title if site in title or site in self.document.url else f"{title} {site}"


def passages_of(documents: Sequence[Document]) -> Iterator[Passage]:
    count, open_headings = 0, ""
    for previous, document in zip([None, *documents], documents, strict=False):
        lead = open_headings if previous and _continues(previous, document) else ""
        cuts = [
            (r, part)
            for r, text in zip(_REGIONS, document.regions, strict=True)
            for part in cut(text)
        ]
        parts = [part for _, part in cuts]
        # The last offset is that of a further sentence, as the next page may bring.
        starts = accumulate(map(len, parts), initial=len(lead))
        *above, last = headings_above(f"{lead}{document.text}\n.", starts)
        open_headings = "".join(f"{heading}\n" for heading in (*last, "."))
        first = count if document.extent else 0  # spans of one text keep its order
        each = zip(struck_in_each(parts), above, cuts, _offsets(document, parts), strict=True)
        for place, (text, own, (region, _), offsets) in enumerate(each, first):
            yield Passage(document, place, text, own, region, offsets)
        count += len(parts)


def _offsets(document: Document, parts: Sequence[str]) -> list[tuple[int, int] | None]:
    extent = document.extent
    if document.kind != "page" or (extent and extent.unit != "characters"):
        return [None] * len(parts)
    return list(pairwise(accumulate(map(len, parts), initial=extent.first - 1 if extent else 0)))


def _continues(previous: Document, document: Document) -> bool:
    """Whether it is the next page or span of the same text."""
    if not ((one := previous.extent) and (other := document.extent)):
        return False
    is_prose = other.unit in ("pages", "characters")
    return is_prose and (one.of, one.unit, one.last + 1) == (other.of, other.unit, other.first)
