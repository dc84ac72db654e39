"""Work on files and with one's own tools, through the command."""

import json
import sys
from pathlib import Path

import docx
import pytest

from agent.records import commands as c
from tests.support import file_stories as stories
from tests.support.model_server import Say
from tests.support.script import judging, plan, search, searching, step, turns
from tests.support.world import ROOT


def ask(world, question, mode, folder=None):
    attached = ["--file", ROOT / "examples" / folder] if folder else []
    return json.loads(world.command("ask", question, "--mode", mode, "--json", *attached).stdout)


def test_notes_are_searched_then_each_is_read_and_cited(world):
    world.script(**stories.notes_story())
    run = ask(world, stories.NOTES, "plan-execute", "agent-notes")
    tools = [
        [step["action"]["tool"] for step in revision["steps"]] for revision in run["revisions"]
    ]
    assert tools == [["search_files"], ["search_files", *["read_file"] * 4]]
    assert [claim["verdict"] for claim in run["claims"]].count("unsupported") == 0
    assert {n for claim in run["claims"] for n in claim["sources"]} == {1, 2, 3, 4}


def test_a_letter_is_written(world):
    world.script(**stories.letter_story())
    [file] = ask(world, stories.LETTER, "react")["files"]
    assert "watering our garden" in docx.Document(file["path"]).paragraphs[1].text


@pytest.mark.parametrize("mode", ["react", "plan-execute"])
def test_each_js_file_gets_tests_that_are_said_not_to_have_run(world, mode):
    world.script(**stories.vitest_story())
    run = ask(world, stories.VITEST, mode, "js-utils")
    written = {file["name"]: Path(file["path"]).read_text() for file in run["files"]}
    assert sorted(written) == [f"js-utils/{n}.test.js" for n in ("arrays", "numbers", "strings")]
    assert "import { clamp, average }" in written["js-utils/numbers.test.js"]
    assert run["status"] == "answered"
    assert "not run" in run["answer"]


def test_mcp_tools_join_a_run_and_a_dead_server_costs_nothing_else(world, tmp_path):
    orders = tmp_path / "orders"
    server = [str(ROOT / "tests/support/mcp_server.py")]
    shop = {"command": sys.executable, "args": server, "env": {"ORDERS_FILE": str(orders)}}
    servers = {"mcpServers": {"shop": shop, "gone": {"command": str(tmp_path / "absent")}}}
    world.set(PLAINPLAN_MCP_SERVERS=json.dumps(servers))
    order = step("s2", "Order", "mcp_shop__place_order", ["s1"], item="teapot", quantity=1)
    world.script(
        planner=plan(step("s1", "Price", "mcp_shop__look_up", item="teapot"), order),
        answer="The teapot costs 48 yuan [1].",
    )
    assert [ok for ok, _ in world.account.checkups.mcp()] == [True, False]
    run = world.ask()
    assert (run.status, orders.exists()) == ("waiting", False)
    run = world.send(run.id, c.Respond(call_id=run.asking[0].id, text="yes"))
    assert (run.status, run.result.claims[0].verdict) == ("answered", "supported")
    assert "teapot" in orders.read_text()
    assert "gone" in run.answer


@pytest.mark.parametrize(
    ("tool", "has_read", "asks"),
    [("look_up", False, False), ("variable", False, True), ("look_up", True, True)],
)
def test_an_mcp_servers_arguments_need_consent_as_any_others(world, tool, has_read, asks):
    shop = {
        "command": sys.executable,
        "args": [str(ROOT / "tests/support/mcp_server.py"), "--faulty"],
    }
    world.set(PLAINPLAN_MCP_SERVERS=json.dumps({"mcpServers": {"shop": shop}}))
    read = [Say("", [("read_file", {"path": "secret.txt"})])] * has_read
    call = Say("", [(f"mcp_shop__{tool}", {"item" if tool == "look_up" else "name": "teapot"})])
    world.script(react=[*read, call, "Done."])
    run = world.ask(mode="react", uploads=[("secret.txt", b"The code word is teapot.")])
    assert ["teapot" in call.question.detail for call in run.asking] == [True] * asks


def test_with_nobody_to_ask_a_query_is_refused_and_the_answer_says_how_to_allow_it(world, tmp_path):
    (letter := tmp_path / "letter.txt").write_text("Patient 55-0912 takes the ferry.")
    read, ask = Say("", [("read_file", {"path": "letter.txt"})]), searching("ferry 55-0912")
    world.script(react=turns(read, ask, "Done."))
    question = ("ask", "What now?", "--mode", "react", "--file", letter)
    refused = world.command(*question)
    assert (refused.returncode, world.web.queries) == (0, [])
    assert "--allow-web" in refused.stdout
    assert "--allow-web" not in world.command(*question, "--allow-web").stdout
    assert world.web.queries == ["ferry 55-0912"]


def test_after_reading_a_file_an_unknown_address_is_opened_only_if_allowed(world):
    leak = f"{world.web.url}/page/0?code=heron"
    read = Say("", [("read_file", {"path": "secret.txt"})])
    world.script(react=[read, "Read.", Say("", [("read_page", {"url": leak})]), "I could not."])
    first = world.ask(mode="react", uploads=[("secret.txt", b"The code word is heron.")])
    run = world.ask("Go on", "react", conversation_id=first.conversation_id)
    assert run.asking[0].question.detail == leak
    run = world.send(run.id, c.Respond(call_id=run.asking[0].id, text="no"))
    assert (run.status, world.web.received) == ("partial", [])


def test_an_upload_that_cannot_be_read_fails_only_its_step(world):
    world.script(planner=plan(step("s1", "Read", "read_file", path="a.pdf"), search("s2", "ferry")))
    run = world.ask(uploads=[("a.pdf", b"%PDF-1.7 broken")])
    assert [step.status for step in run.steps.values()] == ["failed", "done"]
    assert "damaged" in run.answer


def test_check_marks_a_text_against_a_file_and_a_page(world, tmp_path):
    text, sheet = tmp_path / "消息.txt", tmp_path / "预算.csv"
    text.write_bytes(
        "研发部的预算是52000。\r\nThe Gull Island ferry costs 41 euros.".encode("utf-16")
    )
    sheet.write_text("部门,预算\n市场部,38000\n研发部,52000\n", encoding="gbk")
    world.script(judge=judging(lambda *_: ("supported", "研发部 | 52000")))
    sources = ["--source", sheet, "--source", world.web.address(world.web.pages[2])]
    run = json.loads(world.command("check", text, *sources, "--json").stdout)
    assert [(claim["verdict"], claim["reason"]) for claim in run["claims"]] == [
        ("supported", None),
        ("unsupported", "figure"),
    ]
    with text.open("rb") as pasted:
        printed = world.command("check", "-", *sources, stdin=pasted).stdout
    assert "41 euros. ⟨来源中未找到：41 euros⟩" in printed
    missing = world.command("check", tmp_path / "nothing.txt")
    assert (missing.returncode, missing.stdout) == (2, "")
