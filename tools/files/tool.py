"""The tools that list, search, read, write and change a workspace's files."""

import asyncio
from collections.abc import Iterable
from functools import partial

from language.phrase import Language, Phrase
from language.ranking import Bm25, Ranker
from tools.contract import Observation, Outcome, Tool, ToolContext, ToolError, tool
from tools.files import kinds
from tools.files.cache import kept, listed
from tools.files.contents import NAMED_AT_MOST, Contents, some
from tools.files.editing import edit
from tools.files.listing import files_below, find, listing
from tools.files.reading import named
from tools.files.search import FileIndex
from tools.files.seeing import Viewer
from tools.files.workspace import MAX_BYTES, Store, suffix_of
from tools.files.writing import write
from tools.formats.faults import EMPTY
from tools.parts import WHOLE_TOKENS, CountedText

_WHOLE_SHARE = 0.75  # of a prompt's evidence: files that fit it are shown whole

_NO_MATCH = Phrase(en="No file has these words.", zh="没有文件包含这些词。")
_MORE_SKIPPED = Phrase(en="Other files not searched: {count}.", zh="另有 {count} 个文件未搜索。")
_PARTLY_SEARCHED = Phrase(
    en="There is more text than one search covers, so the largest files were not searched.",
    zh="文字总量超出了一次搜索的范围，最大的那些文件未被搜索。",
)


def file_tools(
    workspace: Store,
    max_bytes: int = MAX_BYTES,
    part_tokens: int = 3000,
    ranker: Ranker = Bm25,
    whole_tokens: int = WHOLE_TOKENS,
) -> list[Tool]:
    viewer = Viewer(workspace, max_bytes)
    run = object()  # a failure to read a file may pass, so each run has its own index

    def indexed(language: Language) -> FileIndex:
        """It is made again only when a file changes."""
        entries = tuple(listed(workspace))
        make = partial(FileIndex, workspace, entries, max_bytes, language, ranker)
        return kept(workspace, entries, (run, language), make)

    @tool(en="Listing files", zh="查看文件列表", lists_items=True, read_only=True)
    async def list_files(path: str = ".") -> Observation:
        """List the user's files. The path "." lists them all."""
        below = await asyncio.to_thread(lambda: files_below(workspace.entries(), path))
        return Observation(text=listing(below), items=[entry.name for entry in below])

    @tool(en="Searching files: {query}", zh="搜索文件：{query}", lists_items=True, read_only=True)
    async def search_files(query: str, context: ToolContext) -> Observation:
        """Search the user's files by keywords, in the language of the files."""
        index = await asyncio.to_thread(indexed, context.language)
        files, passages = await asyncio.to_thread(index.search, query)
        if index.tokens > context.evidence_tokens * _WHOLE_SHARE:
            best = Observation(
                text=f"Files that match: {some(files)}", documents=passages, items=files
            )
            return _with_gaps(best, index, index.readable.values())
        # The model can then find what is put in other words, or in another language.
        seen = await asyncio.gather(*(viewer.contents(entry, context) for entry in index.readable))
        texts = [text for one, _ in seen if (text := one.counted[context.language]).segments]
        names = [text.name for text in texts]
        whole = Observation(
            text=f"The files are short, so here is all of: {some(names)}",
            documents=[part for text in texts for part in text.documents(text.segments, "part")],
            items=files or names,
            trace=[note for _, notes in seen for note in notes],
        )
        return _with_gaps(whole, index, (one for one, _ in seen))

    @tool(en="Reading {path}", zh="读取 {path}", read_only=True, reads=True)
    async def read_file(path: str, context: ToolContext, part: int = 1) -> Observation:
        """Read one of the user's files or pictures. A long one comes in parts; with "find" all
        are read."""
        entry = await asyncio.to_thread(lambda: find(listed(workspace), path))
        contents, trace = await viewer.contents(entry, context)
        text, unread = contents.counted[context.language], contents.unread
        if not text.segments:
            raise ToolError(unread or named(entry.name, EMPTY))
        read = await asyncio.to_thread(
            _reading, text, unread, part, part_tokens, whole_tokens, context
        )
        return read.model_copy(update={"trace": trace})

    @tool(en="Writing {path}", zh="写入 {path}")
    async def write_file(path: str, content: str, context: ToolContext) -> Outcome:
        """Save a new file for the user, whole. Write a document in Markdown and name it .docx,
        .pdf or .md; its citations, like [1], get a list of sources."""
        return await asyncio.to_thread(write, workspace, path, content, context, max_bytes)

    @tool(en="Changing {path}", zh="修改 {path}")
    async def edit_file(path: str, old: str, new: str, context: ToolContext) -> Outcome:
        """Change part of a text or Word file. "old" is copied exactly from its text, which you must
        have seen, and stands there once; keep it short. "new" takes its place."""
        return await asyncio.to_thread(edit, workspace, path, old, new, context, max_bytes)

    return [list_files, search_files, read_file, write_file, edit_file]


def _reading(
    text: CountedText,
    unread: Phrase | None,
    part: int,
    part_tokens: int,
    whole_tokens: int,
    context: ToolContext,
) -> Observation:
    is_prose = text.unit != "rows" and suffix_of(text.name) not in kinds.CODE
    is_prose &= context.reach == "prose" and part == 1
    read = text.read(part, part_tokens, whole_tokens * (is_prose or context.reach == "all"))
    words = [read.text, unread.en if unread else ""]
    if text.unit == "rows" and len(read.documents) < len(text.segments):
        words.append("Only query_table can give a total, a count or an extreme of all its rows.")
    update = {"text": " ".join(filter(None, words)), "caveat": unread, "is_prose": is_prose}
    return read.model_copy(update=update)


def _with_gaps(found: Observation, index: FileIndex, contents: Iterable[Contents]) -> Observation:
    """Add why each file, or some of one, was not searched."""
    skipped = [*index.refused, *filter(None, (one.unread for one in contents)), *index.left_out]
    trace = skipped[:NAMED_AT_MOST]
    if more := len(skipped) - len(trace):
        trace.append(_MORE_SKIPPED.fill(count=more))
    if not found.items:
        raise ToolError(Phrase.joined([_NO_MATCH, *trace[:3]]))
    if not skipped:
        return found
    text = f"{found.text}\nFiles that could not be searched: {len(skipped)}. {trace[0].en}"
    caveat = _PARTLY_SEARCHED if index.left_out else Phrase.joined(trace[:3])
    update = {"text": text, "trace": [*found.trace, *trace], "caveat": caveat}
    return found.model_copy(update=update)
