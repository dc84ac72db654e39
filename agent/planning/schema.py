"""The JSON shape of a plan, for providers that can hold a model to one."""

from collections.abc import Sequence

from agent.models.schema import NULL, TEXT, Schema, object_schema
from tools.contract import Tool


def steps_schema(tools: Sequence[Tool], limit: int, revising: bool = False) -> Schema:
    """Tools with nested arguments are left to open steps, which keeps the schema small."""
    actions = [
        object_schema({"tool": {"const": tool.name}, "arguments": arguments})
        for tool in tools
        if (arguments := _flat_arguments(tool))
    ]
    texts = {"type": "array", "items": TEXT}
    step = {
        "id": TEXT,
        "title": TEXT,
        "depends_on": texts,
        "for_each": {"anyOf": [TEXT, texts, NULL]},
        "find": texts,  # not last: after a closing bracket, a small model ends the whole plan
        "action": {"anyOf": [*actions, NULL]},
    }
    item = object_schema(step | {"replaces": TEXT} if revising else step, "replaces")
    return {"type": "array", "items": item, "maxItems": limit}


def _flat_arguments(tool: Tool) -> Schema | None:
    shapes = tool.parameters.get("properties", {})
    flat = {name: simple for name, shape in shapes.items() if (simple := _simple(shape))}
    required = tool.parameters.get("required", [])
    if not flat.keys() >= set(required):
        return None
    return object_schema(flat, *(flat.keys() - set(required)))


def _simple(shape: object) -> Schema | None:
    """The first scalar, or list of texts, that the argument may be."""
    for option in shape.get("anyOf", [shape]) if isinstance(shape, dict) else []:
        if option.get("type") in ("string", "integer", "number", "boolean"):
            return {key: option[key] for key in ("type", "enum") if key in option}
        if option.get("items") == TEXT:
            return {"type": "array", "items": TEXT}
    return None
