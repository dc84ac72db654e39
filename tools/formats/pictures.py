"""A picture as a person sees it, and as a model is sent it."""

import io
from collections.abc import Iterator
from contextlib import contextmanager

from PIL import Image, ImageOps

from tools.formats import faults
from tools.formats.page_layout import Layout
from tools.formats.sections import Section, scanned_page

LONGEST_SIDE = 2000  # pixels
_SENT_SIDE = 1568  # providers scale a larger one down, and some charge for it first


def photo_pages(data: bytes, with_ocr: bool) -> list[Section]:
    """A fax or a scanner's TIFF has several. A single photo is cited as a whole file."""
    with _opened(data) as photo:
        count = getattr(photo, "n_frames", 1) if photo.format == "TIFF" else 1
    pages, layout = [], Layout()
    for number in range(1, count + 1):
        is_read = with_ocr and number <= faults.MOST_SCANNED_PAGES
        text = picture_text(photo_picture(data, number), layout) if is_read else ""
        pages.append(scanned_page(number, text, is_read))
    if count > 1:
        return pages
    unread = pages[0].unread or (None if pages[0].text else faults.NO_PRINT)
    return [pages[0]._replace(kind=None, label="", unread=unread)]


def picture_text(picture: Image.Image, layout: Layout) -> str:
    from tools.formats.ocr import printed_pieces  # slow to import

    return layout.text(printed_pieces(picture))


def photo_picture(data: bytes, number: int = 1) -> Image.Image:
    """Return one page: scaled down, turned as the camera noted, and on white paper."""
    with _opened(data) as photo:
        photo.seek(number - 1)
        if photo.mode.startswith("I;16"):  # Pillow would make all but the darkest greys white
            photo = photo.convert("I").point(lambda grey: grey / 256).convert("L")
        photo.thumbnail((LONGEST_SIDE, LONGEST_SIDE), reducing_gap=1)  # a JPEG is decoded small
        drawn = ImageOps.exif_transpose(photo).convert("RGBA")
    paper = Image.new("RGB", drawn.size, "white")
    paper.paste(drawn, mask=drawn)
    return paper


def bare_jpeg(picture: Image.Image) -> bytes:
    """Return the pixels alone: nothing of where, when or with what it was taken."""
    picture.thumbnail((_SENT_SIDE, _SENT_SIDE))
    picture.info = {}
    picture.save(file := io.BytesIO(), "JPEG", quality=85)
    return file.getvalue()


@contextmanager
def _opened(data: bytes) -> Iterator[Image.Image]:
    formats = ("PNG", "JPEG", "WEBP", "GIF", "BMP", "TIFF", "AVIF")
    with faults.opening(), Image.open(io.BytesIO(data), formats=formats) as photo:
        yield photo
