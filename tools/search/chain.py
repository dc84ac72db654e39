"""Asks the search services in order until one serves. One chain is shared by many runs."""

import asyncio
import random
import time
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace

from aiolimiter import AsyncLimiter
from cachetools import TTLCache

from language.phrase import Phrase
from tools.contract import NothingFound, ToolError
from tools.search.contract import MAX_HITS, Hit, Pace, Query, Service
from tools.search.failures import BLOCKED, NO_RESULTS, SLOW, SearchError, SearchFailure, explain
from tools.search.services import service_named
from tools.search.settings import SearchSettings
from tools.web.addresses import canonical
from tools.web.guard import BlockedAddress, web_address

NO_SERVICE = Phrase(
    en="No search service is chosen. Choose one in Settings.",
    zh="还没有选择搜索服务。请在“设置”里选择一个。",
)

_CACHE_SIZE = 500
_CACHE_SECONDS = 15 * 60
_PACE_SECONDS = 0.02


@dataclass(frozen=True)
class Results:
    service: str
    hits: Sequence[Hit]  # never empty
    failures: Mapping[str, SearchFailure]  # of the services that were tried in vain
    knows_dates: bool
    cached: bool = False


class _Link:
    def __init__(self, service: Service) -> None:
        self.service = service
        self.rests_until = float("-inf")
        self._pace, self._limiter = service.pace, _limiter(service.pace)
        self._queue = asyncio.Lock()

    async def take_turn(self) -> None:
        """The first in the queue keeps looking, since a reply may change the pace meanwhile."""
        async with self._queue:
            while not self._present_limiter().has_capacity():  # noqa: ASYNC110
                await asyncio.sleep(_PACE_SECONDS)
            await self._limiter.acquire()

    def _present_limiter(self) -> AsyncLimiter:
        if self.service.pace != self._pace:
            self._pace, self._limiter = self.service.pace, _limiter(self.service.pace)
        return self._limiter


@dataclass
class _Flight:
    task: asyncio.Task[Results]
    waiters: int = 0


class SearchChain:
    """In seconds: `timeout` for one request, `deadline` for a search, `backoff` before each
    further round of the services, and `rest` for a service that failed."""

    def __init__(
        self,
        settings: SearchSettings,
        *,
        timeout: float = 10,
        deadline: float = 35,
        backoff: Sequence[float] = (0.25, 0.75, 1.5),
        rest: float = 60,
        clock: Callable[[], float] = time.monotonic,
    ) -> None:
        services = (service_named(name, settings) for name in dict.fromkeys(settings.order))
        self._links = list(map(_Link, services))
        self._timeout, self._deadline, self._backoff, self._rest = timeout, deadline, backoff, rest
        self._clock = clock
        self._cache: TTLCache[Query, Results] = TTLCache(_CACHE_SIZE, _CACHE_SECONDS, clock)
        self._flights: dict[Query, _Flight] = {}

    async def search(self, query: Query, fresh: bool = False) -> Results:
        """Raises ToolError when no service has results. A `fresh` search is shared with none."""
        if fresh:
            return await self._search(query)
        if kept := self._cache.get(query):
            return kept
        if query not in self._flights:
            self._flights[query] = _Flight(asyncio.create_task(self._search(query)))
        flight = self._flights[query]
        flight.waiters += 1
        try:
            return await asyncio.shield(flight.task)
        finally:
            flight.waiters -= 1
            if not flight.waiters:  # one run's Stop must not end the search of another
                flight.task.cancel()
                del self._flights[query]

    async def _search(self, query: Query) -> Results:
        if not self._links:
            raise ToolError(NO_SERVICE)
        failures: dict[str, SearchFailure] = {}
        asked = Counter[str]()
        with suppress(TimeoutError):  # `failures` says what the time went on
            async with asyncio.timeout(self._deadline):
                for pause in (0, *self._backoff):
                    links = self._worth_asking(failures, asked)
                    if any(link.service.name in failures for link in links):
                        await asyncio.sleep(pause * random.uniform(0.75, 1.25))
                    for link in links:
                        asked[name := link.service.name] += 1
                        if hits := await self._ask(link, query, failures):
                            found = Results(name, hits, failures, link.service.knows_dates)
                            self._cache[query] = replace(found, failures={}, cached=True)
                            return found
        raise (NothingFound if set(failures.values()) == {NO_RESULTS} else ToolError)(
            explain(failures)
        )

    def _worth_asking(
        self, failures: Mapping[str, SearchFailure], asked: Counter[str]
    ) -> list[_Link]:
        """A service rests only while another can take its place."""
        hopeless = {name for name, failure in failures.items() if asked[name] > failure.retries}
        links = [link for link in self._links if link.service.name not in hopeless]
        return [link for link in links if link.rests_until <= self._clock()] or links

    async def _ask(
        self, link: _Link, query: Query, failures: dict[str, SearchFailure]
    ) -> list[Hit]:
        """The hits; or none, and the reason in `failures`. The deadline may strike at any await."""
        name = link.service.name
        failures.setdefault(name, BLOCKED)
        await link.take_turn()
        failures[name] = SLOW
        try:
            async with asyncio.timeout(self._timeout):
                hits = _distinct(await link.service.search(query))
        except (SearchError, TimeoutError) as error:
            failures[name] = error.failure if isinstance(error, SearchError) else SLOW
            link.rests_until = self._clock() + self._rest
            return []
        link.rests_until = self._clock()
        if hits:
            del failures[name]
        else:
            failures[name] = NO_RESULTS
        return hits


def _limiter(pace: Pace) -> AsyncLimiter:
    return AsyncLimiter(pace.burst, pace.burst / pace.per_second)


def _distinct(hits: Sequence[Hit]) -> list[Hit]:
    """The first hit for each page, without those whose address is not a web address."""
    pages: dict[str, Hit] = {}
    for hit in hits:
        with suppress(BlockedAddress):
            url = str(web_address(hit.url))
            pages.setdefault(canonical(url), replace(hit, url=url))
        if len(pages) == MAX_HITS:
            break
    return list(pages.values())
