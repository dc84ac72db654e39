"""Asks the model for the answer's text."""

import asyncio
from collections.abc import Sequence
from functools import partial

from agent.context.model import LimitExceeded, RunModel
from agent.context.toolset import Toolset
from agent.evidence.groups import run_evidence
from agent.evidence.packing import pack
from agent.models.contract import ModelError, Request, UserText
from agent.prompts import prompt
from agent.records.events import Gap
from agent.records.failures import SAID_NOTHING
from agent.records.reply import Reply
from agent.records.run import Run
from agent.records.wording import gap_line
from language.phrase import Phrase
from language.tokens import clip

ANSWER_TOKENS = 1500

TOO_SLOW = Phrase(
    en="The model did not write the answer in time. Try again, or choose a faster model.",
    zh="模型没能按时写出回答。请重试，或换一个更快的模型。",
)


async def write_answer(
    run: Run, model: RunModel, toolset: Toolset, deadline: float, template: str, **values: object
) -> Reply | Phrase:
    """Return the model's streamed reply to the template, or the reason why there is none."""
    try:
        async with asyncio.timeout_at(deadline):
            build = partial(_request, run, template, values | {"toolset": toolset})
            reply = await model.complete("answer", build, streamed=not run.result)
    except TimeoutError:
        return TOO_SLOW
    except (ModelError, LimitExceeded) as error:
        if isinstance(error, ModelError) and error.kind == "setting" and not run.result:
            raise
        return error.phrase
    return reply if has_words(reply) else SAID_NOTHING


def has_words(reply: Reply) -> bool:
    return any(character.isalnum() for character in reply.text)


def gaps_for_prompt(gaps: Sequence[Gap]) -> str:
    share = 400 // max(1, len(gaps))
    return "\n".join(filter(None, (clip(f"- {gap_line(gap).en}", share) for gap in gaps)))


def _request(run: Run, template: str, values: dict[str, object], budget: int) -> Request:
    shown = ", ".join(dict.fromkeys(attachment.kind for attachment in run.attachments))
    evidence = pack(run, run_evidence(run), budget)
    system, user = prompt(template, run, evidence=evidence, shown=shown, **values)
    return Request(system, [UserText(user)], max_tokens=ANSWER_TOKENS)
