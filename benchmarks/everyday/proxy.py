"""Stands between a system and the model's endpoint, and notes every call."""

import json
import time
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import httpx2

from tests.support.loopback import Incoming, Loopback, Response, json_response


@dataclass
class Call:
    characters: int
    began: float
    ended: float = float("inf")
    failed: bool = False  # the endpoint refused it, or could not be reached


class CountingProxy(Loopback):
    """It holds the key, so no system needs the real one. Streams are passed on as they come.

    With `reply_tokens`, it stands for a model that writes no more than that in one reply.
    """

    def __init__(self, base_url: str, api_key: str, reply_tokens: int = 0) -> None:
        super().__init__()
        self._reply_tokens = reply_tokens
        self.base_url = f"{self.url}/v1"
        self.calls: list[Call] = []
        headers = {"Content-Type": "application/json", "Authorization": f"Bearer {api_key}"}
        self._client = httpx2.Client(base_url=base_url, headers=headers, timeout=None)

    def respond(self, incoming: Incoming) -> Response:
        if not incoming.target.startswith("/v1/"):
            return json_response({"error": {"message": "Not found"}}, 404)
        call, body = Call(0, time.time()), ""
        if incoming.method == "POST":
            # Written out anew, so that no client gains by its spacing or its escapes for Chinese.
            body = json.dumps(
                self._limited(incoming.json), ensure_ascii=False, separators=(",", ":")
            )
            call.characters = len(body)
            self.calls.append(call)
        path = incoming.target.removeprefix("/v1")
        request = self._client.build_request(incoming.method, path, content=body)
        try:
            reply = self._client.send(request, stream=True)
        except httpx2.TransportError as error:
            call.failed = True
            return json_response({"error": {"message": f"The endpoint failed: {error!r}"}}, 502)
        call.failed = reply.is_error
        kind = reply.headers.get("Content-Type", "application/json")
        waits = {name: value for name, value in reply.headers.items() if name == "retry-after"}
        return Response(_passed_on(reply, call), reply.status_code, kind, waits)

    def _limited(self, request: dict[str, Any]) -> dict[str, Any]:
        if not self._reply_tokens:
            return request
        name = "max_tokens" if "max_tokens" in request else "max_completion_tokens"
        return request | {name: min(request.get(name) or self._reply_tokens, self._reply_tokens)}

    def __exit__(self, *details: object) -> None:
        super().__exit__(*details)
        self._client.close()


def _passed_on(reply: httpx2.Response, call: Call) -> Iterator[bytes]:
    try:
        for piece in reply.iter_bytes():
            call.ended = time.time()  # before the system can act on the piece
            yield piece
    finally:
        reply.close()


def longest_chain(calls: Sequence[Call]) -> int:
    """The most calls of which each began after the one before it had ended."""
    length, free_at = 0, float("-inf")
    for call in sorted(calls, key=lambda call: call.ended):
        if call.began >= free_at:
            length, free_at = length + 1, call.ended
    return length
