import asyncio
import json
import os
import socket
import subprocess
import sys
from contextlib import aclosing, asynccontextmanager
from datetime import date
from pathlib import Path

import pytest
import uvicorn

from tests.support import mcp_server
from tests.support.datasets import ROOT
from tests.support.loopback import Loopback, Response
from tools.contract import NO, YES, Question, ToolContext, ToolError
from tools.mcp.connections import McpConnections
from tools.mcp.servers import parse_servers

SHOP = {"command": sys.executable, "args": [mcp_server.__file__, "--faulty"]}
posix_only = pytest.mark.skipif(os.name != "posix", reason="it watches POSIX processes")


def connect(servers, **options):
    return aclosing(
        McpConnections(parse_servers(json.dumps(servers)), **{"wait_seconds": 60} | options)
    )


async def by_name(connections):
    tools, faults = await connections.tools()
    assert faults == []
    return {tool.name.partition("__")[2]: tool for tool in tools}


async def call(tool, context=None, **arguments):
    return await tool.run(arguments, ToolContext(date(2027, 3, 1), **context or {}))


async def said(tool, **arguments):
    return (await call(tool, **arguments)).documents[0].text


async def until(condition):
    async with asyncio.timeout(60):
        while not condition():  # noqa: ASYNC110
            await asyncio.sleep(0.02)


def is_running(pid):
    if Path("/proc/self").exists():  # in a container, nobody may collect an ended process
        try:
            return Path(f"/proc/{pid}/stat").read_text().rpartition(") ")[2][0] != "Z"
        except OSError:
            return False
    return subprocess.run(["ps", "-p", str(pid)], capture_output=True).returncode == 0


@asynccontextmanager
async def over_http(app, port=0):
    with socket.create_server(("127.0.0.1", port)) as listener:
        config = uvicorn.Config(app, log_config=None, timeout_graceful_shutdown=0)
        server = uvicorn.Server(config)
        serving = asyncio.create_task(server.serve([listener]))
        await until(lambda: server.started)
        try:
            yield f"http://127.0.0.1:{listener.getsockname()[1]}"
        finally:
            server.should_exit = True
            await serving


@pytest.fixture
async def shop_url():
    async with over_http(mcp_server.shop(faulty=True).streamable_http_app()) as url:
        yield f"{url}/mcp"


async def test_a_stdio_server_answers_and_writes_only_once_allowed(tmp_path):
    orders = tmp_path / "orders.txt"
    async with connect({"shop": SHOP | {"env": {"ORDERS_FILE": str(orders)}}}) as connections:
        tools = await by_name(connections)
        assert await said(tools["look_up"], item="teapot") == "The teapot costs 48 yuan."

        question = await call(tools["place_order"], item="茶壶", quantity=2)
        assert question.detail == "item: 茶壶\nquantity: 2"
        with pytest.raises(ToolError, match="did not allow"):
            await call(tools["place_order"], {"replies": {question: NO}}, item="茶壶", quantity=2)
        agreed = {"replies": {question: YES}}
        other_order = await call(tools["place_order"], agreed, item="茶壶", quantity=200)
        assert isinstance(other_order, Question)
        assert not orders.exists()

        await call(tools["place_order"], agreed, quantity=2, item="茶壶")
        assert orders.read_text(encoding="utf-8") == "2 茶壶\n"


async def test_a_stdio_server_gets_no_key_of_ours_and_no_terminal(monkeypatch, capfd):
    monkeypatch.setenv("OPENAI_API_KEY", "sk-ours")
    async with connect({"shop": SHOP | {"env": {"SHOP_KEY": "sk-the-shops"}}}) as connections:
        tools = await by_name(connections)
        assert await said(tools["variable"], name="OPENAI_API_KEY") == "unset"
        assert await said(tools["variable"], name="SHOP_KEY") == "sk-the-shops"
        with pytest.raises(ToolError, match=r"\*\*\* has expired"):
            await call(tools["reject_key"])
    assert capfd.readouterr() == ("", "")


@posix_only
async def test_a_crash_costs_one_step_and_closing_ends_the_server(shop_url):
    async with connect({"shop": SHOP, "web": {"url": shop_url}}) as connections:
        tools = {tool.name: tool for tool in (await connections.tools())[0]}
        first = await said(tools["mcp_shop__process_id"])
        with pytest.raises(ToolError, match="broke during this step"):
            await call(tools["mcp_shop__crash"])
        assert "95" in await said(tools["mcp_web__look_up"], item="kettle")
        second = await said(tools["mcp_shop__process_id"])
        assert second != first
        assert is_running(second)
    await until(lambda: not is_running(second))


@posix_only
async def test_a_frozen_server_does_not_outlive_a_killed_plainplan(tmp_path):
    script = """if True:
        import asyncio, sys
        from tools.mcp.connections import McpConnections
        from tools.mcp.servers import parse_servers
        async def main():
            connections = McpConnections(parse_servers(sys.argv[1]), wait_seconds=60)
            tools = {tool.name: tool for tool in (await connections.tools())[0]}
            found = await tools["mcp_shop__process_id"].run({}, None)
            print(found.documents[0].text, flush=True)
            await tools["mcp_shop__freeze"].run({"marker": sys.argv[2]}, None)
        asyncio.run(main())
    """
    frozen = tmp_path / "frozen"
    command = [sys.executable, "-c", script, json.dumps({"shop": SHOP}), frozen]
    plainplan = await asyncio.create_subprocess_exec(*command, cwd=ROOT, stdout=-1, stderr=-1)
    try:
        server = int(await plainplan.stdout.readline())
        await until(frozen.exists)
        assert is_running(server)
    finally:
        plainplan.kill()
    assert await plainplan.communicate() == (b"", b"")  # its stray output was not logged either
    await until(lambda: not is_running(server))


