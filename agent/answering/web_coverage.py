"""What was not read of the web pages that an answer cites: further pages, and scripts' work."""

from collections.abc import Iterable, Iterator

from agent.records.events import Coverage
from agent.records.run import Run, Source
from language.phrase import Phrase
from tools.web.addresses import canonical

SOME_PAGES = Phrase(
    en="Read only {read} of {total} pages of {name}.",
    zh="{name} 共 {total} 页，只读了其中 {read} 页。",
)
NO_SCRIPTS = Phrase(
    en="Scripts fill in part of {url}, and no browser could run them, so that part was not read.",
    zh="{url} 的部分内容由脚本生成，但未能用浏览器运行脚本，所以没有读到这部分。",
)


def paged(run: Run) -> Iterator[tuple[Coverage, list[Source]]]:
    """Yield each list or article that goes on over several pages, and those that were read."""
    series: list[tuple[set[str], list[Source]]] = []
    for source in run.sources.values():
        if source.web and (paging := source.web.paging):
            addresses = {canonical(url) for url in (source.url, *(to for _, to in paging.others))}
            joined = [one for one in series if one[0] & addresses]
            series = [one for one in series if one not in joined]
            read = [*(other for _, own in joined for other in own), source]
            series.append((addresses.union(*(known for known, _ in joined)), read))
    for addresses, read in series:
        totals = (one.web.paging.total for one in read if one.web and one.web.paging)
        total = max(len(addresses), *totals)
        yield Coverage(source=read[0].url, read=len(read), total=total, unit="pages"), read


def unread_notes(run: Run, cited: Iterable[int]) -> list[Phrase]:
    sources = [run.sources[id_] for id_ in cited]
    pages = [
        SOME_PAGES.fill(read=count.read, total=count.total, name=count.source)
        for count, read in paged(run)
        if count.read < count.total and any(source in sources for source in read)
    ]
    return pages + [NO_SCRIPTS.fill(url=s.url) for s in sources if s.web and s.web.lacks_scripts]
