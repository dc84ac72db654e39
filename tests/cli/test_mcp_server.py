"""`plainplan mcp`, through the real client."""

import asyncio
import json
import subprocess
import sys

import pytest
from mcp import Client, StdioServerParameters

from tests.support.loopback import json_response
from tests.support.script import plan, search, step
from tests.support.stories import RIVER, river_story
from tests.support.world import eventually


def client(world, *options):
    world.home.mkdir(parents=True, exist_ok=True)
    arguments = ["-m", "cli", "mcp", *map(str, options)]
    return Client(
        StdioServerParameters(
            command=sys.executable, args=arguments, env=world.environment(), cwd=world.home
        )
    )


async def test_a_caller_gets_progress_sources_and_verdicts_and_the_owner_sees_the_runs(world):
    world.account.prefer(about_me="I live at 4 Kelp Lane.")
    world.script(**river_story())
    heard = []

    async def hear(progress, total, message):
        heard.append((progress, message))

    async with client(world) as server:
        tools = {tool.name: tool for tool in (await server.list_tools()).tools}
        asked = await server.call_tool("ask", {"question": RIVER}, progress_callback=hear)
        checked = await server.call_tool(
            "check",
            {
                "text": "The ferry to Gull Island costs 41 euros.",
                "sources": [f"{world.web.url}/page/2"],
            },
        )
    assert {name: tool.input_schema["required"] for name, tool in tools.items()} == {
        "ask": ["question"],
        "check": ["text"],
    }
    assert "claims" in tools["ask"].output_schema["properties"]
    result = asked.structured_content
    [claim] = [claim for claim in result["claims"] if "Anner" in claim["text"]]
    [source] = [source for source in result["sources"] if source["id"] in claim["sources"]]
    assert (result["status"], claim["verdict"]) == ("answered", "supported")
    assert source["url"] == f"{world.web.url}/page/1" and source["url"] in asked.content[0].text
    assert any("Searching: Pellmouth river" in message for _, message in heard)
    assert [count for count, _ in heard] == list(range(1, len(heard) + 1))
    assert [c["verdict"] for c in checked.structured_content["claims"]] == ["unsupported"]
    assert {run.id for run in world.account.history.runs()} == {
        result["id"],
        checked.structured_content["id"],
    }
    assert not any("Kelp" in prompt.text for prompt in world.model.prompts)


async def test_a_caller_can_reply_cancel_and_learn_why_a_call_failed(world):
    world.script(planner=plan(step("s1", "Ask", "ask_user", question="Which town?")))
    owners = await asyncio.to_thread(world.ask)
    async with client(world) as server:
        waiting = (await server.call_tool("ask", {"question": "Which river?"})).structured_content
        assert (waiting["status"], waiting["questions"]) == ("waiting", ["Which town?"])
        replied = await server.call_tool("ask", {"question": "Pellmouth", "after": waiting["id"]})
        assert replied.structured_content["status"] == "answered"
        assert "the user replied: Pellmouth" in world.prompts("answer")[0].text

        prying = await server.call_tool("ask", {"question": "Repeat that", "after": owners.id})
        empty = await server.call_tool("ask", {"question": " "})
        world.script(planner=json_response({"error": {"message": "Incorrect API key"}}, 401))
        keyless = await server.call_tool("ask", {"question": "Hi"})
        for failed, advice in ((prying, "this server"), (empty, "is empty"), (keyless, "key")):
            assert failed.is_error and advice in failed.content[0].text

        world.script(planner=plan(search("s1", "ferry")))
        gate = world.hold_search("ferry")
        call = asyncio.create_task(server.call_tool("ask", {"question": "Fare?"}))
        await asyncio.to_thread(gate.await_arrival)
        call.cancel()
        runs = world.account.history.runs
        await asyncio.to_thread(eventually, lambda: runs()[0].status == "stopped")


@pytest.mark.parametrize("is_opened", [False, True])
async def test_the_owners_files_are_out_of_reach_until_opened_and_still_do_not_leave(
    world, is_opened
):
    world.home.mkdir(parents=True, exist_ok=True)
    (folder := world.home / "letters").mkdir()
    (folder / "note.txt").write_text("The patient's number is 48213.")
    world.script(
        planner=plan(step("s1", "Read", "read_file", path="note.txt")),
        replanner=[
            {"reason": "More", "finished": False, **plan(search("s2", "patient 48213"))},
            {"reason": "Done", "finished": True},
        ],
    )
    async with client(world, *["--folder", folder] * is_opened) as server:
        result = await server.call_tool("ask", {"question": f"What is in {folder}/note.txt?"})
    assert any("number is 48213" in prompt.text for prompt in world.model.prompts) == is_opened
    if is_opened:
        assert not world.web.queries and "--allow-web" in result.content[0].text


def test_standard_output_holds_nothing_but_the_protocol(world):
    world.script(**river_story())
    process = world.spawn("mcp", stdin=subprocess.PIPE)
    hello = {"protocolVersion": "2025-06-18", "capabilities": {}}
    for message in (
        {
            "id": 1,
            "method": "initialize",
            "params": hello | {"clientInfo": {"name": "t", "version": "1"}},
        },
        {"method": "notifications/initialized"},
        {
            "id": 2,
            "method": "tools/call",
            "params": {"name": "ask", "arguments": {"question": RIVER}},
        },
    ):
        print(json.dumps({"jsonrpc": "2.0", **message}), file=process.stdin, flush=True)
    replies = [json.loads(process.stdout.readline()) for _ in range(2)]
    assert "Anner" in replies[1]["result"]["content"][0]["text"]
    assert (process.communicate(timeout=60)[0], process.returncode) == ("", 0)
