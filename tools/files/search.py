"""Ranking the passages of every file in a workspace."""

import math
import re
import threading
from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from typing import NamedTuple

from language.passages import cut
from language.phrase import Language, Phrase
from language.ranking import Bm25, Index, Ranker
from language.terms import terms
from language.tokens import tokens
from tools.contract import Document, ToolError
from tools.files import kinds
from tools.files.cache import kept, listed
from tools.files.contents import contents_of
from tools.files.seeing import MOST_PICTURES
from tools.files.workspace import Entry, Workspace, suffix_of
from tools.parts import CountedText, Segment
from tools.workers.pool import give_up_if_stopped
from tools.workers.ranking import ranked

MAX_CHARACTERS = 20_000_000
_PASSAGES = 12
_LARGEST_WHOLE = 2_000_000  # bytes; of more, the tokens are not even counted
_PICTURE_TOKENS = 300  # what a model may write of one, beyond what OCR found
_NAMED_LANGUAGES = 8
_SLICE, _SLICES = 5, 3  # letters, and how many such slices of a longer word make a match

_NO_ROOM = Phrase(
    en="{name} was not searched, because one search covers {limit:,} characters at most.",
    zh="未搜索 {name}：一次搜索最多覆盖 {limit:,} 个字符。",
)


class Found(NamedTuple):
    passages: list[Document]  # best first
    files: list[str]  # every file that matches, best first
    skipped: list[Phrase]  # why each file, or some of one, was not searched
    is_complete: bool  # False when readable files did not fit
    tokens: (
        float  # that all the files would take of a prompt; infinite if they are clearly too many
    )
    readable: list[Entry]
    refused: list[Phrase]  # why each of the others is not


class _Passage(NamedTuple):
    file: CountedText
    within: Segment
    start: int
    end: int

    def documents(self) -> list[Document]:
        text = self.within.text[self.start : self.end]
        return self.file.documents([self.within._replace(text=text)], "best")


class _Indexed(NamedTuple):
    ranking: Index
    passages: list[_Passage]
    unread: list[Phrase]
    left_out: list[Phrase]
    tokens: float
    readable: list[Entry]
    refused: list[Phrase]
    size: int


class FileSearch:
    """The index is made again only when a file changes."""

    def __init__(
        self,
        workspace: Workspace,
        max_bytes: int,
        max_characters: int = MAX_CHARACTERS,
        ranker: Ranker = Bm25,
    ) -> None:
        self._ranker = ranker
        self._id = object()  # a failure to read a file may pass, so each run has its own index
        self._workspace = workspace
        self._max_bytes = max_bytes
        self._max_characters = max_characters
        self._lock = threading.Lock()  # steps search at the same time

    def search(self, query: str, language: Language = "en") -> Found:
        with self._lock:
            give_up_if_stopped()
            entries = tuple(listed(self._workspace))
            purpose = self._id, language
            made = kept(self._workspace, entries, purpose, lambda: self._indexed(entries, language))
            scores = dict(made.ranking.search(query))
        for at, more in _within_words(
            query, made.passages, min(scores.values(), default=1)
        ).items():
            scores[at] = scores.get(at, 0) + more
        scored = [
            (made.passages[at], scores[at]) for at in sorted(scores, key=lambda at: -scores[at])
        ]
        files = list(dict.fromkeys(passage.file.name for passage, _ in scored))
        best = [d for p in _spread(scored) for d in p.documents()]
        skipped = [*made.refused, *made.unread, *made.left_out]
        return Found(
            best, files, skipped, not made.left_out, made.tokens, made.readable, made.refused
        )

    def _indexed(self, entries: Sequence[Entry], language: Language) -> _Indexed:
        unread: list[Phrase] = []
        left_out: list[Phrase] = []
        segments: list[tuple[CountedText, Segment]] = []
        refused: list[Phrase] = []
        readable: list[Entry] = []
        room, size, pictures = self._max_characters, 0, 0
        for entry in sorted(entries, key=lambda entry: entry.size):  # so that the most files fit
            try:
                contents = (
                    contents_of(self._workspace, entry, self._max_bytes) if room > 0 else None
                )
            except ToolError as error:
                refused.append(error.phrase)
                continue
            room -= contents.characters if contents else 0
            if not contents or room < 0:
                left_out.append(_NO_ROOM.fill(name=entry.name, limit=self._max_characters))
                continue
            unread += filter(None, [contents.unread])
            readable.append(entry)
            pictures += sum(section.is_picture for section in contents.sections)
            file, size = contents.counted[language], size + contents.size
            segments += ((file, segment) for segment in file.segments)
        titles = [f"{file.name} {s.source.url.partition('#sheet=')[2]}" for file, s in segments]
        texts, ranker = [segment.text for _, segment in segments], self._ranker
        spans, index = ranked(ranker, sum(map(len, texts)), _index, ranker, texts, titles)
        passages = [_Passage(*segments[number], start, end) for number, start, end in spans]
        are_many = left_out or size > _LARGEST_WHOLE or pictures > MOST_PICTURES
        whole = math.inf if are_many else sum(map(tokens, texts)) + pictures * _PICTURE_TOKENS
        return _Indexed(index, passages, unread, left_out, whole, readable, refused, 2 * size)


def languages(workspace: Workspace, names: Sequence[str], max_bytes: int) -> dict[str, str]:
    """Return the English name of each file's language, for the first few whose text tells it."""
    from babel import Locale  # slow to import

    entries, found = {entry.name: entry for entry in listed(workspace)}, {}
    prose = [
        n
        for n in names
        if n in entries and suffix_of(n) not in kinds.SHEETS | kinds.CODE | kinds.PICTURES
    ]
    for name in prose[:_NAMED_LANGUAGES]:
        with suppress(ToolError):  # whichever tool reads the file then gives the cause
            if tag := contents_of(workspace, entries[name], max_bytes, with_ocr=False).language:
                found[name] = Locale("en").languages.get(tag.partition("-")[0], tag)
    return found


def _within_words(query: str, passages: Sequence[_Passage], unit: float) -> dict[int, float]:
    """Score the passages that have a word inside a longer one, or a long part of a compound."""
    words = {word for word in re.findall(r"[^\W\d_]+", query.casefold()) if terms(word)}
    slices = [
        {w[at : at + _SLICE] for at in range(len(w) - _SLICE + 1)}
        for w in words
        if len(w) >= _SLICE
    ]
    scores = {}
    for at, passage in enumerate(passages if slices else ()):
        text = passage.within.text[passage.start : passage.end].casefold()
        shared = ((sum(map(text.__contains__, own)), len(own)) for own in slices)
        if found := sum(count / total for count, total in shared if count >= min(total, _SLICES)):
            scores[at] = unit * found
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
