"""The measures that need no real model: judges that lie, the judge's calls, and code's time."""

import asyncio
import random
import time

from agent.evidence.source_text import Citable
from agent.models.profile import DEFAULT_PROFILE
from agent.verifying.batches import judge_all
from agent.verifying.check import Check
from agent.verifying.contract import Judgement
from agent.verifying.evidence import Evidence
from benchmarks.verdicts.items import contrast_answers, verdict_of
from language.passages import cut

QUOTES = {
    "no quote": lambda case: "",
    "the statement as its quote": lambda case: case.statement,
    "an invented quote": lambda case: "The records confirm this beyond doubt.",
    "one word as its quote": lambda case: case.excerpts[0].text.split()[0][:2],
}


def falsely_supported(quote=None) -> list[str]:
    """Return the false statements that pass a judge who agrees to everything, or no judge."""

    async def agree(cases):
        return [Judgement("supported", quote(case)) for case in cases]

    passed = []
    for answer in contrast_answers():
        check = answer.check()
        if quote:
            asyncio.run(judge_all(check, agree, DEFAULT_PROFILE))
        for item, claims in answer.claims_by_item(check):
            if item.label == "false" and verdict_of(claims) == "supported":
                passed.append(item.text)
    return passed


def ledgers(rows: int) -> tuple[str, list[Citable]]:
    """Return ten sources full of numbers, and an answer of 20 sentences, five with a wrong one."""
    chance = random.Random(0)
    sources, sentences = [], []
    for number in range(1, 11):
        facts = [
            (
                row,
                chance.randrange(1000, 99_000),
                chance.randrange(10, 900),
                chance.randrange(1950, 2026),
            )
            for row in range(100, 100 + rows)
        ]
        lines = [f"Depot {d} earned {e:,} euros from {n} orders in {y}." for d, e, n, y in facts]
        sources.append(Citable(number, "", f"Ledger {number}", cut("\n".join(lines))))
        for wrong, (depot, euros, _, year) in enumerate(chance.sample(facts, 2)):
            euros += 100_000 * wrong * (number % 2)
            sentences.append(f"In {year} depot {depot} took in {euros:,} euros [{number}].")
    return " ".join(sentences), sources


def cost_of_checking(rows: int) -> tuple[int, int, float, float]:
    """Return the sources' characters, the calls, and code's seconds before showing and in all."""
    answer, sources = ledgers(rows)
    calls = []

    async def quote_the_first(cases):
        calls.append(cases)
        return [Judgement("supported", case.excerpts[0].text) for case in cases]

    began = time.perf_counter()
    check = Check(answer, Evidence(sources))
    check.result()
    shown = time.perf_counter() - began
    asyncio.run(judge_all(check, quote_the_first, DEFAULT_PROFILE))
    check.result()
    size = sum(len(passage) for source in sources for passage in source.passages)
    return size, len(calls), shown, time.perf_counter() - began
