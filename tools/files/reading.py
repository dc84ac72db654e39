"""A file's bytes as text. The content picks the reader, since names are often wrong."""

import re
import zipfile
from typing import NamedTuple

from language.decoding import decode_text
from language.phrase import Language, Phrase
from tools.contract import Document, ToolError
from tools.files import kinds
from tools.files.readers import faults
from tools.files.readers.delimited import delimited_text
from tools.files.readers.package import unpack
from tools.files.workspace import MAX_BYTES, Entry, Workspace, suffix_of, too_large
from tools.pdf import pdf_pages

_ZIP, _OLE = b"PK\x03\x04", b"\xd0\xcf\x11\xe0"
_OLE_ENCRYPTED = "EncryptedPackage".encode("utf-16-le")
_PDF = re.compile(rb"(\xef\xbb\xbf)?\s*%PDF-\d")
_CONTROL = re.compile(r"[\x00-\x08\x0e-\x1a\x1c-\x1f]")
_PAGE_START = re.compile(r"\s*<(!doctype html|html|table|meta)\b", re.IGNORECASE)

_NAMED = Phrase(en="{name}: {reason}", zh="{name}：{reason}")
_PAGE_TITLE = Phrase(en="{name}, p. {page}", zh="{name}，第 {page} 页")
_SHEET_TITLE = Phrase(en="{name}, sheet {sheet}", zh="{name}，工作表 {sheet}")


class Section(NamedTuple):
    """What a citation can point at: a page, a sheet, or a whole file."""

    name: str
    text: str
    page: int | None = None
    sheet: str | None = None

    def document(self, text: str, language: Language) -> Document:
        """Some of this section's text, as a source."""
        url, title = f"file:{self.name}", Phrase.verbatim(self.name)
        if self.page:
            url, title = f"{url}#page={self.page}", _PAGE_TITLE.fill(**self._asdict())
        if self.sheet:
            url, title = f"{url}#sheet={self.sheet}", _SHEET_TITLE.fill(**self._asdict())
        return Document(url=url, title=title.say(language), text=text, kind="file")


def read_entry(workspace: Workspace, entry: Entry, max_bytes: int) -> list[Section]:
    """Refuses what it can from the listing alone, before any bytes are loaded."""
    if suffix_of(entry.name) in kinds.UNREADABLE:
        raise ToolError(_NAMED.fill(name=entry.name, reason=faults.UNSUPPORTED))
    if entry.size > max_bytes:
        raise too_large(entry.name, max_bytes)
    return read_sections(entry.name, workspace.read(entry.name), max_bytes)


def read_sections(name: str, data: bytes, max_bytes: int = MAX_BYTES) -> list[Section]:
    """Slow: call it in a thread. The ToolError for an unreadable file names it and the cause."""
    try:
        sections = _sections(name, data, max_bytes)
        if not any(section.text.strip() for section in sections):
            raise ToolError(faults.EMPTY)
    except ToolError as error:
        raise ToolError(_NAMED.fill(name=name, reason=error.phrase)) from error
    return sections


def preview(name: str, data: bytes) -> str:
    """The text to show for a file: as it was written, or empty if it has none to show."""
    try:
        if suffix_of(name) in kinds.BINARY:
            return "\n\n".join(section.text for section in read_sections(name, data))
        return _plain_text(data)
    except ToolError:
        return ""


def _sections(name: str, data: bytes, max_bytes: int) -> list[Section]:
    suffix = suffix_of(name)
    if not data:
        return []
    if data.startswith(_ZIP):
        return _office_sections(name, data, max_bytes)
    if data.startswith(_OLE):
        raise ToolError(faults.LOCKED if _OLE_ENCRYPTED in data else faults.OLD_OFFICE)
    if suffix == ".pdf" or _PDF.match(data):
        return [Section(name, text, page) for page, text in enumerate(pdf_pages(data), 1)]
    if suffix in kinds.NEVER_TEXT:
        raise ToolError(faults.DAMAGED)
    text = _plain_text(data)
    if text.startswith("{\\rtf"):
        raise ToolError(faults.UNSUPPORTED)
    # Many sites export a web page under the name of a Word or Excel file.
    if suffix in kinds.HTML or (suffix in kinds.OLD_OFFICE and _PAGE_START.match(text)):
        from tools.files.readers.html import html_text

        text = html_text(text)
    elif suffix in kinds.DELIMITED:
        text = delimited_text(text)
    return [Section(name, text)]


def _office_sections(name: str, data: bytes, max_bytes: int) -> list[Section]:
    try:
        package = unpack(data, max_bytes)
        folders = {member.partition("/")[0] for member in zipfile.ZipFile(package).namelist()}
        if "word" in folders:
            from tools.files.readers.word import word_text

            return [Section(name, word_text(package))]
        if "xl" in folders:
            from tools.files.readers.excel import sheet_texts

            sheets = sheet_texts(package, max_bytes)
            return [Section(name, text, sheet=sheet) for sheet, text in sheets.items()]
    except ToolError:
        raise
    except Exception as error:  # a broken file surfaces as almost any built-in error
        raise ToolError(faults.DAMAGED) from error
    raise ToolError(faults.UNSUPPORTED)


def _plain_text(data: bytes) -> str:
    text = decode_text(data).rstrip("\x00\x1a")  # padding, and the end mark of DOS
    sample = text[:10_000]
    if len(_CONTROL.findall(sample)) > max(1, len(sample) / 100):
        raise ToolError(faults.UNSUPPORTED)
    return _CONTROL.sub("", text).replace("\r\n", "\n").replace("\r", "\n")
