"""Bytes to text. A declared encoding is often wrong, so only the bytes are looked at."""

import chardet

# What people save files in today. Left to itself, chardet takes a German sheet for DOS or Hebrew.
_ENCODINGS = (
    *("utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "utf-32-le", "utf-32-be"),
    *("gb18030", "big5hkscs", "cp932", "euc_jis_2004", "iso2022_jp_2", "cp949", "cp874"),
    *("koi8-r", "iso8859-2", *(f"cp{page}" for page in range(1250, 1259))),
)
# In a few words chardet's scores are noise, which would read £5 as Ł5, or a Chinese name as Korean.
_HEAD_START = {"Windows-1252": 0.03, "GB18030": 0.03}


def decode_text(data: bytes) -> str:
    """Never fails: a byte that makes no sense becomes U+FFFD."""
    return data.decode(encoding_of(data), errors="replace")


def encoding_of(data: bytes) -> str:
    guesses = chardet.detect_all(
        data,
        ignore_threshold=True,
        max_bytes=len(data) or 1,
        prefer_superset=True,
        include_encodings=_ENCODINGS,
    )
    best = max(
        guesses, key=lambda one: one["confidence"] + _HEAD_START.get(str(one["encoding"]), 0)
    )
    return best["encoding"] or "utf-8"
