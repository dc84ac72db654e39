"""The `openai` client for one endpoint. Slow to import, so `chat.connect` does that in a thread.

Bodies go out and come back as plain JSON. The SDK's typed layer costs far more CPU, and raises
nothing for an error in a 200, HTML in a 200, or a stream that ends early.
"""

import asyncio
import json
import re
from collections.abc import AsyncIterator, Awaitable, Callable, Iterator, Mapping
from contextlib import asynccontextmanager, contextmanager
from typing import Any

import httpx2
import openai

from agent.models.contract import ModelError
from agent.models.endpoint import BAD_ADDRESS, Endpoint
from agent.models.incoming import ReplyBuilder
from agent.models.provider_error import Cause, ProviderError, refusal
from language.phrase import Phrase
from tools.web.guard import AddressGuard, BlockedAddress
from tools.web.http import USER_AGENT, TooLarge, proxy_for, read_body, ssl_context

BAD_PROXY = Phrase(
    en="The proxy setting cannot be used. Set HTTPS_PROXY to an http:// address, or remove it.",
    zh="代理设置无法使用。请把 HTTPS_PROXY 设为 http:// 开头的地址，或删除这项设置。",
)

_CONNECT_SECONDS = 8
_CLOSING_SECONDS = 3  # for the token count that follows a finished reply
_LONGEST_BODY = 8_000_000
_LONGEST_ERROR = 200_000
_NOT_FOR_CHAT = re.compile(r"embed|rerank|whisper|tts|transcribe|dall-e|gpt-image|moderation", re.I)


class _Client(openai.AsyncOpenAI):
    def __init__(self, endpoint: Endpoint) -> None:
        key = endpoint.api_key or "none"
        self._headers: dict[str, str | openai.Omit] = {
            "Authorization": f"Bearer {key}",
            "Content-Type": "application/json",
            "User-Agent": USER_AGENT,
            **{name: value.format(key=key) for name, value in endpoint.preset.headers.items()},
        }
        super().__init__(
            api_key=key,
            base_url=endpoint.base_url,
            max_retries=0,
            timeout=httpx2.Timeout(None, connect=_CONNECT_SECONDS),
            http_client=_http_client(endpoint),
        )

    @property
    def default_headers(self) -> dict[str, str | openai.Omit]:
        """Only ours: the SDK's would send OPENAI_ORG_ID and OPENAI_CUSTOM_HEADERS to any host."""
        return self._headers


