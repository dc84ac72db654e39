"""Has a model go on where its reply ran out of room, in a text or in a call's long argument."""

from collections.abc import Callable
from dataclasses import replace

from agent.context.model import LimitExceeded, RequestBuilder, RunModel
from agent.models.contract import Message, ModelError, Request, UserText
from agent.records.events import Role
from agent.records.reply import Reply
from language.tokens import tokens

ANCHOR = 40  # characters that a continuation is asked to begin with
LEAST_OVERLAP = 12  # characters; fewer may be alike by chance
GO_ON = (
    "Your {what} was cut off there. Write the rest of it as plain text, with no remark. Begin by "
    "repeating exactly these last characters, and go on from them:\n{anchor}"
)

OnText = Callable[[str], None]


async def complete_whole(
    model: RunModel,
    role: Role,
    build: RequestBuilder,
    most_tokens: int,
    step_id: str | None = None,
    on_text: OnText | None = None,
    on_argument: OnText | None = None,
) -> Reply:
    """Make a call, and further ones until its reply is whole or has `most_tokens`.

    What could not be finished comes back still marked as cut. The first call's faults are raised.
    """
    reply = await model.complete(role, build, step_id, on_text, on_argument)

    def in_words(budget: int) -> Request:
        return replace(build(budget), tools=())

    async def finished(text: str, what: str, show: OnText | None) -> tuple[str, bool]:
        is_cut, context = True, model.profile(role).context_tokens
        while is_cut and tokens(text) < most_tokens:
            seen = Reply(text=text[-context // 3 :] if context else text)
            then: list[Message] = [seen, UserText(GO_ON.format(what=what, anchor=_anchor(text)))]
            showing = _showing(text, show) if show else None
            try:
                more = await model.complete(role, in_words, step_id, showing, then=then)
            except (ModelError, LimitExceeded):  # it is on record, and the text so far is kept
                break
            longer = joined(text, more.text.join(more.margins))
            if more.cut and len(longer.strip()) <= len(text.strip()):
                break
            text, is_cut = longer, more.cut
        return text, is_cut

    if not reply.cut:
        return reply
    if not reply.calls and reply.has_words:
        text, is_cut = await finished(reply.text + reply.margins[1], "reply", on_text)
        return reply.model_copy(update={"text": text.strip(), "cut": is_cut})
    if not (reply.calls and (begun := reply.calls[-1].begun)):
        return reply
    call, name = reply.calls[-1], [*begun][-1]
    text, is_cut = await finished(
        str(begun[name]), f'text for "{name}" of {call.name}', on_argument
    )
    whole = call.model_copy(update={"arguments": begun | {name: text}, "is_cut": False})
    return (
        reply
        if is_cut
        else reply.model_copy(update={"calls": [*reply.calls[:-1], whole], "cut": False})
    )


def joined(text: str, more: str) -> str:
    """Return the text with its continuation, without whatever that repeats of its end."""
    end, start, anchor = text.rstrip(), more.lstrip(), _anchor(text)
    if anchor and start.startswith(anchor):
        return end + start.removeprefix(anchor)
    at = end.find(opening := start[:LEAST_OVERLAP]) if len(start) >= LEAST_OVERLAP else -1
    while at >= 0:
        if start.startswith(end[at:]):
            return end[:at] + start
        at = end.find(opening, at + 1)
    return text + more


def _anchor(text: str) -> str:
    tail = text.rstrip()[-ANCHOR:]
    return (tail.partition(" ")[2] if " " in tail[: ANCHOR // 2] else tail).lstrip()


def _showing(text: str, show: OnText) -> OnText:
    return lambda more: show(text if _anchor(text).startswith(more.strip()) else joined(text, more))
