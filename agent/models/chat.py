"""A model behind any Chat Completions endpoint: it adapts to refusals and waits out outages."""

import asyncio
import json
import random
from collections import defaultdict
from collections.abc import Callable
from contextlib import AbstractAsyncContextManager, nullcontext
from dataclasses import dataclass, replace
from functools import reduce
from typing import TYPE_CHECKING, Any, NamedTuple

from cachetools import LRUCache

from agent.models import error_messages, ollama
from agent.models.contract import Estimate, Listener, ModelError, Request, Reservation, UserText
from agent.models.endpoint import Endpoint
from agent.models.incoming import ReplyBuilder
from agent.models.outgoing import (
    least_reply,
    limit_reply,
    reply_limit,
    without_pictures,
    write_body,
)
from agent.models.prices import listed_context, price_of, together, usage_of
from agent.models.profile import DEFAULT_PROFILE, ModelProfile
from agent.models.provider_error import ProviderError
from agent.models.providers import Quirk
from agent.models.quirks import quirk_guessed, quirk_named, refuses_pictures
from agent.models.throttle import Throttle, throttle_for
from agent.records.reply import Reply, RequestUsage
from language.phrase import Phrase
from language.tokens import tokens

if TYPE_CHECKING:
    from agent.models.connection import Connection

NO_MODELS = Phrase(
    en="The server at {host} lists no chat model. Load one there, or name one in your settings.",
    zh="{host} 上没有可用的对话模型。请先在那里加载一个，或在设置中填写模型名称。",
)
NO_PICTURES = Phrase(en="The model does not take pictures.", zh="这个模型不能看图片。")

LOCAL_SLOWNESS = 6  # a model on the user's own computer or network gets this many times as long
THROTTLE_SLOWNESS = 8  # so that the usual waits add up to the minute that a throttle lasts
MORE_ROUNDS = 3  # of 429s from a provider that has been answering: the waits then pass a minute
MOST_REQUEUES = 20  # for one call that is refused while others get through
NO_CALL_WAS_MADE = "Your last reply was a tool call that could not be made. {instead}"
CALL_PROPERLY = "Call a tool in the way that you were told to, or answer in plain words."
ANSWER_IN_WORDS = "No tool can be used now: answer in plain words, from what is above."


@dataclass(frozen=True)
class RetryPolicy:
    """How long to keep trying. Times are in seconds."""

    attempts: int = 5
    backoff: float = 0.5  # the first wait; each later one is twice as long
    longest_wait: float = 60  # a provider that asks for more is given up on
    first_token: float = 90  # unless the model's profile names a wait
    stall: float = 45  # grows and shrinks with the wait for the first token


DEFAULT_RETRIES = RetryPolicy()

# What refusals have shown of each address, model and key. Every run in this process shares it.
LEARNED: LRUCache[tuple[str, str, int], ModelProfile] = LRUCache(256)


