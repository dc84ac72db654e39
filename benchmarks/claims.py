"""How often the claim check flags a sentence, beside plain word overlap."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable

import rjieba
from bm25s.stopwords import STOPWORDS_EN_PLUS

from agent.verifying.check import check_answer
from agent.verifying.contract import Citable
from benchmarks.data import Row, dataset, parser, print_header, print_shares, rows
from benchmarks.echoes import Echo, chinese_echoes, english_echoes
from benchmarks.swaps import Case, chinese_cases, english_cases, swapped
from language.passages import cut

Method = Callable[[str, str], bool]


def word_overlap(sentence: str, source: str) -> bool:
    """Flags a sentence when the source has under half of its words."""

    def words(text: str) -> set[str]:
        return set(re.findall(r"\w+", " ".join(rjieba.cut(text.lower())))) - set(STOPWORDS_EN_PLUS)

    return len(words(sentence) & words(source)) < len(words(sentence)) / 2


def plainplan(sentence: str, source: str) -> bool:
    """The check sees the sentence and the source's text alone: no title, no question."""
    page = Citable(1, "https://example.org/", "", cut(source))
    checked = check_answer(f"{sentence.strip()} [1]", [page])
    return any(claim.verdict == "unsupported" for claim in checked.claims)


METHODS: dict[str, Method] = {"word overlap": word_overlap, "Plainplan": plainplan}


def print_labels(claims: list[Row]) -> None:
    for label in ("not_supported", "partially_supported", "supported"):
        labelled = [row for row in claims if row["label"] == label]
        for name, flags in METHODS.items():
            outcomes = [(row, flags(row["claim"], row["evidence"])) for row in labelled]
            print_shares(f"claims: flagged among {label.replace('_', ' ')}", name, outcomes)
    outcomes = [(row, has_new_number(row)) for row in claims if row["label"] == "supported"]
    print_shares("- supported, yet with a number that the evidence lacks", "digits", outcomes)


def has_new_number(row: Row) -> bool:
    """A check that catches every swapped number has to flag these too."""
    return not set(re.findall(r"\d+", row["claim"])) <= set(re.findall(r"\d+", row["evidence"]))


def print_swaps(language: str, cases: list[Case]) -> None:
    """Only sentences that a method passes unchanged count, so each flag is the swap's doing."""
    names = sorted({name for case in cases for name in case.names})
    for name, flags in METHODS.items():
        passed = [case for case in cases if not flags(case.sentence, case.source)]
        for from_source, origin in (
            (False, "a new value"),
            (True, "one from elsewhere in the source"),
        ):
            by_kind = defaultdict(list)
            for case in passed:
                for kind, sentence in swapped(case, names, from_source):
                    by_kind[kind].append((case.row, flags(sentence, case.source)))
            every = [outcome for outcomes in by_kind.values() for outcome in outcomes]
            print_shares(f"{language}: flagged after a swap for {origin}", name, every)
            if flags is plainplan:
                for kind, outcomes in sorted(by_kind.items()):
                    print_shares(f"- of a {kind}", name, outcomes)


def print_echoes(echoes: Iterable[Echo]) -> None:
    by_kind = defaultdict(list)
    for echo in echoes:
        claims = check_answer(echo.sentence, echo.sources, [echo.question]).claims
        by_kind[echo.kind].append((echo.row, claims[-1].verdict == "supported"))
    for kind, outcomes in sorted(by_kind.items()):
        print_shares(f"question plus a name, marked as matching: {kind}", "Plainplan", outcomes)


def main() -> None:
    data = parser(__doc__).parse_args().data
    print_header()
    if folder := dataset(data, "claims"):
        claims = rows(folder / "dev.jsonl")
        print_labels(claims)
        print_swaps("English", english_cases(claims))
    if folder := dataset(data, "chinese-qa"):
        passages = rows(folder / "dev.jsonl")
        cases = chinese_cases(passages)
        for name, flags in METHODS.items():
            outcomes = [(case.row, flags(case.sentence, case.source)) for case in cases]
            print_shares("Chinese: flagged among a source's own sentences", name, outcomes)
        print_swaps("Chinese", cases)
        print_echoes(chinese_echoes(passages))
    if folder := dataset(data, "multihop"):
        print_echoes(english_echoes(rows(folder / "dev.jsonl")))


if __name__ == "__main__":
    main()
