"""A real HTTP server on a free loopback port, driven by one function."""

import json
import socket
import struct
import threading
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass, field
from email.message import Message
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, unquote, urlsplit


@dataclass
class Incoming:
    method: str
    target: str
    headers: Message
    body: bytes

    @property
    def path(self):
        return unquote(urlsplit(self.target).path)

    @property
    def query(self):
        return dict(parse_qsl(urlsplit(self.target).query))

    @property
    def form(self):
        return dict(parse_qsl(self.body.decode()))

    @property
    def json(self):
        return json.loads(self.body)


@dataclass
class Response:
    """A body that is a generator is sent piece by piece, and then the connection closes."""

    body: bytes | str | Iterable[bytes] = b""
    status: int = 200
    kind: str = "text/html; charset=utf-8"
    headers: dict[str, str] = field(default_factory=dict)


RESET = Response(status=0)


def json_response(value, status=200, **headers):
    return Response(json.dumps(value, ensure_ascii=False), status, "application/json", headers)


class _Server(ThreadingHTTPServer):
    request_queue_size = 512


class Loopback:
    """Serves `respond(Incoming) -> Response` while used as a context manager."""

    def __init__(self, respond=None):
        if respond:
            self.respond = respond
        self.received = []
        self.closing = threading.Event()
        self._server = _Server(("127.0.0.1", 0), self._handler())
        self.port = self._server.server_port
        self.url = f"http://127.0.0.1:{self.port}"

    def __enter__(self):
        threading.Thread(target=self._server.serve_forever, args=(0.01,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self.closing.set()
        self._server.shutdown()
        self._server.server_close()

    def stall(self, seconds=120):
        """Hold this request without outliving the server."""
        self.closing.wait(seconds)

    def _handler(self):
        loopback = self

        class Handler(BaseHTTPRequestHandler):
            disable_nagle_algorithm = True

            def log_message(self, *_):
                pass

            def do_GET(self):
                body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
                incoming = Incoming(self.command, self.path, self.headers, body)
                loopback.received.append(incoming)
                response = loopback.respond(incoming)
                with suppress(ConnectionError):  # clients hang up on purpose in many tests
                    self.send(response)

            do_POST = do_HEAD = do_GET

            def send(self, response):
                if response is RESET:
                    linger = struct.pack("ii", 1, 0)
                    self.connection.setsockopt(socket.SOL_SOCKET, socket.SO_LINGER, linger)
                    return self.connection.close()
                body = response.body.encode() if isinstance(response.body, str) else response.body
                headers = {"Content-Type": response.kind, **response.headers}
                if isinstance(body, bytes):
                    headers.setdefault("Content-Length", str(len(body)))
                self.send_response(response.status)
                for name, value in headers.items():
                    self.send_header(name, value)
                self.end_headers()
                for piece in [body] if isinstance(body, bytes) else body:
                    self.wfile.write(piece)
                return None

        return Handler
