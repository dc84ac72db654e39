"""Builds a run's models and tools. Whatever has a cache or a rate limit is shared among runs."""

import asyncio
import sys
from collections.abc import AsyncIterator, Callable, Sequence
from contextlib import AsyncExitStack, asynccontextmanager
from dataclasses import replace
from functools import lru_cache, partial
from pathlib import Path
from typing import NamedTuple
from urllib.parse import urlsplit

from agent.context.toolset import Toolset
from agent.models.builtin import BuiltinModel
from agent.models.chat import DEFAULT_RETRIES, ChatModel, RetryPolicy
from agent.models.contract import Model
from agent.models.profile import ModelProfile
from agent.models.providers import Quirk
from agent.records.events import Role
from agent.settings import Settings
from agent.storage.database import Database
from agent.storage.pacing import await_turn
from agent.verifying.contract import Judge
from language.phrase import Phrase, PlainError
from language.ranking import Ranker
from tools.ask_user import ask_user
from tools.calculate import calculate
from tools.contract import Tool
from tools.files.tool import file_tools
from tools.files.workspace import Store
from tools.mcp.connections import McpConnections
from tools.mcp.servers import McpServer
from tools.parts import WHOLE_TOKENS
from tools.search.chain import SearchChain
from tools.search.settings import SearchSettings
from tools.search.tool import web_search_tool
from tools.tables.catalog import Catalog
from tools.tables.tool import table_tools
from tools.trips.scheduling_tools import scheduling_tools
from tools.trips.tool import TripServices, trip_tools
from tools.web.guard import AddressGuard
from tools.web.reader import PageReader
from tools.web.tool import read_page_tool

PUBLIC_GEOCODER = "nominatim.openstreetmap.org"  # one request a second, for all replicas together

NO_MODEL = Phrase(
    en="No model is set. Start `plainplan` and choose one on the page, or set OPENAI_API_KEY.",
    zh="还没有设置模型。请运行 `plainplan` 并在页面上选择，或设置 OPENAI_API_KEY。",
)


class Plugins(NamedTuple):
    """The parts that a program may add or replace."""

    tools: Sequence[Tool]
    ranker: Ranker
    judge: Judge | None  # None for the run's own model


class Services:
    def __init__(
        self,
        retries: RetryPolicy = DEFAULT_RETRIES,
        search_chain: Callable[[SearchSettings], SearchChain] = SearchChain,
    ) -> None:
        self._retries = retries
        self._search_chain = lru_cache(64)(search_chain)
        self._trips = lru_cache(4)(_trip_services)
        self._mcp: dict[tuple[McpServer, ...], McpConnections] = {}

    def mcp(self, servers: tuple[McpServer, ...]) -> McpConnections:
        if servers not in self._mcp:
            self._mcp[servers] = McpConnections(servers)
        return self._mcp[servers]

    @asynccontextmanager
    async def models(self, settings: Settings) -> AsyncIterator[dict[Role, Model]]:
        if settings.model is None:
            raise PlainError(NO_MODEL)
        names: dict[Role, str] = {
            "planner": settings.planner_model,
            "replanner": settings.replanner_model,
            "checker": settings.checker_model,
            "executor": "",
            "answer": "",
        }
        quirks = frozenset([Quirk.NO_TOOLS] if settings.json_actions else ())
        wait = settings.limits.model_seconds
        profile = ModelProfile(settings.context_tokens, quirks=quirks, first_token_seconds=wait)
        models: dict[str, BuiltinModel | ChatModel] = {}
        async with AsyncExitStack() as stack:
            for name in set(names.values()):
                if isinstance(settings.model, Path):
                    models[name] = BuiltinModel(settings.model, wait)
                    stack.push_async_callback(models[name].aclose)
                else:
                    endpoint = replace(settings.model, model=name or settings.model.model)
                    models[name] = chat = ChatModel(
                        endpoint, retries=self._retries, profile=profile
                    )
                    stack.push_async_callback(chat.aclose)
                    await chat.prepare()  # the first prompt is already fitted to the context
            yield {role: models[name] for role, name in names.items()}

    @asynccontextmanager
    async def toolset(
        self,
        settings: Settings,
        workspace: Store,
        plugins: Plugins,
        whole_files: bool = False,
        database: Database | None = None,
    ) -> AsyncIterator[Toolset]:
        limits = settings.limits
        guard = AddressGuard(settings.allow_hosts, trusts_vpn=not settings.for_visitor)
        reader = PageReader(guard, limits.page_bytes, contact=settings.search.contact)
        urls = settings.geocoder_url, settings.weather_url, settings.router_url
        trips = self._trips(*urls, settings.search.contact, database)
        part_tokens = max(1, limits.evidence_tokens // 2)
        whole_tokens = sys.maxsize if whole_files else WHOLE_TOKENS
        files = file_tools(
            workspace, limits.upload_bytes, part_tokens, plugins.ranker, whole_tokens
        )
        catalog = Catalog(workspace, limits.upload_bytes)
        borrowed, missing = await self.mcp(settings.mcp_servers).tools()
        tools = [
            web_search_tool(self._search_chain(settings.search), reader),
            read_page_tool(reader, part_tokens, whole_tokens),
            calculate,
            ask_user,
            *trip_tools(trips),
            *scheduling_tools(trips),
            *files,
            *table_tools(catalog),
            *borrowed,
            *plugins.tools,
        ]
        needing_files = {tool.name for tool in files} - {"write_file"}
        try:
            yield Toolset(tools, workspace, catalog, needing_files, missing)
        finally:
            await reader.aclose()

    async def aclose(self) -> None:
        await asyncio.gather(*(connections.aclose() for connections in self._mcp.values()))


def _trip_services(
    geocoder: str, weather: str, router: str, contact: str, database: Database | None
) -> TripServices:
    pace = None
    if database and urlsplit(geocoder).hostname == PUBLIC_GEOCODER:
        pace = partial(await_turn, database, "geocoder", 1)
    return TripServices(geocoder, weather, contact, router_url=router, pace=pace)
