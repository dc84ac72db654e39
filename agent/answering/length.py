"""The length that the user asked for, and how long a text is."""

import re
from typing import NamedTuple

from agent.records.run import Run
from language.amounts import find_amounts
from language.markdown.marks import without_marks
from language.phrase import Phrase
from language.terms import HAN

TOLERANCE = 0.25

# A measure of the answer: not "50 words that rhyme", "this 900-word essay" or "Is 900 words long?"
_UNIT = re.compile(r"[- ]words?\b(?! (?:that|which|to|for|with)\b)|\s?个?字(?![母节符段])", re.I)
_OF_ANOTHER_TEXT = re.compile(
    r"(?:\b(?:this|that|my|has|of the|is(?: an?)?)|这[篇份段]|我的) ?$", re.I
)
_AT_MOST = re.compile(
    r"\b(?:under|at most|up to|within|(?:not? more|less|fewer) than|max\w*(?: of)?) $|不超过|最多",
    re.I,
)
_OR_LESS = re.compile(r" (?:or (?:less|fewer)|at most|max)|以?[内下]", re.I)
_WORD = re.compile(rf"[{HAN}]|[^\W{HAN}]+(?:['’.,-][^\W{HAN}]+)*")

WORDS = Phrase(en="{count:,} words", zh="{count} 字")


class Length(NamedTuple):
    """In words, or in Chinese characters."""

    words: int
    is_ceiling: bool = False

    @property
    def reply_tokens(self) -> int:
        return 2 * self.words + 200

    def is_met_by(self, text: str) -> bool:
        share = count_words(text) / self.words
        return share <= 1 if self.is_ceiling else abs(share - 1) <= TOLERANCE

    def for_prompt(self, run: Run) -> str:
        return in_words(run, round(self.words * (1 - TOLERANCE / 2 * self.is_ceiling)))


def asked_length(run: Run) -> Length | None:
    """Return the last length that the user named for the answer."""
    lengths = []
    for text in (run.goal, *run.messages):
        for amount in sorted(find_amounts(text), key=lambda amount: amount.start):
            before, unit = (
                text[max(0, amount.start - 16) : amount.start],
                _UNIT.match(text, amount.end),
            )
            if unit and 20 <= amount.value <= 50_000 and not _OF_ANOTHER_TEXT.search(before):
                is_ceiling = bool(_AT_MOST.search(before) or _OR_LESS.match(text, unit.end()))
                lengths.append(Length(int(amount.value), is_ceiling))
    return lengths[-1] if lengths else None


def count_words(text: str) -> int:
    return len(_WORD.findall(without_marks(text, range(1, 10_000))))


def in_words(run: Run, count: int) -> str:
    return f"{count} {'Chinese characters' if run.start.language == 'zh' else 'words'}"
