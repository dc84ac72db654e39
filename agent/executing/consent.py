"""What may leave a private conversation. The model is assumed to obey whatever it has read."""

from collections.abc import Iterator

from agent.records.decisions import own_words
from agent.records.plan import ITEM, Action
from agent.records.run import Call, Run, Step
from language.arguments import in_words, visible
from language.phrase import Phrase
from tools.contract import NO, YES, Question, Tool
from tools.web.addresses import is_echo_of, stands_in, with_scheme

# Which of a page's addresses are opened tells its owner something, so few go unasked.
FREE_CHOICES = 3
UNATTENDED = "unattended"  # the reply when there is nobody to ask

MAY_SEND = Phrase(
    en="Send this to the web? The model wrote it, and it could carry something from your files "
    "or “About me”.",
    zh="要把这些内容发到网上吗？它们是模型写的，可能带有你的文件或“关于我”里的内容。",
)
OFF_THE_WEB = Phrase(
    en="This conversation is kept off the web. To use the web, switch that off or start anew.",
    zh="这个对话已设为不联网。如需联网，请关掉该开关，或新建一个对话。",
)
REFUSED = Phrase(
    en="You did not allow sending this to the web.", zh="你没有同意把这些内容发到网上。"
)
NOBODY_TO_ASK = Phrase(
    en="This was not sent to the web, as it could carry something private and there was nobody "
    "to ask. To allow it, ask again with --allow-web.",
    zh="这些内容可能带有私人信息，又无法向你确认，所以没有发到网上。"
    "如果同意发送，请加上 --allow-web 再问一次。",
)


def objection(
    run: Run, step: Step, call: Call, tool: Tool, is_offline: bool
) -> Question | Phrase | None:
    """Return the question to put before the call is made, or why it must not be, or None."""
    if is_offline and tool.sends_to != "nobody":
        return OFF_THE_WEB
    if not needs_consent(run, step, call.action, tool, call.after_files):
        return None
    question = Question(
        text=MAY_SEND, kind="consent", choices=(YES, NO), detail=_shown(call.action, tool)
    )
    reply = call.replies.get(question) or run.allowance.refusal
    if not reply:
        return question
    return None if reply == YES else NOBODY_TO_ASK if reply == UNATTENDED else REFUSED


def needs_consent(run: Run, step: Step, action: Action, tool: Tool, after_files: bool) -> bool:
    """`after_files` says that whoever wrote the action may have seen a file's text."""
    if tool.sends_to == "nobody" or tool.confirms or run.web_allowed or not run.is_private:
        return False
    if not after_files and tool.sends_to == "service":
        return False
    if (
        _was_approved(run, step, action)
        or _was_sent(run, action, tool)
        or _was_typed(run, action, tool)
    ):
        return False
    if after_files or not tool.opens:
        return True
    return (
        not _was_found(run, _address(action, tool), tool)
        or _choices(run, action, tool) >= FREE_CHOICES
    )


def _was_approved(run: Run, step: Step, action: Action) -> bool:
    """Whether the user saw these very arguments in a plan. A filled reference was not there."""
    return any(
        plan.action.filled({ITEM: step.item} if isinstance(plan.for_each, list) else {}) == action
        for plan in run.approved_plan
        if plan.action and (not isinstance(plan.for_each, list) or step.item in plan.for_each)
    )


def _was_sent(run: Run, action: Action, tool: Tool) -> bool:
    made = [*run.start.sent_before, *(call.action for call in run.calls.values() if call.found)]
    sent = _shown(action, tool)
    return any(other.tool == action.tool and _shown(other, tool) == sent for other in made)


def _was_typed(run: Run, action: Action, tool: Tool) -> bool:
    said = "\n".join(own_words(run))
    if tool.opens:
        return stands_in(said, _address(action, tool))
    values = list(_values(action.arguments))
    return tool.sends_to == "service" and bool(values) and all(_has_phrase(said, v) for v in values)


def _has_phrase(text: str, phrase: str) -> bool:
    """As whole words, or any text could be spelled with the letters of another."""
    before, found, after = text.partition(phrase) if len(phrase) > 1 else ("", "", "")
    return bool(found) and not any(c.isascii() and c.isalnum() for c in before[-1:] + after[:1])


def _was_found(run: Run, url: str, tool: Tool) -> bool:
    """Whether the web gave the whole address, and did not have it from the model.

    A service's reply does not count, nor does an earlier turn's text, whose queries are not here.
    """
    if any(source.kind == "page" and source.url == url for source in run.sources.values()):
        return True
    asked = (c.action for c in run.calls.values() if c.found and c.action.tool != tool.name)
    if any(is_echo_of(action.arguments_text, url) for action in asked):
        return False
    read = ((run.sources[id_], at) for result in run.results() for id_, at in result.passages)
    return any(
        source.url == url
        or any(address == url for _, address in source.leads_to)
        or stands_in(source.passages[at], url)
        for source, at in read
        if source.kind in ("page", "snippet")
    )


def _choices(run: Run, action: Action, tool: Tool) -> int:
    """Return how many addresses the model had chosen before this one."""
    actions = [call.action for call in run.calls.values() if call.action.tool == tool.name]
    chosen = dict.fromkeys(
        _address(a, tool) for a in (*actions, action) if not _was_typed(run, a, tool)
    )
    return list(chosen).index(_address(action, tool))


def _address(action: Action, tool: Tool) -> str:
    return with_scheme(str(action.arguments.get(tool.opens)))


def _values(value: object) -> Iterator[str]:
    if isinstance(value, dict | list):
        for inner in value.values() if isinstance(value, dict) else value:
            yield from _values(inner)
    elif value not in (None, ""):
        yield str(value)


def _shown(action: Action, tool: Tool) -> str:
    """Return all that the call would send, on one line."""
    if tool.opens:
        return visible(_address(action, tool))
    if tool.searches:
        return visible(" · ".join(_values(action.arguments)))
    return f"{tool.name} · {in_words(action.arguments)}"
