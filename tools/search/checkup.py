"""Whether each search service works."""

import asyncio
from dataclasses import replace

from language.phrase import Checkup, Phrase
from tools.contract import NothingFound, ToolError
from tools.search.chain import NO_SERVICE, SearchChain
from tools.search.contract import Query
from tools.search.settings import SearchSettings

WORKS = Phrase(en="{service} works.", zh="{service} 可以正常使用。")
EMPTY_HANDED = Phrase(
    en="{service} answers, though it found nothing for a trial word.",
    zh="{service} 有响应，但试搜的词没有结果。",
)


async def check_search(settings: SearchSettings) -> list[Checkup]:
    """Try each service by itself, with a word that every engine knows."""

    async def check(name: str) -> Checkup:
        try:
            chain = SearchChain(replace(settings, order=(name,)), deadline=15, backoff=(0.25,))
            results = await chain.search(Query("weather"))
        except NothingFound:
            return Checkup(True, EMPTY_HANDED.fill(service=name))
        except ToolError as error:
            return Checkup(False, error.phrase)
        return Checkup(True, WORKS.fill(service=results.service))

    return await asyncio.gather(*map(check, settings.order)) or [Checkup(False, NO_SERVICE)]
