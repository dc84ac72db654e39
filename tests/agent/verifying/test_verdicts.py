"""What code decides, and how much of a judge's word it takes."""

from datetime import date

import pytest

from agent.evidence.source_text import Citable
from agent.models.profile import BUILTIN_PROFILE, DEFAULT_PROFILE
from agent.records.wording import badge_of
from agent.verifying.check import Check
from agent.verifying.contract import Judgement
from agent.verifying.evidence import Evidence
from benchmarks.verdicts.scripted import QUOTES, falsely_supported
from tests.support.datasets import dataset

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
ADULT = ("supported", "An adult ticket costs 120 yuan.")
BOTH = ("supported", "An adult ticket costs 120 yuan. Children pay 60 yuan.")


def claims_of(text, *judgements, sources=SOURCES, weak=False, language="", **evidence):
    """The judgements go to the statements in order. Without any, code decides alone."""
    profile = BUILTIN_PROFILE if weak else DEFAULT_PROFILE
    check = Check(text, Evidence(sources, **evidence), profile, language=language)
    for entry, judgement in zip(check.undecided, judgements, strict=bool(judgements)):
        while entry.look:
            check.case(entry)
            check.accept(entry, Judgement(*judgement))
    check.decide_without_judge()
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
        ("The main trail is 8 miles long [1].", "8 miles"),
        ("An adult ticket costs 120 yuan or so [2].", "120 yuan"),
        ("The ticket costs 999 yuan [1] and includes:", "999 yuan"),
        ("Go was released in 2009 [1].", "2009"),
    ],
)
def test_a_figure_that_the_cited_sources_lack_is_flagged(text, missing):
    [claim] = claims_of(text)
    assert (claim.verdict, claim.reason, claim.missing) == ("unsupported", "figure", [missing])


def test_a_flagged_figure_comes_with_the_nearest_sentence():
    [claim] = claims_of("Adult tickets cost 130 yuan [1].")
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
        ("You can camp here.", "supported", "“possible to camp here”", "unchecked"),
        ("There are five lakes.", "supported", "The park has three lakes.", "unchecked"),
        ("Children pay 120 yuan.", "supported", "Children pay 60 yuan.", "unchecked"),
        ("Children pay 120 yuan.", "supported", "Children pay 120 yuan.", "unchecked"),
        ("市场部的预算是52000元[2]。", "supported", "部门: 市场部 | 预算: 38000", "unchecked"),
        ("市场部的预算是52000元[2]。", "supported", "研发部 | 预算: 52000", "unchecked"),
        ("市场部的预算是52000元[2]。", "supported", SHEET, "unchecked"),
        ("研发部的预算是52000元[2]。", "supported", SHEET, "supported"),
        ("研发部的预算是52000元[2]。", "contradicted", "市场部 | 预算: 38000", "unchecked"),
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
    claims = claims_of(table, ADULT, ("not_stated",))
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


@pytest.mark.parametrize(
    ("text", "judgement", "expected"),
    [
        ("Monks dug the caves.", ("supported", "the caves were dug by monks"), "unchecked"),
        ("You can go in winter.", ("supported", "open in winter"), "unchecked"),
        ("Maps are given away [1].", ("supported", "Maps are free."), "supported"),
        ("Maps cost nothing [1].", ("contradicted", "Maps are free."), "unchecked"),
        ("Maps cost nothing [1].", ("not_stated",), "unchecked"),
        ("Set out by 7:15 [1].", ("not_stated",), "unchecked"),
        ("Take 35 yuan for lunch.", ("contradicted", "Children pay 60 yuan."), "unchecked"),
        ("Children pay 75 yuan [1].", ("contradicted", "Children pay 60 yuan."), "figure"),
        ("Children pay 75 yuan [1].", ("supported", "Children pay 75 yuan."), "unchecked"),
        ("Children pay 75 yuan [1].", ("contradicted", "Maps are free."), "unchecked"),
        ("Camping is free [1].", ("supported", "Maps are free."), "unchecked"),
        ("Two adults pay 240 yuan [1].", (*ADULT, "2 * 120"), "supported"),
        ("Two adults pay 240 yuan [1].", ("contradicted", ADULT[1], "120 + 120 + 60"), "unchecked"),
        ("Two adults pay 840 yuan [1].", (*ADULT, "7 * 120"), "unchecked"),
        ("We pay 1,020 yuan [1].", ("contradicted", ADULT[1], "8 adults * 120 + 6"), "unchecked"),
        ("Children pay 75 yuan [1].", ("contradicted", "Children pay 60 yuan.", "75"), "figure"),
        ("You get a map for nothing [1].", ("supported", "The park has three lakes."), "unchecked"),
    ],
)
def test_a_weak_judge_is_believed_only_where_code_can_see_it_too(text, judgement, expected):
    assert outcome(text, judgement, weak=True) == expected


