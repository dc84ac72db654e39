"""Chooses a plainer form of a request that was refused. Only a reply to it proves the choice."""

from collections.abc import Iterator

from agent.models.error_messages import MINUTE_LIMIT, OVERFLOW, lasting_reason
from agent.models.provider_error import ProviderError
from agent.models.providers import Quirk

_UNSUPPORTED = (
    r"(not|n't|no endpoints found that) (\w+ )?support|unsupported|not (allowed|permitted|enabled)"
    r"|unrecogni[sz]ed|unknown (parameter|field|argument)|requires --|不支持"
)
_THIS_SCHEMA_ONLY = r"invalid (json.)?schema|conversion|grammar|validate_failed"
_REPLY_LIMIT = r"max.?(completion.|output.|new.)?tokens|in the (completion|output)"
_BAD_REQUEST = (400, 415, 422)
_ODD_REFUSALS = (404, 500, 501)  # OpenRouter's and llama.cpp's, which need plainer words to count


def named_quirks(fault: ProviderError) -> Iterator[Quirk]:
    """Yield the quirks that the refusal points to, the likeliest first."""
    reason, unsupported = lasting_reason(fault), fault.mentions(_UNSUPPORTED)
    if fault.status not in (*_BAD_REQUEST, *_ODD_REFUSALS):
        return
    if reason in (OVERFLOW, MINUTE_LIMIT) and fault.mentions(_REPLY_LIMIT):
        yield Quirk.SHORT_OUTPUT  # some servers count the room for the reply as part of the prompt
    if not reason and fault.mentions("image"):
        yield Quirk.NO_PICTURES
    if reason or not (unsupported or fault.status in _BAD_REQUEST):
        return
    if fault.mentions("temperature"):
        yield Quirk.NO_TEMPERATURE
    if fault.mentions("stream_options|include_usage"):
        yield Quirk.NO_STREAM_OPTIONS
    if unsupported and fault.mentions("max_completion_tokens"):
        yield Quirk.NEWER_LIMIT_NAME
    if fault.mentions(_REPLY_LIMIT):
        yield Quirk.SHORT_OUTPUT
    if (unsupported and fault.mentions(r"\bsystem\b")) or fault.mentions("developer instruction"):
        yield Quirk.NO_SYSTEM_ROLE
    is_about_format = fault.mentions(r"response.format|json.(schema|object|mode)|structured output")
    if is_about_format and not fault.mentions(_THIS_SCHEMA_ONLY):
        yield from (Quirk.NO_SCHEMA, Quirk.NO_JSON_MODE)
    lacks_tools = (
        unsupported and fault.mentions("tool|function") and fault.code != "tool_use_failed"
    )
    if lacks_tools or fault.mentions("reasoning.effort"):
        yield from (Quirk.TOOLS_NEED_REASONING_OFF, Quirk.NO_TOOLS)
    if fault.mentions(r"\bstream(ing)?\b"):
        yield Quirk.NO_STREAM


def guessed_quirks(fault: ProviderError) -> list[Quirk]:
    """Return what to try when a refusal does not say what it minds.

    Each is added to those before it, so pictures are blamed only when nothing else has helped.
    """
    if fault.status not in _BAD_REQUEST or lasting_reason(fault):
        return []
    return [Quirk.NO_SCHEMA, Quirk.NO_JSON_MODE, Quirk.NO_TOOLS, Quirk.NO_PICTURES]
