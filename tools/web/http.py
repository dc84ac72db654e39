"""What every request to the outside shares: a name, certificates, proxies and a size limit."""

import asyncio
import ssl
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from typing import TypeVar
from urllib.parse import quote
from urllib.request import getproxies, proxy_bypass

import httpx2

T = TypeVar("T")

USER_AGENT = "Plainplan/0.1 (a research assistant that reads on behalf of one person)"

# httpx lets the last three through unwrapped, from a malformed redirect or a TLS fault.
REQUEST_FAULTS = (httpx2.HTTPError, httpx2.InvalidURL, UnicodeError, ssl.SSLError)

# asyncio's own pool has six threads on two cores: a few slow hosts would fill it.
_WAITING_ROOM = ThreadPoolExecutor(max_workers=64, thread_name_prefix="network")


class TooLarge(Exception):
    """A body grew past its limit."""


def user_agent(contact: str) -> str:
    """With a way to reach whoever runs this app, for the services that ask for one."""
    return f"{USER_AGENT} {quote(contact.strip(), safe=':/@+')}".strip()


@cache
def ssl_context() -> ssl.SSLContext:
    """Loading the certificates takes tens of milliseconds, so all clients share one context."""
    return httpx2.create_ssl_context()


def proxy_for(url: httpx2.URL) -> str | None:
    """The proxy that the user's settings name for this address. This computer needs none."""
    if url.host in ("localhost", "127.0.0.1", "::1"):
        return None
    proxies = getproxies()
    proxy = proxies.get(url.scheme) or proxies.get("all")
    if not proxy or proxy_bypass(url.netloc.decode("ascii")):
        return None
    proxy = proxy.replace("socks://", "socks5://")  # as GNOME spells it
    return proxy if "://" in proxy else f"http://{proxy}"


async def wait_in_thread(call: Callable[[], T]) -> T:
    """Make a blocking call that spends its time waiting for the network."""
    return await asyncio.get_running_loop().run_in_executor(_WAITING_ROOM, call)


async def read_body(response: httpx2.Response, max_bytes: int) -> bytes:
    """The body of a streamed response. The limit counts bytes after decompression."""
    body = bytearray()
    async for piece in response.aiter_bytes():
        body += piece
        if len(body) > max_bytes:
            raise TooLarge
    return bytes(body)
