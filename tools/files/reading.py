"""A file's bytes as text or as sheets. The content picks the reader, since names are often wrong.

Each reader is imported when it is first needed, as some take a second to load.
"""

import re
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from importlib.util import find_spec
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
_OLE_MAIL = "__substg1.0_".encode("utf-16-le")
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
    is_picture: bool = False  # a photo or a scanned page
    ocr: str | None = None  # what OCR found in that
    wants_ocr: bool = False  # it is a picture, or has some in it


class _Options(NamedTuple):
    max_bytes: int
    with_ocr: bool = False
    depth: int = 0  # of mails within mails


class Sheets(NamedTuple):
    sheets: list[Sheet]


def read_sections(
    name: str, data: bytes, max_bytes: int = MAX_BYTES, with_ocr: bool = True
) -> list[Section]:
    """Slow. The ToolError for an unreadable file names it and the cause."""
    with naming(name):
        return _sections(name, data, _Options(max_bytes, with_ocr and can_read_pictures()))


def read_picture(name: str, data: bytes, number: int) -> bytes:
    """Return a photo or a page as a JPEG, fit to be sent to a model."""
    from tools.formats.pdf import page_picture
    from tools.formats.pictures import bare_jpeg, photo_picture

    with naming(name):
        return bare_jpeg((page_picture if _is_pdf(name, data) else photo_picture)(data, number))


def can_read_pictures() -> bool:
    return find_spec("rapidocr") is not None


def read_sheets(name: str, data: bytes, max_bytes: int = MAX_BYTES) -> list[Sheet]:
    with naming(name):
        content = _content(name, data, _Options(max_bytes))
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


def _sections(name: str, data: bytes, options: _Options) -> list[Section]:
    content = _content(name, data, options)
    if isinstance(content, Sheets):
        content = [_sheet(sheet) for sheet in content.sheets if sheet.grid is not None]
    if not any(section.text.strip() or section.is_picture for section in content):
        raise ToolError(faults.EMPTY)
    return content


def _sheet(sheet: Sheet) -> Section:
    text, are_rows = bytearray(), bytearray()
    for line, is_row in (line for t in tables_in(sheet.grid or ()) for line in table_lines(t)):
        text += b"\n" * bool(are_rows) + line.encode(errors="replace")
        are_rows.append(is_row)
    return Section(text.decode(), "sheet", sheet.name, bytes(are_rows))


def _content(name: str, data: bytes, options: _Options) -> list[Section] | Sheets:
    suffix, most_cells = suffix_of(name), options.max_bytes // _BYTES_A_CELL
    if not data:
        return []
    if data.startswith(_ZIP):
        return _packaged(data, options.max_bytes)
    if data.startswith(_OLE):
        if suffix not in kinds.OLD_OFFICE and (suffix == ".msg" or _OLE_MAIL in data):
            return list(_mail(data, options))
        if _OLE_ENCRYPTED in data:
            raise ToolError(faults.LOCKED)
        if suffix in (".doc", ".ppt", ".wps") or not (suffix == ".xls" or _OLE_BOOK in data):
            raise ToolError(faults.OLD_OFFICE)
        from tools.formats.workbooks import xls_sheets

        return Sheets(list(xls_sheets(data, most_cells)))
    if _is_pdf(name, data):
        return _pdf(data, options.with_ocr)
    if _RTF.match(data):
        from tools.formats.rtf import rtf_text

        return [Section(rtf_text(data))]
    if suffix in kinds.PICTURES:
        return _photo(data, options.with_ocr)
    if suffix in kinds.NEVER_TEXT:
        raise ToolError(faults.DAMAGED)
    if suffix == ".eml":
        return list(_mail(data, options))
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
        from tools.formats.odt import odt_text

        return [Section(odt_text(package))]
    raise ToolError(faults.UNSUPPORTED)


def _is_pdf(name: str, data: bytes) -> bool:
    return suffix_of(name) == ".pdf" or bool(_PDF.match(data))


def _pdf(data: bytes, with_ocr: bool) -> list[Section]:
    from tools.formats.pdf import pdf_pages

    return [
        _picture(page.text, number, page.is_unread)
        if page.is_scan
        else Section(page.text, "page", str(number), wants_ocr=page.has_figures)
        for number, page in enumerate(pdf_pages(data, with_ocr), 1)
    ]


def _photo(data: bytes, with_ocr: bool) -> list[Section]:
    from tools.formats import ocr, pictures
    from tools.formats.page_layout import Layout

    sections, layout, count = [], Layout(), pictures.photo_count(data)
    for number in range(1, count + 1):
        is_read = with_ocr and number <= faults.MOST_SCANNED_PAGES
        text = ocr.picture_text(pictures.photo_picture(data, number), layout) if is_read else ""
        sections.append(_picture(text, number, not is_read))
    if count > 1:
        return sections
    unread = sections[0].unread or (None if sections[0].text else faults.NO_PRINT)
    return [sections[0]._replace(kind=None, label="", unread=unread)]


def _picture(text: str, number: int, is_unread: bool) -> Section:
    why = faults.TOO_MANY_SCANS if can_read_pictures() else faults.NEEDS_OCR
    unread = why if is_unread else None
    return Section(
        text, "page", str(number), unread=unread, is_picture=True, ocr=text, wants_ocr=True
    )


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
