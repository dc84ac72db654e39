import asyncio
import gzip
import itertools
import json
import threading
import time
from contextlib import aclosing
from datetime import date

import pytest

from language.decoding import decode_text
from tests.support.datasets import dataset
from tests.support.loopback import RESET, Response
from tests.support.pdfs import pdf_of
from tests.support.web import Page, article
from tools.contract import ToolError
from tools.web.extraction import extract
from tools.web.guard import AddressGuard
from tools.web.reader import PageReader

FERRY = Page("Island ferry", "The ferry leaves at 08:05 and takes forty minutes.", "2021-03-04")
HILL = Page("崀山游览须知", "景区早上八点开门，门票一百二十元，六十岁以上的游客半价。")
PROSE = "<p>The harbour office sells tickets all day and the crossing is usually calm.</p>" * 4


@pytest.fixture
async def reader(site):
    async with aclosing(PageReader(AddressGuard([site.url]), max_bytes=100_000)) as reader:
        yield reader


@pytest.fixture
def read(site, reader):
    def read(response):
        site.routes["/fares"] = response
        return reader.read(f"{site.url}/fares")

    return read


def redirect(location, body=b""):
    return Response(body, 302, headers={"Location": location})


async def test_a_page_comes_with_its_title_date_and_tables_and_its_menu_last(read):
    table = "<table><tr><th>Ticket</th><th>Fare</th></tr><tr><td>Child</td><td>£4</td></tr></table>"
    html = article(FERRY).replace("</article>", f"{PROSE}{table}</article><nav>Our shop</nav>")
    page = await read(Response(html))
    assert (page.title, page.published, page.kind) == ("Island ferry", date(2021, 3, 4), "page")
    assert FERRY.text in page.text
    assert "Ticket: Child | Fare: £4" in page.regions[0]
    assert "Our shop" in page.regions[2]


async def test_a_date_in_the_text_is_not_taken_for_the_date_of_the_page(read):
    page = await read(Response(article(Page("Pier", "It opened on 4 March 2015. © 2019"))))
    assert page.published is None


async def test_a_wiki_page_is_as_old_as_its_last_edit(read):
    head = (
        '<meta name="generator" content="MediaWiki 1.43"><script type="application/ld+json">'
        '{"datePublished":"2004-01-02T00:00:00Z","dateModified":"2024-05-06T00:00:00Z"}</script>'
    )
    page = await read(Response(article(Page("Pier", FERRY.text), head)))
    assert page.published == date(2024, 5, 6)


@pytest.mark.parametrize(
    ("encoding", "meta", "kind"),
    [
        ("gbk", "gb2312", "text/html; charset=ISO-8859-1"),
        ("utf-8", "gb2312", "text/html"),
        ("gbk", "", "application/octet-stream"),
        ("utf-16", "", "text/html"),
    ],
)
async def test_a_chinese_page_is_read_however_it_is_labelled(read, encoding, meta, kind):
    html = article(HILL, f'<meta charset="{meta}">')
    page = await read(Response(html.encode(encoding), kind=kind))
    assert (page.title, page.text.splitlines()[-1]) == (HILL.title, HILL.text)


@pytest.mark.parametrize(
    ("response", "text"),
    [
        (Response(pdf_of("Adults 9", "Children 4"), kind="text/html"), "Adults 9\n\nChildren 4"),
        (Response("if a <b> c:\n  go", kind="text/plain"), "if a <b> c:\n  go"),
        (Response('{"fare": 9}', kind="application/json"), '{"fare": 9}'),
        (Response("<p>Adults pay nine pounds.</p>"), "Adults pay nine pounds."),
        (Response("Adults pay nine pounds."), "Adults pay nine pounds."),
        (
            Response(
                '<?xml version="1.0" encoding="utf-8"?><html><body><p>Nine.</p></body></html>'
            ),
            "Nine.",
        ),
    ],
)
async def test_pdfs_plain_text_and_scraps_of_html_are_read(read, response, text):
    page = await read(response)
    assert (page.title, page.text) == ("fares", text)


@pytest.mark.parametrize(
    ("response", "reason"),
    [
        (Response("<p>Un instant…</p><form id=challenge-form></form>"), "human"),
        (Response("<p>请完成下方验证后继续操作</p><div data-sitekey=k></div>".encode()), "human"),
        (Response("", 403, headers={"cf-mitigated": "challenge"}), "human"),
        (Response("<h1>Mitglieder</h1><form><input type=password></form>"), "signing in"),
        (Response("", 401), "signing in"),
        (Response("<body><noscript>You need to enable JavaScript.</noscript></body>"), "no text"),
        (Response(""), "no text"),
        (Response(bytes(range(256)) * 9, kind="image/png"), "not a web page"),
        (Response(pdf_of(""), kind="application/pdf"), "no text"),
        (Response(article(FERRY), 404), "no such page"),
        (Response(article(FERRY), 503), "HTTP 503"),
        (RESET, "could not be reached"),
        (Response("<p>cut", headers={"Content-Length": "900"}), "could not be reached"),
        (Response("not gzip", headers={"Content-Encoding": "gzip"}), "could not be reached"),
        (redirect("/fares"), "keeps redirecting"),
        (redirect("ftp://hills.example/fares"), "not a web address"),
        (redirect("http://[broken"), "not a web address"),
        (Response(itertools.repeat(b"x" * 9000)), "limit of 0.1 MB"),
        (Response(gzip.compress(b"x" * 900_000), headers={"Content-Encoding": "gzip"}), "0.1 MB"),
    ],
)
async def test_an_unreadable_page_says_why(read, response, reason):
    with pytest.raises(ToolError, match=reason):
        await read(response)


