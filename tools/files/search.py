"""Ranking the passages of every file in a workspace."""

import threading
from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from language.passages import cut
from language.phrase import Language, Phrase
from language.ranking import Bm25, Index, Ranker
from tools.contract import Document, ToolError
from tools.files.cache import kept, listed
from tools.files.contents import contents_of
from tools.files.workspace import Entry, Workspace
from tools.parts import CountedText, Stretch
from tools.workers.pool import give_up_if_stopped
from tools.workers.ranking import ranked

MAX_CHARACTERS = 20_000_000
_PASSAGES = 12

_NO_ROOM = Phrase(
    en="{name} was not searched, because one search covers {limit:,} characters at most.",
    zh="未搜索 {name}：一次搜索最多覆盖 {limit:,} 个字符。",
)


class Found(NamedTuple):
    passages: list[Document]  # best first
    files: list[str]  # every file that matches, best first
    skipped: list[Phrase]  # why each file, or some of one, was not searched
    is_complete: bool  # False when readable files did not fit


class _Passage(NamedTuple):
    file: CountedText
    within: Stretch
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
            scored = [(made.passages[at], score) for at, score in made.ranking.search(query)]
        files = list(dict.fromkeys(passage.file.name for passage, _ in scored))
        best = [d for p in _spread(scored) for d in p.documents()]
        return Found(best, files, made.unread + made.left_out, not made.left_out)

    def _indexed(self, entries: Sequence[Entry], language: Language) -> _Indexed:
        unread: list[Phrase] = []
        left_out: list[Phrase] = []
        stretches: list[tuple[CountedText, Stretch]] = []
        room, size = self._max_characters, 0
        for entry in sorted(entries, key=lambda entry: entry.size):  # so that the most files fit
            try:
                contents = (
                    contents_of(self._workspace, entry, self._max_bytes) if room > 0 else None
                )
            except ToolError as error:
                unread.append(error.phrase)
                continue
            room -= contents.characters if contents else 0
            if not contents or room < 0:
                left_out.append(_NO_ROOM.fill(name=entry.name, limit=self._max_characters))
                continue
            unread += filter(None, [contents.unread])
            file, size = contents.counted[language], size + contents.size
            stretches += ((file, stretch) for stretch in file.stretches)
        titles = [f"{file.name} {s.source.url.partition('#sheet=')[2]}" for file, s in stretches]
        texts, ranker = [stretch.text for _, stretch in stretches], self._ranker
        spans, index = ranked(ranker, sum(map(len, texts)), _index, ranker, texts, titles)
        passages = [_Passage(*stretches[number], start, end) for number, start, end in spans]
        return _Indexed(index, passages, unread, left_out, 2 * size)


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
