"""The statements to be judged, and answers made of them."""

import random
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from agent.evidence.source_text import Citable
from agent.records.claims import Claim
from agent.verifying.check import Check, Evidence
from benchmarks.data import is_for_tuning, rows
from language.passages import cut

STATEMENTS = 9  # in one answer


class Item(NamedTuple):
    id: str
    label: str
    source: str
    statement: str
    kind: str = ""
    language: str = "en"


def contrast_answers(tuning: bool = False) -> list[list[Item]]:
    """Shuffled, and never with both statements of one source in one answer."""
    triples = rows(Path(__file__).with_name("tuning.jsonl" if tuning else "contrast.jsonl"))
    chance = random.Random(0)
    numbered = chance.sample(list(enumerate(triples)), len(triples))
    orders = [chance.sample(["true", "false"], 2) for _ in triples]
    return [
        answer
        for turn in (0, 1)
        for answer in _answers(
            [
                Item(f"{n}-{o[turn]}", o[turn], t["source"], t[o[turn]], t["kind"], t["language"])
                for (n, t), o in zip(numbered, orders, strict=True)
            ]
        )
    ]


def wice_answers(folder: Path, count: int, tuning: bool = False) -> list[list[Item]]:
    """The first claims of each label. Few are not supported, so the tuning half tops them up."""
    claims = rows(folder / "dev.jsonl")
    items = [
        Item(row["id"], label, row["evidence"], row["claim"])
        for label in ("supported", "not_supported")
        for row in _of_label(claims, label, tuning)[:count]
    ]
    return _answers(random.Random(0).sample(items, len(items)))


def check_of(answer: Sequence[Item]) -> Check:
    """Each statement is a paragraph that cites its own source, which has no title."""
    sources = [Citable(n, "", "", cut(item.source)) for n, item in enumerate(answer, 1)]
    return Check(
        "\n\n".join(_cited(i.statement, n) for n, i in enumerate(answer, 1)), Evidence(sources)
    )


def claims_by_item(check: Check, count: int) -> list[list[Claim]]:
    text, claims = check.result()
    grouped: list[list[Claim]] = [[] for _ in range(count)]
    for claim in claims:
        grouped[text.count("\n\n", 0, claim.start)].append(claim)
    return grouped


def verdict_of(claims: Sequence[Claim]) -> str:
    """A statement of several sentences is flagged if one is, and supported if all are."""
    verdicts = {claim.verdict for claim in claims}
    if "unsupported" in verdicts:
        return "unsupported"
    return "supported" if verdicts == {"supported"} else "unchecked"


def _of_label(claims, label, tuning):
    labelled = [row for row in claims if row["label"] == label]
    own = [row for row in labelled if is_for_tuning(row) == tuning]
    return own + [row for row in reversed(labelled) if row not in own]


def _answers(items: list[Item]) -> list[list[Item]]:
    return [items[start : start + STATEMENTS] for start in range(0, len(items), STATEMENTS)]


def _cited(statement: str, number: int) -> str:
    if statement.endswith("|"):
        return f"{statement[:-1]}[{number}] |"
    return f"{' '.join(statement.split())} [{number}]"
