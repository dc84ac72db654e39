"""What a text is checked against: what a run has read and been told."""

from collections import defaultdict
from collections.abc import Sequence
from datetime import date, timedelta

from agent.evidence.source_text import Citable, SourceText
from agent.records.run import Run, Source
from agent.records.values import original_of
from agent.verifying.excerpts import Excerpts
from language.figures import Figure, FigureIndex, figures_in
from language.ranking import Bm25, Ranker
from language.typography import standing_text

TOOL_RESULTS, USER = 0, -1  # each stands for a source's id


class Evidence:
    """`given` is the user's words, which like today's date need no source, in `language`."""

    def __init__(
        self,
        sources: Sequence[Citable],
        tool_results: Sequence[str] = (),
        given: Sequence[str] = (),
        ranker: Ranker = Bm25,
        today: date | None = None,
        language: str | None = None,
    ) -> None:
        self.today, self._language = today, language
        self.sources = {s.id: SourceText(s) for s in sources if "".join(s.passages).strip()}
        lines = [f"{result}\n" for result in tool_results if result.strip()]
        self.tools = SourceText(Citable(TOOL_RESULTS, "", "Tool results", lines, language="en"))
        self.given = "\n".join(filter(None, given))
        days = [str(today + timedelta(days=n)) for n in range(3)] if today else []
        self.given_figures = FigureIndex("\n".join([*days, self.given]), language)
        self.wording = "\n".join([self.given, *(text.text for text in self.sources.values())])
        self._texts = self.sources | ({TOOL_RESULTS: self.tools} if lines else {})
        self.excerpts = Excerpts(self._texts, ranker)

    def figures_in(self, id_: int, words: str) -> list[Figure]:
        """Read some words by the language of the source that they are from, or of the user."""
        language = self._language if id_ == USER else self._texts[id_].language
        return figures_in(standing_text(words), language)


def citable_sources(run: Run) -> list[Citable]:
    best = defaultdict(list)
    handed_down = run.recalled.passages if run.recalled else []
    for source_id, index in (*(ref for r in run.results() for ref in r.passages), *handed_down):
        best[source_id].append(index)
    sheets = [s for r in run.results() for s in r.spans if s.extent.unit == "rows"]
    begun = {id_ for s in sheets if s.extent.aim == "whole" for id_, _ in s.passages}
    ended = {id_ for s in sheets if s.extent.last >= s.extent.total for id_, _ in s.passages}
    return [
        Citable(
            s.id,
            s.url,
            s.title,
            s.passages,
            best[s.id],
            s.headings,
            s.published,
            "en" if "#query=" in s.url else "",  # code writes a query's result, in English numbers
            s.ocr,
            _remark(run, s),
            is_unfinished=s.id in begun - ended,
        )
        for s in run.sources.values()
    ]


def _remark(run: Run, source: Source) -> str:
    site, original = source.web.site if source.web else "", original_of(run, source)
    copy = f"the same text as [{original.id}]" * (original is not source)
    return ", ".join(filter(None, [site * (site not in source.url + source.title), copy]))


def evidence_of(run: Run, user_words: Sequence[str], ranker: Ranker) -> Evidence:
    results = [result.text for result in run.results()]
    language = run.brief.language if run.brief else None
    return Evidence(citable_sources(run), results, user_words, ranker, run.today, language)
