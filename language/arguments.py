"""A tool call's arguments as a person is shown them before agreeing: whole, and not as JSON."""

import unicodedata


def in_words(value: object, between: str = " · ") -> str:
    """Return every name and value, as in "city: Oslo · days: (Monday, Tuesday)"."""

    def nested(inner: object) -> str:
        return f"({in_words(inner)})" if isinstance(inner, dict | list) else in_words(inner)

    if isinstance(value, dict):
        return between.join(f"{in_words(name)}: {nested(inner)}" for name, inner in value.items())
    return ", ".join(map(nested, value)) if isinstance(value, list) else visible(str(value))


def visible(text: str) -> str:
    """Spell out the characters that show as nothing, since they can carry a whole message."""
    return "".join(
        c if c.isprintable() and "SELECTOR" not in unicodedata.name(c, "") else ascii(c)[1:-1]
        for c in text
    )
