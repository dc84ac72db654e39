"""An open step: think, act, observe, until the model is done or a limit is reached."""

from dataclasses import dataclass
from functools import partial

from agent.context.concurrency import all_of
from agent.context.journal import Journal
from agent.context.model import RunModel
from agent.context.toolset import Toolset
from agent.executing.calls import ToolCaller
from agent.executing.steps import conclude
from agent.executing.transcript import loop_request
from agent.records import events as e
from agent.records.failures import REPEATED
from agent.records.plan import Action
from agent.records.reply import Reply, ToolCall
from agent.records.run import Step
from language.phrase import Phrase

TURNS_SPENT = Phrase(
    en="The step “{title}” used all of its {limit} turns.",
    zh="“{title}”这一步用完了 {limit} 轮的上限。",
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


async def run_loop(
    journal: Journal,
    model: RunModel,
    toolset: Toolset,
    caller: ToolCaller,
    policy: LoopPolicy,
    step: Step,
) -> None:
    """Take turns until the step is settled or waits for the user."""
    run = journal.run
    while True:
        if step.turns:
            await _act(caller, step)
            if step.waits_for_user:
                return None
            last = step.turns[-1]
            if not all(call.result for call in last.calls):
                continue  # a reply came while its sibling calls were still running
            if not last.calls and (not policy.writes_answer or last.heard == len(run.messages)):
                return conclude(journal, step, last.reply.text.strip())
        if not policy.writes_answer and len(step.turns) >= policy.max_turns:
            limit = TURNS_SPENT.fill(title=step.title, limit=policy.max_turns)
            return conclude(journal, step, limit=limit)
        heard = len(run.messages)
        build = partial(loop_request, run, toolset, step, policy.template, policy.max_turns)
        reply = await model.complete("executor", build, step.id, streamed=policy.writes_answer)
        if reply.calls:
            journal.draft("")
            if (room := policy.max_actions - len(run.calls)) <= 0:
                return conclude(journal, step, limit=ACTIONS_SPENT.fill(limit=policy.max_actions))
            if not (calls := _worth_making(step, reply)[:room]):
                return conclude(journal, step, limit=REPEATED)
            reply = reply.model_copy(update={"calls": calls})
        journal.record(e.TurnTaken(step_id=step.id, reply=reply, heard=heard))


async def _act(caller: ToolCaller, step: Step) -> None:
    turn = step.turns[-1]
    for call in turn.reply.calls[len(turn.calls) :]:
        caller.begin(step, _action(call))
    await all_of(*(caller.finish(step, call) for call in turn.calls))


def _worth_making(step: Step, reply: Reply) -> list[ToolCall]:
    """Return the calls not yet made twice. A second try is fair; a third is a loop."""
    calls: list[ToolCall] = []
    for call in reply.calls:
        action = _action(call)
        tries = sum(action.same_as(made.action) for made in step.calls)
        if tries < 2 and not any(action.same_as(_action(other)) for other in calls):
            calls.append(call)
    return calls


def _action(call: ToolCall) -> Action:
    return Action(tool=call.name, arguments=call.arguments)
