"""A SearXNG instance, usually one's own."""

import re

from tools.search import api
from tools.search.contract import Hit, Pace, Query
from tools.search.failures import BLOCKED_OR_EMPTY, JSON_OFF, WRONG_ADDRESS, SearchError
from tools.search.settings import SearchSettings
from tools.web.guard import BlockedAddress, web_address

# A bare name, a number, a .local name or a port of its own: such a host seldom has a certificate.
_AT_HOME = re.compile(r"(?:[^./]+|[\d.]+|[^/]+\.(?:local|lan)|[^/]+:(?!443\b)\d+)(?:/|$)")


class Searxng(api.JsonService):
    name = "SearXNG"

    def __init__(self, settings: SearchSettings) -> None:
        super().__init__(settings)
        self.is_trusted = not settings.guarded
        self.pace = Pace(1000, per_second=500) if self.is_trusted else Pace(20, per_second=2)

    async def search(self, query: Query) -> list[Hit]:
        language = "zh-CN" if query.language == "zh" else "en"
        asked = {"q": query.text, "format": "json", "language": language}
        if query.recent:
            asked["time_range"] = query.recent
        url = endpoint(self.settings.searxng_url)
        headers = {"Accept-Language": language}  # or its limiter takes us for a bot
        refusals = {401: WRONG_ADDRESS, 403: JSON_OFF, 404: WRONG_ADDRESS}
        async with self.reply(
            "GET", url, refusals, params=asked, headers=headers, follow_redirects=True
        ) as reply:
            if not reply["results"] and reply.get("unresponsive_engines"):
                raise SearchError(BLOCKED_OR_EMPTY)
            return api.hits(reply["results"], "url", "title", "content", "publishedDate")


def endpoint(typed: str) -> str:
    """The search address, from the instance's address as a person types or pastes it."""
    address = typed.strip().strip("\"'").partition("#")[0].partition("?")[0]
    if "://" not in address:
        address = f"{'http' if _AT_HOME.match(address) else 'https'}://{address}"
    try:
        url = web_address(address)
    except BlockedAddress as error:
        raise SearchError(WRONG_ADDRESS) from error
    return str(url.copy_with(path=f"{url.path.rstrip('/').removesuffix('/search')}/search"))
