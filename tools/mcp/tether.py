"""Runs a server, and ends it when Plainplan is gone: `python tether.py PID COMMAND...`.

A server should exit when its input closes, but a hung one does not, and a Plainplan that
was killed cannot end it. POSIX only; on Windows the MCP library's job object does this.
"""

import os
import signal
import subprocess
import sys
from contextlib import suppress

_GRACE_SECONDS = 2


def main(parent: int, command: list[str]) -> None:
    # The library signals the whole group. Outlast that, so the server may finish tidily.
    signal.signal(signal.SIGTERM, lambda *_: None)
    server = subprocess.Popen(command)
    while server.returncode is None and os.getppid() == parent:
        with suppress(subprocess.TimeoutExpired):
            server.wait(0.5)
    with suppress(subprocess.TimeoutExpired):
        server.wait(_GRACE_SECONDS)
    # This process leads its own group, which holds the server and whatever that started.
    os.killpg(os.getpid(), signal.SIGKILL)


if __name__ == "__main__":
    main(int(sys.argv[1]), sys.argv[2:])
