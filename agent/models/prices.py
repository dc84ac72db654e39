"""What a call cost, and what else the price list knows of a model."""

import asyncio
import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

from agent.models.chunks import ReportedUsage
from agent.models.endpoint import Endpoint
from agent.records.reply import RequestUsage

if TYPE_CHECKING:
    from genai_prices.types import PriceCalculation


@dataclass(frozen=True)
class Price:
    """In US dollars."""

    input_token: float
    output_token: float
    request: float = 0

    def of(self, prompt_tokens: int, reply_tokens: int) -> float:
        return self.request + prompt_tokens * self.input_token + reply_tokens * self.output_token

    def reply_for(self, dollars: float, prompt_tokens: int, most: int) -> int:
        """Return how many tokens of reply, up to `most`, the dollars buy after the prompt."""
        left = dollars - self.of(prompt_tokens, 0)
        if left < 0:
            return 0
        return most if left >= most * self.output_token else int(left / self.output_token)


async def price_of(model: str, endpoint: Endpoint, prompt_tokens: int) -> Price | None:
    """Return the listed price for a prompt of this length, with none of it cached."""
    if endpoint.preset.local:
        return Price(0, 0)

    async def cost(prompt: int, reply: int) -> float | None:
        usage = ReportedUsage(prompt_tokens=prompt, completion_tokens=reply)
        return (await usage_of(usage, model, endpoint)).cost

    reading, both = await cost(prompt_tokens, 0), await cost(prompt_tokens, 1000)
    if reading is None or both is None:
        return None
    return Price(reading / prompt_tokens, (both - reading) / 1000)


async def usage_of(usage: ReportedUsage | None, model: str, endpoint: Endpoint) -> RequestUsage:
    usage = usage or ReportedUsage()
    cost = 0.0 if endpoint.preset.local else _stated_cost(usage)
    if cost is None and usage.prompt_tokens and _may_be_listed(endpoint):
        price = await asyncio.to_thread(_listed_price, usage, model, endpoint)
        cost = float(price.total_price) if price else None
    return RequestUsage(
        input_tokens=usage.prompt_tokens or 0, output_tokens=usage.output_tokens, cost=cost
    )


async def listed_context(model: str, endpoint: Endpoint) -> int | None:
    if endpoint.preset.local or not _may_be_listed(endpoint):
        return None
    price = await asyncio.to_thread(_listed_price, ReportedUsage(prompt_tokens=1), model, endpoint)
    return price.model.context_window if price else None


def together(usages: Sequence[RequestUsage]) -> RequestUsage:
    costs = [usage.cost for usage in usages]
    return RequestUsage(
        input_tokens=sum(usage.input_tokens for usage in usages),
        output_tokens=sum(usage.output_tokens for usage in usages),
        cost=None if None in costs else sum(filter(None, costs)),
    )


def _stated_cost(usage: ReportedUsage) -> float | None:
    if not isinstance(usage.cost, int | float) or not 0 <= usage.cost < math.inf:
        return None
    # With the user's own key behind it, OpenRouter's figure is only its fee.
    upstream = usage.is_byok and usage.cost_details and usage.cost_details.upstream_inference_cost
    return usage.cost + (upstream or 0.0)


def _may_be_listed(endpoint: Endpoint) -> bool:
    return bool(endpoint.preset.price_list) or not endpoint.is_nearby


def _listed_price(
    usage: ReportedUsage, model: str, endpoint: Endpoint
) -> "PriceCalculation | None":
    import genai_prices

    cached = usage.prompt_tokens_details.cached_tokens if usage.prompt_tokens_details else None
    tokens = genai_prices.Usage(
        input_tokens=usage.prompt_tokens,
        output_tokens=usage.output_tokens,
        cache_read_tokens=cached or 0,
    )
    try:
        if price_list := endpoint.preset.price_list:
            return genai_prices.calc_price(tokens, model, provider_id=price_list)
        return genai_prices.calc_price(tokens, model, provider_api_url=endpoint.base_url)
    except (LookupError, ValueError):  # an unlisted model, or counts that do not add up
        return None
