"""A source's text, and what code can tell from it: its sentences, its figures, and quotes."""

import re
from bisect import bisect_right
from collections.abc import Collection, Sequence
from datetime import date
from functools import cached_property
from itertools import accumulate, pairwise
from typing import NamedTuple

from language.detection import detect_language
from language.figures import Figure, FigureIndex, figures_in
from language.markdown.headings import Line, outline, with_headings
from language.passages import cut
from language.sentences import sentence_spans
from language.tokens import tokens
from language.typography import standing_text, struck_in_each

LONGEST_SENTENCE = 500  # characters; a longer one is handled in pieces
SHORTEST_QUOTE = 3  # tokens; less decides nothing, unless it is a whole sentence

_GAP = re.compile(r"…+|\.{3}|\n|(?<=[。！？])|(?<=[.!?]) ")


class Citable(NamedTuple):
    """A source that an answer may cite as [id]."""

    id: int
    url: str
    title: str
    passages: Sequence[str]
    best: Sequence[int] = ()  # the passages that were ranked for the run's steps, best first
    headings: Sequence[Sequence[str] | None] = ()  # above each passage, where they are known
    published: date | None = None
    language: str = ""  # where it is known without reading it
    ocr: str | None = None  # of a picture that a model has written out
    remark: str = ""  # what else the writer was told of it, such as its site's name
    is_unfinished: bool = False  # a sheet whose reading stopped before its last row


class Quote(NamedTuple):
    source: int
    text: str
    passage: str  # the whole sentences that it is from
    figures: Sequence[Figure] = ()
    is_struck: bool = False
    is_clipped: bool = False  # it begins or ends in the middle of a clause


def quote_parts(words: str) -> list[str]:
    """Return the sentences and rows that a quote is made of."""
    return [part for part in _GAP.split(words) if _letters(part)]


