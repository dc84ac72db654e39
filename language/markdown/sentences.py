"""Finding an answer's sentences, list items and table rows, and where each begins and ends."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from markdown_it import MarkdownIt

from language.markdown.layout import HIDDEN, BlockKind, blocks, without_code
from language.markdown.links import ADDRESS, LINK
from language.markdown.marks import MARK, SPACED_MARK, written

_MARKS = rf"{SPACED_MARK.pattern}*+"
_CLOSERS = r"[\"'”’」』)）*_~]*"
_END = re.compile(
    rf"[。！？]+{_CLOSERS}{_MARKS}[*_]*"
    rf"|(?<![.!?])[.!?]++{_CLOSERS}{_MARKS}[*_]*(?=\s+[^a-z\s]|(?<![.])[\u3400-\u9fff])"
    r"|(?=\n(?! *[a-z]))"  # a line that goes on in lower case was only wrapped
)
_ABBREVIATION = re.compile(
    r"(?:\b(?:[A-Z]|Mrs?|Ms|Dr|Prof|St|Mt|Ft|Jr|Sr|No|Gen|Gov|Sen|Rev|Lt|Col|Capt|Inc|Co|Bros|vs?|ca?"
    r"|approx|Jan|Feb|Mar|Apr|Aug|Sept?|Oct|Nov|Dec|e\.g|i\.e)|^[\s>*_#]*\d{1,3})\.$"
)
_LEAD = re.compile(r"(?:[\s>|]|[-*+•] |#{1,6} |\d{1,3}(?:[.)] |、)|\[[ xX]\] )*")
_TRAIL = " \t\n|\\"
_STOP = re.compile(r"[.!?。！？:：;；,，]{0,3}$")
_BOLD_LINE = re.compile(r"\*\*[^*.。\d]+\*\*[:：]?")
_INLINE = MarkdownIt("commonmark", {"html": False}).enable("strikethrough")


@dataclass(frozen=True)
class Sentence:
    kind: BlockKind
    start: int
    markdown: str
    shape: str  # the Markdown with its code and links hidden

    @property
    def end(self) -> int:
        return self.start + len(self.markdown)

    @property
    def cited(self) -> list[int]:
        return list(dict.fromkeys(map(int, MARK.findall(self.shape))))

    @property
    def text(self) -> str:
        """Without marks or Markdown."""
        tokens = _INLINE.parseInline(self._unmarked())[0].children or []
        words = "".join(" " if token.type.endswith("break") else token.content for token in tokens)
        return " ".join(words.replace("**", "").split())

    def citing(self, ids: list[int]) -> str:
        """The Markdown with these marks, before the closing punctuation, in place of its own."""
        if set(ids) == set(self.cited):
            return self.markdown
        bare = self._unmarked()
        words = _STOP.sub("", bare, count=1)
        gap = " " if words[-1:] < "\u3000" or ADDRESS.search(words) else ""
        return words + gap + written(ids) + bare[len(words) :]

    def _unmarked(self) -> str:
        bare = self.markdown
        for mark in reversed(list(SPACED_MARK.finditer(self.shape))):
            bare = bare[: mark.start()] + bare[mark.end() :]
        return bare


def sentences(text: str) -> Iterator[Sentence]:
    shape = without_code(text)
    for pattern in (LINK, ADDRESS):
        shape = pattern.sub(lambda match: HIDDEN * len(match[0]), shape)
    for kind, start, end in blocks(text):
        if kind == "code":
            continue
        for first, last in _split(shape, start, end) if kind == "paragraph" else [(start, end)]:
            lead = _LEAD.match(shape, first, last)
            first = lead.end() if lead else first
            piece = shape[first:last].rstrip(_TRAIL)
            is_title = kind == "paragraph" and first == start and last < len(shape) - 1
            sentence = Sentence(
                "heading" if is_title and _BOLD_LINE.fullmatch(piece) else kind,
                first,
                text[first : first + len(piece)],
                piece,
            )
            if any(character.isalnum() for character in sentence.text):
                yield sentence


def _split(shape: str, start: int, end: int) -> Iterator[tuple[int, int]]:
    for stop in _END.finditer(shape, start, end):
        if not _ABBREVIATION.search(shape[max(start, stop.end() - 12) : stop.end()]) or not stop[0]:
            yield start, stop.end()
            start = stop.end()
    yield start, end
