"""An open step: think, act, observe, until the model is done or a limit is reached."""

from collections.abc import Mapping
from dataclasses import dataclass, replace

from agent.context.concurrency import all_of
from agent.context.continuing import complete_whole
from agent.context.toolset import tools_of
from agent.executing.calls import ToolCaller
from agent.executing.finding import Finder
from agent.executing.steps import conclude
from agent.executing.transcript import loop_request
from agent.models.contract import Request
from agent.records import events as e
from agent.records.endings import without_tag
from agent.records.failures import REPEATED
from agent.records.length import longest_reply
from agent.records.plan import Action, field_names
from agent.records.reply import Reply, ToolCall
from agent.records.run import Call, Step
from language.phrase import Phrase
from tools.contract import Tool

FIND_PARAMETERS = {
    "find": {"type": "array", "items": {"type": "string"}, "description": "Values to note"},
    "item": {"type": "string", "description": "Which thing, when comparing several"},
}

TURNS_SPENT = Phrase(
    en="The step “{title}” used all of its {limit} turns.",
    zh="“{title}”这一步用完了 {limit} 轮的上限。",
)
CALL_CUT = Phrase(
    en="The call was cut off before its end, so it was not made. Make it shorter.",
    zh="这次调用没有写完就被截断了，所以没有执行。请写得短一些。",
)
ACTIONS_SPENT = Phrase(
    en="The limit of {limit} actions was reached.", zh="已达到 {limit} 次操作的上限。"
)


@dataclass(frozen=True)
class LoopPolicy:
    template: str
    max_turns: int
    max_actions: int  # tool calls in the whole run
    # The last turn is the run's answer: it is streamed, it must follow all that the user has said,
    # and the limit on model calls ends the loop in place of `max_turns`.
    writes_answer: bool = False
    calls_find: bool = False  # there is no plan to say what to find, so each call may


async def run_loop(caller: ToolCaller, policy: LoopPolicy, step: Step) -> None:
    """Take turns until the step is settled or waits for the user."""
    context, finder = caller.context, Finder(caller)
    journal, run, model = context.journal, context.run, context.model
    shown: set[e.PassageRef] = set()

    async def end(summary: str = "", limit: Phrase | None = None) -> None:
        await finder.find_for_step(step, summary)
        conclude(context, step, summary, limit)

    def build(budget: int) -> Request:
        offered = tools_of(context.toolset.needed_by(run))
        tools = [_with_find(tool) if policy.calls_find else tool for tool in offered]
        return loop_request(
            model, run, tools, step, policy.template, policy.max_turns, budget, shown
        )

    while True:
        if step.turns:
            await _act(caller, finder, step, policy.calls_find)
            if step.waits_for_user:
                return None
            last = step.turns[-1]
            if not all(call.result for call in last.calls):
                continue  # a reply came while its sibling calls were still running
            if not last.calls and (
                not policy.writes_answer or last.messages_seen == len(run.messages)
            ):
                return await end(last.reply.text.strip())
        if not policy.writes_answer and len(step.turns) >= policy.max_turns:
            limit = TURNS_SPENT.fill(title=step.title, limit=policy.max_turns)
            return await end(limit=limit)
        messages_seen = len(run.messages)
        on_text = (lambda text: journal.draft(without_tag(text))) if policy.writes_answer else None
        most = longest_reply(run, model.profile().is_small)
        reply = await complete_whole(
            model, "executor", build, most, step.id, on_text, journal.draft
        )
        if reply.calls:
            journal.draft("")
            if messages_seen != len(
                run.messages
            ):  # the user has spoken since, and may rule these out
                continue
            if (room := policy.max_actions - len(run.calls)) <= 0:
                return await end(limit=ACTIONS_SPENT.fill(limit=policy.max_actions))
            if not (calls := _worth_making(step, reply, context.toolset.tools)[:room]):
                return await end(limit=REPEATED)
            reply = reply.model_copy(update={"calls": calls})
        journal.record(
            e.TurnTaken(
                step_id=step.id, reply=reply, messages_seen=messages_seen, shown=sorted(shown)
            )
        )


async def _act(caller: ToolCaller, finder: Finder, step: Step, calls_find: bool) -> None:
    turn, tools = step.turns[-1], caller.context.toolset.tools
    for asked in turn.reply.calls[len(turn.calls) :]:
        given = asked.arguments if calls_find and _reads(asked, tools) else {}
        item = " ".join(str(given.get("item") or "").split())[:100]
        caller.begin(step, _action(asked, tools), find=field_names(given.get("find")), item=item)
        if asked.is_cut:
            failed = e.ToolFailed(call_id=step.calls[-1].id, reason=CALL_CUT, misused=True)
            caller.context.journal.record(failed)

    async def finish(call: Call) -> None:
        await caller.finish(step, call)
        await finder.find_for_call(step, call)

    await all_of(*(finish(call) for taken in step.turns for call in taken.calls))


def _with_find(tool: Tool) -> Tool:
    if not tool.reads:
        return tool
    properties = tool.parameters["properties"] | FIND_PARAMETERS
    return replace(tool, parameters=tool.parameters | {"properties": properties})


def _worth_making(step: Step, reply: Reply, tools: Mapping[str, Tool]) -> list[ToolCall]:
    """Return the calls not yet made twice. A second try is fair; a third is a loop."""
    calls: list[ToolCall] = []
    for call in reply.calls:
        action = _action(call, tools)
        tries = sum(action.same_as(made.action) for made in step.calls)
        if tries < 2 and not any(action.same_as(_action(other, tools)) for other in calls):
            calls.append(call)
    return calls


def _reads(call: ToolCall, tools: Mapping[str, Tool]) -> bool:
    return call.name in tools and tools[call.name].reads


def _action(call: ToolCall, tools: Mapping[str, Tool]) -> Action:
    ours = FIND_PARAMETERS if _reads(call, tools) else {}
    return Action(
        tool=call.name, arguments={k: v for k, v in call.arguments.items() if k not in ours}
    )
