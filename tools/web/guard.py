"""Keeps requests off private networks, whatever address a model, page or visitor names."""

import socket
from collections.abc import Awaitable, Callable, Collection, Sequence
from contextlib import suppress
from functools import lru_cache
from ipaddress import IPv4Address, IPv4Network, IPv6Address, IPv6Network, ip_address
from typing import Any

import httpx2

from language.phrase import Phrase
from tools.contract import ToolError
from tools.web.addresses import is_nearby
from tools.web.http import USER_AGENT, proxy_for, ssl_context, wait_in_thread

Resolver = Callable[[str], Awaitable[Sequence[str]]]

NOT_A_WEB_ADDRESS = Phrase(
    en="That is not a web address. Use one that starts with http:// or https://.",
    zh="这不是有效的网址。请使用以 http:// 或 https:// 开头的地址。",
)
PRIVATE = Phrase(
    en="{host} is on a private network, so it was not contacted. Use a public address.",
    zh="{host} 属于内部网络，因此没有访问。请改用公开的地址。",
)
BEHIND_VPN = Phrase(
    en="{host} was not contacted: a VPN on this app's computer hands out stand-in addresses "
    "(198.18.0.0/15), which hide where a name leads. Turn off its “fake IP” mode, or start the "
    "app for yourself with `plainplan`.",
    zh="没有访问 {host}：运行本应用的电脑上的 VPN 或代理软件使用了虚拟地址（198.18.0.0/15），"
    "无法判断域名的真实去向。请关闭它的“Fake IP”模式，或用 `plainplan` 启动仅供自己使用的应用。",
)

_NAT64 = IPv6Network("64:ff9b::/96")
_FAKE_IP = IPv4Network("198.18.0.0/15")  # a VPN gives each name one, and looks the name up itself


class BlockedAddress(ToolError):
    """The address is not one that may be contacted."""


async def resolve(host: str) -> list[str]:
    found = await wait_in_thread(lambda: socket.getaddrinfo(host, None, type=socket.SOCK_STREAM))
    return [str(address[0]) for *_, address in found]


class AddressGuard:
    """Lets through http(s) to public addresses, and to `allow_hosts` (host or host:port).

    One that `trusts_vpn` lets a public-looking name through if a VPN stands in for it.
    """

    def __init__(
        self,
        allow_hosts: Collection[str] = (),
        resolver: Resolver = resolve,
        trusts_vpn: bool = False,
    ) -> None:
        self._trusts_vpn = trusts_vpn
        self._allowed = {entry for host in allow_hosts if (entry := _host_and_port(host))}
        self._resolver = resolver

    def client(self, **httpx_options: Any) -> httpx2.AsyncClient:
        """A client whose every request, redirects included, passes this guard."""
        httpx_options.setdefault("headers", {"User-Agent": USER_AGENT})
        return httpx2.AsyncClient(transport=_GuardedTransport(self), **httpx_options)

    def public_only(self) -> "AddressGuard":
        """This guard without its `allow_hosts`."""
        return AddressGuard((), self._resolver, self._trusts_vpn)

    def names(self, url: httpx2.URL) -> bool:
        """Whether `allow_hosts` names this address."""
        host, port = url.host.rstrip("."), url.port or (443 if url.scheme == "https" else 80)
        return (host, None) in self._allowed or (host, port) in self._allowed

    async def addresses(self, url: httpx2.URL) -> list[str]:
        """Where the host is, IPv4 first. One private address among them blocks them all."""
        host = url.raw_host.decode("ascii")
        try:
            found = [literal] if (literal := _literal(host)) else await self._resolver(host)
        except (OSError, UnicodeError) as error:
            raise httpx2.ConnectError(f"{host} could not be resolved") from error
        if not self.names(url) and not all(is_public(address) for address in found):
            # Only these are then used: such a VPN makes up private IPv6 addresses as well.
            found = [address for address in found if ip_address(address) in _FAKE_IP]
            if literal or not found or is_nearby(host):
                raise BlockedAddress(PRIVATE.fill(host=url.host))
            if not self._trusts_vpn:
                raise BlockedAddress(BEHIND_VPN.fill(host=url.host))
        return sorted(dict.fromkeys(found), key=lambda address: ":" in address)


