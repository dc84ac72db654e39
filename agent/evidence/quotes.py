"""One source as a prompt shows it: where and when it is from, its passages, and its links."""

from collections.abc import Iterator, Sequence
from urllib.parse import urlsplit

from agent.evidence.groups import EvidenceGroup
from agent.records.run import Run, Source
from agent.records.values import original_of
from language.quoting import as_data
from language.tokens import clip

CUT = "[…]"
CHROME_CUT = "[… footer and menus]"


def quote(run: Run, group: EvidenceGroup, source_id: int, indexes: Sequence[int]) -> str:
    source = run.sources[source_id]
    remarks = ", ".join(filter(None, _remarks(run, source, group)))
    lines = [
        f"[{source_id}] {clip(source.title, 30)}" + f" ({remarks})" * bool(remarks),
        "".join(_body(source, indexes, group.detail == "full")).strip(),
    ]
    if group.detail == "full" and group.with_links and (links := _links(run, source)):
        lines.append(f"Links: {links}")
    return as_data("\n".join([*lines, ""]))


def heading_above(source: Source, index: int) -> str:
    """The nearest heading, which a cut may have taken from the passage."""
    above = source.headings[index] if source.kind == "page" else None
    return above[-1] if above and not source.passages[index].lstrip().startswith("#") else ""


def _remarks(run: Run, source: Source, group: EvidenceGroup) -> Iterator[str]:
    web, is_snippet = source.web, source.kind == "snippet"
    is_on_the_web, host = is_snippet or source.kind == "page", urlsplit(source.url).hostname or ""
    names_site = group.detail != "brief" and is_on_the_web
    if names_site and web and web.site not in source.title and web.site not in host:
        yield web.site
    yield str(source.published or "")
    yield "search snippet" * is_snippet
    has_address = group.addresses == "all" or (group.addresses == "snippets" and is_snippet)
    if has_address or (names_site and group.addresses != "none"):
        yield clip(source.url, 100)
    elif names_site:
        yield host
    if web and (paging := web.paging):
        yield f"page {paging.number or '?'} of {paging.total}"
    if web and web.lacks_scripts and names_site:
        yield "what its scripts add was not read"
    if names_site and (original := original_of(run, source)) is not source:
        yield f"the same text as [{original.id}]"


def _body(source: Source, indexes: Sequence[int], marks_ends: bool) -> Iterator[str]:
    """Yield the passages in the source's order, with a mark wherever something was left out."""
    spans = [source.offsets[index] for index in indexes]
    if not indexes or None in spans:
        yield from _in_stored_order(source, indexes)
        return
    reached, shown = 0, ""
    for (start, end), index in sorted(zip(filter(None, spans), indexes, strict=True)):
        text = source.passages[index]
        if start != reached and marks_ends:
            heading = heading_above(source, index)
            text = f"{CUT}\n" + f"{heading}\n" * (heading not in shown) + text.lstrip("\n")
            text = "\n" * (not shown.endswith("\n")) + text
        elif start != reached and shown:
            text = "\n" * (not shown.endswith("\n")) + f"…{text.lstrip()}"
        yield text
        reached, shown = end, shown + text
    if marks_ends and source.ends and reached < source.ends[1]:
        yield "\n" * (not shown.endswith("\n")) + (CUT if reached < source.ends[0] else CHROME_CUT)


def _in_stored_order(source: Source, indexes: Sequence[int]) -> Iterator[str]:
    previous, text = None, ""
    for index in sorted(indexes):
        # A file's neighbouring passages are rejoined exactly, since it may be code.
        if previous is not None and (source.kind, index) != ("file", previous + 1):
            yield "\n" if index == previous + 1 and text.endswith("\n") else "\n…"
        yield (text := source.passages[index])
        previous = index


def _links(run: Run, source: Source) -> str:
    read = {other.url for other in run.sources.values() if other.kind == "page"}
    return "; ".join(f"{words} {url}" for words, url in source.leads_to if url not in read)
