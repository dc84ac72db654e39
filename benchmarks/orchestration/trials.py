"""One contender on one job, timed in a warm process."""

import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from tempfile import TemporaryDirectory

from agent.engine import Engine
from agent.records.tables import tables_of
from agent.settings.typed import parse_settings
from benchmarks.orchestration.contenders import MODES, Contender
from benchmarks.orchestration.jobs import WARM_UP, Job
from benchmarks.orchestration.stage import Sent, Stage
from benchmarks.peers.client import PeerProcess
from benchmarks.peers.contract import Errand

KEY, MODEL = "sk-benchmark", "scripted"

Asker = Callable[[Job, Stage], tuple[str, float]]  # the answer, and the seconds that it took


@dataclass(frozen=True)
class Trial:
    job: Job
    contender: Contender
    answer: str
    seconds: float
    sent: Sequence[Sent]

    @property
    def characters(self) -> int:
        return sum(request.characters for request in self.sent)

    @property
    def largest(self) -> int:
        return max(request.characters for request in self.sent)

    @property
    def facts_right(self) -> int:
        return sum(goal.fact.rstrip(".") in self.answer for goal in self.job.goals)

    @property
    def right(self) -> bool:
        return self.facts_right == len(self.job.goals)

    @property
    def added_seconds(self) -> float:
        """Beyond the scripted delays that lie on the critical path."""
        return self.seconds - self.contender.critical_path(self.job)

    @property
    def added_share(self) -> float:
        return self.added_seconds / self.contender.critical_path(self.job)


class Results(list[Trial]):
    def of(self, job: Job) -> dict[Contender, Trial]:
        return {trial.contender: trial for trial in self if trial.job is job}


def run_trials(contender: Contender, jobs: Sequence[Job]) -> list[Trial]:
    trials = []
    with _asker(contender) as ask:
        for job in (WARM_UP, *jobs):
            with Stage(job, contender.player) as stage:
                answer, seconds = ask(job, stage)
            trials.append(Trial(job, contender, answer, seconds, stage.sent))
    return trials[1:]


@contextmanager
def _asker(contender: Contender) -> Iterator[Asker]:
    if contender in MODES:
        yield partial(_ask_plainplan, contender.system)
    else:
        with PeerProcess(contender.system) as peer:
            yield partial(_ask_peer, peer)


def _ask_plainplan(mode: str, job: Job, stage: Stage) -> tuple[str, float]:
    """From asking until the answer can be read. A table's cells are spelled out as facts."""
    with TemporaryDirectory() as home:
        values = {
            "PLAINPLAN_HOME": home,
            "OPENAI_BASE_URL": stage.base_url,
            "OPENAI_API_KEY": KEY,
            "OPENAI_MODEL": MODEL,
            "PLAINPLAN_SEARCH": "searxng",
            "SEARXNG_URL": stage.searxng_url,
            "PLAINPLAN_GEOCODER_URL": stage.searxng_url,
            "PLAINPLAN_WEATHER_URL": stage.searxng_url,
            "PLAINPLAN_ALLOW_HOSTS": "127.0.0.1",
        }
        with Engine(parse_settings({**values, **job.settings})) as engine:
            began = time.time()
            run = engine.ask(job.question, mode)
    shown = next(event.at for event in run.events if event.type == "answer_given")
    cells = (cell.finding for table in tables_of(run) for cell in table.cells)
    facts = (f"The {cell.field} of {cell.item} was {cell.value}." for cell in cells)
    return " ".join([run.answer, *facts]), shown.timestamp() - began


def _ask_peer(peer: PeerProcess, job: Job, stage: Stage) -> tuple[str, float]:
    limits = {"max_steps": len(job.lookups) + 1, "timeout": 120}
    result = peer.ask(Errand(job.question, stage.base_url, KEY, MODEL, stage.searxng_url, **limits))
    if result.error:
        raise RuntimeError(f"A peer failed at “{job.title}”: {result.error}")
    return result.answer, result.seconds
