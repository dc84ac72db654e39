"""One worker process, as its parent sees it.

loky starts it, because `multiprocessing` would run the main script again in it: a user's program
with no `__main__` guard, or the page itself under Streamlit.
"""

import logging
import multiprocessing
import os
import pickle
import signal
import sys
import threading
import time
from collections.abc import Callable, Iterator
from concurrent.futures import CancelledError
from contextlib import ExitStack, contextmanager, suppress
from multiprocessing import resource_tracker
from typing import Any, NamedTuple

import psutil
from loky.backend import resource_tracker as loky_tracker
from loky.backend.process import LokyProcess

from language.phrase import Phrase
from tools.contract import ToolError
from tools.workers.memory import budget
from tools.workers.serving import Fault, serve

log = logging.getLogger(__name__)

TOO_SLOW = Phrase(
    en="Reading it took more than the limit of {seconds:g} seconds. Use a smaller part of it.",
    zh="读取用时超过了 {seconds:g} 秒的上限。请只使用其中的一部分。",
)
TOO_HEAVY = Phrase(
    en="Reading it took more than the limit of {megabytes:g} MB of memory. "
    "Use a smaller part of it.",
    zh="读取所需的内存超过了 {megabytes:g} MB 的上限。请只使用其中的一部分。",
)
CRASHED = Phrase(
    en="Reading it broke off, as the process that read it died. Try a smaller part of it, or "
    "another format.",
    zh="读取意外中断：负责读取的进程已退出。请只使用其中的一部分，或换一种格式再试。",
)

_LOOK_SECONDS = 0.01
_LARGE_REPLY = 10_000_000  # bytes
_GRACE_SECONDS = 0.3  # letting a short job end costs less than starting another process
_START_SECONDS = 120


class Allowance(NamedTuple):
    """What one job may take."""

    seconds: float
    megabytes: float

    def times(self, factor: float) -> "Allowance":
        """For a user who has raised the limit on the size of the input."""
        return Allowance(*(round(limit * max(1, factor)) for limit in self))


class GivenUp(ToolError):
    """The job passed a limit, or its process died."""


class Starter:
    """Starts the processes of one program, and kills those that are left when it exits."""

    def __init__(self) -> None:
        self.is_closed = False
        self._lock = threading.Lock()
        self._started: list[psutil.Process] = []

    def start(self, process: LokyProcess) -> psutil.Process:
        with self._lock, _fit_to_start():
            if self.is_closed:
                raise OSError("the program is exiting")
            with _interrupts_held():
                process.start()
            # A program that joins all of its `active_children()` would wait for ever.
            multiprocessing.process._children.discard(process)  # type: ignore[attr-defined]
            self._started = [one for one in self._started if one.is_running()]
            self._started.append(usage := psutil.Process(process.pid))
            return usage

    def close(self) -> None:
        with self._lock:
            self.is_closed = True
            for process in self._started:
                with suppress(psutil.NoSuchProcess):
                    process.kill()


class Worker:
    """Ready once it is made. Raises OSError or EOFError if it cannot start."""

    def __init__(self, starter: Starter, warm_up: Callable[[], object] | None) -> None:
        self.is_warmed_up = warm_up is not None
        self._jobs, theirs = multiprocessing.Pipe()
        lifeline, self._lifeline = multiprocessing.Pipe(duplex=False)
        self._process = LokyProcess(target=serve, args=(theirs, lifeline, warm_up), daemon=True)
        with theirs, lifeline:
            self._usage = starter.start(self._process)
        budget.workers.add(self._megabytes)
        with self._killed_on_error():
            if not self._jobs.poll(_START_SECONDS):
                raise TimeoutError
            _, fault = self._jobs.recv()
        if isinstance(fault, Fault):  # only pages need the warm-up, and theirs will be reported
            _log(fault)
        self._fresh_megabytes = self._megabytes()

    @property
    def is_alive(self) -> bool:
        return bool(self._process.is_alive())

    @property
    def grown_megabytes(self) -> float:
        return self._megabytes() - self._fresh_megabytes

    def call(
        self,
        function: Callable[..., object],
        arguments: tuple[object, ...],
        allowance: Allowance,
        is_wanted: Callable[[], bool],
    ) -> Any:
        """Raises what the function does; or else kills the process, and says why.

        Memory is watched from here, since only Linux lets a process cap its own.
        """
        # What an earlier job left behind, perhaps another visitor's, is not this one's doing.
        began, before = time.monotonic(), self._megabytes()
        try:
            with self._killed_on_error():
                self._jobs.send((function, arguments, allowance.seconds))
                while not self._jobs.poll(_LOOK_SECONDS):
                    seconds = time.monotonic() - began
                    if not is_wanted() and seconds > _GRACE_SECONDS:
                        raise CancelledError
                    if seconds > allowance.seconds:
                        raise GivenUp(TOO_SLOW.fill(seconds=allowance.seconds))
                    if self._megabytes() - before > allowance.megabytes:
                        raise GivenUp(TOO_HEAVY.fill(megabytes=allowance.megabytes))
                reply = self._jobs.recv_bytes()
        except (OSError, EOFError) as broken:
            raise GivenUp(CRASHED) from broken
        if budget.is_limited and len(reply) > _LARGE_REPLY:  # its room is needed to unpack that
            self.kill()
        value, error = pickle.loads(reply)
        if isinstance(error, Fault):
            _log(error)
            raise RuntimeError(error.traceback)
        if error:
            raise error
        return value

    def kill(self) -> None:
        with suppress(psutil.NoSuchProcess):
            self._usage.kill()
        self._process.join()
        budget.workers.discard(self._megabytes)
        self._jobs.close()
        self._lifeline.close()

    @contextmanager
    def _killed_on_error(self) -> Iterator[None]:
        """Whatever the error: a reply that is still to come would go to the next job."""
        try:
            yield
        except BaseException:
            self.kill()
            raise

    def _megabytes(self) -> float:
        try:
            return self._usage.memory_info().rss / 1e6
        except psutil.Error:  # it has just died, which its pipe will tell
            return 0


def _log(fault: Fault) -> None:
    log.error("a worker's job broke", extra={"error": fault.kind, "frames": fault.frames})


@contextmanager
def _interrupts_held() -> Iterator[None]:
    """A child inherits this, and Ctrl+C would print a traceback there as it starts."""
    with ExitStack() as stack:
        if sys.platform != "win32":
            for tracker in (resource_tracker, loky_tracker):  # starting these would undo it
                tracker.ensure_running()
            before = signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGINT])
            stack.callback(signal.pthread_sigmask, signal.SIG_SETMASK, before)
        yield


@contextmanager
def _fit_to_start() -> Iterator[None]:
    """A new Python imports from the current folder, where a stray `random.py` would be run.

    And a daemonic process may have no children, for fear of orphans; ours end with their parent.
    """
    parent = multiprocessing.current_process()
    was_daemon, was_safe = parent.daemon, os.environ.get("PYTHONSAFEPATH")
    parent.daemon, os.environ["PYTHONSAFEPATH"] = False, was_safe or "1"
    try:
        yield
    finally:
        parent.daemon = was_daemon
        if not was_safe:
            del os.environ["PYTHONSAFEPATH"]
