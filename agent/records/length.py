"""The length that the user asked for, and how long a text is."""

import re
from typing import NamedTuple

from agent.records.run import Run
from language.markdown.marks import without_marks
from language.phrase import Phrase
from language.terms import HAN

TOLERANCE = 0.25
REPLY_TOKENS = 4000  # of one call, which nearly every provider allows
LONGEST_DOCUMENT = 40_000  # tokens: 10,000 words, with room to spare
# Each of these counts as a word, as in a word processor: full-width punctuation too.
_UNSPACED = rf"{HAN}\u3001-\u30ff，：；！？（）"
# Python takes accents, and the vowel signs of Hebrew, Arabic and India's scripts, for no letters.
_SIGNS = r"\u0300-\u036f\u0591-\u05c7\u064b-\u065f\u0900-\u0963\u0981-\u0df3"
_LETTERS = rf"(?:[^\W{_UNSPACED}]|[{_SIGNS}])+"
_WORD = re.compile(rf"[{_UNSPACED}]|{_LETTERS}(?:['’.,-]{_LETTERS})*")
WORDS = Phrase(en="{count:,} words", zh="{count} 字")
OTHER_LENGTH = Phrase(
    en="You asked for {asked}, and this has {written}. {why}",
    zh="你要的是 {asked}，这里是 {written}。{why}",
)
NO_MORE_TO_SAY = Phrase(
    en="The model wrote no more, and was not to make anything up. Ask it to go further.",
    zh="模型只写出了这些，没有另外编造。可以请它再展开。",
)
RAN_OVER = Phrase(
    en="The model did not keep to the length. Ask it to shorten the answer.",
    zh="模型没有控制好篇幅。可以请它缩短。",
)


class Length(NamedTuple):
    words: int
    is_ceiling: bool = False
    unit: str = "words"  # as a prompt names it

    @property
    def for_prompt(self) -> str:
        return f"{round(self.words * (1 - TOLERANCE / 2 * self.is_ceiling))} {self.unit}"

    def is_met_by(self, text: str) -> bool:
        share = count_words(text) / self.words
        return share <= 1 if self.is_ceiling else abs(share - 1) <= TOLERANCE


def asked_length(run: Run) -> Length | None:
    if not run.brief or run.brief.words <= 0:
        return None
    return Length(run.brief.words, run.brief.at_most, unit_of(run))


def longest_reply(run: Run, is_small: bool) -> int:
    """Return the tokens past which a reply is not continued, as its model is likely in a loop."""
    if length := asked_length(run):
        return 4 * length.words + REPLY_TOKENS // 4
    return 0 if is_small else LONGEST_DOCUMENT


def unit_of(run: Run) -> str:
    by_character = run.brief.counts_characters if run.brief else run.language == "zh"
    return "characters" if by_character else "words"


def count_words(text: str) -> int:
    return len(_WORD.findall(without_marks(text, range(1, 10_000))))


def length_notes(run: Run, text: str, asked: Length | None) -> list[Phrase]:
    """Say so, and why, if the answer does not have the length that was asked for."""
    if not asked or asked.is_met_by(text) or run.files:
        return []
    written = count_words(text)
    why = (
        RAN_OVER
        if written > asked.words
        else next(iter(run.allowance.limits_reached), NO_MORE_TO_SAY)
    )
    counts = {"asked": WORDS.fill(count=asked.words), "written": WORDS.fill(count=written)}
    return [OTHER_LENGTH.fill(**counts, why=why)]
