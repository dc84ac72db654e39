"""The one memory budget of a shared app, which covers its own process and all its workers."""

import ctypes
import platform
import threading
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext

import psutil

from language.phrase import Phrase
from tools.contract import ToolError

NO_ROOM = Phrase(
    en="This needs more memory than is left under this app's limit of {limit:g} MB. Use a smaller "
    "part of it, or run Plainplan on your own computer.",
    zh="所需的内存超出了本应用 {limit:g} MB 上限内的剩余空间。"
    "请只使用其中的一部分，或在自己的电脑上运行 Plainplan。",
)

LARGE_BYTES = 2_000_000
_MARGIN_MEGABYTES = 100  # for two resource trackers, and for what is taken between two looks
_APP_MEGABYTES = 200  # what a program holds beyond this when the budget begins is its own affair
_GLIBC = ctypes.CDLL(None) if platform.libc_ver()[0] == "glibc" else None
_M_MMAP_THRESHOLD = -3


class Budget:
    """Without a limit, as for the owner, everything fits and nothing waits."""

    def __init__(self) -> None:
        self.caches: list[Callable[[], bool]] = []  # each drops something, and says if it could
        self.workers: set[Callable[[], float]] = set()  # each gives one worker's megabytes
        self._limit: Callable[[], float] | None = None
        self._exempt = self._reserved = 0.0
        self._loading, self._copying = threading.RLock(), threading.Lock()

    @contextmanager
    def held_to(self, megabytes: Callable[[], float]) -> Iterator[None]:
        return_large_blocks()
        self._limit, self._exempt = megabytes, max(0, _own_megabytes() - _APP_MEGABYTES)
        try:
            yield
        finally:
            if self._limit is megabytes:
                self._limit = None

    @property
    def is_limited(self) -> bool:
        return self._limit is not None

    @property
    def refusal(self) -> Phrase:
        return NO_ROOM.fill(limit=self._limit() if self._limit else 0)

    def room(self, with_workers: bool = True) -> float:
        """Return the megabytes that are left, which are negative once too many are in use."""
        if not (limit := self._limit):
            return float("inf")
        workers = sum(megabytes() for megabytes in list(self.workers)) if with_workers else 0
        used = _own_megabytes() - self._exempt + self._reserved + workers
        return limit() - _MARGIN_MEGABYTES - used

    def make_room(self) -> bool:
        """Empty the caches as far as needed. Return whether that was enough."""
        while self.room() < 0:
            has_dropped = any(drop() for drop in self.caches)
            if _GLIBC:
                _GLIBC.malloc_trim(0)
            if not has_dropped:
                return self.room() >= 0
        return True

    def loading(self, size: int) -> AbstractContextManager[object]:
        """Large files take turns, so that those which wait are not in memory yet."""
        return self._loading if self.is_limited and size > LARGE_BYTES else nullcontext()

    @contextmanager
    def copying(self, size: int) -> Iterator[None]:
        """Reserve room for a large copy in this process, one at a time. Busy workers give way."""
        if not (self.is_limited and size > LARGE_BYTES):
            yield
            return
        with self._copying:
            self._reserved = size / 1e6
            try:
                fits = self.make_room() or self.room(with_workers=False) >= 0
            finally:
                self._reserved = 0
            if not fits:
                raise ToolError(self.refusal)
            yield

    @property
    def is_copying(self) -> bool:
        return self._copying.locked()


budget = Budget()


def return_large_blocks() -> None:
    """glibc learns to keep freed blocks of up to 32 MB, which then count as in use."""
    if _GLIBC:
        _GLIBC.mallopt(_M_MMAP_THRESHOLD, 1 << 20)


def _own_megabytes() -> float:
    return psutil.Process().memory_info().rss / 1e6
