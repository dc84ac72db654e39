"""What the planner, the steps and the answer share while a run is under way."""

import time
from collections.abc import Awaitable, Callable, Mapping
from dataclasses import dataclass, field, replace
from datetime import date, datetime, timedelta
from typing import NoReturn
from zoneinfo import ZoneInfo

from agent import events as e
from agent.evidence.budget import message_tokens, request_tokens
from agent.journal import Journal
from agent.kit import Kit
from agent.models.contract import Listener, Model, ModelError, Reply, Request, Spend
from agent.prompts import Prompt, prompt
from agent.run import Run
from agent.settings.limits import Limits
from tools.phrase import Phrase, PlainError

FRAME_TOKENS = 1400  # instructions and tools; beyond this they eat into the evidence
SHRINKS = 3

CALLS_SPENT = Phrase(
    en="The limit of {limit} model calls was reached.", zh="已达到 {limit} 次模型调用的上限。"
)
MONEY_SPENT = Phrase(
    en="The spending cap of ${limit} was reached.", zh="已达到 {limit} 美元的花费上限。"
)

Draft = Callable[[int], Request]  # writes a request whose evidence fits so many tokens


class OutOfAllowance(PlainError):
    """No more model calls may be made, except for the answer."""


@dataclass
class Work:
    journal: Journal
    limits: Limits
    models: Mapping[e.Role, Model]
    kit: Kit
    charge: Callable[[], Awaitable[Phrase | None]]  # gives the reason when a daily cap is used up
    _calls_under_way: int = field(default=0, init=False)
    _shrunk_to: int | None = field(default=None, init=False)

    @property
    def run(self) -> Run:
        return self.journal.run

    @property
    def today(self) -> date:
        return datetime.now(ZoneInfo(self.run.start.timezone)).date()

    def record(self, *events: e.Event) -> None:
        self.journal.record(*events)

    def prompt(self, name: str, /, **values: object) -> Prompt:
        run, kit = self.run, self.kit
        usual = {"run": run, "messages": run.messages, "files": kit.files, "tools": kit.offered}
        return prompt(name, **(usual | values))

    async def think(
        self, role: e.Role, draft: Draft, step_id: str | None = None, streamed: bool = False
    ) -> Reply:
        """One model call: within the limits, under the budget, dated and recorded."""
        self._check_allowance(role)
        self._calls_under_way += 1
        try:
            await self.journal.stored()
            await self.kit.look_at_files(self.run)
            if refusal := await self.charge():
                self._refuse(refusal)
            listener = Listener(self.journal.draft if streamed else None, self._tell_of_wait)
            return await self._recorded(role, draft, listener, step_id)
        finally:
            self._calls_under_way -= 1

    async def _recorded(
        self, role: e.Role, draft: Draft, listener: Listener, step_id: str | None
    ) -> Reply:
        """A call counts however it ends, or cutting calls short would slip past the limit."""
        model, began = self.models[role], time.monotonic()
        reply, fault = Reply(spend=Spend(cost=0)), None
        try:
            reply = await self._complete(model, draft, listener)
        except ModelError as error:
            fault = error.phrase
            raise
        finally:
            called = e.ModelCalled(
                role=role,
                model=model.name,
                step_id=step_id,
                seconds=round(time.monotonic() - began, 3),
                spend=reply.spend,
                thinking=reply.thinking,
                fault=fault,
            )
            self.record(called)
        return reply

    def _check_allowance(self, role: e.Role) -> None:
        """One call, and about one call's cost, are held back for the answer."""
        allowance, limits = self.run.allowance, self.limits
        ahead = 0 if role == "answer" else 1 + self._calls_under_way
        cost = allowance.usage.known_cost + ahead * allowance.dearest_call
        if allowance.usage.model_calls + ahead >= limits.max_model_calls:
            self._refuse(CALLS_SPENT.fill(limit=limits.max_model_calls))
        if limits.max_cost is not None and cost >= limits.max_cost:
            self._refuse(MONEY_SPENT.fill(limit=f"{limits.max_cost:g}"))

    def _refuse(self, reason: Phrase) -> NoReturn:
        self.record(e.LimitReached(reason=reason))
        raise OutOfAllowance(reason)

    async def _complete(self, model: Model, draft: Draft, listener: Listener) -> Reply:
        shrinks = 0
        while True:
            budget = self._budget(model, self._dated(draft(0)))
            request = self._dated(draft(budget))
            try:
                return await model.complete(request, listener)
            except ModelError as error:
                if error.kind != "overflow" or shrinks == SHRINKS:
                    raise
                shrinks += 1
                self._shrunk_to = min(budget, request_tokens(request)) // 2

    def _budget(self, model: Model, bare: Request) -> int:
        wanted, frame = self.limits.evidence_tokens, request_tokens(bare)
        # The question counts as evidence, so that a longer one makes no longer request.
        taken = max(sum(map(message_tokens, bare.messages)), frame - FRAME_TOKENS)
        bounds = [max(wanted // 4, wanted - taken)]
        if context := model.context_tokens:
            bounds.append(context - frame - min(bare.max_tokens, context // 4))
        if self._shrunk_to is not None:
            bounds.append(self._shrunk_to)
        return max(0, min(bounds))

    def _dated(self, request: Request) -> Request:
        """Last in the system prompt, so that the text before it stays cacheable."""
        zone, today = self.run.start.timezone, self.today
        line = f"Today is {today:%A} {today} ({zone}); tomorrow is {today + timedelta(days=1)}."
        if (asked := self.run.start.at.astimezone(ZoneInfo(zone)).date()) != today:
            line += f" The question was asked on {asked}."
        return replace(request, system=f"{request.system}\n\n{line}")

    async def _tell_of_wait(self, reason: Phrase) -> None:
        self.record(e.Delayed(reason=reason))
