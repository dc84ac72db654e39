"""Ask everyday questions of Plainplan and of smolagents, on a loopback web of invented sites.

The model is named by OPENAI_BASE_URL, OPENAI_API_KEY and OPENAI_MODEL in the environment.
Each result is saved as it comes, so running the command again resumes. To ask a question
again, delete its file. The check looks for facts, and cannot tell which of two an answer
prefers: read the saved answers of the kinds "stale" and "comparison".
"""

import argparse
import os
import sys
from functools import partial
from multiprocessing.pool import ThreadPool
from pathlib import Path
from urllib.parse import urlsplit
from urllib.request import getproxies

from benchmarks.everyday.proxy import CountingProxy
from benchmarks.everyday.questions import HALVES, Question, read_questions
from benchmarks.everyday.results import Result, saved_results, table
from benchmarks.everyday.systems import SYSTEMS, Asker
from benchmarks.everyday.web import EverydayWeb
from tests.support.offline import keep_to_loopback

RESULTS = Path(__file__).parents[1] / "results" / "everyday"


def main() -> None:
    parser = _parser()
    options = parser.parse_args()
    questions = read_questions(options.half)
    if unknown := set(options.only) - {question.id for question in questions}:
        parser.error(f"the half '{options.half}' has no question {', '.join(sorted(unknown))}")
    if options.at_once < 0:
        parser.error("--at-once cannot be negative")
    if not (model := os.environ.get("OPENAI_MODEL")):
        parser.error("set OPENAI_MODEL, with OPENAI_BASE_URL and OPENAI_API_KEY as needed")
    questions = [q for q in questions if not options.only or q.id in options.only]
    base_url = os.environ.get("OPENAI_BASE_URL") or "https://api.openai.com/v1"
    new_proxy = partial(CountingProxy, base_url, os.environ.get("OPENAI_API_KEY") or "none")
    hosts = (urlsplit(address).hostname for address in [base_url, *getproxies().values()])
    keep_to_loopback(*filter(None, hosts))  # a page that the model makes up is not looked for

    def measure(ask: Asker, folder: Path, question: Question) -> None:
        with new_proxy() as proxy:
            result = Result.of(question, ask(question.text, proxy.base_url), proxy.calls)
        if result.calls:
            result.save(folder)
        outcome = result.status if result.calls else f"no call was served. {result.detail}"
        print(f"{folder.name} {result.id}: {outcome}", file=sys.stderr)

    with EverydayWeb() as web:
        for system in [options.system] if options.system else SYSTEMS:
            folder = options.out.absolute() / system
            folder.mkdir(parents=True, exist_ok=True)
            done = {result.id for result in saved_results(folder, questions)}
            if left := [question for question in questions if question.id not in done]:
                with (
                    SYSTEMS[system](web, model, folder) as ask,
                    ThreadPool(options.at_once or len(left)) as pool,  # which lets Ctrl-C end it
                ):
                    pool.map(partial(measure, ask, folder), left, chunksize=1)
            results = saved_results(folder, questions)
            print(f"\n## {system}\n\n{table(results)}", flush=True)
            if missing := len(questions) - len(results):
                sys.exit(f"{missing} not measured. Check the OPENAI_ settings, and run it again.")


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.everyday", description=__doc__)
    parser.add_argument("--half", choices=HALVES, default="tuning")
    parser.add_argument("--system", choices=SYSTEMS, help="by default both, one after the other")
    parser.add_argument("--only", nargs="+", default=[], metavar="ID", help="these questions")
    parser.add_argument("--at-once", type=int, default=0, metavar="N", help="by default all")
    parser.add_argument("--out", type=Path, default=RESULTS, metavar="DIR", help="for the results")
    return parser


if __name__ == "__main__":
    main()
