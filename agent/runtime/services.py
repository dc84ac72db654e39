"""How a run reaches the services outside: its models, and the search."""

from collections.abc import AsyncIterator, Callable
from contextlib import AsyncExitStack, aclosing, asynccontextmanager
from dataclasses import dataclass, replace
from pathlib import Path

from agent.models.builtin import BuiltinModel
from agent.models.chat import ChatModel
from agent.models.contract import Model
from agent.models.profile import ModelProfile
from agent.models.providers import Quirk
from agent.models.retrying import DEFAULT_RETRIES, RetryPolicy
from agent.records.events import Role
from agent.settings import Settings
from language.phrase import Phrase, PlainError
from tools.search.chain import SearchChain
from tools.search.settings import SearchSettings

NO_MODEL = Phrase(
    en="No model is set. Start `plainplan` and choose one on the page, or set OPENAI_API_KEY.",
    zh="还没有设置模型。请运行 `plainplan` 并在页面上选择，或设置 OPENAI_API_KEY。",
)


@dataclass(frozen=True)
class Services:
    retries: RetryPolicy = DEFAULT_RETRIES
    search_chain: Callable[[SearchSettings], SearchChain] = SearchChain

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
        if isinstance(settings.model, Path):
            async with aclosing(BuiltinModel(settings.model, profile)) as builtin:
                yield dict.fromkeys(names, builtin)
            return
        models: dict[str, ChatModel] = {}
        async with AsyncExitStack() as stack:
            for name in set(names.values()):
                endpoint = replace(settings.model, model=name or settings.model.model)
                models[name] = model = ChatModel(endpoint, retries=self.retries, profile=profile)
                stack.push_async_callback(model.aclose)
                await model.prepare()  # the first prompt is already fitted to the context
            yield {role: models[name] for role, name in names.items()}
