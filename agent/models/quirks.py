"""Reads a provider's refusal as a quirk: a plainer form of request, or a parameter to drop."""

from collections.abc import Mapping, Set
from typing import Any

from agent.models.error_messages import is_filtered, is_overflow, wrong_setting
from agent.models.provider_error import ProviderError
from agent.models.providers import Quirk

_UNSUPPORTED = (
    r"(not|n't|no endpoints found that) (\w+ )?support|unsupported|not (allowed|permitted|enabled)"
    r"|unrecogni[sz]ed|unknown (parameter|field|argument)|requires --|不支持"
)
_THIS_SCHEMA_ONLY = r"invalid (json.)?schema|conversion|grammar|validate_failed"
_PICTURES = r"image|vision|multi.?modal|mmproj|content\W.*must be a string|图[片像]"
_BAD_REQUEST = (400, 422)


def refuses_pictures(fault: ProviderError) -> bool:
    """Whether the refusal of a request with pictures says that the model takes none."""
    is_refusal = fault.status in (*_BAD_REQUEST, 404, 500, 501) and not is_filtered(fault)
    return is_refusal and fault.mentions(_PICTURES) and not is_overflow(fault)


def quirk_named(fault: ProviderError, body: Mapping[str, Any], known: Set[Quirk]) -> Quirk | None:
    """The new quirk that this refusal of `body` names outright."""
    unsupported = fault.mentions(_UNSUPPORTED)
    # OpenRouter refuses with a 404 and llama.cpp with a 500, which need plainer words to count.
    is_refusal = fault.status in _BAD_REQUEST or (fault.status in (404, 500, 501) and unsupported)
    if not is_refusal or wrong_setting(fault) or is_filtered(fault):
        return None
    limit = fault.mentions(r"max.?(completion.|output.|new.)?tokens|in the (completion|output)")
    short_output = limit and Quirk.THINKS in known
    if is_overflow(fault):  # some servers count the room for the reply as part of the prompt
        return Quirk.SHORT_OUTPUT if short_output and Quirk.SHORT_OUTPUT not in known else None
    tools = fault.mentions(r"tool|function|reasoning.effort") and fault.code != "tool_use_failed"
    shape = fault.mentions(r"response.format|json.(schema|object|mode)|structured output")
    renamed = unsupported and fault.mentions("max_completion_tokens")
    suspects = [
        (Quirk.NO_TEMPERATURE, "temperature" in body and fault.mentions("temperature")),
        (Quirk.NO_STREAM_OPTIONS, fault.mentions("stream_options|include_usage")),
        (Quirk.NEWER_LIMIT_NAME, renamed),
        (Quirk.SHORT_OUTPUT, short_output),
        (Quirk.NO_SYSTEM_ROLE, unsupported and fault.mentions(r"\bsystem\b")),
        (Quirk.NO_SYSTEM_ROLE, fault.mentions("developer instruction")),
        (_lower_format(body), shape and not fault.mentions(_THIS_SCHEMA_ONLY)),
        (_lower_tools(body), tools and (unsupported or fault.mentions("reasoning.effort"))),
        (Quirk.NO_STREAM, fault.mentions(r"\bstream(ing)?\b")),
    ]
    return next((q for q, named in suspects if q and named and q not in known), None)


def quirk_guessed(fault: ProviderError, body: Mapping[str, Any]) -> Quirk | None:
    """A plainer form to try, when a refusal does not say what it minds."""
    is_explained = wrong_setting(fault) or is_overflow(fault) or is_filtered(fault)
    if fault.status not in _BAD_REQUEST or is_explained:
        return None
    has_calls = any("tool_calls" in message for message in body["messages"])
    return _lower_format(body) or (Quirk.NO_TOOLS if "tools" in body or has_calls else None)


def _lower_tools(body: Mapping[str, Any]) -> Quirk | None:
    if "tools" not in body:
        return None
    is_off = body.get("reasoning_effort") == "none"
    return Quirk.NO_TOOLS if is_off else Quirk.TOOLS_NEED_REASONING_OFF


def _lower_format(body: Mapping[str, Any]) -> Quirk | None:
    if "response_format" not in body:
        return None
    has_schema = body["response_format"]["type"] == "json_schema"
    return Quirk.NO_SCHEMA if has_schema else Quirk.NO_JSON_MODE
