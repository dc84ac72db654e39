"""Cutting a text into its words as they are written, in any script."""

import unicodedata
from itertools import groupby


def cut_words(text: str, by_character: bool = False) -> list[str]:
    """Return the words and what stands between them, which join up to exactly `text`.

    Chinese is cut by a dictionary or, if `by_character`, after every character.
    """
    pieces: list[str] = []
    for kind, characters in groupby(text, _kind):
        run = "".join(characters)
        if kind == "han" and not by_character:
            import rjieba  # its dictionary takes 35 MB, in every worker

            pieces += rjieba.cut(run)
        else:
            pieces += [run] if kind in ("word", "hiragana") else list(run)
    return pieces


def is_han(word: str) -> bool:
    return "\u3400" <= word[0] <= "\u9fff"


def _kind(character: str) -> str:
    if is_han(character):
        return "han"
    if "\u3041" <= character <= "\u309f":  # the endings and particles of Japanese
        return "hiragana"
    return "word" if unicodedata.category(character)[0] in "LMN" else "other"
