"""Keeps a run under its spending cap, by reserving each request's worst case before it is sent."""

import asyncio
from collections import defaultdict
from collections.abc import AsyncIterator, Sequence
from contextlib import asynccontextmanager
from statistics import linear_regression

from agent.models.contract import Estimate, PriceUnknown, Reservation
from agent.models.prices import Price
from agent.records.events import ModelCalled
from agent.records.reply import RequestUsage
from agent.records.run import Run

ANSWER_SHARE = 0.25  # the most of the cap that is kept for the answer
ANSWER_REPLY_TOKENS = 7500  # with room to think
# A reply states only its whole cost. A token written costs between these many tokens read.
OUTPUT_WEIGHTS = (1, 8)
SHORTEST_REPLY, SHORT_REPLY, AMPLE_REPLY = 200, 1024, 2048  # tokens
ROUNDING = 1e-9  # dollars
DEAR = Price(15e-6, 75e-6)  # what a model of unknown price is taken to cost at most
TRIAL_TOKENS = 400  # a prompt this short is a trial, which costs next to nothing


class Unaffordable(Exception):
    """The request does not fit under the cap, and none is under way that could leave it room."""


class Spending:
    def __init__(self, cap: float, run: Run) -> None:
        self._cap = cap
        self._spent = run.allowance.usage.known_cost
        self._reserved: list[float] = []
        self._settled = asyncio.Event()
        self._replies: defaultdict[str, list[RequestUsage]] = defaultdict(list)  # by model
        for event in run.events:
            if isinstance(event, ModelCalled) and event.usage.input_tokens:
                self._replies[event.model].append(event.usage)

    @asynccontextmanager
    async def reserve(self, answer_prompt: int, estimate: Estimate) -> AsyncIterator[Reservation]:
        """Wait until the request fits, and hold its worst case until it ends.

        Money is kept for an answer whose prompt has `answer_prompt` tokens, unless that is 0.
        """
        while not (granted := self._grant(estimate, answer_prompt)):
            await self._settled.wait()
        reservation, dollars = granted
        self._reserved.append(dollars)
        try:
            yield reservation
        finally:
            self._reserved.remove(dollars)
            self._charge(estimate, reservation)
            self._settled.set()
            self._settled = asyncio.Event()

    def _grant(self, estimate: Estimate, answer_prompt: int) -> tuple[Reservation, float] | None:
        """Return the reservation and the dollars that it holds, or None if it has to wait."""
        prices, prompt, reply = (
            self._prices(estimate),
            estimate.prompt_tokens,
            estimate.reply_tokens,
        )
        room = self._cap - self._spent + ROUNDING
        if prices and answer_prompt:
            whole = _cost(prices, answer_prompt, ANSWER_REPLY_TOKENS)
            room -= max(min(whole, self._cap * ANSWER_SHARE), _cost(prices, 0, 0))
        # Only a reply shows what a model really costs, so its first request goes alone.
        is_first = not self._replies[estimate.model]
        worst = _cost(prices, prompt, reply)
        if not is_first and worst <= room - sum(self._reserved):
            return Reservation(reply), worst
        if self._reserved:
            return None
        if is_first and not prices and estimate.may_state_cost and prompt > TRIAL_TOKENS:
            reply = DEAR.reply_for(room, prompt, reply)
            if reply < min(estimate.reply_tokens, AMPLE_REPLY):
                raise PriceUnknown
        # Few replies use all their room: a lower limit lets the request go, and the cap still hold.
        affordable = min([reply, *(price.reply_for(room, prompt, reply) for price in prices)])
        useful = min(reply, SHORT_REPLY, max(SHORTEST_REPLY, prompt // 4))
        if affordable < useful or room <= 2 * ROUNDING:
            raise Unaffordable
        return Reservation(affordable), _cost(prices, prompt, affordable) if prices else room

    def _charge(self, estimate: Estimate, reservation: Reservation) -> None:
        """A reply that broke off, or came with no count, is charged for what arrived of it."""
        usage = reservation.usage
        if usage:  # in the terms that the next request is estimated in, however the provider counts
            is_trial = estimate.prompt_tokens <= TRIAL_TOKENS  # then our count is mostly JSON
            counts = {
                "input_tokens": (is_trial and usage.input_tokens) or estimate.prompt_tokens,
                "output_tokens": min(usage.output_tokens, reservation.reply_tokens),
            }
            self._replies[estimate.model].append(usage.model_copy(update=counts))
        if usage and usage.cost is not None:
            self._spent += usage.cost
        elif written := reservation.written_tokens:
            self._spent += _cost(self._prices(estimate), estimate.prompt_tokens, written)

    def _prices(self, estimate: Estimate) -> list[Price]:
        """Return the listed price, and those shown by replies that cost more than it says."""
        listed = [estimate.price] if estimate.price else []
        dearer = [
            usage
            for usage in self._replies[estimate.model]
            if (usage.cost or 0) > _cost(listed, usage.input_tokens, usage.output_tokens) + ROUNDING
        ]
        return listed + [_fitted_price(dearer, weight) for weight in OUTPUT_WEIGHTS if dearer]


def _cost(prices: Sequence[Price], prompt: int, reply: int) -> float:
    return max((price.of(prompt, reply) for price in prices), default=0)


def _fitted_price(replies: Sequence[RequestUsage], weight: int) -> Price:
    """Return a price at which none of these replies would have cost less than it did."""
    sizes = [usage.input_tokens + weight * usage.output_tokens for usage in replies]
    costs = [usage.cost or 0 for usage in replies]
    seen = list(zip(sizes, costs, strict=True))
    if max(sizes) > 2 * min(sizes):  # far enough apart to tell a fee for each request from a rate
        rate = max(0, linear_regression(sizes, costs).slope)
    else:
        rate = max(cost / size for size, cost in seen)
    fee = max(0, *(cost - rate * size for size, cost in seen))
    return Price(rate, rate * weight, fee)
