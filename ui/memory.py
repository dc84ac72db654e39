"""What is known of a visitor but never stored: their keys, and that they gave the password."""

import threading
import time
from dataclasses import dataclass, field

from agent.settings.layers import Values

IDLE_SECONDS = 12 * 3600
MOST_VISITORS = 10_000


@dataclass
class Remembered:
    settings: Values = field(default_factory=dict, repr=False)
    admitted: bool = False
    seen: float = 0


class VisitorMemory:
    def __init__(self) -> None:
        self._known: dict[str, Remembered] = {}  # least recently seen first
        self._guard = threading.Lock()

    def of(self, owner: str) -> Remembered:
        now = time.monotonic()
        with self._guard:
            while self._known:
                oldest = next(iter(self._known))
                fresh = now - self._known[oldest].seen < IDLE_SECONDS
                if fresh and len(self._known) < MOST_VISITORS:
                    break
                del self._known[oldest]
            remembered = self._known[owner] = self._known.pop(owner, Remembered())
            remembered.seen = now
            return remembered
