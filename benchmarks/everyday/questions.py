"""The questions, and the mechanical check of an answer. The answers are model-labelled."""

import re
import unicodedata

from benchmarks.everyday.content import FOLDER, Data

HALVES = ("tuning", "held-out")


class Question(Data):
    id: str
    kind: str
    language: str
    text: str
    expected: str
    must_hold: list[list[str]]  # every fact, in any one of its spellings
    evidence: dict[str, str]  # a page as name/path, and the words on it that the answer rests on

    def is_answered_by(self, answer: str) -> bool:
        text = _plain(re.sub(r"\[\d+\]|https?://[!-~]+", " ", answer))  # their digits are no facts
        return all(any(_holds(text, _plain(s)) for s in fact) for fact in self.must_hold)


class _Half(Data):
    questions: list[Question]


def read_questions(half: str) -> list[Question]:
    return _Half.read(FOLDER / half / "questions.toml").questions


def _plain(text: str) -> str:
    return " ".join(unicodedata.normalize("NFKC", text).casefold().replace("*", "").split())


def _holds(text: str, spelling: str) -> bool:
    """A figure must stand whole: 38 is in "38.00", but not in "138" or "38.50"."""
    before = r"(?<!\d)(?<!\d[.,:])" if spelling[0].isdigit() else ""
    after = r"(?!\d|[.,:](?!00?\b)\d)" if spelling[-1].isdigit() else ""
    return bool(re.search(before + re.escape(spelling) + after, text))
