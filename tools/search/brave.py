"""Brave's search API."""

from typing import Any

from tools.search import api, failures
from tools.search.contract import MAX_HITS, Hit, Pace, Query

ENDPOINT = "https://api.search.brave.com/res/v1/web/search"

_REFUSALS = {401: failures.WRONG_KEY, 402: failures.NO_CREDIT, 422: failures.WRONG_KEY}
_LOCALES = {
    "en": {"country": "US", "search_lang": "en"},
    "zh": {"country": "CN", "search_lang": "zh-hans"},
}
_MAX_WORDS = 50  # more is a 422, which would read as a wrong key


class Brave:
    name = "Brave"
    pace = Pace(burst=12, per_second=1)

    def __init__(self, key: str) -> None:
        self._key = key

    async def search(self, query: Query) -> list[Hit]:
        words = " ".join(query.text.split()[:_MAX_WORDS])
        parameters = {"q": words, "count": MAX_HITS, **_LOCALES[query.language]}
        if query.recent:
            parameters["freshness"] = f"p{query.recent[0]}"
        headers = {"X-Subscription-Token": api.usable_key(self._key), "Accept": "application/json"}
        return await api.call("GET", ENDPOINT, _hits, _REFUSALS, params=parameters, headers=headers)


def _hits(reply: Any) -> list[Hit]:
    if "web" not in reply and reply["type"] == "search":
        return []
    return [
        Hit.of(r.get("url"), r.get("title"), r.get("description"), r.get("page_age"))
        for r in reply["web"]["results"]
    ]
