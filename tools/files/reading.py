"""A file's bytes as text or as sheets. The content picks the reader, since names are often wrong.

Each reader is imported when it is first needed, as some take a second to load.
"""

import re
import zipfile
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import NamedTuple

from language.decoding import decode_text
from language.phrase import Phrase
from tools.contract import ToolError
from tools.files import kinds
from tools.files.workspace import MAX_BYTES, suffix_of
from tools.formats import faults
from tools.formats.cells import Sheet
from tools.formats.delimited import delimited_sheet
from tools.formats.layout import tables_in
from tools.formats.sections import Section, can_read_pictures
from tools.formats.table_text import table_lines

_ZIP, _OLE = b"PK\x03\x04", b"\xd0\xcf\x11\xe0"
_OLE_ENCRYPTED, _OLE_BOOK = (name.encode("utf-16-le") for name in ("EncryptedPackage", "Workbook"))
_OLE_MAIL = "__substg1.0_".encode("utf-16-le")
_PDF = re.compile(rb"(\xef\xbb\xbf)?\s*%PDF-\d")
_RTF = re.compile(rb"(\xef\xbb\xbf|\xc2\xa0|\s)*\{\\rtf")
_CONTROL = re.compile(r"[\x00-\x08\x0e-\x1a\x1c-\x1f]")
_PAGE_START = re.compile(r"\s*<(!doctype html|html|table|meta)\b", re.IGNORECASE)
_BYTES_A_CELL = 5  # of the upload limit, so that 20 MB allows four million cells
_MOST_NESTED_MAILS = 3

_NAMED = Phrase(en="{name}: {reason}", zh="{name}：{reason}")


class _Options(NamedTuple):
    max_bytes: int
    with_ocr: bool = False
    depth: int = 0  # of mails within mails

    @property
    def most_cells(self) -> int:
        return self.max_bytes // _BYTES_A_CELL


def read_sections(
    name: str, data: bytes, max_bytes: int = MAX_BYTES, with_ocr: bool = True
) -> list[Section]:
    """Slow. The ToolError for an unreadable file names it and the cause."""
    with naming(name):
        return _sections(name, data, _Options(max_bytes, with_ocr and can_read_pictures()))


def read_picture(name: str, data: bytes, _max_bytes: int, number: int) -> bytes:
    """Return a photo or a page as a JPEG, fit to be sent to a model."""
    from tools.formats.pdf import page_picture
    from tools.formats.pictures import bare_jpeg, photo_picture

    with naming(name):
        return bare_jpeg((page_picture if _is_pdf(name, data) else photo_picture)(data, number))


def read_sheets(name: str, data: bytes, max_bytes: int = MAX_BYTES) -> list[Sheet]:
    with naming(name):
        return [part for part in _parts(name, data, _Options(max_bytes)) if isinstance(part, Sheet)]


def is_text(name: str, data: bytes) -> bool:
    """Whether it can be shown and changed as it was written."""
    is_packed = data.startswith((_ZIP, _OLE)) or _is_pdf(name, data)
    return not is_packed and suffix_of(name) not in kinds.BINARY


def preview(name: str, data: bytes) -> str:
    """The text to show for a file: as it was written, or empty if it has none to show."""
    try:
        if is_text(name, data):
            return _plain_text(data)
        return "\n\n".join(section.text for section in read_sections(name, data))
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


def _sections(name: str, data: bytes, options: _Options) -> list[Section]:
    sections = [
        part if isinstance(part, Section) else _sheet(part)
        for part in _parts(name, data, options)
        if isinstance(part, Section) or part.grid is not None
    ]
    if not any(section.text.strip() or section.is_picture for section in sections):
        raise ToolError(faults.EMPTY)
    return sections


def _sheet(sheet: Sheet) -> Section:
    text, are_rows = bytearray(), bytearray()
    for line, is_row in (line for t in tables_in(sheet.grid or ()) for line in table_lines(t)):
        text += b"\n" * bool(are_rows) + line.encode(errors="replace")
        are_rows.append(is_row)
    return Section(text.decode(), "sheet", sheet.name, bytes(are_rows))


