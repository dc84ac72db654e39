"""An answer as a document to hand on: its text, tables and sources, and nothing of the run."""

import re

from agent.export.tables import table_markdown
from agent.records.length import count_words
from agent.records.run import Run
from agent.records.tables import tables_of
from agent.records.wording import answer_with_gaps
from language.markdown.marks import marks_in
from tools.documents.manuscript import Format, Manuscript, references_in
from tools.documents.rendering import render
from tools.tables.charts import CHART, chart_png, chart_svg

_LEAST_WORDS = 50  # of a text worth saving, where no planner has said what was asked for


def is_document(run: Run) -> bool:
    """Whether the answer is a text of its own, and no mere word about a file that was written."""
    if not run.result or run.result.verbatim or run.files:
        return False
    if not run.brief:
        return count_words(run.result.text) >= _LEAST_WORDS
    is_report = run.start.depth == "deep" or bool(run.sections)
    return is_report or run.brief.kind == "document" or run.brief.words > 0


def file_stem(run: Run) -> str:
    """Return a name for the answer's file: its title, or else the question."""
    first = run.result.text.partition("\n")[0] if run.result else ""
    return stem_from(first if first.startswith("# ") else run.goal)


def stem_from(words: str, otherwise: str = "plainplan", longest: int = 40) -> str:
    """Return the words as the name of a file to download, without its ending."""
    return re.sub(r"\W+", "-", words).strip("-")[:longest].rstrip("-") or otherwise


def answer_document(run: Run, format_: Format) -> bytes:
    """What is missing from the answer is named in it, so that nobody takes a part for the whole."""
    assert run.result
    language = run.language
    parts = [run.result.text, *(table_markdown(table, language) for table in tables_of(run))]
    parts += [one.markdown.say(language) for one in run.attachments if one.markdown]
    text = answer_with_gaps(
        run.result.model_copy(update={"notes": []}), language, "\n\n".join(parts)
    )
    sources = {id_: source.document for id_, source in run.sources.items()}
    manuscript = Manuscript(text=text, references=references_in(text, sources))
    quoted = {mark.start() for mark in marks_in(run.result.text, sources)}
    quoted -= {mark.start() for mark in run.marks}
    return render(manuscript.for_readers(quoted), format_, chart_pictures(run, format_))


def chart_pictures(run: Run, format_: Format) -> dict[str, bytes]:
    """Return each chart by its title, drawn as this format takes it."""
    return {
        chart.title: chart_png(chart) if format_ == "docx" else chart_svg(chart).encode()
        for chart in CHART.read(run.attachments)
        if format_ != "md"
    }
