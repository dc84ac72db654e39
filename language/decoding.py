"""Bytes to text. A declared encoding is often wrong, so only the bytes are looked at."""

import chardet


def decode_text(data: bytes) -> str:
    """Never fails: a byte that makes no sense becomes U+FFFD."""
    found = chardet.detect(data, max_bytes=len(data) or 1, prefer_superset=True)
    return data.decode(found["encoding"] or "utf-8", errors="replace")
