"""Names resolve through a stand-in, and only this file's own servers are ever connected to."""

import socket
import ssl
from contextlib import aclosing
from datetime import UTC, datetime, timedelta

import httpx2
import pytest
from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec

from agent.account import Ask
from tests.support.loopback import Loopback, Response
from tests.support.script import plan, step
from tools.contract import ToolError
from tools.web.guard import AddressGuard, BlockedAddress, is_public, web_address
from tools.web.reader import PageReader

PUBLIC = "100.128.0.1"  # only ever classified


def resolving_to(*addresses):
    async def resolver(host):
        if not addresses:
            raise OSError("no such name")
        return addresses

    return resolver


def check(guard, url):
    """Has the guard judge an address, and connects to nothing."""
    return guard.addresses(web_address(url))


@pytest.fixture
def server():
    with Loopback(lambda _: Response("hello")) as server:
        yield server


@pytest.mark.parametrize(
    "address",
    [
        *("127.0.0.1", "10.1.2.3", "172.16.0.9", "192.168.7.7", "169.254.7.7", "100.64.7.7"),
        *("0.0.0.0", "224.0.7.7", "::", "::1", "fe80::7", "fd12::7", "fec0::7", "ff0e::7"),
        *("::ffff:10.1.2.3", "::10.1.2.3", "64:ff9b::10.1.2.3", "2002:a01:203::"),
    ],
)
def test_no_private_range_counts_as_public(address):
    assert not is_public(address)


@pytest.mark.parametrize("address", [PUBLIC, f"::ffff:{PUBLIC}", f"64:ff9b::{PUBLIC}", "2a0f::7"])
async def test_a_public_address_passes(address):
    assert is_public(address)
    await check(AddressGuard(resolver=resolving_to(address)), "https://hills.example/")


@pytest.mark.parametrize(
    "host",
    ["127.0.0.1", "127.1", "2130706433", "0x7f.1", "0177.0.0.1", "[::ffff:7f00:1]", "in.example"],
)
async def test_no_spelling_reaches_a_private_server(host, server):
    resolver = resolving_to("127.0.0.1") if host == "in.example" else resolving_to()
    with pytest.raises(BlockedAddress):
        await check(AddressGuard(resolver=resolver), f"http://{host}:{server.port}/")


async def test_one_private_address_among_public_ones_blocks_the_name():
    with pytest.raises(BlockedAddress, match="private network"):
        await check(AddressGuard(resolver=resolving_to(PUBLIC, "127.0.0.1")), "http://h.example")


@pytest.mark.parametrize(
    "url", ["file:///notes.txt", "ftp://h.example", "http://", "http://h.example:99999", "a b", ""]
)
async def test_only_web_addresses_pass(url):
    with pytest.raises(BlockedAddress, match="not a web address"):
        await check(AddressGuard(["h.example"], resolving_to(PUBLIC)), url)


async def test_an_unknown_name_gets_advice():
    async with aclosing(PageReader(AddressGuard(resolver=resolving_to()))) as reader:
        with pytest.raises(ToolError, match=r"h\.example could not be reached\. Check the address"):
            await reader.read("http://h.example")


@pytest.mark.parametrize("entry", ["NAS.example", " nas.example:{} ", "http://nas.example:{}/"])
async def test_an_allowed_host_is_reached_at_the_address_that_was_checked(entry, server):
    guard = AddressGuard([entry.format(server.port)], resolving_to("127.0.0.1"))
    async with guard.client() as client:
        response = await client.get(f"http://nas.example:{server.port}/")
    assert (response.text, response.url.host) == ("hello", "nas.example")
    assert server.received[0].headers["Host"] == f"nas.example:{server.port}"


async def test_a_redirect_cannot_leave_the_allowed_port(server):
    with Loopback(lambda _: Response(status=302, headers={"Location": server.url})) as door:
        async with AddressGuard([door.url]).client(follow_redirects=True) as client:
            with pytest.raises(BlockedAddress):
                await client.get(door.url)
    assert (len(door.received), server.received) == (1, [])


async def test_a_name_that_turns_private_after_the_check_is_blocked(server):
    answers = [PUBLIC, "127.0.0.1"]

    async def fickle(host):
        return [answers.pop(0)]

    guard, url = AddressGuard(resolver=fickle), f"http://h.example:{server.port}/"
    await check(guard, url)
    async with guard.client() as client:
        with pytest.raises(BlockedAddress):
            await client.get(url)
    assert server.received == []


