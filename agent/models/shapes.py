"""Typed replies: the schema that a pydantic class asks for, and the reading of what came back."""

from collections.abc import Collection, Mapping
from functools import lru_cache
from typing import Any, Generic, TypeVar

from pydantic import BaseModel, RootModel, ValidationError, ValidationInfo, model_validator

from agent.models.lenient_json import read_json
from agent.records.findings import name_key
from agent.records.reply import Reply
from tools.contract import inline_schema

Schema = dict[str, Any]
Shape = TypeVar("Shape", bound=BaseModel)
Value = TypeVar("Value")

TEXT: Schema = {"type": "string"}
NULL: Schema = {"type": "null"}
MOST_FAULTS = 6
MOST_KEYS = 12  # past this, one shape repeated for every key is a third of the request


class Keyed(RootModel[dict[str, Value]], Generic[Value]):
    """One value for each of the keys that were asked for. A key may be missing."""

    @model_validator(mode="before")
    @classmethod
    def _by_asked_keys(cls, given: object, info: ValidationInfo) -> object:
        keys = {name_key(key): key for key in (info.context or {}).get("keys", ())}
        if isinstance(given, list) and len(given) == len(keys):
            given = dict(zip(keys, given, strict=True))
        if not isinstance(given, dict):
            return given
        named = {keys[k]: v for key, v in given.items() if (k := name_key(key.strip("{}"))) in keys}
        if given and not named:
            raise ValueError(f"the keys must be: {', '.join(keys.values())}")
        return named


def object_schema(properties: Schema, *optional: str) -> Schema:
    required = [name for name in properties if name not in optional]
    shape = {"type": "object", "properties": properties, "required": required}
    return shape | {"additionalProperties": False}


def schema_of(shape: type[BaseModel], narrow: Mapping[str, Schema | None]) -> Schema:
    """Return the schema to hold a model to. It asks for every field that does not default to None.

    `narrow` adds what is known only now to some fields' schemas, which are then asked for
    too; None leaves a field out.
    For a `Keyed` shape, it names the keys.
    """
    schema = _own_schema(shape)
    if issubclass(shape, Keyed):
        each = schema["additionalProperties"]
        shapes = [each | (more or {}) for more in narrow.values()]
        if len(shapes) > MOST_KEYS and all(other == shapes[0] for other in shapes):
            return {"type": "object", "additionalProperties": shapes[0]}
        return object_schema(dict(zip(narrow, shapes, strict=True)))
    fields = {
        name: own | more
        for name, own in schema["properties"].items()
        if (more := narrow.get(name, {})) is not None
    }
    optional = fields.keys() - schema["required"] - {name for name in narrow if narrow[name]}
    return object_schema(fields, *optional)


def read_reply(shape: type[Shape], reply: Reply, keys: Collection[str] = ()) -> Shape | list[str]:
    """Return the reply as an object or, if repair cannot make it one, what is wrong with it."""
    if (value := read_json(reply.text)) is None:
        return ["It held no JSON."]
    try:
        return shape.model_validate(value, context={"keys": keys})
    except ValidationError as error:
        faults = error.errors()[:MOST_FAULTS]
        return [
            f"{'.'.join(map(str, fault['loc']))}: {fault['msg']}.".lstrip(": ") for fault in faults
        ]


@lru_cache(128)
def _own_schema(shape: type[BaseModel]) -> Schema:
    return dict(_closed(inline_schema(shape.model_json_schema())))


def _closed(node: Any) -> Any:
    """Without defaults and docstrings, which would only lengthen every request."""
    if isinstance(node, list):
        return list(map(_closed, node))
    if not isinstance(node, dict):
        return node
    if fields := node.get("properties"):
        optional = (name for name, field in fields.items() if field.get("default", ...) is None)
        return object_schema({name: _closed(field) for name, field in fields.items()}, *optional)
    return {key: _closed(value) for key, value in node.items() if key != "default"}
