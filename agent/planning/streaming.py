"""Finds the steps of a plan that is still being written."""

from contextlib import suppress

from pydantic_core import from_json

from agent.planning.parsing import read_steps
from agent.records.plan import ITEM, Action


def ready_actions(text: str) -> list[Action]:
    """Return the actions that need nothing else, of the steps that are written to their end."""
    written = text[text.find("{") :].rstrip("` \n")
    if written.count("{") == written.count("}"):
        return []  # nothing yet, or the whole plan, which is about to be validated
    steps = None
    with suppress(ValueError):  # not JSON, which the repair of the whole reply will see to
        listed = from_json(written, allow_partial=True).get("steps")
        steps = read_steps(listed[:-1]) if isinstance(listed, list) else None
    return [
        step.action
        for step in steps or []
        if step.action and not (step.depends_on or step.for_each or step.action.references([ITEM]))
    ]
