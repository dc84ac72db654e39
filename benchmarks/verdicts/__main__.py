"""Measure the check, with the model that Plainplan is set to use as its judge.

Each answer's verdicts are appended to a file as they come, so running the command again resumes.
"""

import asyncio
import json
import os
import sys
from collections.abc import Mapping, Sequence
from pathlib import Path

from agent.context.journal import Journal
from agent.context.model import RunModel
from agent.context.toolset import Toolset
from agent.models.contract import Model
from agent.records import events as e
from agent.records.fold import fold
from agent.runtime.services import Services
from agent.settings import Settings, load_settings
from agent.verifying.batches import judge_all
from agent.verifying.judge import ModelJudge
from benchmarks.data import Row, dataset, parser, rows
from benchmarks.verdicts import scripted
from benchmarks.verdicts.items import (
    Answer,
    contrast_answers,
    verdict_of,
    whole_answers,
    wice_answers,
)
from language.phrase import PlainError

RESULTS = Path(__file__).parents[1] / "results"
SETS = ["answers", "wice", "wice-unsupported", "contrast", "scripted"]
PATIENCE_SECONDS = 6 * 3600  # for replies that are relayed
MEASURES = [  # each with the label that it is taken over, and the verdicts that it counts
    ("False statements green", "false", ["supported"]),
    ("True statements flagged", "true", ["unsupported"]),
    ("True statements green", "true", ["supported"]),
    ("False statements flagged", "false", ["unsupported"]),
    ("WiCE: supported, but flagged", "supported", ["unsupported"]),
    ("WiCE: supported, and green", "supported", ["supported"]),
    ("WiCE: not supported, but green", "not_supported", ["supported"]),
    ("Marks on chat, advice and drafts", "none", ["supported", "unsupported"]),
    ("Warnings on chat, advice and drafts", "none", ["unsupported"]),
]


def main() -> None:
    grammar = parser(__doc__)
    grammar.add_argument("--sets", nargs="+", choices=SETS, default=SETS[:2])
    grammar.add_argument("--claims", type=int, default=30, help="of each WiCE label")
    grammar.add_argument("--tuning", action="store_true", help="the tuning part of each set")
    grammar.add_argument("--name", default="verdicts", help="its file in benchmarks/results")
    options = grammar.parse_args()
    answers = whole_answers(options.tuning) if "answers" in options.sets else []
    answers += contrast_answers(options.tuning) if "contrast" in options.sets else []
    for name, label in (("wice", "supported"), ("wice-unsupported", "not_supported")):
        if name in options.sets and (folder := dataset(options.data, "claims")):
            answers += wice_answers(folder, label, options.claims, options.tuning)
    if "scripted" in options.sets:
        _print_scripted()
    if answers:
        os.environ.setdefault("PLAINPLAN_MODEL_SECONDS", str(PATIENCE_SECONDS))
        try:
            measure(answers, load_settings(), RESULTS / f"{options.name}.jsonl")
        except PlainError as error:
            sys.exit(error.phrase.en)


def measure(answers: Sequence[Answer], settings: Settings, file: Path) -> None:
    """Judge the answers that the file has no result for, and print the table."""
    file.parent.mkdir(exist_ok=True)
    file.touch()
    done = {row["id"] for row in rows(file)}
    if to_do := [answer for answer in answers if answer.id not in done]:
        asyncio.run(_judge(to_do, settings, file))
    results = [row for row in rows(file) if row["id"] in {answer.id for answer in answers}]
    _print_table(results)
    if left := len(answers) - len(results):
        sys.exit(f"{left} answers got no reply from the model. Run the command again for those.")


async def _judge(answers: Sequence[Answer], settings: Settings, file: Path) -> None:
    turn = asyncio.Semaphore(1 if isinstance(settings.model, Path) else len(answers))

    async def judge(answer: Answer) -> None:
        journal, said = _UnstoredJournal(answer), []
        model = _model(models, journal, settings)
        profile, model_judge = model.profile("checker"), ModelJudge(model)

        async def noting(cases):
            judgements = await model_judge(cases)
            said.extend(zip((case.statement for case in cases), judgements, strict=True))
            return judgements

        async with turn:
            why = await judge_all(check := answer.check(profile), noting, profile)
        if why:
            print(answer.id, why.en, file=sys.stderr)
        if any(isinstance(event, e.ModelCalled) and event.fault for event in journal.run.events):
            return  # a service that is down says nothing of its model
        check.decide_without_judge()
        statements = [
            item._asdict()
            | {"verdict": verdict_of(claims), "claims": [c.model_dump() for c in claims]}
            for item, claims in answer.claims_by_item(check)
        ]
        row = {"id": answer.id, "language": answer.language, "statements": statements}
        row |= {"calls": journal.run.usage.model_calls, "judgements": said}
        with file.open("a", encoding="utf-8") as results:
            print(json.dumps(row, ensure_ascii=False), file=results)

    async with Services().models(settings) as models:
        await asyncio.gather(*map(judge, answers))


class _UnstoredJournal(Journal):
    def __init__(self, answer: Answer) -> None:
        start = e.RunStarted(goal=answer.question, mode="check", language="en", timezone="UTC")
        super().__init__(fold(answer.id, [start]), None)

    async def stored(self) -> None:
        """A benchmark's run is never resumed."""


def _model(models: Mapping[e.Role, Model], journal: Journal, settings: Settings) -> RunModel:
    return RunModel(
        models, journal, settings.limits, Toolset([], None, ()), lambda: asyncio.sleep(0)
    )


def _print_table(results: Sequence[Row]) -> None:
    statements = [s | {"language": row["language"]} for row in results for s in row["statements"]]
    print("| Measure | All | Sums | Neither English nor Chinese |\n" + "| --- " * 4 + "|")
    for name, label, verdicts in MEASURES:
        if labelled := [s for s in statements if s["label"] == label]:
            sums = [s for s in labelled if s["kind"] == "sum"]
            foreign = [s for s in labelled if s["language"] not in ("", "en", "zh")]
            shares = (_share(group, verdicts) for group in (labelled, sums, foreign))
            print(f"| {name} | {' | '.join(shares)} |")
    print(f"\n{sum(row['calls'] for row in results)} judge's calls for {len(results)} answers.")


def _share(statements: Sequence[Row], verdicts: Sequence[str]) -> str:
    count = sum(statement["verdict"] in verdicts for statement in statements)
    return f"{count} of {len(statements)} ({count / len(statements):.0%})" if statements else "-"


def _print_scripted() -> None:
    print(f"False statements supported with no judge: {len(scripted.falsely_supported())}")
    for name, quote in scripted.QUOTES.items():
        print(
            f"With a judge that agrees and gives {name}: {len(scripted.falsely_supported(quote))}"
        )
    for lines in (150, 1500):
        size, calls, shown, total = scripted.cost_of_checking(lines)
        print(
            f"20 sentences, {size:,} characters of sources: {calls} calls; "
            f"code takes {shown:.2f} s before the answer is shown, and {total:.2f} s in all"
        )


if __name__ == "__main__":
    main()
