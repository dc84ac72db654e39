"""From downloaded bytes to a document. Slow, so the reader has a worker process do it."""

import re
import warnings
from dataclasses import dataclass
from datetime import date
from typing import Any
from urllib.parse import unquote, urldefrag, urljoin, urlsplit

import lxml.html
from lxml import etree

from language.decoding import decode_text
from language.phrase import Phrase
from tools.contract import Document, ToolError, WebPage
from tools.formats.faults import reading
from tools.web.addresses import preferred
from tools.web.copies import fingerprint
from tools.web.links import links_in, main_first, paging_of
from tools.web.regions import main_element, regions_of, tidy
from tools.web.slots import has_scripts, mark_slots
from tools.web.structured import data_in, data_text
from tools.web.walls import wall_in
from tools.workers.pool import get_ready

NOT_TEXT = Phrase(
    en="That address at {host} is not a web page, a PDF or text. Try another source.",
    zh="{host} 上的这个地址不是网页、PDF 或文本。请换一个来源。",
)
SCANNED = Phrase(
    en="This PDF is a scan, with no text that can be selected.",
    zh="这个 PDF 是扫描件，没有可以选中的文字。",
)
NO_TEXT = Phrase(
    en="The page at {host} has no text. Try another source.",
    zh="{host} 的这个页面没有文字。请换一个来源。",
)

_LONGEST_TITLE, _LONGEST_SITE = 200, 60
_BESIDE_CHARACTERS = 600  # of data; more would push the side boxes out of a short budget
_OWN_CHARACTERS = 4000  # more data than this is the state of a whole site
_PROMPT_SECONDS, _STUB_CHARACTERS = 2, 400  # a later refresh of a page with text is a time-out
_REFRESH = re.compile(
    r"""\s*(\d{1,6})[\d.]*\s*[;,]\s*(?:url\s*=\s*)?["']?([^"']+)""", re.IGNORECASE
)
_HTML_OPENINGS = ("<!doctype html", "<html", "<head", "<body", "<!--")
_CONTROL = re.compile(r"[\x00-\x08\x0e-\x1a]")

# Importing trafilatura warns about its own downloader, which is never used here.
warnings.filterwarnings("ignore", message="SOCKS support in urllib3")


@dataclass(frozen=True)
class Download:
    url: str  # after redirects
    body: bytes
    media_type: str = ""
    is_rendered: bool = False  # a browser has run its scripts
    lacks_data: bool = False  # they did not get all that they asked for


@dataclass(frozen=True)
class Refresh:
    """The page only sends a browser on to another."""

    url: str
    seconds: int


def preload(for_visitors: bool = False) -> None:
    """Start a worker now, so that its slow imports pass while the network is being waited for."""
    get_ready(_warm_up, for_visitors)


def _warm_up() -> None:
    """The word lists and the encodings' models are loaded at their first use."""
    extract(Download("https://example.org/", "<p>Café opens at nine.</p>".encode(), "html"))


def extract(download: Download) -> Document | Refresh:
    """Servers mislabel what they send, so the content counts for more than its media type."""
    url, host = download.url, urlsplit(download.url).hostname
    if download.body[:1024].lstrip().startswith(b"%PDF-"):
        from tools.formats.pdf import pdf_pages

        pages = tuple(None if page.unread else page.text for page in pdf_pages(download.body))
        if not any(pages):
            raise ToolError(SCANNED)
        return Document(
            url=url, title=_name(url), text="\n\n".join(filter(None, pages)), pages=pages
        )
    text = decode_text(download.body)
    if len(_CONTROL.findall(text, 0, 2000)) > len(text[:2000]) / 50:
        raise ToolError(NOT_TEXT.fill(host=host))
    text = _CONTROL.sub("", text).strip()
    if not text:
        raise ToolError(NO_TEXT.fill(host=host))
    if "html" not in download.media_type and not text[:20].lower().startswith(_HTML_OPENINGS):
        return Document(url=url, title=_name(url), text=text)
    with reading():
        tree = _tree(text)
        wall, refresh = wall_in(tree), None if download.is_rendered else _refresh(url, tree)
        page = _page(download, tree)
    if refresh and (refresh.seconds <= _PROMPT_SECONDS or len(page.text) < _STUB_CHARACTERS):
        return refresh
    if wall:
        raise ToolError(wall.fill(host=host))
    if not page.text and not (page.web and page.web.lacks_scripts):
        raise ToolError(NO_TEXT.fill(host=host))
    return page


