"""A run as a Word document."""

from agent.export.markdown import run_markdown
from agent.records.run import Run
from language.phrase import Language
from tools.tables.charts import CHART, chart_png


def run_document(run: Run, language: Language) -> bytes:
    from tools.documents.word import word_file  # python-docx is slow to import

    charts = {chart.title: chart_png(chart) for chart in CHART.read(run.attachments)}
    return word_file(run_markdown(run, language), charts)
