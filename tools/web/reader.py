"""Fetches the pages of one run, each of them once."""

import asyncio
import math
from contextlib import AsyncExitStack, suppress
from dataclasses import dataclass
from weakref import WeakKeyDictionary

import httpx2

from language.phrase import Phrase
from tools.contract import Document, ToolError
from tools.web.addresses import canonical
from tools.web.browser import render
from tools.web.extraction import Download, Refresh, extract, preload
from tools.web.guard import AddressGuard, web_address
from tools.web.http import REQUEST_FAULTS, USER_AGENT, user_agent
from tools.web.slots import UNFILLED
from tools.web.walls import BOT_CHECK, LOGIN_WALL
from tools.workers.memory import budget
from tools.workers.pool import in_worker
from tools.workers.process import Allowance, GivenUp

SLOW = Phrase(
    en="The page at {host} took too long. Try again later, or try another source.",
    zh="{host} 的这个页面响应太慢。请稍后再试，或换一个来源。",
)
UNREACHABLE = Phrase(
    en="{host} could not be reached. Check the address and your connection.",
    zh="无法连接到 {host}。请检查地址和网络连接。",
)
ENDLESS_REDIRECTS = Phrase(
    en="{host} keeps redirecting and never shows the page. Try another source.",
    zh="{host} 不断跳转，始终没有显示页面。请换一个来源。",
)
MISSING = Phrase(
    en="{host} has no such page. Check the address.",
    zh="{host} 上没有这个页面。请检查地址。",
)
REFUSED = Phrase(
    en="{host} would not show the page (HTTP {status}). Try another source.",
    zh="{host} 未能提供这个页面（HTTP {status}）。请换一个来源。",
)
NEEDS_CONTACT = Phrase(
    en="{host} would not show the page to a program that gives no contact. Set PLAINPLAN_CONTACT "
    "to your e-mail or web address.",
    zh="{host} 不向没有留下联系方式的程序提供页面。请把 PLAINPLAN_CONTACT 设为你的邮箱或网址。",
)
TOO_LARGE = Phrase(
    en="The page at {host} is over the limit of {megabytes:g} MB. Try another source.",
    zh="{host} 的这个页面超过了 {megabytes:g} MB 的上限。请换一个来源。",
)
TOO_HEAVY = Phrase(
    en="The page at {host} is too large or too tangled to read. Try another source.",
    zh="{host} 的这个页面太大或太复杂，无法读取。请换一个来源。",
)

USUAL_BYTES = 5_000_000
PARSING = Allowance(seconds=15, megabytes=300)  # for a page of the usual limit's size

_MOST_REFRESHES = 3
_BROWSERS_AT_ONCE = 2
_TICK_SECONDS = 0.05
_LARGE_BYTES, _LARGE_AT_ONCE = 1_000_000, 3
# All the runs of an engine share one event loop, and so these turns.
_LARGE_PAGES = WeakKeyDictionary[asyncio.AbstractEventLoop, asyncio.Semaphore]()
_WIKIS = ("pedia", "media", "data", "voyage", "source", "books", "quote", "news", "versity")
_WIKIMEDIA = (*(f".wiki{name}.org" for name in _WIKIS), ".wiktionary.org", ".mediawiki.org")
_HEADERS = {
    "User-Agent": USER_AGENT,
    "Accept": "text/html,application/xhtml+xml,application/pdf,text/*;q=0.9,*/*;q=0.5",
}


@dataclass(frozen=True)
class _Fetch:
    arrived: asyncio.Event  # the host has done its part, well or badly
    outcome: asyncio.Task[Document | ToolError]  # returned, since nobody may be left to catch it


