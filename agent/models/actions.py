"""Actions as JSON text: for models that have no native tool calls, or do not use them."""

import json
import re
from collections.abc import Collection, Sequence
from pathlib import Path
from string import Template
from typing import Any

from pydantic_core import from_json

from agent.models.lenient_json import json_spans, read_json, read_span
from agent.models.shapes import TEXT, object_schema
from agent.records.plan import Action
from agent.records.reply import Reply
from tools.contract import Tool

_INSTRUCTIONS = Template(Path(__file__).with_suffix(".md").read_text(encoding="utf-8").strip())
_MARKUP = re.compile(r"```(json)?|</?tool_calls?>|\[TOOL_CALLS\]")
_MAYBE_ACTION = re.compile(r"[{<`]|\[(?!\d)")
_MOST_ACTIONS = 6  # in one turn; a small model would go on listing them


def instructions(tools: Sequence[Tool]) -> str:
    lines = (f"- {t.name}: {t.description} Arguments: {_compact(t.parameters)}" for t in tools)
    return _INSTRUCTIONS.substitute(tools="\n".join(lines))


def turn_schema(tools: Sequence[Tool]) -> dict[str, Any]:
    each = [
        object_schema({"tool": TEXT | {"enum": [t.name]}, "arguments": t.parameters}) for t in tools
    ]
    actions = {"type": "array", "items": {"anyOf": each}, "minItems": 1, "maxItems": _MOST_ACTIONS}
    turns = [
        object_schema({"thought": TEXT} | rest) for rest in ({"actions": actions}, {"answer": TEXT})
    ]
    return {"type": "object", "anyOf": turns}


def write_turn(reply: Reply) -> str:
    """An earlier turn with calls, as the model would have written it."""
    actions = [{"tool": call.name, "arguments": call.arguments} for call in reply.calls]
    return json.dumps({"thought": reply.text, "actions": actions}, ensure_ascii=False)


def read_turn(text: str, names: Collection[str]) -> tuple[str, list[Action]]:
    """The thought and the actions, or the answer and none. Other JSON is part of an answer."""
    actions: list[Action] = []
    prose, thought = text, ""
    for span in json_spans(text):
        value = read_span(span)
        turn = value if isinstance(value, dict) else {}
        tagged = "<tool_call>" in text
        found = _actions_in(value, names, tagged)
        is_whole_reply = not _MARKUP.sub("", text.replace(span, "")).strip()
        is_turn = "thought" in turn or (is_whole_reply and set(turn) <= {"answer", "actions"})
        if found:
            actions += found
            prose, thought = prose.replace(span, ""), thought or _text(turn.get("thought"))
        elif is_turn and turn and not actions:
            answer, thought = _text(turn.get("answer")), _text(turn.get("thought"))
            misplaced = _actions_in(read_json(answer), names, False) if answer[:1] in "[{" else []
            return (thought, misplaced) if misplaced else (answer or thought, [])
    return (thought or _MARKUP.sub("", prose).strip(), actions) if actions else (text, [])


def visible_so_far(text: str) -> str:
    """What may be shown of a turn that is still being written: prose, or its answer."""
    doubt = _MAYBE_ACTION.search(text)
    if not doubt:
        return text
    try:
        turn = from_json(text[text.index("{") :], allow_partial="trailing-strings")
    except (ValueError, TypeError):
        turn = {}
    answer = turn.get("answer")
    return answer if isinstance(answer, str) else text[: doubt.start()].strip()


def read_arguments(given: Any) -> dict[str, Any]:
    """Arguments come as an object, as its JSON text, or as that text quoted once more."""
    for _ in range(2):
        if isinstance(given, str):
            given = read_span(given) if given.startswith(("{", '"')) else read_json(given)
    match given:  # a small model may copy the tool's schema, with values in place of the types
        case {"properties": dict(values), "required": [str(first), *_]} if not isinstance(
            values.get(first, {}), dict
        ):
            return {name: value for name, value in values.items() if not isinstance(value, dict)}
    return given if isinstance(given, dict) else {}


def _actions_in(value: Any, names: Collection[str], meant: bool) -> list[Action]:
    """Unless it is plainly `meant` as one, an action must name a tool that is on offer."""
    if isinstance(value, list):
        return [action for item in value for action in _actions_in(item, names, meant)]
    if not isinstance(value, dict):
        return []
    meant = meant or "thought" in value
    for key in ("actions", "action", "tool_calls", "function"):
        if isinstance(value.get(key), list | dict):
            return _actions_in(value[key], names, meant)
    name = _first(value, "tool", "name", "action", "function")
    arguments = _first(value, "arguments", "parameters", "args", "action_input", "input")
    if not isinstance(name, str):
        return []
    is_bare = set(value) <= {"tool", "name", "action", "thought"}
    if arguments is None and not is_bare:
        return []
    is_action = name in names or meant or ("tool" in value and "arguments" in value)
    return [Action(tool=name, arguments=read_arguments(arguments))] if is_action else []


def _first(value: dict[str, Any], *keys: str) -> Any:
    return next((value[key] for key in keys if value.get(key) is not None), None)


def _text(value: Any) -> str:
    if value is None:
        return ""
    return value.strip() if isinstance(value, str) else json.dumps(value, ensure_ascii=False)


def _compact(schema: dict[str, Any]) -> str:
    wanted = {key: schema[key] for key in ("properties", "required") if schema.get(key)}
    return json.dumps(wanted, ensure_ascii=False, separators=(",", ":"))
