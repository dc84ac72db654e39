"""A document as its writer gave it, and as it is handed to a reader."""

from collections.abc import Collection, Mapping
from datetime import UTC, datetime
from typing import Literal
from urllib.parse import quote

from pydantic import BaseModel, Field

from language.markdown.escaping import literal_markdown
from language.markdown.links import is_web_address
from language.markdown.marks import MARK, labelled_line, marks_in
from language.phrase import Phrase
from tools.contract import Document
from tools.documents.layout import language_of

Format = Literal["docx", "pdf", "md", "html"]
FORMATS: tuple[Format, ...] = ("docx", "pdf", "md", "html")

_SOURCES = Phrase(en="Sources", zh="来源")


class Reference(BaseModel, frozen=True):
    title: str
    url: str


class Manuscript(BaseModel, frozen=True):
    """Markdown whose [n] are the conversation's numbers for the `references`."""

    text: str
    references: dict[int, Reference] = {}
    at: datetime = Field(default_factory=lambda: datetime.now(UTC))

    def for_readers(self, quoted: Collection[int] = ()) -> str:
        """Return the Markdown with its citations counted from 1, and their sources at the end.

        Where the writer has made a list of them, its numbers stand, and only the rest are added.
        `quoted` has the offset of each [n] that is known to be no citation, as in "clause [2]".
        """
        text = self.text
        marks = [mark for mark in marks_in(text, self.references) if mark.start() not in quoted]
        listed = {int(mark[1]) for mark in MARK.finditer(text) if labelled_line(mark)}
        cited = dict.fromkeys(int(mark[1]) for mark in marks if int(mark[1]) not in listed)
        if not cited:
            return text
        has_others = len(marks) < len(MARK.findall(text))  # which a new number could clash with
        numbers = {id_: id_ if has_others else place for place, id_ in enumerate(cited, 1)}
        for mark in reversed(marks):
            number = numbers.get(int(mark[1]), mark[1])
            text = f"{text[: mark.start()]}[{number}]{text[mark.end() :]}"
        heading = _SOURCES.say("zh" if language_of(text) == "zh" else "en")
        lines = [
            source_line(numbers[id_], self.references[id_].title, self.references[id_].url)
            for id_ in sorted(cited, key=numbers.__getitem__)
        ]
        return "\n\n".join([text.rstrip(), f"## {heading}", *lines]) + "\n"


def references_in(text: str, sources: Mapping[int, Document]) -> dict[int, Reference]:
    ids = (int(mark[1]) for mark in marks_in(text, sources))
    return {id_: Reference(title=sources[id_].title, url=sources[id_].url) for id_ in ids}


def source_line(number: int, title: str, url: str) -> str:
    address = quote(url, safe="%/:?#@!$&+,;=~*'()")
    where = f" <{address}>" * is_web_address(url)
    return f"[{number}] {literal_markdown(title)}{where}"
