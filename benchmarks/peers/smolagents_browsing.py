"""smolagents' `ToolCallingAgent` with its stock web tools: a list of results, and a page reader."""

import os

import httpx2
from smolagents import Tool, VisitWebpageTool, WebSearchTool

from benchmarks.peers.contract import Errand
from benchmarks.peers.smolagents_agent import SmolAgent
from tests.support.offline import keep_to_loopback


class SearxngSearchTool(WebSearchTool):
    """The stock tool, with its own description and format, on another search service."""

    def __init__(self, searxng_url: str) -> None:
        super().__init__()
        self._url = f"{searxng_url}/search"

    def search(self, query: str) -> list[dict[str, str]]:
        reply = httpx2.get(self._url, params={"q": query, "format": "json"}, timeout=60)
        hits = reply.raise_for_status().json()["results"][: self.max_results]
        return [{"title": h["title"], "link": h["url"], "description": h["content"]} for h in hits]


class BrowsingAgent(SmolAgent):
    """Its model and its web must be on loopback, since the page reader has no address guard."""

    def __init__(self, errand: Errand) -> None:
        os.environ["no_proxy"] = "*"
        keep_to_loopback()
        super().__init__(errand)

    def tools(self, errand: Errand) -> list[Tool]:
        return [SearxngSearchTool(errand.searxng_url), VisitWebpageTool()]
