"""Jobs for a worker process, which imports them from here."""

import itertools
import os
import time
from pathlib import Path


def hold(mark):
    """Write this process's id to a file, and work until that file is deleted."""
    Path(f"{mark}.new").write_text(str(os.getpid()))
    Path(f"{mark}.new").rename(mark)
    while Path(mark).exists():
        time.sleep(0.01)
    return mark


def hoard(megabytes):
    kept = b"x" * (megabytes * 1_000_000)
    time.sleep(60)
    return len(kept)


def hoard_late(megabytes):
    time.sleep(0.5)
    return hoard(megabytes)


def hoard_briefly(megabytes, seconds=0.2):
    """Return how much was held, and when that ended."""
    kept = b"x" * (megabytes * 1_000_000)
    time.sleep(seconds)
    return len(kept), time.time()


LEFT_BEHIND = []


def leave_behind(megabytes):
    LEFT_BEHIND.append(b"x" * (megabytes * 1_000_000))
    return os.getpid()


def dawdle():
    time.sleep(0.3)
    return os.getpid()


def seize(mark):
    """Like `hold`, but for ever, and in native code that lets no other thread run."""
    Path(f"{mark}.new").write_text(str(os.getpid()))
    Path(f"{mark}.new").rename(mark)
    sum(itertools.repeat(0))
