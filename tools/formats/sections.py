"""What every reader makes of a file: the parts that a citation can point at."""

from importlib.util import find_spec
from typing import Literal, NamedTuple

from language.phrase import Phrase
from tools.formats import faults


class Section(NamedTuple):
    """A page, a slide, a sheet, an attachment, or a whole file."""

    text: str
    kind: Literal["page", "slide", "sheet", "attachment"] | None = None
    label: str = ""  # its number or its name
    are_rows: bytes = b""  # of a sheet: 1 for each line that is a row
    unread: Phrase | None = None  # why it could not be read
    ocr: str | None = None  # what OCR found, if it is a photo or a scanned page
    wants_ocr: bool = False  # it is such a picture, or has some in it

    @property
    def is_picture(self) -> bool:
        return self.ocr is not None


def scanned_page(number: int, text: str, is_read: bool) -> Section:
    """Of one that OCR has not read, `text` is at most a stamp."""
    why = faults.TOO_MANY_SCANS if can_read_pictures() else faults.NEEDS_OCR
    unread = None if is_read else why
    return Section(text, "page", str(number), unread=unread, ocr=text, wants_ocr=True)


def can_read_pictures() -> bool:
    return find_spec("rapidocr") is not None
