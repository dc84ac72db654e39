"""The model as a run uses it: each call is within the limits, budgeted, dated and recorded."""

import time
from collections.abc import Awaitable, Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import timedelta
from functools import partial
from typing import Any, NoReturn
from zoneinfo import ZoneInfo

from jinja2 import Template

from agent.context.journal import Journal
from agent.context.spending import Spending, Unaffordable
from agent.context.toolset import Toolset
from agent.evidence.prompt_budget import FRAME_TOKENS, evidence_budget, reply_room, request_tokens
from agent.models.contract import Listener, Message, Model, ModelError, Request, UserText
from agent.models.lenient_json import fields_so_far
from agent.models.profile import ModelProfile
from agent.models.shapes import Schema, Shape, read_reply, schema_of
from agent.prompts import Prompt, render
from agent.records import events as e
from agent.records.decisions import ruled_out
from agent.records.reply import Reply, RequestUsage
from agent.records.run import Run
from agent.settings.limits import Limits
from language.phrase import Phrase, PlainError
from language.tokens import clip, tokens

ATTEMPTS = 2  # at a typed question
SHRINKS = 3  # how often the evidence is halved for a prompt that the model finds too long
ROUTINE_ROLES = ("executor", "checker")  # they read and judge, which takes little thinking
LAST_ROLES = ("answer", "checker")  # nothing is held back from them

CALLS_SPENT = Phrase(
    en="The limit of {limit} model calls was reached.", zh="已达到 {limit} 次模型调用的上限。"
)
MONEY_SPENT = Phrase(
    en="The spending cap of ${limit} was reached.", zh="已达到 {limit} 美元的花费上限。"
)

UNUSABLE = Phrase(
    en="The model gave no usable reply. Try again, or choose a stronger model.",
    zh="模型没有给出可用的回复。请重试，或换一个更强的模型。",
)

RequestBuilder = Callable[[int], Request]  # builds a request whose evidence fits so many tokens


class LimitExceeded(PlainError):
    """No more model calls may be made, except for the answer."""


@dataclass(frozen=True)
class Failure:
    """Why a typed question has no answer."""

    reason: Phrase
    error: ModelError | None = None  # None if replies came, and none could be used
    cut_reply: Reply | None = None  # if it ran out of room


