"""The parts of a Markdown text: its blocks, sentences, links and citation marks."""
