"""Has a model that can see write out a file's photos and scanned pages."""

import asyncio
from pathlib import Path

from pydantic import BaseModel

from language.phrase import Phrase, PlainError
from tools.contract import ToolContext
from tools.files.contents import Contents, contents_from, contents_of, picture_of
from tools.files.workspace import Entry, Workspace
from tools.formats.sections import Section

MOST_PICTURES = 12  # of one file, as each takes a call; OCR reads the rest
_REPLY_TOKENS = 3000  # a full page of small print
_PROMPT = Path(__file__).with_name("seeing.j2")

_NOT_SEEN = Phrase(en="The model did not read {name}. {why}", zh="模型没有读取 {name}。{why}")
_NOT_SHOWN = Phrase(en="No picture reached it.", zh="它没有收到图片。")


class Transcript(BaseModel):
    has_picture: bool
    text: str
    description: str


class Viewer:
    """One for a run, which pays for each picture once."""

    def __init__(self, workspace: Workspace, max_bytes: int) -> None:
        self._workspace, self._max_bytes = workspace, max_bytes
        self._seen: dict[tuple[Entry, int], Section] = {}
        self._locks: dict[Entry, asyncio.Lock] = {}

    async def contents(self, entry: Entry, context: ToolContext) -> tuple[Contents, list[Phrase]]:
        """Return what the file says, and why the model did not read a picture, if it failed to."""
        contents = await asyncio.to_thread(contents_of, self._workspace, entry, self._max_bytes)
        numbers = [n for n, s in enumerate(contents.sections, 1) if s.is_picture][:MOST_PICTURES]
        if not (numbers and context.can_see):
            return contents, []

        async def see(number: int) -> Phrase | None:
            if (entry, number) in self._seen:
                return None
            jpeg = await asyncio.to_thread(
                picture_of, self._workspace, entry, number, self._max_bytes
            )
            try:
                seen = await context.ask(
                    Transcript,
                    _PROMPT,
                    max_tokens=_REPLY_TOKENS,
                    pictures=[jpeg],
                    request=context.request,
                )
            except PlainError as error:
                return error.phrase
            if not seen.has_picture:  # some servers drop a picture without a word
                return _NOT_SHOWN
            by_ocr = contents.sections[number - 1]
            shows = seen.description and f"(The picture shows: {seen.description})"
            text = "\n\n".join(filter(None, [seen.text or by_ocr.text, shows]))
            self._seen[entry, number] = by_ocr._replace(text=text, unread=None)
            return None

        async with self._locks.setdefault(entry, asyncio.Lock()):
            # The first goes alone, so that a model which refuses is not sent them all.
            why = await see(numbers[0])
            why = why or next(filter(None, await asyncio.gather(*map(see, numbers[1:]))), None)
        sections = [self._seen.get((entry, n), s) for n, s in enumerate(contents.sections, 1)]
        notes = [_NOT_SEEN.fill(name=entry.name, why=why)] if why else []
        return await asyncio.to_thread(contents_from, entry.name, sections), notes
