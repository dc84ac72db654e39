"""Ranking the passages of every file in a workspace."""

import threading
from collections import Counter
from typing import NamedTuple

from language.passages import cut
from language.phrase import Phrase
from language.ranking import Bm25, Ranker
from tools.contract import ToolError
from tools.files.reading import Section, read_entry
from tools.files.workspace import Entry, Workspace

MAX_CHARACTERS = 20_000_000
_PASSAGES = 12

_NO_ROOM = Phrase(
    en="{name} was not searched, because one search covers {limit:,} characters at most.",
    zh="未搜索 {name}：一次搜索最多覆盖 {limit:,} 个字符。",
)


class Found(NamedTuple):
    passages: list[Section]  # best first
    files: list[str]  # every file that matches, best first
    skipped: list[Phrase]  # why each file that was not searched was left out
    is_complete: bool  # False when readable files did not fit


class FileSearch:
    """Keeps one index, and reads a file again only when its version changes."""

    def __init__(
        self,
        workspace: Workspace,
        max_bytes: int,
        max_characters: int = MAX_CHARACTERS,
        ranker: Ranker = Bm25,
    ) -> None:
        self._ranker = ranker
        self._workspace = workspace
        self._max_bytes = max_bytes
        self._max_characters = max_characters
        self._lock = threading.Lock()  # steps search at the same time
        self._entries: list[Entry] | None = None
        self._read: dict[Entry, list[Section] | Phrase] = {}
        self._left_out: list[Phrase] = []
        self._passages: list[Section] = []

    def search(self, query: str) -> Found:
        with self._lock:
            if (entries := self._workspace.entries()) != self._entries:
                self._refresh(entries)
            ranked = [(self._passages[at], score) for at, score in self._index.search(query)]
            unreadable = [read for read in self._read.values() if isinstance(read, Phrase)]
            files = list(dict.fromkeys(passage.name for passage, _ in ranked))
            return Found(_spread(ranked), files, unreadable + self._left_out, not self._left_out)

    def _refresh(self, entries: list[Entry]) -> None:
        known, self._read, self._left_out, self._passages = self._read, {}, [], []
        room = self._max_characters
        for entry in sorted(entries, key=lambda entry: entry.size):  # so that the most files fit
            read = known.get(entry) or (self._passages_of(entry) if room > 0 else [])
            if isinstance(read, Phrase):
                self._read[entry] = read
                continue
            room -= sum(len(passage.text) for passage in read)
            if read and room >= 0:
                self._read[entry] = read
                self._passages += read
            else:
                self._left_out.append(_NO_ROOM.fill(name=entry.name, limit=self._max_characters))
        titles = [f"{passage.name} {passage.sheet or ''}" for passage in self._passages]
        self._index = self._ranker([passage.text for passage in self._passages], titles)
        self._entries = entries

    def _passages_of(self, entry: Entry) -> list[Section] | Phrase:
        try:
            sections = read_entry(self._workspace, entry, self._max_bytes)
        except ToolError as error:
            return error.phrase
        return [s._replace(text=text) for s in sections for text in cut(s.text) if text.strip()]


def _spread(ranked: list[tuple[Section, float]]) -> list[Section]:
    """A file's nth passage keeps 1/n of its score, so one long file cannot fill the list."""
    seen: Counter[str] = Counter()
    weighed = []
    for passage, score in ranked:
        seen[passage.name] += 1
        weighed.append((score / seen[passage.name], passage))
    return [passage for _, passage in sorted(weighed, key=lambda pair: -pair[0])[:_PASSAGES]]
