"""A source as a reader is shown it."""

from dataclasses import dataclass
from urllib.parse import urlsplit

from agent.evidence.age import age_warning
from agent.records import wording
from agent.records.run import Run, Source
from language.markdown.links import is_web_address
from language.phrase import Language


@dataclass(frozen=True)
class SourceCard:
    id: int
    url: str
    title: str
    details: list[str]  # the site and the date
    warnings: list[str]
    passages: list[str]  # those that the answer rests on, or else the best one
    cited: bool


def source_cards(run: Run, language: Language) -> list[SourceCard]:
    cited = {source.id for source in run.cited}
    return [_card(run, source, source.id in cited, language) for source in run.own_sources]


def _card(run: Run, source: Source, cited: bool, language: Language) -> SourceCard:
    claims = run.result.claims if run.result else []
    used = [
        c.passage
        for c in claims
        if c.passage_source == source.id and (c.quote or c.verdict == "supported")
    ]
    used += [basis.quote for c in claims for basis in c.basis if basis.source == source.id]
    used += [f.quote for f in run.item_findings if f.source == source.id]
    found = (i for r in run.results() for source_id, i in r.passages if source_id == source.id)
    age = age_warning(run, source)  # which has the date in it
    warnings = [age, wording.SNIPPET if source.kind == "snippet" else None]
    return SourceCard(
        id=source.id,
        url=source.url,
        title=source.title or _site(source.url) or source.url,
        details=[
            str(detail) for detail in (_site(source.url), not age and source.published) if detail
        ],
        warnings=[warning.say(language) for warning in warnings if warning],
        passages=[p.strip() for p in dict.fromkeys(used or [source.passages[next(found, 0)]]) if p],
        cited=cited,
    )


def _site(url: str) -> str:
    return (urlsplit(url).hostname or "").removeprefix("www.") if is_web_address(url) else ""
