"""How often ranking brings the right passage to the model, beside plain BM25."""

import re
from collections.abc import Callable, Sequence

import bm25s
import rjieba

from benchmarks.data import Row, dataset, parser, print_header, print_shares, rows
from language.passages import cut
from language.ranking import Bm25

EVIDENCE_CHARACTERS = 2000

Search = Callable[[str], list[int]]
Method = Callable[[Sequence[str], Sequence[str]], Search]


def plain_bm25(passages: Sequence[str], titles: Sequence[str]) -> Search:
    """bm25s as it comes, over title and text in lower-case words."""

    def words(text: str) -> list[str]:
        return re.findall(r"\w+", " ".join(rjieba.cut(text.lower())))

    bm25 = bm25s.BM25()
    texts = [f"{title} {passage}" for title, passage in zip(titles, passages, strict=True)]
    bm25.index([words(text) for text in texts], show_progress=False)
    return lambda question: list((-bm25.get_scores(words(question))).argsort(kind="stable"))


def plainplan(passages: Sequence[str], titles: Sequence[str]) -> Search:
    index = Bm25(passages, titles)
    return lambda question: [number for number, _ in index.search(question)]


METHODS: dict[str, Method] = {"plain BM25": plain_bm25, "Plainplan": plainplan}


def multihop(questions: list[Row], method: Method, in_passages: bool) -> list[tuple[Row, bool]]:
    """For each hop, with earlier answers filled in: does its paragraph fit in the evidence?

    Cut into passages, a paragraph counts only if a piece that holds the hop's answer fits.
    """
    outcomes = []
    for row in questions:
        pieces = [
            (paragraph, text)
            for paragraph in row["paragraphs"]
            for text in (cut if in_passages else lambda whole: [whole])(paragraph["paragraph_text"])
        ]
        search = method([text for _, text in pieces], [p["title"] for p, _ in pieces])
        hops = row["question_decomposition"]
        for hop in hops:
            question = hop["question"]
            for number, earlier in enumerate(hops, 1):
                question = question.replace(f"#{number}", earlier["answer"])
            right = [
                n for n, (p, _) in enumerate(pieces) if p["idx"] == hop["paragraph_support_idx"]
            ]
            right = [n for n in right if hop["answer"] in pieces[n][1]] or right
            shown = within_budget(search(question), [len(text) for _, text in pieces])
            outcomes.append((row, any(number in shown for number in right)))
    return outcomes


def within_budget(order: list[int], lengths: list[int]) -> list[int]:
    """The best passages, up to the first one that does not fit whole."""
    room = EVIDENCE_CHARACTERS
    for place, number in enumerate(order):
        room -= lengths[number]
        if room < 0:
            return order[:place]
    return order


def chinese_qa(passages: list[Row], method: Method) -> list[tuple[Row, bool]]:
    search = method([row["context"] for row in passages], [row["title"] for row in passages])
    return [
        (row, number in search(qa["question"])[:3])
        for number, row in enumerate(passages)
        for qa in row["qas"]
    ]


def main() -> None:
    data = parser(__doc__).parse_args().data
    print_header()
    if folder := dataset(data, "multihop"):
        questions = rows(folder / "dev.jsonl")
        for in_passages, what in ((False, "paragraph"), (True, "answer's passage")):
            measure = f"multihop: a hop's {what} is within {EVIDENCE_CHARACTERS:,} characters"
            for name, method in METHODS.items():
                print_shares(measure, name, multihop(questions, method, in_passages))
    if folder := dataset(data, "chinese-qa"):
        for name, method in METHODS.items():
            outcomes = chinese_qa(rows(folder / "dev.jsonl"), method)
            print_shares("chinese-qa: the right passage is in the top three", name, outcomes)


if __name__ == "__main__":
    main()
