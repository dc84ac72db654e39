"""What the stages of one run are handed."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from agent.context.journal import Journal
from agent.context.model import Failure, RunModel
from agent.context.toolset import Toolset
from agent.models.providers import Quirk
from agent.prompts import own_template
from agent.records.run import Run
from agent.settings.limits import Limits
from language.ranking import Ranker
from tools.contract import Data, ToolContext, ToolError


@dataclass(frozen=True)
class RunContext:
    journal: Journal
    model: RunModel
    toolset: Toolset
    ranker: Ranker
    limits: Limits

    @property
    def run(self) -> Run:
        return self.journal.run

    def for_tool(self, step_id: str | None = None) -> ToolContext:
        """Return what a tool may know of the run, with a way to ask its model."""

        async def ask(
            shape: type[Data],
            prompt: str | Path,
            /,
            *,
            max_tokens: int = 1024,
            pictures: Sequence[bytes] = (),
            **values: object,
        ) -> Data:
            template = own_template(prompt)
            reply = await self.model.ask(
                shape,
                template,
                step_id=step_id,
                max_tokens=max_tokens,
                given=values,
                pictures=pictures,
            )
            if isinstance(reply, Failure):
                raise ToolError(reply.reason)
            return reply

        known, profile = self.toolset.context(self.run), self.model.profile("executor")
        return replace(
            known,
            ask=ask,
            evidence_tokens=profile.evidence_tokens,
            is_small=profile.is_small,
            can_see=Quirk.NO_PICTURES not in profile.quirks,
        )
