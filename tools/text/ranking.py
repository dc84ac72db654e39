"""Ranking passages for a question, with BM25.

Most passages are ranked only once, and building a library's index took longer than all the rest.
So terms are kept as plain strings, which are also small, and counted when a question comes.
"""

import re
from collections.abc import Sequence
from math import log

from tools.text.terms import terms

_SENTENCE_END = re.compile(r"(?<=[.!?])\s+|[。！？\n]")
_TOGETHER = 3  # what a passage's score is multiplied by when one sentence holds all that was asked
_SATURATION, _LENGTH_WEIGHT = 1.5, 0.75  # BM25's k1 and b


class Index:
    """Passages made ready for many searches. `titles[i]` names the document of passage i."""

    def __init__(self, passages: Sequence[str], titles: Sequence[str] | None = None) -> None:
        titles = titles or [""] * len(passages)
        title_terms = {title: _spaced(title) for title in set(titles)}
        # Scored apart, so that a long passage does not water down its title.
        self._titles = [title_terms[title] for title in titles]
        self._bodies = ["\n".join(map(_spaced, _SENTENCE_END.split(text))) for text in passages]

    def search(self, question: str, limit: int | None = None) -> list[tuple[int, float]]:
        """(index, score) of the passages that match at all, best first."""
        asked = [f" {term} " for term in terms(question)]
        findable = [term for term in asked if any(term in body for body in self._bodies)]
        scores = zip(_scores(self._bodies, findable), _scores(self._titles, asked), strict=True)
        matches = [
            (n, (body + title) * _closeness(self._bodies[n], findable))
            for n, (body, title) in enumerate(scores)
            if body or title
        ]
        return sorted(matches, key=lambda match: -match[1])[:limit]


def rank(
    question: str, passages: Sequence[str], titles: Sequence[str] | None = None
) -> list[tuple[int, float]]:
    """(index, score) of the passages that match at all, best first."""
    return Index(passages, titles).search(question)


def _spaced(text: str) -> str:
    """Each term between two spaces of its own, so that it is found and counted only whole."""
    return f" {'  '.join(found)} " if (found := terms(text)) else ""


def _scores(texts: Sequence[str], asked: Sequence[str]) -> list[float]:
    lengths = [text.count(" ") for text in texts]
    total, scores = sum(lengths), [0.0] * len(texts)
    for term in asked:
        counts = {n: text.count(term) for n, text in enumerate(texts) if term in text}
        rarity = log(1 + (len(texts) - len(counts) + 0.5) / (len(counts) + 0.5))
        for n, count in counts.items():
            bulk = 1 - _LENGTH_WEIGHT + _LENGTH_WEIGHT * lengths[n] * len(texts) / total
            scores[n] += rarity * count / (count + _SATURATION * bulk)
    return scores


def _closeness(body: str, findable: Sequence[str]) -> int:
    """BM25 alone prefers a passage that repeats the words to one that states the fact."""
    together = any(all(term in sentence for term in findable) for sentence in body.split("\n"))
    return _TOGETHER if together else 1
