"""The peers' one tool. It reads what Plainplan's does: three pages, and snippets of the rest."""

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor

import httpx2
import trafilatura

PAGES_READ = 3
MAX_HITS = 8


def web_search_at(searxng_url: str) -> Callable[[str], str]:
    client = httpx2.Client(timeout=30, follow_redirects=True)

    def read(hit: dict[str, str]) -> str:
        page = client.get(hit["url"])
        text = page.is_success and trafilatura.extract(page.text, include_comments=False)
        return text or hit["content"]

    def web_search(query: str) -> str:
        """Search the web and read the top results.

        Args:
            query: A few words to search for.
        """
        reply = client.get(f"{searxng_url}/search", params={"q": query, "format": "json"})
        hits = reply.raise_for_status().json()["results"][:MAX_HITS]
        with ThreadPoolExecutor(PAGES_READ) as pool:
            texts = [*pool.map(read, hits[:PAGES_READ]), *(h["content"] for h in hits[PAGES_READ:])]
        found = [f"## {h['title']}\n{h['url']}\n{t}" for h, t in zip(hits, texts, strict=True)]
        return "\n\n".join(found) or "No results. Try other words."

    return web_search