class RunModel:
    """`before_call` is awaited ahead of every call and retry. It may return a refusal."""

    def __init__(
        self,
        models: Mapping[e.Role, Model],
        journal: Journal,
        limits: Limits,
        toolset: Toolset,
        before_call: Callable[[], Awaitable[Phrase | None]],
    ) -> None:
        self._models = models
        self._journal = journal
        self._limits = limits
        self._toolset = toolset
        self._before_call = before_call
        self._spending = Spending(limits.max_cost, journal.run) if limits.max_cost else None
        self._calls_under_way = 0
        self._shrunk_to: dict[str, int] = {}  # by model, the budget since an overflow

    def profile(self, role: e.Role = "executor") -> ModelProfile:
        return self._models[role].profile

    def room_in(self, role: e.Role, build: RequestBuilder) -> int:
        """Return how many tokens of evidence this request has room for."""
        run = self._journal.run
        on_top = tokens(self._toolset.own_text(run))
        budget = evidence_budget(_dated(build(0), run), self.profile(role), on_top)
        return min(budget, self._shrunk_to.get(self._models[role].name, budget))

    def calls_left(self) -> int:
        """Return how many more calls the limit and the spending cap are likely to allow."""
        run, cap = self._journal.run, self._limits.max_cost
        used, dearest = run.allowance.usage, run.allowance.dearest_call
        left = self._most_calls() - used.model_calls
        return min(left, int((cap - used.known_cost) / dearest)) if cap and dearest else left

    def prompt(self, role: e.Role, template: str | Template, /, **values: object) -> Prompt:
        """Render a template, which may speak of the run's goal, files and abilities."""
        run, toolset = self._journal.run, self._toolset
        of_the_run = {
            "run": run,
            "messages": run.messages,
            "removed": list(ruled_out(run).values()),
            "language": run.brief.language_name if run.brief else "the language of the question",
            "abilities": toolset.needed_by(run),
            "files": toolset.listing,
            "own_text": toolset.own_text(run),
            "is_offline": toolset.is_offline,
            "is_small": self.profile(role).is_small,
        }
        return render(template, **of_the_run | values)

    async def ask(
        self,
        shape: type[Shape],
        template: str | Template,
        /,
        *,
        role: e.Role = "executor",
        step_id: str | None = None,
        max_tokens: int = 1024,
        narrow: Mapping[str, Schema | None] = {},
        check: Callable[[Shape], Sequence[str]] = lambda _: (),
        on_partial: Callable[[dict[str, Any]], None] | None = None,
        may_be_cut: bool = False,
        given: Mapping[str, object] = {},
        pictures: Sequence[bytes] = (),
        **values: object,
    ) -> Shape | Failure:
        """Ask a typed question. An unusable reply is asked for once more, with its faults named.

        A value that is a function is called with the tokens that the prompt has room for; those
        that are `given` are taken as they are, under any name. `narrow` is
        as for `schema_of`, and `check` returns further faults. With `may_be_cut`, a reply that
        runs out of room is handed back in the failure. Raises LimitExceeded, and ModelError for a
        wrong setting.
        """
        schema, retry = schema_of(shape, narrow), ""
        on_text = (lambda text: on_partial(fields_so_far(text))) if on_partial else None

        def build(budget: int) -> Request:
            filled = {name: v(budget) if callable(v) else v for name, v in values.items()}
            system, user = self.prompt(role, template, **{"schema": schema, **filled, **given})
            return Request(
                system, [UserText(user + retry)], (), schema, max_tokens, pictures=pictures
            )

        for _ in range(ATTEMPTS):
            try:
                reply = await self.complete(role, build, step_id, on_text)
            except ModelError as error:
                if error.kind == "setting":
                    raise
                return Failure(error.phrase, error)
            if reply.cut and may_be_cut:
                return Failure(UNUSABLE, cut_reply=reply)
            read = ["It was too long."] if reply.cut else read_reply(shape, reply, narrow)
            faults = read if isinstance(read, list) else check(read)
            if not (faults or isinstance(read, list)):
                return read
            named = clip(" ".join(faults), 300)
            retry = f"\n\nYour last reply could not be used. {named} Reply again, with JSON only."
        return Failure(UNUSABLE)

    async def complete(
        self,
        role: e.Role,
        build: RequestBuilder,
        step_id: str | None = None,
        on_text: Callable[[str], None] | None = None,
        on_argument: Callable[[str], None] | None = None,
        then: Sequence[Message] = (),
    ) -> Reply:
        """Make one call. Raises LimitExceeded or ModelError.

        `then` are messages that follow the request's own, and take no room from its evidence.
        """
        self._check_calls(role)
        self._calls_under_way += 1
        try:
            await self._journal.stored()
            await self._admit()
            listener = Listener(on_text, self._record_wait, on_argument)
            if self._spending:
                kept = (
                    0
                    if role in LAST_ROLES
                    else self.profile("answer").evidence_tokens + FRAME_TOKENS
                )
                listener = replace(listener, reserve=partial(self._spending.reserve, kept))
            return await self._recorded(role, build, then, listener, step_id)
        finally:
            self._calls_under_way -= 1

    async def _recorded(
        self,
        role: e.Role,
        build: RequestBuilder,
        then: Sequence[Message],
        listener: Listener,
        step_id: str | None,
    ) -> Reply:
        """A call counts however it ends, or cutting calls short would slip past the limit."""
        model, began = self._models[role], time.monotonic()
        reply, fault, is_made = Reply(usage=RequestUsage(cost=0)), None, True
        try:
            reply = await self._fitted(role, build, then, listener)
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
                usage=reply.usage,
                thinking=reply.thinking,
                fault=fault,
            )
            if is_made:
                self._journal.record(called)
        return reply

    async def _fitted(
        self, role: e.Role, build: RequestBuilder, then: Sequence[Message], listener: Listener
    ) -> Reply:
        """Send the request with as much evidence as fits, and with less after an overflow."""
        run, model, shrinks = self._journal.run, self._models[role], 0
        budget = self.room_in(role, build)
        while True:
            request = _dated(build(budget), run)
            request = replace(request, messages=[*request.messages, *then])
            room = reply_room(request, model.profile)
            request = replace(request, max_tokens=room, little_thinking=role in ROUTINE_ROLES)
            try:
                return await model.complete(request, listener)
            except Unaffordable:
                if (
                    role != "answer" or shrinks == SHRINKS
                ):  # an answer from less is better than none
                    raise
            except ModelError as error:
                if error.kind != "overflow" or shrinks == SHRINKS:
                    raise
                await self._admit()
                self._shrunk_to[model.name] = min(budget, request_tokens(request)) // 2
            budget = min(budget // 2, request_tokens(request) // 2, self.room_in(role, build))
            shrinks += 1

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
