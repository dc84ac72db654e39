"""One queue for all requests to a provider with one key, which slows down as a whole."""

import asyncio
import math
from collections.abc import AsyncIterator, Iterator
from contextlib import asynccontextmanager, contextmanager
from functools import lru_cache

from agent.models.endpoint import Endpoint
from agent.models.provider_error import ProviderError


class Throttle:
    """A 429 halves the number of requests let through at once; replies raise it again."""

    def __init__(self) -> None:
        self.refusals = 0  # rounds of 429s since the last reply
        self.has_answered = False
        self._at_once = math.inf
        self._round = self._under_way = self._pauses = self._callers = 0
        self._line = asyncio.Lock()  # first come, first served
        self._changed = asyncio.Event()

    @contextmanager
    def joined(self) -> Iterator[None]:
        """Spans a call and its retries. Old refusals do not count against a later call."""
        self._callers += 1
        try:
            yield
        finally:
            self._callers -= 1
            if not self._callers:
                self.refusals = 0

    @contextmanager
    def paused(self) -> Iterator[None]:
        self._pauses += 1
        try:
            yield
        finally:
            self._pauses -= 1
            self._changed.set()

    @asynccontextmanager
    async def turn(self) -> AsyncIterator[None]:
        """Wait until one more request may be sent, and learn from how it ends."""
        async with self._line:
            while self._pauses or self._under_way + 1 > self._at_once:
                self._changed.clear()
                await self._changed.wait()
        self._under_way += 1
        sent_in = self._round
        try:
            yield
        except ProviderError as fault:
            if fault.status == 429 and sent_in == self._round:  # those sent together count once
                self._round += 1
                self.refusals += 1
                self._at_once = max(1, min(self._at_once, self._under_way) / 2)
            raise
        else:
            self.refusals, self.has_answered = 0, True
            self._at_once += 0.5
        finally:
            self._under_way -= 1
            self._changed.set()


def throttle_for(endpoint: Endpoint) -> Throttle:
    return _shared(asyncio.get_running_loop(), endpoint.base_url, hash(endpoint.api_key))


@lru_cache(maxsize=256)
def _shared(loop: asyncio.AbstractEventLoop, address: str, key: int) -> Throttle:
    return Throttle()
