"""A plan: steps, their actions, and the references that link one step to another."""

import json
import re
from collections.abc import Callable, Collection, Mapping
from typing import Any

from pydantic import BaseModel, JsonValue

UNKNOWN = "…"  # what people see of a reference that is not filled yet

_REFERENCE = re.compile(r"(?<!\$)\{\{?([\w-]+)(?:\.\w+)?\}?\}")
_USUAL_ID = re.compile(r"s\d+")


class Action(BaseModel, frozen=True):
    tool: str
    arguments: dict[str, JsonValue] = {}

    @property
    def arguments_text(self) -> str:
        return json.dumps(self.arguments, ensure_ascii=False, sort_keys=True)

    @property
    def words(self) -> str:
        """What it asks for, without the arguments' names."""
        return " ".join(map(str, self.arguments.values()))[:500]

    def same_as(self, other: "Action | None") -> bool:
        """Equal but for case and spacing."""
        if other is None or other.tool != self.tool:
            return False
        return self.arguments_text.lower().split() == other.arguments_text.lower().split()

    def references(self, step_ids: Collection[str]) -> list[str]:
        """The steps that the arguments refer to. Other braces, as in code, are plain text."""
        names = _REFERENCE.findall(self.arguments_text)
        return list(dict.fromkeys(n for n in names if n in step_ids or _USUAL_ID.fullmatch(n)))

    def filled(self, values: Mapping[str, str]) -> "Action":
        arguments = _map_strings(self.arguments, lambda text: _filled(text, values))
        return Action(tool=self.tool, arguments=arguments)

    def shortened(self, shorten: Callable[[str], str]) -> "Action":
        return Action(tool=self.tool, arguments=_map_strings(self.arguments, shorten))


class PlanStep(BaseModel, frozen=True):
    """Direct with a complete action, linked with references in it, open with none."""

    id: str
    title: str
    depends_on: list[str] = []
    action: Action | None = None
    replaces: str | None = None  # the failed step that this one is meant to make good

    def worded(self, values: Mapping[str, str] = {}) -> str:
        """The title for people: a reference gives way to its value, or to dots until then."""
        return _filled(self.title, self._unknowns() | dict(values))

    def shown_action(self) -> Action | None:
        """The action for people, with dots for its references."""
        return self.action and self.action.filled(self._unknowns())

    def rewired(self, new_ids: Mapping[str, str]) -> "PlanStep":
        """The same step, pointing at other steps under their new ids."""
        references = {old: f"{{{new}}}" for old, new in new_ids.items()}
        update = {
            "title": _filled(self.title, references),
            "depends_on": list(dict.fromkeys(new_ids.get(id_, id_) for id_ in self.depends_on)),
            "action": self.action and self.action.filled(references),
        }
        return self.model_copy(update=update)

    def _unknowns(self) -> dict[str, str]:
        return dict.fromkeys(self.depends_on, UNKNOWN)


def fresh_id(taken: Collection[str]) -> str:
    numbers = (int(id_[1:]) for id_ in taken if _USUAL_ID.fullmatch(id_))
    return f"s{max(numbers, default=len(taken)) + 1}"


def _filled(text: str, values: Mapping[str, str]) -> str:
    return _REFERENCE.sub(lambda match: values.get(match[1], match[0]), text)


def _map_strings(value: Any, change: Callable[[str], str]) -> Any:
    match value:
        case str():
            return change(value)
        case list():
            return [_map_strings(item, change) for item in value]
        case dict():
            return {key: _map_strings(item, change) for key, item in value.items()}
    return value
