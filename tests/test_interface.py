"""The Python interface: all that the manual shows."""

import re
import subprocess
import sys
from typing import get_args

from pydantic import BaseModel

import plainplan
from agent.export.report import from_json, report, to_json
from plainplan import (
    AttachmentKind,
    Observation,
    Phrase,
    Question,
    Respond,
    ToolContext,
    ToolError,
    tool,
)
from tests.support.script import plan, search, step
from tests.support.world import ROOT

MANUAL = (ROOT / "docs/python.md").read_text("utf-8")


def python(code, **options):
    result = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, **options)
    assert result.returncode == 0, result.stderr
    return result.stdout


def example(holding):
    [code] = [code for code in re.findall(r"(?s)```python\n(.*?)```", MANUAL) if holding in code]
    return code


def test_every_class_that_the_manual_names_and_every_command_is_exported():
    quoted = " ".join(re.findall(r"`([^`\n]+)`", MANUAL))
    named = set(re.findall(r"\b[A-Z][a-z]\w+", quoted)) - {"Model", "None", "True"}
    commands = {command.__name__ for command in get_args(get_args(plainplan.Command)[0])}
    assert {"Account", "AllowWeb"} <= named
    assert commands <= named <= set(plainplan.__all__)
    assert all(hasattr(plainplan, name) for name in plainplan.__all__)


def test_the_engine_is_imported_only_when_it_is_used():
    loaded = python("import plainplan, sys; print(*sys.modules)", cwd=ROOT).split()
    assert not {"agent", "tools", "pydantic"} & set(loaded)


def test_the_manuals_tool_is_called(world):
    count = step("s1", "Count", "count_words", text="the ferry leaves at noon")
    world.script(planner=plan(count), answer=lambda prompt: re.search(r"\d+ words", prompt.text)[0])
    assert python(example("count_words"), cwd=ROOT, env=world.environment()).startswith("5 words")


def test_the_manuals_ability_reaches_the_planner_and_is_used(world):
    stock = step("s1", "Lanterns", "stock_of", item="lantern")
    world.script(
        planner=plan(stock, abilities=["shop"]),
        answer=lambda prompt: re.search(r"\d+ in stock", prompt.text)[0],
    )
    assert python(example("Ability("), cwd=ROOT, env=world.environment()).startswith("3 in stock")
    assert "Name an item in the singular." in world.prompts("planner")[0].text


def test_the_manuals_run_is_steered(world):
    world.script(planner=plan(search("s1", "ferry")), answer="It costs 14 euros.")
    printed = python(example("account.send"), cwd=ROOT, env=world.environment())
    assert printed.startswith("Look up ferry\nIt costs 14 euros")
    assert world.web.queries == ["ferry"]


def test_a_tool_may_ask_and_fail_in_plain_text(world):
    @tool(en="Booking", zh="预订")
    async def book(context: ToolContext):
        """Book a cabin."""
        question = Question(text="Which cabin?", kind="fact")
        if question not in context.replies:
            return question
        raise ToolError(f"Cabin {context.replies[question]} is taken.")

    world.script(planner=plan(step("s1", "Book it", "book")))
    account = world.engine(book).account()
    world._account = account
    [call] = (run := world.ask()).asking
    assert call.question.text.zh == "Which cabin?"
    assert "Cabin 12 is taken." in world.send(run.id, Respond(call_id=call.id, text="12")).answer


class Fare(BaseModel):
    euros: int


def test_a_tool_may_return_several_attachments_of_one_kind(world):
    fares = AttachmentKind("fare", Fare)

    @tool(en="Quoting", zh="报价")
    async def quote(least: int):
        """Quote two fares."""
        both = [Fare(euros=least), Fare(euros=least + 1)]
        return Observation(attachments=[fares.attach(f, Phrase.verbatim(str(f))) for f in both])

    steps = [step("s1", "Quote", "quote", least=3), step("s2", "Again", "quote", ["s1"], least=7)]
    world.script(planner=plan(*steps))
    run = from_json(to_json(world.engine(quote).ask("What are the fares?")).encode())
    assert fares.read(run.attachments) == [Fare(euros=7), Fare(euros=8)]
    assert [a["data"] for a in report(run)["attachments"]] == [{"euros": 7}, {"euros": 8}]


def test_a_program_may_rank_passages_its_own_way(world):
    class LighthousesFirst:
        def __init__(self, passages, titles):
            self.matches = [(n, 1.0) for n, text in enumerate(passages) if "lighthouse" in text]

        def search(self, question):
            return self.matches

    world.script(planner=plan(search("s1", "river flows through Pellmouth")))
    usual, own = world.engine().ask("River?"), world.engine(ranker=LighthousesFirst).ask("River?")
    assert (usual.sources[1].title, own.sources[1].title) == ("Pellmouth", "Harrow Light")
