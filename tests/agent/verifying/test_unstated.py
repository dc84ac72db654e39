"""What a source leaves unsaid, beside what it says otherwise."""

import pytest

from agent.verifying.check import check_answer
from agent.verifying.contract import Citable

BRIDGE = "Local masons rebuilt the old stone bridge across the river"
PARKS = "The forest park has three lakes. The United Nations lists it."
CHINESE = "当地工匠重建了横跨河流的古老石桥。"


def first_claim(answer, *pages, given=()):
    sources = [Citable(n, f"https://{n}.example/", "", [page]) for n, page in enumerate(pages, 1)]
    return check_answer(answer, sources, given).claims[0]


def verdict(answer, *pages, given=()):
    return first_claim(answer, *pages, given=given).verdict


@pytest.mark.parametrize(
    ("ours", "theirs"),
    [
        ("in 1987", "last spring"),
        ("after the 1987 flood", "after a flood"),
        ("in 1987", "on 4 June"),
        ("on 4 June 1987", "on 4 June"),
        ("on 4 June 1987", "in June 1987"),
        ("in Hunan", "last spring"),
    ],
)
def test_a_year_or_name_that_the_source_leaves_unsaid_is_flagged(ours, theirs):
    assert verdict(f"{BRIDGE} {ours}.", f"{BRIDGE} {theirs}.") == "unsupported"


def test_an_added_year_is_flagged_in_chinese():
    assert verdict(f"1987年，{CHINESE}", CHINESE) == "unsupported"
    assert verdict(f"1987年，{CHINESE}", f"1978年，{CHINESE}") == "unsupported"


@pytest.mark.parametrize(
    ("ours", "theirs"),
    [
        ("in 1987", "in 1978"),
        ("in 1987", "in 1616"),
        ("in 1987", "today.\nPublished 4 June 1992"),
        ("on 4 June 1987", "on 5 June"),
        ("on 4 June 1987", "in July 1987"),
        ("in Hunan", "in Hubei"),
    ],
)
def test_a_year_or_name_that_the_source_gives_otherwise_is_flagged(ours, theirs):
    assert verdict(f"{BRIDGE} {ours}.", f"{BRIDGE} {theirs}.") == "unsupported"


def test_a_silent_source_does_not_hide_one_that_disagrees():
    assert verdict(f"{BRIDGE} in 1987 [1].", f"{BRIDGE}.", f"{BRIDGE} in 1978.") == "unsupported"


@pytest.mark.parametrize(
    "ours",
    ["for 1987 yuan", "for 1987", "and the 1800 steps", "at 08:05", "on 4 June", "for train G88"],
)
def test_an_added_quantity_time_day_or_code_is_flagged(ours):
    assert verdict(f"{BRIDGE} {ours}.", f"{BRIDGE}.") == "unsupported"


@pytest.mark.parametrize("sentence", ["It was rebuilt in 1987.", "The bridge is in Hunan."])
def test_a_year_or_name_that_is_the_point_of_a_short_sentence_is_flagged(sentence):
    assert verdict(sentence, f"{BRIDGE}.") == "unsupported"


@pytest.mark.parametrize(
    "sentence",
    [
        "A storm in 1987 wrecked the harbour, sank ferries and closed the bridge.",
        "Floods closed the harbour in May.",
        "Floods closed the Great Hall.",
        'Singers recorded "I Will Wait" underwater.',
    ],
)
def test_a_fact_that_matches_nothing_is_flagged(sentence):
    page = f"{BRIDGE} in May 1987, by the Great Hall, and said they will wait."
    assert verdict(sentence, page) == "unsupported"


@pytest.mark.parametrize("answer", ["Paris", "The answer is Paris.", "Forest Whitaker", "李白。"])
def test_a_bare_name_that_no_source_has_is_flagged(answer):
    assert verdict(answer, PARKS, CHINESE) == "unsupported"


def test_a_bare_name_is_not_flagged_when_stated_given_or_perhaps_translated():
    assert verdict("UN", PARKS) != "unsupported"
    assert verdict("Paris", PARKS, given=["Paris or Rome?"]) == "unchecked"
    assert verdict("Paris", CHINESE) == "unchecked"


@pytest.mark.parametrize("answer", ["Yes.", "No.", "Done."])
def test_a_bare_yes_is_no_name(answer):
    assert verdict(answer, PARKS) == "unchecked"


def test_the_name_that_answers_a_question_is_found_among_many_like_sources():
    question = "Which river flows past Harrow Light in Gull Bay?"
    alike = [f"A river flows past Harrow Light in Gull Bay, says guide {n}." for n in "abcde"]
    answer = "The river that flows past Harrow Light in Gull Bay is the Anner."
    claim = first_claim(answer, *alike, "The river Anner flows there.", given=[question])
    assert claim.verdict == "unchecked"  # the page with the name does not speak of the light
    assert 6 in claim.sources