@pytest.mark.parametrize(
    "text", ["Set out by 7:15 [1].", "Take 35 yuan for lunch.", "I did not read the 2027 prices."]
)
def test_what_the_judge_calls_no_claim_has_no_mark_whatever_its_figures(text):
    assert outcome(text, ("no_fact",)) == "unchecked"


@pytest.mark.parametrize("weak", [False, True])
def test_advice_beside_a_true_figure_is_no_wrong_figure(weak):
    text, sources = "It leaves at 08:05 [1], so set out by 7:15.", [Citable(1, "", "", [TIMES])]
    assert outcome(text, ("supported", TIMES), sources=sources, weak=weak) == "unchecked"


TIMES = "The boat leaves at 08:05 and lands at 09:40. It runs from 3 March 2027 to 10 April 2027."


def worked_out(text, verdict, quote, working, **options):
    sources = [*SOURCES, Citable(3, "", "Boat", [TIMES])]
    given = ["We are 3, with 500 yuan."]
    [claim] = claims_of(text, (verdict, quote, working), sources=sources, given=given, **options)
    return badge_of(claim), *claim.working


@pytest.mark.parametrize(
    ("text", "working", "shown"),
    [
        ("Together that is 180 yuan [1].", "120 + 60", "120 + 60 = 180"),
        ("A child pays 50% of it.", "60 / 120", "60 ÷ 120 = 50%"),
        ("A child pays 50% less.", "(120 - 60) / 120 * 100", "(120 - 60) ÷ 120 × 100 = 50%"),
        ("三位成人一共360元。", "120*3", "120×3 = 360"),
        ("2 × 120 yuan + 60 yuan = 300 yuan.", "2 * 120 + 60 = 300", "2 × 120 + 60 = 300"),
        ("For 14 children it is 840 yuan.", "14 * 60", "14 × 60 = 840"),
        ("You have 380 yuan left.", "500 - 120", "500 - 120 = 380"),
        ("You have 200 yuan left.", "2 * 120 + 60; 500 - 300", "500 - 300 = 200"),
        ("It takes 1 hour 35 minutes [3].", "09:40 - 08:05", "09:40 - 08:05 = 95 min"),
        ("It runs for 38 days [3].", "2027-04-10 - 2027-03-03", "2027-04-10 - 2027-03-03 = 38"),
        ("A week in, it is 10 March [3].", "2027-03-03 + 1 * 7", "2027-03-03 + 1 × 7 = 2027-03-10"),
    ],
)
def test_a_right_sum_is_green_with_its_working(text, working, shown):
    quote = TIMES if "[3]" in text else BOTH[1]
    assert worked_out(text, "supported", quote, working) == ("computed", shown)


@pytest.mark.parametrize("verdict", ["supported", "contradicted"])
def test_a_wrong_sum_is_flagged_with_the_right_value_whatever_the_judge_says(verdict):
    found = worked_out("Together that is 190 yuan [1].", verdict, BOTH[1], "120 + 60")
    assert found == ("miscalculated", "120 + 60 = 180")


@pytest.mark.parametrize(
    "working",
    ["120 + 70", "190", "190 * 1", "120 / 0", "120 ** 60", "len('a') + 120", "120 +", "(" * 999],
)
def test_a_working_proves_nothing_unless_it_is_a_sum_of_known_figures(working):
    assert worked_out("Together that is 190 yuan [1].", "supported", BOTH[1], working) == (None,)


def test_each_figure_of_a_working_has_its_origin_and_a_total_may_build_on_another():
    text = "Both pay 180 yuan. That leaves 320 yuan."
    judgements = (*BOTH, "120 + 60"), ("supported", "", "500 - 180")
    first, second = claims_of(text, *judgements, given=["I have 500 yuan."])
    assert [(b.figure, b.source) for b in first.basis] == [("120 yuan", 1), ("60 yuan", 1)]
    assert "Children pay 60 yuan." in first.basis[1].quote
    assert [(b.figure, b.quote) for b in second.basis] == [("500", ""), ("180", "120 + 60 = 180")]


@pytest.mark.parametrize(("ocr", "expected"), [("120 60", "supported"), ("720 60", "unchecked")])
def test_a_figure_that_a_model_read_in_a_picture_is_proof_only_if_ocr_saw_it_too(ocr, expected):
    sources = [SOURCES[0]._replace(ocr=ocr)]
    assert outcome("Adults pay 120 yuan [1].", ADULT, sources=sources) == expected
    assert outcome("Both pay 180 yuan [1].", (*BOTH, "120 + 60"), sources=sources) == expected


@pytest.mark.parametrize(
    ("text", "quote", "working"),
    [
        ("At 70, you get 15% off [1].", "Guests aged 65 and over get 15% off.", ""),
        ("It is 29 years old [1].", "It opened in 1998.", "2027 - 1998"),
        ("It is $95 for a single, or $210 [1].", "| Single | $95 | … | Suite | $210 |", ""),
    ],
)
def test_a_sentence_may_draw_on_the_user_on_today_and_on_two_rows(text, quote, working):
    sources = [Citable(1, "", "", [quote.replace(" … ", "\n| Twin | $150 |\n")])]
    known = {"sources": sources, "given": ["I am 70."], "today": date(2027, 5, 1)}
    assert outcome(text, ("supported", quote, working), **known) == "supported"


