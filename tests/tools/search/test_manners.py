"""Asking each service no more, and promising no more of it, than it can bear."""

import asyncio
from contextlib import aclosing, suppress
from datetime import date
from types import SimpleNamespace

import pytest
from ddgs.engines import ENGINES

from tests.support.loopback import Loopback, Response, json_response
from tests.support.web import Page, article
from tools.contract import ToolContext, ToolError
from tools.search.chain import SearchChain
from tools.search.contract import Pace, Query
from tools.search.ddgs import Ddgs
from tools.search.failures import SearchError
from tools.search.settings import SearchSettings
from tools.search.tool import web_search_tool
from tools.web.guard import AddressGuard
from tools.web.reader import PageReader

REAL_ENGINES = dict(ENGINES["text"])
BLOCKED = Response("", 429)
MOJEEK = Response(
    '<ul class="results"><li><h2><a href="https://hills.example/">Hills</a></h2></li></ul>'
)


def duckduckgo(*urls):
    return Response(
        "".join(f'<div class="body"><h2>Ferry</h2><a href="{u}">x</a></div>' for u in urls)
    )


@pytest.fixture
def engines(services, monkeypatch):
    """Three of the real ones. The other two have addresses that cannot be pointed at loopback."""
    three = {name: REAL_ENGINES[name] for name in ("duckduckgo", "brave", "mojeek")}
    for name, engine in three.items():
        monkeypatch.setattr(engine, "search_url", f"{services.url}/{name}")
    monkeypatch.setitem(ENGINES, "text", three)
    services.replies = dict.fromkeys(three, BLOCKED)
    clock = SimpleNamespace(now=0.0)
    return Ddgs(lambda: clock.now), clock


async def test_a_blocked_engine_rests_while_another_serves(engines, services):
    ddgs, clock = engines
    services.replies["mojeek"] = MOJEEK
    for words in ("one", "two"):
        assert (await ddgs.search(Query(words)))[0].title == "Hills"
    assert services.asked() == ["duckduckgo", "brave", "mojeek", "mojeek"]
    services.replies["duckduckgo"], clock.now = duckduckgo("https://a.example/"), 301
    assert (await ddgs.search(Query("three")))[0].title == "Ferry"


async def test_engines_that_all_block_are_soon_left_alone(engines, services):
    chain = SearchChain(SearchSettings(("ddgs",)), backoff=(0, 0, 0))
    asked = []
    for number in range(7):
        with pytest.raises(ToolError, match="blocked"):
            await chain.search(Query(f"ferry {number}"))
        asked.append(len(services.received))
    assert asked == [4, 6, 8, 10, 10, 10, 10]


async def test_searches_side_by_side_do_not_each_try_every_blocked_engine(engines, services):
    ddgs, _ = engines
    services.replies["mojeek"] = MOJEEK
    found = await asyncio.gather(*(ddgs.search(Query(f"ferry {n}")) for n in range(6)))
    assert [hits[0].title for hits in found] == ["Hills"] * 6
    assert (services.asked().count("brave"), services.asked().count("mojeek")) == (1, 6)


async def test_a_search_with_no_results_does_not_cost_the_next_its_own(engines, services):
    ddgs, _ = engines
    services.replies["mojeek"] = lambda asked: MOJEEK if asked.query["q"] == "ok" else Response()
    for words in ("ok", "zzz"):
        with suppress(SearchError):
            await ddgs.search(Query(words))
    assert await ddgs.search(Query("ok"))


async def test_an_engine_that_ignores_dates_is_not_asked_for_news(engines, services):
    services.replies["mojeek"] = MOJEEK
    with pytest.raises(SearchError):
        await engines[0].search(Query("ferry", "week"))
    assert services.asked() == ["duckduckgo", "brave"]


@pytest.mark.parametrize(("a_second", "served"), [(1, 1), (50, 4)])
async def test_brave_is_asked_as_fast_as_its_headers_allow(a_second, served, services, monkeypatch):
    monkeypatch.setattr("tools.search.services._MARGIN", 0.1)  # one a second is then one in ten
    monkeypatch.setattr("tools.search.services.Brave.pace", Pace(burst=1, per_second=0.1))
    found = {"web": {"results": [{"url": "https://hills.example/"}]}}
    services.replies["brave"] = json_response(found, **{"X-RateLimit-Limit": f"{a_second}, 0"})
    chain = SearchChain(SearchSettings(("brave",), brave_key="key"), deadline=3)
    await asyncio.gather(*(chain.search(Query(q)) for q in "abcd"), return_exceptions=True)
    assert len(services.received) == served


@pytest.fixture
async def wide_web(monkeypatch):
    """Every name is public, and a proxy on loopback answers for all of them."""

    async def resolver(_):
        return ["100.128.0.1"]

    def respond(incoming):
        if incoming.path == "/away":
            return Response(status=302, headers={"Location": "http://hills.example/"})
        return Response(
            article(Page("Ferry", "It leaves at noon.")), 403 if "403" in incoming.path else 200
        )

    with Loopback(respond) as proxy:
        monkeypatch.setenv("HTTP_PROXY", proxy.url)
        monkeypatch.setenv("NO_PROXY", "127.0.0.1")
        proxy.reader = lambda **options: aclosing(
            PageReader(AddressGuard(resolver=resolver), **options)
        )
        yield proxy


async def search(reader, service, **arguments):
    tool = web_search_tool(SearchChain(SearchSettings((service,))), reader, 30)
    return await tool.run({"query": "ferry", **arguments}, ToolContext(date(2030, 1, 1)))


async def test_the_reads_of_a_search_are_spread_over_sites(services, wide_web):
    others = ["http://a.example.co.uk/", "http://b.example.co.uk/", "http://other.co.uk/"]
    wikis = [f"http://{language}.wikipedia.org/wiki/Ferry" for language in ("en", "zh", "de")]
    services.replies["ddgs"] = duckduckgo(*others, *wikis)
    async with wide_web.reader() as reader:
        found = await search(reader, "ddgs")
    assert [d.url for d in found.documents if d.kind == "page"] == [wikis[0], others[0], others[2]]
    assert len(found.documents) == 6


async def test_wikipedia_does_not_pass_for_recent(services):
    services.replies["wikipedia"] = json_response({"query": {"search": [{"title": "Ferry"}]}})
    async with aclosing(PageReader(AddressGuard())) as reader:
        usual, news = [await search(reader, "wikipedia", recent=r) for r in (None, "day")]
    assert (usual.text, "may be old" in news.text) == ("", True)
    assert "cannot search by date" in news.trace[1].en


async def test_wikimedia_is_given_the_contact_and_nobody_else_is(wide_web):
    async with wide_web.reader(contact="me@hills.example") as reader:
        await reader.read("http://zh.wikipedia.org/away")
        await reader.read("http://wikipedia.org.hills.example/")
    agents = [request.headers["User-Agent"] for request in wide_web.received]
    assert ["me@hills.example" in agent for agent in agents] == [True, False, False]


async def test_wikimedias_refusal_names_the_setting(wide_web):
    async with wide_web.reader() as reader:
        with pytest.raises(ToolError, match="PLAINPLAN_CONTACT"):
            await reader.read("http://en.wikivoyage.org/403")
