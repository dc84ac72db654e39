import bm25s
import pytest

from benchmarks.retrieval import chinese_qa, multihop, plainplan
from language.ranking import Bm25
from language.terms import terms
from tests.support.datasets import dataset, rows

PASSAGES = [
    "The park has many birds.",
    "Tickets for the park cost 120 yuan.",
    "崀山门票一百二十元。",
    "Trains leave hourly.",
]


def rank(question, passages, titles=None):
    return Bm25(passages, titles).search(question)


def order(matches):
    return [index for index, _ in matches]


def test_only_matching_passages_come_back_best_first():
    assert order(rank("How much is a park ticket?", PASSAGES)) == [1, 0]
    assert order(rank("崀山的门票多少钱", PASSAGES)) == [2]


@pytest.mark.parametrize(
    ("question", "passages"),
    [("volcano", PASSAGES), ("the", PASSAGES), ("", PASSAGES), ("park", []), ("park", ["", "?"])],
)
def test_no_match_gives_nothing(question, passages):
    assert rank(question, passages) == []


def test_a_term_that_every_passage_has_still_matches():
    assert order(rank("park", ["park", "park"])) == [0, 1]


def test_a_title_tells_like_passages_apart():
    passages = ["Tickets cost 90 yuan.", "Tickets cost 120 yuan."]
    assert order(rank("Langshan tickets", passages, ["Hengshan", "Langshan"])) == [1, 0]


def test_scores_are_those_of_a_bm25_library():
    passages = ["park park parking", "A bird. Park birds, many birds!", "", "train", "spark train"]
    library = bm25s.BM25()
    library.index([terms(passage) for passage in passages], show_progress=False)
    expected = dict(enumerate(library.get_scores(terms("park bird train"))))
    assert {2: 0} | dict(rank("park bird train", passages)) == pytest.approx(expected, rel=1e-5)


def test_the_question_as_a_phrase_beats_its_words_repeated():
    passages = [
        "Park, park! Birds and tickets, birds and tickets.",
        "A park ticket is 5 euros, sir.",
    ]
    assert order(rank("park tickets", passages)) == [1, 0]
    assert order(rank("tickets park", passages)) == [0, 1]


def hits(outcomes):
    return sum(held for _, held in outcomes)


def test_real_questions_find_their_paragraph():
    outcomes = multihop(rows(dataset("multihop") / "dev.jsonl"), plainplan, False)
    assert hits(outcomes) >= 0.85 * len(outcomes)


def test_real_chinese_questions_find_their_passage():
    outcomes = chinese_qa(rows(dataset("chinese-qa") / "dev.jsonl"), plainplan)
    assert hits(outcomes) >= 0.99 * len(outcomes)


def test_a_phrase_does_not_run_on_from_the_title_into_the_text():
    index = Bm25(["Rent was never recorded.", "It is said that Brill rent doubled."], ["Brill"] * 2)
    assert index.search("Brill rent")[0][0] == 1
