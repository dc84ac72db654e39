"""Trying the settings out. The Settings page and `plainplan doctor` run these same checks."""

from contextlib import aclosing

from agent.models.chat import HELLO, ChatModel
from agent.models.contract import Model, ModelError
from agent.models.endpoint import Endpoint
from agent.runtime.dispatcher import Dispatcher
from agent.runtime.services import NO_MODEL
from agent.settings import Settings
from language.phrase import Checkup, Phrase
from tools.search.checkup import check_search

WORKS = Phrase(en="{model} answered, so it is ready to use.", zh="{model} 已正常回复，可以使用。")
SILENT = Phrase(
    en="{model} was reached but said nothing. Try again, or choose another model.",
    zh="已连上 {model}，但它没有回复任何内容。请重试，或换一个模型。",
)


class Checkups:
    def __init__(self, dispatcher: Dispatcher, settings: Settings) -> None:
        self._wait_for = dispatcher.wait_for
        self._runtime = dispatcher.runtime
        self._settings = settings

    def models(self) -> list[Checkup]:
        async def check() -> list[Checkup]:
            async with self._runtime.services.models(self._settings) as models:
                named = {model.name: model for model in reversed(models.values())}
                return [await check_model(model) for model in named.values()]

        return self._wait_for(check()) if self._settings.model else [Checkup(False, NO_MODEL)]

    def model_names(self) -> list[str]:
        endpoint = self._settings.model
        return self._wait_for(list_models(endpoint)) if isinstance(endpoint, Endpoint) else []

    def search(self) -> list[Checkup]:
        return self._wait_for(check_search(self._settings.search))

    def mcp(self) -> list[Checkup]:
        async def check() -> list[Checkup]:
            return await self._runtime.abilities.mcp(self._settings.mcp_servers).check()

        return self._wait_for(check())


async def list_models(endpoint: Endpoint) -> list[str]:
    async with aclosing(ChatModel(endpoint)) as model:
        return await model.offered()


async def check_model(model: Model) -> Checkup:
    try:
        reply = await model.complete(HELLO)
    except ModelError as error:
        return Checkup(False, error.phrase)
    answered = bool(reply.text or reply.thinking)
    return Checkup(answered, (WORKS if answered else SILENT).fill(model=model.name))
