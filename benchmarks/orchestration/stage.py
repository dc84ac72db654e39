"""The model and the search for one trial, in a process that shares no GIL with what is timed."""

import json
import multiprocessing
import time
from collections import defaultdict
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from multiprocessing.connection import Connection
from typing import Self

from benchmarks.orchestration.jobs import Job
from benchmarks.orchestration.players import Reply
from benchmarks.orchestration.prose import pages_for
from tests.support.loopback import Response
from tests.support.model_server import ModelServer, Prompt, chunk
from tests.support.script import role_of
from tests.support.web import Page, SmallWeb

PIECES = 25

Player = Callable[[Job, Prompt], Reply]


@dataclass(frozen=True)
class Sent:
    """A request to the model."""

    role: str
    characters: int  # of the whole body
    cacheable: str  # in the order that a provider's cache reads: tools, schema, messages


class Stage:
    """`sent` is filled on leaving."""

    def __init__(self, job: Job, player: Player) -> None:
        context = multiprocessing.get_context("spawn")
        self._pipe, theirs = context.Pipe()
        self._process = context.Process(target=_serve, args=(job, player, theirs), daemon=True)
        self._process.start()
        theirs.close()
        self.base_url, self.searxng_url = self._pipe.recv()
        self.sent: list[Sent] = []

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._pipe.send("finish")
        self.sent = self._pipe.recv()
        self._process.join()


def _serve(job: Job, player: Player, pipe: Connection) -> None:
    by_query = defaultdict(list)
    for lookup in job.lookups:
        by_query[lookup.query].append(lookup)
    results = {query: pages_for(lookups, job.page_sizes) for query, lookups in by_query.items()}
    delays = {lookup.query: lookup.seconds for lookup in job.lookups}

    def search(query: str) -> list[Page]:
        time.sleep(delays.get(query, 0))
        return results.get(query, [])

    def script(prompt: Prompt) -> Reply:
        due = time.monotonic() + job.model_seconds  # the player's own work is part of the delay
        reply = player(job, prompt)
        if role_of(prompt) == "planner":
            return Response(_evenly(json.dumps(reply), due), kind="text/event-stream")
        time.sleep(max(0, due - time.monotonic()))
        return reply

    pages = [page for found in results.values() for page in found]
    with ModelServer(script) as model, SmallWeb(pages, search) as web:
        pipe.send((model.base_url, web.url))
        pipe.recv()
    pipe.send([_sent(request.body.decode()) for request in model.received if request.body])


def _evenly(text: str, due: float) -> Iterator[bytes]:
    """Stream the text so that its last piece comes when the whole reply would have."""
    began, size = time.monotonic(), -(-len(text) // PIECES)
    for piece in range(1, PIECES + 1):
        time.sleep(max(0, began + (due - began) * piece / PIECES - time.monotonic()))
        yield chunk(text[(piece - 1) * size : piece * size], "stop" if piece == PIECES else None)


def _sent(text: str) -> Sent:
    body = json.loads(text)
    parts = [body.get("tools"), body.get("response_format"), *body["messages"]]
    cacheable = "".join(json.dumps(part, ensure_ascii=False) for part in parts if part)
    return Sent(role_of(Prompt(body)), len(text), cacheable)
