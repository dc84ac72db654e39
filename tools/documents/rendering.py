"""A document in the format that was asked for. Each writer is imported when it is needed."""

from collections.abc import Mapping

from tools.documents.manuscript import Format
from tools.workers.pool import in_worker
from tools.workers.process import Allowance

_SETTING = Allowance(seconds=120, megabytes=1000)


def render(markdown: str, format_: Format, pictures: Mapping[str, bytes] = {}) -> bytes:
    """`pictures` are PNG for Word, and SVG for the others. Slow: call it off the event loop."""
    if format_ == "md":
        return markdown.encode(errors="replace")
    if format_ == "html":
        from tools.documents.web_page import web_page

        return web_page(markdown, pictures)
    if format_ == "docx":
        from tools.documents.word import word_file

        return word_file(markdown, pictures)
    return in_worker(_SETTING, _pdf, markdown, dict(pictures)).result()


def _pdf(markdown: str, pictures: Mapping[str, bytes]) -> bytes:
    from tools.documents.pdf import pdf_file

    return pdf_file(markdown, pictures)
