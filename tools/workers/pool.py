"""The worker processes of this program, and whose turn it is.

A visitor may use about as many workers as there are cores. In a shared app the last free one goes
only to somebody who has none, so their page never waits behind another's.

When memory runs short, caches and idle workers go first. Then the newest job gives way, and is run
again later. A job that does not fit even alone is refused.
"""

import logging
import os
import threading
import time
from collections import Counter
from collections.abc import Callable, Iterator
from concurrent.futures import CancelledError, Future, InvalidStateError
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from dataclasses import dataclass, field
from typing import Any, TypeVar

from loky import cpu_count

from language.phrase import Phrase
from tools.contract import ToolError
from tools.workers.memory import budget
from tools.workers.process import Allowance, GivenUp, Starter, Worker

log = logging.getLogger(__name__)
T = TypeVar("T")

NO_WORKER = Phrase(
    en="A process for reading pages and files could not be started. Free some memory, and try "
    "again.",
    zh="无法启动用于读取网页和文件的进程。请释放一些内存后重试。",
)

_FEWEST_EACH, _MOST_EACH = 2, 3
_KEPT = 2  # while idle; each holds about 80 MB
_EXTRA = 2  # further workers, for when several visitors have long jobs
_BUSY_SECONDS, _LONG_SECONDS, _IDLE_SECONDS = 0.25, 1, 10
_BLOATED_MEGABYTES, _SWOLLEN_MEGABYTES = 80, 500  # so grown, it is retired once idle; or at once
_MOST_TRIES = 3
_START_MEGABYTES = 150  # of room, for a further worker and something for it to do


class _GiveWay(Exception):
    """The job's memory is needed for an earlier one, or it needs a leaner worker."""


class NoWorker(ToolError):
    """The fault is this computer's, so the same input may work later."""


@dataclass(eq=False)
class _Client:
    visitor: str
    has_left: bool = False


@dataclass(eq=False)
class _Job:
    client: _Client
    function: Callable[..., object]
    arguments: tuple[object, ...]
    allowance: Allowance
    asked: float = field(default_factory=time.monotonic)
    is_heavy: bool = False  # memory ran short while it ran, so it never runs beside another such
    tries: int = 0  # that it ran alone and did not fit
    # It stays pending while the job runs, or it could not be cancelled.
    future: Future[Any] = field(default_factory=Future)

    @property
    def visitor(self) -> str:
        return self.client.visitor


_client: ContextVar[_Client | None] = ContextVar("client", default=None)


def in_worker(allowance: Allowance, function: Callable[..., T], *arguments: object) -> Future[T]:
    """Call a module's function in a worker. Cancelling the future kills the work.

    Past the allowance, the future raises GivenUp.
    """
    job = _Job(_client.get() or _Client(""), function, arguments, allowance)
    _pool().submit(job)
    return job.future


def get_ready(warm_up: Callable[[], object], for_visitors: bool = False) -> None:
    """Start a worker, or two for visitors. From now on each calls `warm_up` as it starts."""
    _pool().get_ready(warm_up, for_visitors)


def replace_workers() -> None:
    """End each worker once it is idle, and with it whatever it remembers of earlier jobs."""
    _pool().replace_workers()


@contextmanager
def working_for(visitor: str) -> Iterator[None]:
    """Jobs that come from inside, by way of any task or thread, are this visitor's and end here."""
    token = _client.set(client := _Client(visitor))
    try:
        yield
    finally:
        client.has_left = True
        _client.reset(token)
        _pool().cancel(client)


def give_up_if_stopped() -> None:
    """For a thread that has waited its turn, which nothing else can cancel."""
    if (client := _client.get()) and client.has_left:
        raise CancelledError


