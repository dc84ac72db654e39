"""The headings that a text's lines stand under, which can change what a sentence means."""

from bisect import bisect_right
from collections.abc import Iterable, Iterator, Sequence
from itertools import zip_longest
from typing import NamedTuple

PLAIN = 7  # the level of a heading that has no "#", as in a text file or most PDFs
LONGEST_PLAIN = 60  # characters
LONGEST = 200


class Line(NamedTuple):
    start: int
    text: str
    level: int  # 0 unless it is a heading
    above: tuple[str, ...]  # the headings that it is under, outermost first


def outline(text: str) -> Iterator[Line]:
    """Yield each line of a text. A bare "#" ends all sections."""
    chain: dict[int, str] = {}
    start, follows_label = 0, False
    for line in text.split("\n"):
        words = line.strip()
        level = heading_level(words)
        is_label = not level and _is_label(words)
        # Short lines in a row are a list, which only the first of them heads.
        if is_label and (not follows_label or words.endswith((":", "："))):
            level = PLAIN
        if level:
            chain = {outer: heading for outer, heading in chain.items() if outer < level}
        yield Line(start, line, level, tuple(chain.values()))
        if level and words.strip("#"):
            chain[level] = words[:LONGEST]
        follows_label = is_label if words else follows_label
        start += len(line) + 1


def headings_above(text: str, offsets: Iterable[int]) -> list[tuple[str, ...]]:
    """Return the headings above the first words at or after each offset."""
    lines = [line for line in outline(text) if line.text.strip()]
    ends = [line.start + len(line.text.rstrip()) for line in lines]
    chains = [*(line.above for line in lines), ()]
    return [chains[bisect_right(ends, offset)] for offset in offsets]


def with_headings(
    passages: Iterable[str], headings: Sequence[Sequence[str] | None]
) -> Iterator[str]:
    """Yield each passage, led by its headings where the passages before it do not give them.

    `headings` has those above each passage, where they are known.
    """
    chain: tuple[str, ...] = ()
    for passage, own in zip_longest(passages, headings):
        if own is not None and _first_under(chain, passage) != tuple(own):
            lead = "".join(f"{heading}\n" for heading in own)
            if _first_under(_after(chain, lead), passage) != tuple(own):
                lead = f"#\n{lead}"
            passage = f"\n{lead}{passage}"
        chain = _after(chain, passage)
        yield passage


def _after(chain: Sequence[str], text: str) -> tuple[str, ...]:
    return _continued(chain, f"{text}\n")[-1].above


def _first_under(chain: Sequence[str], text: str) -> tuple[str, ...]:
    return next((line.above for line in _continued(chain, text) if line.text.strip()), tuple(chain))


def _continued(chain: Sequence[str], text: str) -> list[Line]:
    """Return the outline of a text that follows a sentence under these headings."""
    return list(outline("\n".join([*chain, ".", text])))[len(chain) + 1 :]


def heading_level(line: str) -> int:
    """Return the level of a Markdown heading, or 0 for any other line."""
    opening = line.partition(" ")[0]
    return len(opening) if len(opening) < PLAIN and not opening.strip("#") else 0


def _is_label(line: str) -> bool:
    """Whether a line is short, and is no sentence, list item, row or named value."""
    words = line.strip("*_").rstrip(":：")
    return (
        0 < len(words) <= LONGEST_PLAIN
        and (words[0].isalnum() or words[0] in "【§")
        and not words[0].islower()
        and (words[-1].isalnum() or words[-1] in ")）】")
        and not any(sign in words for sign in "|:：。")
    )
