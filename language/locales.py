"""Languages by their BCP 47 tags."""

from functools import lru_cache

from language.phrase import Language


def primary_language(tag: str) -> str:
    return tag.replace("_", "-").partition("-")[0].lower()


@lru_cache(256)
def language_name(tag: str, language: Language) -> str:
    """Return what the tag's language is called, or nothing if it is no known tag."""
    from babel import Locale, UnknownLocaleError  # only a run needs its tables

    try:
        return Locale.parse(tag.replace("-", "_")).get_display_name(language) or ""
    except (ValueError, UnknownLocaleError):
        return str(Locale(language).languages.get(primary_language(tag), ""))
