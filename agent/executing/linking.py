"""A linked step: one small call fills its references from the evidence of the steps they name."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial

from agent.evidence.blocks import step_block
from agent.evidence.briefing import briefing
from agent.models.contract import Request, UserText
from agent.models.lenient_json import read_json
from agent.planning.plan import Action
from agent.planning.schema import NOTHING, TEXT, record
from agent.run import Step
from agent.work import Work
from tools.phrase import Phrase
from tools.text.tokens import clip

TOKENS_A_BLANK = 700

NOT_FOUND = Phrase(
    en="It needed a fact that the step “{title}” did not find.",
    zh="它需要的信息，在“{title}”这一步里没有找到。",
)

_NO_VALUE = ("", "none", "null", "unknown", "n/a")


async def blank_values(work: Work, step: Step, action: Action) -> dict[str, str] | Phrase:
    """What each reference in the action stands for, or why one of them has no value."""
    blanks = [work.run.steps[id_] for id_ in action.references(step.plan.depends_on)]
    if not blanks:
        return {}
    reply = await work.think("executor", partial(_request, work, action, blanks), step.id)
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


def _request(work: Work, action: Action, blanks: Sequence[Step], budget: int) -> Request:
    # An open step may have written a whole text for this one; a search found a name.
    wanted = sum(budget if b.summary else min(TOKENS_A_BLANK, budget // 3) for b in blanks)
    blocks = [replace(step_block(b), with_addresses="url" in action.arguments) for b in blanks]
    system, user = work.prompt(
        "link",
        evidence=briefing(work.run, blocks, min(budget, wanted)),
        arguments=f"{action.tool} {clip(action.arguments_text, 300)}",
        blanks=blanks,
    )
    schema = record({b.id: {"anyOf": [TEXT, NOTHING]} for b in blanks})
    room = sum(1500 if blank.summary else 100 for blank in blanks)
    return Request(system, [UserText(user)], schema=schema, max_tokens=room)
