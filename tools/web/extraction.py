"""From downloaded bytes to a document. Slow: call it in a thread."""

import re
import warnings
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import dataclass
from datetime import date
from functools import cache
from importlib import import_module
from typing import Any
from urllib.parse import unquote, urldefrag, urljoin, urlsplit

from language.decoding import decode_text
from language.phrase import Phrase
from tools.contract import Document, ToolError
from tools.pdf import pdf_pages
from tools.web.addresses import preferred
from tools.web.walls import SCRIPT_SHELL, wall_in

NOT_TEXT = Phrase(
    en="That address at {host} is not a web page, a PDF or text. Try another source.",
    zh="{host} 上的这个地址不是网页、PDF 或文本。请换一个来源。",
)
GARBLED = Phrase(
    en="The page at {host} is too garbled to read. Try another source.",
    zh="{host} 的这个页面内容错乱，无法读取。请换一个来源。",
)

_LONGEST_TITLE = 200
_MOST_LINKS = 300
_LINKS_IN_TEXT = "//a[@href][not(ancestor::nav or ancestor::header or ancestor::footer)]"
_OPENS_AS_HTML = re.compile(r"\s*<(?:!doctype html|html|head|body|!--)", re.IGNORECASE)
_CONTROL = re.compile(r"[\x00-\x08\x0e-\x1a]")

# Importing trafilatura warns about its own downloader, which is never used here.
warnings.filterwarnings("ignore", message="SOCKS support in urllib3")


@dataclass(frozen=True)
class Download:
    url: str  # after redirects
    body: bytes
    media_type: str = ""


@cache
def preload() -> None:
    """Begin the slow import now, so that it passes while the network is being waited for."""
    ThreadPoolExecutor(1).submit(import_module, "trafilatura")  # a fault recurs at first use


def extract(download: Download) -> Document:
    """Servers mislabel what they send, so the content counts for more than its media type."""
    url, host = download.url, urlsplit(download.url).hostname
    if download.body[:1024].lstrip().startswith(b"%PDF-"):
        return Document(url=url, title=_name(url), text="\n\n".join(pdf_pages(download.body)))
    text = decode_text(download.body)
    if len(_CONTROL.findall(text, 0, 2000)) > len(text[:2000]) / 50:
        raise ToolError(NOT_TEXT.fill(host=host))
    text = _CONTROL.sub("", text).strip()
    if not text:
        raise ToolError(SCRIPT_SHELL.fill(host=host))
    if "html" not in download.media_type and not _OPENS_AS_HTML.match(text):
        return Document(url=url, title=_name(url), text=text)
    try:
        page = _article(url, text)
    except Exception as error:  # one freak page must not sink the search that found it
        raise ToolError(GARBLED.fill(host=host)) from error
    if wall := wall_in(page.title, page.text):
        raise ToolError(wall.fill(host=host))
    return page


def _article(url: str, html: str) -> Document:
    import trafilatura

    tree = trafilatura.load_html(html if "<html" in html[:50].lower() else f"<html>{html}")
    blank = Document(url=url, title=_name(url), text="")
    if tree is None:
        return blank
    # A wiki's page is as old as its last edit, not its first.
    is_wiki = tree.xpath("boolean(//meta[@name='generator'][starts-with(@content, 'MediaWiki')])")
    links = tuple(_links(url, tree))
    found = trafilatura.bare_extraction(
        tree,
        url=url,
        with_metadata=True,
        include_comments=False,
        date_extraction_params={"extensive_search": False, "original_date": not is_wiki},
    )
    if not isinstance(found, trafilatura.settings.Document):
        return blank
    return Document(
        url=preferred(url, tree.xpath("string(//head/link[@rel='canonical']/@href)")),
        title=(found.title or blank.title)[:_LONGEST_TITLE],
        text=(found.text or "").strip(),
        published=date.fromisoformat(found.date) if found.date else None,
        links=links,
    )


def _links(url: str, tree: Any) -> Iterator[tuple[str, str]]:
    for anchor in tree.xpath(_LINKS_IN_TEXT)[:_MOST_LINKS]:
        with suppress(ValueError):  # no address at all, so nothing that a reader could follow
            address = urldefrag(urljoin(url, anchor.get("href").strip())).url
            if address.startswith(("http://", "https://")):
                yield " ".join(anchor.text_content().split()), address


def _name(url: str) -> str:
    """A title for what has none: the file's name, or else the site's."""
    parts = urlsplit(url)
    return (unquote(parts.path.rstrip("/").rpartition("/")[2]) or parts.netloc)[:_LONGEST_TITLE]
