"""A file's bytes as text or as sheets. The content picks the reader, since names are often wrong.

Each reader is imported when it is first needed, as some take a second to load.
"""

import re
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Literal, NamedTuple

from language.decoding import decode_text
from language.phrase import Phrase
from tools.contract import ToolError
from tools.files import kinds
from tools.files.workspace import MAX_BYTES, suffix_of
from tools.formats import faults
from tools.formats.cells import Sheet
from tools.formats.delimited import delimited_sheet
from tools.formats.layout import tables_in
from tools.formats.package import unpack
from tools.formats.table_text import table_lines

_ZIP, _OLE = b"PK\x03\x04", b"\xd0\xcf\x11\xe0"
_OLE_ENCRYPTED, _OLE_BOOK = (name.encode("utf-16-le") for name in ("EncryptedPackage", "Workbook"))
_PDF = re.compile(rb"(\xef\xbb\xbf)?\s*%PDF-\d")
_RTF = re.compile(rb"(\xef\xbb\xbf|\xc2\xa0|\s)*\{\\rtf")
_CONTROL = re.compile(r"[\x00-\x08\x0e-\x1a\x1c-\x1f]")
_PAGE_START = re.compile(r"\s*<(!doctype html|html|table|meta)\b", re.IGNORECASE)
_BYTES_A_CELL = 5  # of the upload limit, so that 20 MB allows four million cells
_MOST_NESTED_MAILS = 3

_NAMED = Phrase(en="{name}: {reason}", zh="{name}：{reason}")


class Section(NamedTuple):
    """What a citation can point at: a page, a slide, a sheet, an attachment, or a whole file."""

    text: str
    kind: Literal["page", "slide", "sheet", "attachment"] | None = None
    label: str = ""  # its number or its name
    are_rows: bytes = b""  # of a sheet: 1 for each line that is a row
    unread: Phrase | None = None  # why it could not be read


class Sheets(NamedTuple):
    sheets: list[Sheet]


def read_sections(name: str, data: bytes, max_bytes: int = MAX_BYTES) -> list[Section]:
    """Slow. The ToolError for an unreadable file names it and the cause."""
    with naming(name):
        return _sections(name, data, max_bytes)


def read_sheets(name: str, data: bytes, max_bytes: int = MAX_BYTES) -> list[Sheet]:
    with naming(name):
        content = _content(name, data, max_bytes, 0)
    return content.sheets if isinstance(content, Sheets) else []


def preview(name: str, data: bytes) -> str:
    """The text to show for a file: as it was written, or empty if it has none to show."""
    try:
        if suffix_of(name) in kinds.BINARY:
            return "\n\n".join(section.text for section in read_sections(name, data))
        return _plain_text(data)
    except ToolError:
        return ""


def named(name: str, reason: Phrase) -> Phrase:
    return _NAMED.fill(name=name, reason=reason)


@contextmanager
def naming(name: str) -> Iterator[None]:
    try:
        with faults.reading():
            yield
    except ToolError as error:
        raise ToolError(named(name, error.phrase)) from error


def _sections(name: str, data: bytes, max_bytes: int, depth: int = 0) -> list[Section]:
    content = _content(name, data, max_bytes, depth)
    if isinstance(content, Sheets):
        content = [_sheet(sheet) for sheet in content.sheets if sheet.grid is not None]
    if not any(section.text.strip() for section in content):
        raise ToolError(faults.EMPTY)
    return content


def _sheet(sheet: Sheet) -> Section:
    text, are_rows = bytearray(), bytearray()
    for line, is_row in (line for t in tables_in(sheet.grid or ()) for line in table_lines(t)):
        text += b"\n" * bool(are_rows) + line.encode(errors="replace")
        are_rows.append(is_row)
    return Section(text.decode(), "sheet", sheet.name, bytes(are_rows))


