from contextlib import aclosing
from datetime import date

import pytest

from tests.support.loopback import Response
from tools.contract import ToolContext, ToolError
from tools.web.addresses import stands_in
from tools.web.guard import AddressGuard
from tools.web.reader import PageReader
from tools.web.tool import read_page_tool

FRESH = ToolContext(date(2030, 1, 1))


@pytest.fixture
async def read_page(site):
    async def resolver(host):
        return ["127.0.0.1"]

    site.routes["/fares"] = Response("Nine pounds.", kind="text/plain")
    guard = AddressGuard([f"hills.example:{site.port}"], resolver)
    async with aclosing(PageReader(guard)) as reader:
        yield lambda url, context: read_page_tool(reader).run({"url": url}, context)


@pytest.fixture
def url(site):
    return f"http://hills.example:{site.port}/fares"


async def test_a_page_is_read(read_page, url):
    assert [page.text for page in (await read_page(url, FRESH)).documents] == ["Nine pounds."]


async def test_a_private_page_is_refused(read_page, site):
    with pytest.raises(ToolError, match="private network"):
        await read_page(f"127.0.0.1:{site.port}/fares", FRESH)
    assert site.received == []


@pytest.mark.parametrize("typed", ["{}", "See {}.", "({}/), please", "看看{}这个页面", "[it]({})"])
def test_an_address_is_found_in_text_as_people_write_it(url, typed):
    assert stands_in(typed.format(url), url)


@pytest.mark.parametrize(
    "asked",
    [
        "https://www.hills.example/fares?utm_source=secret",
        "https://www.hills.example/fares#secret",
        "https://www.hills.example/fares/secret",
        "https://secret.www.hills.example/fares",
        "https://secret@www.hills.example/fares",
        "https://www.hills.example/FaRes",
        "https://hills.example/fares",
        "https://www.hills.exam",
        "https://www.hills",
    ],
)
def test_an_address_that_only_resembles_a_known_one_is_not_found(asked):
    assert not stands_in("Read https://www.hills.example/fares now", asked)
