"""A tool loop's request, rebuilt each turn so that it stays under the budget."""

from collections.abc import Sequence

from agent.evidence.blocks import Block, call_block, conversation_blocks, step_block
from agent.evidence.briefing import brief
from agent.evidence.budget import MESSAGE_OVERHEAD, message_tokens
from agent.models.contract import Message, Reply, Request, ToolResult, UserText
from agent.run import WHOLE_GOAL, Call, Step, Turn
from agent.work import Work
from tools.text.tokens import clip

REPLY_TOKENS = 3000  # room for a file or an itinerary in a call's arguments
ARGUMENT_TOKENS = 600


def loop_request(work: Work, step: Step, last_turn: bool, budget: int) -> Request:
    """Recent turns are replayed as they were; older ones shrink into the evidence."""
    run = work.run
    recent = _recent_turns(step.turns, budget // 3)
    older = step.turns[: len(step.turns) - len(recent)]
    background = [
        *conversation_blocks(run),
        *map(step_block, run.ancestors(step)),
        *(_earlier_call(call) for turn in older for call in turn.calls),
    ]
    results = [call_block(call) for turn in recent for call in turn.calls]
    # The newest turn is part of even an empty request, so it is paid for already.
    texts = brief(run, [*background, *results], budget - sum(map(_cost, recent[:-1])))
    observed = iter(texts[len(background) :])
    heard = recent[0].heard if recent else len(run.messages)
    system, user = work.prompt(
        "react" if step.id == WHOLE_GOAL else "step",
        evidence="\n\n".join(filter(None, texts[: len(background)])),
        messages=run.messages[:heard],
        step=step,
        turns=work.limits.max_turns,
    )
    messages: list[Message] = [UserText(user)]
    for turn in recent:
        messages += [*_added(run.messages[heard : turn.heard]), _replayed(turn.reply)]
        messages += [ToolResult(call.id, next(observed) or "Done.") for call in turn.reply.calls]
        heard = turn.heard
    messages += _added(run.messages[heard:])
    if last_turn and recent:
        messages.append(UserText("This is your last turn. Finish now with what you have."))
    return Request(system, messages, work.kit.offered, max_tokens=REPLY_TOKENS)


def _recent_turns(turns: Sequence[Turn], budget: int) -> list[Turn]:
    recent = list(turns[-1:])
    for turn in reversed(turns[:-1]):
        if (budget := budget - _cost(turn)) < 0:
            break
        recent.insert(0, turn)
    return recent


def _cost(turn: Turn) -> int:
    return message_tokens(_replayed(turn.reply)) + MESSAGE_OVERHEAD * len(turn.calls)


def _replayed(reply: Reply) -> Reply:
    """Without the bulk of a long thought or a written file."""
    calls = [
        call.model_copy(update={"arguments": {k: _short(v) for k, v in call.arguments.items()}})
        for call in reply.calls
    ]
    return reply.model_copy(update={"text": clip(reply.text, ARGUMENT_TOKENS), "calls": calls})


def _short(value: object) -> object:
    return clip(value, ARGUMENT_TOKENS) if isinstance(value, str) else value


def _earlier_call(call: Call) -> Block:
    return call_block(
        call, f"You called {call.action.tool} {clip(call.action.arguments_text, 50)}\n"
    )


def _added(messages: Sequence[str]) -> list[UserText]:
    return [UserText(f"The user adds: {message}") for message in messages]
