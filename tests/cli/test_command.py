"""The plainplan command, as a process."""

import json
import os
import pty
import signal

import pytest

from tests.support.app import free_port
from tests.support.loopback import Response, json_response
from tests.support.script import plan, search, step
from tests.support.stories import MODES, RIVER, river_story
from tests.support.tiny_model import tiny_model
from tests.support.web import Page

ASKING = plan(step("s1", "Ask", "ask_user", question="Which town?", choices=["Gull", "Pellmouth"]))


def test_ask_prints_the_answer_with_its_marks_and_progress_goes_to_stderr(world):
    world.set(PLAINPLAN_SEARCH=None, SEARXNG_URL=None)  # the default: the real ddgs client
    world.script(**river_story())
    result = world.command("ask", RIVER)
    assert result.returncode == 0
    assert result.stdout.startswith("The river Anner flows through Pellmouth [2]. ⟨matches source⟩")
    assert f"[2] Pellmouth <{world.web.url}/page/1>" in result.stdout
    assert "Searching: Pellmouth river" in result.stderr


def test_json_is_one_run_object_and_a_given_plan_replaces_the_planner(world, tmp_path):
    (tmp_path / "plan.json").write_text(json.dumps(plan(search("s1", "ferry"))), "utf-8-sig")
    world.set(TZ="Asia/Shanghai")
    world.script(answer="The ferry to Gull Island costs 14 euros.")
    run = json.loads(
        world.command("ask", "Fare?", "--json", "--plan", tmp_path / "plan.json").stdout
    )
    assert world.roles() == ["answer", "judge"]
    assert "(Asia/Shanghai)" in world.model.prompts[0].text
    assert (run["format"], run["goal"], run["mode"]) == (1, "Fare?", "plan-execute")
    assert (run["status"], run["files"], run["usage"]["model_calls"]) == ("answered", [], 2)
    assert run["steps"][0].items() >= (search("s1", "ferry") | {"status": "done"}).items()
    assert "costs 14 euros" in run["steps"][0]["evidence"]
    assert run["revisions"][0]["steps"] == [search("s1", "ferry")]
    assert run["sources"][0].items() >= {"id": 1, "title": "Ferry fares"}.items()
    assert run["claims"][0].items() >= {"sources": [1], "verdict": "supported"}.items()
    assert run["events"][-1]["type"] == "answer_given"
    [listed] = json.loads(world.command("runs", "--json").stdout)
    assert (listed["id"], listed["status"]) == (run["id"], "answered")


@pytest.mark.parametrize(
    ("arguments", "settings", "advice"),
    [
        (["ask", "  "], {}, "The message is empty"),
        (["ask", "你好"], {"OPENAI_BASE_URL": None, "OPENAI_API_KEY": None}, "还没有设置模型"),
        (["ask", "Hi"], {"PLAINPLAN_MAX_SECONDS": "soon"}, "PLAINPLAN_MAX_SECONDS"),
        (["ask", "Hi"], {"TZ": "Mars/Olympus"}, "Set TZ"),
        (["ask", "Hi", "--file", "absent.txt"], {}, "no file or folder at absent.txt"),
        (["ask", "Hi", "--plan", "absent.json"], {}, "holds no plan"),
        (["resume"], {}, "no unfinished run"),
    ],
)
def test_wrong_input_gets_one_line_and_status_2(world, arguments, settings, advice):
    world.set(**settings)
    result = world.command(*arguments)
    assert (result.returncode, result.stdout, result.stderr.count("\n")) == (2, "", 1)
    assert advice in result.stderr


def test_an_invalid_given_plan_is_refused(world, tmp_path):
    (tmp_path / "plan.json").write_text(json.dumps(plan(search("s1", "a", after=["s1"]))))
    result = world.command("ask", "Hi", "--plan", tmp_path / "plan.json")
    assert (result.returncode, world.model.prompts) == (2, [])
    assert "wait for each other" in result.stderr


