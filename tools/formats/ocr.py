"""The text in a picture, in English and Chinese. It takes the extra `ocr`."""

import threading
from functools import cache
from statistics import median
from typing import Any

import numpy as np
from PIL import Image, ImageOps

from tools.formats.page_layout import Piece

_LOCK = threading.Lock()  # one reading takes every core as it is
_FINDING_PIXELS, _MOST_ENLARGED = 650_000, 2
_LEAST_SCORE = 0.5
_TRIED_LINES = 3  # are read both ways up
_LINE_POINTS = 13  # the layout is made for print of the usual size


def _upright(picture: Image.Image) -> tuple[Image.Image, Any]:
    """Return the picture turned so that its print stands, and the corners of each line in it."""
    boxes = _boxes(picture)
    across, down = np.abs(boxes[:, 2] - boxes[:, 0]).sum(axis=0)
    if down > across:
        boxes = _boxes(picture := picture.rotate(90, expand=True))
    longest = sorted(boxes, key=lambda box: box[0, 0] - box[1, 0])[:_TRIED_LINES]
    lines = [_cut(picture, box) for box in longest]
    if sum(_read(line[::-1, ::-1].copy())[0] - _read(line)[0] for line in lines) > 0:
        return picture.rotate(180), np.roll(picture.size - boxes, 2, axis=1)
    return picture, boxes


def printed_pieces(picture: Image.Image) -> list[Piece]:
    """Return the lines of print from the top, placed as on an upright page."""
    picture, boxes = _upright(picture)
    if not len(boxes):
        return []
    # Undo a photo's tilt, which would put each price beside the next dish. Long lines tell it.
    tilt = np.arctan2(*(boxes[:, 1] - boxes[:, 0]).sum(axis=0)[::-1])
    level = boxes @ np.array([[np.cos(tilt), -np.sin(tilt)], [np.sin(tilt), np.cos(tilt)]])
    level -= level.min(axis=(0, 1))
    level *= _LINE_POINTS / median(box[3, 1] - box[0, 1] for box in level)
    pieces = []
    for box, corners in zip(boxes, level + 50, strict=True):
        score, text = _read(_cut(picture, box))
        if score >= _LEAST_SCORE and text.strip():
            (left, middle), right = corners[[0, 3]].mean(axis=0).tolist(), float(corners[1, 0])
            pieces.append(Piece(text, left, middle - 6, right, middle + 6))
    return sorted(pieces, key=lambda piece: piece.middle)


def _boxes(picture: Image.Image) -> Any:
    """Finding the lines takes much memory, so it gets a small copy. They are read at full size."""
    scale = min(_MOST_ENLARGED, (_FINDING_PIXELS / (picture.width * picture.height)) ** 0.5)
    with _LOCK:
        found = _engine()(
            ImageOps.scale(picture, scale), use_det=True, use_cls=False, use_rec=False
        )
    return np.empty((0, 4, 2)) if found.boxes is None else found.boxes / scale


def _cut(picture: Image.Image, box: Any) -> Any:
    """Return one line, straightened, in OpenCV's order of colours."""
    size: Any = tuple(max(1, int(np.linalg.norm(box[at] - box[0]))) for at in (1, 3))
    corners = box[[0, 3, 2, 1]].flatten().tolist()
    line = picture.transform(size, Image.Transform.QUAD, corners, Image.Resampling.BICUBIC)
    return np.asarray(line)[:, :, ::-1].copy()


def _read(line: Any) -> tuple[float, str]:
    with _LOCK:
        found = _engine()(line, use_det=False, use_cls=False, use_rec=True)
    return (found.scores[0], found.txts[0]) if found.txts else (0, "")


@cache
def _engine() -> Any:
    from rapidocr import RapidOCR

    # By default it would enlarge a narrow picture without bound.
    return RapidOCR(params={"Global.log_level": "critical", "Det.limit_side_len": 32})
