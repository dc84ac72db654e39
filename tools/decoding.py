"""Bytes to text. Declarations are often wrong, so the bytes themselves have the first word."""

import codecs
import re
from contextlib import suppress
from functools import cache

_SAMPLE_BYTES = 200_000

_MARKS = (
    (codecs.BOM_UTF8, "utf-8-sig"),
    (codecs.BOM_UTF32_LE, "utf-32"),  # before UTF-16, whose mark it begins with
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
)
# As browsers do, read a label as the widest encoding that goes by it.
_WIDER = {
    "ascii": "cp1252",
    "iso8859-1": "cp1252",
    "gb2312": "gb18030",
    "gbk": "gb18030",
    "big5": "cp950",
    "shift_jis": "cp932",
    "euc_kr": "cp949",
}
_WEB_ENCODING = re.compile(r"cp\d+|iso8859-\d+|koi8-.|euc_jp|gb18030|big5hkscs|mac-\w+|tis-620")
_CHINESE = ("gb18030", "cp950", "utf-16-le", "utf-16-be")
_OTHER_SCRIPTS = ["cp932", "euc_jp", "cp949", "cp1251", "koi8_r", "cp1253", "cp1255", "cp1256"]

_NOT_ASCII = re.compile(r"[^\x00-\x7f]+")
_LONE_ACCENT = re.compile(rb"(?<![\x80-\xff])[\x80-\xff](?![\x80-\xff])")
_WHOLE_WORDS_NOT_ASCII = re.compile(rb"[\x80-\xff]{4,}")


def decode_text(data: bytes, declared: str | None = None) -> str:
    """Never fails: a byte that makes no sense becomes U+FFFD."""
    return data.decode(_encoding(data, _codec(declared)), errors="replace")


def _encoding(data: bytes, declared: str | None) -> str:
    for mark, encoding in _MARKS:
        if data.startswith(mark):
            return encoding
    if wide := _utf16_by_zeros(data[:_SAMPLE_BYTES]):
        return wide
    if _fits(data, "utf-8"):
        return "utf-8"
    # Servers say Latin-1 by default, and GBK and Big5 accept each other's bytes.
    if declared and declared not in ("cp1252", *_CHINESE) and _fits(data, declared):
        return declared
    sample = _first_telling_part(data)
    likeliest = max(_CHINESE, key=lambda name: (_chineseness(sample, name), name == declared))
    if _chineseness(sample, likeliest) >= 0.7:
        return likeliest
    if declared and _fits(data, declared):
        return declared
    return _other_script(sample) or "cp1252"


def _codec(label: str | None) -> str | None:
    """Python's name for a declared legacy encoding. Codecs such as `hex` are not encodings."""
    with suppress(LookupError, ValueError):
        name = codecs.lookup((label or "").strip("\"' ").lower().removeprefix("x-")).name
        name = _WIDER.get(name, name)
        return name if _WEB_ENCODING.fullmatch(name) else None
    return None


def _utf16_by_zeros(sample: bytes) -> str | None:
    """In UTF-16, every other byte of Latin letters, digits and spaces is zero."""
    even, odd = sample[0::2].count(0), sample[1::2].count(0)
    if max(even, odd) > max(len(sample) / 8, 4 * min(even, odd)):
        return "utf-16-le" if odd > even else "utf-16-be"
    return None


def _fits(data: bytes, encoding: str) -> bool:
    """Whether the bytes decode, but for a stray few or a character cut off at the end."""
    text = data.decode(encoding, errors="replace")
    beyond_ascii = len(text) - len(text.encode("ascii", errors="ignore"))
    broken = text.count("\ufffd") - data.count("\ufffd".encode())
    if text.endswith("\ufffd") and beyond_ascii > broken:
        broken -= 1
    return broken <= beyond_ascii / 10


def _first_telling_part(data: bytes) -> bytes:
    """A sample that skips leading ASCII, of which a page's scripts can hold a great deal."""
    found = re.search(rb"[\x80-\xff]", data)
    start = max(0, found.start() - 64) if found else 0
    return data[start - start % 2 :][:_SAMPLE_BYTES]


def _chineseness(sample: bytes, encoding: str) -> float:
    """The share of everyday Chinese among the characters beyond ASCII."""
    if encoding.startswith("utf-16") and len(sample) < 24:
        return 0  # any two Latin letters make a character, so a short word proves nothing
    runs = _NOT_ASCII.findall(sample.decode(encoding, errors="replace"))
    if all(len(run) == 1 for run in runs) and (len(set(runs)) < 2 or _LONE_ACCENT.search(sample)):
        return 0  # an accent and its neighbour, as in "25°C", can pass for one character
    characters = "".join(runs)
    return sum(map(_everyday_chinese().__contains__, characters)) / len(characters)


@cache
def _everyday_chinese() -> frozenset[str]:
    """GB 2312 and Big5 each put their frequent characters in a block of their own."""
    blocks = (("gb2312", range(0xB0, 0xD8)), ("big5", range(0xA4, 0xC6)))
    frequent = (
        bytes((lead, trail)).decode(encoding, errors="ignore")
        for encoding, leads in blocks
        for lead in leads
        for trail in range(0x40, 0xFF)
    )
    return frozenset((*frequent, *"，。、：；？！（）《》「」【】“”‘’—…·\u3000"))


def _other_script(sample: bytes) -> str | None:
    """Western text has its accents one by one; anything else is left to a detector."""
    if not _WHOLE_WORDS_NOT_ASCII.search(sample):
        return None
    from charset_normalizer import from_bytes

    match = from_bytes(sample, cp_isolation=["cp1252", "gb18030", *_OTHER_SCRIPTS]).best()
    return match.encoding if match else None
