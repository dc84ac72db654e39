"""Pages that scripts fill, in a real browser."""

import asyncio
from contextlib import aclosing

import psutil
import pytest

from tests.support.loopback import RESET, Loopback, Response
from tools.contract import ToolError
from tools.web import browser
from tools.web.extraction import Download
from tools.web.guard import AddressGuard
from tools.web.reader import PageReader
from tools.web.slots import UNFILLED
from tools.workers.memory import budget
from tools.workers.process import Allowance

pytestmark = pytest.mark.slow

FILL = "fetch('/left').then(r => r.text()).then(n => left.textContent = n)"


def shell(script=FILL, more=""):
    return f"<html><p>Places left: <span id=left>0</span></p>{more}<script>{script}</script>"


@pytest.fixture
async def read(site):
    site.routes["/left"] = Response("212", headers={"Set-Cookie": "seen=1"})
    async with aclosing(PageReader(AddressGuard([site.url]))) as reader:

        def read(html):
            site.routes["/run"] = Response(html)
            return reader.read(f"{site.url}/run")

        yield read


def helpers():
    """The living processes of any browser and its driver."""
    children = psutil.Process().children(recursive=True)
    return [one for one in children if "python" not in one.name() and one.status() != "zombie"]


async def test_a_page_its_frames_and_its_components_are_read_as_scripts_leave_them(site, read):
    site.routes["/map"] = Response("<body><script>document.write('Start: ' + 'Quay')</script>")
    more = (
        "<iframe src=/map></iframe><iframe src=/map hidden></iframe><fare-box id=fare></fare-box>"
    )
    script = f"fare.attachShadow({{mode: 'open'}}).innerHTML = '<p>Fare: £4</p>'; {FILL}"
    page = await read(shell(script, more))
    assert page.text == "Places left: 212\nStart: Quay\nFare: £4"
    assert not page.web.lacks_scripts


@pytest.mark.parametrize(
    ("script", "shown"),
    [
        (FILL.replace("'/left'", "'/left', {method: 'POST'}"), UNFILLED),
        (
            "new WebSocket(`ws://${location.host}`).onmessage = m => left.innerText = m.data",
            UNFILLED,
        ),
        (FILL.replace("/left", "/none"), "0"),
    ],
    ids=["post", "socket", "truly none"],
)
async def test_a_zero_is_a_value_only_if_the_scripts_got_their_data(site, read, script, shown):
    site.routes["/none"] = Response("0")
    page = await read(shell(script))
    assert (page.text, page.web.lacks_scripts) == (f"Places left: {shown}", shown == UNFILLED)


async def test_no_request_of_a_page_gets_round_the_guard_or_sends_a_form(site, read):
    with Loopback(lambda _: Response("secret")) as private:
        site.routes["/away"] = Response("", 302, headers={"Location": private.url})
        script = f"""
            const to = '{private.url}';
            for (const attempt of [
                () => fetch(to), () => fetch('/away'), () => new Image().src = to,
                () => new WebSocket(to.replace('http', 'ws')), () => new EventSource(to),
                () => navigator.sendBeacon(to), () => open(to),
                () => new Worker(URL.createObjectURL(new Blob([
                    `fetch('${{to}}'); new WebSocket('${{to.replace('http', 'ws')}}')`]))),
                () => fetch('/pay', {{method: 'POST'}}), () => document.forms[0].submit(),
            ]) try {{ attempt() }} catch {{}}
            {FILL}.then(() => location = '/pay')"""
        more = (
            f"<iframe src={private.url}></iframe><iframe name=f src=/away></iframe>"
            f"<link rel=prefetch href={private.url}><form action=/pay target=f></form>"
        )
        page = await read(shell(script, more))
    assert page.text == "Places left: 212"
    assert private.received == []
    assert {request.path for request in site.received} == {"/run", "/left", "/away"}


@pytest.mark.parametrize(
    ("script", "limit"),
    [
        ("for (;;);", Allowance(2, 5000)),
        (
            "a = []; for (let n = 0; n < 8; n++) a.push(new Uint8Array(1e8).fill(1)); for (;;);",
            Allowance(600, 600),
        ),
    ],
    ids=["time", "memory"],
)
async def test_a_page_past_a_limit_is_given_up_and_its_browser_ended(script, limit):
    before = helpers()
    with pytest.raises(ToolError, match="too much time or memory"):
        page = Download("http://127.0.0.1/", shell(script).encode())
        await browser.render(page, AddressGuard(), limit)
    assert helpers() == before


async def test_stop_ends_the_browser(site):
    site.routes |= {"/run": Response(shell()), "/left": lambda: site.stall() or RESET}
    before, reader = helpers(), PageReader(AddressGuard([site.url]))
    reading = asyncio.create_task(reader.read(f"{site.url}/run"))
    while len(site.received) < 2 and not reading.done():  # noqa: ASYNC110
        await asyncio.sleep(0.05)
    started = [one for one in helpers() if one not in before]
    reading.cancel()
    await reader.aclose()
    alive = (await asyncio.to_thread(psutil.wait_procs, started, 10))[1]
    assert started
    assert [one for one in alive if one.status() != "zombie"] == []


async def test_a_shared_app_without_the_memory_starts_no_browser(site, read):
    with budget.held_to(lambda: 690):
        page = await read(shell())
    assert (page.text, page.web.lacks_scripts) == (f"Places left: {UNFILLED}", True)
    assert len(site.received) == 1


async def test_without_a_browser_an_empty_shell_is_named_as_unread(read, monkeypatch):
    monkeypatch.setattr(browser, "find_spec", lambda _: None)
    with pytest.raises(ToolError, match=r"only in a browser.*install-browser"):
        await read("<title>App</title><div id=root></div><script src=a.js></script>")