def _content(name: str, data: bytes, max_bytes: int, depth: int) -> list[Section] | Sheets:
    suffix, most_cells = suffix_of(name), max_bytes // _BYTES_A_CELL
    if not data:
        return []
    if data.startswith(_ZIP):
        return _packaged(data, max_bytes)
    if data.startswith(_OLE):
        if _OLE_ENCRYPTED in data:
            raise ToolError(faults.LOCKED)
        if suffix in (".doc", ".ppt", ".wps") or not (suffix == ".xls" or _OLE_BOOK in data):
            raise ToolError(faults.OLD_OFFICE)
        from tools.formats.workbooks import xls_sheets

        return Sheets(list(xls_sheets(data, most_cells)))
    if suffix == ".pdf" or _PDF.match(data):
        return _pdf(data)
    if _RTF.match(data):
        from tools.formats.rtf import rtf_text

        return [Section(rtf_text(data))]
    if suffix in kinds.PICTURES:
        from tools.formats.ocr import photo_texts

        return [Section(text) for text in photo_texts(data)]
    if suffix in kinds.NEVER_TEXT:
        raise ToolError(faults.DAMAGED)
    if suffix == ".eml":
        return list(_mail(data, max_bytes, depth))
    return _written(suffix, _plain_text(data), most_cells)


def _written(suffix: str, text: str, most_cells: int) -> list[Section] | Sheets:
    # Many sites export a web page under the name of a Word or Excel file.
    if suffix in kinds.HTML or (suffix in kinds.OLD_OFFICE and _PAGE_START.match(text)):
        from tools.formats.html import html_grid, html_text

        if suffix in kinds.SHEETS and (cells := html_grid(text)):
            return Sheets([Sheet("", cells)])
        return [Section(html_text(text))]
    if suffix in kinds.DELIMITED:
        return Sheets([delimited_sheet(text, most_cells)])
    return [Section(text)]


def _packaged(data: bytes, max_bytes: int) -> list[Section] | Sheets:
    package, most_cells = unpack(data, max_bytes), max_bytes // _BYTES_A_CELL
    archive = zipfile.ZipFile(package)
    folders = {member.partition("/")[0] for member in archive.namelist()}
    media_type = archive.read("mimetype") if "mimetype" in folders else b""
    if "word" in folders:
        from tools.formats.word import word_text

        return [Section(word_text(package))]
    if "xl" in folders:
        from tools.formats.workbooks import xlsx_sheets

        return Sheets(list(xlsx_sheets(package, most_cells)))
    if "ppt" in folders:
        from tools.formats.slides import slide_texts

        return [Section(text, "slide", str(n)) for n, text in enumerate(slide_texts(package), 1)]
    if b"opendocument.spreadsheet" in media_type:
        from tools.formats.workbooks import ods_sheets

        return Sheets(list(ods_sheets(package, most_cells)))
    if b"opendocument.text" in media_type:
        from tools.formats.opendocument import OpenDocument

        return [Section(OpenDocument(package, most_cells).text())]
    raise ToolError(faults.UNSUPPORTED)


def _pdf(data: bytes) -> list[Section]:
    from tools.formats.pdf import pdf_pages, why_unread

    return [
        Section(page.text, "page", str(number), unread=why_unread() if page.is_unread else None)
        for number, page in enumerate(pdf_pages(data, with_ocr=True), 1)
    ]


def _mail(data: bytes, max_bytes: int, depth: int) -> Iterator[Section]:
    from tools.formats.mail import read_mail

    mail = read_mail(data)
    yield Section(mail.text)
    for name, content in mail.attachments:
        try:
            with naming(name):
                if suffix_of(name) in kinds.UNREADABLE or depth == _MOST_NESTED_MAILS:
                    raise ToolError(faults.UNSUPPORTED)
                sections = _sections(name, content, max_bytes, depth + 1)
        except ToolError as error:
            yield Section("", "attachment", name, unread=error.phrase)
            continue
        unread = next((named(name, s.unread) for s in sections if s.unread), None)
        yield Section("\n\n".join(s.text for s in sections), "attachment", name, unread=unread)


def _plain_text(data: bytes) -> str:
    text = decode_text(data).rstrip("\x00\x1a")  # padding, and the end mark of DOS
    sample = text[:10_000]
    if len(_CONTROL.findall(sample)) > max(1, len(sample) / 100):
        raise ToolError(faults.UNSUPPORTED)
    return _CONTROL.sub("", text).replace("\r\n", "\n").replace("\r", "\n")
