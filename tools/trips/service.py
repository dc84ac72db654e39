"""A free public JSON service, used politely: named, paced, cached, and left alone when unwell."""

import asyncio
import time
from collections.abc import Awaitable, Callable, Mapping
from contextlib import nullcontext
from typing import Generic, TypeVar

import httpx2
from aiolimiter import AsyncLimiter
from cachetools import TTLCache
from pydantic import TypeAdapter, ValidationError

from tools.web.http import REQUEST_FAULTS, TooLarge, proxy_for, read_body, ssl_context, user_agent

Reply = TypeVar("Reply")
Pace = Callable[[], Awaitable[None]]  # returns when the next request may be sent

CACHE_SIZE = 1000
MAX_BYTES = 1_000_000
REST_SECONDS = 60  # a refusal is not pressed, and a repaired draft does not sit out a new silence


class ServiceDown(Exception):
    """No usable reply came. Its argument is the HTTP status, if there was one."""


class Service(Generic[Reply]):
    shape: TypeAdapter[Reply]
    keep_seconds: float

    def __init__(
        self, url: str, contact: str, timeout: float, interval: float = 0, pace: Pace | None = None
    ) -> None:
        self._url, self._contact, self._timeout = url.rstrip("/"), contact, timeout
        self.interval, self._pace = interval, pace
        self._cache: TTLCache[str, Reply] = TTLCache(CACHE_SIZE, self.keep_seconds)
        self._limiter = AsyncLimiter(1, interval) if interval else nullcontext()
        self._turn = asyncio.Lock() if interval else nullcontext()
        self._resting_until = 0.0

    async def get(self, path: str, query: Mapping[str, str]) -> Reply:
        if (reply := self._cache.get(key := f"{path} {query}")) is None:
            async with self._turn:
                if (reply := self._cache.get(key)) is None:  # the run ahead may have asked the same
                    async with self._limiter:
                        reply = self._cache[key] = await self._fetch(path, query)
        return reply

    async def _fetch(self, path: str, query: Mapping[str, str]) -> Reply:
        if time.monotonic() < self._resting_until:
            raise ServiceDown
        if self._pace:
            await self._pace()
        try:
            async with asyncio.timeout(self._timeout):
                body = await self._download(httpx2.URL(self._url + path, params=query))
            return self.shape.validate_json(body)
        except TimeoutError as error:
            self._resting_until = time.monotonic() + REST_SECONDS
            raise ServiceDown from error
        except (*REQUEST_FAULTS, TooLarge, ValidationError) as error:
            raise ServiceDown from error

    async def _download(self, url: httpx2.URL) -> bytes:
        tls, name = await asyncio.to_thread(ssl_context), {"User-Agent": user_agent(self._contact)}
        client = httpx2.AsyncClient(verify=tls, proxy=proxy_for(url), trust_env=False, timeout=None)
        async with client, client.stream("GET", url, headers=name) as response:
            if response.status_code in (403, 429):
                self._resting_until = time.monotonic() + REST_SECONDS
            if not response.is_success:
                raise ServiceDown(response.status_code)
            return await read_body(response, MAX_BYTES)
