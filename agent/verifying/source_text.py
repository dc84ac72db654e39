"""A source's text, and what code can tell from it: its sentences, its figures, and quotes."""

import re
from bisect import bisect_right
from collections.abc import Sequence
from functools import cached_property
from itertools import accumulate
from typing import NamedTuple

from agent.verifying.contract import Citable
from language.figures import Figure, FigureIndex, figures_in
from language.markdown.sentences import split
from language.passages import cut
from language.tokens import tokens

LONGEST_SENTENCE = 500  # characters; a longer one, or a table, is handled in pieces
SHORTEST_QUOTE = 3  # tokens; less decides nothing, unless it is a whole sentence
SHORTEST_REPEAT = 5  # tokens; less is a name or a label

# Words that can turn a sentence, or for _DENIAL what follows them, into its opposite.
_HEARSAY = re.compile(
    r"\b(?:myths?|false(?:ly)?|untrue|not true|wrong(?:ly)?|den(?:y|ie[sd])|rumou?rs?"
    r"|misconceptions?)\b|否认|谣|[网相]传|传言|误区|不实",
    re.IGNORECASE,
)
_DENIAL = re.compile(
    rf"{_HEARSAY.pattern}|\b(?:not?|never|neither|nor)\b|n['’]t\b|[不没未非]", re.I
)
_STOPS = ".!?。！？"
_GAP = re.compile(r"…+|\.{3}|\n|(?<=[。！？])|(?<=[.!?]) ")
_IGNORED = re.compile(r"[\s\"'“”‘’*_`，,、]|[.。!！]+$")


class Quote(NamedTuple):
    source: int
    text: str
    passage: str  # the whole sentences that it is from
    figures: Sequence[Figure] = ()
    is_denied: bool = False  # words of its sentence that it leaves out may deny it


class SourceText:
    """Each part is worked out when first needed."""

    def __init__(self, source: Citable) -> None:
        self.source = source
        # Passages that were cut apart rejoin exactly. Any others must not run into each other.
        parts = [
            p if p[-1:].isspace() or p[-1:] in "。！？；，、" else f"{p}\n" for p in source.passages
        ]
        self.text = "".join(parts)
        self.passage_starts = [0, *accumulate(map(len, parts))]

    @cached_property
    def figures(self) -> FigureIndex:
        return FigureIndex(f"{self.text}\n{self.source.title}")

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

    def repeated(self, sentence: str) -> Quote | None:
        """Return the whole sentence of this source that the given one repeats, if there is one."""
        number = self._by_wording.get(_wording(sentence))
        if number is None or tokens(sentence) < SHORTEST_REPEAT:
            return None
        lead_in = self.text[slice(*self.sentences[number - 1])].strip() if number else "."
        whole = self.text[slice(*self.sentences[number])].strip()
        is_governed = lead_in[-1] not in _STOPS and _DENIAL.search(lead_in)  # as under "Myths:"
        return None if is_governed or whole[0].islower() else Quote(self.source.id, whole, whole)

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
        figures, is_denied = [], False
        for (start, end), (first, last) in zip(spans, around, strict=True):
            stated = figures_in(self.text[first:last])  # a unit may lie just outside the quote
            figures += [f for f in stated if start <= first + f.fact.start < end]
            clause = re.split(r"[;；，。]|, | but |但", self.text[first:start])[-1]
            left_out = f"{self.text[first:start]} {self.text[end:last]}"
            is_denied |= bool(_DENIAL.search(clause) or _HEARSAY.search(left_out))
        return Quote(self.source.id, text, passage, figures, is_denied)

    @cached_property
    def _by_wording(self) -> dict[str, int]:
        return {_wording(self.text[a:b]): n for n, (a, b) in enumerate(self.sentences)}

    def _find(self, words: str) -> tuple[int, int] | None:
        letters = re.findall(r"[^\W_]", words[: 4 * LONGEST_SENTENCE])
        pattern = r"[\W_]*+".join(letters)
        edges = rf"(?<![a-z]){pattern}(?![a-z])" if words.isascii() else pattern
        match = letters and re.search(rf"{edges}%?[{_STOPS}]?", self.text, re.IGNORECASE)
        return match.span() if match else None

    def _around(self, start: int, end: int) -> tuple[int, int]:
        return self.pieces[self.piece_at(start)][0], self.pieces[self.piece_at(end - 1)][1]


def _wording(sentence: str) -> str:
    return _IGNORED.sub("", re.sub(r"(?<=\d),(?=\d\d?\b)", ".", sentence.strip())).casefold()
