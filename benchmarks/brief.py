"""Put 40 model-labelled requests to the planner, and count the briefs that are wholly right.

The model is the one that Plainplan is set to use. Each run ends as soon as it has its brief. Each
result is appended to a file as it comes, so running the command again resumes.
"""

import argparse
import json
import os
import sys
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor, as_completed
from contextlib import AbstractContextManager
from pathlib import Path
from typing import Any
from unittest.mock import patch

from agent.account import Ask
from agent.context.journal import Journal
from agent.engine import Engine
from agent.records import events as e
from agent.records.run import Run
from benchmarks.data import Row, rows
from benchmarks.quality.setup import RESULTS, engine_on
from language.locales import primary_language
from language.phrase import Phrase, PlainError
from tests.support.web import SmallWeb

REQUESTS = Path(__file__).with_suffix(".jsonl")
LABELS = ("kind", "language", "words", "at_most", "trip")
PATIENCE_SECONDS = 6 * 3600  # for replies that are relayed
ENDED = Phrase.verbatim("The benchmark needs no more of this run.")


def main() -> None:
    grammar = argparse.ArgumentParser(description=__doc__)
    grammar.add_argument("--name", default="brief", help="its folder in benchmarks/results")
    file = RESULTS / grammar.parse_args().name / "results.jsonl"
    for setting in ("PLAINPLAN_MAX_SECONDS", "PLAINPLAN_MODEL_SECONDS"):
        os.environ.setdefault(setting, str(PATIENCE_SECONDS))
    requests = rows(REQUESTS)
    done = {row["id"]: row for row in (rows(file) if file.exists() else [])}
    with (
        _ending_at_the_brief(),
        SmallWeb([]) as web,
        engine_on(web, file.parent) as engine,
        file.open("a", encoding="utf-8", buffering=1) as results,
    ):
        for result in _results(engine, [row for row in requests if row["id"] not in done]):
            done[result["id"]] = result
            print(json.dumps(result), file=results)
    _print_score(requests, done)


def _ending_at_the_brief() -> AbstractContextManager[Any]:
    """A Stop sent from outside would come too late to keep back the next call."""
    record = Journal.record

    def record_and_end(journal: Journal, *events: e.Event, obeying: int | None = None) -> None:
        record(journal, *events, obeying=obeying)
        if any(isinstance(event, e.Briefed | e.PlanMade) for event in events):
            raise PlainError(ENDED)

    return patch.object(Journal, "record", record_and_end)


def _results(engine: Engine, requests: list[Row]) -> Iterator[Row]:
    """Yield each result as it comes. A request that the model never answered has none."""
    account = engine.account()

    def ask(request: Row) -> Run:
        # Under review, no search starts while the plan is still being written.
        return account.wait(account.start(Ask(request["request"], review=True)))

    pool = ThreadPoolExecutor(1 if isinstance(engine.settings.model, Path) else len(requests) or 1)
    try:
        asked = {pool.submit(ask, request): request["id"] for request in requests}
        for future in as_completed(asked):
            if (run := future.result()).failure == ENDED:
                yield {"id": asked[future], "run_id": run.id, "understood": _understood(run)}
            else:
                print(asked[future], run.failure.en if run.failure else run.status, file=sys.stderr)
    finally:
        pool.shutdown(wait=False, cancel_futures=True)


def _understood(run: Run) -> Row | None:
    if not (brief := run.brief):
        return None
    return {
        "kind": brief.kind,
        "language": primary_language(brief.language),
        "words": brief.words,
        "at_most": brief.at_most and brief.words > 0,
        "trip": "trips" in brief.abilities,
    }


def _print_score(requests: list[Row], done: dict[str, Row]) -> None:
    answered = [request for request in requests if request["id"] in done]
    misses = {row["id"]: _misses(row, done[row["id"]]["understood"]) for row in answered}
    for id_, wrong in misses.items():
        if wrong:
            print(f"{id_}: {'; '.join(wrong)}")
    print(f"{sum(not wrong for wrong in misses.values())} of {len(answered)} are wholly right.")
    if left := len(requests) - len(answered):
        sys.exit(f"{left} got no reply from the model. Run the command again for those.")


def _misses(request: Row, understood: Row | None) -> list[str]:
    if understood is None:
        return ["no usable brief"]
    wrong = (label for label in LABELS if understood[label] != request[label])
    return [f"{label} is {request[label]}, taken as {understood[label]}" for label in wrong]


if __name__ == "__main__":
    main()
