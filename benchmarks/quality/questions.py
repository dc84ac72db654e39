"""The questions, the web made of their paragraphs, and what counts as a right answer."""

import re
import unicodedata
from pathlib import Path

import bm25s

from benchmarks.data import Row, is_for_tuning, rows
from tests.support.web import Page, SmallWeb


def questions(folder: Path, tuning: bool, hops: int | None) -> list[Row]:
    """In the file's order, so that a longer run begins with a shorter one."""
    half = [row for row in rows(folder / "dev.jsonl") if is_for_tuning(row) == tuning]
    return [row for row in half if hops in (None, len(row["question_decomposition"]))]


def paragraph_web(folder: Path) -> SmallWeb:
    """Every paragraph of every question is a page. Its search engine is plain BM25."""
    paragraphs = (p for row in rows(folder / "dev.jsonl") for p in row["paragraphs"])
    pages = list(dict.fromkeys(Page(p["title"], p["paragraph_text"]) for p in paragraphs))
    index = bm25s.BM25()
    index.index([_words(f"{page.title} {page.text}") for page in pages], show_progress=False)

    def search(query: str) -> list[Page]:
        if not (words := _words(query)):
            return []
        scores = index.get_scores(words)
        return [pages[place] for place in (-scores).argsort()[:10] if scores[place] > 0]

    return SmallWeb(pages, search)


def is_right(row: Row, answer: str) -> bool:
    """The expected answer or one of its aliases occurs in the answer, as whole words."""
    given = re.sub(r"\[\d+\]", " ", answer)
    return any(holds(given, expected) for expected in [row["answer"], *row["answer_aliases"]])


def holds(text: str, expected: str) -> bool:
    return _plain(expected) in _plain(text)


def _words(text: str) -> list[str]:
    return bm25s.tokenize(text, return_ids=False, show_progress=False)[0]


def _plain(text: str) -> str:
    bare = unicodedata.normalize("NFKD", text.lower()).encode("ascii", "ignore").decode()
    return f" {' '.join(w for w in re.findall(r'[a-z0-9]+', bare) if w not in ('a', 'an', 'the'))} "