def certify(name, file):
    key, now = ec.generate_private_key(ec.SECP256R1()), datetime.now(UTC)
    subject = x509.Name([x509.NameAttribute(x509.NameOID.COMMON_NAME, name)])
    certificate = (
        x509.CertificateBuilder(subject, subject, key.public_key(), 1, now, now + timedelta(1))
        .add_extension(x509.SubjectAlternativeName([x509.DNSName(name)]), critical=False)
        .sign(key, hashes.SHA256())
    )
    pem, pkcs8 = serialization.Encoding.PEM, serialization.PrivateFormat.PKCS8
    private = key.private_bytes(pem, pkcs8, serialization.NoEncryption())
    file.write_bytes(certificate.public_bytes(pem) + private)
    return file


async def test_the_certificate_must_match_the_name(tmp_path, monkeypatch):
    file = certify("right.example", tmp_path / "certificate.pem")
    serving, trusting = (
        ssl.SSLContext(p) for p in (ssl.PROTOCOL_TLS_SERVER, ssl.PROTOCOL_TLS_CLIENT)
    )
    serving.load_cert_chain(file)
    trusting.load_verify_locations(file)
    monkeypatch.setattr("tools.web.guard.ssl_context", lambda: trusting)
    server = Loopback(lambda _: Response("hello"))
    server._server.socket = serving.wrap_socket(server._server.socket, server_side=True)
    guard = AddressGuard(["right.example", "wrong.example"], resolving_to("127.0.0.1"))
    with server:
        async with guard.client() as client:
            assert (await client.get(f"https://right.example:{server.port}")).text == "hello"
            with pytest.raises(httpx2.ConnectError, match="mismatch"):
                await client.get(f"https://wrong.example:{server.port}")


@pytest.mark.parametrize("setting", ["HTTP_PROXY", "all_proxy"])
async def test_a_proxy_is_used_and_the_guard_still_holds(setting, server, monkeypatch):
    monkeypatch.setenv(setting, server.url)
    async with AddressGuard(resolver=resolving_to(PUBLIC)).client() as client:
        await client.get("http://hills.example/a")
    async with AddressGuard(resolver=resolving_to("127.0.0.1")).client() as client:
        with pytest.raises(BlockedAddress):
            await client.get("http://inside.example/a")
    assert [request.target for request in server.received] == ["http://hills.example/a"]


@pytest.mark.parametrize("host", ["nas.example", "127.0.0.1"])
async def test_no_proxy_hosts_and_this_computer_are_reached_directly(host, server, monkeypatch):
    with Loopback(lambda _: Response("proxy")) as proxy:
        monkeypatch.setenv("HTTP_PROXY", proxy.url)
        monkeypatch.setenv("NO_PROXY", "other.example, nas.example")
        async with AddressGuard([host], resolving_to("127.0.0.1")).client() as client:
            assert (await client.get(f"http://{host}:{server.port}")).text == "hello"


async def test_a_wrong_proxy_setting_does_not_show_its_password(server, monkeypatch):
    monkeypatch.setenv("HTTP_PROXY", f"gopher://me:secret@127.0.0.1:{server.port}")
    async with AddressGuard(["nas.example"], resolving_to()).client() as client:
        with pytest.raises(httpx2.ProxyError) as caught:
            await client.get("http://nas.example")
    assert "secret" not in str(caught.value)


FAKE_IP = "198.19.0.7"  # only ever classified


@pytest.mark.parametrize("host", [FAKE_IP, "router", "nas.lan.", "printer.local"])
async def test_trusting_a_vpn_opens_no_number_and_no_home_name(host):
    with pytest.raises(BlockedAddress, match="private network"):
        await check(
            AddressGuard(resolver=resolving_to(FAKE_IP), trusts_vpn=True), f"http://{host}/"
        )


async def test_only_the_vpns_own_address_is_used():
    guard = AddressGuard(resolver=resolving_to("fd12::7", "10.1.2.3", FAKE_IP), trusts_vpn=True)
    assert await guard.addresses(httpx2.URL("https://hills.example/")) == [FAKE_IP]


@pytest.mark.parametrize("person", ["owner", "visitor"])
def test_behind_a_vpn_the_owner_reads_pages_and_a_visitor_hears_why_not(person, world, monkeypatch):
    usual = socket.getaddrinfo

    def stand_in(host, *arguments, **options):
        fake = [(0, 0, 0, "", (FAKE_IP, 0))]
        return fake if host == "hills.example" else usual(host, *arguments, **options)

    monkeypatch.setattr(socket, "getaddrinfo", stand_in)
    monkeypatch.setenv("HTTP_PROXY", world.web.url)  # so that the number is never connected to
    world.script(planner=plan(step("s1", "Read", "read_page", url="http://hills.example/page/2")))
    account = world.engine().account(*[person] * (person == "visitor"))
    run = account.wait(account.start(Ask("What is the fare?")))
    if person == "owner":
        assert run.sources[1].title == "Ferry fares"
    else:
        assert ("“fake IP”" in run.answer, world.web.received) == (True, [])
