"""The four tools that work on a workspace."""

import asyncio
from collections.abc import Sequence
from functools import lru_cache

from language.phrase import Language, Phrase
from language.ranking import Bm25, Ranker
from tools.contract import Document, Observation, Outcome, Tool, ToolContext, ToolError, tool
from tools.files.listing import files_below, find, listing
from tools.files.parts import in_parts
from tools.files.reading import Section, read_entry
from tools.files.search import FileSearch, Found
from tools.files.workspace import MAX_BYTES, Entry, Workspace
from tools.files.writing import write

_NAMED_AT_MOST = 20

_NO_SUCH_PART = Phrase(
    en="“{name}” has no part {part}. Ask for a part from 1 to {count}.",
    zh="“{name}”没有第 {part} 部分。请选择第 1 至 {count} 部分。",
)
_BLANK_PAGES = Phrase(
    en="Some pages of {name} have no text and may be scans, so they were not read: {pages}.",
    zh="{name} 中有些页没有文字，可能是扫描件，未能读取：{pages}。",
)
_MORE_SKIPPED = Phrase(en="Other files not searched: {count}.", zh="另有 {count} 个文件未搜索。")
_PARTLY_SEARCHED = Phrase(
    en="There is more text than one search covers, so the largest files were not searched.",
    zh="文字总量超出了一次搜索的范围，最大的那些文件未被搜索。",
)


def file_tools(
    workspace: Workspace, max_bytes: int = MAX_BYTES, part_tokens: int = 3000, ranker: Ranker = Bm25
) -> list[Tool]:
    """The search index lives as long as these tools do."""
    files = FileSearch(workspace, max_bytes, ranker=ranker)

    @lru_cache(maxsize=2)  # a long PDF is slow to read, and is asked for part after part
    def sections_of(entry: Entry) -> list[Section]:
        return read_entry(workspace, entry, max_bytes)

    @tool(en="Listing files", zh="查看文件列表", lists_items=True)
    async def list_files(path: str = ".") -> Observation:
        """List the user's files. The path "." lists them all."""
        below = await asyncio.to_thread(lambda: files_below(workspace.entries(), path))
        return Observation(text=listing(below), items=[entry.name for entry in below])

    @tool(en="Searching files: {query}", zh="搜索文件：{query}", lists_items=True)
    async def search_files(query: str, context: ToolContext) -> Observation:
        """Search the user's files by keywords, in the language of the files."""
        return _report(await asyncio.to_thread(files.search, query), context.language)

    @tool(en="Reading {path}", zh="读取 {path}")
    async def read_file(path: str, context: ToolContext, part: int = 1) -> Observation:
        """Read one of the user's files. A long file comes in parts."""

        def read() -> Observation:
            sections = sections_of(find(workspace.entries(), path))
            return _part(sections, part, part_tokens, context.language)

        return await asyncio.to_thread(read)

    @tool(en="Writing {path}", zh="写入 {path}")
    async def write_file(path: str, content: str, context: ToolContext) -> Outcome:
        """Save a text, code or .docx file for the user. Give its whole content."""
        return await asyncio.to_thread(write, workspace, path, content, context, max_bytes)

    return [list_files, search_files, read_file, write_file]


def _part(sections: list[Section], part: int, budget: int, language: Language) -> Observation:
    name, parts = sections[0].name, in_parts(sections, budget)
    if not 1 <= part <= len(parts):
        raise ToolError(_NO_SUCH_PART.fill(name=name, part=part, count=len(parts)))
    if len(parts) == 1:
        text = f"Read {name}."
    elif part < len(parts):
        text = f"Read {name}. Part {part} of {len(parts)}; call again with part={part + 1}."
    else:
        text = f"Read {name}. Part {part} of {part}, the last."
    blank = [str(section.page) for section in sections if section.page and not section.text]
    trace = [_BLANK_PAGES.fill(name=name, pages=_some(blank))] if blank else []
    return Observation(
        text=" ".join([text, *(note.en for note in trace)]),
        documents=_documents(parts[part - 1], language),
        trace=trace,
    )


def _report(found: Found, language: Language) -> Observation:
    text = f"Files that match: {_some(found.files)}" if found.files else "No file matches."
    trace = found.skipped[:_NAMED_AT_MOST]
    if more := len(found.skipped) - len(trace):
        trace.append(_MORE_SKIPPED.fill(count=more))
    if found.skipped:
        text += f"\nFiles that could not be searched: {len(found.skipped)}. {trace[0].en}"
    return Observation(
        text=text,
        documents=_documents(found.passages, language),
        items=found.files,
        trace=trace,
        caveat=None if found.is_complete else _PARTLY_SEARCHED,
    )


def _documents(pieces: Sequence[Section], language: Language) -> list[Document]:
    """One for each page, sheet or file."""
    texts: dict[Section, list[str]] = {}
    for piece in pieces:
        texts.setdefault(piece._replace(text=""), []).append(piece.text)
    return [place.document("\n\n".join(text), language) for place, text in texts.items()]


def _some(names: Sequence[str]) -> str:
    return ", ".join(names[:_NAMED_AT_MOST]) + (", …" if len(names) > _NAMED_AT_MOST else "")
