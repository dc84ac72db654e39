"""The shapes of the trip tools' arguments.

Models are shown exact types but may send anything: `draft` reads it, and gives better reasons.
"""

from dataclasses import replace
from typing import Annotated, Any, get_args

from pydantic import WithJsonSchema

from tools.contract import Tool
from tools.trips.edits import OPERATIONS
from tools.trips.party import KNOWN_NEEDS
from tools.trips.trip import Kind


def _list_of(required: list[str], **properties: dict[str, Any]) -> dict[str, Any]:
    entry = {"type": "object", "properties": properties, "required": required}
    return {"type": "array", "items": entry}


_TEXT, _NUMBER, _INTEGER = {"type": "string"}, {"type": "number"}, {"type": "integer"}
_ITEM: dict[str, dict[str, Any]] = {
    "start": _TEXT,
    "end": _TEXT,
    "kind": {"type": "string", "enum": list(get_args(Kind))},
    "title": _TEXT,
    "place": _TEXT,
    "cost": _NUMBER,
    "source": _INTEGER,
    "hours": _TEXT | {"description": "If found, as Tu-Su 09:00-17:00"},
    "last_entry": _TEXT,
    "note": _TEXT,
    "alternative": _TEXT | {"description": "For rain or tired legs"},
}
_ITEMS = _list_of(["start", "end", "kind", "title"], **_ITEM)
_OPERATION = {"type": "string", "enum": list(OPERATIONS)}
_NEED = {"anyOf": [_TEXT | {"enum": list(KNOWN_NEEDS)}, _TEXT]}

Text = Annotated[Any, WithJsonSchema(_TEXT)]
Texts = Annotated[Any, WithJsonSchema({"type": "array", "items": _TEXT})]
Needs = Annotated[Any, WithJsonSchema({"type": "array", "items": _NEED})]
Number = Annotated[Any, WithJsonSchema(_NUMBER)]
Integer = Annotated[Any, WithJsonSchema(_INTEGER)]
Days = Annotated[Any, WithJsonSchema(_list_of(["date", "items"], date=_TEXT, items=_ITEMS))]
Changes = Annotated[
    Any,
    WithJsonSchema(_list_of(["op"], op=_OPERATION, item=_TEXT, day=_INTEGER, value=_TEXT, **_ITEM)),
]


def naming_needs(tool: Tool) -> Tool:
    """Add the known needs to a tool's description, since a planner is not shown its schema."""
    known = f"Name each need that applies: {', '.join(KNOWN_NEEDS)}; others in the user's words."
    return replace(tool, description=f"{tool.description} {known}")
