"""The web's search engine: BM25 over titles and static text, with snippets that suit the query.

It shares no code with Plainplan's own ranking.
"""

import datetime
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cache

import bm25s
import rjieba
import snowballstemmer
from bm25s.stopwords import STOPWORDS_CHINESE, STOPWORDS_EN_PLUS, STOPWORDS_GERMAN

MAX_RESULTS = 10
STOP_WORDS = {*STOPWORDS_EN_PLUS, *STOPWORDS_GERMAN, *STOPWORDS_CHINESE}
WORD_OR_CHINESE = re.compile(r"([一-鿿]+)|[^\W一-鿿]+")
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
        # A word of the body scores twice, since search engines think less of the chrome.
        fields = zip(*((e.title, e.body, e.whole_text) for e in entries), strict=True)
        self._fields = [_indexed(texts) for texts in fields]

    def results(self, query: str) -> list[dict[str, str | None]]:
        """The best pages first, in SearXNG's fields."""
        if not (terms := _terms(query)):
            return []
        scores = sum(field.get_scores(terms) for field in self._fields)
        scored = zip(scores, self._entries, strict=True)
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


def _indexed(texts: Iterable[str]) -> bm25s.BM25:
    index = bm25s.BM25()
    index.index([_terms(text) for text in texts], show_progress=False)
    return index


def _snippet(entry: Entry, wanted: set[str]) -> str:
    """The stretch that best matches the query. Words in the title or the chrome count less."""
    in_title = set(_terms(entry.title))
    best_score, best = 0.0, entry.body[:SNIPPET_CHARACTERS]
    for text, sought, weight in (
        (entry.body, wanted, 1),
        (entry.whole_text, wanted - in_title, 0.5),
    ):
        matches = [(start, term) for start, term in _placed_terms(text) if term in sought]
        for first, _ in matches:
            earliest = max(0, min(first - SNIPPET_LEAD, len(text) - SNIPPET_CHARACTERS))
            start = earliest and (text.find(" ", earliest, first) + 1 or earliest)
            end = start + SNIPPET_CHARACTERS
            held = {term for place, term in matches if start <= place < end}
            score = weight * sum(len(term) * (0.3 if term in in_title else 1) for term in held)
            if score > best_score:
                best_score, best = score, "… " * (start > 0) + text[start:end]
    return f"{best.strip()} …"


def _terms(text: str) -> list[str]:
    return [term for _, term in _placed_terms(text)]


def _placed_terms(text: str) -> Iterator[tuple[int, str]]:
    for run in WORD_OR_CHINESE.finditer(text):
        words = rjieba.tokenize(run[0], "search") if run[1] else [(run[0].lower(), 0, 0)]
        for word, start, _ in words:
            if word not in STOP_WORDS:
                yield run.start() + start, _stem(word)


@cache
def _stem(word: str) -> str:
    return snowballstemmer.stemmer("english").stemWord(word.casefold())