def test_a_calculate_step_is_a_working():
    step = "120 * 3 + 60 = 420"
    [claim] = claims_of("It comes to 420 yuan.", ("supported", step), tool_results=[step])
    assert (claim.verdict, claim.working) == ("supported", ["120 × 3 + 60 = 420"])


def test_a_wrong_conversion_is_flagged_with_the_right_value():
    found = worked_out("It is 7 miles [1].", "contradicted", "The main trail is 8 km long.", "")
    assert found == ("contradicted", "8 km = 4.97 miles")


@pytest.mark.parametrize("weak", [False, True])
def test_true_sentences_in_three_languages_are_green_and_none_is_flagged(weak):
    folder = dataset("misread") / "foreign-figures"
    answer, source = ((folder / f"{n}.txt").read_text("utf-8") for n in ("answer", "source"))
    options = {"sources": [Citable(1, "", "Figures", [source])], "weak": weak}
    agreed = [("supported", line) for line in source.splitlines()]
    assert [claim.verdict for claim in claims_of(answer, **options)] == ["unchecked"] * 4
    verdicts = [claim.verdict for claim in claims_of(answer, *agreed, **options)]
    assert verdicts == ["supported"] * 4 or (weak and "unsupported" not in verdicts)


@pytest.mark.parametrize("weak", [False, True])
@pytest.mark.parametrize(("figure", "expected"), [("1.250", "supported"), ("1,250", "figure")])
def test_a_figure_is_read_by_the_language_of_its_own_text(figure, expected, weak):
    quote = "The pass costs €1,250 for everyone who lives in the town."
    options = {"sources": [Citable(1, "", "", [quote])], "language": "de", "weak": weak}
    assert outcome(f"Preis: {figure} € [1].", ("supported", quote), **options) == expected


HEDGED = [
    ("Just shy of 300 people came [1].", "Last year 297 people came.", "<300"),
    ("Es kamen mehr als 8 Millionen Gäste [1].", "There were 8,936,817 guests.", ">8 Millionen"),
    ("游客有100多万[1]。", "去年游客有186万。", ">100万"),
    ("Sales slid by roughly 5% [1].", "The change in sales was -5.4%.", "~-5%"),
    ("The change in sales was -5% [1].", "Sales slid by 5%.", "-5%"),
]


@pytest.mark.parametrize(("text", "quote", "hedges"), HEDGED)
def test_a_hedged_figure_is_green_by_the_judges_reading_and_never_flagged(text, quote, hedges):
    known = {"sources": [Citable(1, "", "", [quote])]}
    assert outcome(text, ("supported", quote, "", hedges), **known) == "supported"
    assert outcome(text, ("supported", quote), **known) == "unchecked"
    assert outcome(text, ("contradicted", quote), weak=True, **known) == "unchecked"
    assert outcome(text, **known) == "unchecked"


@pytest.mark.parametrize(
    ("text", "hedges"),
    [
        ("Over 300 people came [1].", ">300"),
        ("About 400 people came [1].", "~400"),
        ("Under 200 people came [1].", "<200"),
        ("In all, 300 people came [1].", ""),
        ("They talked about 300 people [1].", ""),
        ("About 290 people came, and paid 50 yuan [1].", "~290"),
    ],
)
def test_a_hedge_proves_only_its_own_figure_on_its_own_side_and_nearby(text, hedges):
    quote = "Last year 290 people came, and paid 52 yuan."
    judgement = ("supported", quote, "", hedges)
    assert outcome(text, judgement, sources=[Citable(1, "", "", [quote])]) != "supported"


def test_a_rough_sum_is_worked_out():
    judgement = (*BOTH, "120 + 60", "<200")
    assert outcome("Both pay under 200 yuan [1].", judgement) == "supported"


def test_a_conversion_is_shown_with_its_working():
    [claim] = claims_of("The trail is 5 miles.", ("supported", "The main trail is 8 km long."))
    assert (claim.verdict, claim.working) == ("supported", ["8 km = 4.97 miles"])


def test_the_judge_is_shown_the_deciding_sentence_of_a_long_source_in_another_language():
    filler = [f"Gulls wheel over quay {n} at dawn. " for n in range(300, 900)]
    source = Citable(1, "", "Harbour", [*filler[:400], "The ferry costs 14 euros. ", *filler[400:]])
    check = Check("渡轮票价14欧元[1]。", Evidence([source]))
    assert check.case(check.undecided[0]).excerpts[0].text.strip() == "The ferry costs 14 euros."
    assert outcome("渡轮很便宜[1]。", ("not_stated",), sources=[source]) == "unchecked"