@pytest.mark.parametrize(
    "text",
    [
        "A CAPTCHA is a test that tells people from programs. JavaScript often draws it.",
        "Sites ask you to verify you are human. " + "Here is the story of how that began. " * 30,
    ],
    ids=["short", "long"],
)
async def test_an_article_about_bot_checks_is_not_one(read, text):
    assert text.strip() in (await read(Response(article(Page("Gates", text))))).text


async def test_a_page_is_fetched_once_under_all_its_addresses(site, reader):
    site.routes["/old"] = redirect("/new#top", body=itertools.repeat(b"endless"))
    site.routes["/new"] = Response(article(FERRY))
    at_once = [f"{site.url}/old", f"{site.url}/old/?utm_source=mail", f"{site.url}/old#fares"]
    pages = [
        *await asyncio.gather(*map(reader.read, at_once)),
        await reader.read(f"{site.url}/new"),
    ]
    assert {page.url for page in pages} == {f"{site.url}/new"}
    assert [request.path for request in site.received] == ["/old", "/new"]


async def test_a_page_carries_its_canonical_address(site, reader):
    site.routes["/a/amp"] = Response(article(FERRY, '<link rel="canonical" href="/a">'))
    assert (await reader.read(f"{site.url}/a/amp")).url == f"{site.url}/a"


async def test_a_failed_address_is_not_asked_again_but_another_spelling_is(site, reader):
    site.routes.update({"/a": Response("", 404), "/a/": Response(article(FERRY))})
    for _ in range(2):
        with pytest.raises(ToolError, match="no such page"):
            await reader.read(f"{site.url}/a")
    assert (await reader.read(f"{site.url}/a/")).title == FERRY.title
    assert len(site.received) == 2


async def test_a_page_that_one_step_gave_up_on_still_serves_the_next(site, reader):
    released = threading.Event()
    site.routes["/a"] = lambda: released.wait() and Response(article(FERRY))
    with pytest.raises(ToolError, match="too long"):
        await reader.read(f"{site.url}/a", wait_seconds=0.01)
    released.set()
    assert (await reader.read(f"{site.url}/a")).title == FERRY.title
    assert len(site.received) == 1


async def test_a_slow_worker_is_not_held_against_the_site(site, monkeypatch):
    async def slowly(self, download, host):
        await asyncio.sleep(1.2)
        return extract(download)

    monkeypatch.setattr(PageReader, "_extract", slowly)
    site.routes["/a"] = Response(article(FERRY))
    async with aclosing(PageReader(AddressGuard([site.url]), deadline=1)) as reader:
        assert (await reader.read(f"{site.url}/a", wait_seconds=1)).title == FERRY.title


async def test_a_stall_of_our_own_is_not_held_against_the_site(site, reader):
    site.routes["/a"] = Response(article(FERRY))
    asyncio.get_running_loop().call_soon(time.sleep, 1.1)
    assert (await reader.read(f"{site.url}/a", wait_seconds=1)).title == FERRY.title


async def test_a_page_that_trickles_meets_the_deadline(site):
    site.routes["/a"] = Response(b"." for _ in iter(lambda: site.closing.wait(0.01), True))
    async with aclosing(PageReader(AddressGuard([site.url]), deadline=0.3)) as reader:
        with pytest.raises(ToolError, match="too long"):
            await reader.read(f"{site.url}/a")


async def test_closing_ends_fetches_that_are_under_way(site, reader):
    site.routes["/a"] = lambda: site.stall() or RESET
    with pytest.raises(ToolError):
        await reader.read(f"{site.url}/a", wait_seconds=0.05)
    await reader.aclose()
    assert asyncio.all_tasks() == {asyncio.current_task()}


def test_every_saved_page_decodes():
    folder = dataset("pages")
    for page in json.loads((folder / "expected.json").read_text(encoding="utf-8")):
        body = (folder / page["file"]).read_bytes()
        expected = body.decode(page["encoding"], "replace").removeprefix("\ufeff")
        assert decode_text(body) == expected, page["file"]


def refreshing(content, body=""):
    return Response(
        f'<html><head><meta http-equiv="Refresh" content="{content}"></head>{body}'.encode()
    )


async def test_a_meta_refresh_is_followed(site, read):
    site.routes["/new"] = Response(f"<html>{PROSE}".encode())
    assert (await read(refreshing("5; URL='/new'", "Moved."))).url == f"{site.url}/new"


async def test_a_page_with_text_is_read_although_it_would_refresh_later(site, read):
    prose = "".join(
        f"<p>Crossing {n} leaves from the covered pier by the market.</p>" for n in range(9)
    )
    assert (await read(refreshing("900;url=/logout", prose))).url == f"{site.url}/fares"


@pytest.mark.parametrize(("target", "why"), [("/back", "keeps redirecting"), ("file:///a", "http")])
async def test_a_refresh_cannot_loop_or_leave_the_web(site, read, target, why):
    site.routes["/back"] = refreshing("0;url=/fares")
    with pytest.raises(ToolError, match=why):
        await read(refreshing(f"0;url={target}"))
