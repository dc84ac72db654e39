"""A token bucket: a burst passes at once, and the rest wait their turn."""

import asyncio
import time
from collections.abc import Callable

from tools.search.contract import Pace


class TokenBucket:
    def __init__(self, pace: Pace, clock: Callable[[], float] = time.monotonic) -> None:
        self._pace = pace
        self._clock = clock
        self._tokens = float(pace.burst)
        self._counted_at = clock()

    async def take(self) -> None:
        now = self._clock()
        earned = (now - self._counted_at) * self._pace.per_second
        self._tokens = min(self._pace.burst, self._tokens + earned) - 1
        self._counted_at = now
        if self._tokens < 0:  # in debt, so each later caller waits longer
            try:
                await asyncio.sleep(-self._tokens / self._pace.per_second)
            except asyncio.CancelledError:
                self._tokens += 1
                raise
