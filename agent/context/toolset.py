"""The tools of one run, and the files that they can work on."""

import asyncio
from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace
from functools import partial
from typing import Any

from agent.evidence.packing import as_data
from agent.records.plan import QUERIES
from agent.records.run import Run
from agent.records.trips import CHANGE_TRIP, PLAN_TRIP, idle_trip_tools
from language.phrase import Phrase
from language.tokens import clip
from tools.contract import Outcome, Tool, ToolContext, ToolError
from tools.files.workspace import Workspace
from tools.tables.catalog import Catalog

LISTING_TOKENS = 150

OFF_THE_WEB = Phrase(
    en="This conversation is kept off the web. To use the web, switch that off or start anew.",
    zh="这个对话已设为不联网。如需联网，请关掉该开关，或新建一个对话。",
)


class Toolset:
    def __init__(
        self,
        tools: Sequence[Tool],
        workspace: Workspace,
        catalog: Catalog,
        needing_files: Collection[str],
        missing: Sequence[Phrase],
    ) -> None:
        self.tools = {tool.name: tool for tool in tools}
        self.missing = missing  # why some tools are not here
        self.tables = ""  # each one's columns and first rows, as data
        self.is_offline = False
        self._barred: set[str] = set()
        self._idle_trip_tools = {PLAN_TRIP, CHANGE_TRIP}
        self._workspace = workspace
        self._catalog = catalog
        self._needing_files = needing_files
        self.names: list[str] = []
        self._listed_at: tuple[int, int] | None = None

    @property
    def offered(self) -> list[Tool]:
        """The tools to tell a model of: those for files or tables only while there are some."""
        idle = {*(() if self.names else self._needing_files), *(() if self.tables else QUERIES)}
        idle |= self._barred | self._idle_trip_tools
        return [tool for tool in self.tools.values() if tool.name not in idle]

    @property
    def files(self) -> str:
        """The names of the files, on one line."""
        short = clip(text := ", ".join(self.names), LISTING_TOKENS)
        return text if short == text else f"{short} ({len(self.names)} in all)"

    def add(self, tools: Sequence[Tool]) -> None:
        self.tools |= {tool.name: tool for tool in tools}

    def keep_off_the_web(self) -> None:
        """They stay known, so that a plan which names one is told why it cannot run."""

        async def refuse(arguments: Mapping[str, Any], context: ToolContext) -> Outcome:
            raise ToolError(OFF_THE_WEB)

        self.is_offline = True
        self._barred = {tool.name for tool in self.tools.values() if tool.sends_to != "nobody"}
        self.add(
            [replace(self.tools[name], run=refuse, sends_to="nobody") for name in self._barred]
        )

    async def refresh_files(self, run: Run) -> None:
        """List the workspace again if a message or a write may have added files."""
        self._idle_trip_tools = idle_trip_tools(run)
        if (moment := (len(run.user_words), len(run.files))) != self._listed_at:
            names = [entry.name for entry in await asyncio.to_thread(self._workspace.entries)]
            self.names = sorted(names, key=lambda name: name not in run.start.uploads)
            describe = partial(self._catalog.describe, run.start.uploads)
            tables = await asyncio.to_thread(describe) if names else ""
            self.tables = as_data(tables) if tables else ""
            self._listed_at = moment
