"""A plan as a model or a user writes it, where fields may be left out, renamed or loosely typed."""

import re
from collections.abc import Collection, Sequence
from typing import Annotated, Any

from pydantic import AliasChoices, BaseModel, BeforeValidator, Field, JsonValue, model_validator

from agent.models.shapes import NULL, TEXT, Schema, object_schema
from agent.records.brief import Brief
from agent.records.outline import OutlinedSection
from agent.records.plan import TABLE, Action, PlanStep, field_names, fresh_id
from tools.contract import Tool


def _as_id(value: object) -> str:
    return re.sub(r"[^\w-]", "_", str("" if value is None else value).strip(" {}"))[:40]


def _as_list(value: object) -> object:
    return value if isinstance(value, list) else str(value or "").replace(",", " ").split()


Id = Annotated[str, BeforeValidator(_as_id)]


class ProposedAction(BaseModel):
    tool: str | None = Field(None, validation_alias=AliasChoices("tool", "name"))
    arguments: dict[str, JsonValue] | None = Field(
        None, validation_alias=AliasChoices("arguments", "args")
    )


class ProposedStep(BaseModel, coerce_numbers_to_str=True):
    id: Id = ""
    title: str = Field("", validation_alias=AliasChoices("title", "description", "task", "name"))
    depends_on: Annotated[list[Id], BeforeValidator(_as_list)] = Field(
        [], validation_alias=AliasChoices("depends_on", "dependencies")
    )
    for_each: str | list[str] | None = None
    find: Annotated[list[str], BeforeValidator(field_names)] = []
    action: ProposedAction | None = None
    replaces: Id = ""

    @model_validator(mode="before")
    @classmethod
    def _unfolded(cls, given: object) -> object:
        """A step may be only its title, or have its action's fields among its own."""
        if isinstance(given, dict) and "tool" in given:
            return given | {"action": given}
        return {"title": given} if isinstance(given, str) else given

    @model_validator(mode="after")
    def _says_what_to_do(self) -> "ProposedStep":
        if not (self.title.strip() or (self.action and self.action.tool)):
            raise ValueError("a step needs a title")
        return self


class ProposedPlan(BaseModel):
    brief: Brief | None = None
    steps: list[ProposedStep] = Field(validation_alias=AliasChoices("steps", "plan"))
    outline: list[OutlinedSection] | None = None  # of a report
    answer: str | None = None  # to a chat

    @model_validator(mode="before")
    @classmethod
    def _with_steps(cls, given: object) -> object:
        if isinstance(given, dict) and given.get("answer"):
            return {"steps": []} | given
        return {"steps": given} if isinstance(given, list) else given


def plan_steps(proposed: Sequence[ProposedStep], known_ids: Collection[str] = ()) -> list[PlanStep]:
    """Give each step an id and a title, and have it wait for the steps that it refers to."""
    taken, steps = {*known_ids, *(step.id for step in proposed if step.id)}, []
    for step in proposed:
        taken.add(id_ := step.id or fresh_id(taken))
        action = None
        if step.action and step.action.tool:
            action = Action(tool=step.action.tool.strip(), arguments=step.action.arguments or {})
        for_each = _for_each(step.for_each, taken)
        needs = [*step.depends_on, *(action.references(taken) if action else ())]
        needs += [for_each] if isinstance(for_each, str) and for_each != TABLE else []
        title = step.title.strip() or (f"{action.tool} {action.words}" if action else "")
        steps.append(
            PlanStep(
                id=id_,
                title=" ".join(title.split())[:300],
                depends_on=list(dict.fromkeys(filter(None, needs))),
                action=action,
                replaces=step.replaces or None,
                find=step.find,
                for_each=for_each,
            )
        )
    return steps


def _for_each(value: str | list[str] | None, step_ids: Collection[str]) -> str | list[str] | None:
    if isinstance(value, list):
        items = [" ".join(item.split())[:200] for item in value if item.strip()]
        if len(items) != 1 or _as_id(items[0]) not in (*step_ids, TABLE):
            return items or None
        value = items[0]
    return _as_id((value or "").partition(".")[0]) or None  # "s1.name" names the field as well


def steps_schema(
    tools: Sequence[Tool], limit: int, is_small: bool, revising: bool = False
) -> Schema:
    """Return the schema of a list of steps.

    Only a small model is held to each tool's arguments, and leaves nested ones to an open step.
    """
    actions = [
        object_schema({"tool": {"const": tool.name}, "arguments": arguments})
        for tool in tools
        if is_small and (arguments := _flat_arguments(tool))
    ]
    if tools and not is_small:
        anything = {"type": "object", "additionalProperties": True}
        actions = [object_schema({"tool": TEXT, "arguments": anything})]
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


def _simple(shape: Any) -> Schema | None:
    """Return the first scalar, or list of texts, that the argument may be."""
    for option in shape.get("anyOf", [shape]) if isinstance(shape, dict) else []:
        if option.get("type") in ("string", "integer", "number", "boolean"):
            return {key: option[key] for key in ("type", "enum") if key in option}
        if option.get("items") == TEXT:
            return {"type": "array", "items": TEXT}
    return None
