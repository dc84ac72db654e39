"""A small web on loopback: some pages, and two search engines that know them."""

import re
from dataclasses import dataclass
from datetime import date
from html import escape

from tests.support.loopback import Loopback, Response, json_response


@dataclass(frozen=True)
class Page:
    title: str
    text: str  # each line is a paragraph
    published: date | str | None = None


def article(page, head=""):
    if page.published:
        head += f'<meta property="article:published_time" content="{page.published}">'
    paragraphs = "".join(f"<p>{escape(line)}</p>" for line in page.text.splitlines() if line)
    return (
        f"<!doctype html><html><head><title>{escape(page.title)}</title>{head}</head>"
        f"<body><article><h1>{escape(page.title)}</h1>{paragraphs}</article></body></html>"
    )


def terms(text):
    """Words, and pairs of Chinese characters."""
    return {*re.findall(r"[a-z0-9]+", text.lower()), *re.findall(r"(?=([\u3400-\u9fff]{2}))", text)}


def point_ddgs_at(address, monkeypatch):
    """In this process, what ddgs_site/sitecustomize.py does in another."""
    from ddgs.engines import ENGINES

    engine = ENGINES["text"]["duckduckgo"]
    monkeypatch.setattr(engine, "search_url", address)
    monkeypatch.setitem(ENGINES, "text", {"duckduckgo": engine})


class SmallWeb(Loopback):
    """SearXNG answers at `url` and DuckDuckGo at `ddgs_url`.

    `search(query)` gives pages or a Response in place of `rank`, the ranking by shared terms.
    """

    def __init__(self, pages, search=None):
        super().__init__()
        self.pages = list(pages)
        self.search = search or self.rank
        self.queries = []
        self.ddgs_url = f"{self.url}/html/"
        self._terms = [(page, terms(page.title), terms(page.text)) for page in self.pages]

    def address(self, page):
        if page not in self.pages:
            self.pages.append(page)
        return f"{self.url}/page/{self.pages.index(page)}"

    def rank(self, query):
        asked = terms(query)
        scores = {p: 2 * len(asked & title) + len(asked & text) for p, title, text in self._terms}
        return sorted(filter(scores.get, scores), key=scores.get, reverse=True)[:10]

    def respond(self, incoming):
        if incoming.path == "/search":
            return self._results(incoming.query.get("q", ""), self._as_searxng)
        if incoming.path == "/html/":
            return self._results(incoming.form.get("q", ""), self._as_duckduckgo)
        number = incoming.path.removeprefix("/page/")
        if number.isdecimal() and int(number) < len(self.pages):
            return Response(article(self.pages[int(number)]))
        return Response("No such page", 404)

    def _results(self, query, render):
        self.queries.append(query)
        found = self.search(query)
        return found if isinstance(found, Response) else render(found)

    def _as_searxng(self, pages):
        results = [
            {
                "url": self.address(page),
                "title": page.title,
                "content": page.text[:160],
                "publishedDate": page.published and f"{page.published}T00:00:00",
            }
            for page in pages
        ]
        return json_response({"results": results, "unresponsive_engines": []})

    def _as_duckduckgo(self, pages):
        results = "".join(
            f'<div class="result__body"><h2>{escape(page.title)}</h2>'
            f'<a href="{self.address(page)}">{escape(page.text[:160])}</a></div>'
            for page in pages
        )
        return Response(f"<html><body>{results}</body></html>")
