"""Tells when two pages carry the same text."""

from heapq import nsmallest
from typing import Protocol
from zlib import crc32

from tools.contract import WebPage
from tools.web.addresses import site_of

_SHINGLE = 20  # bytes
_SAMPLE = 24
_SHORTEST = 150  # bytes; short texts are alike by chance
_OPENING = 500  # bytes; further down, two shops on one platform say the same of any product
_SHARED = 0.6


class _Page(Protocol):
    @property
    def url(self) -> str: ...

    @property
    def web(self) -> WebPage | None: ...


def fingerprint(text: str) -> tuple[int, ...]:
    """Return a MinHash sketch: the lowest hashes of the opening's overlapping pieces."""
    letters = "".join(filter(str.isalnum, text[: 4 * _OPENING].casefold())).encode()[:_OPENING]
    if len(letters) < _SHORTEST:
        return ()
    hashes = {crc32(letters[at : at + _SHINGLE]) for at in range(len(letters) - _SHINGLE)}
    return tuple(nsmallest(_SAMPLE, hashes))


def is_copy(page: _Page, other: _Page) -> bool:
    """Two pages of one site that are much alike are about two things, so neither is a copy."""
    if not (page.web and other.web):
        return False
    shared = {*page.web.fingerprint} & {*other.web.fingerprint}
    return len(shared) >= _SHARED * _SAMPLE and site_of(page.url) != site_of(other.url)
