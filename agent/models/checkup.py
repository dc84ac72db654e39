"""Tries a model out, for the Settings page and `plainplan doctor`."""

from contextlib import aclosing

from agent.models.chat import HELLO, ChatModel
from agent.models.contract import Model, ModelError
from agent.models.endpoint import Endpoint
from language.phrase import Checkup, Phrase

WORKS = Phrase(en="{model} answered, so it is ready to use.", zh="{model} 已正常回复，可以使用。")
SILENT = Phrase(
    en="{model} was reached but said nothing. Try again, or choose another model.",
    zh="已连上 {model}，但它没有回复任何内容。请重试，或换一个模型。",
)


async def list_models(endpoint: Endpoint) -> list[str]:
    """The chat models that the endpoint offers. Raises PlainError."""
    async with aclosing(ChatModel(endpoint)) as model:
        return await model.offered()


async def check_model(model: Model) -> Checkup:
    try:
        reply = await model.complete(HELLO)
    except ModelError as error:
        return Checkup(False, error.phrase)
    answered = bool(reply.text or reply.thinking)
    return Checkup(answered, (WORKS if answered else SILENT).fill(model=model.name))
