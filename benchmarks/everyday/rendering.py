"""Turns a site's data into what its server sends, and into what a search engine sees."""

import io
import json
import random
from dataclasses import dataclass
from html import escape

import lxml.html
from jinja2 import Environment, FileSystemLoader, StrictUndefined
from markdown_it import MarkdownIt
from markupsafe import Markup
from reportlab.lib.styles import getSampleStyleSheet
from reportlab.platypus import Paragraph, SimpleDocTemplate, Table

from benchmarks.everyday.content import DIRECTORY, FOLDER, Page, Site, read_chrome
from benchmarks.everyday.search import Entry

HTML = "text/html; charset=utf-8"
JSON = "application/json"
STATIC = {"site.css": "text/css", "site.js": "text/javascript"}
TEASERS = 8

MARKDOWN = MarkdownIt().enable("table")
LAYOUTS = Environment(
    loader=FileSystemLoader(FOLDER / "layouts"),
    autoescape=True,
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
)
LAYOUTS.policies["json.dumps_kwargs"] = {"ensure_ascii": False}


@dataclass(frozen=True)
class Resource:
    kind: str
    body: bytes


class RenderedSite:
    """`resources` by path, and `entries` for the pages that are indexed."""

    def __init__(self, name: str, site: Site, addresses: dict[str, str]) -> None:
        self._site, self._chrome = site, read_chrome(site)
        self._address, self._addresses = addresses[name], addresses
        self.entries: list[Entry] = []
        self.resources = {
            f"/static/{file}": Resource(kind, (FOLDER / "static" / file).read_bytes())
            for file, kind in STATIC.items()
        }
        for path, page in (self._chrome.standing_pages() | site.pages).items():
            self._add(path, page)
        for path in (DIRECTORY, *self._chrome.sections):
            self.resources |= dict.fromkeys(self._chrome.links(path), self.resources[path])
        missing = Page(title="404", body=self._chrome.labels["not_found"])
        self.not_found = Resource(HTML, self._html("/404", missing).encode())

    def _add(self, path: str, page: Page) -> None:
        body = self._markdown(page.body)
        if path.endswith(".pdf"):
            self.resources[path] = Resource("application/pdf", _pdf(page.title, body))
            title, whole = f"[PDF] {page.title}", body
        else:
            title, whole = self._title(path, page), self._html(path, page)
            self.resources[path] = Resource(HTML, whole.encode())
        if page.widget and page.widget.endpoint:
            data = json.dumps(page.widget.payload, ensure_ascii=False)
            self.resources[page.widget.endpoint] = Resource(JSON, data.encode())
        if page.indexed:
            texts = visible_text(body), visible_text(whole)
            self.entries.append(Entry(self._address + path, title, *texts, page.date))

    def _title(self, path: str, page: Page) -> str:
        site = self._site
        return f"{site.name} | {site.tagline}" if path == "/" else f"{page.title} | {site.name}"

    def _markdown(self, text: str) -> Markup:
        for name, address in self._addresses.items():
            text = text.replace(f"site://{name}/", f"{address}/")
        return Markup(MARKDOWN.render(text))

    def _html(self, path: str, page: Page) -> str:
        topics = [
            (to, name, section.topics[name])
            for place, section in self._chrome.sections.items()
            for to, name in self._chrome.links(place).items()
        ]
        return LAYOUTS.get_template(f"{self._site.layout}.html").render(
            site=self._site,
            chrome=self._chrome,
            labels=self._chrome.labels,
            path=path,
            url=self._address + path,
            page=page,
            title=self._title(path, page),
            markdown=self._markdown,
            main_links={to: other.title for to, other in self._site.pages.items() if other.in_menu},
            teasers=random.Random(self._site.name + path).sample(topics, TEASERS),
        )


def visible_text(html: str) -> str:
    """The words of a page as it is sent, before any script runs."""
    pieces = lxml.html.document_fromstring(html).xpath("//body//text()[not(parent::script)]")
    return " ".join(" ".join(pieces).split())


def _pdf(title: str, html: str) -> bytes:
    styles = getSampleStyleSheet()
    ruled = [("GRID", (0, 0), (-1, -1), 0.5, "grey"), ("BACKGROUND", (0, 0), (-1, 0), "lightgrey")]
    blocks = [Paragraph(escape(title), styles["Title"])]
    for block in lxml.html.fragments_fromstring(str(html)):
        if block.tag == "table":
            rows = [[cell.text_content() for cell in row] for row in block.iter("tr")]
            blocks.append(Table(rows, style=ruled, hAlign="LEFT", repeatRows=1, spaceAfter=12))
        else:
            style = styles["Heading2" if block.tag == "h2" else "BodyText"]
            blocks.append(Paragraph(escape(block.text_content()), style))
    file = io.BytesIO()
    SimpleDocTemplate(file, title=title, invariant=True).build(blocks)
    return file.getvalue()
