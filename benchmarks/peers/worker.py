"""Runs in the peers' environment: an errand on each line of input, a result on each of output."""

import json
import os
import sys
import time
from concurrent.futures import ThreadPoolExecutor, wait
from dataclasses import asdict
from pkgutil import resolve_name

from benchmarks.peers.contract import Errand, Peer, PeerResult

PEERS = {
    "langgraph": "benchmarks.peers.langgraph_loop:PlanAndExecute",
    "langchain": "benchmarks.peers.langchain_agent:LangChainAgent",
    "smolagents": "benchmarks.peers.smolagents_agent:SmolAgent",
    "smolagents-browsing": "benchmarks.peers.smolagents_browsing:BrowsingAgent",
}
OUT_OF_TIME = "The time ran out."


def attempt(peer: Peer, errand: Errand) -> PeerResult:
    began = time.perf_counter()
    answer = ThreadPoolExecutor(1).submit(peer.answer, errand.question)
    finished, _ = wait([answer], errand.timeout)
    seconds = time.perf_counter() - began
    if not finished:
        return PeerResult("", seconds, *peer.tokens(), OUT_OF_TIME)
    if error := answer.exception():
        return PeerResult("", seconds, *peer.tokens(), f"{type(error).__name__}: {error}")
    return PeerResult(answer.result(), seconds, *peer.tokens(), None)


def main() -> None:
    results, sys.stdout = sys.stdout, sys.stderr  # whatever a framework prints is not a result
    build = resolve_name(PEERS[sys.argv[1]])
    for line in sys.stdin:
        errand = Errand(**json.loads(line))
        result = attempt(build(errand), errand)
        print(json.dumps(asdict(result)), file=results, flush=True)
        if result.error == OUT_OF_TIME:
            os._exit(0)  # the only way to stop a thread that is still calling the model


if __name__ == "__main__":
    main()
