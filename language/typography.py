"""Plain text for what type shows by position or by a line: 10^6, m², and struck-out words."""

import re
from collections.abc import Iterable, Iterator

_STRIKES = "[struck out: "
_STRUCK = re.compile(r"\[struck out: [^\]]*\]")
_BRACKETS = str.maketrans("[]", "()")
_NEEDS_NO_SIGN = re.compile(r"st|nd|rd|th|er|re|e|TM|[®™°*†‡]+|\[.*\]")
_LENGTH = re.compile(r"(?<![A-Za-z])(?:[kcdm]?m|ft|in|mi)$")
_WHOLE_PRICE = re.compile(r"[$€£¥￥] ?\d[\d,]*\.?$")


def raised(before: str, text: str) -> str:
    """Return a superscript as it is to follow `before`, without ever joining a number."""
    words, before = text.strip().replace("−", "-"), before[-20:]
    if not words or _NEEDS_NO_SIGN.fullmatch(words):
        return text
    if words in ("2", "3") and _LENGTH.search(before):
        sign = "²" if words == "2" else "³"
    elif re.fullmatch(r"\.?\d\d", words) and _WHOLE_PRICE.search(before):
        sign = "." * (not before.endswith(".")) + words.lstrip(".")
    elif words in ("$", "€", "£", "¥", "￥", "%"):
        sign = words
    else:
        sign = f"^{words}" if re.fullmatch(r"[-+]?\w+", words) else f"^({words})"
    return sign + text[len(text.rstrip()) :]


def lowered(before: str, text: str) -> str:
    """H2O needs no sign, but 101 in base 2 is not 1012."""
    return f"_{text}" if before[-1:].isdigit() and text[:1].isdigit() else text


def struck(text: str) -> str:
    if not (words := " ".join(text.split())):
        return text
    start, end = " " * text[0].isspace(), " " * text[-1].isspace()
    return f"{start}{_STRIKES}{words.translate(_BRACKETS)}]{end}"


def struck_in_each(parts: Iterable[str]) -> Iterator[str]:
    """Yield the parts that a text was cut into, each marking its own share of what is struck."""
    is_open = False
    for part in parts:
        if is_open and part.strip():
            part = _STRIKES + part.lstrip().removeprefix("out:").lstrip()
        opening = part.rfind(_STRIKES[:7])
        if part.strip() and (is_open := opening > part.rfind("]")):
            end = len(part.rstrip())
            before, words = part[:opening], part[opening + len(_STRIKES) : end]
            part = before + struck(words) + part[end:]
        yield part


def standing_text(text: str) -> str:
    """Return the text with spaces in place of what is struck out, so that offsets still hold."""
    return _STRUCK.sub(lambda found: " " * len(found[0]), text)
