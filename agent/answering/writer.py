"""Asks the model for the answer's text, or for a part of it."""

import asyncio
import sys
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field

from agent.context.continuing import complete_whole
from agent.context.model import UNUSABLE, LimitExceeded
from agent.context.run_context import RunContext
from agent.evidence.groups import EvidenceGroup
from agent.evidence.packing import pack
from agent.models.contract import ModelError, Request, UserText
from agent.records.events import PassageRef
from agent.records.length import REPLY_TOKENS, longest_reply
from agent.records.reply import Reply
from agent.records.tables import tables_of
from language.phrase import Phrase
from tools.contract import Tool

SHORT_REPLY = 1500  # tokens, for a small model that was asked for no length
TOO_SLOW = Phrase(
    en="The model did not write the answer in time. Try again, or choose a faster model.",
    zh="模型没能按时写出回答。请重试，或换一个更快的模型。",
)


@dataclass(frozen=True)
class Writer:
    context: RunContext
    deadline: float | None = None  # on the event loop's clock
    step_id: str | None = None
    shown: set[PassageRef] = field(default_factory=set)  # in the prompts that got a reply

    async def write(
        self,
        template: str,
        groups: Sequence[EvidenceGroup],
        on_text: Callable[[str], None] | None = None,
        tools: Sequence[Tool] = (),
        most_evidence: int = sys.maxsize,
        **values: object,
    ) -> Reply | Phrase:
        """Return the model's reply to the template, or the reason why there is none."""
        run, model = self.context.run, self.context.model
        kinds = [a.kind for a in run.attachments] + ["table"] * bool(tables_of(run))
        kinds += [f"file {file.name}" for file in run.files]
        values["shown"] = ", ".join(dict.fromkeys(kinds))
        shown: set[PassageRef] = set()
        most = longest_reply(run, model.profile("answer").is_small)

        def build(budget: int) -> Request:
            evidence = pack(run, groups, min(budget, most_evidence), shown)
            system, user = model.prompt("answer", template, evidence=evidence, **values)
            return Request(
                system, [UserText(user)], tools, max_tokens=min(most, REPLY_TOKENS) or SHORT_REPLY
            )

        try:
            async with asyncio.timeout_at(self.deadline):
                reply = await complete_whole(model, "answer", build, most, self.step_id, on_text)
        except TimeoutError:
            return TOO_SLOW
        except (ModelError, LimitExceeded) as error:
            if isinstance(error, ModelError) and error.kind == "setting" and not run.result:
                raise
            return error.phrase
        self.shown.update(shown)
        return reply if reply.has_words or (tools and reply.calls) else UNUSABLE
