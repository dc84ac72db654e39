"""Opening a connection with the `mcp` package. Slow to import."""

import asyncio
import logging
import os
import shutil
import sys
from collections.abc import AsyncIterator
from contextlib import AsyncExitStack, asynccontextmanager
from pathlib import Path
from typing import Any

import httpx2
from mcp import Client, StdioServerParameters, stdio_client, types
from mcp.client.sse import sse_client
from mcp.client.streamable_http import streamable_http_client

from tools.contract import ToolError
from tools.mcp import faults
from tools.mcp.servers import McpServer

_MOST_PAGES = 50
_TETHER = str(Path(__file__).with_name("tether.py"))

# The library logs a server's stray output whole, with a traceback. "client" is its too.
for _library in map(logging.getLogger, ("mcp", "client")):
    _library.addHandler(logging.NullHandler())
    _library.propagate = False


@asynccontextmanager
async def connected(server: McpServer) -> AsyncIterator[Client]:
    async with AsyncExitStack() as stack:
        if server.transport == "stdio":
            parameters = await asyncio.to_thread(_parameters, server)
            nowhere = stack.enter_context(await asyncio.to_thread(Path(os.devnull).open, "w"))
            transport = stdio_client(parameters, errlog=nowhere)
        else:
            http = await asyncio.to_thread(_http_client, server)
            if server.transport == "sse":
                transport = sse_client(server.url, httpx_client_factory=lambda *_, **__: http)
            else:
                await stack.enter_async_context(http)
                transport = streamable_http_client(
                    server.url, http_client=http, keep_open_on_network_error=True
                )
        yield await stack.enter_async_context(Client(transport, cache=None))


async def listed_tools(client: Client) -> list[types.Tool]:
    if client.server_capabilities.tools is None:
        return []
    tools, cursor = [], None
    for _ in range(_MOST_PAGES):
        page = await client.list_tools(cursor=cursor)
        tools += page.tools
        if not (cursor := page.next_cursor):
            break
    return list({tool.name: tool for tool in tools}.values())


def _parameters(server: McpServer) -> StdioServerParameters:
    """The library passes on only PATH, HOME and the like from our environment."""
    env, folder = dict(server.env), Path(server.cwd).expanduser().absolute()
    if not folder.is_dir():
        raise ToolError(faults.NO_FOLDER.fill(name=server.name))
    command = os.path.expanduser(server.command)  # noqa: PTH111  (Path would drop a "./")
    is_path = "/" in command or os.sep in command
    program = shutil.which(str(folder / command) if is_path else command, path=env.get("PATH"))
    if not program:
        raise ToolError(faults.NO_COMMAND.fill(name=server.name))
    line = [program, *server.args]
    if os.name == "posix":
        line = [sys.executable, "-I", "-S", _TETHER, str(os.getpid()), *line]
    return StdioServerParameters(command=line[0], args=line[1:], env=env, cwd=folder)


def _http_client(server: McpServer) -> httpx2.AsyncClient:
    async def stop_if_refused(response: httpx2.Response) -> None:
        if response.status_code in (401, 403) and response.request.method == "POST":
            raise ToolError(faults.REFUSED.fill(name=server.name))

    hooks: dict[str, list[Any]] = {"response": [stop_if_refused]}
    # Every wait has a deadline further up, and a stream of events may rightly be silent.
    return httpx2.AsyncClient(headers=dict(server.headers), timeout=None, event_hooks=hooks)
