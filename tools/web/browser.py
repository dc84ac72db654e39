"""Runs a page's scripts in a real browser that has no network of its own.

The browser can resolve no name and reach no address. Whatever a page asks for is fetched here,
through the address guard, and only with GET. The page learns nothing but its own address.
"""

import asyncio
import logging
import os
import shutil
from contextlib import suppress
from importlib.util import find_spec
from typing import TYPE_CHECKING

import httpx2
import psutil

from language.decoding import decode_text
from language.phrase import Phrase
from tools.contract import ToolError
from tools.web.extraction import Download
from tools.web.guard import AddressGuard
from tools.web.http import REQUEST_FAULTS, TooLarge
from tools.workers.memory import budget
from tools.workers.process import Allowance

if TYPE_CHECKING:
    from playwright.async_api import Browser, Page, Playwright, Route

log = logging.getLogger(__name__)

NO_BROWSER = Phrase(
    en="The page at {host} shows its text only in a browser, and none is set up. Run "
    "`python start.py install-browser`, or try another source.",
    zh="{host} 的这个页面只能在浏览器里显示，但还没有安装浏览器组件。"
    "请运行 `python start.py install-browser`，或换一个来源。",
)
NO_ROOM = Phrase(
    en="The page at {host} shows its text only in a browser, for which this app has too little "
    "memory. Try another source.",
    zh="{host} 的这个页面只能在浏览器里显示，但本应用的内存不足以运行浏览器。请换一个来源。",
)
NOT_RENDERED = Phrase(
    en="The scripts of the page at {host} broke down, or took too much time or memory. Try "
    "another source.",
    zh="{host} 的这个页面的脚本出错，或者占用了过多的时间或内存。请换一个来源。",
)

RENDERING = Allowance(seconds=15, megabytes=700)

_START_SECONDS = 60
_LOOK_SECONDS, _QUIET_LOOKS = 0.1, 5
_MOST_REQUESTS, _MOST_BYTES = 150, 30_000_000
_NEEDED = ("document", "script", "xhr", "fetch", "stylesheet")
_DATA = ("script", "xhr", "fetch", "eventsource")  # without these a placeholder may stay
_FLAGS = (
    "--host-resolver-rules=MAP * ~NOTFOUND",
    "--proxy-server=http://nowhere.invalid",
    "--proxy-bypass-list=<-loopback>",
    "--force-webrtc-ip-handling-policy=disable_non_proxied_udp",
    "--webrtc-ip-handling-policy=disable_non_proxied_udp",
    "--disable-quic",
    "--disable-gpu",
)
# Leaves out forms, downloads, pop-ups and dialogs.
_SANDBOX = {"content-security-policy": "sandbox allow-scripts allow-same-origin"}
_SENT_ON = ("accept", "origin", "referer", "x-requested-with")
_PASSED_BACK = ("content-type", "access-control-allow-origin", "access-control-allow-credentials")
# A page's HTML holds neither the text of its frames nor that of its web components.
_WRITE_OUT_FRAME = """(frame, innerText) => frame.checkVisibility()
    && frame.after(Object.assign(document.createElement('div'), {innerText}))"""
_WRITE_OUT_COMPONENTS = """function writeOut(root) {
    for (const host of (root ?? document).querySelectorAll('*')) if (host.shadowRoot) {
        writeOut(host.shadowRoot);
        host.prepend(...host.shadowRoot.childNodes);
    }
}"""


async def render(download: Download, guard: AddressGuard, limit: Allowance = RENDERING) -> Download:
    """Return the page as its scripts leave it. Raises ToolError. Cancelling ends the browser."""
    url = httpx2.URL(download.url)
    if not find_spec("playwright"):
        raise ToolError(NO_BROWSER.fill(host=url.host))
    if budget.room() < limit.megabytes:
        raise ToolError(NO_ROOM.fill(host=url.host))
    from playwright.async_api import Error, async_playwright

    # A public page's scripts must not read the private hosts that the owner has allowed.
    client = (guard if guard.names(url) else guard.public_only()).client(follow_redirects=True)
    budget.workers.add(reserved := lambda: limit.megabytes)
    starting = asyncio.create_task(async_playwright().start())
    try:
        browser = await _launch(await asyncio.shield(starting), url.host)
        async with asyncio.timeout(limit.seconds), client:
            return await _within_memory(browser, _Visit(download, client, limit), limit)
    except (Error, OSError, MemoryError) as error:  # TimeoutError is an OSError
        raise ToolError(NOT_RENDERED.fill(host=url.host)) from error
    finally:
        try:
            with suppress(Error, OSError):  # it never started, which is reported above
                await (await starting).stop()  # and with it the browser
        finally:
            budget.workers.discard(reserved)


async def _launch(playwright: "Playwright", host: str) -> "Browser":
    """Try an installed Chrome, Edge or Chromium, and then the one that Playwright downloads."""
    from playwright.async_api import Error

    chromium = shutil.which("chromium") or shutil.which("chromium-browser")
    is_root = hasattr(os, "geteuid") and os.geteuid() == 0  # whom the sandbox refuses
    choices = [("chrome", None), ("msedge", None), (None, chromium), (None, None)]
    for channel, path in dict.fromkeys(choices):
        try:
            return await playwright.chromium.launch(
                channel=channel,
                executable_path=path,
                args=_FLAGS,
                chromium_sandbox=not is_root,
                timeout=_START_SECONDS * 1000,
            )
        except Error as error:
            log.debug("a browser did not start: %s", error.message)
    raise ToolError(NO_BROWSER.fill(host=host))


