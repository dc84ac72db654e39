"""Makes a model's answer fit to show: its citations, its links and its own list of sources."""

import re
from collections.abc import Sequence

from agent.evidence.source_text import Citable
from language.markdown.layout import HIDDEN
from language.markdown.links import drop_definitions, tidy_links
from language.markdown.marks import drop_source_list, tidy_marks


def tidy(answer: str, sources: Sequence[Citable]) -> str:
    """Links go last, since taking anything else out could join two pieces into an address."""
    text = re.sub(r"</?quoted>\n?", "", answer)  # a small model copies the tags with the words
    text = drop_source_list(plain_lines(text), [source.title for source in sources])
    text = tidy_marks(drop_definitions(text), {source.id for source in sources})
    return tidy_links(text, [source.url for source in sources]).rstrip()


def plain_lines(text: str) -> str:
    return text.replace("\r\n", "\n").replace("\r", "\n").replace(HIDDEN, "")
