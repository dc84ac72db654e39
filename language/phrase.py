"""Words for people, always in both languages."""

import re
from collections.abc import Sequence
from typing import Literal, NamedTuple

from pydantic import BaseModel

Language = Literal["en", "zh"]

_HAN = re.compile(r"[\u3400-\u9fff]")
_KANA_OR_HANGUL = re.compile(r"[\u3040-\u30ff\uac00-\ud7af]")
_LATIN_WORD = re.compile(r"[A-Za-z]{2,}")


class Phrase(BaseModel, frozen=True):
    """Plain text in English and Chinese. Stored whole, so old runs show in either language."""

    en: str
    zh: str

    @classmethod
    def verbatim(cls, text: str) -> "Phrase":
        """Someone else's words, which are not ours to translate."""
        return cls(en=text, zh=text)

    @classmethod
    def joined(cls, phrases: Sequence["Phrase"]) -> "Phrase":
        return cls(en=" ".join(p.en for p in phrases), zh="".join(p.zh for p in phrases))

    def say(self, language: Language) -> str:
        return self.zh if language == "zh" else self.en

    def fill(self, **values: object) -> "Phrase":
        """Fill `{name}` gaps. A value that is a Phrase gives each language its own words."""

        def filled(language: Language) -> str:
            words = {k: v.say(language) if isinstance(v, Phrase) else v for k, v in values.items()}
            return self.say(language).format(**words)

        return Phrase(en=filled("en"), zh=filled("zh"))


class PlainError(Exception):
    """A fault with a sentence for the user: what went wrong, and what to do."""

    def __init__(self, phrase: Phrase) -> None:
        super().__init__(phrase.en)
        self.phrase = phrase


class Checkup(NamedTuple):
    """The verdict of trying a service out."""

    ok: bool
    phrase: Phrase


def language_of(text: str) -> Language:
    """Chinese when Han characters outweigh Latin words, so a quoted name does not decide."""
    han = len(_HAN.findall(text))
    if not han or _KANA_OR_HANGUL.search(text):
        return "en"
    return "zh" if han > len(_LATIN_WORD.findall(text)) else "en"
