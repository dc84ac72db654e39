"""What code decides, and how much of a judge's word it takes."""

import pytest

from agent.evidence.source_text import Citable
from agent.verifying.check import Check, Evidence
from agent.verifying.contract import Judgement
from benchmarks.verdicts.scripted import QUOTES, falsely_supported

PARK = """An adult ticket costs 120 yuan. Children pay 60 yuan. The main trail is 8 km long.
The north trail is not open in winter. It is a myth that the caves were dug by monks.
Is the lake safe for swimming? It is impossible to camp here.
The park has three lakes. Maps are free.
Common myths:
Bears live in the valley.
The hill is a volcano.
It snows in July.
"""
SHEET = "部门: 市场部 | 预算: 38000\n部门: 研发部 | 预算: 52000"
SOURCES = [
    Citable(1, "https://park.example/", "Langshan guide", [PARK]),
    Citable(2, "file:budget.csv", "budget.csv", [SHEET]),
]


def claims_of(text, *judgements, sources=SOURCES, **evidence):
    """The judgements go, in order, to the statements that code leaves undecided."""
    check = Check(text, Evidence(sources, **evidence))
    for entry, judgement in zip(check.undecided, judgements, strict=bool(judgements)):
        check.case(entry)
        check.accept(entry, Judgement(*judgement))
    return check.result()[1]


def outcome(text, *judgements, **options):
    [claim] = claims_of(text, *judgements, **options)
    return claim.reason or claim.verdict


@pytest.mark.parametrize("text", ["Children pay 60 yuan.", "- **children** pay 60 yuan [1]"])
def test_even_a_repeated_sentence_is_supported_only_by_a_judge(text):
    assert outcome(text) == "unchecked"
    [claim] = claims_of(text, ("supported", "Children pay 60 yuan."))
    assert (claim.verdict, claim.sources, claim.quote) == (
        "supported",
        [1],
        "Children pay 60 yuan.",
    )


@pytest.mark.parametrize(
    "text",
    [
        "The north trail is open in winter [1].",
        "The caves were dug by monks [1].",
        "The lake is safe for swimming [1].",
        "Is the lake safe for swimming.",
        "Bears live in the valley [1].",
        "It snows in July.",
        "The north trail is not open in winter [2].",
        "Children pay 120 yuan [1].",
        "A child's ticket is 60 yuan [1].",
        "换了酒店。",
    ],
)
def test_shared_words_earn_no_mark(text):
    assert outcome(text) == "unchecked"


@pytest.mark.parametrize(
    ("text", "missing"),
    [
        ("An adult ticket costs 130 yuan [1].", "130 yuan"),
        ("An adult ticket costs $120 [1].", "$120"),
        ("The main trail is 8 miles long.", "8 miles"),
        ("An adult ticket costs 120 yuan or so [2].", "120 yuan"),
        ("The ticket costs 999 yuan and includes:", "999 yuan"),
        ("Go was released in 2009.", "2009"),
        ("Hope Island has 300 people.", "300"),
        ("The ride costs 180 yuan.", "180 yuan"),  # a sum only by chance
    ],
)
def test_a_figure_that_the_cited_sources_lack_is_flagged(text, missing):
    [claim] = claims_of(text)
    assert (claim.verdict, claim.reason, claim.missing) == ("unsupported", "figure", [missing])


def test_a_flagged_figure_comes_with_the_nearest_sentence():
    [claim] = claims_of("Adult tickets cost 130 yuan.")
    assert (claim.quote, claim.passage) == ("", "An adult ticket costs 120 yuan.")


def test_a_figure_from_the_user_or_a_tool_is_not_flagged():
    assert outcome("You have 900 yuan.", given=["My budget is 900元"]) == "unchecked"
    assert outcome("That makes 77.", ("not_stated",), tool_results=["70 + 7 = 77"]) == "unchecked"


@pytest.mark.parametrize("text", ["## Langshan in 3 days", "Is 400 yuan too much?", "Day 2: rest"])
def test_headings_questions_and_numbering_state_no_figure(text):
    assert outcome(text) == "unchecked"


