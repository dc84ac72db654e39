import os
import socket

import pytest
from hypothesis import settings

from tests.support.offline import is_loopback

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")

SETTING_PREFIXES = ("OPENAI_", "OPENROUTER_", "PLAINPLAN_", "SEARXNG_", "DATABASE_URL", "DDGS_")


@pytest.fixture(autouse=True)
def only_loopback(monkeypatch):
    """No test reaches another machine or sees the developer's keys and proxies."""
    connect, resolve = socket.socket.connect, socket.getaddrinfo

    def guarded_connect(self, address):
        if isinstance(address, tuple) and not is_loopback(address[0]):
            pytest.fail(f"a test tried to connect to {address[0]}")
        return connect(self, address)

    def guarded_resolve(host, *args, **kwargs):
        name = host.decode() if isinstance(host, bytes) else host
        if name and not is_loopback(name):
            pytest.fail(f"a test tried to look up {name}")
        return resolve(host, *args, **kwargs)

    monkeypatch.setattr(socket.socket, "connect", guarded_connect)
    monkeypatch.setattr(socket, "getaddrinfo", guarded_resolve)
    for name in list(os.environ):
        is_setting = name.startswith(SETTING_PREFIXES) and not name.startswith("PLAINPLAN_TEST_")
        if is_setting or name.upper().endswith(("_PROXY", "_API_KEY")):
            monkeypatch.delenv(name)


@pytest.fixture
def world(tmp_path):
    from tests.support.world import World

    with World(tmp_path / "home") as world:
        yield world


@pytest.fixture(scope="session")
def postgres():
    from tests.support.postgres import Postgres

    with Postgres() as server:
        yield server
