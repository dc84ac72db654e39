import pytest

from tests.support.loopback import Loopback


@pytest.fixture
def site():
    """Serves `site.routes[path]`: a Response, or a function that gives one."""

    def respond(incoming):
        route = server.routes[incoming.path]
        return route() if callable(route) else route

    with Loopback(respond) as server:
        server.routes = {}
        yield server
