"""A process's memory, as Linux counts it."""

import re
from pathlib import Path


def resident_mb(pid: int | str = "self", peak: bool = False) -> float:
    status = Path(f"/proc/{pid}/status").read_text()
    found = re.search(rf"{'VmHWM' if peak else 'VmRSS'}:\s+(\d+) kB", status)
    assert found
    return int(found[1]) * 1024 / 1e6
