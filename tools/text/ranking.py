"""Ranking passages for a question, with BM25."""

import logging
from collections.abc import Callable, Sequence

from tools.text.terms import terms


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
        # Scored apart, so that a long passage does not water down its title.
        self._bodies = _Field([terms_of(passage) for passage in passages])
        self._titles = _Field([title_terms[title] for title in titles])

    def search(self, question: str, limit: int | None = None) -> list[tuple[int, float]]:
        """(index, score) of the passages that match at all, best first."""
        asked = terms(question)
        scores = zip(self._bodies.scores(asked), self._titles.scores(asked), strict=True)
        matches = [(n, body + title) for n, (body, title) in enumerate(scores) if body or title]
        return sorted(matches, key=lambda match: -match[1])[:limit]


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
        self._bm25 = bm25s.BM25() if any(texts) else None
        if self._bm25:
            self._bm25.index(texts, show_progress=False)

    def scores(self, asked: list[str]) -> list[float]:
        if not (self._bm25 and asked):
            return [0.0] * self._count
        return list(self._bm25.get_scores(asked).tolist())
