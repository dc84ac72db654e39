"""Marks text from pages and files as data in a prompt."""

import re

_QUOTE_TAG = re.compile(r"<(?=\s*/?\s*quoted)", re.IGNORECASE)


def as_data(text: str) -> str:
    """Return the text inside the tags that mark data, and unable to close them."""
    return f"<quoted>{_QUOTE_TAG.sub('‹', text)}</quoted>"
