"""What `plan-execute` is held to. Speed or thrift counts only if the answers were right."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import partial
from typing import Literal

from benchmarks.orchestration.contenders import BATCHED, LOOP, MODES, PEERS, PLAN_EXECUTE, Contender
from benchmarks.orchestration.jobs import CHAINS, LONG_PAGES, TENFOLD, WAVES
from benchmarks.orchestration.trials import Results, Trial


@dataclass(frozen=True)
class Target:
    what: str
    measured: float
    side: Literal["at least", "at most"]
    bound: float
    form: str = "{:.2f}×"
    right: bool = True

    @property
    def verdict(self) -> str:
        if not self.right:
            return "**missed**: the answer was wrong"
        gain = self.measured - self.bound
        return "met" if (gain >= 0 if self.side == "at least" else gain <= 0) else "**missed**"


def targets(results: Results) -> Iterator[Target]:
    """Those against the peers are left out if the peers were not run."""
    waves, chains, tenfold = (results.of(job) for job in (WAVES, CHAINS, TENFOLD))
    if LOOP in waves:
        yield from _against_peers_in_waves(waves)
        ours, best = chains[PLAN_EXECUTE], min(chains[peer].seconds for peer in PEERS)
        what = "Chains: as fast as the best peer"
        yield Target(what, best / ours.seconds, "at least", 1.4, right=ours.right)
    yield from _growth(waves[PLAN_EXECUTE], tenfold[PLAN_EXECUTE])
    for name, ours in (("Waves", waves[PLAN_EXECUTE]), ("Chains", chains[PLAN_EXECUTE])):
        what = f"{name}: time that the engine adds"
        yield Target(what, ours.added_share, "at most", 0.05, "{:.1%}", ours.right)
    long = [results.of(job)[mode] for job in LONG_PAGES for mode in MODES]
    largest, right = max(trial.largest for trial in long), all(trial.right for trial in long)
    what = "Long pages: characters in the largest request of any mode"
    yield Target(what, largest, "at most", 24_000, "{:,}", right)


def _against_peers_in_waves(waves: Mapping[Contender, Trial]) -> Iterator[Target]:
    ours, batched = waves[PLAN_EXECUTE], [waves[peer] for peer in BATCHED]
    speed = waves[LOOP].seconds / ours.seconds
    time = ours.seconds / min(trial.seconds for trial in batched)
    characters = ours.characters / min(trial.characters for trial in batched)
    target = partial(Target, right=ours.right)
    yield target(f"Waves: as fast as {LOOP.name}", speed, "at least", 4.5)
    yield target("Waves: time, against the faster batched agent", time, "at most", 1.3)
    yield target("Waves: characters, against the leaner one", characters, "at most", 1 / 3)


def _growth(small: Trial, large: Trial) -> Iterator[Target]:
    steps = len(large.job.lookups) / len(small.job.lookups)
    target = partial(Target, right=small.right and large.right)
    yield target("Tenfold: time", large.seconds / small.seconds, "at most", steps)
    yield target("Tenfold: characters", large.characters / small.characters, "at most", steps)
    yield target("Tenfold: largest request", large.largest / small.largest, "at most", 1)
