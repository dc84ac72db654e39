"""What runs inside a worker process."""

import faulthandler
import gc
import os
import pickle
import signal
import threading
import traceback
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from multiprocessing.connection import Connection
from pathlib import Path
from typing import NamedTuple

from tools.contract import ToolError
from tools.workers.memory import return_large_blocks

_ORPHAN_SECONDS = 2  # past its limit, a job's parent would have killed it


class Fault(NamedTuple):
    """An error of our own making, as text: not every error can be pickled."""

    kind: str
    frames: list[str]
    traceback: str


def serve(jobs: Connection, lifeline: Connection, warm_up: Callable[[], object] | None) -> None:
    """Answer each job with its value and its error, one of which is None."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl+C is for the parent, which ends us
    return_large_blocks()
    nowhere = os.open(os.devnull, os.O_RDWR)
    for stream in range(3):  # a parser's remarks must not land in the command's JSON
        os.dup2(nowhere, stream)
    threading.Thread(target=_end_with_parent, args=(lifeline,), daemon=True).start()
    jobs.send_bytes(_outcome(warm_up or bool))
    gc.freeze()
    while True:
        jobs.send_bytes(_outcome(partial(_do, [jobs.recv_bytes()], nowhere)))


def _do(job: list[bytes], nowhere: int) -> object:
    function, arguments, seconds = pickle.loads(job.pop())  # or a file would be held twice
    # A job stuck in native code keeps the lifeline's thread from running, but not this timer.
    seconds = min(seconds + _ORPHAN_SECONDS, threading.TIMEOUT_MAX / 2)
    faulthandler.dump_traceback_later(seconds, exit=True, file=nowhere)
    try:
        return function(*arguments)
    finally:
        faulthandler.cancel_dump_traceback_later()


def _outcome(call: Callable[[], object]) -> bytes:
    try:
        return pickle.dumps((call(), None))
    except ToolError as error:
        return pickle.dumps((None, error))
    except Exception as error:  # noqa: BLE001  (the parent logs and raises it)
        frames = traceback.extract_tb(error.__traceback__)[-8:]
        places = [f"{Path(frame.filename).name}:{frame.lineno} {frame.name}" for frame in frames]
        return pickle.dumps((None, Fault(type(error).__name__, places, traceback.format_exc())))


def _end_with_parent(lifeline: Connection) -> None:
    """Nothing is ever sent on it, so it wakes only when the parent is gone, however it died."""
    with suppress(EOFError, OSError):
        lifeline.recv_bytes()
    os._exit(0)
