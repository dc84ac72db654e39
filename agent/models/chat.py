"""A model behind any Chat Completions endpoint: it adapts to refusals and waits out outages."""

import asyncio
import json
from collections import defaultdict
from collections.abc import Set
from contextlib import AbstractAsyncContextManager, nullcontext
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any, NamedTuple

from cachetools import LRUCache

from agent.models import error_messages, ollama
from agent.models.connection import Connection
from agent.models.contract import (
    Estimate,
    Listener,
    ModelError,
    PriceUnknown,
    Request,
    Reservation,
    UserText,
)
from agent.models.endpoint import Endpoint
from agent.models.incoming import ReplyBuilder
from agent.models.outgoing import (
    Json,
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
from agent.models.quirks import guessed_quirks, named_quirks
from agent.models.retrying import DEFAULT_RETRIES, RetryPolicy, retrying, throttle_for
from agent.records.reply import Reply, RequestUsage
from language.phrase import Phrase
from language.tokens import tokens

NO_MODELS = Phrase(
    en="The server at {host} lists no chat model. Load one there, or name one in your settings.",
    zh="{host} 上没有可用的对话模型。请先在那里加载一个，或在设置中填写模型名称。",
)
NO_PICTURES = Phrase(en="The model does not take pictures.", zh="这个模型不能看图片。")

LOCAL_SLOWNESS = 6  # a model on the user's own computer or network gets this many times as long
LIST_SECONDS = 15
NO_CALL_WAS_MADE = "Your last reply was a tool call that could not be made. {instead}"
CALL_PROPERLY = "Call a tool in the way that you were told to, or answer in plain words."
ANSWER_IN_WORDS = "No tool can be used now: answer in plain words, from what is above."
HELLO = Request("Reply with one word.", [UserText("Say OK.")], max_tokens=16)
# Of two lengths, which tells a fee for each request from a price for each token.
PRICE_TRIALS = (replace(HELLO, messages=[UserText("Say OK. " * 100)]), HELLO)

# What refusals have shown of each address, model and key. Every run in this process shares it.
LEARNED: LRUCache[tuple[str, str, int], ModelProfile] = LRUCache(256)


@dataclass
class _Call:
    """One call to the model, which may take several requests."""

    listener: Listener
    used: list[RequestUsage] = field(default_factory=list)
    shown: str = ""

    def show(self, text: str) -> None:
        if self.listener.on_text and text != self.shown:
            self.shown = text
            self.listener.on_text(text)

    def follow(self, builder: ReplyBuilder) -> None:
        if self.listener.on_argument and (argument := builder.long_argument()):
            self.listener.on_argument(argument)
        elif self.listener.on_text:
            self.show(builder.visible())


class _Answer(NamedTuple):
    reply: Reply
    thinks: bool
    is_starved: bool  # thinking took the room that was meant for the reply
    called_in_vain: bool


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
        self._connection = Connection(endpoint)
        self._listed_context: int | None = None  # looked up after a reply: the list loads slowly
        self._served_context: int | None = None  # as Ollama reports it
        # A guess may be wrong, so it holds only for this run and for requests of the same shape.
        self._guesses: defaultdict[str, set[Quirk]] = defaultdict(set)
        self._remedy: set[Quirk] = set()  # for too much thinking, once one has worked in this run

    @property
    def name(self) -> str:
        return self._endpoint.model or self._endpoint.preset.label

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
        await self._connection.aclose()

    async def offered(self) -> list[str]:
        """Return the names of the chat models at this address. Raises ModelError."""
        try:
            return await self._connection.models(LIST_SECONDS)
        except ProviderError as fault:
            raise error_messages.no_list(fault, self._endpoint) or self._error(fault) from None

    async def prepare(self) -> None:
        """Find out the context of a server that would never refuse a prompt for its length."""
        if not self._endpoint.preset.cuts_prompts or self._served_context:
            return
        try:
            await self._choose_model()
        except ProviderError:
            return  # the first call meets the same fault, and gives the advice
        wait = self.first_token_seconds
        self._served_context = await ollama.served_context(self._connection, self.name, wait)

    async def complete(self, request: Request, listener: Listener | None = None) -> Reply:
        call = _Call(listener or Listener())

        async def attempt() -> Reply:
            await self._choose_model()
            try:
                return await self._until_usable(call, request)
            except PriceUnknown:
                await self._learn_price(call)
                return await self._until_usable(call, request)

        await self.prepare()
        try:
            return await retrying(attempt, self._retries, self._connection, call.listener)
        except ProviderError as fault:
            raise self._error(fault) from None

    async def _choose_model(self) -> None:
        """Where none is named, take the first that the server lists."""
        if self._endpoint.model:
            return
        try:
            async with throttle_for(self._endpoint).turn():
                names = await self._connection.models(self.first_token_seconds)
        except ProviderError as fault:
            raise error_messages.no_list(fault, self._endpoint) or fault from None
        if not names:
            raise ModelError("setting", NO_MODELS.fill(host=self._endpoint.host))
        self._endpoint = replace(self._endpoint, model=names[0])

    async def _learn_price(self, call: _Call) -> None:
        unseen = _Call(Listener(reserve=call.listener.reserve), call.used)
        for trial in PRICE_TRIALS:
            await self._negotiate(unseen, trial, {Quirk.SHORT_OUTPUT})
            if not call.used[-1].cost:
                break

    async def _until_usable(self, call: _Call, request: Request) -> Reply:
        """Ask again after a reply that was lost to thinking, or to a call that cannot be made."""
        had_room, had_remedy = Quirk.THINKS in self.profile.quirks, bool(self._remedy)
        answer = await self._negotiate(call, request)
        if answer.is_starved and not had_room:
            answer = await self._negotiate(call, request)
        if answer.is_starved and not had_remedy:
            answer = await self._with_remedy(call, request) or answer
        if answer.called_in_vain:
            instead = CALL_PROPERLY if request.tools else ANSWER_IN_WORDS
            told = UserText(NO_CALL_WAS_MADE.format(instead=instead))
            answer = await self._negotiate(
                call, replace(request, messages=[*request.messages, told])
            )
        cut = answer.reply.cut or answer.called_in_vain
        return answer.reply.model_copy(update={"usage": together(call.used), "cut": cut})

    async def _with_remedy(self, call: _Call, request: Request) -> _Answer | None:
        """Ask with more room and less thinking, or with whichever of the two the server takes."""
        less = Quirk.NO_THINKING if self._endpoint.preset.local else Quirk.LITTLE_THINKING
        for remedy in ({Quirk.THINKS_LONG, less}, {Quirk.THINKS_LONG}, {less}):
            try:
                answer = await self._ask(call, request, self._guesses_for(request) | remedy)
            except ProviderError as fault:
                if error_messages.may_pass(fault):
                    raise
                continue  # this server takes no such limit, or no such parameter
            self._remedy = remedy
            return answer
        return None

    async def _negotiate(
        self, call: _Call, request: Request, given: Set[Quirk] = frozenset()
    ) -> _Answer:
        """Ask in ever plainer forms until one is taken. Each round adds a quirk, so it ends."""
        guesses = self._guesses_for(request)
        if request.pictures and Quirk.NO_PICTURES in guesses | self.profile.quirks:
            raise ModelError("service", NO_PICTURES)
        named: set[Quirk] = set()
        guessed: set[Quirk] = set()
        while True:
            quirks = self._remedy | guesses | named | guessed | given
            try:
                answer = await self._ask(call, request, quirks)
                break
            except ProviderError as fault:
                is_plainer = partial(self._is_plainer, request, quirks)
                if quirk := next(filter(is_plainer, named_quirks(fault)), None):
                    named.add(quirk)
                elif quirk := next(filter(is_plainer, guessed_quirks(fault)), None):
                    guessed.add(quirk)
                else:
                    raise
        # Only a reply proves that the refusals were read rightly.
        guesses |= guessed
        self._learn(*named, *[Quirk.THINKS] * answer.thinks)
        if request.pictures:
            if Quirk.NO_PICTURES in quirks:
                raise ModelError("service", NO_PICTURES)
            self._learn(Quirk.SEES)
        return answer

    def _is_plainer(self, request: Request, quirks: Set[Quirk], further: Quirk) -> bool:
        """Whether one further quirk would change the request."""
        if further is Quirk.NO_PICTURES and Quirk.SEES in self.profile.quirks:
            return False
        return self._body(request, {*quirks, further}) != self._body(request, quirks)

    def _guesses_for(self, request: Request) -> set[Quirk]:
        return self._guesses[json.dumps([request.schema, [t.name for t in request.tools]])]

    def _body(self, request: Request, quirks: Set[Quirk]) -> Json:
        profile = self.profile
        return write_body(request, self.name, profile.quirks | quirks, profile.minute_tokens)

    async def _ask(self, call: _Call, request: Request, quirks: Set[Quirk]) -> _Answer:
        """Where a plan counts the reply's limit as used, that limit is lowered to what is left."""
        body = self._body(request, quirks)
        try:
            return await self._send(call, request, body)
        except ProviderError as fault:
            if not (sizes := error_messages.minute_limit_in(fault)):
                raise
            allowed, requested = sizes
            self._learn(minute_tokens=allowed)
            if (left := reply_limit(body) - (requested - allowed)) < least_reply(request):
                raise
        limit_reply(body, left)
        return await self._send(call, request, body)

    async def _send(self, call: _Call, request: Request, body: Json) -> _Answer:
        context = self.profile.context_tokens if self._endpoint.preset.cuts_prompts else None
        if context and ollama.may_be_cut(body, context):
            raise ModelError("overflow", error_messages.OVERFLOW)
        builder = ReplyBuilder(request)
        async with await self._reservation(body, call.listener) as reservation:
            limit_reply(body, reservation.reply_tokens)
            try:
                await self._receive(call, body, builder)
            finally:
                reservation.written_tokens = builder.written_tokens
            usage = await usage_of(builder.usage, builder.model or self.name, self._endpoint)
            reservation.usage = usage
        call.used.append(usage)
        if self._served_context and ollama.was_cut(usage.input_tokens, self._served_context):
            call.show("")
            raise ModelError("overflow", error_messages.OVERFLOW)
        reply = (
            await asyncio.to_thread(builder.reply) if builder.may_need_repair else builder.reply()
        )
        call.show(reply.text)
        if not self.profile.context_tokens:
            self._listed_context = await listed_context(self.name, self._endpoint)
        thought = (builder.usage and builder.usage.thinking_tokens) or tokens(reply.thinking)
        is_unsaid = builder.is_out_of_room and not (reply.text or reply.calls)
        spare = max(0, reply_limit(body) - request.max_tokens)
        return _Answer(
            reply,
            thinks=bool(thought or is_unsaid),
            is_starved=is_unsaid or (builder.is_out_of_room and thought > spare),
            called_in_vain=builder.called_in_vain,
        )

    async def _reservation(
        self, body: Json, listener: Listener
    ) -> AbstractAsyncContextManager[Reservation]:
        if not listener.reserve:
            return nullcontext(Reservation(reply_limit(body)))
        messages, prompt = without_pictures(body)
        prompt += tokens(json.dumps(body | {"messages": messages}, ensure_ascii=False))
        price = await price_of(self.name, self._endpoint, prompt)
        may_state = self._endpoint.preset.may_state_cost
        return listener.reserve(Estimate(self.name, prompt, reply_limit(body), price, may_state))

    async def _receive(self, call: _Call, body: Json, builder: ReplyBuilder) -> None:
        wait = self.first_token_seconds
        stall = self._retries.stall * wait / self._retries.first_token
        try:
            async with throttle_for(self._endpoint).turn():
                await self._connection.complete(body, builder, call.follow, wait, stall)
        except ProviderError:
            call.show("")
            raise

    def _error(self, fault: ProviderError) -> ModelError:
        error = error_messages.error_for(fault, self._endpoint, self._connection.has_answered)
        if error.kind == "overflow" and (length := error_messages.context_length_in(fault)):
            self._learn(context_tokens=length)
        return error

    @property
    def _learned(self) -> ModelProfile:
        return LEARNED.get(self._identity, DEFAULT_PROFILE)

    @property
    def _identity(self) -> tuple[str, str, int]:
        """With the key, since one visitor's free plan says nothing of another's."""
        return self._endpoint.base_url, self._endpoint.model, hash(self._endpoint.api_key)

    def _learn(self, *quirks: Quirk, **sizes: Any) -> None:
        known = self._learned
        LEARNED[self._identity] = replace(known, quirks=known.quirks.union(quirks), **sizes)