class PageReader:
    def __init__(
        self,
        guard: AddressGuard,
        max_bytes: int = USUAL_BYTES,
        deadline: float = 20,
        contact: str = "",
    ) -> None:
        self._contact, self._guard = contact, guard
        self._client = guard.client(
            headers=_HEADERS,
            follow_redirects=True,
            max_redirects=8,
            event_hooks={"request": [self._introduce]},
            timeout=httpx2.Timeout(None, connect=deadline / 3),
        )
        self._max_bytes = max_bytes
        self._deadline = deadline * max(1, max_bytes / USUAL_BYTES)
        self._browsers = asyncio.Semaphore(1 if budget.is_limited else _BROWSERS_AT_ONCE)
        self._by_url: dict[httpx2.URL, _Fetch] = {}
        # A failure leaves this one, since another address of the same page may work.
        self._by_page: dict[str, _Fetch] = {}

    async def read(self, url: str, wait_seconds: float | None = None) -> Document:
        """Raises ToolError. `wait_seconds` is for the site alone, not for our own work on its page.

        Past that, the fetch goes on for whoever asks next.
        """
        address = _bare(web_address(url.strip()))
        page = canonical(str(address))
        fetch = self._by_page.get(page) or self._by_url.get(address) or self._start(address, page)
        if wait_seconds and not await _is_set_within(fetch.arrived, wait_seconds):
            raise ToolError(SLOW.fill(host=address.host))
        outcome = await asyncio.shield(fetch.outcome)
        if isinstance(outcome, ToolError):
            raise outcome
        return outcome

    async def aclose(self) -> None:
        tasks = [fetch.outcome for fetch in self._by_url.values()]
        for task in tasks:
            task.cancel()
        if tasks:
            await asyncio.wait(tasks)
        await self._client.aclose()

    async def _introduce(self, request: httpx2.Request) -> None:
        """Wikimedia asks for a contact. No other site is told it, not even after a redirect."""
        request.headers["User-Agent"] = user_agent(self._contact * _is_wikimedia(request.url))

    def _start(self, url: httpx2.URL, page: str) -> _Fetch:
        preload()
        arrived = asyncio.Event()
        fetch = _Fetch(arrived, asyncio.create_task(self._fetch(url, page, arrived)))
        fetch.outcome.add_done_callback(lambda _: arrived.set())
        self._by_url[url] = self._by_page[page] = fetch
        return fetch

    async def _fetch(
        self, url: httpx2.URL, page: str, arrived: asyncio.Event
    ) -> Document | ToolError:
        try:
            address, document = await self._past_refreshes(url, arrived)
        except ToolError as error:
            del self._by_page[page]
            return ToolError(error.phrase)  # the old one's traceback holds the page's bytes
        self._by_page.setdefault(canonical(address), self._by_url[url])
        return document

    async def _past_refreshes(
        self, url: httpx2.URL, arrived: asyncio.Event
    ) -> tuple[str, Document]:
        for _ in range(_MOST_REFRESHES + 1):
            async with AsyncExitStack() as room:
                download = await self._download(url, room)
                arrived.set()
                found = await self._extract(download, url.host)
                if isinstance(found, Document):
                    return download.url, await self._with_scripts(found, download, url.host)
            url = _bare(web_address(found.url))
        raise ToolError(ENDLESS_REDIRECTS.fill(host=url.host))

    async def _with_scripts(self, page: Document, download: Download, host: str) -> Document:
        """Without a browser, a page is read as far as it goes, and says what it lacks."""
        if not (page.web and page.web.lacks_scripts):
            return page
        try:
            async with self._browsers:
                rendered = await render(download, self._guard)
            filled = await self._extract(rendered, host)
        except ToolError:
            if page.text.replace(UNFILLED, "").strip():
                return page
            raise
        return filled if isinstance(filled, Document) else page

    async def _extract(self, download: Download, host: str) -> Document | Refresh:
        allowance = PARSING.times(self._max_bytes / USUAL_BYTES)
        try:
            return await asyncio.wrap_future(in_worker(allowance, extract, download))
        except GivenUp as error:
            raise ToolError(TOO_HEAVY.fill(host=host)) from error

    async def _download(self, url: httpx2.URL, room: AsyncExitStack) -> Download:
        """A page that turns out large takes a turn, which it holds until `room` closes."""
        body, clock = bytearray(), asyncio.timeout(self._deadline)
        try:
            async with clock, self._client.stream("GET", url) as response:
                if refusal := _refusal(response, self._contact):
                    raise ToolError(refusal.fill(host=url.host, status=response.status_code))
                async for piece in response.aiter_bytes():
                    if (size := len(body) + len(piece)) > self._max_bytes:
                        megabytes = self._max_bytes / 1e6
                        raise ToolError(TOO_LARGE.fill(host=url.host, megabytes=megabytes))
                    if len(body) <= _LARGE_BYTES < size and not clock.expired():
                        await _take_turn(room, clock)
                    body += piece
        except TimeoutError:
            raise ToolError(SLOW.fill(host=url.host)) from None
        except httpx2.TooManyRedirects as error:
            raise ToolError(ENDLESS_REDIRECTS.fill(host=url.host)) from error
        except REQUEST_FAULTS as error:
            raise ToolError(UNREACHABLE.fill(host=url.host)) from error
        media_type = response.headers.get("Content-Type", "").lower()
        return Download(str(_bare(response.url)), bytes(body), media_type)


async def _take_turn(room: AsyncExitStack, clock: asyncio.Timeout) -> None:
    """Or dozens of large pages would lie in memory unread. The site's clock stops meanwhile."""
    loop = asyncio.get_running_loop()
    left = (clock.when() or 0) - loop.time()
    clock.reschedule(None)
    await room.enter_async_context(_LARGE_PAGES.setdefault(loop, asyncio.Semaphore(_LARGE_AT_ONCE)))
    clock.reschedule(loop.time() + left)


async def _is_set_within(event: asyncio.Event, seconds: float) -> bool:
    """Time is counted in ticks, so that a stall of our own process counts as one at most."""
    for _ in range(math.ceil(seconds / _TICK_SECONDS)):
        with suppress(TimeoutError):
            return await asyncio.wait_for(event.wait(), _TICK_SECONDS)
    return event.is_set()


def _bare(url: httpx2.URL) -> httpx2.URL:
    has_more = url.userinfo or "#" in str(url)  # a copy is parsed all over again
    return url.copy_with(fragment=None, userinfo=b"") if has_more else url


def _is_wikimedia(url: httpx2.URL) -> bool:
    return f".{url.host}".endswith(_WIKIMEDIA)


def _refusal(response: httpx2.Response, contact: str) -> Phrase | None:
    if response.headers.get("cf-mitigated") == "challenge":
        return BOT_CHECK
    if response.is_success:
        return None
    if response.status_code in (403, 429) and _is_wikimedia(response.url) and not contact:
        return NEEDS_CONTACT
    return {401: LOGIN_WALL, 404: MISSING, 410: MISSING}.get(response.status_code, REFUSED)
