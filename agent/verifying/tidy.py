"""Makes a model's answer safe to show, with all of its words, and names what only looks cited."""

from collections.abc import Sequence

from agent.evidence.source_text import Citable
from language.markdown.layout import HIDDEN
from language.markdown.links import tidy_links
from language.markdown.marks import labelled_line, lookalikes
from language.phrase import Phrase
from language.tokens import clip

MOST_NAMED = 8

NO_SOURCE = Phrase(
    en="Not among the sources that were read: {what}", zh="以下内容不是读过的来源：{what}"
)


def tidy(answer: str, sources: Sequence[Citable]) -> str:
    """Links go last, since taking anything else out could join two pieces into an address."""
    text = plain_lines(answer)
    for tag in ("<quoted>", "</quoted>"):  # a small model copies our tags with the words
        text = text.replace(f"{tag}\n", tag).replace(tag, "")
    return tidy_links(text, {source.id: source.url for source in sources}).rstrip()


def plain_lines(text: str) -> str:
    return text.replace("\r\n", "\n").replace("\r", "\n").replace(HIDDEN, "")


def false_source_notes(text: str, sources: Sequence[Citable], given: str) -> list[Phrase]:
    """Name each [n] that is no source's, and each entry of a list that gives n to another work.

    "Paragraph [42]" and an invented citation look alike, so both stay in the text.
    """
    by_id = {source.id: source for source in sources}
    named = []
    for mark in lookalikes(text, given):
        source, entry = by_id.get(int(mark[1])), labelled_line(mark)
        if not source:
            named.append(mark[0])
        elif entry and not is_entry_for(source, entry):
            named.append(f"{mark[0]} {clip(entry.replace('`', ''), 20)}")
    named = list(dict.fromkeys(named))
    what = "; ".join(named[:MOST_NAMED]) + " …" * (len(named) > MOST_NAMED)
    return [NO_SOURCE.fill(what=what)] if named else []


def is_entry_for(source: Citable, entry: str) -> bool:
    return any(name and name.casefold() in entry.casefold() for name in (source.title, source.url))
