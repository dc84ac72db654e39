"""The model as a run uses it: each call is within the limits, budgeted, dated and recorded."""

import time
from collections.abc import Awaitable, Callable, Mapping
from dataclasses import replace
from datetime import timedelta
from typing import NoReturn
from zoneinfo import ZoneInfo

from agent.context.journal import Journal
from agent.evidence.prompt_budget import evidence_budget, request_tokens
from agent.models.contract import Listener, Model, ModelError, Request
from agent.records import events as e
from agent.records.reply import Reply, RequestUsage
from agent.records.run import Run
from agent.settings.limits import Limits
from language.phrase import Phrase, PlainError

SHRINKS = 3  # how often the evidence is halved for a prompt that the model finds too long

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
    """`before_call` is awaited ahead of every call, and returns a reason to refuse it, or None."""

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
        self._calls_under_way = 0
        self._shrunk_to: int | None = None

    async def complete(
        self,
        role: e.Role,
        build: RequestBuilder,
        step_id: str | None = None,
        streamed: bool = False,
    ) -> Reply:
        """Make one call. Raises LimitExceeded or ModelError."""
        self._check_limits(role)
        self._calls_under_way += 1
        try:
            await self._journal.stored()
            if refusal := await self._before_call():
                self._refuse(refusal)
            listener = Listener(self._journal.draft if streamed else None, self._record_wait)
            return await self._recorded(role, build, listener, step_id)
        finally:
            self._calls_under_way -= 1

    async def _recorded(
        self, role: e.Role, build: RequestBuilder, listener: Listener, step_id: str | None
    ) -> Reply:
        """A call counts however it ends, or cutting calls short would slip past the limit."""
        model, began = self._models[role], time.monotonic()
        reply, fault = Reply(spend=RequestUsage(cost=0)), None
        try:
            reply = await self._fitted(model, build, listener)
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
            self._journal.record(called)
        return reply

    async def _fitted(self, model: Model, build: RequestBuilder, listener: Listener) -> Reply:
        """Send the request with as much evidence as fits, and with less after an overflow."""
        run, shrinks = self._journal.run, 0
        while True:
            profile, bare = model.profile, _dated(build(0), run)
            budget = evidence_budget(bare, self._limits.evidence_tokens, profile.context_tokens)
            if self._shrunk_to is not None:
                budget = min(budget, self._shrunk_to)
            request = _dated(build(budget), run)
            room = min(request.max_tokens, profile.reply_tokens or request.max_tokens)
            try:
                return await model.complete(replace(request, max_tokens=room), listener)
            except ModelError as error:
                if error.kind != "overflow" or shrinks == SHRINKS:
                    raise
                shrinks += 1
                self._shrunk_to = min(budget, request_tokens(request)) // 2

    def _check_limits(self, role: e.Role) -> None:
        """One call, and about one call's cost, are held back for the answer."""
        allowance, limits = self._journal.run.allowance, self._limits
        ahead = 0 if role == "answer" else self._calls_under_way + (role != "checker")
        cost = allowance.usage.known_cost + ahead * allowance.dearest_call
        if allowance.usage.model_calls + ahead >= limits.max_model_calls:
            self._refuse(CALLS_SPENT.fill(limit=limits.max_model_calls))
        if limits.max_cost is not None and cost >= limits.max_cost:
            self._refuse(MONEY_SPENT.fill(limit=f"{limits.max_cost:g}"))

    def _refuse(self, reason: Phrase) -> NoReturn:
        if not self._journal.run.result:  # once there is an answer, a limit leaves no hole in it
            self._journal.record(e.LimitReached(reason=reason))
        raise LimitExceeded(reason)

    async def _record_wait(self, reason: Phrase) -> None:
        self._journal.record(e.Delayed(reason=reason))


def _dated(request: Request, run: Run) -> Request:
    """Add today's date, last in the system prompt so that the text before it stays cacheable."""
    zone, today = run.start.timezone, run.today
    line = f"Today is {today:%A} {today} ({zone}); tomorrow is {today + timedelta(days=1)}."
    if (asked := run.start.at.astimezone(ZoneInfo(zone)).date()) != today:
        line += f" The question was asked on {asked}."
    return replace(request, system=f"{request.system}\n\n{line}")
