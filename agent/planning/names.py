"""A small model makes a search wait for a name, and then leaves the name out of it."""

import re
from collections.abc import Sequence

from agent.planning.plan import Action, PlanStep

SEARCH = "web_search"


def with_names_passed_on(steps: Sequence[PlanStep]) -> list[PlanStep]:
    """Each search that waits for one other search refers to what that one finds."""
    queries = {step.id: _query(step) for step in steps}
    return [_referring(step, queries) for step in steps]


def _referring(step: PlanStep, queries: dict[str, str]) -> PlanStep:
    action, query = step.action, queries[step.id]
    if not (action and query) or len(step.depends_on) != 1 or action.references(queries):
        return step
    [earlier] = step.depends_on
    if not (described := queries[earlier]):
        return step
    reference = f"{{{earlier}}}"
    rest = re.split(rf"(?i)(?<![a-z]){re.escape(described)}(?![a-z])", query, maxsplit=1)
    query = reference.join(rest) if len(rest) > 1 else f"{query} {reference}"
    linked = Action(tool=action.tool, arguments=action.arguments | {"query": query})
    return step.model_copy(update={"action": linked})


def _query(step: PlanStep) -> str:
    if step.action and step.action.tool == SEARCH:
        return str(step.action.arguments.get("query", "")).strip()
    return ""
