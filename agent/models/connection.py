"""The HTTP client for one endpoint.

The `openai` SDK would add little but import time: it raises nothing for an error in a 200, HTML in
a 200 or a stream that ends early, and sends settings from the environment to any host.
"""

import asyncio
import json
import re
from collections.abc import AsyncIterator, Callable, Mapping
from contextlib import aclosing, asynccontextmanager
from typing import Any

import httpx2

from agent.models.contract import ModelError
from agent.models.endpoint import BAD_ADDRESS, Endpoint
from agent.models.incoming import ReplyBuilder
from agent.models.provider_error import Cause, ProviderError, refusal
from language.phrase import Phrase
from tools.web.guard import AddressGuard, BlockedAddress
from tools.web.http import REQUEST_FAULTS, USER_AGENT, TooLarge, proxy_for, read_body, ssl_context

BAD_PROXY = Phrase(
    en="The proxy setting cannot be used. Set HTTPS_PROXY to an http:// address, or remove it.",
    zh="代理设置无法使用。请把 HTTPS_PROXY 设为 http:// 开头的地址，或删除这项设置。",
)

_CONNECT_SECONDS = 8
_CLOSING_SECONDS = 3  # for the token count that follows a finished reply
_LONGEST_BODY = 8_000_000
_LONGEST_ERROR = 200_000
_NOT_FOR_CHAT = re.compile(r"embed|rerank|whisper|tts|transcribe|dall-e|gpt-image|moderation", re.I)


class Connection:
    """Tries each request once, and raises ProviderError for whatever goes wrong with it."""

    def __init__(self, endpoint: Endpoint) -> None:
        self.has_answered = False
        self.endpoint = endpoint
        self._base = endpoint.base_url
        self._client: httpx2.AsyncClient | None = None

    async def aclose(self) -> None:
        client, self._client = self._client, None
        if client:
            await client.aclose()

    async def models(self, seconds: float) -> list[str]:
        """The chat models, in the server's order."""
        data = await self.fetch("/models", seconds)
        if isinstance(data, dict) and data.get("error"):
            raise refusal(data)
        # Ollama lists null until a model has been pulled.
        listed = (data["data"] or []) if isinstance(data, dict) and "data" in data else data
        if not isinstance(listed, list):
            raise ProviderError("garbled")
        ids = [item.get("id") for item in listed if isinstance(item, dict)]
        names = [name.removeprefix("models/") for name in ids if isinstance(name, str)]
        return [name for name in dict.fromkeys(names) if name and not _NOT_FOR_CHAT.search(name)]

    async def fetch(self, path: str, seconds: float, body: Mapping[str, Any] | None = None) -> Any:
        """Return the JSON at a path. With a body, it is a POST."""
        async with self._exchange(path, body, seconds) as (response, _):
            return _parsed(await read_body(response, _LONGEST_BODY))

    async def complete(
        self,
        body: Mapping[str, Any],
        builder: ReplyBuilder,
        on_progress: Callable[[ReplyBuilder], None],
        first_token: float,
        stall: float,
    ) -> None:
        """Fill the builder. Keep-alives are not progress, so they hold off neither time-out."""
        now = asyncio.get_running_loop().time
        exchange = self._exchange("/chat/completions", body, first_token)
        try:
            async with exchange as (response, deadline):
                async for data in _pieces(response):
                    if data == "[DONE]":
                        builder.finish = builder.finish or ("" if builder.is_empty else "stop")
                    elif builder.take(data):
                        self.has_answered = True
                        deadline.reschedule(now() + stall)
                        on_progress(builder)
                    if builder.finish:
                        deadline.reschedule(now() + min(stall, _CLOSING_SECONDS))
                if not builder.finish:
                    raise ProviderError("dropped" if _is_stream(response) else "garbled")
        except ProviderError as fault:
            if fault.cause == "refused" or not builder.finish:  # else only the token count is lost
                raise

    @asynccontextmanager
    async def _exchange(
        self, path: str, body: Mapping[str, Any] | None, seconds: float
    ) -> AsyncIterator[tuple[httpx2.Response, asyncio.Timeout]]:
        """No fault is chained, since httpx's errors hold the request and so the key."""
        try:
            async with asyncio.timeout(seconds) as deadline:
                response = await self._find_base(path, body)
                async with aclosing(response):
                    yield response, deadline
        except TimeoutError:
            raise ProviderError("stalled") from None
        except TooLarge:
            raise ProviderError("garbled") from None
        except BlockedAddress as blocked:
            raise ModelError("setting", blocked.phrase) from None
        except (httpx2.ConnectError, httpx2.ConnectTimeout, httpx2.ProxyError):
            raise ProviderError("unreachable") from None
        except REQUEST_FAULTS:
            raise ProviderError("dropped") from None

    async def _find_base(self, path: str, body: Mapping[str, Any] | None) -> httpx2.Response:
        """Only the server knows whether an unknown service's address ends in /v1."""
        base = self._base
        try:
            return await self._send(base + path, body)
        except ProviderError as fault:
            is_no_such_page = fault.cause == "garbled" or fault.status in (404, 405)
            is_about_model = fault.mentions(r"model\b|endpoints|deployment")
            is_known = self.endpoint.preset.base_url or self.has_answered
            if is_known or is_about_model or not is_no_such_page:
                raise
        other = base.removesuffix("/v1") if base.endswith("/v1") else f"{base}/v1"
        response = await self._send(other + path, body)
        self._base = other
        return response

    async def _send(self, url: str, body: Mapping[str, Any] | None) -> httpx2.Response:
        content = json.dumps(body, ensure_ascii=False).encode(errors="replace") if body else None
        try:
            self._client = self._client or _client_for(self.endpoint)
            request = self._client.build_request("POST" if body else "GET", url, content=content)
        except (httpx2.InvalidURL, UnicodeError):
            raise ModelError("setting", BAD_ADDRESS) from None
        return await self._client.send(request, stream=True)


