"""The connection to the database, with its faults turned into plain sentences."""

import asyncio
import json
import sqlite3
import threading
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from pathlib import Path
from typing import Any, ParamSpec, TypeVar

import sqlalchemy as sa
from pydantic import BaseModel
from sqlalchemy.dialects import postgresql, sqlite
from sqlalchemy.exc import ArgumentError, DBAPIError, IntegrityError

from agent.storage.faults import AWAY, BAD_URL, UNWRITABLE, StorageError, explained
from agent.storage.schema import prepare

P = ParamSpec("P")
T = TypeVar("T")

OUTAGE_SECONDS = 120
RETRY_SECONDS = 0.5


class Database:
    def __init__(self, home: Path, url: str = "") -> None:
        self.home = home
        self.file = None if url else home / "plainplan.db"
        self.place = str(self.file or "PostgreSQL")
        self.engine = _sqlite(self.file) if self.file else _postgresql(url)
        # Threads of its own, so that reading long pages never holds up the storing of events.
        self._threads = ThreadPoolExecutor(1 if self.file else 4, "database")
        self._closed = threading.Event()
        try:
            with self.transaction() as connection:
                prepare(connection, self.file, self.place)
        except StorageError:
            self.close()
            raise

    @contextmanager
    def transaction(self) -> Iterator[sa.Connection]:
        try:
            with self.engine.begin() as connection:
                yield connection
        except IntegrityError:
            raise
        except DBAPIError as error:
            raise explained(error, self.place) from error
        except sa.exc.TimeoutError as error:
            raise StorageError(AWAY, passing=True) from error

    def execute(
        self, statement: sa.Executable, values: Mapping[str, object] | None = None
    ) -> Sequence[Any]:
        """Run one statement in a transaction of its own, and return the rows that it gives."""
        with self.transaction() as connection:
            result = connection.execute(statement, values)
            return result.all() if result.returns_rows else []

    async def off_loop(self, job: Callable[P, T], *args: P.args, **kwargs: P.kwargs) -> T:
        return await asyncio.wrap_future(self._threads.submit(job, *args, **kwargs))

    async def patiently(self, job: Callable[P, T], *args: P.args, **kwargs: P.kwargs) -> T:
        """Like `off_loop`, but waits out a database restart."""
        deadline = time.monotonic() + OUTAGE_SECONDS
        while True:
            try:
                return await self.off_loop(job, *args, **kwargs)
            except StorageError as error:
                if not error.passing or time.monotonic() > deadline:
                    raise
            await asyncio.sleep(RETRY_SECONDS)

    def outlasting(self, job: Callable[[], T], on_outage: Callable[[], None] | None = None) -> T:
        """Like `patiently`, for a thread that may block. It gives up when this is closed."""
        deadline = time.monotonic() + OUTAGE_SECONDS
        while True:
            try:
                return job()
            except StorageError as error:
                if not error.passing or time.monotonic() > deadline:
                    raise
                if on_outage:
                    on_outage()
                    on_outage = None
                if self._closed.wait(RETRY_SECONDS):
                    raise

    def upsert(self, table: sa.Table) -> sqlite.Insert | postgresql.Insert:
        return sqlite.insert(table) if self.file else postgresql.insert(table)

    def json_in(self, column: sa.ColumnElement[str]) -> sa.ColumnElement[Any]:
        """Return a column of JSON text in a form whose fields a query can name."""
        return (sa.type_coerce if self.file else sa.cast)(column, sa.JSON)

    def close(self) -> None:
        self._closed.set()
        self._threads.shutdown()
        self.engine.dispose()


def storable(text: str) -> str:
    """PostgreSQL takes no NUL, and neither database takes half a surrogate pair."""
    return text.replace("\0", "").encode(errors="replace").decode()


def as_json(value: BaseModel) -> str:
    return storable(json.dumps(value.model_dump(mode="json"), ensure_ascii=False))


def _sqlite(file: Path) -> sa.Engine:
    try:
        file.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        if not file.exists():
            file.touch(mode=0o600)
    except OSError as error:
        raise StorageError(UNWRITABLE.fill(place=file.parent)) from error
    url = sa.URL.create("sqlite", database=str(file))
    engine = sa.create_engine(url, connect_args={"timeout": 15}, hide_parameters=True)

    @sa.event.listens_for(engine, "connect")
    def configure(connection: sqlite3.Connection, _: object) -> None:
        for pragma in ("foreign_keys=ON", "synchronous=NORMAL", "secure_delete=ON"):
            connection.execute(f"PRAGMA {pragma}")

    return engine


def _postgresql(text: str) -> sa.Engine:
    try:
        url = sa.make_url(text)
    except (ArgumentError, ValueError):
        raise StorageError(BAD_URL) from None  # the cause would show the password
    if url.get_backend_name() not in ("postgres", "postgresql"):
        raise StorageError(BAD_URL)
    return sa.create_engine(
        url.set(drivername="postgresql+psycopg"),
        connect_args={"connect_timeout": 10, "keepalives_idle": 20, "client_encoding": "utf8"},
        pool_pre_ping=True,
        hide_parameters=True,
    )
