"""Tells when two pages carry the same text."""

from collections.abc import Sequence
from heapq import nsmallest
from zlib import crc32

_SHINGLE = 20  # bytes
_SAMPLE = 24
_SHORTEST, _LONGEST = 150, 20_000  # bytes; short texts are alike by chance
_SHARED = 0.6


def fingerprint(text: str) -> tuple[int, ...]:
    """Return a MinHash sketch: the lowest hashes of the text's overlapping pieces."""
    letters = "".join(filter(str.isalnum, text[:_LONGEST].casefold())).encode()
    if len(letters) < _SHORTEST:
        return ()
    hashes = {crc32(letters[at : at + _SHINGLE]) for at in range(len(letters) - _SHINGLE)}
    return tuple(nsmallest(_SAMPLE, hashes))


def are_copies(one: Sequence[int], other: Sequence[int]) -> bool:
    return len({*one} & {*other}) >= _SHARED * _SAMPLE
