"""The connections that all runs share."""

import asyncio
import importlib
import time
from collections.abc import Sequence
from typing import TYPE_CHECKING

from language.phrase import Checkup, Phrase
from tools.contract import Tool
from tools.mcp.servers import McpServer

if TYPE_CHECKING:
    from tools.mcp.link import Link

_START_SECONDS = 60  # npx and uvx download a server the first time

_READY = Phrase(
    en="The MCP server “{name}” works. Tools on offer: {count}.",
    zh="MCP 服务器“{name}”可用，提供 {count} 个工具。",
)


class McpConnections:
    """Use it from one loop. Nothing starts, and `mcp` is not imported, until it is needed.

    A call may take `timeout` seconds. Runs wait for a server only during the first `wait_seconds`
    seconds of an attempt to reach it, and one that failed is tried again, with nobody
    waiting, by the first run after `retry_after` seconds.
    """

    def __init__(
        self,
        servers: Sequence[McpServer],
        timeout: float = 60,
        *,
        wait_seconds: float = 10,
        retry_after: float = 30,
    ) -> None:
        self._servers = servers
        self._timeout = timeout
        self._wait_seconds = wait_seconds
        self._retry_after = retry_after
        self._links: list[Link] = []

    async def tools(self) -> tuple[list[Tool], list[Phrase]]:
        """The tools of the servers that answer, and a sentence for each that does not."""
        offers = await asyncio.gather(*map(self._offer, await self._started()))
        tools = [tool for offer in offers if isinstance(offer, list) for tool in offer]
        return tools, [offer for offer in offers if isinstance(offer, Phrase)]

    async def check(self) -> list[Checkup]:
        """Try every server now, and wait for each verdict."""
        return list(await asyncio.gather(*map(_checkup, await self._started())))

    async def aclose(self) -> None:
        self._servers = ()
        links, self._links = self._links, []
        await asyncio.gather(*(link.aclose() for link in links))

    async def _started(self) -> "list[Link]":
        if self._servers and not self._links:
            await asyncio.to_thread(importlib.import_module, "tools.mcp.tool")
            from tools.mcp.link import Link

            # Another run may have got here during the import.
            self._links = self._links or [
                Link(server, self._timeout, _START_SECONDS) for server in self._servers
            ]
        return self._links

    async def _offer(self, link: "Link") -> list[Tool] | Phrase:
        from tools.mcp.tool import adopt

        if link.fault:
            if time.monotonic() - link.probed_at >= self._retry_after:
                link.probe()
            return link.fault
        link.probe()
        state = await link.settled(link.probed_at + self._wait_seconds - time.monotonic())
        return state if isinstance(state, Phrase) else [adopt(link, tool) for tool in state.tools]


async def _checkup(link: "Link") -> Checkup:
    link.probe()
    state = await link.settled()
    if isinstance(state, Phrase):
        return Checkup(False, state)
    return Checkup(True, _READY.fill(name=link.server.name, count=len(state.tools)))
