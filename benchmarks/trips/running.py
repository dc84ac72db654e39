"""Runs cases side by side, and saves each result as it comes, so that a second run resumes."""

import json
import os
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor, as_completed
from pathlib import Path

from agent.engine import Engine
from benchmarks.data import Row, rows

PATIENCE_SECONDS = 6 * 3600  # for a slow model, or replies that are relayed


def be_patient() -> None:
    for setting in ("PLAINPLAN_MAX_SECONDS", "PLAINPLAN_MODEL_SECONDS"):
        os.environ.setdefault(setting, str(PATIENCE_SECONDS))


def results(
    engine: Engine, file: Path, ids: Sequence[str], measure: Callable[[str], Row]
) -> list[Row]:
    done = {row["id"]: row for row in (rows(file) if file.exists() else [])}
    at_once = 1 if isinstance(engine.settings.model, Path) else len(ids)
    with (
        ThreadPoolExecutor(at_once) as pool,
        file.open("a", encoding="utf-8", buffering=1) as saved,
    ):
        asked = {pool.submit(measure, id_): id_ for id_ in ids if id_ not in done}
        for future in as_completed(asked):
            done[asked[future]] = row = {"id": asked[future], **future.result()}
            print(json.dumps(row, ensure_ascii=False), file=saved)
    return [done[id_] for id_ in ids]
