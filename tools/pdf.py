"""The text of a PDF, page by page."""

import logging
import re
import unicodedata
from io import BytesIO

from language.phrase import Phrase
from tools.contract import ToolError

SCANNED = Phrase(
    en="This PDF has no text, so it is probably a scan. Use a copy whose text can be selected.",
    zh="这个 PDF 里没有文字，可能是扫描件。请换一份可以选中文字的版本。",
)
LOCKED = Phrase(
    en="This PDF is locked with a password. Use a copy without one.",
    zh="这个 PDF 设有密码。请换一份没有密码的版本。",
)
DAMAGED = Phrase(
    en="This PDF is damaged and cannot be opened. Try another copy.",
    zh="这个 PDF 已损坏，无法打开。请换一份再试。",
)

# Fonts give "ﬁ" for "fi" and the radical "⼭" for "山", which no search would match.
_LOOKALIKES = re.compile(r"[\u2e80-\u2fdf\ufb00-\ufb06]")
_UNSTORABLE = re.compile(r"[\x00\ud800-\udfff]")

# pypdf remarks on every flaw that it mends; without a handler those would reach the terminal.
logging.getLogger("pypdf").addHandler(logging.NullHandler())


def pdf_pages(data: bytes) -> list[str]:
    """One text for each page, empty where a page has none. Slow: call it in a thread."""
    from pypdf import PdfReader
    from pypdf.errors import FileNotDecryptedError

    try:
        pages = [_tidy(page.extract_text()) for page in PdfReader(BytesIO(data)).pages]
    except FileNotDecryptedError as error:
        raise ToolError(LOCKED) from error
    except Exception as error:  # a broken file surfaces as almost any built-in error
        raise ToolError(DAMAGED) from error
    if not any(pages):
        raise ToolError(SCANNED)
    return pages


def _tidy(text: str) -> str:
    text = _LOOKALIKES.sub(lambda found: unicodedata.normalize("NFKC", found[0]), text)
    return _UNSTORABLE.sub("", text).strip()