class Connection:
    """Tries each request once, and raises ProviderError for whatever goes wrong with it."""

    def __init__(self, endpoint: Endpoint) -> None:
        self.has_answered = False
        self._base = endpoint.base_url
        self._base_is_a_guess = not endpoint.preset.base_url
        try:
            self._client = _Client(endpoint)
        except (httpx2.InvalidURL, UnicodeError):
            raise ModelError("setting", BAD_ADDRESS) from None

    async def aclose(self) -> None:
        await self._client.close()

    async def models(self, seconds: float) -> list[str]:
        """The chat models, in the server's order."""

        def send(base: str) -> Awaitable[httpx2.Response]:
            return self._client.get(f"{base}/models", cast_to=httpx2.Response, stream=True)

        async with self._exchange(send, seconds) as (response, _):
            data = _parsed(await read_body(response, _LONGEST_BODY))
        if isinstance(data, dict) and data.get("error"):
            raise refusal(data)
        # Ollama lists null until a model has been pulled.
        listed = (data["data"] or []) if isinstance(data, dict) and "data" in data else data
        if not isinstance(listed, list):
            raise ProviderError("garbled")
        ids = [item.get("id") for item in listed if isinstance(item, dict)]
        names = [name.removeprefix("models/") for name in ids if isinstance(name, str)]
        return [name for name in dict.fromkeys(names) if name and not _NOT_FOR_CHAT.search(name)]

    async def native(self, path: str, seconds: float, body: Mapping[str, Any] | None = None) -> Any:
        """Ask the server's own API, which stands beside /v1. With a body, it is a POST."""

        def send(base: str) -> Awaitable[httpx2.Response]:
            url = base.removesuffix("/v1") + path
            if body is None:
                return self._client.get(url, cast_to=httpx2.Response, stream=True)
            return self._client.post(url, cast_to=httpx2.Response, body=body, stream=True)

        async with self._exchange(send, seconds) as (response, _):
            return _parsed(await read_body(response, _LONGEST_BODY))

    async def complete(
        self,
        body: Mapping[str, Any],
        builder: ReplyBuilder,
        on_progress: Callable[[], None],
        *,
        first_token: float,
        stall: float,
    ) -> None:
        """Fill the builder. Keep-alives are not progress, so they hold off neither time-out."""
        content = json.dumps(body, ensure_ascii=False).encode(errors="replace")
        now = asyncio.get_running_loop().time

        def send(base: str) -> Awaitable[httpx2.Response]:
            url = f"{base}/chat/completions"
            return self._client.post(url, cast_to=httpx2.Response, content=content, stream=True)

        try:
            async with self._exchange(send, first_token) as (response, deadline):
                async for data in _pieces(response):
                    if data == "[DONE]":
                        builder.finish = builder.finish or ("" if builder.is_empty else "stop")
                    elif builder.take(data):
                        self.has_answered = True
                        deadline.reschedule(now() + stall)
                        on_progress()
                    if builder.finish:
                        deadline.reschedule(now() + min(stall, _CLOSING_SECONDS))
                if not builder.finish:
                    raise ProviderError("dropped" if _is_stream(response) else "garbled")
        except ProviderError as fault:
            if fault.cause == "refused" or not builder.finish:  # else only the token count is lost
                raise

    @asynccontextmanager
    async def _exchange(
        self, send: Callable[[str], Awaitable[httpx2.Response]], seconds: float
    ) -> AsyncIterator[tuple[httpx2.Response, asyncio.Timeout]]:
        with _as_faults():
            async with asyncio.timeout(seconds) as deadline:
                response = await self._find_base(send)
                try:
                    yield response, deadline
                finally:
                    await response.aclose()

    async def _find_base(
        self, send: Callable[[str], Awaitable[httpx2.Response]]
    ) -> httpx2.Response:
        """Only the server knows whether an unknown service's address ends in /v1."""
        base = self._base
        try:
            return await send(base)
        except ProviderError as fault:
            is_no_such_page = fault.cause == "garbled" or fault.status in (404, 405)
            is_about_model = fault.mentions(r"model\b|endpoints|deployment")
            may_be_wrong = self._base_is_a_guess and not self.has_answered
            if not (may_be_wrong and is_no_such_page) or is_about_model:
                raise
        other = base.removesuffix("/v1") if base.endswith("/v1") else f"{base}/v1"
        response = await send(other)
        self._base = other
        return response


def _http_client(endpoint: Endpoint) -> httpx2.AsyncClient:
    """Redirects are not followed, so the key goes nowhere but to its own address."""
    options: dict[str, Any] = {"follow_redirects": False, "event_hooks": {"response": [_check]}}
    if endpoint.guarded:
        return AddressGuard().client(**options)
    proxy = None if endpoint.is_nearby else proxy_for(httpx2.URL(endpoint.base_url))
    try:
        return httpx2.AsyncClient(verify=ssl_context(), proxy=proxy, trust_env=False, **options)
    except (ImportError, ValueError, httpx2.InvalidURL):
        raise ModelError("setting", BAD_PROXY) from None


async def _check(response: httpx2.Response) -> None:
    """Errors are read here because the SDK would read one of any length."""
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


@contextmanager
def _as_faults() -> Iterator[None]:
    """Nothing is chained, since the SDK's errors hold the request and so the key."""
    try:
        yield
    except TimeoutError:
        raise ProviderError("stalled") from None
    except TooLarge:
        raise ProviderError("garbled") from None
    except BlockedAddress as blocked:
        raise ModelError("setting", blocked.phrase) from None
    except (openai.APIConnectionError, httpx2.RequestError) as error:
        cause = error.__cause__ if isinstance(error, openai.APIConnectionError) else error
        unreached = (httpx2.ConnectError, httpx2.ConnectTimeout, httpx2.ProxyError)
        raise ProviderError("unreachable" if isinstance(cause, unreached) else "dropped") from None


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
