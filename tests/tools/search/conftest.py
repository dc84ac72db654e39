import pytest

from tests.support.loopback import Loopback, Response
from tests.support.web import point_ddgs_at
from tools.search.services import Bocha, Brave, Tavily, Wikipedia


@pytest.fixture(autouse=True)
def services(monkeypatch):
    """Stands in for every service. `replies[name]` is a Response, or a function of the request."""

    def respond(incoming):
        reply = server.replies.get(incoming.path.split("/")[1], Response("", 500))
        return reply(incoming) if callable(reply) else reply

    with Loopback(respond) as server:
        server.replies = {}
        server.asked = lambda: [request.path.split("/")[1] for request in server.received]
        point_ddgs_at(f"{server.url}/ddgs", monkeypatch)
        for service in (Tavily, Brave, Bocha):
            monkeypatch.setattr(service, "address", f"{server.url}/{service.name.lower()}")
        monkeypatch.setattr(Wikipedia, "address", server.url + "/wikipedia/{language}")
        yield server
