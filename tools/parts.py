"""A long text in counted segments, and in parts that each fit a prompt."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from language.passages import cut
from language.phrase import Phrase
from language.tokens import tokens
from tools.contract import Aim, Document, Extent, Observation, ToolError, Unit

WHOLE_TOKENS = 700_000  # some 600 pages; the rest is a further part
_SEGMENT_CHARACTERS = 500

NO_SUCH_PART = Phrase(
    en="“{name}” has no part {part}. Ask for a part from 1 to {count}.",
    zh="“{name}”没有第 {part} 部分。请选择第 1 至 {count} 部分。",
)


class Segment(NamedTuple):
    """A page, or a few rows or sentences, with the numbers of its first and last unit."""

    source: Document  # without its text
    text: str
    first: int
    last: int


@dataclass(frozen=True)
class CountedText:
    name: str
    unit: Unit
    total: int
    segments: Sequence[Segment]

    def documents(self, segments: Iterable[Segment], aim: Aim = "whole") -> list[Document]:
        whole = {"of": self.name, "unit": self.unit, "total": self.total, "aim": aim}
        return [
            source.model_copy(update={"text": text, "extent": Extent(first=a, last=b, **whole)})
            for source, text, a, b in segments
        ]

    def parts(self, budget: int) -> list[list[Segment]]:
        """A page is never cut in two, so a part may be larger than the budget."""
        parts: list[list[Segment]] = []
        room = 0
        for segment in self.segments:
            if (size := tokens(segment.text)) > room or not parts:
                parts.append([])
                room = budget
            parts[-1].append(segment)
            room -= size
        return parts

    def read(self, part: int, budget: int, most_tokens: int = 0) -> Observation:
        """Return one part or, given `most_tokens`, as many from there on as that allows."""
        parts = self.parts(budget)
        if not 1 <= part <= len(parts):
            raise ToolError(NO_SUCH_PART.fill(name=self.name, part=part, count=len(parts)))
        last = min(len(parts), part - 1 + max(1, most_tokens // budget))
        text = f"Read {self.name}."
        if (part, last) != (1, len(parts)):
            which = f"Part {part}" if part == last else f"Parts {part} to {last}"
            then = f"; call again with part={last + 1}" if last < len(parts) else ", the last"
            text += f" {which} of {len(parts)}{then}."
        read = (segment for one in parts[part - 1 : last] for segment in one)
        return Observation(text=text, documents=self.documents(read))


def segment_lengths(text: str) -> list[int]:
    """Slow for a long text: a second for twenty million characters."""
    return list(map(len, cut(text, _SEGMENT_CHARACTERS)))


def by_characters(name: str, sources: Iterable[tuple[Document, Sequence[int]]]) -> CountedText:
    """With each source come its `segment_lengths`."""
    segments, done = [], 0
    for source, lengths in sources:
        bare, end = _bare(source), 0
        for length in lengths:
            passage = source.text[end : (end := end + length)]
            segments.append(Segment(bare, passage, done + 1, done := done + length))
    return CountedText(name, "characters", done, segments)


def by_pages(name: str, pages: Sequence[Document | None], unit: Unit = "pages") -> CountedText:
    """A page that could not be read is None. A blank one is read with its neighbour."""
    segments: list[Segment] = []
    first = 1
    for number, page in enumerate(pages, 1):
        if page and page.text.strip():
            segments.append(Segment(_bare(page), page.text, first, number))
        elif page and segments and segments[-1].last == number - 1:
            segments[-1] = segments[-1]._replace(last=number)
        elif page:
            continue
        first = number + 1
    return CountedText(name, unit, len(pages), segments)


def by_rows(name: str, sheets: Iterable[tuple[Document, bytes]]) -> CountedText:
    """With each sheet comes a byte for each of its lines: 1 for a row, 0 for a title or header."""
    segments, done = [], 0
    for sheet, are_rows in sheets:
        bare, line = _bare(sheet), 0
        for text in _whole_lines(sheet.text):
            lines = text.count("\n") + (not text.endswith("\n"))
            rows = sum(are_rows[line : (line := line + lines)])
            segments.append(Segment(bare, text, done + 1, done := done + rows))
    return CountedText(name, "rows", done, segments)


def _whole_lines(text: str) -> Iterator[str]:
    start = 0
    while start < len(text):
        limit = start + _SEGMENT_CHARACTERS
        end = (limit < len(text) and text.rfind("\n", start, limit) + 1) or text.find(
            "\n", limit
        ) + 1
        yield text[start : (start := end or len(text))]


def _bare(source: Document) -> Document:
    return source.model_copy(update={"text": "", "links": (), "pages": ()})
