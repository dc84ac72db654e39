"""Finds a text's sentences, list items and table cells, and where each begins and ends."""

import re
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from string import ascii_lowercase

from markdown_it import MarkdownIt

from language.markdown.layout import HIDDEN, BlockKind, blocks, without_code, without_math
from language.markdown.links import ADDRESS, LINK
from language.markdown.marks import Bracket, brackets_in, marks_in, written
from language.sentences import sentence_spans

_LEAD = re.compile(r"(?:[\s>]|[-*+•] |#{1,6} |\d{1,3}(?:[.)] |、)|\[[ xX]\] )*\|?")
_TRAIL = " \t\n|\\"
_STOP = re.compile(r"[.!?。！？:：;；,，]{0,3}$")
_BOLD_LINE = re.compile(r"\*\*[^*.。\d]+\*\*[:：]?")
_BAR = re.compile(r"(?<!\\)\|")
_TABLE_RULE = re.compile(r"\n[\s>|:]*-")
_INLINE = MarkdownIt("commonmark", {"html": False}).enable("strikethrough")


@dataclass(frozen=True)
class Sentence:
    kind: BlockKind
    start: int
    markdown: str
    marks: tuple[tuple[int, int, int], ...]  # each citation's start and end in it, and its source
    brackets: tuple[Bracket, ...]  # its citations, and whatever else may be one
    column: int | None = None  # of a table's cell; a cell of its first row is a heading

    @property
    def end(self) -> int:
        return self.start + len(self.markdown)

    @property
    def cited(self) -> list[int]:
        return list(dict.fromkeys(source for _, _, source in self.marks))

    @cached_property
    def text(self) -> str:
        """Without marks or Markdown."""
        return _plain(self._without(self.marks))

    @cached_property
    def bare_text(self) -> str:
        """Without anything that may be a citation, either."""
        return _plain(self._without(self.brackets))

    @cached_property
    def closing(self) -> list[Bracket]:
        """The brackets that end it, as citations do, and hold nothing but sources' numbers."""
        found: list[Bracket] = []
        end = len(self.markdown)
        for bracket in reversed(self.brackets):
            between = self.markdown[bracket.end : end]
            if not bracket.is_list or between.strip(" " if found else " .!?。！？*_"):
                break
            found.insert(0, bracket)
            end = bracket.start
        is_index = self.markdown.endswith((*ascii_lowercase, "_"), 0, end)  # stops[2]
        return [] if is_index else found

    def citing(self, ids: Sequence[int], instead_of: Sequence[Bracket] = ()) -> str:
        """Return the Markdown with these marks before its closing punctuation."""
        bare = self._without(instead_of)
        words = _STOP.sub("", bare, count=1)
        gap = " " if words[-1:] < "\u3000" or ADDRESS.search(words) else ""
        return words + gap + written(ids) + bare[len(words) :]

    def _without(self, spans: Sequence[tuple[int, int, *tuple[object, ...]]]) -> str:
        bare = self.markdown
        for span in reversed(spans):
            bare = bare[: span[0]].removesuffix(" ") + bare[span[1] :]
        return bare


def _plain(markdown: str) -> str:
    tokens = _INLINE.parseInline(markdown)[0].children or []
    words = "".join(" " if token.type.endswith("break") else token.content for token in tokens)
    return " ".join(words.replace("**", "").split())


def sentences(
    text: str, ids: Collection[int], given: str = "", language: str = ""
) -> Iterator[Sentence]:
    """Yield the pieces of a Markdown text in order. `ids` and `given` are as for `marks_in`."""
    shape = without_math(without_code(text))
    for pattern in (LINK, ADDRESS):
        shape = pattern.sub(lambda match: HIDDEN * len(match[0]), shape)
    marks, brackets = marks_in(text, ids, given), list(brackets_in(text, ids))
    for kind, start, end in blocks(text):
        is_table = kind == "row" or (kind == "heading" and _is_header(shape, start, end))
        if kind == "code":
            continue
        if is_table:
            first = _lead_end(shape, start, end)
            bars = [bar.start() for bar in _BAR.finditer(shape, first, end)]
            spans = [(a + 1, b) for a, b in pairwise([first - 1, *bars, end])]
        elif kind == "paragraph":
            first = _lead_end(shape, start, end)
            spans = [(first + a, first + b) for a, b in sentence_spans(shape[first:end], language)]
        else:
            spans = [(start, end)]
        for number, (first, last) in enumerate(spans):
            piece = (
                shape[first:last].lstrip()
                if is_table
                else shape[_lead_end(shape, first, last) : last]
            )
            first, piece = last - len(piece), piece.rstrip(_TRAIL)
            own = [m for m in marks if first <= m.start() < last]
            is_title = kind == "paragraph" and number == 0 and last < len(shape) - 1
            sentence = Sentence(
                "heading" if is_title and _BOLD_LINE.fullmatch(piece) else kind,
                first,
                text[first : first + len(piece)],
                tuple((m.start() - first, m.end() - first, int(m[1])) for m in own),
                tuple(
                    b._replace(start=b.start - first, end=b.end - first)
                    for b in brackets
                    if first <= b.start and b.end <= last
                ),
                number if is_table else None,
            )
            if is_table or any(character.isalnum() for character in sentence.text):
                yield sentence


def _lead_end(shape: str, start: int, end: int) -> int:
    lead = _LEAD.match(shape, start, end)
    return lead.end() if lead else start


def _is_header(shape: str, start: int, end: int) -> bool:
    return "|" in shape[start:end] and bool(_TABLE_RULE.match(shape, end))
