"""The read_page tool."""

import asyncio
from collections.abc import Sequence
from dataclasses import replace

from tools.contract import (
    Document,
    Observation,
    Tool,
    ToolContext,
    tool,
)
from tools.parts import WHOLE_TOKENS, CountedText, by_characters, by_pages, segment_lengths
from tools.web.addresses import stands_in, with_scheme
from tools.web.reader import PageReader


def read_page_tool(
    reader: PageReader, part_tokens: int = 3000, whole_tokens: int = WHOLE_TOKENS
) -> Tool:
    @tool(
        en="Reading: {url}",
        zh="阅读：{url}",
        sends_to="anyone",
        read_only=True,
        reads=True,
        opens="url",
    )
    async def read_page(url: str, context: ToolContext, part: int | None = None) -> Observation:
        """Read the web page or PDF at a known address or link. A long one has parts."""
        url = with_scheme(url)
        page = await reader.read(url)
        text = await asyncio.to_thread(_counted, page)
        # A page that the user named is the subject. Any other is only a place to look.
        is_subject = stands_in(context.user_text, url)
        is_prose = is_subject and context.reach == "prose" and (part or 1) == 1
        if part is not None or is_prose or context.reach == "all":
            most = whole_tokens * (is_prose or context.reach == "all")
            read = text.read(1 if part is None else part, part_tokens, most)
            words = read.text if len(read.documents) < len(text.segments) else ""
            segments = read.documents if is_subject or most else map(_as_a_part, read.documents)
            documents = _with_links(list(segments), page)
            return Observation(text=words, documents=documents, is_prose=is_prose)
        count = len(text.parts(part_tokens))
        words = f"It has {count} parts; these are its best passages. To read on, call with part=2."
        documents = _with_links(text.documents(text.segments, "best"), page)
        return Observation(text=words * (count > 1), documents=documents)

    return read_page


def _as_a_part(segment: Document) -> Document:
    """Then the parts that nobody asked for are not missing from the answer."""
    extent = segment.extent and segment.extent.model_copy(update={"aim": "part"})
    return segment.model_copy(update={"extent": extent})


def _with_links(segments: Sequence[Document], page: Document) -> list[Document]:
    """The first carries them for all."""
    first = [one.model_copy(update={"links": page.links}) for one in segments[:1]]
    return [*first, *segments[1:]]


def _counted(page: Document) -> CountedText:
    if not page.pages:
        lengths = [length for region in page.regions for length in segment_lengths(region)]
        # Whoever has read a page's own text has read the page, with or without the site's menus.
        return replace(
            by_characters(page.url, [(page, lengths)]), total=page.chrome_at or len(page.text)
        )
    pages = [
        None if text is None else page.model_copy(update={"text": f"{text}\n\n"})
        for text in page.pages
    ]
    return by_pages(page.url, pages)