def test_a_wrong_key_and_a_dead_endpoint_fail_with_one_sentence(world):
    world.script(planner=json_response({"error": {"message": "Incorrect API key"}}, 401))
    wrong_key = world.command("ask", "Hi")
    world.set(OPENAI_BASE_URL=f"http://127.0.0.1:{(port := free_port())}/v1")
    dead = world.command("ask", "Hi", "--json")
    assert (wrong_key.returncode, wrong_key.stdout, dead.returncode) == (1, "", 1)
    assert "key" in wrong_key.stderr.splitlines()[-1]
    assert f"127.0.0.1:{port}" in dead.stderr.splitlines()[-1] == json.loads(dead.stdout)["error"]


def test_a_blocked_search_is_owned_up_to_and_doctor_names_it(world):
    assert world.command("doctor").returncode == 0
    world.web.search = lambda query: Response("Too many requests", 429)
    world.script(planner=plan(search("s1", "ferry")))
    result, doctor = world.command("ask", "Fare?"), world.command("doctor")
    assert (result.returncode, doctor.returncode, doctor.stdout.count("✗")) == (0, 1, 1)
    assert "SearXNG" in result.stdout.partition("Could not find out")[2]


def test_a_page_cannot_send_escape_codes_to_the_terminal(world):
    world.web.search = lambda query: [Page("Fares \x1b[2J\x9b", "The ferry costs 14 euros.")]
    world.script(planner=plan(search("s1", "ferry \x1b]0;x\x07")), answer="Hm \x1b[31m [1].")
    result = world.command("ask", "Fare?")
    assert not set(result.stdout + result.stderr) & set("\x1b\x9b\x07")


def test_without_a_terminal_a_question_exits_as_waiting_and_resume_takes_the_reply(world):
    world.script(planner=ASKING)
    waiting = world.command("ask", "Which river?", "--json")
    assert (waiting.returncode, json.loads(waiting.stdout)["questions"]) == (3, ["Which town?"])
    assert world.command("resume").returncode == 3
    assert world.command("resume", "--reply", "Gull", "--answer-now").returncode == 2
    assert world.command("resume", "--reply", "Pellmouth").returncode == 0
    assert "the user replied: Pellmouth" in world.prompts("answer")[0].text


def test_on_a_terminal_the_command_asks(world):
    world.script(planner=ASKING)
    keyboard, terminal = pty.openpty()
    os.write(keyboard, b"2\n")
    result = world.command("ask", "Which river?", stdin=terminal)
    assert (result.returncode, "2. Pellmouth" in result.stderr) == (0, True)
    assert "the user replied: Pellmouth" in world.prompts("answer")[0].text


@pytest.mark.parametrize(("sign", "status"), [(signal.SIGKILL, -9), (signal.SIGINT, 130)])
def test_after_a_kill_or_ctrl_c_resume_repeats_no_finished_step(world, sign, status):
    slow = world.hold_search("river")
    world.script(**river_story())
    process = world.spawn(
        "ask", RIVER, preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL)
    )
    slow.await_arrival()
    process.send_signal(sign)
    assert "Traceback" not in process.communicate()[1]
    assert process.returncode == status
    slow.open()
    run = json.loads(world.command("resume", "--json").stdout)
    assert (run["status"], run["answer"]) == (
        "answered",
        "The river Anner flows through Pellmouth [2].",
    )
    assert world.web.queries.count("Harrow Light") == len(world.prompts("planner")) == 1


@pytest.mark.parametrize("mode", MODES)
def test_a_real_model_too_weak_to_plan_still_ends_honestly(world, mode):
    world.set(OPENAI_BASE_URL=None, PLAINPLAN_MODEL_FILE=tiny_model(), PLAINPLAN_MAX_SECONDS=15)
    result = world.command("ask", RIVER, "--mode", mode, "--json")
    run = json.loads(result.stdout)
    assert (
        result.returncode == {"answered": 0, "partial": 0, "failed": 1, "waiting": 3}[run["status"]]
    )
    assert run["usage"]["output_tokens"] > 0 or "time limit" in f"{run['answer']}{run['error']}"
    assert "fault of its own" not in result.stderr
    assert all(source["url"].startswith(world.web.url) for source in run["sources"])
    known = {source["id"] for source in run["sources"]}
    assert all(set(claim["sources"]) <= known for claim in run["claims"])
    is_chat = run["status"] == "answered" and (run["brief"] or {}).get("kind") == "chat"
    if run["answer"] and not (run["sources"] or run["files"] or is_chat):
        assert "memory" in run["answer"]
