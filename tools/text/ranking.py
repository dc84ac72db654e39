"""Ranking passages for a question, with BM25."""

from collections.abc import Sequence

from tools.text.terms import terms


class Index:
    """Passages made ready for many searches. `titles[i]` names the document of passage i."""

    def __init__(self, passages: Sequence[str], titles: Sequence[str] | None = None) -> None:
        self._bodies = _Field([terms(passage) for passage in passages])
        self._titles = _Field([terms(title) for title in titles or [""] * len(passages)])

    def search(self, question: str, limit: int | None = None) -> list[tuple[int, float]]:
        """(index, score) of the passages that match at all, best first."""
        asked = terms(question)
        scores = [
            body + title
            for body, title in zip(
                self._bodies.scores(asked), self._titles.scores(asked), strict=True
            )
        ]
        matches = [(index, score) for index, score in enumerate(scores) if score > 0]
        return sorted(matches, key=lambda match: -match[1])[:limit]


def rank(
    question: str, passages: Sequence[str], titles: Sequence[str] | None = None
) -> list[tuple[int, float]]:
    """(index, score) of the passages that match at all, best first."""
    return Index(passages, titles).search(question)


class _Field:
    def __init__(self, texts: list[list[str]]) -> None:
        import bm25s  # slow to import

        self._count = len(texts)
        self._bm25 = bm25s.BM25() if any(texts) else None
        if self._bm25:
            self._bm25.index(texts, show_progress=False)

    def scores(self, asked: list[str]) -> list[float]:
        if not (self._bm25 and asked):
            return [0.0] * self._count
        return list(self._bm25.get_scores(asked).tolist())
