"""Looking things up in one source. Only the passages that could matter are taken apart."""

import re
from collections import Counter
from collections.abc import Collection
from dataclasses import dataclass
from functools import cached_property

from agent.verifying.contract import Citable
from agent.verifying.names import Name
from agent.verifying.statement import Statement
from language.dates import Day
from language.phrase import Language
from language.terms import unaccented

PASSAGES_READ = 6

_LINE_END = re.compile(r"\n+|(?<=[。！？；])|(?<=[a-z\d)\"”]{2}[.!?]) +(?=[A-Z\"“])")


@dataclass(frozen=True)
class Line:
    """A sentence or table row of a source."""

    statement: Statement
    passage: int
    around: frozenset[str]  # the words of its neighbours, its heading and its table's header


class Reading:
    def __init__(self, source: Citable) -> None:
        self.source = source
        self.title = Statement(source.title)
        self._lines: dict[int, list[Line]] = {}
        self._holders: dict[str, list[int]] = {}

    @cached_property
    def language(self) -> Language:
        passages = self.source.passages
        sample = " ".join(passage[:150] for passage in passages[:: len(passages) // 5 + 1])
        return Statement(sample).language

    def passages_with(self, word: str) -> list[int]:
        """By plain search, which is far quicker than cutting every passage into terms."""
        if word not in self._holders:
            root = word[:-1] if len(word) > 3 and word[-1] in "ie" else word  # citi is in "city"
            passages = self._folded if root in self._text else []
            self._holders[word] = [n for n, text in enumerate(passages) if root in text]
        return self._holders[word]

    def promise(self, words: Collection[str], topic: Collection[str]) -> float:
        """A quick guess at how well the source would match, to choose which ones to read."""
        held = Counter(index for word in words for index in self.passages_with(word))
        in_title = sum(word in self.title.words for word in (*words, *topic))
        return max(held.values(), default=0) + in_title / 2

    def lines_about(self, words: Collection[str]) -> list[Line]:
        """The lines of the passages that hold the most of these words, rare ones above all."""
        scores = [0.0] * len(self.source.passages)
        for word in sorted(words):
            holders = self.passages_with(word)
            for index in holders:
                scores[index] += len(holders) ** -0.5
        best = sorted(range(len(scores)), key=lambda index: -scores[index])[:PASSAGES_READ]
        return [line for index in best for line in self._lines_of(index)]

    def has_word(self, word: str) -> bool:
        """A long word may end otherwise: Canadian for Canada."""
        if not word.isascii():
            return word in self._text
        is_short = len(word) < 5 or word[-1].isdigit()
        root = re.escape(word if is_short else word[: max(4, len(word) - 3)])
        ending = r"s?(?![a-z\d])" if is_short else ""
        return bool(re.search(rf"{root}(?<![a-z]{root}){ending}", self._text))

    def mentions(self, name: Name) -> bool:
        return all(map(self.has_word, name.words)) or self.has_initials(name)

    def has_year(self, year: int, lines: Collection[Line]) -> bool:
        """Spelled out in one of these lines, or in digits anywhere, as pages often give it once."""
        facts = [figure.fact for line in lines for figure in line.statement.figures]
        return str(year) in self._text or any(isinstance(f, Day) and f.year == year for f in facts)

    def has_initials(self, name: Name) -> bool:
        """United States where the source says US, or the other way round."""
        if re.fullmatch("[A-Z]+", name.spelling):
            pattern = r"[a-z.]* ?(?:of |and |for |the )*".join(name.spelling)
        elif len(name.words) > 1:
            pattern = "[.]?".join(word[0].upper() for word in name.words) + r"\b"
        else:
            return False
        return bool(re.search(rf"\b{pattern}", self._original))

    @cached_property
    def _text(self) -> str:
        return " ".join([_fold(self.source.title), *self._folded])

    @cached_property
    def _original(self) -> str:
        return " ".join([self.source.title, *self.source.passages])

    @cached_property
    def _folded(self) -> list[str]:
        return [_fold(passage) for passage in self.source.passages]

    def _lines_of(self, index: int) -> list[Line]:
        if index not in self._lines:
            texts = _LINE_END.split(self.source.passages[index])
            statements = [Statement(text) for text in texts if text.strip()]
            lines, above = [], frozenset[str]()
            for n, statement in enumerate(statements):
                is_row = statement.text.startswith("|")
                if statement.text.startswith("#") or (is_row and n == 0):
                    above = statement.words
                elif is_row and not statements[n - 1].text.startswith("|"):
                    above |= statement.words
                neighbours = statements[max(0, n - 1) : n + 2]
                lines.append(Line(statement, index, above.union(*(s.words for s in neighbours))))
            self._lines[index] = lines
        return self._lines[index]


def _fold(text: str) -> str:
    return unaccented(text).lower()
