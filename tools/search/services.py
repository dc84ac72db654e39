"""The search services with a hosted API, and each service by its name in the settings."""

import re
from typing import Any
from urllib.parse import quote

import httpx2

from language.phrase import Phrase
from tools.contract import ToolError
from tools.search import api
from tools.search.contract import MAX_HITS, Hit, Pace, Query, Service
from tools.search.ddgs import Ddgs
from tools.search.failures import NEEDS_CONTACT, NO_CREDIT, WRONG_KEY, SearchError
from tools.search.searxng import Searxng
from tools.search.settings import SERVICE_NAMES, SearchSettings
from tools.web.http import user_agent

UNKNOWN_SERVICE = Phrase(
    en="There is no search service called “{name}”. Choose from {names}.",
    zh="没有名为“{name}”的搜索服务。请从 {names} 中选择。",
)

_MARGIN = 0.9  # requests that leave evenly do not arrive so
_BRAVE_WORDS = 50  # more is a 422, which would read as a wrong key
_WIKIPEDIA_CHARACTERS = 300


class Tavily(api.JsonService):
    name, address = "Tavily", "https://api.tavily.com/search"
    pace = Pace(burst=20, per_second=1.5)

    async def search(self, query: Query) -> list[Hit]:
        body = {"query": query.text, "max_results": MAX_HITS}
        if query.language == "zh":
            body["country"] = "china"
        if query.recent:
            body["time_range"] = query.recent
        headers = {"Authorization": f"Bearer {api.usable_key(self.settings.tavily_key)}"}
        refusals = {401: WRONG_KEY, 432: NO_CREDIT, 433: NO_CREDIT}
        async with self.reply("POST", self.address, refusals, json=body, headers=headers) as reply:
            return api.hits(reply["results"], "url", "title", "content", "published_date")


class Brave(api.JsonService):
    name, address = "Brave", "https://api.search.brave.com/res/v1/web/search"
    pace = Pace(burst=1, per_second=_MARGIN)  # the slowest plan's, until a reply tells

    async def search(self, query: Query) -> list[Hit]:
        country, language = ("CN", "zh-hans") if query.language == "zh" else ("US", "en")
        words = " ".join(query.text.split()[:_BRAVE_WORDS])
        asked = {"q": words, "count": MAX_HITS, "country": country, "search_lang": language}
        if query.recent:
            asked["freshness"] = f"p{query.recent[0]}"
        key = api.usable_key(self.settings.brave_key)
        headers = {"X-Subscription-Token": key, "Accept": "application/json"}
        refusals = {401: WRONG_KEY, 402: NO_CREDIT, 422: WRONG_KEY}
        async with self.reply(
            "GET", self.address, refusals, params=asked, headers=headers
        ) as reply:
            if "web" not in reply and reply["type"] == "search":
                return []
            return api.hits(reply["web"]["results"], "url", "title", "description", "page_age")

    def heed(self, response: httpx2.Response) -> None:
        """Each header has a figure for the second and one for the month, where 0 is no limit."""
        limits, left = (
            [int(figure) for figure in re.findall(r"\d{1,12}", response.headers.get(name, ""))]
            for name in ("X-RateLimit-Limit", "X-RateLimit-Remaining")
        )
        if limits and limits[0]:
            self.pace = Pace(burst=1, per_second=_MARGIN * limits[0])
        if response.status_code == 429 and any(limits[1:]) and left[1:] == [0]:
            raise SearchError(NO_CREDIT)


class Bocha(api.JsonService):
    """It can be reached from mainland China."""

    name, address = "Bocha", "https://api.bochaai.com/v1/web-search"
    pace = Pace(burst=12, per_second=1)

    async def search(self, query: Query) -> list[Hit]:
        freshness = f"one{query.recent.title()}" if query.recent else "noLimit"
        body = {"query": query.text, "count": MAX_HITS, "summary": True, "freshness": freshness}
        headers = {"Authorization": f"Bearer {api.usable_key(self.settings.bocha_key)}"}
        refusals = {401: WRONG_KEY, 403: NO_CREDIT}
        async with self.reply("POST", self.address, refusals, json=body, headers=headers) as reply:
            pages = (reply["data"].get("webPages") or {}).get("value") or []
            summed_up = (p | {"summary": p.get("summary") or p.get("snippet")} for p in pages)
            return api.hits(summed_up, "url", "name", "summary", "datePublished")


class Wikipedia(api.JsonService):
    """Its own search, in the query's language. It needs no key."""

    name, address = "Wikipedia", "https://{language}.wikipedia.org"
    pace = Pace(burst=12, per_second=3)
    knows_dates = False

    async def search(self, query: Query) -> list[Hit]:
        site, contact = self.address.format(language=query.language), self.settings.contact
        asked: dict[str, Any] = {"action": "query", "list": "search", "format": "json"}
        asked |= {"srsearch": query.text[:_WIKIPEDIA_CHARACTERS], "srlimit": MAX_HITS}
        url, headers = f"{site}/w/api.php", {"User-Agent": user_agent(contact)}
        refusals = {} if contact.strip() else {403: NEEDS_CONTACT, 429: NEEDS_CONTACT}
        async with self.reply("GET", url, refusals, params=asked, headers=headers) as reply:
            return [
                Hit.of(f"{site}/wiki/{_slug(page['title'])}", page["title"], page.get("snippet"))
                for page in reply["query"]["search"]
            ]


def _slug(title: str) -> str:
    return quote(title.replace(" ", "_"), safe="/:,")


def service_named(name: str, settings: SearchSettings) -> Service:
    if name not in SERVICE_NAMES:
        raise ToolError(UNKNOWN_SERVICE.fill(name=name, names=", ".join(SERVICE_NAMES)))
    kinds = {kind.name.lower(): kind for kind in (Searxng, Tavily, Brave, Bocha, Wikipedia)}
    return Ddgs() if name == "ddgs" else kinds[name](settings)
