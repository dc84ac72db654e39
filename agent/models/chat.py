"""A model behind any Chat Completions endpoint: it adapts to refusals and waits out outages."""

import asyncio
import json
import os
import random
from collections import defaultdict
from collections.abc import Callable, Set
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from agent.models import advice
from agent.models.contract import Listener, ModelError, Reply, Request, Spend
from agent.models.endpoint import Endpoint
from agent.models.fault import Fault
from agent.models.incoming import Draft
from agent.models.lessons import Lessons, lessons_about, quirk_guessed, quirk_named
from agent.models.outgoing import prompt_tokens, write_body
from agent.models.prices import spend_of, together
from agent.models.providers import Quirk
from tools.phrase import Phrase

if TYPE_CHECKING:
    from agent.models.connection import Connection

NO_MODELS = Phrase(
    en="The server at {host} lists no chat model. Load one there, or name one in your settings.",
    zh="{host} 上没有可用的对话模型。请先在那里加载一个，或在设置中填写模型名称。",
)

LOCAL_SLOWNESS = 6  # a model on the user's own computer gets this many times as long


@dataclass(frozen=True)
class Patience:
    """How long to keep trying. Times are in seconds."""

    attempts: int = 5
    backoff: float = 0.5  # the first wait; each later one is twice as long
    longest_wait: float = 60  # a provider that asks for more is given up on
    first_token: float = 90
    stall: float = 45


USUAL_PATIENCE = Patience()


async def connect(endpoint: Endpoint) -> "Connection":
    def build() -> "Connection":
        from agent.models.connection import Connection

        return Connection(endpoint)

    return await asyncio.to_thread(build)


class ChatModel:
    def __init__(
        self,
        endpoint: Endpoint,
        *,
        patience: Patience = USUAL_PATIENCE,
        quirks: Set[Quirk] = frozenset(),
    ) -> None:
        self._quirks = {*endpoint.preset.quirks, *quirks}
        self._endpoint = endpoint
        self._patience = patience
        self._model = endpoint.model
        self._connection: Connection | None = None
        self._connecting = asyncio.Lock()
        # A guess may be wrong, so it holds only for this run and for requests of the same shape.
        self._guesses: defaultdict[str, set[Quirk]] = defaultdict(set)

    @property
    def name(self) -> str:
        return self._model or self._endpoint.preset.label

    @property
    def context_tokens(self) -> int | None:
        return self._lessons.context_tokens or self._silent_context

    async def aclose(self) -> None:
        connection, self._connection = self._connection, None
        if connection:
            await connection.aclose()

    async def complete(self, request: Request, listener: Listener | None = None) -> Reply:
        listener = listener or Listener()
        connection = await self._connected()
        show = _when_changed(listener.on_text)
        attempt = 1
        while True:
            try:
                if not self._model:
                    self._model = await self._first_listed(connection)
                return await self._negotiate(connection, request, show)
            except Fault as fault:
                wait = self._wait_after(fault, attempt, connection.has_answered)
                if wait is None:
                    raise self._error(fault, connection.has_answered) from None
                if listener.on_wait:
                    await listener.on_wait(advice.waiting(fault, self._endpoint, wait))
            await asyncio.sleep(wait)
            attempt += 1

    async def _negotiate(
        self, connection: "Connection", request: Request, show: Callable[[str], None] | None
    ) -> Reply:
        """Ask in ever plainer forms until one is taken. Each round adds a quirk, so it ends."""
        lessons = self._lessons
        guesses = self._guesses[json.dumps([request.schema, [t.name for t in request.tools]])]
        named: set[Quirk] = set()
        guessed: set[Quirk] = set()
        spent = Spend(cost=0)
        while True:
            quirks = self._quirks | lessons.quirks | guesses | named | guessed
            body = write_body(request, self._model, quirks)
            try:
                reply, thinks = await self._ask(connection, request, body, show)
            except Fault as fault:
                if quirk := quirk_named(fault, body, quirks):
                    named.add(quirk)
                elif quirk := quirk_guessed(fault, body):
                    guessed.add(quirk)
                else:
                    raise
                continue
            # Only a reply proves that the refusals were read rightly.
            lessons.quirks |= named | ({Quirk.THINKS} if thinks else set())
            guesses |= guessed
            spent = together(spent, reply.spend)
            if not (reply.cut and thinks and Quirk.THINKS not in quirks):
                return reply.model_copy(update={"spend": spent})

    async def _ask(
        self,
        connection: "Connection",
        request: Request,
        body: dict[str, Any],
        show: Callable[[str], None] | None,
    ) -> tuple[Reply, bool]:
        """One request: the reply, and whether the model spent tokens on thinking."""
        if (limit := self._silent_context) and prompt_tokens(body) > limit:
            raise ModelError("overflow", advice.OVERFLOW)
        draft = Draft(request)
        slowness = LOCAL_SLOWNESS if self._endpoint.preset.local else 1
        try:
            await connection.complete(
                body,
                draft,
                lambda: show(draft.visible()) if show else None,
                first_token=self._patience.first_token * slowness,
                stall=self._patience.stall * slowness,
            )
        except Fault:
            if show:
                show("")
            raise
        reply = await asyncio.to_thread(draft.reply) if draft.may_need_repair else draft.reply()
        if show:
            show(reply.text)
        spend = await spend_of(draft.usage, draft.model or self._model, self._endpoint)
        thinks = bool(reply.thinking or draft.hidden_tokens or (reply.cut and draft.is_empty))
        return reply.model_copy(update={"spend": spend}), thinks

    def _wait_after(self, fault: Fault, attempt: int, has_answered: bool) -> float | None:
        """How long to wait before the next attempt, or None if there should be none."""
        patience = self._patience
        is_dead = fault.cause in ("unreachable", "garbled") and not has_answered
        attempts = min(patience.attempts, 2) if is_dead else patience.attempts
        if attempt >= attempts or not advice.may_pass(fault):
            return None
        if fault.retry_after is not None:
            return fault.retry_after if fault.retry_after <= patience.longest_wait else None
        # The jitter keeps steps that failed together from coming back together.
        wait = patience.backoff * 2.0 ** (attempt - 1) * random.uniform(1, 1.5)
        return min(wait, patience.longest_wait)

    def _error(self, fault: Fault, has_answered: bool) -> ModelError:
        error = advice.error_for(fault, self._endpoint, has_answered=has_answered)
        if error.kind == "overflow" and (length := advice.context_length_in(fault)):
            self._lessons.context_tokens = length
        return error

    async def _connected(self) -> "Connection":
        async with self._connecting:
            self._connection = self._connection or await connect(self._endpoint)
            return self._connection

    async def _first_listed(self, connection: "Connection") -> str:
        if names := await connection.models(self._patience.first_token):
            return names[0]
        raise ModelError("setting", NO_MODELS.fill(host=self._endpoint.host))

    @property
    def _lessons(self) -> Lessons:
        return lessons_about(self._endpoint.base_url, self._model)

    @property
    def _silent_context(self) -> int | None:
        preset = self._endpoint.preset
        setting = os.environ.get(preset.context_variable, "").strip()
        return (setting.isdecimal() and int(setting)) or preset.silent_context


def _when_changed(on_text: Callable[[str], None] | None) -> Callable[[str], None] | None:
    if on_text is None:
        return None
    shown = ""

    def show(text: str) -> None:
        nonlocal shown
        if text != shown:
            shown = text
            on_text(text)

    return show