def _parts(name: str, data: bytes, options: _Options) -> Iterable[Section | Sheet]:
    suffix = suffix_of(name)
    if not data:
        return []
    if data.startswith(_ZIP):
        return _packaged(data, options)
    if data.startswith(_OLE):
        return _compound(suffix, data, options)
    if _is_pdf(name, data):
        from tools.formats.pdf import pdf_pages

        return pdf_pages(data, options.with_ocr)
    if _RTF.match(data):
        from tools.formats.rtf import rtf_text

        return [Section(rtf_text(data))]
    if suffix in kinds.PICTURES:
        from tools.formats.pictures import photo_pages

        return photo_pages(data, options.with_ocr)
    if suffix in kinds.NEVER_TEXT:
        raise ToolError(faults.DAMAGED)
    if suffix == ".eml":
        return _mail(data, options)
    return [_written(suffix, _plain_text(data), options)]


def _written(suffix: str, text: str, options: _Options) -> Section | Sheet:
    # Many sites export a web page under the name of a Word or Excel file.
    if suffix in kinds.HTML or (suffix in kinds.OLD_OFFICE and _PAGE_START.match(text)):
        from tools.formats.html import html_grid, html_text

        if suffix in kinds.SHEETS and (cells := html_grid(text)):
            return Sheet("", cells)
        return Section(html_text(text) or text)  # it may have nothing but scripts
    return delimited_sheet(text, options.most_cells) if suffix in kinds.DELIMITED else Section(text)


def _packaged(data: bytes, options: _Options) -> Iterable[Section | Sheet]:
    from tools.formats.package import unpack

    package = unpack(data, options.max_bytes)
    archive = zipfile.ZipFile(package)
    folders = {member.partition("/")[0] for member in archive.namelist()}
    media_type = archive.read("mimetype") if "mimetype" in folders else b""
    if "word" in folders:
        from tools.formats.word import word_text

        return [Section(word_text(package))]
    if "xl" in folders:
        from tools.formats.workbooks import xlsx_sheets

        return xlsx_sheets(package, options.most_cells)
    if "ppt" in folders:
        from tools.formats.slides import slide_texts

        return [Section(text, "slide", str(n)) for n, text in enumerate(slide_texts(package), 1)]
    if b"opendocument.spreadsheet" in media_type:
        from tools.formats.opendocument import ods_sheets

        return ods_sheets(package, options.most_cells)
    if b"opendocument.text" in media_type:
        from tools.formats.opendocument import odt_text

        return [Section(odt_text(package))]
    raise ToolError(faults.UNSUPPORTED)


def _compound(suffix: str, data: bytes, options: _Options) -> Iterable[Section | Sheet]:
    """Microsoft's older container holds a mail, a workbook, or a file with a password."""
    from tools.formats.workbooks import xls_sheets

    if suffix not in kinds.OLD_OFFICE and (suffix == ".msg" or _OLE_MAIL in data):
        return _mail(data, options)
    if _OLE_ENCRYPTED in data:
        raise ToolError(faults.LOCKED)
    if suffix in (".doc", ".ppt", ".wps") or not (suffix == ".xls" or _OLE_BOOK in data):
        raise ToolError(faults.OLD_OFFICE)
    return xls_sheets(data, options.most_cells)


def _is_pdf(name: str, data: bytes) -> bool:
    return suffix_of(name) == ".pdf" or bool(_PDF.match(data))


def _mail(data: bytes, options: _Options) -> Iterator[Section]:
    from tools.formats.mail import read_mail, read_outlook

    mail = read_outlook(data) if data.startswith(_OLE) else read_mail(data)
    yield Section(mail.text)
    for name, content in mail.attachments:
        try:
            with naming(name):
                if content is None:
                    raise ToolError(faults.NOT_A_FILE)
                if suffix_of(name) in kinds.UNREADABLE or options.depth == _MOST_NESTED_MAILS:
                    raise ToolError(faults.UNSUPPORTED)
                sections = _sections(name, content, options._replace(depth=options.depth + 1))
        except ToolError as error:
            yield Section("", "attachment", name, unread=error.phrase)
            continue
        unread = next((named(name, s.unread) for s in sections if s.unread), None)
        text, wants_ocr = "\n\n".join(s.text for s in sections), any(s.wants_ocr for s in sections)
        yield Section(text, "attachment", name, unread=unread, wants_ocr=wants_ocr)


def _plain_text(data: bytes) -> str:
    text = decode_text(data).rstrip("\x00\x1a")  # padding, and the end mark of DOS
    sample = text[:10_000]
    if len(_CONTROL.findall(sample)) > max(1, len(sample) / 100):
        raise ToolError(faults.UNSUPPORTED)
    return _CONTROL.sub("", text).replace("\r\n", "\n").replace("\r", "\n")
