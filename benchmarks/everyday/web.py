"""Serves every site on a loopback host of its own, and a SearXNG-style search over them.

`python -m benchmarks.everyday.web` keeps it up, for a look in a browser.
"""

import json
import threading
from collections.abc import Callable
from contextlib import ExitStack, suppress
from functools import partial
from http.server import BaseHTTPRequestHandler
from socketserver import ThreadingTCPServer
from urllib.parse import parse_qs, urlsplit

from benchmarks.everyday.content import read_sites, split_reference
from benchmarks.everyday.rendering import JSON, RenderedSite, Resource
from benchmarks.everyday.search import SearchIndex

Responder = Callable[[str], tuple[int, Resource]]


class EverydayWeb(ExitStack):
    def __init__(self) -> None:
        super().__init__()
        sites = read_sites()
        self.addresses = {
            name: self._serve(f"127.0.{number}.1", partial(self._page, name))
            for number, name in enumerate(sites, 10)
        }
        self.sites = {n: RenderedSite(n, site, self.addresses) for n, site in sites.items()}
        self._index = SearchIndex([entry for site in self.sites.values() for entry in site.entries])
        self.search_url = self._serve("127.0.0.1", self._search)

    @property
    def hosts(self) -> list[str]:
        """Each site's host:port."""
        return [urlsplit(address).netloc for address in self.addresses.values()]

    def url(self, reference: str) -> str:
        name, path = split_reference(reference)
        return self.addresses[name] + path

    def _page(self, name: str, target: str) -> tuple[int, Resource]:
        site = self.sites[name]
        found = site.resources.get(target) or site.resources.get(urlsplit(target).path)
        return (200, found) if found else (404, site.not_found)

    def _search(self, target: str) -> tuple[int, Resource]:
        parts = urlsplit(target)
        if parts.path != "/search":
            return 404, Resource(JSON, b"{}")
        query = parse_qs(parts.query).get("q", [""])[0]
        reply = {"query": query, "results": self._index.results(query)}
        return 200, Resource(JSON, json.dumps(reply).encode())

    def _serve(self, host: str, respond: Responder) -> str:
        try:
            server = _Server(host, respond)
        except OSError:  # macOS has one loopback address, so there only the ports differ
            server = _Server("127.0.0.1", respond)
        self.enter_context(server)
        threading.Thread(target=server.serve_forever, args=(0.05,), daemon=True).start()
        self.callback(server.shutdown)
        return "http://{}:{}".format(*server.server_address)


class _Server(ThreadingTCPServer):
    daemon_threads = True
    request_queue_size = 128

    def __init__(self, host: str, respond: Responder) -> None:
        super().__init__((host, 0), _Handler)
        self.respond = respond


class _Handler(BaseHTTPRequestHandler):
    server: _Server

    def do_GET(self) -> None:
        status, resource = self.server.respond(self.path)
        with suppress(ConnectionError):  # a reader may stop waiting
            self.send_response(status)
            self.send_header("Content-Type", resource.kind)
            self.send_header("Content-Length", str(len(resource.body)))
            self.end_headers()
            self.wfile.write(resource.body)

    def log_message(self, *_: object) -> None:
        pass


if __name__ == "__main__":
    with EverydayWeb() as web, suppress(KeyboardInterrupt):
        print(*web.addresses.values(), sep="\n")
        print(f"SEARXNG_URL={web.search_url}")
        print(f"PLAINPLAN_ALLOW_HOSTS={','.join(web.hosts)}", flush=True)
        threading.Event().wait()
