"""Gathers a run's abilities from their packages. Nothing else in the engine names one."""

import asyncio
import sys
from collections.abc import AsyncIterator, Callable, Sequence
from contextlib import aclosing, asynccontextmanager
from functools import lru_cache, partial
from urllib.parse import urlsplit

from agent.context.toolset import Toolset
from agent.models.profile import DEFAULT_PROFILE, ModelProfile
from agent.settings import Settings
from agent.storage.database import Database
from agent.storage.pacing import await_turn
from language.ranking import Ranker
from tools.ability import Ability
from tools.ask_user import ask_user
from tools.calculate import calculate
from tools.files.ability import files_ability
from tools.files.tool import file_tools
from tools.files.workspace import Store
from tools.mcp.ability import mcp_ability
from tools.mcp.connections import McpConnections
from tools.mcp.servers import McpServer
from tools.parts import WHOLE_TOKENS
from tools.search.ability import web_ability
from tools.search.chain import SearchChain
from tools.tables.ability import sheets_ability
from tools.tables.catalog import Catalog
from tools.web.extraction import preload
from tools.web.guard import AddressGuard
from tools.web.reader import PageReader

PUBLIC_GEOCODER = "nominatim.openstreetmap.org"  # one request a second, for all replicas together
BASICS = Ability("basics", "sums, and asking the user", [calculate, ask_user], always=True)


class Abilities:
    """One for an engine, so that its runs share each service's pace and cache."""

    def __init__(
        self,
        database: Database,
        search_chain: Callable[..., SearchChain],
        ranker: Ranker,
        added: Sequence[Ability],
    ) -> None:
        self.ranker = ranker
        self._added = added
        self._search_chain = lru_cache(64)(search_chain)
        self._trips = lru_cache(4)(partial(_trips, database))
        self._mcp: dict[tuple[McpServer, ...], McpConnections] = {}

    def mcp(self, servers: tuple[McpServer, ...]) -> McpConnections:
        if servers not in self._mcp:
            self._mcp[servers] = McpConnections(servers)
        return self._mcp[servers]

    async def aclose(self) -> None:
        await asyncio.gather(*(connections.aclose() for connections in self._mcp.values()))

    @asynccontextmanager
    async def toolset(
        self,
        settings: Settings,
        workspace: Store,
        profile: ModelProfile = DEFAULT_PROFILE,
        whole_files: bool = False,
        is_offline: bool = False,
        of_the_run: Sequence[Ability] = (),
    ) -> AsyncIterator[Toolset]:
        mcp, missing = await mcp_ability(self.mcp(() if is_offline else settings.mcp_servers))
        limits, contact = settings.limits, settings.search.contact
        part_tokens = profile.part_tokens
        whole_tokens = sys.maxsize if whole_files else WHOLE_TOKENS
        guard = AddressGuard(settings.allow_hosts, trusts_vpn=not settings.for_visitor)
        files = file_tools(workspace, limits.upload_bytes, part_tokens, self.ranker, whole_tokens)
        urls = settings.geocoder_url, settings.weather_url, settings.router_url
        trips = self._trips(*urls, contact)
        preload()  # so that a worker is warm by the time the plan is made
        async with aclosing(PageReader(guard, limits.page_bytes, contact=contact)) as reader:
            own = [
                web_ability(self._search_chain(settings.search), reader, part_tokens, whole_tokens),
                BASICS,
                *([trips()] if trips else []),
                sheets_ability(Catalog(workspace, limits.upload_bytes)),
                files_ability(files, workspace, profile.own_text_tokens, limits.upload_bytes),
            ]
            yield Toolset([*own, mcp, *self._added, *of_the_run], workspace, missing, is_offline)


def _trips(
    database: Database, geocoder: str, weather: str, router: str, contact: str
) -> Callable[[], Ability] | None:
    """Return what makes the ability for each run, unless its package has been removed."""
    try:
        from tools.trips.ability import TripServices, trips_ability
    except ModuleNotFoundError as error:
        if "trips" not in (error.name or "").split("."):
            raise
        return None
    is_public = urlsplit(geocoder).hostname == PUBLIC_GEOCODER
    pace = partial(await_turn, database, "geocoder", 1) if is_public else None
    return partial(
        trips_ability, TripServices(geocoder, weather, contact, router_url=router, pace=pace)
    )
