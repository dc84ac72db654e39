"""The length that the user asked for, and how long a text is."""

import re
from typing import NamedTuple

from agent.records.run import Run
from language.markdown.marks import without_marks
from language.phrase import Phrase
from language.terms import HAN

TOLERANCE = 0.25
_UNSPACED = rf"{HAN}\u3040-\u30ff"  # each of these characters counts as a word
_WORD = re.compile(rf"[{_UNSPACED}]|[^\W{_UNSPACED}]+(?:['’.,-][^\W{_UNSPACED}]+)*")
WORDS = Phrase(en="{count:,} words", zh="{count} 字")
OTHER_LENGTH = Phrase(
    en="You asked for {asked}, and this has {written}. {why}",
    zh="你要的是 {asked}，这里是 {written}。{why}",
)
NO_MORE_TO_SAY = Phrase(
    en="The model wrote no more from what was read, and was not to make anything up.",
    zh="模型根据读到的资料只写出了这些，没有另外编造。",
)
GO_DEEPER = Phrase(
    en="A quick answer is written in one go from a few pages. Choose deep research for more.",
    zh="快速回答只根据少量网页一次写成。需要更长的内容，请选择深度研究。",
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
    def reply_tokens(self) -> int:
        return 2 * self.words + 200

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
    short = NO_MORE_TO_SAY if run.start.depth == "deep" else GO_DEEPER
    why = RAN_OVER if written > asked.words else next(iter(run.allowance.limits_reached), short)
    counts = {"asked": WORDS.fill(count=asked.words), "written": WORDS.fill(count=written)}
    return [OTHER_LENGTH.fill(**counts, why=why)]
