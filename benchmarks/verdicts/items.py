"""The answers to be judged, each made of labelled statements."""

import random
import tomllib
from collections.abc import Iterator, Sequence
from datetime import date
from pathlib import Path
from typing import NamedTuple

from agent.evidence.source_text import Citable
from agent.models.profile import DEFAULT_PROFILE, ModelProfile
from agent.records.claims import Claim
from agent.verifying.check import Check
from agent.verifying.evidence import Evidence
from benchmarks.data import is_for_tuning, rows
from language.passages import cut

STATEMENTS = 9  # in an answer that is put together from unrelated ones


class Item(NamedTuple):
    label: str  # empty for a heading, or whatever else only holds the answer together
    kind: str
    text: str


class Answer(NamedTuple):
    id: str
    items: Sequence[Item]
    sources: Sequence[Citable]
    question: str = ""
    language: str = ""

    def check(self, profile: ModelProfile = DEFAULT_PROFILE) -> Check:
        evidence = Evidence(
            self.sources, given=[self.question], today=date.today(), language=self.language
        )
        text = "".join(item.text for item in self.items)
        return Check(text, evidence, profile, language=self.language)

    def claims_by_item(self, check: Check) -> Iterator[tuple[Item, list[Claim]]]:
        claims, end = check.result(as_written=True)[1], 0
        for item in self.items:
            span = range(end, end := end + len(item.text))
            if item.label:
                yield item, [claim for claim in claims if claim.start in span]


def whole_answers(tuning: bool = False) -> list[Answer]:
    file = Path(__file__).with_name("answers.toml" if tuning else "held_out.toml")
    written = tomllib.loads(file.read_text("utf-8"))
    return [
        Answer(
            id_,
            [Item(*item) for item in answer["items"]],
            [
                Citable(n, s["url"], s["title"], cut(s["text"]), published=s.get("published"))
                for n, s in enumerate(answer["sources"], 1)
            ],
            answer["question"],
            answer["language"],
        )
        for id_, answer in written.items()
    ]


def contrast_answers(tuning: bool = False) -> list[Answer]:
    """Shuffled, and never with both statements of one source in one answer."""
    triples = rows(Path(__file__).with_name("tuning.jsonl" if tuning else "contrast.jsonl"))
    chance = random.Random(0)
    chance.shuffle(triples)
    orders = [chance.sample(["true", "false"], 2) for _ in triples]
    return [
        answer
        for turn in (0, 1)
        for answer in _answers(
            f"contrast{'-tuning' * tuning}-{turn}",
            [
                (Item(order[turn], triple["kind"], triple[order[turn]]), triple["source"])
                for triple, order in zip(triples, orders, strict=True)
            ],
        )
    ]


def wice_answers(folder: Path, label: str, count: int, tuning: bool = False) -> list[Answer]:
    """The first claims of the label. Few are not supported, so the tuning half tops them up."""
    labelled = [row for row in rows(folder / "dev.jsonl") if row["label"] == label]
    own = [row for row in labelled if is_for_tuning(row) == tuning]
    chosen = (own + [row for row in reversed(labelled) if row not in own])[:count]
    pairs = [(Item(label, "", row["claim"]), row["evidence"]) for row in chosen]
    return _answers(f"wice{'-tuning' * tuning}-{label}-{count}", pairs)


def verdict_of(claims: Sequence[Claim]) -> str:
    """A statement of several sentences is flagged if one is, and supported if all are."""
    verdicts = {claim.verdict for claim in claims}
    if "unsupported" in verdicts:
        return "unsupported"
    return "supported" if verdicts == {"supported"} else "unchecked"


def _answers(name: str, pairs: Sequence[tuple[Item, str]]) -> list[Answer]:
    """Each statement is a paragraph that cites its own source, which has no title."""
    answers = []
    for start in range(0, len(pairs), STATEMENTS):
        numbered = list(enumerate(pairs[start : start + STATEMENTS], 1))
        items = [item._replace(text=f"{_cited(item.text, n)}\n\n") for n, (item, _) in numbered]
        sources = [Citable(n, "", "", cut(source)) for n, (_, source) in numbered]
        answers.append(Answer(f"{name}-{start}", items, sources))
    return answers


def _cited(statement: str, number: int) -> str:
    if statement.endswith("|"):
        return f"{statement[:-1]}[{number}] |"
    return f"{' '.join(statement.split())} [{number}]"
