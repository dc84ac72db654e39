"""Asking a peer, from Plainplan's environment."""

import json
import os
import subprocess
from dataclasses import asdict
from pathlib import Path
from typing import Self

from benchmarks.peers.contract import Errand, PeerResult, System
from benchmarks.peers.environment import peers_python

ROOT = Path(__file__).parents[2]
UNWANTED = ("LANGCHAIN_", "LANGSMITH_", "LANGGRAPH_", "OPENAI_", "OTEL_", "PYTHON")
QUIET = {
    "LANGSMITH_TRACING": "false",
    "OTEL_SDK_DISABLED": "true",
    "HF_HUB_OFFLINE": "1",
    "HF_HUB_DISABLE_TELEMETRY": "1",
    "no_proxy": "127.0.0.1,localhost",
}


class PeerProcess:
    """Stays warm from one errand to the next, until one of them runs out of time."""

    def __init__(self, system: System) -> None:
        self._system = system
        kept = {name: value for name, value in os.environ.items() if not name.startswith(UNWANTED)}
        self._process = subprocess.Popen(
            [peers_python(), "-m", "benchmarks.peers.worker", system],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            text=True,
            cwd=ROOT,
            env=kept | QUIET,
        )

    def ask(self, errand: Errand) -> PeerResult:
        assert self._process.stdin and self._process.stdout
        print(json.dumps(asdict(errand)), file=self._process.stdin, flush=True)
        if not (line := self._process.stdout.readline()):
            raise RuntimeError(f"The process of {self._system} ended without a result.")
        return PeerResult(**json.loads(line))

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._process.kill()
        self._process.communicate()


def ask_peer(
    system: System,
    question: str,
    *,
    base_url: str,
    api_key: str,
    model: str,
    searxng_url: str,
    max_steps: int,
    timeout: float,
    max_tokens: int | None = None,
) -> PeerResult:
    """One question in a process of its own. Imports and building the agent are not timed."""
    errand = Errand(question, base_url, api_key, model, searxng_url, max_steps, timeout, max_tokens)
    with PeerProcess(system) as peer:
        return peer.ask(errand)
