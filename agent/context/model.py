"""The model as a run uses it: each call is within the limits, budgeted, dated and recorded."""

import math
import time
from collections.abc import Awaitable, Callable, Mapping
from dataclasses import replace
from datetime import timedelta
from functools import partial
from typing import NoReturn
from zoneinfo import ZoneInfo

from agent.context.journal import Journal
from agent.context.spending import Spending, Unaffordable
from agent.evidence.prompt_budget import FRAME_TOKENS, evidence_budget, reply_room, request_tokens
from agent.models.contract import Listener, Model, ModelError, Request
from agent.records import events as e
from agent.records.reply import Reply, RequestUsage
from agent.records.run import Run
from agent.settings.limits import Limits
from language.phrase import Phrase, PlainError

SHRINKS = 3  # how often the evidence is halved for a prompt that the model finds too long
ROUTINE_ROLES = ("executor", "checker")  # they read and judge, which takes little thinking
LAST_ROLES = ("answer", "checker")  # nothing is held back from them

CALLS_SPENT = Phrase(
    en="The limit of {limit} model calls was reached.", zh="已达到 {limit} 次模型调用的上限。"
)
MONEY_SPENT = Phrase(
    en="The spending cap of ${limit} was reached.", zh="已达到 {limit} 美元的花费上限。"
)

RequestBuilder = Callable[[int], Request]  # builds a request whose evidence fits so many tokens


class LimitExceeded(PlainError):
    """No more model calls may be made, except for the answer."""


class RunModel:
    """`before_call` is awaited ahead of every call and retry. It may return a refusal."""

    def __init__(
        self,
        models: Mapping[e.Role, Model],
        journal: Journal,
        limits: Limits,
        before_call: Callable[[], Awaitable[Phrase | None]],
    ) -> None:
        self._models = models
        self._journal = journal
        self._limits = limits
        self._before_call = before_call
        self._spending = Spending(limits.max_cost, journal.run) if limits.max_cost else None
        self._calls_under_way = 0
        self._shrunk_to: int | None = None

    def evidence_tokens(self, role: e.Role = "executor") -> int:
        """Return how much evidence a prompt should hold: as set, or as suits the model."""
        if "evidence_tokens" in self._limits.model_fields_set:
            return self._limits.evidence_tokens
        return self._models[role].profile.evidence_tokens

    def room_in(self, role: e.Role, build: RequestBuilder) -> int:
        """Return how many tokens of evidence this request has room for."""
        bare, context = _dated(build(0), self._journal.run), self._models[role].profile
        budget = evidence_budget(bare, self.evidence_tokens(role), context.context_tokens)
        return budget if self._shrunk_to is None else min(budget, self._shrunk_to)

    def calls_left(self) -> int:
        """Return how many more calls the limit and the spending cap are likely to allow."""
        run, cap = self._journal.run, self._limits.max_cost
        used, dearest = run.allowance.usage, run.allowance.dearest_call
        left = self._most_calls() - used.model_calls
        return min(left, int((cap - used.known_cost) / dearest)) if cap and dearest else left

    def shares_a_model(self, role: e.Role, other: e.Role) -> bool:
        return self._models[role] is self._models[other]

    async def complete(
        self,
        role: e.Role,
        build: RequestBuilder,
        step_id: str | None = None,
        on_text: Callable[[str], None] | None = None,
    ) -> Reply:
        """Make one call. Raises LimitExceeded or ModelError."""
        self._check_calls(role)
        self._calls_under_way += 1
        try:
            await self._journal.stored()
            await self._admit()
            listener = Listener(on_text, self._record_wait)
            if self._spending:
                kept = 0 if role in LAST_ROLES else self.evidence_tokens("answer") + FRAME_TOKENS
                listener = replace(listener, reserve=partial(self._spending.reserve, kept))
            return await self._recorded(role, build, listener, step_id)
        finally:
            self._calls_under_way -= 1

    async def _recorded(
        self, role: e.Role, build: RequestBuilder, listener: Listener, step_id: str | None
    ) -> Reply:
        """A call counts however it ends, or cutting calls short would slip past the limit."""
        model, began = self._models[role], time.monotonic()
        reply, fault, is_made = Reply(spend=RequestUsage(cost=0)), None, True
        try:
            reply = await self._fitted(role, build, listener)
        except ModelError as error:
            fault = error.phrase
            raise
        except Unaffordable:
            is_made = False
            self._refuse(MONEY_SPENT.fill(limit=f"{self._limits.max_cost:g}"))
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
            if is_made:
                self._journal.record(called)
        return reply

    async def _fitted(self, role: e.Role, build: RequestBuilder, listener: Listener) -> Reply:
        """Send the request with as much evidence as fits, and with less after an overflow."""
        run, model, shrinks = self._journal.run, self._models[role], 0
        affordable = math.inf
        while True:
            budget = int(min(self.room_in(role, build), affordable))
            request = _dated(build(budget), run)
            room = reply_room(request, model.profile)
            request = replace(request, max_tokens=room, little_thinking=role in ROUTINE_ROLES)
            try:
                return await model.complete(request, listener)
            except Unaffordable:
                if (
                    role != "answer" or shrinks == SHRINKS
                ):  # an answer from less is better than none
                    raise
                shrinks += 1
                affordable = min(budget, request_tokens(request)) // 2
            except ModelError as error:
                if error.kind != "overflow" or shrinks == SHRINKS:
                    raise
                await self._admit()
                shrinks += 1
                self._shrunk_to = min(budget, request_tokens(request)) // 2

    def _check_calls(self, role: e.Role) -> None:
        """One call is held back for the answer."""
        ahead, most = self._calls_under_way + (role not in LAST_ROLES), self._most_calls()
        if self._journal.run.allowance.usage.model_calls + ahead >= most:
            self._refuse(CALLS_SPENT.fill(limit=most))

    def _most_calls(self) -> int:
        run = self._journal.run
        return self._limits.model_calls_for(run.item_count, run.part_count)

    def _refuse(self, reason: Phrase) -> NoReturn:
        if not self._journal.run.result:  # once there is an answer, a limit leaves no hole in it
            self._journal.record(e.LimitReached(reason=reason))
        raise LimitExceeded(reason)

    async def _record_wait(self, reason: Phrase) -> None:
        await self._admit()
        self._journal.record(e.Delayed(reason=reason))

    async def _admit(self) -> None:
        if refusal := await self._before_call():
            self._refuse(refusal)


def _dated(request: Request, run: Run) -> Request:
    """Add today's date, last in the system prompt so that the text before it stays cacheable."""
    zone, today = run.start.timezone, run.today
    line = f"Today is {today:%A} {today} ({zone}); tomorrow is {today + timedelta(days=1)}."
    if (asked := run.start.at.astimezone(ZoneInfo(zone)).date()) != today:
        line += f" The question was asked on {asked}."
    return replace(request, system=f"{request.system}\n\n{line}")
