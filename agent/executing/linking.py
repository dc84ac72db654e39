"""A linked step: one small call fills its references from the evidence of the steps they name."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial

from agent.context.model import RunModel
from agent.evidence.groups import step_evidence
from agent.evidence.packing import pack
from agent.models.contract import Request, UserText
from agent.models.lenient_json import read_json
from agent.models.schema import NULL, TEXT, object_schema
from agent.prompts import prompt
from agent.records.plan import Action
from agent.records.run import Run, Step
from language.phrase import Phrase
from language.tokens import clip

TOKENS_A_BLANK = 700

NOT_FOUND = Phrase(
    en="It needed a fact that the step “{title}” did not find.",
    zh="它需要的信息，在“{title}”这一步里没有找到。",
)

_NO_VALUE = ("", "none", "null", "unknown", "n/a")


async def blank_values(
    run: Run, model: RunModel, step: Step, action: Action
) -> dict[str, str] | Phrase:
    """Return what each reference in the action stands for, or why one of them has no value."""
    blanks = [run.steps[id_] for id_ in action.references(step.plan.depends_on)]
    if not blanks:
        return {}
    reply = await model.complete("executor", partial(_request, run, action, blanks), step.id)
    given = None if reply.cut else read_json(reply.text)
    given = given if isinstance(given, dict) else {}
    values = {}
    for blank in blanks:
        value = given.get(blank.id, given.get(f"{{{blank.id}}}"))
        text = ", ".join(map(str, value)) if isinstance(value, list) else str(value).strip()
        if text.lower() in (*_NO_VALUE, f"{{{blank.id}}}"):
            return NOT_FOUND.fill(title=blank.title)
        values[blank.id] = text
    return values


def _request(run: Run, action: Action, blanks: Sequence[Step], budget: int) -> Request:
    # An open step may have written a whole text for this one; a search found a name.
    wanted = sum(budget if b.summary else min(TOKENS_A_BLANK, budget // 3) for b in blanks)
    groups = [replace(step_evidence(b), with_addresses="url" in action.arguments) for b in blanks]
    system, user = prompt(
        "link",
        run,
        evidence=pack(run, groups, min(budget, wanted)),
        arguments=f"{action.tool} {clip(action.arguments_text, 300)}",
        blanks=blanks,
    )
    schema = object_schema({b.id: {"anyOf": [TEXT, NULL]} for b in blanks})
    room = sum(1500 if blank.summary else 100 for blank in blanks)
    return Request(system, [UserText(user)], schema=schema, max_tokens=room)
