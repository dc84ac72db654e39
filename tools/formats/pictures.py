"""A picture as a person sees it, and as a model is sent it."""

import io
from collections.abc import Iterator
from contextlib import contextmanager

from PIL import Image, ImageOps

from tools.formats import faults

LONGEST_SIDE = 2000  # pixels
_SENT_SIDE = 1568  # providers scale a larger one down, and some charge for it first


def photo_count(data: bytes) -> int:
    """A fax or a scanner's TIFF has several pages."""
    with _opened(data) as photo:
        return getattr(photo, "n_frames", 1) if photo.format == "TIFF" else 1


def photo_picture(data: bytes, number: int = 1) -> Image.Image:
    """Return one page: scaled down, turned as the camera noted, and on white paper."""
    with _opened(data) as photo:
        photo.seek(number - 1)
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
