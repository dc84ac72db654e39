"""A tool loop's request, rebuilt each turn so that it stays under the budget."""

from collections.abc import Sequence

from agent.context.run_context import RunContext
from agent.evidence.groups import EvidenceGroup, call_evidence, conversation_evidence, step_evidence
from agent.evidence.packing import pack_each
from agent.evidence.prompt_budget import MESSAGE_OVERHEAD, message_tokens
from agent.models.contract import Message, Request, ToolResult, UserText
from agent.records.events import PassageRef
from agent.records.length import REPLY_TOKENS, asked_length
from agent.records.reply import Reply
from agent.records.run import Call, Run, Step, Turn
from language.tokens import clip
from tools.contract import Tool

ARGUMENT_TOKENS = 600


def loop_request(
    context: RunContext,
    step: Step,
    tools: Sequence[Tool],
    max_turns: int,
    budget: int,
    shown: set[PassageRef],
) -> Request:
    """Recent turns are replayed as they were; older ones shrink into the evidence."""
    run, recent = context.run, _recent_turns(step.turns, budget // 3)
    older = step.turns[: len(step.turns) - len(recent)]
    background = [
        *conversation_evidence(run),
        *(step_evidence(run, need, all_passages=True) for need in run.ancestors(step)),
        *(_earlier_call(run, call) for turn in older for call in turn.calls),
    ]
    results = [call_evidence(run, call) for turn in recent for call in turn.calls]
    # The newest turn is part of even an empty request, so it is paid for already.
    room = budget - sum(map(_cost, recent[:-1]))
    texts = pack_each(run, [*background, *results], room, shown)
    observed = iter(texts[len(background) :])
    messages_seen = recent[0].messages_seen if recent else len(run.messages)
    system, user = context.model.prompt(
        "executor",
        "step" if run.has_plan else "react",
        evidence="\n\n".join(filter(None, texts[: len(background)])),
        messages=run.messages[:messages_seen],
        step=step,
        turns=max_turns,
        length=(length := asked_length(run)) and length.for_prompt,
    )
    messages: list[Message] = [UserText(user)]
    for turn in recent:
        messages += [
            *_added(run.messages[messages_seen : turn.messages_seen]),
            _replayed(turn.reply),
        ]
        messages += [ToolResult(call.id, next(observed) or "Done.") for call in turn.reply.calls]
        messages_seen = turn.messages_seen
    messages += _added(run.messages[messages_seen:])
    if recent and len(step.turns) + 1 >= max_turns:
        messages.append(UserText("This is your last turn. Finish now with what you have."))
    return Request(system, messages, tools, max_tokens=REPLY_TOKENS)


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


def _earlier_call(run: Run, call: Call) -> EvidenceGroup:
    return call_evidence(
        run, call, f"You called {call.action.tool} {clip(call.action.arguments_text, 50)}\n"
    )


def _added(messages: Sequence[str]) -> list[UserText]:
    return [UserText(f"The user adds: {message}") for message in messages]
