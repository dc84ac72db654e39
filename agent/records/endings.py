"""The tags with which a writer ends an answer. They are for code, and never shown."""

from typing import NamedTuple

_MISSING, _END_OF_MISSING, _CHAT = "<missing>", "</missing>", "<chat/>"


class Ending(NamedTuple):
    text: str  # the answer without its tag
    missing: str | None = None  # what was asked for and is not in it; None if that is not said
    is_chat: bool = False


def read_ending(written: str) -> Ending:
    if (text := written.rstrip()).endswith(_CHAT):
        return Ending(text.removesuffix(_CHAT).rstrip(), is_chat=True)
    answer, opened, tail = text.rpartition(_MISSING)
    if not (opened and tail.endswith(_END_OF_MISSING)):
        return Ending(written)
    said = " ".join(tail.removesuffix(_END_OF_MISSING).split())
    return Ending(answer.rstrip(), said if any(map(str.isalnum, said)) else "")


def without_tag(draft: str) -> str:
    """Return an answer that is still being written, without as much of a tag as has come."""
    before, bracket, tail = draft.rpartition("<")
    is_begun = bracket and any(tag.startswith(bracket + tail) for tag in (_MISSING, _CHAT))
    return (before if is_begun else draft).partition(_MISSING)[0]
