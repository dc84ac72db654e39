"""What a workspace's files say. Each version of a file is parsed once, whichever run asks."""

import sys
from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import NamedTuple, TypeVar

from language.detection import detect_language
from language.phrase import Language, Phrase
from tools.contract import Document, ToolError
from tools.files import kinds
from tools.files.cache import kept
from tools.files.reading import named, read_picture, read_sections
from tools.files.workspace import MAX_BYTES, Entry, Workspace, suffix_of, too_large
from tools.formats import faults
from tools.formats.sections import Section, can_read_pictures
from tools.parts import CountedText, by_characters, by_pages, by_rows, segment_lengths
from tools.workers.pool import NoWorker, in_worker
from tools.workers.process import Allowance, GivenUp

PARSING = Allowance(seconds=300, megabytes=1500)
_SEGMENT_BYTES = 300  # beside its text
_LIKELY = 0.9  # a file's language is only a hint for searching it
NAMED_AT_MOST = 20

_TITLES = {
    "page": Phrase(en="{name}, p. {label}", zh="{name}，第 {label} 页"),
    "slide": Phrase(en="{name}, slide {label}", zh="{name}，第 {label} 张幻灯片"),
    "sheet": Phrase(en="{name}, sheet {label}", zh="{name}，工作表 {label}"),
    "attachment": Phrase(en="{name}, attachment {label}", zh="{name}，附件 {label}"),
}
_SCANS = Phrase(
    en="Some pages of {name} are scans, and were not read: {pages}. {why}",
    zh="{name} 中有些页是扫描件，未能读取：{pages}。{why}",
)
_NO_OCR = Phrase(en="Pictures were not read. {why}", zh="图片未能读取。{why}")
_ATTACHMENT = Phrase(
    en="An attachment of {name} was not read. {why}", zh="{name} 的一个附件未能读取。{why}"
)


Parsed = TypeVar("Parsed")


class Contents(NamedTuple):
    counted: dict[Language, CountedText]  # they differ only in their titles, and share their text
    unread: Phrase | None  # which of it could not be read, and why
    characters: int
    size: int
    language: str  # its BCP 47 tag, if that can be told
    sections: Sequence[Section]  # only where some have pictures, to be read again


def contents_of(
    workspace: Workspace, entry: Entry, max_bytes: int, with_ocr: bool = True
) -> Contents:
    """OCR is slow, so a file is first read without it, which is all that most need."""
    typed = parsed(_contents, workspace, entry, max_bytes, False)
    if not (typed.sections and with_ocr and can_read_pictures()):
        return typed
    try:
        return parsed(_contents, workspace, entry, max_bytes, True)
    except ToolError as error:  # what is typed still stands, and a model may see the rest
        why = error.phrase
        sections = [s._replace(unread=why) if s.is_picture else s for s in typed.sections]
        return typed._replace(unread=_NO_OCR.fill(why=why), sections=sections)


def picture_of(workspace: Workspace, entry: Entry, number: int, max_bytes: int) -> bytes:
    """Return a photo, or a page of a scan, as a JPEG."""
    return parsed(read_picture, workspace, entry, max_bytes, number)


def parsed(
    parse: Callable[..., Parsed], workspace: Workspace, entry: Entry, max_bytes: int, *more: object
) -> Parsed:
    """Return `parse(name, data, max_bytes, *more)`, for which a worker is awaited the first time.

    Refuses what it can before any bytes are loaded.
    """
    if suffix_of(entry.name) in kinds.UNREADABLE:
        raise ToolError(named(entry.name, faults.UNSUPPORTED))
    if entry.size > max_bytes:
        raise too_large(entry.name, max_bytes)

    def make() -> Parsed | Phrase:
        data, allowance = workspace.read(entry.name), PARSING.times(max_bytes / MAX_BYTES)
        try:
            return in_worker(allowance, parse, entry.name, data, max_bytes, *more).result()
        except NoWorker:
            raise
        except GivenUp as error:
            return named(entry.name, error.phrase)
        except ToolError as error:
            return error.phrase

    if isinstance(made := kept(workspace, (entry,), (parse, max_bytes, more), make), Phrase):
        raise ToolError(made)
    return made


def some(names: Sequence[str]) -> str:
    return ", ".join(names[:NAMED_AT_MOST]) + (", …" if len(names) > NAMED_AT_MOST else "")


def _contents(name: str, data: bytes, max_bytes: int, with_ocr: bool) -> Contents:
    return contents_from(name, read_sections(name, data, max_bytes, with_ocr))


def contents_from(name: str, sections: Sequence[Section]) -> Contents:
    english = _counted(name, sections)
    titles = {_document(name, s, "en").url: _document(name, s, "zh") for s in sections}
    titles = {url: source.model_copy(update={"text": ""}) for url, source in titles.items()}
    segments = [one._replace(source=titles[one.source.url]) for one in english.segments]
    return Contents(
        {"en": english, "zh": replace(english, segments=segments)},
        _unread(name, sections),
        sum(len(section.text) for section in sections),
        sum(sys.getsizeof(one.text) + _SEGMENT_BYTES for one in segments),
        detect_language(" ".join(one.text for one in segments[:20]), _LIKELY),
        sections if any(section.wants_ocr for section in sections) else (),
    )


def _unread(name: str, sections: Sequence[Section]) -> Phrase | None:
    if not (left := [section for section in sections if section.unread]):
        return None
    if not left[0].kind:
        return named(name, left[0].unread or faults.EMPTY)
    if left[0].kind == "page":
        pages = some([section.label for section in left])
        return _SCANS.fill(name=name, pages=pages, why=left[0].unread)
    return Phrase.joined([_ATTACHMENT.fill(name=name, why=section.unread) for section in left])


def _counted(name: str, sections: Sequence[Section]) -> CountedText:
    sources = [(_document(name, section, "en"), section) for section in sections]
    if (kind := sections[0].kind) == "sheet":
        return by_rows(name, ((source, section.are_rows) for source, section in sources))
    if kind in ("page", "slide"):
        pages = [None if section.unread else source for source, section in sources]
        return by_pages(name, pages, "pages" if kind == "page" else "slides")
    return by_characters(name, ((source, segment_lengths(source.text)) for source, _ in sources))


def _document(name: str, section: Section, language: Language) -> Document:
    url, title = f"file:{name}", name
    if section.kind and section.label:
        url += f"#{section.kind}={section.label}"
        title = _TITLES[section.kind].fill(name=title, label=section.label).say(language)
    return Document(url=url, title=title, text=section.text, kind="file", ocr=section.ocr)
