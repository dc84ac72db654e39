"""Builds a run's models and tools. Whatever has a cache or a rate limit is shared among runs."""

import asyncio
from collections.abc import AsyncIterator, Callable, Sequence
from contextlib import AsyncExitStack, asynccontextmanager
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from agent.context.toolset import Toolset
from agent.models.builtin import BuiltinModel
from agent.models.chat import ChatModel
from agent.models.contract import Model
from agent.models.profile import DEFAULT_PROFILE, ModelProfile
from agent.models.providers import Quirk
from agent.models.retrying import DEFAULT_RETRIES, RetryPolicy
from agent.records.events import Role
from agent.runtime.abilities import BuiltIn
from agent.settings import Settings
from agent.storage.database import Database
from agent.verifying.contract import Judge
from language.phrase import Phrase, PlainError
from language.ranking import Ranker
from tools.ability import Ability
from tools.files.workspace import Store
from tools.mcp.ability import mcp_ability
from tools.mcp.connections import McpConnections
from tools.mcp.servers import McpServer
from tools.search.chain import SearchChain
from tools.search.settings import SearchSettings

NO_MODEL = Phrase(
    en="No model is set. Start `plainplan` and choose one on the page, or set OPENAI_API_KEY.",
    zh="还没有设置模型。请运行 `plainplan` 并在页面上选择，或设置 OPENAI_API_KEY。",
)


class Plugins(NamedTuple):
    """The parts that a program may add or replace."""

    abilities: Sequence[Ability]
    ranker: Ranker
    judge: Judge | None  # None for the run's own model


class Services:
    def __init__(
        self,
        retries: RetryPolicy = DEFAULT_RETRIES,
        search_chain: Callable[[SearchSettings], SearchChain] = SearchChain,
    ) -> None:
        self._retries = retries
        self._built_in = BuiltIn(search_chain)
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
        limits = settings.limits
        evidence = limits.evidence_tokens if "evidence_tokens" in limits.model_fields_set else None
        profile = ModelProfile(
            settings.context_tokens,
            evidence,
            quirks=quirks,
            first_token_seconds=limits.model_seconds,
        )
        models: dict[str, BuiltinModel | ChatModel] = {}
        async with AsyncExitStack() as stack:
            for name in set(names.values()):
                if isinstance(settings.model, Path):
                    models[name] = BuiltinModel(settings.model, profile)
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
        profile: ModelProfile = DEFAULT_PROFILE,
        whole_files: bool = False,
        is_offline: bool = False,
        database: Database | None = None,
    ) -> AsyncIterator[Toolset]:
        mcp, missing = await mcp_ability(self.mcp(() if is_offline else settings.mcp_servers))
        async with self._built_in.abilities(
            settings, workspace, plugins.ranker, profile, whole_files, database
        ) as own:
            yield Toolset([*own, mcp, *plugins.abilities], workspace, missing, is_offline)

    async def aclose(self) -> None:
        await asyncio.gather(*(connections.aclose() for connections in self._mcp.values()))
