"""The web_search tool: searches, then reads the best results."""

import asyncio
import re
from typing import Annotated

from pydantic import BeforeValidator

from language.phrase import Phrase
from tools.contract import Document, Observation, Tool, ToolError, tool
from tools.search.chain import Results, SearchChain
from tools.search.contract import Hit, Query, Recent
from tools.web.addresses import canonical
from tools.web.extraction import preload
from tools.web.reader import PageReader

EMPTY_QUERY = Phrase(
    en="There is nothing to search for. Give a few words.",
    zh="搜索内容是空的。请给出几个关键词。",
)
SERVED = Phrase(en="Searched with {service}.", zh="由 {service} 提供搜索结果。")
REUSED = Phrase(en="Reused a recent search with {service}.", zh="沿用了 {service} 刚才的搜索结果。")
PASSED_OVER = Phrase(en="{reason}, so it was passed over.", zh="{reason}，已改用其他服务。")
UNREAD = Phrase(
    en="Only the search snippet of {url} was used: {reason}",
    zh="{url} 只用到了搜索摘要：{reason}",
)

_PAGES_READ = 3
_LONGEST_QUERY = 400  # what the paid services accept
_BANG = re.compile(r"(?<!\S)!+")  # "!w" would send DuckDuckGo and SearXNG off to another site


def _period(value: object) -> object:
    """Small models say "no period" in many ways, and take `recent` for a yes or no."""
    word = str(value).strip().lower()
    if word in ("", "none", "null", "false", "any", "all"):
        return None
    return "month" if word == "true" else word


Period = Annotated[Recent | None, BeforeValidator(_period)]


def web_search_tool(chain: SearchChain, reader: PageReader, wait_seconds: float = 4) -> Tool:
    """`wait_seconds` is how many seconds a result's host gets before its snippet stands in."""

    async def read(hit: Hit) -> tuple[Document, Phrase | None]:
        try:
            page = await reader.read(hit.url, wait_seconds)
        except ToolError as error:
            return _snippet(hit), UNREAD.fill(url=hit.url, reason=error.phrase)
        return page.model_copy(update={"published": page.published or hit.published}), None

    @tool(en="Searching: {query}", zh="搜索：{query}")
    async def web_search(query: str, recent: Period = None) -> Observation:
        """Search the web and read the top results. Set recent only for news."""
        words = " ".join(_BANG.sub("", query).encode(errors="ignore").decode().split())
        if not words:
            raise ToolError(EMPTY_QUERY)
        preload()
        results = await chain.search(Query(words[:_LONGEST_QUERY], recent))
        top = await asyncio.gather(*map(read, results.hits[:_PAGES_READ]))
        found = [page for page, _ in top] + [_snippet(hit) for hit in results.hits[_PAGES_READ:]]
        notes = [note for _, note in top if note]
        return Observation(documents=_distinct(found), trace=[*_who_served(results), *notes])

    return web_search


def _snippet(hit: Hit) -> Document:
    return Document(
        url=hit.url,
        title=hit.title or hit.url,
        text=hit.snippet or hit.title,
        kind="snippet",
        published=hit.published,
    )


def _distinct(documents: list[Document]) -> list[Document]:
    """Redirects can lead two results to one page. A page that was read beats its snippet."""
    pages: dict[str, Document] = {}
    for document in documents:
        key = canonical(document.url)
        if key not in pages or (pages[key].kind, document.kind) == ("snippet", "page"):
            pages[key] = document
    return list(pages.values())


def _who_served(results: Results) -> list[Phrase]:
    reasons = [failure.reason.fill(service=name) for name, failure in results.failures.items()]
    served = (REUSED if results.cached else SERVED).fill(service=results.service)
    return [*(PASSED_OVER.fill(reason=reason) for reason in reasons), served]