class _Answer(NamedTuple):
    reply: Reply
    thinks: bool
    is_starved: bool  # thinking took the room that was meant for the reply
    called_in_vain: bool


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
        retries: RetryPolicy = DEFAULT_RETRIES,
        profile: ModelProfile = DEFAULT_PROFILE,
    ) -> None:
        self._profile = profile
        self._endpoint = endpoint
        self._retries = retries
        self._model = endpoint.model
        self._listed_context: int | None = None  # looked up after a reply: the list loads slowly
        self._served_context: int | None = None  # as Ollama reports it
        self._connection: Connection | None = None
        self._connecting = asyncio.Lock()
        # A guess may be wrong, so it holds only for this run and for requests of the same shape.
        self._guesses: defaultdict[str, set[Quirk]] = defaultdict(set)
        self._remedy: set[Quirk] = set()  # for too much thinking, once one has worked in this run

    @property
    def name(self) -> str:
        return self._model or self._endpoint.preset.label

    @property
    def profile(self) -> ModelProfile:
        """The given profile, with what the preset says and what refusals have shown."""
        preset, learned = self._endpoint.preset, self._learned
        shown = replace(
            learned,
            context_tokens=self._served_context or learned.context_tokens,
            quirks=learned.quirks.union(preset.quirks),
        )
        assumed = ollama.assumed_context() if preset.cuts_prompts else self._listed_context
        return self._profile.fitted(shown, assumed)

    @property
    def first_token_seconds(self) -> float:
        is_local = self._endpoint.preset.local or self._endpoint.is_nearby
        usual = self._retries.first_token * (LOCAL_SLOWNESS if is_local else 1)
        return self._profile.first_token_seconds or usual

    async def aclose(self) -> None:
        connection, self._connection = self._connection, None
        if connection:
            await connection.aclose()

    async def prepare(self) -> None:
        """Find out the context of a server that would never refuse a prompt for its length."""
        if not self._endpoint.preset.cuts_prompts or self._served_context:
            return
        connection, wait = await self._connected(), self.first_token_seconds
        try:
            self._model = self._model or await self._first_listed(connection)
        except ProviderError:
            return  # the first call meets the same fault, and gives the advice
        self._served_context = await ollama.served_context(connection, self._model, wait)

    async def complete(self, request: Request, listener: Listener | None = None) -> Reply:
        listener = listener or Listener()
        listener = replace(listener, on_text=_when_changed(listener.on_text))
        connection, throttle = await self._connected(), throttle_for(self._endpoint)
        await self.prepare()
        failures = requeues = 0
        with throttle.joined():
            while True:
                try:
                    self._model = self._model or await self._first_listed(connection)
                    return await self._until_usable(connection, request, listener)
                except ProviderError as fault:
                    error_messages.recode(fault, self._endpoint)
                    if is_busy := fault.status == 429 and bool(self._model):
                        requeues += 1
                        wait = self._pause_after(fault, throttle, requeues)
                    else:
                        failures += 1
                        wait = self._wait_after(fault, failures, connection.has_answered)
                    if wait is None:
                        raise self._error(fault, connection.has_answered) from None
                    reason = error_messages.waiting(fault, self._endpoint, wait)
                with throttle.paused() if is_busy else nullcontext():
                    if listener.on_wait:
                        await listener.on_wait(reason)
                    await asyncio.sleep(wait)

    async def _until_usable(
        self, connection: "Connection", request: Request, listener: Listener
    ) -> Reply:
        """Ask again after a reply that was lost to thinking, or to a call that cannot be made."""
        answers = [await self._negotiate(connection, request, listener)]
        for remedy in self._remedies() if answers[-1].is_starved else ():
            quirks = self.profile.quirks | self._guesses_for(request) | remedy
            body = write_body(request, self._model, quirks, self.profile.minute_tokens)
            try:
                answers.append(await self._ask(connection, request, body, listener))
            except ProviderError as fault:
                if error_messages.may_pass(fault):
                    raise
                continue  # this server takes no such limit, or no such parameter
            self._remedy = remedy
            break
        if answers[-1].called_in_vain:
            instead = CALL_PROPERLY if request.tools else ANSWER_IN_WORDS
            told = UserText(NO_CALL_WAS_MADE.format(instead=instead))
            again = replace(request, messages=[*request.messages, told])
            answers.append(await self._negotiate(connection, again, listener))
        usage = reduce(together, (answer.reply.usage for answer in answers))
        reply, _, _, lost_its_end = answers[-1]
        return reply.model_copy(update={"usage": usage, "cut": reply.cut or lost_its_end})

    def _remedies(self) -> list[set[Quirk]]:
        """More room and less thinking; or whichever of the two the server takes."""
        less = Quirk.NO_THINKING if self._endpoint.preset.local else Quirk.LITTLE_THINKING
        return [] if self._remedy else [{Quirk.THINKS_LONG, less}, {Quirk.THINKS_LONG}, {less}]

    def _guesses_for(self, request: Request) -> set[Quirk]:
        return self._guesses[json.dumps([request.schema, [t.name for t in request.tools]])]

    async def _negotiate(
        self, connection: "Connection", request: Request, listener: Listener
    ) -> _Answer:
        """Ask in ever plainer forms until one is taken. Each round adds a quirk, so it ends."""
        guesses = self._guesses_for(request)
        named: set[Quirk] = set()
        guessed: set[Quirk] = set()
        total = RequestUsage(cost=0)
        while True:
            quirks = self.profile.quirks | self._remedy | guesses | named | guessed
            body = write_body(request, self._model, quirks, self.profile.minute_tokens)
            try:
                answer = await self._ask(connection, request, body, listener)
            except ProviderError as fault:
                if request.pictures and refuses_pictures(fault):
                    self._learn(quirks=self._learned.quirks | {Quirk.NO_PICTURES})
                    raise ModelError("service", NO_PICTURES) from None
                if quirk := quirk_named(fault, body, quirks):
                    named.add(quirk)
                elif quirk := quirk_guessed(fault, body):
                    guessed.add(quirk)
                else:
                    raise
                continue
            # Only a reply proves that the refusals were read rightly.
            self._learn(quirks=self._learned.quirks.union(named, [Quirk.THINKS] * answer.thinks))
            guesses |= guessed
            total = together(total, answer.reply.usage)
            if not (answer.is_starved and Quirk.THINKS not in quirks):
                return answer._replace(reply=answer.reply.model_copy(update={"usage": total}))

    async def _ask(
        self,
        connection: "Connection",
        request: Request,
        body: dict[str, Any],
        listener: Listener,
    ) -> _Answer:
        """Where a plan counts the reply's limit as used, that limit is lowered to what is left."""
        try:
            return await self._send(connection, request, body, listener)
        except ProviderError as fault:
            if not (sizes := error_messages.minute_limit_in(fault)):
                raise
            allowed, requested = sizes
            self._learn(minute_tokens=allowed)
            if (left := reply_limit(body) - (requested - allowed)) < least_reply(request):
                raise
        limit_reply(body, left)
        return await self._send(connection, request, body, listener)

    async def _send(
        self,
        connection: "Connection",
        request: Request,
        body: dict[str, Any],
        listener: Listener,
    ) -> _Answer:
        context = self.profile.context_tokens if self._endpoint.preset.cuts_prompts else None
        if context and ollama.may_be_cut(body, context):
            raise ModelError("overflow", error_messages.OVERFLOW)
        builder = ReplyBuilder(request)
        async with await self._reservation(body, listener) as reservation:
            limit_reply(body, reservation.reply_tokens)
            try:
                await self._receive(connection, body, builder, listener)
            finally:
                reservation.written_tokens = builder.written_tokens
            usage = await usage_of(builder.usage, builder.model or self._model, self._endpoint)
            reservation.usage = usage
        if self._served_context and ollama.was_cut(usage.input_tokens, self._served_context):
            if listener.on_text:
                listener.on_text("")
            raise ModelError("overflow", error_messages.OVERFLOW)
        reply = (
            await asyncio.to_thread(builder.reply) if builder.may_need_repair else builder.reply()
        )
        if listener.on_text:
            listener.on_text(reply.text)
        if not self.profile.context_tokens:
            self._listed_context = await listed_context(self._model, self._endpoint)
        thought = (builder.usage and builder.usage.thinking_tokens) or tokens(reply.thinking)
        is_unsaid = builder.is_out_of_room and not (reply.text or reply.calls)
        spare = max(0, reply_limit(body) - request.max_tokens)
        return _Answer(
            reply.model_copy(update={"usage": usage}),
            thinks=bool(thought or is_unsaid),
            is_starved=is_unsaid or (builder.is_out_of_room and thought > spare),
            called_in_vain=builder.called_in_vain,
        )

    async def _reservation(
        self, body: dict[str, Any], listener: Listener
    ) -> AbstractAsyncContextManager[Reservation]:
        if not listener.reserve:
            return nullcontext(Reservation(reply_limit(body)))
        messages, prompt = without_pictures(body)
        prompt += tokens(json.dumps(body | {"messages": messages}, ensure_ascii=False))
        price = await price_of(self._model, self._endpoint, prompt)
        return listener.reserve(Estimate(self._model, prompt, reply_limit(body), price))

    async def _receive(
        self,
        connection: "Connection",
        body: dict[str, Any],
        builder: ReplyBuilder,
        listener: Listener,
    ) -> None:
        wait, show = self.first_token_seconds, listener.on_text

        def on_progress() -> None:
            if listener.on_argument and (argument := builder.long_argument()):
                listener.on_argument(argument)
            elif show:
                show(builder.visible())

        try:
            async with throttle_for(self._endpoint).turn():
                await connection.complete(
                    body,
                    builder,
                    on_progress,
                    first_token=wait,
                    stall=self._retries.stall * wait / self._retries.first_token,
                )
        except ProviderError:
            if show:
                show("")
            raise

    def _pause_after(self, fault: ProviderError, throttle: Throttle, requeues: int) -> float | None:
        """How long the whole queue waits after a 429. Attempts are counted for the queue."""
        is_patient = throttle.has_answered and not fault.retry_after
        rounds = self._retries.attempts + MORE_ROUNDS * is_patient
        if throttle.refusals >= rounds or requeues > MOST_REQUEUES:
            return None
        return self._backoff(fault, max(1, throttle.refusals))

    def _wait_after(self, fault: ProviderError, attempt: int, has_answered: bool) -> float | None:
        """How long to wait before the next attempt, or None if there should be none."""
        retries = self._retries
        is_dead = fault.cause in ("unreachable", "garbled") and not has_answered
        attempts = min(retries.attempts, 2) if is_dead else retries.attempts
        return self._backoff(fault, attempt) if attempt < attempts else None

    def _backoff(self, fault: ProviderError, attempt: int) -> float | None:
        retries = self._retries
        if not error_messages.may_pass(fault):
            return None
        if fault.retry_after is not None:
            return fault.retry_after if fault.retry_after <= retries.longest_wait else None
        # The jitter keeps steps that failed together from coming back together.
        wait = retries.backoff * 2.0 ** (attempt - 1) * random.uniform(1, 1.5)
        wait *= THROTTLE_SLOWNESS if fault.code == error_messages.THROTTLED else 1
        return min(wait, retries.longest_wait)

    def _error(self, fault: ProviderError, has_answered: bool) -> ModelError:
        error = error_messages.error_for(fault, self._endpoint, has_answered=has_answered)
        if error.kind == "overflow" and (length := error_messages.context_length_in(fault)):
            self._learn(context_tokens=length)
        return error

    async def _connected(self) -> "Connection":
        async with self._connecting:
            self._connection = self._connection or await connect(self._endpoint)
            return self._connection

    async def _first_listed(self, connection: "Connection") -> str:
        try:
            names = await connection.models(self.first_token_seconds)
        except ProviderError as fault:
            if error := error_messages.no_list(fault, self._endpoint):
                raise error from None
            raise
        if names:
            return names[0]
        raise ModelError("setting", NO_MODELS.fill(host=self._endpoint.host))

    @property
    def _learned(self) -> ModelProfile:
        return LEARNED.get(self._identity, DEFAULT_PROFILE)

    @property
    def _identity(self) -> tuple[str, str, int]:
        """With the key, since one visitor's free plan says nothing of another's."""
        return self._endpoint.base_url, self._model, hash(self._endpoint.api_key)

    def _learn(self, **changes: Any) -> None:
        LEARNED[self._identity] = replace(self._learned, **changes)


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
