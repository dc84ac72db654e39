"""The memory and processor time of a process with its workers."""

import os
import threading
from contextlib import suppress
from typing import Self

import psutil


def _family(pid: int | None) -> list[psutil.Process]:
    parent = psutil.Process(pid or os.getpid())
    return [parent, *parent.children(recursive=True)]


def resident_mb(pid: int | None = None) -> float:
    """A library that several of them have loaded counts in each, so this errs on the high side."""
    total = 0
    for process in _family(pid):
        with suppress(psutil.NoSuchProcess):
            total += process.memory_info().rss
    return total / 1e6


def processor_seconds(pid: int | None = None) -> float:
    total = 0.0
    for process in _family(pid):
        with suppress(psutil.NoSuchProcess):
            total += sum(process.cpu_times()[:4])  # with those of its children that have ended
    return total


class PeakMemory:
    """The highest `resident_mb` that was seen inside the block."""

    def __init__(self, pid: int | None = None, seconds: float = 0.25) -> None:
        self._seconds = seconds
        self.megabytes = resident_mb(pid)
        self._pid, self._left = pid, threading.Event()

    def __enter__(self) -> Self:
        threading.Thread(target=self._watch, daemon=True).start()
        return self

    def __exit__(self, *_: object) -> None:
        self._left.set()
        self.megabytes = max(self.megabytes, resident_mb(self._pid))

    def _watch(self) -> None:
        while not self._left.wait(self._seconds):
            self.megabytes = max(self.megabytes, resident_mb(self._pid))
