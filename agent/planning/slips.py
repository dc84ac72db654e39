"""Mends the slips that a small model makes in a plan. A larger one's plan is taken as written."""

import re
from collections.abc import Mapping, Sequence
from functools import partial

from agent.records.plan import Action, PlanStep, is_usual_id
from tools.contract import Tool

_AS_IN_CODE = re.compile(r"\{(s\d+)(?:\.\w+)*\[['\"]?([\w ]+)['\"]?\]\}")  # {s1.find['price']}
_COMPUTATION = re.compile(r"[+*/^%×÷{]|(?<![A-Za-z\d])\d|\d\s*-")  # a step's id is no number


def mended(steps: Sequence[PlanStep], tools: Mapping[str, Tool]) -> list[PlanStep]:
    needed, kept = {need for step in steps for need in step.depends_on}, list[PlanStep]()
    for step in steps:
        if step.action and (tool := tools.get(step.action.tool)):
            action = step.action.with_texts(partial(_AS_IN_CODE.sub, r"{\1.\2}"))
            if step.id not in needed and step.depends_on and _computes_nothing(action, tool):
                continue
            needs = dict.fromkeys([*step.depends_on, *action.references([])])
            step = step.model_copy(update={"action": action, "depends_on": list(needs)})
            if tool.searches and not step.for_each:
                step = _with_references(step, action, kept)
        kept.append(step)
    return kept


def _computes_nothing(action: Action, tool: Tool) -> bool:
    """A plan may end with "make a table", given in words to a tool that takes an expression."""
    return (
        "expression" in action.arguments and tool.is_exact and not _COMPUTATION.search(action.words)
    )


def _with_references(step: PlanStep, action: Action, earlier: Sequence[PlanStep]) -> PlanStep:
    """Mend a search that waits for a value, but has "s1" without its braces or leaves it out."""
    title, needs = step.title, list(filter(is_usual_id, step.depends_on))
    for need in needs:
        braced = partial(re.compile(rf"(?<![\w{{]){need}\b").sub, f"{{{need}}}")
        action, title = action.with_texts(braced), braced(title)
    used = action.references(needs)
    left_out = [need for need in needs if f"{{{need}}}" in title and need not in used]
    finders = [other.id for other in earlier if other.id in needs and other.find]
    if finders and not (used or left_out):
        left_out, title = finders[-1:], f"{title} ({{{finders[-1]}}})"
    if left_out and isinstance(query := action.arguments.get("query"), str):
        query = " ".join([query.strip(), *(f"{{{need}}}" for need in left_out)])
        action = Action(tool=action.tool, arguments=action.arguments | {"query": query})
    return step.model_copy(update={"action": action, "title": title})