async def _within_memory(browser: "Browser", visit: "_Visit", limit: Allowance) -> Download:
    session = await browser.new_browser_cdp_session()
    processes = (await session.send("SystemInfo.getProcessInfo"))["processInfo"]
    pid = next(process["id"] for process in processes if process["type"] == "browser")
    reading = asyncio.create_task(visit.rendered(browser))
    try:
        while not (await asyncio.wait([reading], timeout=2 * _LOOK_SECONDS))[0]:
            if await asyncio.to_thread(_megabytes, pid) > limit.megabytes:
                raise MemoryError
        return reading.result()
    finally:
        reading.cancel()
        await asyncio.wait([reading])


def _megabytes(pid: int) -> float:
    """The browser's processes share most of their pages, which would count once for each."""
    total = 0
    with suppress(psutil.Error):  # it has died, which the visit will tell
        browser = psutil.Process(pid)
        total += browser.memory_info().rss
        for child in browser.children(recursive=True):
            with suppress(psutil.Error):
                used = child.memory_info()
                total += used.rss - getattr(used, "shared", 0)
    return total / 1e6


class _Visit:
    """One page in a browser with no history, and the requests that it makes."""

    def __init__(self, download: Download, client: httpx2.AsyncClient, limit: Allowance) -> None:
        self._download, self._client, self._limit = download, client, limit
        self._is_open = self._lacks_data = False
        self._requests = self._pending = self._bytes = 0

    async def rendered(self, browser: "Browser") -> Download:
        context = await browser.new_context(
            accept_downloads=False, service_workers="block", timezone_id="UTC", locale="en-US"
        )
        await context.route("**/*", self._answer)
        page = await context.new_page()
        page.on("websocket", lambda _: setattr(self, "_lacks_data", True))  # none connects
        await page.goto(self._download.url, wait_until="commit")
        # A page that never rests is read as it stands, while there is still time.
        with suppress(TimeoutError):
            async with asyncio.timeout(self._limit.seconds * 0.6):
                await page.wait_for_load_state("domcontentloaded")
                await self._settled(page)
        for frame in page.main_frame.child_frames:
            if frame.url.startswith("http"):
                text = await frame.evaluate("document.body?.innerText ?? ''")
                await (await frame.frame_element()).evaluate(_WRITE_OUT_FRAME, text)
        await page.evaluate(_WRITE_OUT_COMPONENTS)
        html = (await page.content()).encode(errors="replace")
        lacks_data = self._lacks_data or self._pending > 0
        return Download(self._download.url, html, "text/html", True, lacks_data)

    async def _settled(self, page: "Page") -> None:
        quiet, seen = 0, None
        while quiet < _QUIET_LOOKS:
            await asyncio.sleep(_LOOK_SECONDS)
            now = self._requests, await page.evaluate("document.body?.textContent.length")
            quiet, seen = quiet + 1 if now == seen and not self._pending else 0, now

    async def _answer(self, route: "Route") -> None:
        from playwright.async_api import Error

        request = route.request
        self._pending += 1
        with suppress(Error):  # the browser has closed meanwhile
            if request.is_navigation_request() and not request.frame.parent_frame:
                await self._open(route)
            elif not await self._serve(route) and request.resource_type in _DATA:
                self._lacks_data = True
        self._pending -= 1

    async def _open(self, route: "Route") -> None:
        if self._is_open:
            return await route.fulfill(status=204)  # which leaves the page where it is
        self._is_open = True
        headers = {**_SANDBOX, "content-type": "text/html; charset=utf-8"}
        html = await asyncio.to_thread(decode_text, self._download.body)
        return await route.fulfill(headers=headers, body=html)

    async def _serve(self, route: "Route") -> bool:
        """Fetch what the page asks for, or refuse it. Return whether it got what it wanted."""
        request, body = route.request, bytearray()
        is_needed = request.method == "GET" and request.resource_type in _NEEDED
        if not is_needed or self._requests >= _MOST_REQUESTS:
            await route.abort()
            return False
        self._requests += 1
        sent = {name: value for name, value in request.headers.items() if name in _SENT_ON}
        try:
            async with self._client.stream("GET", request.url, headers=sent) as response:
                async for piece in response.aiter_bytes():
                    body += piece
                    self._bytes += len(piece)  # all of a page's responses share one limit
                    if self._bytes > _MOST_BYTES:
                        raise TooLarge
        except (*REQUEST_FAULTS, ToolError, TooLarge, RuntimeError):  # the last once it is closed
            await route.abort()
            return False
        headers = {name: value for name, value in response.headers.items() if name in _PASSED_BACK}
        await route.fulfill(
            status=response.status_code, headers=headers | _SANDBOX, body=bytes(body)
        )
        return response.is_success


async def _can_launch() -> bool:
    from playwright.async_api import async_playwright

    async with async_playwright() as playwright:
        with suppress(ToolError):
            return bool(await _launch(playwright, ""))
    return False


if __name__ == "__main__":  # start.py asks before it downloads a browser
    raise SystemExit(not asyncio.run(_can_launch()))
