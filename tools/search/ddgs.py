"""DuckDuckGo and other free engines, through the ddgs library. Needs no key.

The library cannot tell a block from an empty page, and would ask every engine every time. So they
are asked one by one here, and one that gives nothing rests.
"""

import asyncio
import math
import time
from collections.abc import Callable
from contextlib import AsyncExitStack
from dataclasses import dataclass, field
from functools import partial

from tools.search import failures
from tools.search.contract import MAX_HITS, Hit, Pace, Query
from tools.search.failures import SearchError
from tools.web.http import wait_in_thread

# Left to choose for itself, the library asks encyclopedias first.
_ENGINES = ("duckduckgo", "brave", "startpage", "mojeek", "yahoo")
_BLIND_TO_DATES = ("mojeek",)
_REGIONS = {"en": "us-en", "zh": "cn-zh"}
_ENGINE_SECONDS = 4
_REST_SECONDS = 300
_SURELY_BLOCKED, _PROBE_SECONDS = 10, 15  # after so many misses, only one request in so long

_WRAPPER = "//duckduckgo.com/l/?uddg="
_ADVERTS = ("https://duckduckgo.com/y.js", "https://www.bing.com/aclick")


@dataclass
class _Engine:
    name: str
    misses: int = 0  # in a row
    missed_at: float = -math.inf
    has_served: bool = False
    trial: asyncio.Lock = field(default_factory=asyncio.Lock)


class Ddgs:
    name = "DuckDuckGo"
    pace = Pace(burst=20, per_second=1)
    knows_dates = True

    def __init__(self, clock: Callable[[], float] = time.monotonic) -> None:
        self._clock = clock
        self._engines = {name: _Engine(name) for name in _ENGINES}
        self._failure = failures.BLOCKED_OR_EMPTY  # the latest

    async def search(self, query: Query) -> list[Hit]:
        usable = await wait_in_thread(partial(_usable_engines, query))
        chosen = self._worth_asking([self._engines[name] for name in usable])
        reasons = []
        for place, (engine, misses) in enumerate([(one, one.misses) for one in chosen]):
            async with AsyncExitStack() as trial:
                if place:  # one search tries a fallback, and those beside it go by the outcome
                    await trial.enter_async_context(engine.trial)
                    if engine.misses > misses:
                        continue
                    if engine.has_served and not engine.misses:
                        await trial.aclose()
                try:
                    return await self._ask(engine, query)
                except SearchError as error:
                    reasons.append(error.failure)
        if reasons:  # one engine that answered shows that the connection is not at fault
            was_reached = failures.BLOCKED_OR_EMPTY in reasons
            self._failure = failures.BLOCKED_OR_EMPTY if was_reached else reasons[0]
        raise SearchError(self._failure)

    async def _ask(self, engine: _Engine, query: Query) -> list[Hit]:
        try:
            hits = await wait_in_thread(partial(_search, engine.name, query))
        except SearchError:
            engine.misses, engine.missed_at = engine.misses + 1, self._clock()
            raise
        engine.misses, engine.missed_at, engine.has_served = 0, -math.inf, True
        return hits

    def _worth_asking(self, engines: list[_Engine]) -> list[_Engine]:
        """If all are resting, the likeliest is tried: they may only have had nothing to give."""
        now = self._clock()
        if awake := [engine for engine in engines if now - engine.missed_at > _REST_SECONDS]:
            return awake
        is_blocked = sum(engine.misses for engine in engines) >= _SURELY_BLOCKED
        if is_blocked and any(now - engine.missed_at < _PROBE_SECONDS for engine in engines):
            return []
        return sorted(engines, key=lambda engine: (engine.misses, not engine.has_served))[:1]


def _usable_engines(query: Query) -> list[str]:
    """The library takes the name of one that it has dropped to mean all of its own."""
    from ddgs.engines import ENGINES

    known = (name for name in _ENGINES if name in ENGINES["text"])
    return [name for name in known if not (query.recent and name in _BLIND_TO_DATES)]


def _search(engine: str, query: Query) -> list[Hit]:
    from ddgs import DDGS
    from ddgs.exceptions import DDGSException, TimeoutException

    try:
        results = DDGS(timeout=_ENGINE_SECONDS).text(
            query.text,
            region=_REGIONS[query.language],
            timelimit=query.recent and query.recent[0],
            max_results=MAX_HITS,
            backend=engine,
        )
    except TimeoutException as error:
        raise SearchError(failures.SLOW) from error
    except DDGSException as error:
        # An empty page, a bot check and every HTTP error all come as "No results found."
        is_empty = str(error).startswith("No results")
        raise SearchError(
            failures.BLOCKED_OR_EMPTY if is_empty else failures.UNREACHABLE
        ) from error
    hits = [Hit.of(_unwrapped(r["href"]), r["title"], r["body"]) for r in results]
    if hits := [hit for hit in hits if hit.url and not hit.url.startswith(_ADVERTS)]:
        return hits
    raise SearchError(failures.BLOCKED_OR_EMPTY)


def _unwrapped(link: str) -> str:
    """The library has percent-decoded the link, so the target's own "&" is no longer escaped."""
    if not link.removeprefix("https:").startswith(_WRAPPER):
        return link
    return link.partition(_WRAPPER)[2].rsplit("&rut=", 1)[0]
