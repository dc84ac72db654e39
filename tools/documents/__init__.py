"""Markdown, which is what models write, as a Word file, a PDF or a web page."""
