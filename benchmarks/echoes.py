"""Answers that repeat their question and add a name: the right one, or another page's subject."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from agent.verifying.contract import Citable
from benchmarks.data import Row

WRONG_NAMES = 3


class Echo(NamedTuple):
    row: Row
    kind: str
    question: str
    sentence: str
    sources: list[Citable]


def english_echoes(questions: list[Row]) -> Iterator[Echo]:
    """Each MuSiQue question, and each of its hops that is a whole question by itself."""
    for row in questions:
        hops = [
            hop for hop in row["question_decomposition"] if not re.search("#|>>", hop["question"])
        ]
        for kind, asked in [("several hops", row), *(("one hop", hop) for hop in hops)]:
            if asked["answer"][0].isupper():
                yield from _english(row, kind, asked["question"], asked["answer"])


def _english(row: Row, kind: str, question: str, answer: str) -> Iterator[Echo]:
    pages = row["paragraphs"]
    sources = [_source(n, p["title"], p["paragraph_text"]) for n, p in enumerate(pages, 1)]
    distractors = [page for page in pages if not page["is_supporting"]]
    distractors.sort(key=lambda page: -len(_words(question) & _words(page["paragraph_text"])))
    titles = dict.fromkeys(page["title"].partition(" (")[0] for page in distractors)
    wrong = [title for title in titles if _words(title) - _words(f"{question} {answer}")]
    for name in [answer, *wrong[:WRONG_NAMES]]:
        label = f"{kind}, {'right' if name == answer else 'wrong'}"
        yield Echo(row, label, question, f"{question.rstrip('? ')} is {name}.", sources)


def chinese_echoes(passages: list[Row]) -> Iterator[Echo]:
    """CMRC's questions of who or where, rightly answered."""
    for row in passages:
        for qa in row["qas"]:
            answer = qa["answers"][0]["text"]
            if len(answer) < 10 and re.search("谁|哪里", qa["question"]):
                sentence = re.sub("谁|哪里", answer, qa["question"]).rstrip("？?") + "。"
                source = _source(1, row["title"], row["context"])
                yield Echo(row, "Chinese, one hop, right", qa["question"], sentence, [source])


def _source(number: int, title: str, text: str) -> Citable:
    return Citable(number, f"https://example.org/{number}", title, [text])


def _words(text: str) -> set[str]:
    return set(re.findall(r"\w{3,}", text.lower()))
