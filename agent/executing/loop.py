"""An open step: think, act, observe, until the model is done or a limit is reached."""

from collections.abc import Mapping
from dataclasses import replace

from agent.context.concurrency import all_of
from agent.context.continuing import complete_whole
from agent.context.toolset import tools_of
from agent.executing.calls import ToolCaller
from agent.executing.finding import find_for_call, find_for_step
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


async def run_loop(caller: ToolCaller, step: Step) -> None:
    """Take turns until the step is settled or waits for the user.

    Without a plan the step is the whole goal. Its last turn is then the run's answer, which is
    streamed and must follow all that the user has said, and each call may say what to find.
    """
    context, limits = caller.context, caller.context.limits
    journal, run, model = context.journal, context.run, context.model
    most_turns, most_actions = limits.max_model_calls, limits.max_run_steps
    if run.has_plan:
        most_turns = limits.max_turns
        most_actions = (limits.max_run_steps + run.item_count) * most_turns
    shown: set[e.PassageRef] = set()

    async def end(summary: str = "", limit: Phrase | None = None) -> None:
        await find_for_step(caller, step, summary)
        conclude(context, step, summary, limit)

    def build(budget: int) -> Request:
        offered = tools_of(context.toolset.needed_by(run))
        tools = offered if run.has_plan else list(map(_with_find, offered))
        return loop_request(context, step, tools, most_turns, budget, shown)

    while True:
        if step.turns:
            await _act(caller, step)
            if step.waits_for_user:
                return None
            last = step.turns[-1]
            if not all(call.result for call in last.calls):
                continue  # a reply came while its sibling calls were still running
            if not last.calls and (run.has_plan or last.messages_seen == len(run.messages)):
                return await end(last.reply.text.strip())
        if run.has_plan and len(step.turns) >= most_turns:
            return await end(limit=TURNS_SPENT.fill(title=step.title, limit=most_turns))
        seen, most = len(run.messages), longest_reply(run, model.profile().is_small)
        on_text = None if run.has_plan else lambda text: journal.draft(without_tag(text))
        reply = await complete_whole(
            model, "executor", build, most, step.id, on_text, journal.draft
        )
        if reply.calls:
            journal.draft("")
            if seen != len(run.messages):  # the user has spoken since, and may rule these out
                continue
            if (room := most_actions - len(run.calls)) <= 0:
                return await end(limit=ACTIONS_SPENT.fill(limit=most_actions))
            if not (calls := _worth_making(step, reply, context.toolset.tools)[:room]):
                return await end(limit=REPEATED)
            reply = reply.model_copy(update={"calls": calls})
        journal.record(
            e.TurnTaken(step_id=step.id, reply=reply, messages_seen=seen, shown=sorted(shown))
        )


async def _act(caller: ToolCaller, step: Step) -> None:
    """Make the calls of the last turn, and any earlier ones that are to be tried again."""
    context, turn, tools = caller.context, step.turns[-1], caller.context.toolset.tools
    for asked in turn.reply.calls[len(turn.calls) :]:
        given = asked.arguments if _reads(asked, tools) and not context.run.has_plan else {}
        item = " ".join(str(given.get("item") or "").split())[:100]
        caller.begin(step, _action(asked, tools), find=field_names(given.get("find")), item=item)
        if asked.is_cut:
            failed = e.ToolFailed(call_id=step.calls[-1].id, reason=CALL_CUT, misused=True)
            context.journal.record(failed)

    async def finish(call: Call) -> None:
        await caller.finish(step, call)
        await find_for_call(context, step, call)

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
