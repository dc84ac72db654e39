"""A run as a Word document."""

from agent.export.document import chart_pictures
from agent.export.markdown import run_markdown
from agent.records.run import Run
from language.phrase import Language
from tools.documents.rendering import render


def run_document(run: Run, language: Language) -> bytes:
    return render(run_markdown(run, language), "docx", chart_pictures(run, "docx"))
