"""The one background loop, and the drivers on it. Its public methods are for other threads."""

import asyncio
import logging
import threading
from collections import defaultdict
from collections.abc import Coroutine
from dataclasses import replace
from typing import Any, TypeVar

from agent.context.concurrency import cancel
from agent.runtime.driver import BROKE, Driver, RunJob, Runtime
from agent.runtime.threads import VisitorThreads
from agent.storage.faults import NotFound, StorageError
from agent.storage.locks import locks_for
from agent.storage.retention import OWNER
from agent.storage.run_log import RunLog, Superseded
from language.phrase import Phrase, PlainError
from tools.workers.pool import working_for

log = logging.getLogger(__name__)
T = TypeVar("T")

MAIL_SECONDS = 0.2  # how soon a command from another process is noticed


class Dispatcher:
    def __init__(self, runtime: Runtime) -> None:
        self.runtime = runtime
        self.database = database = runtime.database
        self.locks = locks_for(database)
        self.troubles: dict[str, Phrase] = {}  # faults that the store itself could not be told of
        self._log = RunLog(database)
        self._mail: defaultdict[str, asyncio.Event] = defaultdict(asyncio.Event)
        self._rested = threading.Condition()
        self._tasks: set[asyncio.Task[None]] = set()
        self._loop = asyncio.new_event_loop()
        self._threads = VisitorThreads()
        self._loop.set_default_executor(self._threads)
        self._thread = threading.Thread(target=self._loop.run_forever, name="runs", daemon=True)
        self._thread.start()
        self.spawn(self._watch_inboxes())

    def wake(self, job: RunJob) -> None:
        """Drive the run here if nobody does; otherwise its driver finds the mail."""
        if self.locks.acquire(job.run_id):
            self.drive(job)
        else:
            self._loop.call_soon_threadsafe(self._ring, job.run_id)

    def drive(self, job: RunJob) -> None:
        """The caller holds the run's lock, and hands it over."""
        self.troubles.pop(job.run_id, None)
        self.spawn(self._drive(job))

    def spawn(self, job: Coroutine[Any, Any, None]) -> None:
        def start() -> None:
            task = self._loop.create_task(job)
            self._tasks.add(task)
            task.add_done_callback(self._tasks.discard)

        self._loop.call_soon_threadsafe(start)

    def wait_for(self, job: Coroutine[Any, Any, T]) -> T:
        return asyncio.run_coroutine_threadsafe(job, self._loop).result()

    def await_a_rest(self, seconds: float) -> None:
        """Sleep, but wake as soon as this process lets go of a run."""
        with self._rested:
            self._rested.wait(seconds)

    def close(self) -> None:
        """Runs under way are left as a crash would leave them: ready to resume."""
        self.wait_for(self._wind_down())
        self._loop.call_soon_threadsafe(self._loop.stop)
        self._thread.join()
        self._loop.close()
        self.locks.close()

    async def _wind_down(self) -> None:
        await cancel(list(self._tasks))
        await self.runtime.abilities.aclose()
        await self._loop.shutdown_asyncgens()

    def _ring(self, run_id: str) -> None:
        if run_id in self._mail:
            self._mail[run_id].set()

    async def _drive(self, job: RunJob) -> None:
        if job.owner != OWNER:  # an adopted run, or a program's visitor, has the host's settings
            job = job._replace(settings=replace(job.settings, for_visitor=True))
        run_id, patiently = job.run_id, self.database.patiently
        try:
            try:
                with self._threads.of(job.owner), working_for(job.owner):
                    await Driver(job, self.runtime, self._mail[run_id]).drive()
            except (Superseded, NotFound):
                log.info("run was deleted or taken over", extra={"run": run_id})
            except Exception as error:  # nobody awaits this task, so the fault is kept for the page
                log.exception("run could not be driven", extra={"run": run_id})
                broke = BROKE.fill(kind=type(error).__name__)
                self.troubles[run_id] = error.phrase if isinstance(error, PlainError) else broke
            finally:
                del self._mail[run_id]
                await patiently(self.locks.release, run_id)
                with self._rested:
                    self._rested.notify_all()
            # Whoever posted a command just before the release counted on us to read it.
            late = await patiently(self._log.with_mail, [run_id])
            if late and run_id not in self.troubles:
                await patiently(self.wake, job._replace(fresh=False))
        except StorageError:
            log.exception("the database is away", extra={"run": run_id})

    async def _watch_inboxes(self) -> None:
        while True:
            await asyncio.sleep(MAIL_SECONDS)
            if not self._mail:
                continue
            try:
                await self.database.off_loop(self.locks.renew)
                for run_id in await self.database.off_loop(self._log.with_mail, list(self._mail)):
                    self._ring(run_id)
            except StorageError as error:
                log.warning("inboxes could not be read", extra={"fault": error.phrase.en})
