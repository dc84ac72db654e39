"""Pieces of JSON schemas, for providers that can hold a model to one."""

from typing import Any

Schema = dict[str, Any]

TEXT: Schema = {"type": "string"}
NULL: Schema = {"type": "null"}


def object_schema(properties: Schema, *optional: str) -> Schema:
    required = [name for name in properties if name not in optional]
    shape = {"type": "object", "properties": properties, "required": required}
    return shape | {"additionalProperties": False}
