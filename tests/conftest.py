import os
import socket
import sys

import pytest
from hypothesis import settings

from tests.support.offline import is_loopback
from tests.support.trips import HAS_TRIPS, REMOVED

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")

SETTING_PREFIXES = ("OPENAI_", "OPENROUTER_", "PLAINPLAN_", "SEARXNG_", "DATABASE_URL", "DDGS_")

# These start a browser, a model, a server or the command.
SLOW = (
    "tests/agent/models/test_builtin.py",
    "tests/agent/storage/test_mishaps.py",
    "tests/browser/",
    "tests/cli/",
    "tests/test_wheel.py",
    "tests/tools/mcp/",
    "tests/tools/trips/test_generated_trips.py",
)


def pytest_addoption(parser):
    parser.addoption("--quick", action="store_true", help="leave out the slow tests")


class SkippedModule(pytest.Module):
    def collect(self):
        pytest.skip(REMOVED)


def pytest_pycollect_makemodule(module_path, parent):
    if not HAS_TRIPS and module_path.parent.name in ("trips", "trip"):
        return SkippedModule.from_parent(parent, path=module_path)
    return None


def pytest_collection_modifyitems(config, items):
    if config.getoption("--quick"):
        slow = [item for item in items if is_slow(item)]
        config.hook.pytest_deselected(items=slow)
        items[:] = [item for item in items if not is_slow(item)]


def is_slow(item):
    return (
        item.nodeid.startswith(SLOW) or "postgres" in item.name or item.get_closest_marker("slow")
    )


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


@pytest.fixture(autouse=True)
def own_main_module(monkeypatch):
    """Streamlit's AppTest leaves its script there, and a process that is started later runs it."""
    monkeypatch.setitem(sys.modules, "__main__", sys.modules["__main__"])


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
