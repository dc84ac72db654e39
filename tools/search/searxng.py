"""A SearXNG instance, usually one's own."""

import re
from typing import Any

from tools.search import api, failures
from tools.search.contract import Hit, Pace, Query
from tools.search.failures import SearchError
from tools.web.guard import AddressGuard, BlockedAddress, web_address

_REFUSALS = {401: failures.WRONG_ADDRESS, 403: failures.JSON_OFF, 404: failures.WRONG_ADDRESS}
_LANGUAGES = {"en": "en", "zh": "zh-CN"}

# A bare name, a number, a .local name or a port of its own: such a host seldom has a certificate.
_AT_HOME = re.compile(r"(?:[^./]+|[\d.]+|[^/]+\.(?:local|lan)|[^/]+:(?!443\b)\d+)(?:/|$)")


class Searxng:
    name = "SearXNG"
    knows_dates = True

    def __init__(self, address: str, guarded: bool) -> None:
        self._address = address
        self._guard = AddressGuard() if guarded else None
        self.pace = Pace(burst=20, per_second=2) if guarded else Pace(burst=1000, per_second=500)

    async def search(self, query: Query) -> list[Hit]:
        parameters = {"q": query.text, "format": "json", "language": _LANGUAGES[query.language]}
        if query.recent:
            parameters["time_range"] = query.recent
        url = endpoint(self._address)
        headers = {"Accept-Language": parameters["language"]}  # or its limiter takes us for a bot
        request: dict[str, Any] = {"params": parameters, "headers": headers}
        return await api.call(
            "GET", url, _hits, _REFUSALS, self._guard, follow_redirects=True, **request
        )


def endpoint(typed: str) -> str:
    """The search address, from the instance's address as a person types or pastes it."""
    address = typed.strip().strip("\"'").partition("#")[0].partition("?")[0]
    if "://" not in address:
        address = f"{'http' if _AT_HOME.match(address) else 'https'}://{address}"
    try:
        url = web_address(address)
    except BlockedAddress as error:
        raise SearchError(failures.WRONG_ADDRESS) from error
    return str(url.copy_with(path=f"{url.path.rstrip('/').removesuffix('/search')}/search"))


def _hits(reply: Any) -> list[Hit]:
    if not reply["results"] and reply.get("unresponsive_engines"):
        raise SearchError(failures.BLOCKED_OR_EMPTY)
    return [
        Hit.of(r.get("url"), r.get("title"), r.get("content"), r.get("publishedDate"))
        for r in reply["results"]
    ]
