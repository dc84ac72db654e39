"""Other people's words on the page. Streamlit's Markdown is live, so nothing reaches it raw."""

import re

from language.phrase import Phrase
from ui.strings import language

_PUNCTUATION = re.compile(r"[!-/:-@\[-`{-~]")
# Links, emoji codes, directives and arrows are found after escapes are read, so they are split.
_STILL_LIVE = re.compile(r":(?=//|[\w/+-]+[:\[])|www(?=\.)|@|-(?=[->])|<(?=[-=])|[>~](?==)", re.I)
_JOINER = "\u2060"


def plain(text: str) -> str:
    """For a label or a message: shows exactly as written, on one line."""
    split = _STILL_LIVE.sub(rf"\g<0>{_JOINER}", " ".join(text.split()))
    return _PUNCTUATION.sub(r"\\\g<0>", split)


def said(phrase: Phrase) -> str:
    return plain(phrase.say(language()))
