"""How many tokens of evidence a prompt may hold, and how they are shared out."""

import json
from collections.abc import Iterator, Sequence

from agent.models.contract import PICTURE_TOKENS, Message, Request
from agent.models.profile import ModelProfile
from agent.records.reply import Reply
from language.tokens import tokens

MESSAGE_OVERHEAD = 30
FRAME_TOKENS = 1400  # instructions and tools; beyond this they eat into the evidence


def message_tokens(message: Message) -> int:
    if not isinstance(message, Reply):
        return MESSAGE_OVERHEAD + tokens(message.text)
    sent_back = message.model_dump_json(include={"text", "calls", "echo"})
    return MESSAGE_OVERHEAD * (1 + len(message.calls)) + tokens(sent_back)


def request_tokens(request: Request) -> int:
    shapes = [request.schema, *([t.name, t.description, t.parameters] for t in request.tools)]
    fixed = tokens(request.system) + tokens(json.dumps(shapes, ensure_ascii=False))
    return (
        fixed + PICTURE_TOKENS * len(request.pictures) + sum(map(message_tokens, request.messages))
    )


def evidence_budget(bare: Request, profile: ModelProfile, on_top: int = 0) -> int:
    """Return how many tokens of evidence fit into a request that so far has none.

    `on_top` tokens of the request take no room from the evidence, as long as the context has it.
    """
    frame, wanted, context = request_tokens(bare), profile.evidence_tokens, profile.context_tokens
    # The question counts as evidence, so that a longer one makes no longer request.
    taken = max(sum(map(message_tokens, bare.messages)), frame - FRAME_TOKENS)
    taken -= min(taken, on_top)
    budget = max(wanted // 4, wanted - taken)
    if context:
        budget = min(budget, context - frame - min(bare.max_tokens, context // 4))
    return max(0, budget)


def reply_room(request: Request, profile: ModelProfile) -> int:
    """Return the reply's limit. Some servers refuse one that would not fit beside the prompt."""
    room = min(request.max_tokens, profile.reply_tokens or request.max_tokens)
    if context := profile.context_tokens:
        return min(room, max(context // 4, context - request_tokens(request)))
    return room


class FairShares:
    """Hands out a budget, smallest need first, so what one leaves goes to the others."""

    def __init__(self, needs: Sequence[int], budget: int) -> None:
        self._order = sorted(range(len(needs)), key=needs.__getitem__)
        self._left = budget

    def __iter__(self) -> Iterator[tuple[int, int]]:
        for served, index in enumerate(self._order):
            yield index, max(0, self._left) // (len(self._order) - served)

    def spend(self, used: int) -> None:
        self._left -= used