async def test_a_reply_is_a_source_that_differs_by_arguments(shop_url):
    async with connect({"shop": {"url": shop_url}}) as connections:
        look_up = (await by_name(connections))["look_up"]
        items = ("teapot", "kettle", "teapot")
        replies = await asyncio.gather(*(call(look_up, item=item) for item in items))
    first, other, again = (reply.documents[0] for reply in replies)
    assert (first.kind, first.title) == ("service", "shop: look_up")
    assert first.url.startswith("mcp:shop/look_up#")
    assert again.url == first.url != other.url
    assert "48" not in replies[0].text
    assert look_up.describe({"item": "teapot"}).en == "Using shop: look_up"


async def test_wrong_arguments_and_the_servers_own_errors_are_named(shop_url):
    async with connect({"shop": {"url": shop_url}}) as connections:
        tools = await by_name(connections)
        assert tools["place_order"].faults({"item": "teapot"}) == []
        assert tools["place_order"].faults({"quantity": "two"}) == [
            "quantity: 'two' is not of type 'integer'",
            "arguments: 'item' is a required property",
        ]
        with pytest.raises(ToolError, match="the shop has no piano"):
            await call(tools["look_up"], item="piano")


async def test_a_hung_or_stopped_call_leaves_the_connection_usable(shop_url):
    async with connect({"shop": {"url": shop_url}}, timeout=1.5) as connections:
        tools = await by_name(connections)
        stopped = asyncio.create_task(call(tools["hang"]))
        with pytest.raises(ToolError, match=r"within 1\.5 seconds"):
            asyncio.get_running_loop().call_later(0.1, stopped.cancel)
            await call(tools["hang"])
        assert stopped.cancelled()
        assert "48" in await said(tools["look_up"], item="teapot")


async def test_the_older_sse_transport_works():
    async with (
        over_http(mcp_server.shop().sse_app()) as url,
        connect({"shop": {"url": f"{url}/sse"}}) as connections,
    ):
        assert "48" in await said((await by_name(connections))["look_up"], item="teapot")


async def test_each_broken_server_is_explained_and_the_rest_still_serve(shop_url, tmp_path):
    with (
        Loopback(lambda _: Response(status=401)) as locked,
        Loopback(lambda _: Response("hi")) as site,
    ):
        servers = {
            "missing": {"command": "no-such-program-here"},
            "lost": SHOP | {"cwd": str(tmp_path / "gone")},
            "quits": {"command": sys.executable, "args": ["-c", "pass"]},
            "locked": {"url": locked.url, "headers": {"Authorization": "Bearer sk-wrong"}},
            "site": {"url": site.url},
            "shop": {"url": shop_url},
        }
        async with connect(servers) as connections:
            tools, faults = await connections.tools()
            checkups = await connections.check()
    causes = ["command of", "folder of", "stopped as it started", "refused access", "be reached"]
    for fault, name, cause in zip(faults, servers, causes, strict=False):
        assert f"“{name}”" in fault.en
        assert cause in fault.en
    assert [checkup.phrase for checkup in checkups if not checkup.ok] == faults
    assert [checkup.ok for checkup in checkups] == [False] * 5 + [True]
    assert "mcp_shop__look_up" in {tool.name for tool in tools}
    assert locked.received[0].headers["Authorization"] == "Bearer sk-wrong"


async def test_only_the_first_run_waits_for_a_silent_server():
    with Loopback(lambda _: silent.stall() or Response()) as silent:
        async with connect({"silent": {"url": silent.url}}, wait_seconds=0.2) as connections:
            tools, [fault] = await connections.tools()
            assert (tools, "has not answered" in fault.en) == ([], True)
            later_run = asyncio.create_task(connections.tools())
            for _ in range(20):  # turns of the loop, in which no time need pass
                await asyncio.sleep(0)
            assert later_run.result() == ([], [fault])


async def test_a_server_that_goes_away_is_left_out_until_it_comes_back():
    first_life = over_http(mcp_server.shop().streamable_http_app())
    url = await first_life.__aenter__()
    async with connect({"shop": {"url": f"{url}/mcp"}}, retry_after=0) as connections:
        assert "look_up" in await by_name(connections)
        await first_life.__aexit__(None, None, None)
        tools, [fault] = await connections.tools()
        assert (tools, "could not be reached" in fault.en) == ([], True)

        async with over_http(mcp_server.shop().streamable_http_app(), int(url.rpartition(":")[2])):
            async with asyncio.timeout(60):
                while (await connections.tools())[1]:  # noqa: ASYNC110
                    await asyncio.sleep(0.02)
            assert "48" in await said((await by_name(connections))["look_up"], item="teapot")


def test_nobody_without_servers_pays_for_importing_mcp():
    script = (
        "import asyncio, sys; from tools.mcp.connections import McpConnections;"
        "print(asyncio.run(McpConnections(()).tools()), 'mcp' in sys.modules)"
    )
    printed = subprocess.check_output([sys.executable, "-c", script], cwd=ROOT, text=True)
    assert printed.strip() == "([], []) False"
