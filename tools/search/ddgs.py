"""DuckDuckGo and other free engines, through the ddgs library. Needs no key."""

import re

from tools.search import failures
from tools.search.contract import MAX_HITS, Hit, Pace, Query
from tools.search.failures import SearchError
from tools.web.http import wait_in_thread

# Left to choose for itself, the library asks encyclopedias first.
_ENGINES = "duckduckgo,brave,startpage,mojeek,yahoo"
_REGIONS = {"en": "us-en", "zh": "cn-zh"}
_ENGINE_SECONDS = 4

# The library has percent-decoded the link, so the target's own "&" is no longer escaped.
_WRAPPED = re.compile(r"(?:https:)?//duckduckgo\.com/l/\?uddg=(.+?)(?:&rut=\w*)?")
_ADVERT = re.compile(r"https://(?:duckduckgo\.com/y\.js|www\.bing\.com/aclick)")


class Ddgs:
    name = "DuckDuckGo"
    pace = Pace(burst=20, per_second=1)

    async def search(self, query: Query) -> list[Hit]:
        return await wait_in_thread(lambda: _search(query))


def _search(query: Query) -> list[Hit]:
    from ddgs import DDGS
    from ddgs.exceptions import DDGSException, TimeoutException

    try:
        results = DDGS(timeout=_ENGINE_SECONDS).text(
            query.text,
            region=_REGIONS[query.language],
            timelimit=query.recent and query.recent[0],
            max_results=MAX_HITS,
            backend=_ENGINES,
        )
    except TimeoutException as error:
        raise SearchError(failures.SLOW) from error
    except DDGSException as error:
        # An empty page, a bot check and every HTTP error all come as "No results found."
        is_empty = str(error).startswith("No results")
        raise SearchError(
            failures.BLOCKED_OR_EMPTY if is_empty else failures.UNREACHABLE
        ) from error
    hits = [Hit.of(_unwrapped(r["href"]), r["title"], r["body"]) for r in results]
    if hits := [hit for hit in hits if hit.url and not _ADVERT.match(hit.url)]:
        return hits
    raise SearchError(failures.BLOCKED_OR_EMPTY)


def _unwrapped(link: str) -> str:
    return wrapped[1] if (wrapped := _WRAPPED.fullmatch(link)) else link
