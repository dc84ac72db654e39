"""What is measured for a question, how it is kept, and the tables that are made of it."""

from collections.abc import Sequence
from pathlib import Path
from typing import Self

from benchmarks.everyday.content import Data
from benchmarks.everyday.proxy import Call, longest_chain
from benchmarks.everyday.questions import Question
from benchmarks.everyday.systems import Attempt

COLUMNS = ["Question", "Kind", "Right", "Status", "Calls", "In a row", "Characters", "Failed calls"]


class Result(Data):
    """Calls that the endpoint failed are counted apart, and are in no other figure."""

    id: str
    kind: str
    question: str
    expected: str
    answer: str
    right: bool
    status: str
    detail: str
    calls: int
    calls_in_a_row: int
    characters: int
    failed_calls: int

    @classmethod
    def of(cls, question: Question, attempt: Attempt, calls: Sequence[Call]) -> Self:
        served = [call for call in calls if not call.failed]
        return cls(
            id=question.id,
            kind=question.kind,
            question=question.text,
            expected=question.expected,
            answer=attempt.answer,
            right=question.is_answered_by(attempt.answer),
            status=attempt.status,
            detail=attempt.detail,
            calls=len(served),
            calls_in_a_row=longest_chain([c for c in served if c.began < attempt.readable_at]),
            characters=sum(call.characters for call in served),
            failed_calls=len(calls) - len(served),
        )

    def save(self, folder: Path) -> None:
        unfinished = folder / f"{self.id}.tmp"
        unfinished.write_text(self.model_dump_json(indent=2), "utf-8")
        unfinished.replace(folder / f"{self.id}.json")


def saved_results(folder: Path, questions: Sequence[Question]) -> list[Result]:
    files = (folder / f"{question.id}.json" for question in questions)
    return [Result.model_validate_json(file.read_bytes()) for file in files if file.exists()]


def table(results: Sequence[Result]) -> str:
    rows = [[r.id, r.kind, "yes" if r.right else "no", r.status, *_sums([r])] for r in results]
    right = [result for result in results if result.right]
    partial = f"{sum(result.status == 'partial' for result in right)} right but partial"
    total = ["All", "", f"{len(right)} of {len(results)}", partial, *_sums(results)]
    lines = [COLUMNS, ["---"] * len(COLUMNS), *rows, total]
    return "\n".join(f"| {' | '.join(line)} |" for line in lines)


def _sums(results: Sequence[Result]) -> list[str]:
    figures = ("calls", "calls_in_a_row", "characters", "failed_calls")
    return [f"{sum(getattr(result, figure) for result in results):,}" for figure in figures]
