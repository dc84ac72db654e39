"""Checks a text that the user pasted: reads its sources or searches for each claim, then judges."""

import asyncio
from functools import partial

from agent.answering.coverage import CoverageCounter
from agent.answering.gaps import gaps_of
from agent.context.concurrency import first_of
from agent.context.run_context import RunContext
from agent.executing.scheduler import execute_steps, is_idle
from agent.executing.steps import run_action
from agent.modes.contract import ModeSpec, RunParts
from agent.modes.judging import Remarks, show_and_judge
from agent.records import events as e
from agent.records.plan import Action, PlanStep
from agent.records.run import Run, Step
from agent.verifying.check import Check
from agent.verifying.run_evidence import evidence_of
from agent.verifying.statements import pasted_statements
from agent.verifying.tidy import plain_lines
from language.phrase import Phrase
from language.tokens import clip

READ_SOURCES = Phrase(en="Read the sources that you gave.", zh="阅读你提供的来源。")
SEARCH_CLAIMS = Phrase(en="Search for each claim.", zh="逐句搜索。")
READ = Phrase(en="Read {what}", zh="阅读 {what}")
LOOK_UP = Phrase(en="Look up: {what}", zh="查证：{what}")
TOO_MANY = Phrase(
    en="Only the first {limit} of {count} claims were looked up. Check the rest as another text.",
    zh="共 {count} 句，只查证了前 {limit} 句。其余部分请另外提交核对。",
)


async def _gather(parts: RunParts) -> None:
    context, journal = parts.context, parts.context.journal
    if not journal.run.has_plan:
        journal.record(*_plan(context))

    async def run_step(step: Step) -> None:
        assert step.plan.action
        await run_action(parts.caller, step, step.plan.action)

    await first_of(execute_steps(context, run_step), journal.until(lambda: is_idle(journal.run)))


def _plan(context: RunContext) -> list[e.Event]:
    run, limit, language = context.run, context.limits.max_run_steps, context.run.language
    readers = [tool for tool in context.toolset.tools.values() if tool.reads]
    search = next(tool for tool in readers if tool.searches)
    pages = next(tool for tool in readers if tool.opens)
    files = next(tool for tool in readers if tool.sends_to == "nobody")
    tasks = [(READ, files.name, "path", name) for name in run.start.uploads]
    tasks += [(READ, pages.name, pages.opens, url) for url in dict.fromkeys(run.start.urls)]
    queries = [] if tasks else list(dict.fromkeys(_queries(run).values()))
    reason = READ_SOURCES if tasks else SEARCH_CLAIMS
    tasks += [(LOOK_UP, search.name, "query", query) for query in queries[:limit]]
    steps = [
        PlanStep(
            id=f"s{number}",
            title=title.fill(what=clip(value, 40)).say(language),
            action=Action(tool=tool, arguments={name: value}),
        )
        for number, (title, tool, name, value) in enumerate(tasks, 1)
    ]
    events: list[e.Event] = [e.PlanMade(by="user", reason=reason.say(language), steps=steps)]
    if len(queries) > limit:
        events.append(e.LimitReached(reason=TOO_MANY.fill(limit=limit, count=len(queries))))
    return events


def _queries(run: Run) -> dict[str, str]:
    """Return the search for each statement of the text."""
    stated = (s for s in pasted_statements(plain_lines(run.goal)) if s.asserts)
    return {s.text: f"{clip(s.context, 20)} {s.text}".strip() for s in stated}


async def _finish(parts: RunParts, deadline: float) -> None:
    context, run = parts.context, parts.context.run
    done = [step.action for step in run.steps.values() if step.status == "done" and step.action]
    searched = {action.arguments.get("query") for action in done}
    # A claim that nothing was read for is unchecked; it is not missing from its sources.
    only = {text for text, query in _queries(run).items() if query in searched}
    has_own_sources = bool(done and (run.start.uploads or run.start.urls))
    evidence = evidence_of(run, (), context.ranker)
    build = partial(Check, plain_lines(run.goal), evidence, True, None if has_own_sources else only)
    counts = CoverageCounter(run, None)  # code looks through every passage
    notes = [*run.notes, *(r.caveat for r in run.results() if r.caveat)]
    remarks = Remarks(gaps_of(run, context.toolset.tools) + counts.gaps(), notes, counts.coverage())
    await show_and_judge(parts, await asyncio.to_thread(build), lambda _: remarks, deadline)


CHECK = ModeSpec(_gather, _finish, plans=False, revises=False, keeps_whole_sources=True)
