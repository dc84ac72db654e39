"""A document in the format that was asked for."""

import json
from collections.abc import Mapping
from dataclasses import asdict
from pathlib import Path
from typing import Literal

from tools.documents.blocks import parse
from tools.documents.manuscript import Format
from tools.documents.web_page import web_page
from tools.workers.pool import in_worker
from tools.workers.process import Allowance

_SETTING = Allowance(seconds=120, megabytes=1000)


def render(markdown: str, format_: Format, pictures: Mapping[str, bytes] = {}) -> bytes:
    """`pictures` are PNG for Word, and SVG for the others. Slow: call it off the event loop."""
    if format_ == "md":
        return markdown.encode(errors="replace")
    if format_ == "html":
        return web_page(markdown, pictures)
    if format_ == "docx":
        from tools.documents.word import word_file  # python-docx is slow to import

        return word_file(markdown, pictures)
    return in_worker(_SETTING, _pdf, markdown, dict(pictures)).result()


def typeset(template: Path, data: object, format_: Literal["pdf", "svg", "png"]) -> bytes:
    """Text reaches Typst only as data, so it can name no file, package or address to load."""
    import noto_cjk_sans_otc
    import typst

    # The system's fonts serve only for what ours lack, such as Thai or emoji.
    fonts = typst.Fonts(font_paths=[Path(str(noto_cjk_sans_otc.FONT_PATH)).parent])
    inputs = {"data": json.dumps(data, default=bytes.decode)}
    made = typst.compile(template.read_bytes(), font_paths=fonts, sys_inputs=inputs, format=format_)
    assert isinstance(made, bytes)
    return made


def _pdf(markdown: str, pictures: Mapping[str, bytes]) -> bytes:
    return typeset(Path(__file__).with_name("page.typ"), asdict(parse(markdown, pictures)), "pdf")
