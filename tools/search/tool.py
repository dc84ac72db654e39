"""The web_search tool: searches, then reads the best results."""

import asyncio
from collections.abc import Sequence
from typing import Annotated

from pydantic import BeforeValidator

from language.phrase import Phrase
from language.terms import terms
from tools.contract import Document, Observation, Tool, ToolContext, ToolError, tool
from tools.search.chain import Results, SearchChain
from tools.search.contract import Hit, Query, Recent
from tools.web.addresses import canonical, is_echo_of, site_of
from tools.web.copies import is_copy
from tools.web.extraction import preload
from tools.web.reader import PageReader

EMPTY_QUERY = Phrase(
    en="There is nothing to search for. Give a few words.",
    zh="搜索内容是空的。请给出几个关键词。",
)
SERVED = Phrase(en="Searched with {service}.", zh="由 {service} 提供搜索结果。")
REUSED = Phrase(en="Reused a recent search with {service}.", zh="沿用了 {service} 刚才的搜索结果。")
PASSED_OVER = Phrase(en="{reason}, so it was passed over.", zh="{reason}，已改用其他服务。")
ANY_DATE = Phrase(
    en="{service} cannot search by date, so these results may be old.",
    zh="{service} 不能按日期搜索，这些结果可能是旧的。",
)
UNREAD = Phrase(
    en="Only the search snippet of {url} was used: {reason}",
    zh="{url} 只用到了搜索摘要：{reason}",
)
ANOTHER_PAGE = Phrase(
    en="It shows us something else than it showed the search engine.",
    zh="它显示的内容与搜索引擎看到的不同。",
)
FOLLOWED = Phrase(en="Followed a link to {url}.", zh="顺着链接读了 {url}。")
NOT_FOLLOWED = Phrase(
    en="The link to {url} could not be read: {reason}", zh="链接 {url} 无法读取：{reason}"
)

_PAGES_READ = {"quick": 3, "deep": 6}
_LINKS_FOLLOWED = 2
_SHORT_PAGE, _TELLING_SNIPPET = 1500, 4  # characters; terms
_LONGEST_QUERY = 400  # what the paid services accept


def _period(value: object) -> object:
    """Small models say "no period" in many ways, and take `recent` for a yes or no."""
    word = str(value).strip().lower()
    if word in ("", "none", "null", "false", "any", "all"):
        return None
    return "month" if word == "true" else word


Period = Annotated[Recent | None, BeforeValidator(_period)]


def web_search_tool(chain: SearchChain, reader: PageReader, wait_seconds: float = 4) -> Tool:
    """`wait_seconds` is how many seconds a result's host gets before its snippet stands in."""

    async def read(query: str, hit: Hit) -> tuple[Document, Phrase | None]:
        try:
            page = await reader.read(hit.url, wait_seconds)
        except ToolError as error:
            return _snippet(hit), UNREAD.fill(url=hit.url, reason=error.phrase)
        if _is_another_page(page, hit, query):
            return _snippet(hit), UNREAD.fill(url=hit.url, reason=ANOTHER_PAGE)
        return page.model_copy(update={"published": page.published or hit.published}), None

    async def follow(url: str) -> tuple[Document | None, Phrase]:
        try:
            return await reader.read(url, wait_seconds), FOLLOWED.fill(url=url)
        except ToolError as error:
            return None, NOT_FOLLOWED.fill(url=url, reason=error.phrase)

    @tool(
        en="Searching: {query}",
        zh="搜索：{query}",
        sends_to="service",
        read_only=True,
        reads=True,
        searches=True,
    )
    async def web_search(query: str, context: ToolContext, recent: Period = None) -> Observation:
        """Search the web and read the top results. Set recent only for news."""
        # "!w" would send DuckDuckGo and SearXNG off to another site.
        typed = (word.lstrip("!") for word in query.encode(errors="ignore").decode().split())
        if not (words := " ".join(filter(None, typed))):
            raise ToolError(EMPTY_QUERY)
        preload()
        results = await chain.search(Query(words[:_LONGEST_QUERY], recent), context.fresh)

        def may_open(url: str) -> bool:
            """A service may hand back an address that the model put in the query."""
            is_made_up = is_echo_of(words, url) and not is_echo_of(context.user_text, url)
            return not (context.is_private and is_made_up)

        openable = [hit for hit in results.hits if may_open(hit.url)]
        chosen = _worth_reading(openable, _PAGES_READ[context.depth])
        top = await asyncio.gather(*(read(words, hit) for hit in chosen))
        if copies := _copies([page for page, _ in top]):  # which count once, and leave room
            further = _worth_reading([hit for hit in openable if hit not in chosen], copies)
            top += await asyncio.gather(*(read(words, hit) for hit in further))
            chosen += further
        found = [page for page, _ in top] + [_snippet(h) for h in results.hits if h not in chosen]
        notes = [note for _, note in top if note]
        if context.depth == "deep":
            linked = await asyncio.gather(*map(follow, filter(may_open, _best_links(words, found))))
            found += [page for page, _ in linked if page]
            notes += [note for _, note in linked]
        undated = [ANY_DATE.fill(service=results.service)] * bool(
            recent and not results.knows_dates
        )
        return Observation(
            text=" ".join(note.en for note in undated),
            documents=_distinct(found),
            trace=[*_who_served(results), *undated, *notes],
        )

    return web_search


def _worth_reading(hits: Sequence[Hit], count: int) -> list[Hit]:
    """Each site's best hit comes before any site's second: ddgs puts all of Wikipedia's on top."""
    sites = [site_of(hit.url) for hit in hits]
    in_turn = sorted(range(len(hits)), key=lambda at: sites[:at].count(sites[at]))
    return [hits[at] for at in sorted(in_turn[:count])]


def _copies(pages: Sequence[Document]) -> int:
    return sum(any(is_copy(page, other) for other in pages[:at]) for at, page in enumerate(pages))


def _is_another_page(page: Document, hit: Hit, query: str) -> bool:
    """Whatever its words, a wall is short, and is not what the search engine described."""
    if (
        len(page.regions[0]) > _SHORT_PAGE
        or len(described := set(terms(hit.snippet))) < _TELLING_SNIPPET
    ):
        return False
    own = set(terms(page.text))
    return all(4 * len(own & words) <= len(words) for words in (described, set(terms(query))))


def _best_links(query: str, documents: list[Document]) -> list[str]:
    """Return the unread addresses whose links have most of the query's words."""
    wanted = set(terms(query))
    read = {canonical(document.url) for document in documents if document.kind == "page"}
    shared: dict[str, int] = {}
    for words, url in (link for document in documents for link in document.links):
        if (count := len(wanted.intersection(terms(words)))) and canonical(url) not in read:
            shared[url] = max(count, shared.get(url, 0))
    return sorted(shared, key=shared.__getitem__, reverse=True)[:_LINKS_FOLLOWED]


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
