"""Records a run's events: they are folded at once, and stored in order just behind."""

import asyncio
from collections.abc import Callable
from contextlib import suppress

from agent.records.events import Event
from agent.records.fold import apply
from agent.records.run import Run
from agent.storage.run_log import Entry, RunLog

DRAFT_SECONDS = 0.2


class Journal:
    """Only the run's own tasks see this copy. People see the store's, so nothing unstored shows."""

    def __init__(self, run: Run, log: RunLog) -> None:
        self.run = run
        self._log = log
        self._stored = len(run.events)
        self._stored_draft = run.draft
        self._obeyed: list[int] = []
        self._changed = asyncio.Event()

    def record(self, *events: Event, obeying: int | None = None) -> None:
        """`obeying` is the command that these events answer; it leaves the inbox with them."""
        apply(self.run, events)
        if obeying is not None:
            self._obeyed.append(obeying)
        self.announce()

    def draft(self, text: str) -> None:
        self.run.draft = text

    def announce(self) -> None:
        self._changed.set()
        self._changed = asyncio.Event()

    async def change(self) -> None:
        await self._changed.wait()

    async def until(self, holds: Callable[[], object]) -> None:
        while not holds():
            await self.change()

    async def stored(self) -> None:
        """Wait until every event so far is stored. Call it before spending money or acting."""
        wanted = len(self.run.events)
        await self.until(lambda: self._stored >= wanted)

    async def store_until(self, finished: asyncio.Event) -> None:
        """Runs beside the work, and ends once `finished` is set and all is stored."""
        while self._behind or not finished.is_set():
            if self._behind or self.run.draft != self._stored_draft:
                await self._store()
            if not self._behind and not finished.is_set():
                with suppress(TimeoutError):  # a draft changes without announcement
                    async with asyncio.timeout(DRAFT_SECONDS):
                        await self.change()

    @property
    def _behind(self) -> bool:
        return self._stored < len(self.run.events) or bool(self._obeyed)

    async def _store(self) -> None:
        run, obeyed, self._obeyed = self.run, self._obeyed, []
        events = run.events[self._stored :]
        entry = Entry(run.id, self._stored, events, obeyed, run.status, run.draft, run.answer)
        await self._log.append(entry)
        self._stored, self._stored_draft = entry.position + len(events), entry.draft
        self.announce()
