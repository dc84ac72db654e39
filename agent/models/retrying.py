"""Waits out outages and rate limits. All requests with one key queue, and slow down together."""

import asyncio
import math
import random
from collections.abc import AsyncIterator, Awaitable, Callable, Iterator
from contextlib import asynccontextmanager, contextmanager, nullcontext
from dataclasses import dataclass
from functools import lru_cache
from typing import TypeVar

from agent.models.connection import Connection
from agent.models.contract import Listener
from agent.models.endpoint import Endpoint
from agent.models.error_messages import THROTTLED, may_pass, recode, waiting
from agent.models.provider_error import ProviderError

T = TypeVar("T")

THROTTLE_SLOWNESS = 8  # so that the usual waits add up to the minute that a throttle lasts
MORE_ROUNDS = 3  # of 429s from a provider that has been answering: the waits then pass a minute
MOST_REQUEUES = 20  # for one call that is refused while others get through


@dataclass(frozen=True)
class RetryPolicy:
    """How long to keep trying. Times are in seconds."""

    attempts: int = 5
    backoff: float = 0.5  # the first wait; each later one is twice as long
    longest_wait: float = 60  # a provider that asks for more is given up on
    first_token: float = 90  # unless the model's profile names a wait
    stall: float = 45  # grows and shrinks with the wait for the first token

    def wait_after(self, fault: ProviderError, attempt: int) -> float:
        if fault.retry_after is not None:
            return fault.retry_after
        # The jitter keeps steps that failed together from coming back together.
        wait = self.backoff * 2.0 ** (attempt - 1) * random.uniform(1, 1.5)
        return min(wait * (THROTTLE_SLOWNESS if fault.code == THROTTLED else 1), self.longest_wait)


DEFAULT_RETRIES = RetryPolicy()


async def retrying(
    call: Callable[[], Awaitable[T]],
    policy: RetryPolicy,
    connection: Connection,
    listener: Listener,
) -> T:
    """Make the call until it works, and raise its last ProviderError once waiting is no use."""
    endpoint = connection.endpoint
    throttle, failures, requeues = throttle_for(endpoint), 0, 0
    with throttle.joined():
        while True:
            try:
                return await call()
            except ProviderError as fault:
                recode(fault, endpoint)
                # After a 429 the whole queue waits, and attempts are counted for the queue.
                if is_busy := fault.status == 429:
                    requeues += 1
                    is_patient = throttle.has_answered and not fault.retry_after
                    attempt, most = throttle.refusals, policy.attempts + MORE_ROUNDS * is_patient
                else:
                    failures += 1
                    attempt, most = failures, policy.attempts
                    if fault.cause in ("unreachable", "garbled") and not connection.has_answered:
                        most = min(most, 2)  # the address is probably wrong
                wait = policy.wait_after(fault, max(1, attempt))
                is_spent = attempt >= most or requeues > MOST_REQUEUES
                if is_spent or wait > policy.longest_wait or not may_pass(fault):
                    raise
                reason = waiting(fault, endpoint, wait)
            with throttle.paused() if is_busy else nullcontext():
                if listener.on_wait:
                    await listener.on_wait(reason)
                await asyncio.sleep(wait)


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
