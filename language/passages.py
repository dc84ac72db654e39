"""Cutting a text into passages at its most natural breaks, without losing a character."""

import re

from language.markdown.headings import heading_level

# Best first. A passage ends where the match ends.
_BREAKS = [
    re.compile(pattern)
    for pattern in (
        r"\n(?=#{1,6} )",
        r"\n(?:[ \t\r]*\n)+",
        r"\n",
        r"[。！？][”’」』）]*|(?<!\b[A-Z])(?<!\b[DMS][rt])[.!?][\"”’)]* +(?![a-z ])",
        r"[；，、]|[;,] ",
        r"\s+",
    )
]


def cut(text: str, size: int = 500) -> list[str]:
    """Passages of at most `size` characters, which join up to exactly `text`."""
    if size < 1:
        raise ValueError("size must be at least 1")
    passages = []
    start = 0
    while len(text) - start > size:
        length = _best_break(text[start : start + size + 8], size)
        passages.append(text[start : start + length])
        start += length
    return [*passages, text[start:]] if text else []


def _best_break(window: str, size: int) -> int:
    """The last break of the best kind. The window runs past `size` to show what follows one."""
    for pattern in _BREAKS:
        ends = [match.end() for match in pattern.finditer(window, size // 4)]
        for end in reversed(ends):
            if end <= size and not (_ends_in_heading(text := window[:end]) or _is_open(text)):
                return end
    return size


def _is_open(passage: str) -> bool:
    """Struck-out words that were cut off from their mark would read as if they stood."""
    return passage.rfind("[struck ") > passage.rfind("]")


def _ends_in_heading(passage: str) -> bool:
    return bool(heading_level(passage.rstrip().rpartition("\n")[2]))
