"""A document as a PDF, set by Typst in fonts that come with the packages."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import asdict
from pathlib import Path
from typing import Any

import noto_cjk_sans_otc
import typst

from tools.documents.blocks import Block, parse
from tools.documents.layout import column_shares, language_of

_TEMPLATE = Path(__file__).with_name("page.typ")


def pdf_file(markdown: str, pictures: Mapping[str, bytes] = {}) -> bytes:
    """The text reaches Typst only as data, so it can name no file, package or address to load.

    Each of the `pictures`, an SVG, is put after the paragraph whose text is its name.
    """
    content = parse(markdown)
    data = {
        "title": content.title,
        "language": language_of(markdown),
        "blocks": _as_data(content.blocks, dict(pictures)),
        "notes": _as_data(content.notes, {}),
    }
    # The system's fonts serve only for what ours lack, such as Thai or emoji.
    fonts = typst.Fonts(font_paths=[Path(str(noto_cjk_sans_otc.FONT_PATH)).parent])
    inputs = {"document": json.dumps(data)}
    made = typst.compile(_TEMPLATE.read_bytes(), font_paths=fonts, sys_inputs=inputs, format="pdf")
    assert isinstance(made, bytes)
    return made


def _as_data(blocks: Sequence[Block], pictures: dict[str, bytes]) -> list[dict[str, Any]]:
    data = []
    for before, block in zip([None, *blocks], blocks, strict=False):
        data.append(own := vars(block) | {"spans": [asdict(span) for span in block.spans]})
        own["children"] = _as_data(block.children, pictures)
        if block.kind == "table":
            own["shares"] = column_shares(block)
            own["picture"] = pictures.pop(before.text if before else "", b"").decode()
    return data
