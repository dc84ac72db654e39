"""Asks the model for the answer's text, or for a part of it."""

import asyncio
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field

from agent.context.model import UNUSABLE, LimitExceeded
from agent.context.run_context import RunContext
from agent.evidence.groups import EvidenceGroup
from agent.evidence.packing import pack
from agent.models.contract import ModelError, Request, UserText
from agent.records.events import PassageRef
from agent.records.reply import Reply
from agent.records.tables import tables_of
from language.phrase import Phrase
from tools.contract import Tool

TOO_SLOW = Phrase(
    en="The model did not write the answer in time. Try again, or choose a faster model.",
    zh="模型没能按时写出回答。请重试，或换一个更快的模型。",
)


@dataclass(frozen=True)
class Writer:
    context: RunContext
    deadline: float  # on the event loop's clock
    shown: set[PassageRef] = field(default_factory=set)  # in the prompts that got a reply

    async def write(
        self,
        template: str,
        groups: Sequence[EvidenceGroup],
        max_tokens: int,
        on_text: Callable[[str], None] | None = None,
        tools: Sequence[Tool] = (),
        **values: object,
    ) -> Reply | Phrase:
        """Return the model's reply to the template, or the reason why there is none."""
        run, model = self.context.run, self.context.model
        kinds = [a.kind for a in run.attachments] + ["table"] * bool(tables_of(run))
        values["shown"] = ", ".join(dict.fromkeys(kinds))
        shown: set[PassageRef] = set()

        def build(budget: int) -> Request:
            evidence = pack(run, groups, budget, shown)
            system, user = model.prompt("answer", template, evidence=evidence, **values)
            return Request(system, [UserText(user)], tools, max_tokens=max_tokens)

        try:
            async with asyncio.timeout_at(self.deadline):
                reply = await model.complete("answer", build, on_text=on_text)
        except TimeoutError:
            return TOO_SLOW
        except (ModelError, LimitExceeded) as error:
            if isinstance(error, ModelError) and error.kind == "setting" and not run.result:
                raise
            return error.phrase
        self.shown.update(shown)
        return reply if reply.has_words or (tools and reply.calls) else UNUSABLE
