from contextlib import AsyncExitStack, aclosing

import pytest

from agent.models.chat import LEARNED, ChatModel
from agent.models.contract import Listener
from agent.models.endpoint import endpoint_from
from agent.models.retrying import RetryPolicy
from tests.support.model_server import ModelServer
from tools.contract import tool


@tool(en="Searching: {query}", zh="搜索：{query}")
async def web_search(query: str):
    """Search the web."""


class Heard:
    def __init__(self):
        self.texts, self.waits = [], []
        self.listener = Listener(self.texts.append, self._on_wait)

    async def _on_wait(self, phrase):
        self.waits.append(phrase)


@pytest.fixture(autouse=True)
def nothing_learned(monkeypatch):
    LEARNED.clear()  # ports are used again
    monkeypatch.delenv("OLLAMA_CONTEXT_LENGTH", raising=False)


@pytest.fixture
def tools():
    return [web_search]


@pytest.fixture
def heard():
    return Heard()


@pytest.fixture
async def closing():
    async with AsyncExitStack() as stack:
        yield stack


@pytest.fixture
def serve(closing):
    """A server that plays a script, or these replies in turn and then the last one for ever."""

    def start(*replies, dialect=None):
        def in_turn(_):
            return replies[min(len(server.prompts), len(replies)) - 1]

        server = ModelServer(replies[0] if callable(replies[0]) else in_turn, dialect)
        return closing.enter_context(server)

    return start


@pytest.fixture
def model_at(closing):
    def build(server, *, retries=None, **settings):
        usual = {
            "base_url": server.url,
            "model": getattr(getattr(server, "dialect", None), "model", "scripted"),
        }
        quick = RetryPolicy(**{"attempts": 3, "backoff": 0, **(retries or {})})
        model = ChatModel(endpoint_from(**usual | settings), retries=quick)
        closing.push_async_exit(aclosing(model))
        return model

    return build
