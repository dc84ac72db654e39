"""The web's search engine: BM25 over titles and static text, with snippets that suit the query.

It shares no code with Plainplan's own ranking.
"""

import datetime
from dataclasses import dataclass
from functools import cache

import bm25s
import rjieba
import snowballstemmer

MAX_RESULTS = 10
TITLE_WEIGHT = 3
SNIPPET_CHARACTERS = 160
SNIPPET_LEAD = 20  # characters shown before the first word that matches


@dataclass(frozen=True)
class Entry:
    url: str
    title: str
    body: str
    whole_text: str  # the body and the chrome around it
    date: datetime.date | None


class SearchIndex:
    def __init__(self, entries: list[Entry]) -> None:
        self._entries = entries
        # The body counts twice, as search engines think less of what every page repeats.
        texts = (" ".join([*[e.title] * TITLE_WEIGHT, e.body, e.whole_text]) for e in entries)
        self._bm25 = bm25s.BM25()
        self._bm25.index([_terms(text) for text in texts], show_progress=False)

    def results(self, query: str) -> list[dict[str, str | None]]:
        """The best pages first, in SearXNG's fields."""
        if not (terms := _terms(query)):
            return []
        scored = zip(self._bm25.get_scores(terms), self._entries, strict=True)
        best = sorted(scored, key=lambda pair: -pair[0])[:MAX_RESULTS]
        return [
            {
                "url": entry.url,
                "title": entry.title,
                "content": _snippet(entry, set(terms)),
                "publishedDate": entry.date and f"{entry.date}T00:00:00",
            }
            for score, entry in best
            if score > 0
        ]


def _snippet(entry: Entry, wanted: set[str]) -> str:
    """The stretch with most of the query's words that the title lacks; the body's if it ties."""
    in_title = set(_terms(entry.title))
    best_score, best = 0.0, entry.body[:SNIPPET_CHARACTERS]
    for text, weight in ((entry.body, 1.0), (entry.whole_text, 0.5)):
        words = ((start, _stem(word)) for word, start, _ in rjieba.tokenize(text))
        matches = [(start, term) for start, term in words if term in wanted]
        for first, _ in matches:
            start = text.rfind(" ", max(0, first - SNIPPET_LEAD), first) + 1 or first
            end = start + SNIPPET_CHARACTERS
            held = {term for place, term in matches if start <= place < end}
            score = weight * sum(len(term) * (0.3 if term in in_title else 1) for term in held)
            if score > best_score:
                best_score, best = score, "… " * (start > 0) + text[start:end]
    return f"{best.strip()} …"


def _terms(text: str) -> list[str]:
    return [_stem(word) for word in rjieba.cut_for_search(text) if word.isalnum()]


@cache
def _stem(word: str) -> str:
    return snowballstemmer.stemmer("english").stemWord(word.casefold())
