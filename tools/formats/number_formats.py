"""What an Excel number format adds to a number's meaning: a unit, a scale, or leading zeros."""

import re
from collections.abc import Callable
from functools import lru_cache
from itertools import groupby

from language.typography import struck
from tools.formats.cells import Cell, Quantity, shown

_TOKEN = re.compile(r'"[^"]*"|\[[^\]]*\]|[\\_*].|General|G/通用格式|[eE][-+]|.', re.I | re.DOTALL)
_DIGITS = ("0", "#", "?", "general", "g/通用格式")


def styled(cell: Cell, pattern: str, is_struck: bool) -> Cell:
    if isinstance(cell, int | float) and type(cell) is not bool and (show := formatter(pattern)):
        cell = show(cell)
    return struck(shown(cell)) if is_struck else cell


def quantity(value: float, prefix: str, suffix: str, scale: float = 1) -> Quantity:
    """`scale` is what the value is multiplied by for show: 100 for a percentage."""
    gap = " " * (suffix.isascii() and suffix[:1].isalpha())
    lead = prefix + " " * (prefix.isascii() and prefix[-1:].isalpha())
    text = f"{'-' * (value < 0)}{lead}{abs(value) * scale:.15g}{gap}{suffix}"
    if suffix == "%" and scale == 1:  # a literal sign, on a number out of 100
        return Quantity(value / 100, suffix, text)
    return Quantity(value, prefix + suffix if scale >= 1 else prefix, text)


@lru_cache(1000)
def formatter(pattern: str) -> Callable[[float], Cell] | None:
    """Return what shows a number in this format, or None if the bare number says it all."""
    tokens = _TOKEN.findall(pattern)
    sections = [list(own) for is_end, own in groupby(tokens, ";".__eq__) if not is_end] or [[]]
    # With conditions, the first sections shorten large numbers, and the last is the plain one.
    tokens = sections[-1 if any(token[:2] in ("[<", "[>", "[=") for token in tokens) else 0]
    digits = [at for at, token in enumerate(tokens) if token.lower() in _DIGITS]
    if not digits or any(token in tuple("ymdhsYMDHS@") for token in tokens):
        return None
    if len(digits) > 2 and set(tokens[digits[0] :]) == {"0"}:  # a postcode or an id
        code = _literal(tokens[: digits[0]])
        return lambda number: f"{code}{number:0{len(digits)}.0f}"
    inner, after = tokens[digits[0] : digits[-1]], tokens[digits[-1] + 1 :]
    prefix, suffix = (_literal(side).strip("()+- ") for side in (tokens[: digits[0]], after))
    commas = len(rest := "".join(after)) - len(rest.lstrip(","))
    scale = (100.0 if "%" in tokens else 1.0) / 1000**commas
    # A literal point moves the digits after it into decimals, as in 0!.0,"万".
    if points := [at for at, token in enumerate(inner) if token in ("\\.", '"."', "!")]:
        scale /= 10 ** sum(at > digits[0] + points[0] for at in digits)
    return (lambda number: quantity(number, prefix, suffix, scale)) if prefix or suffix else None


def _literal(tokens: list[str]) -> str:
    """[$€-407] is a currency, and [$-409] only a locale."""
    words = (t[2:-1].partition("-")[0] if t.startswith("[$") else t for t in tokens)
    return "".join(w.removeprefix("\\").strip('"') for w in words if w and w[0] not in "[_*,.!")
