"""The one decision whether there is enough. It is the writer's, who alone sees all the evidence.

It is offered the tools, and either answers or calls one. A small model seldom notices a hole in
that way, so it is first asked an easier question; and a report has a review of its own.
"""

from itertools import pairwise

from pydantic import BaseModel

from agent.answering.writer import Writer
from agent.context.model import Failure
from agent.context.run_context import RunContext
from agent.context.toolset import tools_of
from agent.evidence.groups import run_evidence
from agent.models.profile import REVIEW_TOKENS
from agent.records import events as e
from agent.records.plan import Action, PlanStep, field_names
from agent.records.reply import Reply
from agent.records.run import Run
from language.phrase import Phrase
from language.quoting import as_data
from language.terms import terms
from language.tokens import clip
from tools.contract import Observation, Tool, tool

CALLS_FOR_MORE = 2  # the replanner's or a reader's, and a second try at the answer
LONGEST_CHAIN = 3  # of a small model's look-ups
NOT_ENOUGH = Phrase(
    en="What was read does not answer all of it yet.", zh="已读的资料还不足以回答。"
)
STILL_MISSING = Phrase(
    en="The findings do not give this yet: {what}.", zh="目前还没有查到：{what}。"
)
LOOK_UP = Phrase(en="Look up {query}", zh="查找 {query}")


class Sufficiency(BaseModel):
    asks_for: str = ""
    noted: bool
    search: str = ""


@tool(en="Revising the plan", zh="修订计划")
async def revise_plan(need: str) -> Observation:
    """Have steps planned for what no other tool here does, such as saving or making something."""
    return Observation(text=need)


def may_go_on(context: RunContext) -> bool:
    """Whether there is room for further steps, and news since the writer last asked for any."""
    run = context.run
    if run.allowance.spent or run.start.refreshes or context.model.calls_left() <= CALLS_FOR_MORE:
        return False
    return not _has_asked(run) or any(step.id not in run.considered for step in run.research)


def _has_asked(run: Run) -> bool:
    return any(isinstance(event, e.MoreNeeded) for event in run.events)


def further_tools(context: RunContext) -> list[Tool]:
    offered = tools_of(context.toolset.needed_by(context.run))
    return [*(tool for tool in offered if tool.read_only), revise_plan]


def more_needed(context: RunContext, reply: Reply) -> e.MoreNeeded | None:
    """Return what the reply's calls ask for. Each becomes a step, unless one needs planning."""
    if not reply.calls:
        return None
    run, tools = context.run, context.toolset.tools
    actions = [Action(tool=call.name, arguments=call.arguments) for call in reply.calls]
    if any(call.name not in tools or call.is_cut for call in reply.calls):
        return e.MoreNeeded(reason=clip("; ".join(action.words for action in actions), 150))
    titles = (tools[action.tool].describe(action.arguments).say(run.language) for action in actions)
    steps = [PlanStep(id="", title=t, action=a) for t, a in zip(titles, actions, strict=True)]
    return e.MoreNeeded(reason=reply.text or NOT_ENOUGH.say(run.language), steps=steps)


async def review_apart(writer: Writer) -> e.MoreNeeded | None:
    """Return what is still needed, by a call that writes no answer."""
    context = writer.context
    if context.model.profile("answer").is_small:
        return await _next_search(context)
    if _has_asked(context.run):
        return None  # a reviewer always finds something more, and each look costs all the evidence
    groups, tools = run_evidence(context.run), further_tools(context)
    reply = await writer.write("review", groups, tools=tools, most_evidence=REVIEW_TOKENS)
    return more_needed(context, reply) if isinstance(reply, Reply) else None


async def _next_search(context: RunContext) -> e.MoreNeeded | None:
    """A small model's plan often stops one look-up short, and it then answers from memory."""
    run, search = context.run, context.toolset.search_tool()
    if not (
        search and _is_a_chain(run, search) and context.model.calls_left() > CALLS_FOR_MORE + 1
    ):
        return None
    lines = (
        f"- {step.title} → {step.plan.find[0]}: "
        + clip(", ".join(dict.fromkeys(finding.value for finding in step.findings)), 60)
        for step in run.planned
    )
    notes = as_data("\n".join(lines))
    reply = await context.model.ask(
        Sufficiency, "enough", role="answer", max_tokens=120, notes=notes
    )
    if isinstance(reply, Failure) or reply.noted:
        return None
    query, last = clip(" ".join(reply.search.split()), 60), run.planned[-1]
    find = field_names([reply.asks_for.replace("_", " ")])
    tried = (set(terms(call.action.words)) for call in run.calls.values())
    if not (query and find) or set(terms(query)) in tried:
        return None
    # As a reference, the value keeps other pages from the reader, and is new in "Check again".
    query = query.replace("{", "").replace(last.findings[0].value, f"{{{last.id}}}", 1)
    title = LOOK_UP.fill(query=query).say(run.language)
    action = Action(tool=search.name, arguments={"query": query})
    step = PlanStep(id="", title=title, depends_on=[last.id], action=action, find=find)
    return e.MoreNeeded(reason=STILL_MISSING.fill(what=find[0]).say(run.language), steps=[step])


def _is_a_chain(run: Run, search: Tool) -> bool:
    """Whether the model's own plan is searches in a row, which each found their one value."""
    steps = list(run.steps.values())
    return (
        0 < len(steps) < LONGEST_CHAIN
        and run.revisions[0].by == "planner"
        and not (run.messages or run.start.review or (run.recalled and run.recalled.exchanges))
        and all(s.status == "done" and s.action and s.action.tool == search.name for s in steps)
        and all(len(s.plan.find) == 1 and s.findings for s in steps)
        and all(earlier.id in later.plan.depends_on for earlier, later in pairwise(steps))
    )
