"""Reads events of formats 1 and 2, stored or exported, in which some fields had other names."""

from typing import Any

_IN_ANY_EVENT = {"heard": "messages_seen", "spend": "usage", "stretches": "spans"}
_WITH_PASSAGES = {"findings": "passages", "noted": "findings"}


def upgraded(event: Any) -> Any:
    """Return the event's JSON with today's names."""
    if not isinstance(event, dict):
        return event
    event = _renamed(event, _IN_ANY_EVENT)
    kind = event.get("type")
    if kind in ("tool_finished", "conversation_recalled") and "passages" not in event:
        event = _renamed(event, _WITH_PASSAGES)
    if kind == "tool_finished" and (first := event.pop("attachment", None)):
        event["attachments"] = [first, *event.pop("more_attachments", [])]
    if kind == "turn_taken" and isinstance(event.get("reply"), dict):
        event["reply"] = _renamed(event["reply"], _IN_ANY_EVENT)
    return event


def _renamed(fields: dict[str, Any], names: dict[str, str]) -> dict[str, Any]:
    return {names.get(name, name): value for name, value in fields.items()}
