"""Choices of layout that the formats share."""

import unicodedata
from collections import Counter
from collections.abc import Sequence

_NARROWEST, _WIDEST = 6, 45  # in letters


def language_of(text: str) -> str:
    """Return the language whose fonts, line breaks and direction suit the text's script."""
    scripts = Counter(unicodedata.name(c, "").partition(" ")[0] for c in text[:5000] if c.isalpha())
    if scripts["HIRAGANA"] > scripts["CJK"] / 10:
        return "ja"
    scripts["CJK"] *= 3  # a character says as much as several letters
    most = max(scripts, key=scripts.__getitem__)
    return {"CJK": "zh", "HANGUL": "ko", "ARABIC": "ar", "HEBREW": "he"}.get(most, "en")


def column_shares(rows: Sequence[Sequence[str]]) -> list[float]:
    """Return each column's share of the width: more for long cells, and room for each word."""
    widths = []
    for cells in zip(*rows, strict=True):
        longest = max(map(_width, cells))
        word = max((len(w) for cell in cells for w in cell.split() if w.isascii()), default=0)
        widths.append(min(_WIDEST, max(_NARROWEST, word, 3 * longest**0.5)) + 2)
    return [width / sum(widths) for width in widths]


def _width(text: str) -> int:
    return sum(1 + (unicodedata.east_asian_width(c) in "WF") for c in text)