def web_address(url: str | httpx2.URL) -> httpx2.URL:
    """The address, parsed. Raises BlockedAddress unless it is a well-formed http(s) one."""
    with suppress(httpx2.InvalidURL, UnicodeError):
        parsed = httpx2.URL(url)
        has_host = parsed.host and "%" not in parsed.host  # httpx escapes what no name may hold
        if parsed.scheme in ("http", "https") and has_host and 0 <= (parsed.port or 0) < 65536:
            return parsed
    raise BlockedAddress(NOT_A_WEB_ADDRESS)


@lru_cache(1024)
def is_public(address: str) -> bool:
    ip = ip_address(address)
    if isinstance(ip, IPv6Address):
        if ip.is_site_local:
            return False
        translated = IPv4Address(ip.packed[-4:]) if ip in _NAT64 else None
        ip = ip.ipv4_mapped or ip.sixtofour or translated or ip
    return ip.is_global and not (ip.is_multicast or ip.is_reserved)


@lru_cache(1024)
def _literal(host: str) -> str | None:
    """The address that a numeric host spells, however oddly: 127.1, 0x7f000001, 2130706433."""
    with suppress(ValueError):
        return str(ip_address(host))
    with suppress(OSError):
        return socket.inet_ntoa(socket.inet_aton(host.rstrip(".")))
    return None


def _host_and_port(entry: str) -> tuple[str, int | None] | None:
    netloc = entry.strip().rpartition("://")[2].partition("/")[0]
    if netloc.count(":") > 1 and "[" not in netloc:
        netloc = f"[{netloc}]"
    try:
        url = httpx2.URL(f"//{netloc}")
        return url.host.rstrip("."), url.port
    except (httpx2.InvalidURL, UnicodeError):
        return None  # a malformed entry allows nothing


class _GuardedTransport(httpx2.AsyncBaseTransport):
    def __init__(self, guard: AddressGuard) -> None:
        self._guard = guard
        # A pool for each name, or a connection verified for one would serve another on its IP.
        self._pools: dict[tuple[str, str | None], httpx2.AsyncHTTPTransport] = {}

    async def handle_async_request(self, request: httpx2.Request) -> httpx2.Response:
        url = web_address(request.url)
        if proxy := proxy_for(url):
            # The proxy gets the name: where one is needed, local DNS often gives dead addresses.
            if not self._guard.names(url):
                await self._guard.addresses(url)
            response = await self._pool(url.host, proxy).handle_async_request(request)
        else:
            response = await self._send_to_any(await self._guard.addresses(url), request)
        if response.has_redirect_location:
            await response.aclose()  # httpx would read a redirect's body, however long
            return httpx2.Response(response.status_code, headers=response.headers)
        return response

    async def aclose(self) -> None:
        for pool in list(self._pools.values()):
            await pool.aclose()

    async def _send_to_any(self, addresses: list[str], request: httpx2.Request) -> httpx2.Response:
        """Connect by number, so that a second look-up cannot give another answer."""
        pool = self._pool(request.url.host, None)
        failure: httpx2.TransportError = httpx2.ConnectError("the host has no address")
        for address in addresses:
            pinned = httpx2.Request(
                request.method,
                request.url.copy_with(host=address),
                headers=request.headers,
                stream=request.stream,
                extensions={**request.extensions, "sni_hostname": request.url.raw_host.decode()},
            )
            try:
                return await pool.handle_async_request(pinned)
            except (httpx2.ConnectError, httpx2.ConnectTimeout) as error:
                failure = error
        raise failure

    def _pool(self, host: str, proxy: str | None) -> httpx2.AsyncHTTPTransport:
        if (host, proxy) not in self._pools:
            try:
                self._pools[host, proxy] = httpx2.AsyncHTTPTransport(ssl_context(), proxy=proxy)
            except (ValueError, httpx2.InvalidURL):
                # Not chained: the cause quotes the setting, which may hold a password.
                raise httpx2.ProxyError("the proxy setting is not a usable address") from None
        return self._pools[host, proxy]
