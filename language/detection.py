"""Which language a text is in, and the locale data to read it with."""

from functools import lru_cache
from typing import TYPE_CHECKING

import gcld3

if TYPE_CHECKING:
    from babel import Locale

Languages = tuple[str, ...]  # the BCP 47 tags that a text may be in; none if nothing is known

_SHORTEST, _LONGEST = 20, 1000  # bytes of words; of fewer, the detector is sure and wrong
_SURE, _LIKELY = 0.99, 0.9  # it takes less to cast doubt on a declared language
_ALWAYS = ("zh", "en-GB", "en")  # whose units and month names turn up in texts of any language
_DETECTOR = gcld3.NNetLanguageIdentifier(_SHORTEST, _LONGEST)


def detect_language(text: str, certainty: float = _SURE) -> str:
    """Return the text's BCP 47 tag, or nothing where it is too short or too mixed to tell."""
    # Each word once: the few that a table repeats would make the detector sure of anything.
    words = " ".join(dict.fromkeys(text[:10_000].split()))
    found = _DETECTOR.FindLanguage(words.encode(errors="ignore").decode())
    certainty = _LIKELY if found.language == "en" else certainty  # the likeliest beforehand
    return str(found.language) if found.probability >= certainty and _locale(found.language) else ""


def languages_of(text: str, declared: str | None) -> Languages:
    """Return the declared language, and the detected one if it is another, as in a quotation."""
    if declared is None:
        return (detect_language(text) or "en",)
    known = [declared] if _locale(declared) else []
    detected = detect_language(text, _LIKELY if known else _SURE)
    is_other = detected and detected != declared.partition("-")[0].lower()
    return (*known, detected) if is_other else tuple(known)


def locales(languages: Languages, only: bool = False) -> list["Locale"]:
    """Return Babel's data for English and Chinese (unless `only`), then for these languages."""
    return list(filter(None, map(_locale, languages if only else (*_ALWAYS, *languages))))


@lru_cache(256)
def _locale(tag: str) -> "Locale | None":
    from babel import Locale, UnknownLocaleError  # slow to import

    try:
        return Locale.parse(tag.replace("-", "_"))
    except (ValueError, UnknownLocaleError):
        return _locale(tag.rpartition("-")[0]) if "-" in tag else None
