"""A source's text, and what code can tell from it: its sentences, its figures, and quotes."""

import re
from bisect import bisect_right
from collections.abc import Collection, Sequence
from functools import cached_property
from itertools import accumulate
from typing import NamedTuple

from language.figures import Figure, FigureIndex, figures_in
from language.markdown.headings import Line, outline, with_headings
from language.markdown.sentences import split
from language.passages import cut
from language.tokens import tokens
from language.typography import standing_text, struck_in_each

LONGEST_SENTENCE = 500  # characters; a longer one, or a table, is handled in pieces
SHORTEST_QUOTE = 3  # tokens; less decides nothing, unless it is a whole sentence

# Words that can turn a sentence, and a clause, into its opposite.
_HEARSAY = re.compile(
    r"\b(?:myths?|false(?:ly)?|untrue|not true|wrong(?:ly)?|den(?:y|ie[sd])|rumou?rs?"
    r"|misconceptions?)\b|否认|谣|[网相]传|传言|误区|不实",
    re.IGNORECASE,
)
_DENIAL = re.compile(
    r"\b(?:not?|cannot|never|neither|nor|without)\b|n['’]t\b|[不没未非无禁勿]", re.I
)
_STOPS = ".!?。！？"
_GAP = re.compile(r"…+|\.{3}|\n|(?<=[。！？])|(?<=[.!?]) ")
_CLAUSE_END = re.compile(r"[;；，|\n]|, | (?:and|but) |但")
_IGNORED = re.compile(r"[\s\"'“”‘’_`]|(?<!\d)[*，,、]|[*，,、](?!\d)|[.。!！]+$")


class Citable(NamedTuple):
    """A source that an answer may cite as [id]."""

    id: int
    url: str
    title: str
    passages: Sequence[str]
    best: Sequence[int] = ()  # the passages that were ranked for the run's steps, best first
    headings: Sequence[Sequence[str] | None] = ()  # above each passage, where they are known


class Quote(NamedTuple):
    source: int
    text: str
    passage: str  # the whole sentences that it is from
    figures: Sequence[Figure] = ()
    is_denied: bool = (
        False  # it is struck out, or words of its sentence that it leaves out may deny it
    )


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
    def figures(self) -> FigureIndex:
        return FigureIndex(f"{self._standing}\n{self.source.title}")

    @cached_property
    def sentences(self) -> list[tuple[int, int]]:
        return [(a, b) for a, b in split(self.text, 0, len(self.text)) if self.text[a:b].strip()]

    @cached_property
    def pieces(self) -> list[tuple[int, int]]:
        """The sentences, with long ones cut up."""
        spans = []
        for start, end in self.sentences:
            for piece in cut(self.text[start:end], LONGEST_SENTENCE):
                spans.append((start, start := start + len(piece)))
        return spans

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
        start, end = self.pieces[piece]
        first_word = end - len(self.text[start:end].lstrip())
        return self._lines[bisect_right(self._lines, first_word, key=lambda x: x.start) - 1].above

    def nearest(self, words: Collection[str]) -> tuple[int, Quote]:
        """Return the sentence with most of these words, and how many. It quotes nothing."""
        pieces = (self.text[start:end].strip() for start, end in self.pieces)
        count, piece = max((sum(map(p.casefold().__contains__, words)), p) for p in pieces)
        return count, Quote(self.source.id, "", piece)

    def quoted(self, words: str) -> Quote | None:
        """Return the quote as it stands here, spacing and punctuation aside. It may have gaps."""
        if whole := self._find(words):
            spans = [whole]
        else:
            parts = [p for p in _GAP.split(words) if re.search(r"\w", p)]
            found = [self._find(p) for p in parts if _wording(p) != _wording(self.source.title)]
            spans = sorted({span for span in found if span})
            if not (found and all(found)):
                return None
        text = " … ".join(self.text[a:b] for a, b in spans)
        around = [self._around(a, b) for a, b in spans]
        passage = " … ".join(dict.fromkeys(self.text[a:b].strip() for a, b in around))
        if tokens(text) < SHORTEST_QUOTE and _wording(text) != _wording(passage):
            return None
        figures: list[Figure] = []
        is_denied = not any(c.isalnum() for a, b in spans for c in self._standing[a:b])
        for (start, end), (first, last) in zip(spans, around, strict=True):
            stated = figures_in(self._standing[first:last])  # a unit may lie just outside the quote
            figures += [f for f in stated if start <= first + f.fact.start < end]
            before, after = self.text[first:start], self.text[end:last]
            rest_of_clause = f"{_CLAUSE_END.split(before)[-1]} {_CLAUSE_END.split(after)[0]}"
            is_denied |= bool(
                _DENIAL.search(rest_of_clause) or _HEARSAY.search(f"{before} {after}")
            )
            is_stitched = self.piece_at(spans[0][0]) != self.piece_at(spans[-1][1] - 1)
            if is_stitched and re.search(r"\w", rest_of_clause):
                return None  # halves of two sentences can be joined to say anything
        return Quote(self.source.id, text, passage, figures, is_denied)

    def keeps_to_its_row(self, quote: Quote, statement: str, figures: Sequence[Figure]) -> bool:
        """Whether a quote from a table has the figures in the row that the statement names."""
        named = [row for name, row in self._rows if name in statement.casefold()]
        if "|" not in quote.passage or not named:
            return True
        parts = [part.strip() for part in re.split(r"\n| … ", quote.text) if part.strip()]
        quoted = "\n".join(row for row in named if any(part in row for part in parts))
        stated = figures_in(quoted)
        return bool(quoted) and all(any(map(f.agrees_with, stated)) for f in figures)

    @cached_property
    def _rows(self) -> list[tuple[str, str]]:
        """Each row of a table, after its name: the value of its first cell."""
        rows = [line for line in self.text.splitlines() if "|" in line]
        cells = [row.strip("| ").partition("|")[0].rpartition(": ")[2].strip() for row in rows]
        return [(c.casefold(), row) for c, row in zip(cells, rows, strict=True) if _is_name(c)]

    @cached_property
    def _lines(self) -> list[Line]:
        return list(outline(self.text))

    def _find(self, words: str) -> tuple[int, int] | None:
        letters = re.findall(r"[^\W_]", words[: 4 * LONGEST_SENTENCE])
        pattern = r"[\W_]*+".join(letters)
        # Whole words only: "safe" is not in "unsafe".
        pattern = rf"(?<![a-z](?=[a-z])){pattern}(?!(?<=[a-z])[a-z])%?[{_STOPS}]?"
        match = letters and re.search(pattern, self.text, re.IGNORECASE)
        return match.span() if match else None

    def _around(self, start: int, end: int) -> tuple[int, int]:
        return self.pieces[self.piece_at(start)][0], self.pieces[self.piece_at(end - 1)][1]


def _is_name(cell: str) -> bool:
    return len(cell) > 1 and any(character.isalpha() for character in cell)


def _wording(sentence: str) -> str:
    return _IGNORED.sub("", sentence.strip()).casefold()