def _client_for(endpoint: Endpoint) -> httpx2.AsyncClient:
    key = endpoint.api_key or "none"
    options: dict[str, Any] = {
        "headers": {
            "Authorization": f"Bearer {key}",
            "Content-Type": "application/json",
            "User-Agent": USER_AGENT,
            **{name: value.format(key=key) for name, value in endpoint.preset.headers.items()},
        },
        "timeout": httpx2.Timeout(None, connect=_CONNECT_SECONDS),
        "follow_redirects": False,  # so the key goes nowhere but to its own address
        "event_hooks": {"response": [_check]},
    }
    if endpoint.guarded:
        return AddressGuard().client(**options)
    proxy = None if endpoint.is_nearby else proxy_for(httpx2.URL(endpoint.base_url))
    try:
        return httpx2.AsyncClient(verify=ssl_context(), proxy=proxy, trust_env=False, **options)
    except (ImportError, ValueError, httpx2.InvalidURL):
        raise ModelError("setting", BAD_PROXY) from None


async def _check(response: httpx2.Response) -> None:
    if response.is_success:
        if "text/html" in response.headers.get("content-type", ""):
            raise ProviderError("garbled")
        return
    try:
        text = (await read_body(response, _LONGEST_ERROR)).decode(errors="replace")
    except TooLarge:
        text = ""
    try:
        body = _parsed(text)
    except ProviderError:
        body = "" if text.lstrip().startswith("<") else text  # a gateway's page says nothing useful
    raise refusal(body, response.status_code, response.headers)


def _is_stream(response: httpx2.Response) -> bool:
    return "text/event-stream" in response.headers.get("content-type", "").lower()


async def _pieces(response: httpx2.Response) -> AsyncIterator[Any]:
    """A stream's chunks, or the one whole body that some servers send in their place."""
    if not _is_stream(response):
        body = await read_body(response, _LONGEST_BODY)
        if not body.lstrip().startswith((b"data:", b":")):
            yield _parsed(body)
            return
        label = {"content-type": "text/event-stream"}  # which a gateway has lost
        response = httpx2.Response(200, headers=label, content=body, request=response.request)
    size = 0
    async for event in httpx2.EventSource(response):
        data = event.data.strip()
        if (size := size + len(data)) > _LONGEST_BODY:
            raise TooLarge
        if data:
            yield data if data == "[DONE]" else _parsed(data, "dropped")


def _parsed(text: str | bytes, otherwise: Cause = "garbled") -> Any:
    try:
        return json.loads(text)
    except (ValueError, RecursionError):
        raise ProviderError(otherwise) from None
