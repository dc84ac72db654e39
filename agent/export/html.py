"""A run as HTML: the pieces that the page shows, and the one-file export built from them."""

from pathlib import Path

from jinja2 import Environment, FileSystemLoader, StrictUndefined
from markupsafe import Markup

from agent.export.markdown import tally_of
from agent.export.markup import as_typed, at_quote, link, to_html
from agent.export.revisions import RevisionCard, revision_cards
from agent.export.sources import SourceCard, source_cards
from agent.records import wording
from agent.records.changes import changes_of, nothing_changed
from agent.records.run import Run
from agent.records.tables import Table, tables_of
from language.markdown.marks import without_marks
from language.phrase import Language
from tools.contract import Attachment
from tools.documents.web_page import svg_image
from tools.tables.charts import CHART, chart_svg

_FOLDER = Path(__file__).parent / "templates"
_TEMPLATES = Environment(
    loader=FileSystemLoader(_FOLDER), autoescape=True, undefined=StrictUndefined, auto_reload=False
)
STYLE = (_FOLDER / "run.css").read_text(encoding="utf-8")


def answer_html(run: Run, language: Language, checking: bool = False) -> Markup:
    if not (result := run.result):
        return Markup()
    badges = [
        (claim.end, _piece("claim", language, claim=claim, badge=badge, sources=run.sources))
        for claim in result.claims
        if (badge := wording.badge_of(claim))
    ]

    def address_at(offset: int, source: int) -> str | None:
        around = (c for c in result.claims if c.start <= offset < c.end)
        quote = next((c.quote for c in around if c.passage_source == source), "")
        return at_quote(run.sources[source].url, quote)

    if result.verbatim:
        text = as_typed(result.text, badges)
    else:
        text = to_html(
            result.text, source_urls(run), badges, address_at=address_at, marks=run.marks
        )
    remarks = "" if tables_of(run) else remarks_html(run, language, checking)
    return _piece(
        "answer",
        language,
        text=text,
        remarks=remarks,
        result=result,
        sources=run.sources,
        tally=tally_of(result),
        without_marks=without_marks,
        is_outdated=run.is_outdated,
    )


def remarks_html(run: Run, language: Language, checking: bool = False) -> Markup:
    """Conflicts, gaps and notes. They end the answer or, where it has tables, follow those."""
    if not run.result:
        return Markup()
    return _piece("remarks", language, result=run.result, checking=checking, sources=run.sources)


def table_html(run: Run, table: Table, language: Language) -> Markup:
    return _piece("table", language, table=table, sources=run.sources)


def changes_html(run: Run, language: Language) -> Markup:
    if not (run.start.refreshes and run.result):
        return Markup()
    values = {"changes": changes_of(run), "nothing": nothing_changed(run), "sources": run.sources}
    return _piece("changes", language, **values)


def sources_html(cards: list[SourceCard], language: Language) -> Markup:
    return _piece("sources", language, cards=cards)


def revision_html(card: RevisionCard, language: Language) -> Markup:
    return _piece("revision", language, card=card)


def run_page(run: Run, language: Language) -> str:
    """Self-contained: no script, and nothing fetched."""
    return _piece(
        "page",
        language,
        run=run,
        style=Markup(STYLE),
        answer=answer_html(run, language),
        changes=changes_html(run, language),
        tables=[table_html(run, table, language) for table in tables_of(run)],
        remarks=remarks_html(run, language),
        attachments=[_attachment_html(run, one, language) for one in run.attachments],
        cards=source_cards(run, language),
        revisions=revision_cards(run, language),
    )


def source_urls(run: Run) -> dict[int, str]:
    return {source.id: source.url for source in run.sources.values()}


def _attachment_html(run: Run, attachment: Attachment, language: Language) -> Markup:
    text = attachment.markdown.say(language) if attachment.markdown else ""
    figures = to_html(text, source_urls(run), any_address=True)
    drawings = (svg_image(chart_svg(c).encode(), c.title) for c in CHART.read([attachment]))
    return Markup().join([*drawings, figures])


def _piece(name: str, language: Language, **values: object) -> Markup:
    template = _TEMPLATES.get_template(f"{name}.html")
    helpers = {"wording": wording, "link": link, "at_quote": at_quote, "to_html": to_html}
    return Markup(template.render(language=language, **helpers, **values))