class SourceText:
    """Each part is worked out when first needed."""

    def __init__(self, source: Citable) -> None:
        self.source = source
        # Passages that were cut apart rejoin exactly. Any others must not run into each other.
        parts = [
            p if p[-1:].isspace() or p[-1:] in "。！？；，、" else f"{p}\n"
            for p in with_headings(source.passages, source.headings)
        ]
        self.text = "".join(parts)
        self._standing = standing_text(self.text)  # a struck-out figure bears nothing out
        self.passage_starts = [0, *accumulate(map(len, parts))]

    @cached_property
    def language(self) -> str:
        return self.source.language or detect_language(self.text)

    @cached_property
    def tokens(self) -> int:
        return tokens(self.text)

    @cached_property
    def figures(self) -> FigureIndex:
        return FigureIndex(f"{self._standing}\n{self._label}", self.language)

    def legible(self, figures: Sequence[Figure]) -> list[Figure]:
        """Return those of its figures that can be proof: in a picture, OCR must have seen them."""
        if self.source.ocr is None:
            return list(figures)
        return list(filter(self._seen_by_ocr.may_hold, figures))

    @cached_property
    def _seen_by_ocr(self) -> FigureIndex:
        return FigureIndex(self.source.ocr or "", self.language)

    @cached_property
    def pieces(self) -> list[tuple[int, int]]:
        """The sentences and the rows of tables, with long ones cut up."""
        ends = {end for _, end in sentence_spans(self.text, self.language)}
        for row in (line for line in self._lines if "|" in line.text):
            ends -= set(range(row.start, end := row.start + len(row.text)))
            ends |= {max(0, row.start - 1), end}
        spans = []
        for start, end in pairwise(sorted({0, *ends})):
            for piece in cut(self.text[start:end], LONGEST_SENTENCE):
                spans.append((start, start := start + len(piece)))
        return [(start, end) for start, end in spans if self.text[start:end].strip()]

    def piece_at(self, offset: int) -> int:
        return max(0, bisect_right(self.pieces, (offset, len(self.text))) - 1)

    @cached_property
    def piece_texts(self) -> list[str]:
        """Each can be shown alone: a sentence from the middle of struck text says that it is."""
        return list(struck_in_each(self.text[start:end] for start, end in self.pieces))

    def pieces_of(self, quote: Quote) -> list[int]:
        """Return the numbers of the pieces that a quote is from."""
        spans = filter(None, map(self._find, quote.text.split(" … ")))
        return [n for a, b in spans for n in range(self.piece_at(a), self.piece_at(b - 1) + 1)]

    def headings_of(self, piece: int) -> tuple[str, ...]:
        """Return the headings above a piece and, for a row, its table's first row."""
        start, end = self.pieces[piece]
        first_word = end - len(self.text[start:end].lstrip())
        number = top = bisect_right(self._lines, first_word, key=lambda line: line.start) - 1
        while top and "|" in self._lines[top].text and "|" in self._lines[top - 1].text:
            top -= 1
        header = [self._lines[top].text[:LONGEST_SENTENCE]] if top < number else []
        return (*self._lines[number].above, *header)

    def figures_around(self, quote: Quote) -> list[Figure]:
        """Return those of a quote's whole sentences, and of the headings and title above them."""
        pieces = self.pieces_of(quote)
        lines = [self._standing[slice(*self.pieces[piece])] for piece in pieces]
        above = (line for piece in pieces for line in self.headings_of(piece))
        # A first row that names its own values is a row like the others, and no header.
        lines += [line for line in above if not ("|" in line and ": " in line)]
        return self.legible(figures_in("\n".join([*lines, self._label]), self.language))

    def nearest(self, words: Collection[str]) -> tuple[int, Quote]:
        """Return the sentence with most of these words, and how many. It quotes nothing."""
        pieces = (self.text[start:end].strip() for start, end in self.pieces)
        count, piece = max((sum(map(p.casefold().__contains__, words)), p) for p in pieces)
        return count, Quote(self.source.id, "", piece, figures_in(piece, self.language))

    def quoted(self, words: str) -> Quote | None:
        """Return the quote as it stands here, spacing and punctuation aside. It may have gaps."""
        if whole := self._find(words):
            spans = [whole]
        else:
            title = _letters(self.source.title)
            found = [self._find(part) for part in quote_parts(words) if _letters(part) != title]
            spans = sorted({span for span in found if span})
            if not (found and all(found)):
                return None
        text = " … ".join(self.text[a:b] for a, b in spans)
        around = [self._around(a, b) for a, b in spans]
        passage = " … ".join(dict.fromkeys(self.text[a:b].strip() for a, b in around))
        if tokens(text) < SHORTEST_QUOTE and _letters(text) != _letters(passage):
            return None
        figures: list[Figure] = []
        is_clipped = False
        for (start, end), (first, last) in zip(spans, around, strict=True):
            # A unit may lie just outside the quote.
            stated = figures_in(self._standing[first:last], self.language)
            figures += [f for f in stated if start <= first + f.start < end]
            beside = self.text[first:start].rstrip()[-1:] + self.text[end:last].lstrip()[:1]
            is_clipped |= bool(_letters(beside))
        if is_clipped and len(spans) > 1 and len(set(around)) > 1:
            return None  # halves of two sentences can be joined to say anything
        is_struck = not any(_letters(self._standing[a:b]) for a, b in spans)
        return Quote(self.source.id, text, passage, figures, is_struck, is_clipped)

    def keeps_to_its_row(self, quote: Quote, statement: str, figures: Sequence[Figure]) -> bool:
        """Whether a quote from a table has a figure in the row that the statement names."""
        named = [row for name, row in self._rows if name in statement.casefold()]
        named = [row for row in named if not figures or any(map(str.isdigit, row))]  # no header
        if "|" not in quote.passage or not named:
            return True
        parts = [part.strip() for part in quote_parts(quote.text)]
        quoted = "\n".join(row for row in named if any(part in row for part in parts))
        stated = figures_in(quoted, self.language)
        # Its other figures may be from a row that it calls by some other name.
        return bool(quoted) and (
            not figures or any(f.agrees_with(s) for f in figures for s in stated)
        )

    @cached_property
    def _rows(self) -> list[tuple[str, str]]:
        """Each row of a table, after its name: the value of its first cell."""
        rows = [line for line in self.text.splitlines() if "|" in line]
        cells = [row.strip("| ").partition("|")[0].rpartition(": ")[2].strip() for row in rows]
        return [(c.casefold(), row) for c, row in zip(cells, rows, strict=True) if _is_name(c)]

    @cached_property
    def _lines(self) -> list[Line]:
        return list(outline(self.text))

    @property
    def _label(self) -> str:
        return f"{self.source.title}\n{self.source.published or ''}"

    def _find(self, words: str) -> tuple[int, int] | None:
        letters = [c for c in words[: 4 * LONGEST_SENTENCE] if c.isalnum()]
        pattern = r"[\W_]*+".join(letters)
        # Whole words only: "safe" is not in "unsafe".
        pattern = rf"(?<![a-z](?=[a-z])){pattern}(?!(?<=[a-z])[a-z])(?: ?[%€$£])?[.!?。！？]?"
        match = letters and re.search(pattern, self.text, re.IGNORECASE)
        return match.span() if match else None

    def _around(self, start: int, end: int) -> tuple[int, int]:
        return self.pieces[self.piece_at(start)][0], self.pieces[self.piece_at(end - 1)][1]


def _is_name(cell: str) -> bool:
    return len(cell) > 1 and any(character.isalpha() for character in cell)


def _letters(words: str) -> str:
    return "".join(filter(str.isalnum, words)).casefold()
