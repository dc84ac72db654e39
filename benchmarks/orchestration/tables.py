"""The results, as Markdown."""

from collections.abc import Iterable, Mapping, Sequence
from itertools import pairwise
from statistics import mean

from benchmarks.orchestration.contenders import MODES
from benchmarks.orchestration.jobs import CHAINS, LONG_PAGE_CHARACTERS, LONG_PAGES, WAVES, Job
from benchmarks.orchestration.targets import targets
from benchmarks.orchestration.trials import Results, Trial


def job_table(results: Results, job: Job) -> str:
    head = ["System", "Seconds", "Added to the delays", "Model calls", "Characters sent"]
    rows = [
        [
            trial.contender.name,
            f"{trial.seconds:.2f}",
            # A run that went wrong took another path than the one that was reckoned.
            f"{trial.added_seconds:.2f} s ({trial.added_share:.1%})" if trial.right else "–",
            str(len(trial.sent)),
            f"{trial.characters:,}",
            f"{trial.largest:,}",
            _rightness(trial),
        ]
        for trial in results.of(job).values()
    ]
    return _table(job.title, [*head, "Largest request", "Answer"], rows)


def long_pages_table(results: Results) -> str:
    def cell(trial: Trial) -> str:
        return f"{trial.largest:,}, {_rightness(trial)}"

    title = f"Largest request, when each search finds three pages of {LONG_PAGE_CHARACTERS:,}"
    rows = [[mode.name, *(cell(results.of(job)[mode]) for job in LONG_PAGES)] for mode in MODES]
    return _table(f"{title} characters", ["System", *(job.title for job in LONG_PAGES)], rows)


def cache_table(results: Results) -> str:
    """Over two jobs in a row, so that a role that is called once in a run has a predecessor."""
    rows = []
    for mode in MODES:
        sent = [request for job in (WAVES, CHAINS) for request in results.of(job)[mode].sent]
        for role in dict.fromkeys(request.role for request in sent):
            pairs = list(pairwise(request.cacheable for request in sent if request.role == role))
            same = mean(_identical_start(*pair) for pair in pairs)
            whole = mean(len(later) for _, later in pairs)
            rows.append(
                [f"{mode.system}: {role}", f"{whole:,.0f}", f"{same:,.0f}", f"{same / whole:.0%}"]
            )
    title = "How much of a request starts as the previous one of its role did"
    return _table(title, ["Role", "Mean characters", "Identical start", "Share"], rows)


def startup_table(seconds: Mapping[str, float]) -> str:
    rows = [[name, f"{value:.2f}"] for name, value in seconds.items()]
    return _table("Start-up", ["Command", "Seconds"], rows)


def targets_table(results: Results) -> str:
    rows = [
        [t.what, t.form.format(t.measured), f"{t.side} {t.form.format(t.bound)}", t.verdict]
        for t in targets(results)
    ]
    return _table("Targets for plan-execute", ["Measure", "Measured", "Target", "Verdict"], rows)


def _identical_start(first: str, second: str) -> int:
    differences = (n for n, (a, b) in enumerate(zip(first, second, strict=False)) if a != b)
    return next(differences, min(len(first), len(second)))


def _rightness(trial: Trial) -> str:
    if trial.right:
        return "right"
    return f"**wrong** ({trial.facts_right} of {len(trial.job.goals)} facts)"


def _table(title: str, head: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    rule = ["---", *["---:"] * (len(head) - 1)]
    lines = (f"| {' | '.join(cells)} |" for cells in (head, rule, *rows))
    return "\n".join([f"### {title}", "", *lines, ""])