class _Pool:
    """Each worker has a thread here, which feeds and watches it."""

    def __init__(self) -> None:
        self._each = max(_FEWEST_EACH, min(cpu_count(), _MOST_EACH))
        self._usual = self._each + 1
        self._changed = threading.Condition()
        self._waiting: list[_Job] = []  # those of whoever was served last are last
        self._running: dict[_Job, float] = {}  # since when
        self._idle: set[Worker] = set()
        self._used: set[Worker] = set()
        self._retired: set[Worker] = set()
        self._workers = 0
        self._starting = 0  # of those
        self._last_start = 0.0
        self._warm_up: Callable[[], object] | None = None
        self._kept_free = 0
        self._starter, self._pid = Starter(), os.getpid()
        # Python's exit waits for the threads that wait for jobs, and `atexit` comes after that.
        threading._register_atexit(self._close)  # type: ignore[attr-defined]

    def submit(self, job: _Job) -> None:
        with self._changed:
            if job.client.has_left or self._starter.is_closed:
                job.future.cancel()
                return
            self._waiting.append(job)
            self._changed.notify()
            self._grow()

    def get_ready(self, warm_up: Callable[[], object], for_visitors: bool) -> None:
        with self._changed:
            self._warm_up = warm_up
            self._kept_free |= for_visitors
            has_room = not self._is_crowded and budget.room() > _START_MEGABYTES
            may_start = has_room and time.monotonic() >= self._last_start
            while self._workers < (_KEPT if self._kept_free and may_start else 1):
                self._start()

    def cancel(self, client: _Client | None = None) -> None:
        """End this client's jobs, or everybody's."""
        with self._changed:
            for job in [*self._running, *self._waiting]:
                if client in (None, job.client):
                    job.client.has_left = True
                    job.future.cancel()
            self._waiting = [job for job in self._waiting if not job.future.cancelled()]

    def replace_workers(self) -> None:
        with self._changed:
            self._retired |= self._used
            self._changed.notify_all()

    def _close(self) -> None:
        if os.getpid() == self._pid:  # a fork inherits this hook, but the workers are not its own
            with self._changed:
                self.cancel()
                self._starter.close()

    @property
    def _free(self) -> int:
        return self._workers - self._starting - len(self._running)

    @property
    def _is_crowded(self) -> bool:
        return any(job.is_heavy for job in self._running)

    def _held(self) -> Counter[str]:
        return Counter(job.visitor for job in self._running)

    def _next_job(self, most_each: int) -> _Job | None:
        """Of the visitors who have the fewest workers now, the one served longest ago has it."""
        held, is_crowded = self._held(), self._is_crowded
        ready = (job for job in self._waiting if not (job.is_heavy and is_crowded))
        allowed = (job for job in ready if held[job.visitor] < most_each)
        return min(allowed, key=lambda job: held[job.visitor], default=None)

    def _take(self, job: _Job) -> None:
        self._waiting.remove(job)
        self._waiting.sort(key=lambda other: other.visitor == job.visitor)

    def _grow(self) -> None:
        if self._starting or not self._needs_another():
            return
        if not self._workers or budget.room() > _START_MEGABYTES:
            self._start()

    def _needs_another(self) -> bool:
        if all(job.future.cancelled() for job in self._running):
            return bool(self._waiting) and not self._workers
        now, held = time.monotonic(), self._held()
        if self._workers >= self._usual:
            are_all_long = now - max(self._running.values()) > _LONG_SECONDS
            is_shut_out = not self._free and any(not held[job.visitor] for job in self._waiting)
            return are_all_long and is_shut_out and self._workers < self._usual + _EXTRA
        # A start takes a second of work, which a short burst of small pages is not worth.
        is_slow = now - max(self._last_start, min(self._running.values())) > _BUSY_SECONDS
        since = max(self._last_start, min(job.asked for job in self._running))
        spare = self._kept_free and not self._is_crowded
        wanted = spare + bool(self._next_job(self._each))
        return self._free < wanted and (is_slow or now - since > _LONG_SECONDS)

    def _start(self) -> None:
        threading.Thread(target=self._tend, name="worker", daemon=True).start()
        self._workers += 1
        self._starting += 1

    def _tend(self) -> None:
        with self._changed:  # what the warm-up loads would take room from a heavy job
            is_for_heavy = any(job.is_heavy for job in self._waiting)
        try:
            worker = Worker(self._starter, None if is_for_heavy else self._warm_up)
        except Exception:  # whatever the cause, those who wait must hear of it
            if not self._starter.is_closed:
                log.exception("a worker could not be started")
            self._fail_waiting()
            return
        with self._changed:
            self._starting -= 1
            self._last_start = time.monotonic()
        while job := self._next_for(worker):
            self._work(worker, job)
            del job  # which holds a whole file

    def _next_for(self, worker: Worker) -> _Job | None:
        """Wait for a job. None retires the worker: it is dead, or not worth its memory."""
        most = _BLOATED_MEGABYTES if budget.is_limited else _SWOLLEN_MEGABYTES
        with self._changed:
            while worker.is_alive and worker.grown_megabytes < most and worker not in self._retired:
                if not (job := self._next_job(self._each if self._free > self._kept_free else 1)):
                    self._idle.add(worker)
                    is_idle = not self._changed.wait(_IDLE_SECONDS)
                    self._idle.discard(worker)
                    is_extra = self._workers > _KEPT
                    if is_idle and (is_extra or worker.grown_megabytes > _BLOATED_MEGABYTES):
                        break
                    continue
                self._take(job)
                if not job.future.cancelled():
                    self._running[job] = time.monotonic()
                    self._used.add(worker)
                    self._changed.notify(len(self._waiting))
                    self._grow()
                    return job
            worker.kill()
            self._used.discard(worker)
            self._retired.discard(worker)
            self._workers -= 1
            self._changed.notify_all()
            self._grow()
            return None

    def _work(self, worker: Worker, job: _Job) -> None:
        def is_wanted() -> bool:
            with self._changed:
                self._keep_within_budget(worker, job)
                if wanted := not job.future.cancelled():
                    self._grow()
            return wanted

        must_wait = False
        try:
            value = worker.call(job.function, job.arguments, job.allowance, is_wanted)
            _settle(job.future.set_result, value)
        except _GiveWay:
            must_wait = True
        except CancelledError:
            log.info("a worker was killed, as its job was no longer wanted")
        except Exception as error:  # noqa: BLE001  (raised by the future)
            _settle(job.future.set_exception, error)
        with self._changed:
            del self._running[job]
            if must_wait:
                self._waiting.insert(0, job)

    def _keep_within_budget(self, worker: Worker, job: _Job) -> None:
        if budget.make_room():
            return
        if self._idle:
            self._retired |= self._idle
            self._changed.notify_all()
        elif len(self._running) > 1:
            by_age = sorted(self._running, key=lambda job: job.asked)
            if job is by_age[-1]:
                job.is_heavy = by_age[0].is_heavy = True
                raise _GiveWay
        elif self._workers == 1 + self._starting:  # any other is about to be idle, or to end
            job.is_heavy, job.tries = True, job.tries + 1
            may_fit_later = worker.is_warmed_up or self._starting or budget.is_copying
            raise _GiveWay if may_fit_later and job.tries < _MOST_TRIES else GivenUp(budget.refusal)

    def _fail_waiting(self) -> None:
        with self._changed:
            self._workers -= 1
            self._starting -= 1
            self._last_start = time.monotonic() + _IDLE_SECONDS  # the others make do for a while
            while self._waiting and not self._workers:
                _settle(self._waiting.pop().future.set_exception, NoWorker(NO_WORKER))


def _settle(set_outcome: Callable[[T], None], outcome: T) -> None:
    with suppress(InvalidStateError):  # it was cancelled meanwhile
        set_outcome(outcome)


_pools: dict[int, _Pool] = {}


def _pool() -> _Pool:
    """A fork inherits none of the threads, so it needs a pool of its own."""
    return _pools.get(pid := os.getpid()) or _pools.setdefault(pid, _Pool())
