"""Bytes to text. A declared encoding is often wrong, so only the bytes are looked at."""

import re
from itertools import islice

import chardet

# What people save files in today. Left to itself, chardet takes a German sheet for DOS or Hebrew.
_ENCODINGS = (
    *("utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "utf-32-le", "utf-32-be"),
    *("gb18030", "big5hkscs", "cp932", "euc_jis_2004", "iso2022_jp_2", "cp949", "cp874"),
    *("koi8-r", "iso8859-2", *(f"cp{page}" for page in range(1250, 1259))),
)
# In a few words chardet's scores are noise, which would read £5 as Ł5, or a Chinese name as Korean.
_HEAD_START = {"Windows-1252": 0.03, "GB18030": 0.03}
_BEYOND_ASCII = re.compile(rb"[\x80-\xff][0-\xff]*")  # to a sign that no character continues with
_MOST_WORDS, _WORDS_A_SAMPLE = 400, 50
_SURE = 0.9


def decode_text(data: bytes) -> str:
    """Never fails: a byte that makes no sense becomes U+FFFD."""
    return data.decode(encoding_of(data), errors="replace")


def encoding_of(data: bytes) -> str:
    confidence, encoding = _detect(data)
    if confidence >= _SURE or not (words := _telling_words(data)):
        return encoding
    # chardet weighs only the start of its input, and rules an encoding out for one bad byte.
    # So it is also shown just the words that tell, in samples of which most have no such byte.
    size = min(_WORDS_A_SAMPLE, (len(words) + 1) // 2)
    samples = [words, *(words[at : at + size] for at in range(0, len(words), size))]
    guesses = [(confidence, encoding), *(_detect(b" ".join(sample)) for sample in samples)]
    return max(guesses, key=lambda guess: (_fits(words, guess[1]), guess[0]))[1]


def _detect(data: bytes) -> tuple[float, str]:
    guesses = chardet.detect_all(
        data,
        ignore_threshold=True,
        max_bytes=len(data) or 1,
        prefer_superset=True,
        include_encodings=_ENCODINGS,
    )
    named = ((guess["confidence"], guess["encoding"] or "utf-8") for guess in guesses)
    return max(((c + _HEAD_START.get(name, 0), name) for c, name in named), key=lambda one: one[0])


def _telling_words(data: bytes) -> list[bytes]:
    found = islice(_BEYOND_ASCII.finditer(data), _MOST_WORDS)
    return [data[max(0, word.start() - 1) : word.end()] for word in found]


def _fits(words: list[bytes], encoding: str) -> bool:
    text = b" ".join(words).decode(encoding, errors="replace")
    spoilt = sum(letter == "\ufffd" or "\x80" <= letter <= "\x9f" for letter in text)
    return 4 * spoilt <= sum(not letter.isascii() for letter in text)
