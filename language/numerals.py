"""What a number's spelling is worth: its separators, number words and scales, by locale."""

import re
from collections.abc import Iterable
from contextlib import suppress
from decimal import Decimal
from functools import lru_cache

from language.detection import Languages, locales

CHINESE_DIGITS = "零〇一二两三四五六七八九"
LETTER = r"[A-Za-zÀ-ÖØ-öø-\u0dff]"  # of a script that puts spaces between words

_WITH_A_POINT = re.compile(
    r"(?:[1-9]\d{0,2}(?:[,' ]\d{3})+|[1-9]\d?(?:,\d\d)+,\d{3}|0|[1-9]\d{0,14})?(?:\.\d*)?"
)
_SWAPPED = str.maketrans(".,", ",.")
_SCALES_CLDR_LACKS = {"dozen": 12, "hundred": 100, "mn": 10**6, "十": 10, "百": 100, "千": 1000}


def readings(digits: str) -> tuple[str | None, str | None]:
    """Return the number as Python writes it, if its decimal sign is a point, and if a comma.

    1.250,50 has only the second reading, and 48.000 has both. A code such as 007 has neither.
    """
    point = _with_a_point(digits)
    if point and "," in digits and "." in digits:
        return point, None
    return point, _with_a_point(digits.translate(_SWAPPED))


def _with_a_point(digits: str) -> str | None:
    if not _WITH_A_POINT.fullmatch(digits):
        return None
    return digits.replace(",", "").replace("'", "").replace(" ", "")


@lru_cache(256)
def decimal_signs(languages: Languages) -> frozenset[str]:
    """Return the decimal signs that these languages write."""
    own = locales(languages, only=True)
    return frozenset(locale.number_symbols["latn"]["decimal"] for locale in own)


@lru_cache(64)
def scales(languages: Languages) -> dict[str, int]:
    """Return the words that multiply a number, such as "million", "mio." and 万, in lower case."""
    found = dict(_SCALES_CLDR_LACKS)
    for locale in locales(languages):
        for plurals in locale.compact_decimal_formats.values():
            for size, form in (item for sizes in plurals.values() for item in sizes.items()):
                word = " ".join(form.suffix[0].replace("'", "").lower().split())
                if word and "0" in form.pattern:
                    found[word] = int(size) // 10 ** (form.pattern.count("0") - 1)
    return found


@lru_cache(64)
def number_words(languages: Languages) -> dict[str, int]:
    """Return the words that numbers are made of, in lower case. Han numerals are read apart."""
    from unicode_rbnf import FormatPurpose, RbnfEngine

    found: dict[str, int] = {}
    numbers = [(n, FormatPurpose.CARDINAL) for n in (*range(100), *range(100, 1001, 100))]
    numbers += [(n, FormatPurpose.ORDINAL) for n in range(1, 21)]
    spoken = dict.fromkeys(locale.language for locale in locales(languages))
    for language in filter(RbnfEngine.get_supported_languages().__contains__, spoken):
        engine = RbnfEngine.for_language(language)
        for number, purpose in numbers if language not in ("zh", "ja") else ():
            with suppress(ValueError):  # a language may have no rules for ordinals
                for spelling in engine.format_number(number, purpose).text_by_ruleset.values():
                    parts = spelling.replace("-", " ").split()
                    is_sum = sum(found.get(part, -1000) for part in parts) == number
                    if not is_sum and parts[-1] not in scales(languages):
                        found[spelling.lower()] = number
    return found


def chinese_number(spelling: str) -> Decimal | None:
    """The value of 一千二百 or of 1200. None for characters that make no number."""
    if spelling.isdecimal():
        return Decimal(spelling)
    import cn2an  # slow to import

    try:
        return Decimal(str(cn2an.cn2an(spelling, "normal")))
    except (ValueError, KeyError):
        return None


def any_of(words: Iterable[str]) -> str:
    """Return a pattern for the longest of these words that is not the start of another word."""
    ordered = sorted(words, key=len, reverse=True)
    spaced = "|".join(re.escape(word) for word in ordered if word[-1] < "\u2e80") or "(?!)"
    unspaced = (re.escape(word) for word in ordered if word[-1] >= "\u2e80")
    return "(?:" + "|".join([f"(?:{spaced})(?!{LETTER})", *unspaced]) + ")"
