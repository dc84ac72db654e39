"""One process drives a run. The lock dies with its process, so a crash frees the run."""

import hashlib
import threading
from pathlib import Path

import sqlalchemy as sa
from filelock import BaseFileLock, FileLock, Timeout
from sqlalchemy.exc import DBAPIError

from agent.storage.database import Database
from agent.storage.faults import UNWRITABLE, StorageError, explained


def locks_for(database: Database) -> "FileLocks | AdvisoryLocks":
    """With either kind, `acquire` fails if any process holds the lock, this one included."""
    return FileLocks(database.home) if database.file else AdvisoryLocks(database)


def lock_file(home: Path, run_id: str) -> Path:
    """Named by a hash, since an id may come from an address that anyone can type."""
    return home / "locks" / f"{_key(run_id):x}.lock"


class FileLocks:
    def __init__(self, home: Path) -> None:
        self._home = home
        self._held: dict[str, BaseFileLock] = {}

    def acquire(self, run_id: str) -> bool:
        # The short wait outlasts another process that is only looking, through `is_held`.
        lock = None if run_id in self._held else self._take(run_id, seconds=0.1)
        if lock:
            self._held[run_id] = lock
        return lock is not None

    def release(self, run_id: str) -> None:
        self._held.pop(run_id).release()

    def is_held(self, run_id: str) -> bool:
        if run_id in self._held:
            return True
        if not lock_file(self._home, run_id).exists():
            return False
        if not (lock := self._take(run_id, seconds=0)):
            return True
        lock.release()
        return False

    def renew(self) -> None:
        """File locks last as long as the process."""

    def close(self) -> None:
        for run_id in list(self._held):
            self.release(run_id)

    def _take(self, run_id: str, seconds: float) -> BaseFileLock | None:
        lock = FileLock(lock_file(self._home, run_id), thread_local=False)
        try:
            lock.acquire(timeout=seconds, poll_interval=0.01)
        except Timeout:
            return None
        except OSError as error:
            raise StorageError(UNWRITABLE.fill(place=self._home)) from error
        return lock


class AdvisoryLocks:
    """PostgreSQL session locks, all on one connection that stays open."""

    _HELD = sa.text(
        "SELECT count(*) > 0 FROM pg_locks WHERE locktype = 'advisory' AND granted"
        " AND (classid::bigint << 32 | objid::bigint) = :key"
        " AND database = (SELECT oid FROM pg_database WHERE datname = current_database())"
    )

    def __init__(self, database: Database) -> None:
        self._database = database
        self._guard = threading.RLock()
        self._session: sa.Connection | None = None
        self._wanted: set[str] = set()
        self._held: set[str] = set()

    def acquire(self, run_id: str) -> bool:
        with self._guard:
            self.renew()
            if run_id in self._wanted or not self._take(run_id):
                return False
            self._wanted.add(run_id)
            return True

    def release(self, run_id: str) -> None:
        with self._guard:
            self._wanted.discard(run_id)
            if run_id in self._held:
                self._held.discard(run_id)
                self._ask(sa.func.pg_advisory_unlock(_key(run_id)))

    def is_held(self, run_id: str) -> bool:
        if run_id in self._wanted:
            return True
        with self._database.transaction() as connection:
            return bool(connection.scalar(self._HELD, {"key": _key(run_id)}))

    def renew(self) -> None:
        """Take again whatever a database restart has dropped."""
        with self._guard:
            try:
                self._ask(sa.true())
            except StorageError:
                self._ask(sa.true())  # on a new connection; a database that is still away raises
            for run_id in self._wanted - self._held:
                self._take(run_id)

    def close(self) -> None:
        with self._guard:
            if self._session:
                self._session.invalidate()  # back in the pool, it would keep its locks
                self._session.close()
            self._session, self._held = None, set()

    def _take(self, run_id: str) -> bool:
        if taken := self._ask(sa.func.pg_try_advisory_lock(_key(run_id))):
            self._held.add(run_id)
        return taken

    def _ask(self, question: sa.ColumnElement[bool]) -> bool:
        try:
            if not self._session:
                self._session = self._database.engine.connect()
                self._session.execution_options(isolation_level="AUTOCOMMIT")
            return bool(self._session.scalar(sa.select(question)))
        except DBAPIError as error:
            self.close()
            raise explained(error, self._database.place) from error


def _key(run_id: str) -> int:
    return int.from_bytes(hashlib.sha256(run_id.encode(errors="replace")).digest()[:8]) >> 1
