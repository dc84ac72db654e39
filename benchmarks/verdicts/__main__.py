"""Measure the check, with the model that Plainplan is set to use as its judge.

Each answer's verdicts are appended to a file as they come, so running the command again resumes.
"""

import asyncio
import json
import sys
from collections.abc import Sequence
from pathlib import Path

from agent.evidence.prompt_budget import evidence_budget
from agent.runtime.services import Services
from agent.settings import Settings, load_settings
from agent.verifying.batches import judge_all
from agent.verifying.judge import ModelJudge
from benchmarks.data import Row, dataset, parser, rows
from benchmarks.verdicts import scripted
from benchmarks.verdicts.items import (
    Item,
    check_of,
    claims_by_item,
    contrast_answers,
    verdict_of,
    wice_answers,
)

RESULTS = Path(__file__).parents[1] / "results"


def main() -> None:
    grammar = parser(__doc__)
    grammar.add_argument(
        "--sets", nargs="*", choices=["contrast", "wice"], default=["contrast", "wice"]
    )
    grammar.add_argument("--claims", type=int, default=30, help="of each WiCE label")
    grammar.add_argument("--tuning", action="store_true", help="use the cases kept for tuning")
    grammar.add_argument("--at-once", type=int, default=1, help="answers side by side")
    grammar.add_argument("--name", default="verdicts", help="its file in benchmarks/results")
    options = grammar.parse_args()
    answers = contrast_answers(options.tuning) if "contrast" in options.sets else []
    if "wice" in options.sets and (folder := dataset(options.data, "claims")):
        answers += wice_answers(folder, options.claims, options.tuning)
    if answers:
        RESULTS.mkdir(exist_ok=True)
        file = RESULTS / f"{options.name}.jsonl"
        file.touch()
        done = {row["id"] for row in rows(file)}
        to_do = [answer for answer in answers if answer[0].id not in done]
        asyncio.run(_judge(to_do, load_settings(), file, options.at_once))
        _print_shares(rows(file))
    if not options.tuning:
        _print_scripted()


async def _judge(
    answers: Sequence[list[Item]], settings: Settings, file: Path, at_once: int
) -> None:
    turn = asyncio.Semaphore(at_once)
    async with Services().models(settings) as models:
        model = models["checker"]

        async def complete(build):
            wanted, context = settings.limits.evidence_tokens, model.profile.context_tokens
            reply = await model.complete(build(evidence_budget(build(0), wanted, context)))
            print(reply.usage, reply.text, file=sys.stderr)
            return reply

        async def judge(answer: list[Item]) -> None:
            async with turn:
                check = check_of(answer)
                if why := await judge_all(check, ModelJudge(complete), None, lambda: None):
                    print(why.en, file=sys.stderr)
            with file.open("a", encoding="utf-8") as results:
                for item, claims in zip(answer, claims_by_item(check, len(answer)), strict=True):
                    row = item._asdict() | {"verdict": verdict_of(claims)}
                    row |= {"source": "", "claims": [claim.model_dump() for claim in claims]}
                    print(json.dumps(row, ensure_ascii=False), file=results)

        await asyncio.gather(*map(judge, answers))


def _print_shares(results: list[Row]) -> None:
    print("| Statements | Of | Supported | Flagged | Unchecked |\n" + "| --- " * 5 + "|")
    for label in ("false", "true", "supported", "not_supported"):
        labelled = [row for row in results if row["label"] == label]
        groups = {label if label in ("true", "false") else f"WiCE {label}": labelled}
        for key in ("kind", "language") if label in ("true", "false") else ():
            for value in sorted({row[key] for row in labelled}):
                groups[f"- {value}"] = [row for row in labelled if row[key] == value]
        for name, group in groups.items() if labelled else ():
            verdicts = [row["verdict"] for row in group]
            counts = [verdicts.count(v) for v in ("supported", "unsupported", "unchecked")]
            cells = " | ".join(f"{count} ({count / len(group):.1%})" for count in counts)
            print(f"| {name} | {len(group)} | {cells} |")


def _print_scripted() -> None:
    print(f"\nFalse statements supported with no judge: {len(scripted.falsely_supported())}")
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
