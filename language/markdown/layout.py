"""Where an answer's Markdown has prose and where it has code, as offsets into the text."""

import re
from collections.abc import Callable, Iterator
from itertools import accumulate, pairwise
from typing import Literal, NamedTuple

from markdown_it import MarkdownIt

BlockKind = Literal["paragraph", "heading", "row", "code"]

HIDDEN = "\ue000"  # stands in for each character that must not be read as prose

# Without the inline rule, parsing stops at blocks, which is all that has line numbers.
_PARSER = MarkdownIt("commonmark", {"html": False}).enable("table").disable(["inline", "reference"])

_KINDS: dict[str, BlockKind] = {
    "paragraph_open": "paragraph",
    "heading_open": "heading",
    "tr_open": "row",
    "fence": "code",
    "code_block": "code",
}
_CODE_SPAN = re.compile(r"\\.|(?<![^\\]`)(?P<ticks>`++).+?(?<!`)(?P=ticks)(?!`)|`+", re.DOTALL)
_MATH = re.compile(  # "$5 and $10" is two prices
    r"\$\$.{1,2000}?\$\$|\\\(.{1,300}?\\\)|\$(?:[^\s\d$]|\d+ ?[\\^=])[^$\n]{0,300}(?<!\s)\$(?!\d)",
    re.DOTALL,
)
_CELL = re.compile(r"(?:\\\||[^|])+")


class Block(NamedTuple):
    kind: BlockKind
    start: int
    end: int


def blocks(text: str) -> Iterator[Block]:
    """Whole lines, list and quote markers included. A table's first row is a heading."""
    offsets = [0, *accumulate(len(line) + 1 for line in text.split("\n"))]
    for before, token in pairwise([None, *_PARSER.parse(text)]):
        if token and token.map and token.type in _KINDS:
            kind = "heading" if before and before.type == "thead_open" else _KINDS[token.type]
            yield Block(kind, offsets[token.map[0]], offsets[token.map[1]] - 1)


def without_code(text: str) -> str:
    """The text at its own length, with code blocks and code spans hidden."""
    shown = list(text)
    for kind, start, end in blocks(text):
        for first, last in (
            [(start, end)] if kind == "code" else _code_spans(text, kind, start, end)
        ):
            shown[first:last] = HIDDEN * (last - first)
    return "".join(shown)


def without_math(text: str) -> str:
    """Return the text at its own length, with LaTeX formulas hidden."""
    return _MATH.sub(lambda formula: HIDDEN * len(formula[0]), text)


def replace_in_prose(
    pattern: re.Pattern[str], replacement: Callable[[re.Match[str]], str], text: str
) -> str:
    """Like `pattern.sub`, but code stays as it is."""
    pieces, done = [], 0
    for match in pattern.finditer(without_code(text)):
        if HIDDEN not in match[0]:
            pieces += [text[done : match.start()], replacement(match)]
            done = match.end()
    return "".join([*pieces, text[done:]])


def _code_spans(text: str, kind: BlockKind, start: int, end: int) -> Iterator[tuple[int, int]]:
    is_row = kind != "paragraph" and "|" in text[start:end]  # a span cannot cross cells
    cells = [cell.span() for cell in _CELL.finditer(text, start, end)] if is_row else [(start, end)]
    for cell in cells:
        yield from (span.span() for span in _CODE_SPAN.finditer(text, *cell) if span["ticks"])
