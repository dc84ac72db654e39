"""What a call cost."""

import asyncio
import math

from agent.models.chunks import ReportedUsage
from agent.models.endpoint import Endpoint
from agent.records.reply import RequestUsage


async def usage_of(usage: ReportedUsage | None, model: str, endpoint: Endpoint) -> RequestUsage:
    usage = usage or ReportedUsage()
    cost = 0.0 if endpoint.preset.local else _stated_cost(usage)
    may_be_listed = endpoint.preset.price_list or not endpoint.is_nearby
    if cost is None and usage.prompt_tokens and may_be_listed:
        cost = await asyncio.to_thread(_listed_cost, usage, model, endpoint)
    return RequestUsage(
        input_tokens=usage.prompt_tokens or 0, output_tokens=usage.completion_tokens or 0, cost=cost
    )


def together(first: RequestUsage, second: RequestUsage) -> RequestUsage:
    return RequestUsage(
        input_tokens=first.input_tokens + second.input_tokens,
        output_tokens=first.output_tokens + second.output_tokens,
        cost=None if first.cost is None or second.cost is None else first.cost + second.cost,
    )


def _stated_cost(usage: ReportedUsage) -> float | None:
    if not isinstance(usage.cost, int | float) or not 0 <= usage.cost < math.inf:
        return None
    # With the user's own key behind it, OpenRouter's figure is only its fee.
    upstream = usage.is_byok and usage.cost_details and usage.cost_details.upstream_inference_cost
    return usage.cost + (upstream or 0.0)


def _listed_cost(usage: ReportedUsage, model: str, endpoint: Endpoint) -> float | None:
    import genai_prices

    cached = usage.prompt_tokens_details.cached_tokens if usage.prompt_tokens_details else None
    tokens = genai_prices.Usage(
        input_tokens=usage.prompt_tokens,
        output_tokens=usage.completion_tokens or 0,
        cache_read_tokens=cached or 0,
    )
    try:
        if price_list := endpoint.preset.price_list:
            price = genai_prices.calc_price(tokens, model, provider_id=price_list)
        else:
            price = genai_prices.calc_price(tokens, model, provider_api_url=endpoint.base_url)
    except (LookupError, ValueError):  # an unlisted model, or counts that do not add up
        return None
    return float(price.total_price)
