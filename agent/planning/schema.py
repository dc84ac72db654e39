"""The JSON shape of a plan, for providers that can hold a model to one."""

from collections.abc import Sequence
from typing import Any

from tools.contract import Tool

Schema = dict[str, Any]

TEXT: Schema = {"type": "string"}
NOTHING: Schema = {"type": "null"}


def record(properties: Schema, *optional: str) -> Schema:
    required = [name for name in properties if name not in optional]
    shape = {"type": "object", "properties": properties, "required": required}
    return shape | {"additionalProperties": False}


def steps_schema(tools: Sequence[Tool], limit: int, revising: bool = False) -> Schema:
    """Tools with nested arguments are left to open steps, which keeps the schema small."""
    by_arguments: dict[tuple[tuple[str, str], ...], list[str]] = {}
    for tool in tools:
        shapes = tool.parameters.get("properties", {})
        kinds = [(n, shapes.get(n, {}).get("type")) for n in tool.parameters.get("required", [])]
        if all(kind in ("string", "integer", "number", "boolean") for _, kind in kinds):
            by_arguments.setdefault(tuple(kinds), []).append(tool.name)
    actions = [
        record({"tool": {"enum": names}, "arguments": _arguments(kinds)})
        for kinds, names in by_arguments.items()
    ]
    step = {
        "id": TEXT,
        "title": TEXT,
        "depends_on": {"type": "array", "items": TEXT},
        "action": {"anyOf": [*actions, NOTHING]},
    }
    item = record(step | {"replaces": TEXT}, "replaces") if revising else record(step)
    return {"type": "array", "items": item, "maxItems": limit}


def _arguments(kinds: Sequence[tuple[str, str]]) -> Schema:
    return record({name: {"type": kind} for name, kind in kinds})
