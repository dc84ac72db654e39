"""Ask multi-hop questions of each system, with the model that Plainplan is set to use.

Each result is appended to a file as it comes, so running the command again resumes.
"""

import json
import sys
from statistics import mean

from benchmarks.data import Row, dataset, parser, rows
from benchmarks.quality.questions import is_right, paragraph_web, questions
from benchmarks.quality.setup import RESULTS, engine_on
from benchmarks.quality.systems import SYSTEMS, attempt


def main() -> None:
    grammar = parser(__doc__)
    grammar.add_argument("--questions", type=int, default=20)
    grammar.add_argument("--skip", type=int, default=0, help="leave out this many at the start")
    grammar.add_argument("--hops", type=int, help="only questions of this many hops")
    grammar.add_argument("--tuning", action="store_true", help="use the half kept for tuning")
    grammar.add_argument("--systems", nargs="+", choices=SYSTEMS, default=SYSTEMS)
    grammar.add_argument("--name", default="quality", help="its folder in benchmarks/results")
    options = grammar.parse_args()
    if not (folder := dataset(options.data, "multihop")):
        return
    asked = questions(folder, options.tuning, options.hops)[options.skip :][: options.questions]
    home = RESULTS / options.name
    file = home / "results.jsonl"
    done = {(row["system"], row["id"]): row for row in (rows(file) if file.exists() else [])}
    with (
        paragraph_web(folder) as web,
        engine_on(web, home) as engine,
        file.open("a", encoding="utf-8", buffering=1) as results,
    ):
        for row, system in ((r, s) for r in asked for s in options.systems):
            if (system, row["id"]) not in done:
                tried = attempt(system, row["question"], engine, web)
                facts = {
                    "system": system,
                    "id": row["id"],
                    "right": is_right(row, tried.answer),
                }
                done[system, row["id"]] = facts | tried._asdict()
                print(json.dumps(done[system, row["id"]], ensure_ascii=False), file=results)
                print(*facts.values(), f"{tried.seconds:.0f} s", file=sys.stderr)
    print("| System | Right | Tokens in | Tokens out | Seconds | Words in the answer |")
    print("| --- " * 6 + "|")
    for system in options.systems:
        _print_row(system, [done[system, row["id"]] for row in asked])


def _print_row(system: str, results: list[Row]) -> None:
    right = sum(result["right"] for result in results)
    means = [mean(r[key] for r in results) for key in ("input_tokens", "output_tokens", "seconds")]
    means.append(mean(len(result["answer"].split()) for result in results))
    print(f"| {system} | {right} of {len(results)} | {' | '.join(f'{m:,.0f}' for m in means)} |")


if __name__ == "__main__":
    main()
