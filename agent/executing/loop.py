"""An open step: think, act, observe, until the model is done or a limit is reached."""

from functools import partial

from agent import events as e
from agent.answering.gaps import made_good
from agent.executing.calls import begin_call, finish_call
from agent.executing.transcript import loop_request
from agent.models.contract import Reply, ToolCall
from agent.planning.plan import Action
from agent.planning.replanner import REPEATED
from agent.racing import all_of
from agent.run import WHOLE_GOAL, Step
from agent.work import Work
from tools.phrase import Phrase

TURNS_SPENT = Phrase(
    en="The step “{title}” used all of its {limit} turns.",
    zh="“{title}”这一步用完了 {limit} 轮的上限。",
)
ACTIONS_SPENT = Phrase(
    en="The limit of {limit} actions was reached.", zh="已达到 {limit} 次操作的上限。"
)
SAID_NOTHING = Phrase(
    en="The model gave no usable reply. Try again, or choose a stronger model.",
    zh="模型没有给出可用的回复。请重试，或换一个更强的模型。",
)


async def run_loop(work: Work, step: Step) -> None:
    """Returns with the step settled, or waiting for the user."""
    whole = step.id == WHOLE_GOAL
    turns = work.limits.max_model_calls if whole else work.limits.max_turns
    while True:
        if step.turns:
            await _act(work, step)
            if step.waits_for_user:
                return None
            last = step.turns[-1]
            if not all(call.result for call in last.calls):
                continue  # a reply came while its sibling calls were still running
            if not last.calls and (not whole or last.heard == len(work.run.messages)):
                return conclude(work, step, last.reply.text.strip())
        if not whole and len(step.turns) >= turns:
            return conclude(work, step, limit=TURNS_SPENT.fill(title=step.title, limit=turns))
        heard = len(work.run.messages)
        draft = partial(loop_request, work, step, len(step.turns) + 1 >= turns)
        reply = await work.think("executor", draft, step.id, streamed=whole)
        if reply.calls:
            work.journal.draft("")
            most = work.limits.max_run_steps * (1 if whole else work.limits.max_turns)
            if (room := most - len(work.run.calls)) <= 0:
                return conclude(work, step, limit=ACTIONS_SPENT.fill(limit=most))
            if not (calls := _worth_making(step, reply)[:room]):
                return conclude(work, step, limit=REPEATED)
            reply = reply.model_copy(update={"calls": calls})
        work.record(e.TurnTaken(step_id=step.id, reply=reply, heard=heard))


def conclude(work: Work, step: Step, summary: str = "", limit: Phrase | None = None) -> None:
    """A step whose calls all failed has failed, whatever the model says that it found."""
    if limit:
        work.record(e.LimitReached(reason=limit))
    faults = [c.fault for c in step.calls if c.fault and not made_good(work.run, c)]
    rejected = [fault for fault in faults if fault.attachment]
    found = any(call.found for call in step.calls)
    if rejected or (faults and not found):
        work.record(e.StepFailed(step_id=step.id, reason=(rejected or faults)[-1].reason))
    elif found or summary:
        work.record(e.StepDone(step_id=step.id, summary=summary))
    else:
        work.record(e.StepFailed(step_id=step.id, reason=limit or SAID_NOTHING))


async def _act(work: Work, step: Step) -> None:
    turn = step.turns[-1]
    for call in turn.reply.calls[len(turn.calls) :]:
        begin_call(work, step, _action(call))
    await all_of(*(finish_call(work, step, call) for call in turn.calls))


def _worth_making(step: Step, reply: Reply) -> list[ToolCall]:
    """A second try is fair, as after a failure or a write. A third is a loop."""
    calls: list[ToolCall] = []
    for call in reply.calls:
        action = _action(call)
        tries = sum(action.same_as(made.action) for made in step.calls)
        if tries < 2 and not any(action.same_as(_action(other)) for other in calls):
            calls.append(call)
    return calls


def _action(call: ToolCall) -> Action:
    return Action(tool=call.name, arguments=call.arguments)
