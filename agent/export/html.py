"""A run as HTML: the pieces that the page shows, and the one-file export built from them."""

from pathlib import Path

from jinja2 import Environment, FileSystemLoader, StrictUndefined
from markupsafe import Markup

from agent.export.markup import link, to_html
from agent.export.revisions import RevisionCard, revision_cards
from agent.export.sources import SourceCard, source_cards
from agent.records import wording
from agent.records.run import Run
from language.phrase import Language

_FOLDER = Path(__file__).parent / "templates"
_TEMPLATES = Environment(
    loader=FileSystemLoader(_FOLDER), autoescape=True, undefined=StrictUndefined, auto_reload=False
)
STYLE = (_FOLDER / "run.css").read_text(encoding="utf-8")


def answer_html(run: Run, language: Language) -> Markup:
    if not (result := run.result):
        return Markup()
    badges = [
        (claim.end, _piece("claim", language, claim=claim, sources=run.sources))
        for claim in result.claims
        if claim.verdict != "unchecked"
    ]
    text = to_html(result.text, source_urls(run), badges)
    return _piece("answer", language, text=text, result=result)


def sources_html(cards: list[SourceCard], language: Language) -> Markup:
    return _piece("sources", language, cards=cards)


def revision_html(card: RevisionCard, language: Language) -> Markup:
    return _piece("revision", language, card=card)


def run_page(run: Run, language: Language) -> str:
    """Self-contained: no script, and nothing fetched."""
    attached = (a.markdown.say(language) for a in run.attachments if a.markdown)
    return _piece(
        "page",
        language,
        run=run,
        style=Markup(STYLE),
        answer=answer_html(run, language),
        attachments=[to_html(text, source_urls(run), any_address=True) for text in attached],
        cards=source_cards(run, language),
        revisions=revision_cards(run, language),
    )


def source_urls(run: Run) -> dict[int, str]:
    return {source.id: source.url for source in run.sources.values()}


def _piece(name: str, language: Language, **values: object) -> Markup:
    template = _TEMPLATES.get_template(f"{name}.html")
    return Markup(template.render(language=language, wording=wording, link=link, **values))
