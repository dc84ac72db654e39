from contextlib import aclosing
from dataclasses import replace
from datetime import date

import pytest

from tests.support.loopback import Response
from tools.contract import NO, YES, Document, Question, ToolContext, ToolError
from tools.web.guard import AddressGuard
from tools.web.reader import PageReader
from tools.web.tool import read_page_tool

FRESH = ToolContext(date(2030, 1, 1))
AFTER_FILES = replace(FRESH, has_read_files=True)


@pytest.fixture
def looked_up():
    return []


@pytest.fixture
async def read_page(site, looked_up):
    async def resolver(host):
        looked_up.append(host)
        return ["127.0.0.1"]

    site.routes["/fares"] = Response("Nine pounds.", kind="text/plain")
    guard = AddressGuard([f"hills.example:{site.port}"], resolver)
    async with aclosing(PageReader(guard)) as reader:
        yield lambda url, context: read_page_tool(reader).run({"url": url}, context)


@pytest.fixture
def url(site):
    return f"http://hills.example:{site.port}/fares"


async def test_a_page_is_read_without_asking_while_no_file_has_been(read_page, url):
    assert [page.text for page in (await read_page(url, FRESH)).documents] == ["Nine pounds."]


async def test_a_private_page_is_refused(read_page, site):
    with pytest.raises(ToolError, match="private network"):
        await read_page(f"127.0.0.1:{site.port}/fares", FRESH)
    assert site.received == []


async def test_after_files_a_new_address_needs_permission(read_page, url, looked_up):
    question = await read_page(url, AFTER_FILES)
    assert question.detail == url
    with pytest.raises(ToolError, match="did not allow"):
        await read_page(url, replace(AFTER_FILES, replies={question: NO}))
    assert looked_up == []
    allowed = replace(AFTER_FILES, replies={question: YES})
    assert (await read_page(url, allowed)).documents[0].url == url
    assert isinstance(await read_page(f"{url}?more", allowed), Question)


@pytest.mark.parametrize("typed", ["{}", "See {}.", "({}/), please", "看看{}这个页面", "[it]({})"])
async def test_an_address_that_the_user_typed_needs_none(read_page, url, typed):
    outcome = await read_page(url, replace(AFTER_FILES, user_text=typed.format(url)))
    assert outcome.documents[0].url == url


async def test_the_address_of_a_source_needs_none(read_page, url):
    context = replace(AFTER_FILES, sources={1: Document(url=url, title="", text="")})
    assert (await read_page(url, context)).documents[0].url == url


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
async def test_an_address_that_only_resembles_a_known_one_needs_permission(read_page, asked):
    known = "https://www.hills.example/fares"
    source = Document(url=known, title="", text="")
    context = replace(AFTER_FILES, user_text=f"Read {known} now", sources={1: source})
    assert isinstance(await read_page(asked, context), Question)
