"""Checks a text that the user pasted: reads its sources or searches for each claim, then judges."""

import asyncio
from dataclasses import replace
from functools import partial

from agent.answering.coverage import CoverageCounter
from agent.answering.gaps import gaps_of
from agent.context.concurrency import first_of
from agent.context.run_context import RunContext
from agent.executing.scheduler import execute_steps, is_idle
from agent.executing.steps import run_action
from agent.modes.contract import ModeSpec, RunParts
from agent.modes.judging import Remarks, judge_profile, show_and_judge
from agent.records import events as e
from agent.records.plan import Action, PlanStep
from agent.records.run import Run, Step
from agent.settings.limits import Limits
from agent.verifying.check import Check
from agent.verifying.evidence import evidence_of
from agent.verifying.statements import Statement, pasted_statements
from agent.verifying.tidy import plain_lines
from language.names import names_in
from language.phrase import Phrase
from language.tokens import clip

MOST_CLAIMS = 200
STEPS_AT_ONCE = 8  # more would only run into the search service's rate limit

READ_SOURCES = Phrase(en="Read the sources that you gave.", zh="阅读你提供的来源。")
SEARCH_CLAIMS = Phrase(en="Search for each claim.", zh="逐句搜索。")
READ = Phrase(en="Read {what}", zh="阅读 {what}")
LOOK_UP = Phrase(en="Look up: {what}", zh="查证：{what}")
TOO_MANY = Phrase(
    en="Only the first {limit} of {count} claims were looked up. Check the rest as another text.",
    zh="共 {count} 句，只查证了前 {limit} 句。其余部分请另外提交核对。",
)
TOO_MANY_LINKS = Phrase(
    en="Only the first {limit} of {count} links were read. Check the rest as another text.",
    zh="共 {count} 个链接，只读了前 {limit} 个。其余部分请另外提交核对。",
)


def most_claims(limits: Limits) -> int:
    """Return how many sentences of one text are searched for."""
    return limits.max_run_steps if "max_run_steps" in limits.model_fields_set else MOST_CLAIMS


async def _gather(parts: RunParts) -> None:
    context, journal = parts.context, parts.context.journal
    if not journal.run.has_plan:
        journal.record(*_plan(context))

    turns = asyncio.Semaphore(STEPS_AT_ONCE)

    async def run_step(step: Step) -> None:
        assert step.plan.action
        async with turns:
            await run_action(parts.caller, step, step.plan.action)

    await first_of(execute_steps(context, run_step), journal.until(lambda: is_idle(journal.run)))


def _plan(context: RunContext) -> list[e.Event]:
    run, limit, language = context.run, most_claims(context.limits), context.run.language
    claims = [statement for statement in _statements(run) if statement.asserts]
    readers = [tool for tool in context.toolset.tools.values() if tool.reads]
    search = next(tool for tool in readers if tool.searches)
    pages = next(tool for tool in readers if tool.opens)
    files = next(tool for tool in readers if tool.sends_to == "nobody")
    tasks = [(READ, files.name, "path", name) for name in run.start.uploads]
    tasks += [(READ, pages.name, pages.opens, url) for url in dict.fromkeys(run.start.urls)]
    queries = [] if tasks else list(dict.fromkeys(map(_query, claims)))
    reason = READ_SOURCES if tasks else SEARCH_CLAIMS
    links = dict.fromkeys(url for c in claims for url in c.links if url not in run.start.urls)
    tasks += [(READ, pages.name, pages.opens, url) for url in list(links)[:limit]]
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
    if len(links) > limit:
        events.append(e.LimitReached(reason=TOO_MANY_LINKS.fill(limit=limit, count=len(links))))
    return events


def _statements(run: Run) -> list[Statement]:
    return pasted_statements(plain_lines(run.goal))


def _query(statement: Statement) -> str:
    """A sentence that names nothing may be about what stands before it."""
    context = "" if names_in(statement.text) else clip(statement.context, 20)
    return f"{context} {statement.text}".strip()


async def _finish(parts: RunParts, deadline: float) -> None:
    context, run = parts.context, parts.context.run
    read = {  # the sources that each address, file and query led to
        value: [id_ for id_, _ in call.passages]
        for call in run.calls.values()
        if call.found
        for value in map(str, call.action.arguments.values())
    }
    evidence, pasted = evidence_of(run, (), context.ranker), []
    for statement in _statements(run):
        ids = (id_ for url in statement.links for id_ in read.get(url, ()))
        cited = tuple(dict.fromkeys(id_ for id_ in ids if id_ in evidence.sources))
        pasted.append(replace(statement, cited=cited))
    has_own_sources = any(name in read for name in (*run.start.uploads, *run.start.urls))

    def was_read_for(statement: Statement) -> bool:
        """Any other claim is unchecked; it is not missing from its sources."""
        return has_own_sources or bool(statement.cited) or _query(statement) in read

    text = plain_lines(run.goal)
    build = partial(Check, text, evidence, judge_profile(parts), was_read_for, pasted=pasted)
    counts = CoverageCounter(run, None)  # code looks through every passage
    notes = [*run.notes, *(r.caveat for r in run.results() if r.caveat)]
    remarks = Remarks(gaps_of(run, context.toolset.tools) + counts.gaps(), notes, counts.coverage())
    await show_and_judge(parts, await asyncio.to_thread(build), lambda _: remarks, deadline)


CHECK = ModeSpec(_gather, _finish, plans=False, revises=False, keeps_whole_sources=True)
