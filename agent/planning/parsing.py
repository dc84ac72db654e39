"""Reads a plan as models really write it: fields left out, renamed or of a looser type."""

import re
from collections.abc import Collection, Sequence
from functools import partial
from typing import Any

from agent.models.lenient_json import read_json
from agent.records.plan import TABLE, Action, PlanStep, field_names, fresh_id, is_usual_id


def read_steps(
    value: Any, known_ids: Collection[str] = (), by_model: bool = True
) -> list[PlanStep] | None:
    """The steps in a decoded JSON value, or None if it is no plan.

    The queries of a plan that is not `by_model` are left as they were written.
    """
    while isinstance(value, dict):
        value = value.get("steps", value.get("plan"))
    if not isinstance(value, list):
        return None
    items = [{"title": item} if isinstance(item, str) else item for item in value]
    if not all(isinstance(item, dict) for item in items):
        return None
    taken = {*known_ids, *(_id(item["id"]) for item in items if _is_id(item.get("id")))}
    steps = []
    for item in items:
        id_ = _id(item["id"]) if _is_id(item.get("id")) else fresh_id(taken)
        taken.add(id_)
        if (step := _step(id_, item, taken, by_model)) is None:
            return None
        steps.append(step)
    return steps


def _step(
    id_: str, item: dict[str, Any], step_ids: Collection[str], by_model: bool
) -> PlanStep | None:
    action = _action(item)
    titles = (item.get(key) for key in ("title", "description", "task", "name", "step"))
    title = next((text for text in titles if isinstance(text, str) and text.strip()), "")
    if action and not title:
        title = " ".join([action.tool, *map(str, action.arguments.values())])
    if not title:
        return None
    needs = item.get("depends_on") or item.get("dependencies") or []
    needs = needs if isinstance(needs, list) else re.split(r"[,\s]+", str(needs))
    if by_model and action and action.tool == "web_search" and not item.get("for_each"):
        action, title = _with_references(action, title, [_id(n) for n in needs if _is_id(n)])
    referred = action.references(step_ids) if action else []
    for_each = _for_each(item.get("for_each"), step_ids)
    if isinstance(for_each, str) and for_each != TABLE:
        referred.append(for_each)
    return PlanStep(
        id=id_,
        title=" ".join(title.split())[:300],
        depends_on=list(dict.fromkeys([*(_id(n) for n in needs if _is_id(n)), *referred])),
        action=action,
        replaces=_id(item["replaces"]) if _is_id(item.get("replaces")) else None,
        find=field_names(item.get("find")),
        for_each=for_each,
    )


def _with_references(action: Action, title: str, needs: Sequence[str]) -> tuple[Action, str]:
    """Mend a search that has "s1" without its braces, or {s1} in its title but not its query."""
    for need in filter(is_usual_id, needs):
        braced = partial(re.compile(rf"(?<![\w{{]){need}\b").sub, f"{{{need}}}")
        action, title = action.with_texts(braced), braced(title)
        query = action.arguments.get("query")
        if f"{{{need}}}" in title and isinstance(query, str) and f"{{{need}" not in query:
            arguments = action.arguments | {"query": f"{query.strip()} {{{need}}}"}
            action = Action(tool=action.tool, arguments=arguments)
    return action, title


def _for_each(value: object, step_ids: Collection[str]) -> str | list[str] | None:
    if isinstance(value, list):
        items = [" ".join(str(one).split())[:200] for one in value if _is_id(one)]
        if len(items) != 1 or _id(items[0]) not in (*step_ids, TABLE):
            return items or None
        value = items[0]
    if not _is_id(value) or str(value).lower() in ("none", "null"):
        return None
    return _id(str(value).partition(".")[0])  # "s1.name" names the field as well


def _action(item: dict[str, Any]) -> Action | None:
    action = item["action"] if isinstance(item.get("action"), dict) else item
    tool = action.get("tool") or (action.get("name") if action is not item else None)
    if not isinstance(tool, str) or tool.lower() in ("none", "null"):
        return None
    arguments = action.get("arguments", action.get("args"))
    if isinstance(arguments, str):
        arguments = read_json(arguments)
    return Action(tool=tool.strip(), arguments=arguments if isinstance(arguments, dict) else {})


def _is_id(value: object) -> bool:
    return type(value) in (str, int) and bool(str(value).strip(" {}"))


def _id(value: object) -> str:
    return re.sub(r"[^\w-]", "_", str(value).strip(" {}"))[:40]
