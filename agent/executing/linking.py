"""A linked step: one small call fills its references from the evidence of the steps they name."""

from dataclasses import replace

from agent.evidence.briefing import briefing, step_block
from agent.evidence.budget import clip
from agent.models.contract import Request, UserText
from agent.models.lenient_json import read_json
from agent.planning.plan import Action
from agent.planning.schema import NOTHING, TEXT, record
from agent.run import Step
from agent.work import Work
from tools.phrase import Phrase

TOKENS_A_BLANK = 700

NOT_FOUND = Phrase(
    en="It needed a fact that the step “{title}” did not find.",
    zh="它需要的信息，在“{title}”这一步里没有找到。",
)


async def filled_action(work: Work, step: Step, action: Action) -> Action | Phrase:
    """The complete action, or why there is none."""
    blanks = [work.run.steps[id_] for id_ in action.references(step.plan.depends_on)]
    if not blanks:
        return action

    def request(budget: int) -> Request:
        # An open step may have written a whole text for this one; a search found a name.
        wanted = sum(budget if blank.summary else TOKENS_A_BLANK for blank in blanks)
        blocks = [replace(step_block(b), with_addresses="url" in action.arguments) for b in blanks]
        evidence = briefing(work.run, blocks, min(budget, wanted))
        arguments = clip(action.arguments_text, 300)
        system, user = work.prompt(
            "link", evidence=evidence, step=step, arguments=arguments, blanks=blanks
        )
        schema = record({blank.id: {"anyOf": [TEXT, NOTHING]} for blank in blanks})
        room = sum(1500 if blank.summary else 100 for blank in blanks)
        return Request(system, [UserText(user)], schema=schema, max_tokens=room)

    reply = await work.think("executor", request, step.id)
    given = None if reply.cut else read_json(reply.text)
    values = {}
    for blank in blanks:
        value = (
            given.get(blank.id, given.get(f"{{{blank.id}}}")) if isinstance(given, dict) else None
        )
        text = ", ".join(map(str, value)) if isinstance(value, list) else str(value).strip()
        if text.lower() in ("", "none", "null", "unknown", "n/a", f"{{{blank.id}}}"):
            return NOT_FOUND.fill(title=blank.title)
        values[blank.id] = text
    return action.filled(values)
