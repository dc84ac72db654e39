"""One server's connection, held by one task, as the library's task groups require."""

import asyncio
import logging
import math
import time
from typing import Any, NamedTuple

import anyio
from mcp import Client, MCPError, types
from mcp.shared.exceptions import ConnectionClosedError, SessionNotFoundError

from language.phrase import Phrase, PlainError
from tools.contract import ToolError
from tools.mcp import faults
from tools.mcp.client import connected, listed_tools
from tools.mcp.servers import McpServer

log = logging.getLogger(__name__)

_LONGEST_COMPLAINT = 300


class Live(NamedTuple):
    client: Client
    tools: list[types.Tool]


class Link:
    """Connects at once. `probe` asks for the tools again, and reconnects if that fails."""

    def __init__(self, server: McpServer, timeout: float, start_timeout: float) -> None:
        self.server = server
        self._silent = faults.SILENT.fill(name=server.name)
        self._state: Live | Phrase | None = None
        self.probed_at = time.monotonic()
        self._timeout = timeout
        self._start_timeout = start_timeout
        self._wanted, self._settled = asyncio.Event(), asyncio.Event()
        self._lifetime = anyio.CancelScope()  # Task.cancel() could cut the library's clean-up short
        self._task = asyncio.create_task(self._hold())

    @property
    def fault(self) -> Phrase | None:
        """Why the latest finished attempt failed, if it did."""
        return self._state if isinstance(self._state, Phrase) else None

    def probe(self) -> None:
        if self._settled.is_set() and not self._lifetime.cancel_called:
            self.probed_at = time.monotonic()
            self._settled.clear()
            self._wanted.set()

    async def settled(self, seconds: float = math.inf) -> Live | Phrase:
        """The outcome of the latest probe, if it comes in time."""
        if not self._settled.is_set():
            with anyio.move_on_after(max(seconds, 0)):
                await self._settled.wait()
        return self._state if self._state and self._settled.is_set() else self._silent

    async def call(self, tool: str, arguments: dict[str, Any]) -> types.CallToolResult:
        """Never sent twice: a call that broke off may still have done its work."""
        name = self.server.name
        if self.fault:
            self.probe()
        live = await self.settled(self._timeout)
        if isinstance(live, Phrase):
            raise ToolError(live)
        try:
            with anyio.fail_after(self._timeout):
                return await live.client.call_tool(tool, arguments)
        except TimeoutError as error:
            self.probe()
            raise ToolError(faults.TIMED_OUT.fill(name=name, seconds=self._timeout)) from error
        except (ConnectionClosedError, SessionNotFoundError) as error:
            self.probe()
            raise ToolError(faults.DROPPED.fill(name=name)) from error
        except MCPError as error:
            raise self.complaint(error.message) from error
        except (RuntimeError, ValueError) as error:  # the reply broke the protocol or its schema
            raise ToolError(faults.GARBLED.fill(name=name)) from error

    def complaint(self, words: str) -> ToolError:
        words = " ".join(self.server.redact(words).split())[:_LONGEST_COMPLAINT]
        return ToolError(faults.REPORTED.fill(name=self.server.name, words=words))

    async def aclose(self) -> None:
        self._lifetime.cancel()
        await asyncio.wait([self._task])

    async def _hold(self) -> None:
        with self._lifetime:
            while True:
                if fault := await self._connection():
                    await self._rest(fault)
        self._state = self._silent
        self._settled.set()

    async def _connection(self) -> Phrase | None:
        """Lasts while the server answers. Gives a fault unless a fresh start is worth a try."""
        has_answered = False
        try:
            with anyio.fail_after(self._start_timeout) as scope:
                async with connected(self.server) as client:
                    while True:
                        tools = await listed_tools(client)
                        has_answered, scope.deadline = True, math.inf
                        await self._rest(Live(client, tools))
                        scope.deadline = anyio.current_time() + self._timeout
        except Exception as error:  # noqa: BLE001  (whatever it is, it costs only this server)
            log.info("an MCP connection ended with %s", type(error).__name__)
            failed_a_probe = has_answered and not self._settled.is_set()
            return None if failed_a_probe else self._explain(error)

    async def _rest(self, state: Live | Phrase) -> None:
        self._state = state
        self._wanted.clear()
        self._settled.set()
        await self._wanted.wait()

    def _explain(self, error: BaseException) -> Phrase:
        while isinstance(error, BaseExceptionGroup):
            error = error.exceptions[0]
        if isinstance(error, PlainError):
            return error.phrase
        if isinstance(error, TimeoutError):
            return self._silent
        fault = faults.EXITED if self.server.transport == "stdio" else faults.UNREACHABLE
        return fault.fill(name=self.server.name)
