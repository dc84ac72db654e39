"""Gathers what a run has read and been told, for checking a text against."""

from collections import defaultdict
from collections.abc import Sequence
from datetime import timedelta

from agent.evidence.source_text import Citable
from agent.records.run import Run
from agent.verifying.check import Evidence
from language.ranking import Ranker


def citable_sources(run: Run) -> list[Citable]:
    best = defaultdict(list)
    handed_down = run.recalled.passages if run.recalled else []
    for source_id, index in (*(ref for r in run.results() for ref in r.passages), *handed_down):
        best[source_id].append(index)
    sources = run.sources.values()
    return [Citable(s.id, s.url, s.title, s.passages, best[s.id], s.headings) for s in sources]


def evidence_of(run: Run, user_words: Sequence[str], ranker: Ranker) -> Evidence:
    days = [str(run.today + timedelta(days=n)) for n in range(3)]
    results = [result.text for result in run.results()]
    return Evidence(citable_sources(run), results, [*days, *user_words], ranker)
