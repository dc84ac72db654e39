"""Ranking passages for a question, with BM25."""

import logging
import re
from collections.abc import Callable, Sequence
from itertools import chain

from tools.text.terms import terms

_SENTENCE_END = re.compile(r"(?<=[.!?])\s+|[。！？\n]")
_TOGETHER = 3  # what a passage's score is multiplied by when one sentence holds all that was asked


class Index:
    """Passages made ready for many searches. `titles[i]` names the document of passage i."""

    def __init__(
        self,
        passages: Sequence[str],
        titles: Sequence[str] | None = None,
        terms_of: Callable[[str], list[str]] = terms,
    ) -> None:
        titles = titles or [""] * len(passages)
        title_terms = {title: terms_of(title) for title in set(titles)}
        sentences = [list(map(terms_of, _SENTENCE_END.split(passage))) for passage in passages]
        # As strings, which take far less memory than sets.
        self._sentences = [[f" {' '.join(s)} " for s in passage] for passage in sentences]
        # Scored apart, so that a long passage does not water down its title.
        self._bodies = _Field([list(chain.from_iterable(passage)) for passage in sentences])
        self._titles = _Field([title_terms[title] for title in titles])

    def search(self, question: str, limit: int | None = None) -> list[tuple[int, float]]:
        """(index, score) of the passages that match at all, best first."""
        asked = terms(question)
        findable = [f" {term} " for term in asked if term in self._bodies.vocabulary]
        scores = zip(self._bodies.scores(asked), self._titles.scores(asked), strict=True)
        matches = [
            (n, (body + title) * self._closeness(n, findable))
            for n, (body, title) in enumerate(scores)
            if body or title
        ]
        return sorted(matches, key=lambda match: -match[1])[:limit]

    def _closeness(self, passage: int, findable: Sequence[str]) -> int:
        """BM25 alone prefers a passage that repeats the words to one that states the fact."""
        together = any(all(term in s for term in findable) for s in self._sentences[passage])
        return _TOGETHER if together else 1


def rank(
    question: str, passages: Sequence[str], titles: Sequence[str] | None = None
) -> list[tuple[int, float]]:
    """(index, score) of the passages that match at all, best first."""
    asked = set(terms(question))

    def asked_terms(text: str) -> list[str]:
        """Other terms count only towards a text's length, so one blank serves for them all."""
        return [term if term in asked else " " for term in terms(text)]

    return Index(passages, titles, asked_terms).search(question)


class _Field:
    def __init__(self, texts: list[list[str]]) -> None:
        import bm25s  # slow to import

        logging.getLogger("bm25s").setLevel(logging.WARNING)  # it sets itself to DEBUG
        self._count = len(texts)
        self.vocabulary = set(chain.from_iterable(texts))
        self._bm25 = bm25s.BM25() if any(texts) else None
        if self._bm25:
            self._bm25.index(texts, show_progress=False)

    def scores(self, asked: list[str]) -> list[float]:
        if not (self._bm25 and asked):
            return [0.0] * self._count
        return list(self._bm25.get_scores(asked).tolist())
