"""A paragraph's runs of text, each with the one look that changes its meaning, as plain text."""

from collections.abc import Iterable
from itertools import groupby
from typing import Literal, NamedTuple

from language.passages import cut
from language.typography import lowered, raised, struck

Look = Literal["plain", "raised", "lowered", "struck"]

_STRUCK_CHARACTERS = 300  # under one mark, so that any passage can hold the whole of it


class TextRun(NamedTuple):
    text: str
    look: Look = "plain"


def joined(runs: Iterable[TextRun]) -> str:
    """Editors split a word into runs at will, so neighbours that look alike are one."""
    whole = ""
    for look, alike in groupby((run for run in runs if run.text), key=lambda run: run.look):
        whole += marked(whole, "".join(run.text for run in alike), look)
    return whole


def marked(before: str, text: str, look: Look) -> str:
    if look == "struck":
        return "".join(map(struck, cut(text, _STRUCK_CHARACTERS)))
    if look == "raised":
        return raised(before, text)
    return lowered(before, text) if look == "lowered" else text