@pytest.mark.parametrize(
    ("text", "verdict", "quote", "expected"),
    [
        ("儿童票60元。", "supported", "children pay 60 yuan", "supported"),
        (
            "It is 120 or 60 yuan.",
            "supported",
            "An adult ticket costs 120 yuan… Children pay 60 yuan",
            "supported",
        ),
        ("Adults pay 60 yuan.", "supported", "An adult ticket … 60 yuan", "unchecked"),
        ("Children pay 120 yuan.", "supported", "120 yuan, children", "unchecked"),
        ("Go in winter.", "supported", "The north trail is", "unchecked"),
        ("You can camp here.", "supported", "“possible to camp here”", "unchecked"),
        ("There are five lakes.", "supported", "The park has three lakes.", "unchecked"),
        ("Children pay 120 yuan.", "supported", "Children pay 60 yuan.", "unchecked"),
        ("Children pay 120 yuan.", "supported", "Children pay 120 yuan.", "unchecked"),
        ("市场部的预算是52000元[2]。", "supported", "部门: 市场部 | 预算: 38000", "unchecked"),
        ("市场部的预算是52000元[2]。", "supported", "研发部 | 预算: 52000", "unchecked"),
        ("市场部的预算是52000元[2]。", "supported", SHEET, "unchecked"),
        ("研发部的预算是52000元[2]。", "supported", SHEET, "supported"),
        ("研发部的预算是52000元[2]。", "contradicted", "市场部 | 预算: 38000", "unchecked"),
        ("Monks dug the caves.", "supported", "the caves were dug by monks", "unchecked"),
        ("You can go in winter.", "supported", "open in winter", "unchecked"),
        ("You can camp here.", "supported", "possible to camp here", "unchecked"),
        ("The trail is paved.", "supported", "trail", "unchecked"),
        ("The trail is paved.", "supported", "", "unchecked"),
        ("The trail is paved.", "not_stated", "", "not_stated"),
        ("Bring a coat.", "no_fact", "", "unchecked"),
        ("Go in winter.", "contradicted", "The north trail is not open in winter.", "contradicted"),
        ("Go in winter.", "contradicted", "Everything shuts in winter.", "unchecked"),
    ],
)
def test_a_judgement_counts_as_far_as_its_quote_bears_it_out(text, verdict, quote, expected):
    assert outcome(text, (verdict, quote)) == expected


@pytest.mark.parametrize("quote", [None, *QUOTES.values()])
def test_no_false_statement_of_the_contrast_set_passes_without_a_real_quote(quote):
    assert falsely_supported(quote) == []


def test_each_cell_of_a_table_has_its_own_verdict():
    table = (
        "| Who | Price | Note |\n|---|---|---|\n| Adult | 120 yuan | – |\n| Child | 70 yuan [1] | |"
    )
    claims = claims_of(table, ("supported", "An adult ticket costs 120 yuan."))
    assert [(claim.text, claim.verdict, claim.sources) for claim in claims] == [
        ("Adult, Price: 120 yuan", "supported", [1]),
        ("Child, Price: 70 yuan", "unsupported", [1]),
    ]


def test_an_empty_cell_keeps_its_column():
    [claim] = claims_of("| Item | Adult | Child |\n|---|---|---|\n| Zoo || 60 yuan |")
    assert claim.text == "Zoo, Child: 60 yuan"


def test_a_struck_out_quote_supports_nothing():
    source = Citable(1, "", "Lease", ["[struck out: Rent is monthly. Pets are allowed.] No dogs."])
    agreed = ("supported", "Pets are allowed.")
    assert outcome("Pets are allowed.", agreed, sources=[source]) == "unchecked"


PRICES = "An adult ticket costs 120 yuan. Children pay 60 yuan. "
ADULT, CHILD = (
    ("supported", "An adult ticket costs 120 yuan"),
    ("supported", "Children pay 60 yuan"),
)


@pytest.mark.parametrize(
    ("sentence", "working"),
    [
        ("Together that is 180 yuan.", "120 + 60 = 180"),
        ("An adult pays 2 times as much.", "120 ÷ 60 = 2"),
        ("A child pays 50% of it.", "60 ÷ 120 = 50%"),
        ("三位成人一共360元。", "120 × 3 = 360"),
        ("Two adults and one child pay 300 yuan in total.", "120 × 2 + 60 = 300"),
        ("You have 380 yuan left.", "500 − 120 = 380"),
    ],
)
def test_a_figure_that_follows_from_others_is_shown_with_its_working(sentence, working):
    given = ["We are 3, with 500 yuan."]
    claim = claims_of(PRICES + sentence, ADULT, CHILD, ("not_stated",), given=given)[-1]
    assert (claim.verdict, claim.working) == ("unchecked", [working])


def test_a_sum_is_supported_only_if_judged_so_and_its_parts_are():
    agreed = ("supported", "An adult ticket costs 120 yuan. Children pay 60 yuan.")
    assert (
        claims_of(f"{PRICES}The total is 180 yuan.", ADULT, CHILD, agreed)[-1].verdict
        == "supported"
    )
    assert claims_of(f"{PRICES}The total is 190 yuan.")[-1].reason == "figure"
    doubtful = "Dogs pay 120 yuan. Children pay 60 yuan. The total is 180 yuan."
    last = claims_of(doubtful, ("not_stated",), CHILD, agreed)[-1]
    assert (last.verdict, last.working) == ("unchecked", [])


def test_a_conversion_is_shown_with_its_working():
    [claim] = claims_of("The trail is 5 miles.", ("supported", "The main trail is 8 km long."))
    assert (claim.verdict, claim.working) == ("supported", ["8 km = 4.97 miles"])


def test_the_judge_is_shown_the_deciding_sentence_of_a_long_source_in_another_language():
    filler = [f"Gulls wheel over quay {n} at dawn. " for n in range(300, 900)]
    source = Citable(1, "", "Harbour", [*filler[:400], "The ferry costs 14 euros. ", *filler[400:]])
    check = Check("渡轮票价14欧元[1]。", Evidence([source]))
    assert check.case(check.undecided[0]).excerpts[0].text.strip() == "The ferry costs 14 euros."
    assert outcome("渡轮很便宜[1]。", ("not_stated",), sources=[source]) == "unchecked"
