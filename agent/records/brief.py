"""What the planner understood a message to ask for. Code reads this, and never the prose."""

from typing import Annotated, Literal

from pydantic import BaseModel, BeforeValidator

from language.locales import language_name, primary_language


class Brief(BaseModel, frozen=True):
    kind: Literal["chat", "question", "document"] = "question"
    language: str = ""  # of the answer, as a BCP 47 tag
    # The length that was asked for, in characters for Chinese and Japanese; 0 for none.
    words: Annotated[int, BeforeValidator(lambda count: count or 0)] = 0
    at_most: bool = False  # the length is an upper limit
    is_about_now: bool = True
    abilities: list[str] = []

    @property
    def language_name(self) -> str:
        return language_name(self.language, "en") or "the language of the question"

    @property
    def counts_characters(self) -> bool:
        return primary_language(self.language) in ("zh", "ja")
