"""An answer that repeats its question matches any page that a search for the question finds."""

import pytest

from agent.verifying.check import check_answer
from agent.verifying.contract import Citable

QUESTION = "Who is the brother of the keeper of Harrow Light?"
ANSWER = "The brother of the keeper of Harrow Light is Tom Avery [1]."
FILLER = "Storms are common. Boats shelter in winter. Seals rest on the rocks."


def claim_of(answer, page, question=QUESTION, title=""):
    [claim] = check_answer(
        answer, [Citable(1, "https://a.example/", title, [page])], [question]
    ).claims
    return claim


@pytest.mark.parametrize(
    ("title", "page"),
    [
        ("", "Tom Avery is the brother of the keeper of Harrow Light."),
        ("Harrow Light", "Its keeper lives alone. Her brother is Tom Avery."),
        ("Tom Avery", "He is a fisherman, and brother to the keeper of Harrow Light."),
        ("", "Avery is the brother of the keeper of Harrow Light."),
    ],
)
def test_a_name_that_stands_with_what_was_asked_matches(title, page):
    assert claim_of(ANSWER, page, title=title).verdict == "supported"


@pytest.mark.parametrize(
    "page",
    [
        "Tom Avery is the brother of the keeper of Sandwick Light.",
        "Tom Avery once painted Harrow Light.",
        f"The keeper of Harrow Light has a brother. {FILLER} Tom Avery took the photographs.",
    ],
)
def test_a_name_that_stands_apart_from_what_was_asked_keeps_its_source_but_gets_no_mark(page):
    claim = claim_of(ANSWER, page)
    assert (claim.verdict, claim.sources) == ("unchecked", [1])


def test_a_figure_from_a_page_that_never_names_the_subject_gets_no_mark():
    question = "How tall is the tower of Harrow Light?"
    answer, page = "The tower of Harrow Light is 31 m tall [1].", "The tower is 31 m tall."
    assert claim_of(answer, page, question, "Harrow Light").verdict == "supported"
    assert claim_of(answer, page, question, "Sandwick Light").verdict == "unchecked"


def test_the_same_holds_in_chinese():
    question, answer = "崀山索道的设计者是谁？", "崀山索道的设计者是张建国[1]。"
    assert claim_of(answer, "崀山索道的设计者是张建国。", question).verdict == "supported"
    assert claim_of(answer, "张建国游览了崀山。", question).verdict != "supported"
