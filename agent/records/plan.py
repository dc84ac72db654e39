"""A plan: steps, their actions, and the references that link one step to another."""

import json
import re
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from operator import not_
from typing import Any, Literal

from pydantic import BaseModel, Field, JsonValue

from agent.records.findings import by_name, name_key

UNKNOWN = "…"  # what people see of a reference that is not filled yet
ITEM = "item"  # {item} stands for each item of a for_each
TABLE = "table"  # as a for_each: the rows of the conversation's last table

_FIELD = r"\w(?:[\w '’（）]|-(?=[^\W\d])| \([^(){}]+\))*"  # such as "check-in (adults)", but no sum
_REFERENCE = re.compile(rf"(?<!\$)\{{\{{?([\w-]+)(?:\.({_FIELD}))?\}}?\}}")
_OWNER = re.compile(r"(?: (?:of|for|in|at) )?\{[\w. ]+\}(?:['’]s|的)?")  # as in "price of {item}"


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
        names = (name for name, _ in _REFERENCE.findall(self.arguments_text))
        return list(dict.fromkeys(n for n in names if n in step_ids or is_usual_id(n)))

    def fields_of(self, step_id: str) -> list[str]:
        """The names after the dot in its references to that step, with "" for one without."""
        found = _REFERENCE.findall(self.arguments_text)
        return list(dict.fromkeys(field for id_, field in found if id_ == step_id))

    def filled(self, values: Mapping[str, str], lists: Mapping[str, list[str]] = {}) -> "Action":
        """A reference that is a list's whole element gives way to all of its values in `lists`."""
        spread = {f"{{{name}}}": all_of_them for name, all_of_them in lists.items()}

        def fill(value: JsonValue) -> Any:
            if not isinstance(value, list):
                return _map_strings(value, lambda text: _filled(text, values))
            return [one for item in value for one in spread.get(str(item)) or [fill(item)]]

        return Action(tool=self.tool, arguments={k: fill(v) for k, v in self.arguments.items()})

    def with_texts(self, change: Callable[[str], str]) -> "Action":
        return Action(tool=self.tool, arguments=_map_strings(self.arguments, change))


class PlanStep(BaseModel, frozen=True):
    """Direct with a complete action, linked with references in it, open with none."""

    id: str
    title: str
    depends_on: list[str] = []
    action: Action | None = None
    replaces: str | None = None  # the failed step that this one is meant to make good
    find: list[str] = []  # the names of the values that it must learn
    for_each: str | list[str] | None = None  # a step's id, TABLE, or the items themselves
    item: str = Field(default="", exclude_if=not_)  # the row of a table that it alone fills
    without: list[str] = Field(default=[], exclude_if=not_)  # items that the user ruled out
    # A section of the report: its title is the heading, and `find` the points that it covers.
    section: Literal["write", "keep"] | None = None

    @property
    def list_step(self) -> str | None:
        """The id of the step that finds the items of this one's for_each."""
        return self.for_each if isinstance(self.for_each, str) and self.for_each != TABLE else None

    @property
    def inputs(self) -> list[str]:
        """The steps that it cannot do without: those that give its arguments or its items."""
        named = self.action.references(self._unknowns()) if self.action else []
        return [id_ for id_ in (*named, self.list_step) if id_ and id_ != ITEM]

    def wanted(self, items: Iterable[str]) -> list[str]:
        """Return the items that the user has not ruled out."""
        unwanted = by_name(self.without)
        return [item for item in items if name_key(item) not in unwanted]

    def worded(self, values: Mapping[str, str] = {}) -> str:
        """The title for people: a reference gives way to its value, or to dots until then."""
        return _filled(self.title, self._unknowns() | dict(values))

    def shown_action(self) -> Action | None:
        """The action for people, with dots for its references."""
        return self.action and self.action.filled(self._unknowns())

    def within(self, ids: Collection[str]) -> "PlanStep":
        """The same step, waiting for none but these."""
        return self.model_copy(update={"depends_on": [d for d in self.depends_on if d in ids]})

    def rewired(self, new_ids: Mapping[str, str]) -> "PlanStep":
        """The same step, pointing at other steps under their new ids."""

        def renamed(text: str) -> str:
            return _REFERENCE.sub(lambda m: m[0].replace(m[1], new_ids.get(m[1], m[1]), 1), text)

        update = {
            "title": renamed(self.title),
            "depends_on": list(dict.fromkeys(new_ids.get(id_, id_) for id_ in self.depends_on)),
            "action": self.action and self.action.with_texts(renamed),
            "for_each": new_ids.get(self.list_step or "", self.for_each),
        }
        return self.model_copy(update=update)

    def child(self, number: int, item: str, depends_on: list[str]) -> "PlanStep":
        """Return this step as it is done for one item. {item} is filled in only when it runs,
        so that braces in an item are never taken for a reference."""
        title = self.title if f"{{{ITEM}}}" in self.title else f"{self.title}: {{{ITEM}}}"
        update = {"id": f"{self.id}.{number}", "title": title, "depends_on": depends_on}
        return self.model_copy(update=update | {"for_each": None, "replaces": None, "without": []})

    def _unknowns(self) -> dict[str, str]:
        ids = [id_.partition(".")[0] for id_ in self.depends_on]
        return dict.fromkeys([*ids, *([ITEM] if self.for_each else [])], UNKNOWN)


def without_steps(steps: Sequence[PlanStep], ids: Collection[str]) -> list[PlanStep]:
    """Take these steps out, and all that cannot do without them. The rest wait no longer."""
    gone = set(ids)
    while blocked := {step.id for step in steps if gone & set(step.inputs)} - gone:
        gone |= blocked
    return [step.within(set(step.depends_on) - gone) for step in steps if step.id not in gone]


def field_names(given: object) -> list[str]:
    """Return the names of a `find`, which a model may write as a list or as one text."""
    names = given if isinstance(given, list) else re.split("[,;，；、]", str(given or ""))
    bare = (_OWNER.sub(" ", name) for name in names if isinstance(name, str))
    tidied = (" ".join(name.split())[:80] for name in bare)
    return list(by_name(filter(None, tidied)).values())


def is_usual_id(id_: str) -> bool:
    return id_.startswith("s") and id_[1:].isdecimal()


def fresh_id(taken: Collection[str]) -> str:
    numbers = (int(id_[1:]) for id_ in taken if is_usual_id(id_))
    return f"s{max(numbers, default=len(taken)) + 1}"


def _filled(text: str, values: Mapping[str, str]) -> str:
    """`values` may have one for a field too, as "s1.price" for {s1.price}."""
    return _REFERENCE.sub(lambda m: values.get(f"{m[1]}.{m[2]}", values.get(m[1], m[0])), text)


def _map_strings(value: Any, change: Callable[[str], str]) -> Any:
    match value:
        case str():
            return change(value)
        case list():
            return [_map_strings(item, change) for item in value]
        case dict():
            return {key: _map_strings(item, change) for key, item in value.items()}
    return value
