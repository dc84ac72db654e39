"""Ranking the passages of every file in a workspace."""

import math
import re
import threading
from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from language.passages import cut
from language.phrase import Language, Phrase
from language.ranking import Index, Ranker
from language.terms import terms
from language.tokens import tokens
from tools.contract import Document, ToolError
from tools.files.contents import Contents, contents_of
from tools.files.seeing import MOST_PICTURES
from tools.files.workspace import Entry, Workspace
from tools.parts import CountedText, Segment
from tools.workers.pool import give_up_if_stopped
from tools.workers.ranking import ranked

MAX_CHARACTERS = 20_000_000
_PASSAGES = 12
_LARGEST_WHOLE = 2_000_000  # bytes; of more, the tokens are not even counted
_PICTURE_TOKENS = 300  # what a model may write of one, beyond what OCR found
_SLICE, _SLICES = 5, 3  # letters, and how many such slices of a longer word make a match

_NO_ROOM = Phrase(
    en="{name} was not searched, because one search covers {limit:,} characters at most.",
    zh="未搜索 {name}：一次搜索最多覆盖 {limit:,} 个字符。",
)


class _Passage(NamedTuple):
    file: CountedText
    within: Segment
    start: int
    end: int

    @property
    def text(self) -> str:
        return self.within.text[self.start : self.end]

    def document(self) -> Document:
        return self.file.documents([self.within._replace(text=self.text)], "best")[0]


class FileIndex:
    """The passages of these files, ready for many searches. Slow to make."""

    def __init__(
        self,
        workspace: Workspace,
        entries: Sequence[Entry],
        max_bytes: int,
        language: Language,
        ranker: Ranker,
    ) -> None:
        self.readable: dict[Entry, Contents] = {}
        self.refused: list[Phrase] = []  # why each unreadable file is so
        self.left_out: list[Phrase] = []  # names each file that did not fit
        self._lock = threading.Lock()  # steps search at the same time
        self._gather(workspace, entries, max_bytes)
        files = [contents.counted[language] for contents in self.readable.values()]
        segments = [(file, segment) for file in files for segment in file.segments]
        titles = [f"{file.name} {s.source.url.partition('#sheet=')[2]}" for file, s in segments]
        texts = [segment.text for _, segment in segments]
        spans, self._ranking = ranked(ranker, sum(map(len, texts)), _index, ranker, texts, titles)
        self._passages = [_Passage(*segments[number], start, end) for number, start, end in spans]
        size = sum(contents.size for contents in self.readable.values())
        pictures = sum(s.is_picture for one in self.readable.values() for s in one.sections)
        are_many = self.left_out or size > _LARGEST_WHOLE or pictures > MOST_PICTURES
        # What all the files would take of a prompt.
        self.tokens = math.inf if are_many else sum(map(tokens, texts)) + pictures * _PICTURE_TOKENS
        self.size = 2 * size

    def search(self, query: str) -> tuple[list[str], list[Document]]:
        """Return every file that matches, and the best passages, both best first."""
        with self._lock:
            give_up_if_stopped()
            scores = dict(self._ranking.search(query))
        least = min(scores.values(), default=1)
        for at, share in _within_words(query, self._passages).items():
            scores[at] = scores.get(at, 0) + least * share
        best_first = sorted(scores, key=lambda at: -scores[at])
        scored = [(self._passages[at], scores[at]) for at in best_first]
        files = list(dict.fromkeys(passage.file.name for passage, _ in scored))
        return files, [passage.document() for passage in _spread(scored)]

    def _gather(self, workspace: Workspace, entries: Sequence[Entry], max_bytes: int) -> None:
        room = MAX_CHARACTERS
        for entry in sorted(entries, key=lambda entry: entry.size):  # so that the most files fit
            try:
                contents = contents_of(workspace, entry, max_bytes) if room > 0 else None
            except ToolError as error:
                self.refused.append(error.phrase)
                continue
            if contents and (room := room - contents.characters) >= 0:
                self.readable[entry] = contents
            else:
                self.left_out.append(_NO_ROOM.fill(name=entry.name, limit=MAX_CHARACTERS))


def _within_words(query: str, passages: Sequence[_Passage]) -> dict[int, float]:
    """Score the passages that have a word inside a longer one, or a long part of a compound."""
    words = {word for word in re.findall(r"[^\W\d_]+", query.casefold()) if terms(word)}
    slices = [
        {w[at : at + _SLICE] for at in range(len(w) - _SLICE + 1)}
        for w in words
        if len(w) >= _SLICE
    ]
    scores = {}
    for at, passage in enumerate(passages if slices else ()):
        text = passage.text.casefold()
        shared = ((sum(map(text.__contains__, own)), len(own)) for own in slices)
        if found := sum(count / total for count, total in shared if count >= min(total, _SLICES)):
            scores[at] = found
    return scores


def _index(
    ranker: Ranker, texts: Sequence[str], titles: Sequence[str]
) -> tuple[list[tuple[int, int, int]], Index]:
    """Cut the texts up. Return each passage's text by number, its start and end, and the index."""
    spans, passages = [], []
    for number, text in enumerate(texts):
        end = 0
        for passage in cut(text):
            start, end = end, end + len(passage)
            if passage.strip():
                spans.append((number, start, end))
                passages.append(passage)
    return spans, ranker(passages, [titles[number] for number, _, _ in spans])


def _spread(scored: list[tuple[_Passage, float]]) -> list[_Passage]:
    """A file's nth passage keeps 1/n of its score, so one long file cannot fill the list."""
    seen: Counter[str] = Counter()
    weighed = []
    for passage, score in scored:
        seen[passage.file.name] += 1
        weighed.append((score / seen[passage.file.name], passage))
    return [passage for _, passage in sorted(weighed, key=lambda pair: -pair[0])[:_PASSAGES]]
