"""The text in a picture, in English and Chinese. It takes the extra `ocr`."""

import io
import threading
from collections.abc import Iterator
from contextlib import closing
from functools import cache
from importlib.util import find_spec
from typing import Any

from PIL import Image, ImageOps

from tools.contract import ToolError
from tools.formats import faults
from tools.formats.page_layout import Piece, in_lines, page_text

_LOCK = threading.Lock()  # one reading takes every core as it is
_LONGEST_SIDE = 2000  # pixels
_FINDING_PIXELS, _MOST_ENLARGED = 650_000, 2
_LEAST_SCORE, _SURE_SCORE = 0.5, 0.9


def can_read_pictures() -> bool:
    return find_spec("rapidocr") is not None


def photo_texts(data: bytes) -> list[str]:
    """Return the text of a photo, or of each page of a fax or a scanner's TIFF."""
    if not can_read_pictures():
        raise ToolError(faults.NEEDS_OCR)
    with faults.opening():
        photo = Image.open(io.BytesIO(data))
        count = getattr(photo, "n_frames", 1) if photo.format == "TIFF" else 1
    with photo:
        return [picture_text(_page(photo, number)) for number in range(count)]


def _page(photo: Image.Image, number: int) -> Image.Image:
    with faults.opening():
        photo.seek(number)
        photo.draft(None, _within(photo, _LONGEST_SIDE))  # a JPEG is then decoded small
        photo.load()
    return ImageOps.exif_transpose(photo)


def picture_text(picture: Image.Image) -> str:
    picture.thumbnail((_LONGEST_SIDE, _LONGEST_SIDE))
    paper = Image.new("RGB", picture.size, "white")  # what is transparent would turn black
    with closing(picture.convert("RGBA")) as drawn:
        paper.paste(drawn, mask=drawn)
    with _LOCK:
        pieces = sorted(_pieces(paper), key=lambda piece: piece.middle)
    return page_text(in_lines(pieces))


def _pieces(picture: Image.Image) -> Iterator[Piece]:
    """Finding the lines takes much memory, so it gets a small copy. They are read at full size."""
    import numpy as np
    from rapidocr.utils.process_img import get_rotate_crop_image

    scale = min(_MOST_ENLARGED, (_FINDING_PIXELS / (picture.width * picture.height)) ** 0.5)
    small = ImageOps.scale(picture, scale)
    boxes = _engine()(small, use_det=True, use_cls=False, use_rec=False).boxes
    pixels = np.asarray(picture)[:, :, ::-1].copy()  # OpenCV's order of colours
    boxes = np.empty((0, 4, 2)) if boxes is None else boxes / scale
    for box, level in zip(boxes, _levelled(boxes), strict=True):
        line = get_rotate_crop_image(pixels, box.astype("float32"))
        score, text = _read(line)
        if score < _SURE_SCORE:  # the library's own test of this turns long upright lines over
            score, text = max((score, text), _read(line[::-1, ::-1].copy()))
        if score >= _LEAST_SCORE and text.strip():
            yield Piece(text, *level.min(axis=0).tolist(), *level.max(axis=0).tolist())


def _read(line: Any) -> tuple[float, str]:
    found = _engine()(line, use_det=False, use_cls=False, use_rec=True)
    return (found.scores[0], found.txts[0]) if found.txts else (0, "")


def _levelled(boxes: Any) -> Any:
    """Undo a photo's tilt, which would put each price beside the next dish. Long lines tell it."""
    import numpy as np

    across, down = (boxes[:, 1] - boxes[:, 0]).sum(axis=0)
    tilt = np.arctan2(down, across)
    return boxes @ np.array([[np.cos(tilt), -np.sin(tilt)], [np.sin(tilt), np.cos(tilt)]])


def _within(picture: Image.Image, side: int) -> tuple[int, int]:
    scale = min(1, side / max(picture.size))
    return max(1, int(picture.width * scale)), max(1, int(picture.height * scale))


@cache
def _engine() -> Any:
    from rapidocr import RapidOCR

    # By default it would enlarge a narrow picture without bound.
    return RapidOCR(params={"Global.log_level": "critical", "Det.limit_side_len": 32})
