"""The tools of one run, and which of them are worth a place in a prompt."""

import asyncio
from collections.abc import Collection, Sequence

from agent.run import Run
from tools.contract import Tool
from tools.files.workspace import Workspace
from tools.phrase import Phrase
from tools.text.tokens import clip

LISTING_TOKENS = 150


class Kit:
    def __init__(
        self,
        tools: Sequence[Tool],
        workspace: Workspace,
        needing_files: Collection[str],
        missing: Sequence[Phrase],
    ) -> None:
        self.tools = {tool.name: tool for tool in tools}
        self.missing = missing  # why some tools are not here
        self._workspace = workspace
        self._needing_files = needing_files
        self._names: list[str] = []
        self._looked_after: tuple[int, int] | None = None

    @property
    def offered(self) -> list[Tool]:
        return [t for t in self.tools.values() if self._names or t.name not in self._needing_files]

    @property
    def files(self) -> str:
        """The workspace, in a line."""
        short = clip(text := ", ".join(self._names), LISTING_TOKENS)
        return text if short == text else f"{short} ({len(self._names)} in all)"

    async def look_at_files(self, run: Run) -> None:
        """Again only after a message, which may bring files, or a write."""
        if (moment := (len(run.user_words), len(run.files))) != self._looked_after:
            names = [entry.name for entry in await asyncio.to_thread(self._workspace.entries)]
            self._names = sorted(names, key=lambda name: name not in run.start.uploads)
            self._looked_after = moment
