"""A free public JSON service, used politely: named, paced, cached, and left alone when unwell."""

import asyncio
import time
from collections.abc import Awaitable, Callable, Mapping
from typing import Generic, NamedTuple, TypeVar

import httpx2
from aiolimiter import AsyncLimiter
from cachetools import TTLCache
from pydantic import TypeAdapter, ValidationError

from tools.web.http import USER_AGENT, TooLarge, proxy_for, read_body, ssl_context

Reply = TypeVar("Reply")
Pace = Callable[[], Awaitable[None]]  # returns when the next request may be sent

CACHE_SIZE = 1000
MAX_BYTES = 1_000_000
REST_SECONDS = 60


class ServiceDown(Exception):
    """No usable reply came. `status` is the HTTP status, if there was one."""

    def __init__(self, status: int | None = None) -> None:
        super().__init__(status)
        self.status = status


class Client(NamedTuple):
    contact: str  # for whoever runs the service
    timeout: float


class Service(Generic[Reply]):
    def __init__(
        self,
        url: str,
        shape: type[Reply],
        client: Client,
        keep_seconds: float,
        interval: float = 0,
        pace: Pace | None = None,
    ) -> None:
        self.interval, self._pace = interval, pace
        self._url, self._shape, self._timeout = url, TypeAdapter(shape), client.timeout
        contact = " ".join(client.contact.split())
        agent = f"{USER_AGENT} ({contact})" if contact else USER_AGENT
        self._headers = {b"User-Agent": agent.encode()}
        self._cache: TTLCache[str, Reply] = TTLCache(CACHE_SIZE, keep_seconds)
        self._limiter = AsyncLimiter(1, interval) if interval else None
        self._turn = asyncio.Lock()
        self._resting_until = 0.0

    async def get(self, query: Mapping[str, str], path: str = "") -> Reply:
        try:
            url = httpx2.URL(self._url + path, params=query)
        except httpx2.InvalidURL as error:
            raise ServiceDown from error
        if (reply := self._cache.get(str(url))) is not None:
            return reply
        if not self._limiter:
            return await self._fetch(url)
        async with self._turn:
            if (reply := self._cache.get(str(url))) is not None:  # the run ahead asked the same
                return reply
            async with self._limiter:
                return await self._fetch(url)

    async def _fetch(self, url: httpx2.URL) -> Reply:
        if time.monotonic() < self._resting_until:
            raise ServiceDown
        if self._pace:
            await self._pace()
        try:
            async with asyncio.timeout(self._timeout):
                reply = self._shape.validate_json(await self._download(url))
        except TimeoutError as error:
            self._rest()
            raise ServiceDown from error
        except (httpx2.HTTPError, TooLarge, ValidationError) as error:
            raise ServiceDown from error
        self._cache[str(url)] = reply
        return reply

    async def _download(self, url: httpx2.URL) -> bytes:
        client = httpx2.AsyncClient(
            verify=await asyncio.to_thread(ssl_context),
            proxy=proxy_for(url),
            trust_env=False,
            timeout=None,
        )
        async with client, client.stream("GET", url, headers=self._headers) as response:
            if response.status_code in (403, 429):
                self._rest()
            if not response.is_success:
                raise ServiceDown(response.status_code)
            return await read_body(response, MAX_BYTES)

    def _rest(self) -> None:
        """A refusal is not pressed, and a repaired draft does not sit out the same silence."""
        self._resting_until = time.monotonic() + REST_SECONDS