def _tree(html: str) -> Any:
    parser = lxml.html.HTMLParser(
        encoding="utf-8", remove_comments=True, remove_pis=True, huge_tree=True
    )
    tree = etree.fromstring(html.encode(), parser)
    return lxml.html.Element("html") if tree is None else tree


def _refresh(url: str, tree: Any) -> Refresh | None:
    for meta in tree.xpath("//meta[@http-equiv][not(ancestor::noscript)]"):
        found = _REFRESH.match(meta.get("content", ""))
        if found and meta.get("http-equiv").lower() == "refresh":
            target = urldefrag(urljoin(url, found[2].strip())).url
            return Refresh(target, int(found[1])) if target != url else None
    return None


def _page(download: Download, tree: Any) -> Document:
    import trafilatura

    url = download.url
    # A wiki's page is as old as its last edit, not its first.
    is_wiki = tree.xpath("boolean(//meta[@name='generator'][starts-with(@content, 'MediaWiki')])")
    dating = {"extensive_search": False, "original_date": not is_wiki}
    about = trafilatura.extract_metadata(tree, url, dating)
    canonical = preferred(url, tree.xpath("string(//head/link[@rel='canonical']/@href)"))
    anchors, paging, values = links_in(tree, url), paging_of(tree, url), data_in(tree)
    may_change = download.lacks_data if download.is_rendered else has_scripts(tree)
    tidy(tree)
    main = main_element(tree, about.title or "")
    links, main_links = main_first(anchors, main)
    lacks_scripts = may_change and mark_slots(main, download.is_rendered)
    regions = regions_of(tree, main)
    data = data_text(values, "\n".join([about.title or "", *regions, *(w for w, _ in links)]))
    near, far = (data, "") if len(data) <= _BESIDE_CHARACTERS else ("", data)
    side = _under("Page data", near) + _under("Beside the main text", regions.side)
    chrome = _under("Header, footer and menus", regions.chrome)
    chrome += _under("Hidden on the page", regions.hidden)
    if len(far) <= _OWN_CHARACTERS or not regions.main:
        side += _under("Page data", far)
    else:
        chrome += _under("Page data", far)
    has_content = regions.main or side or data or len(chrome) > _STUB_CHARACTERS
    return Document(
        url=url if paging else canonical,
        title=(about.title or _name(url))[:_LONGEST_TITLE],
        text=regions.main + side + chrome if has_content else "",
        published=date.fromisoformat(about.date) if about.date else None,
        links=links,
        side_at=len(regions.main),
        chrome_at=len(regions.main + side),
        web=WebPage(
            site=" ".join((about.sitename or "").split())[:_LONGEST_SITE],
            length=len(regions.main + side + chrome),
            main_links=main_links,
            paging=paging,
            lacks_scripts=lacks_scripts,
            fingerprint=fingerprint(regions.main),
        ),
    )


def _under(heading: str, text: str) -> str:
    """Without a heading of its own, it would stand under the main text's last."""
    return f"\n\n# {heading}\n{text}" if text else ""


def _name(url: str) -> str:
    """A title for what has none: the file's name, or else the site's."""
    parts = urlsplit(url)
    return (unquote(parts.path.rstrip("/").rpartition("/")[2]) or parts.netloc)[:_LONGEST_TITLE]
