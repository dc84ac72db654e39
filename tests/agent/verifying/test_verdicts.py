import pytest

from agent.verifying.check import check_answer
from agent.verifying.contract import Citable
from benchmarks.claims import plainplan
from benchmarks.swaps import english_cases, swapped
from tests.support.datasets import dataset, rows

TICKETS = """## Tickets
An adult ticket costs 120 yuan. Children pay 60 yuan.
The park opens at 08:00 and closes at 17:30. It is closed on Mondays."""
NATURE = """The forest is home to 300 species of birds and three lakes.
Langshan was listed by UNESCO on 1 August 2010. It drew 2,960,000 visitors last year.
The main trail is 8 km long. Ruth Okafor mapped the caves."""
TRAINS = """| Train | Leaves | Price |
|---|---|---|
| G1234 | 08:05 | 95 yuan |
| G88 | 09:10 | 110 yuan |"""
CHINESE = """崀山位于湖南省邵阳市新宁县。八角寨索道票价为八十元，下午五点半停运。
漂流成人票168元，儿童票84元。民宿包栋每晚一千二百元。"""

PARK = Citable(1, "https://park.example/", "Langshan guide", [TICKETS, NATURE])
RAIL = Citable(2, "https://rail.example/", "Timetable", [TRAINS])
GUIDE = Citable(3, "https://guide.example/", "崀山攻略", [CHINESE])
OTHER_PARK = Citable(4, "https://heng.example/", "Hengshan", ["An adult ticket costs 150 yuan."])
SOURCES = [PARK, RAIL, GUIDE]


def claim_of(sentence, sources=SOURCES, given=()):
    [claim] = check_answer(sentence, sources, given).claims
    return claim


@pytest.mark.parametrize(
    ("sentence", "source", "passage"),
    [
        ("Adult tickets are ¥120.", 1, TICKETS),
        ("Children's tickets cost sixty yuan.", 1, TICKETS),
        ("The park is open from 8 am to 5:30 pm.", 1, TICKETS),
        ("The park is open until 17:30.", 1, TICKETS),
        ("- **Opening Hours:** 8:00–17:30", 1, TICKETS),
        ("UNESCO listed Langshan in August 2010.", 1, NATURE),
        ("It drew about 3 million visitors.", 1, NATURE),
        ("The main trail is 5 miles long.", 1, NATURE),
        ("Okafor mapped the caves.", 1, NATURE),
        ("The forest is home to many birds.", 1, NATURE),
        ("2010", 1, NATURE),
        ("UNESCO.", 1, NATURE),
        ("Train G88 leaves at 9:10 and costs 110 yuan.", 2, TRAINS),
        ("I recommend train G1234, at 08:05.", 2, TRAINS),
        ("索道票价80元，17:30停运。", 3, CHINESE),
        ("民宿包栋一晚1,200元。", 3, CHINESE),
        ("崀山在邵阳新宁。", 3, CHINESE),
        ("The cable car costs 80 yuan [3].", 3, CHINESE),
        ("G1234次列车8点05分发车。", 2, TRAINS),
    ],
)
def test_a_sentence_that_a_source_bears_out_is_supported(sentence, source, passage):
    claim = claim_of(sentence)
    assert (claim.verdict, claim.sources, claim.missing) == ("supported", [source], [])
    assert (claim.passage_source, claim.passage) == (source, passage)


@pytest.mark.parametrize(
    ("sentence", "missing"),
    [
        ("An adult ticket costs 130 yuan [1].", "130"),
        ("An adult ticket costs $120 [1].", "120"),
        ("An adult ticket costs 300 yuan [1].", "300"),  # the number of birds
        ("An adult ticket costs 60 yuan [1].", "60"),  # the children's price
        ("An adult ticket costs 80 yuan [1].", "80"),  # in the Chinese source, of something else
        ("The park opens at 8 pm [1].", "8 pm"),
        ("The park is closed on Tuesdays [1].", "Tuesdays"),
        ("The forest has five lakes [1].", "five"),
        ("UNESCO listed it on 2 August 2010 [1].", "2 August 2010"),
        ("UNESCO listed it on 1 August 2011 [1].", "1 August 2011"),
        ("The caves were mapped by Anna Okafor [1].", "Anna Okafor"),
        ("Lindqvist mapped the caves [1].", "Lindqvist"),
        ("G1234 leaves at 09:10 [2].", "09:10"),  # the other train's time
        ("Train D1234 leaves at 08:05 [2].", "D1234"),
        ("I recommend the 07:40 train.", "07:40"),
        ("1867", "1867"),
        ("索道票价九十元[3]。", "九十"),
        ("漂流成人票价为84元[3]。", "84"),
        ("崀山位于湖南省长沙市[3]。", "长沙市"),
        ("The cable car costs 85 yuan [3].", "85"),
    ],
)
def test_a_detail_that_no_source_has_is_flagged(sentence, missing):
    claim = claim_of(sentence)
    assert (claim.verdict, claim.missing) == ("unsupported", [missing])


def test_a_flagged_sentence_comes_with_the_nearest_passage():
    claim = claim_of("An adult ticket costs 130 yuan [1].")
    assert (claim.sources, claim.passage_source, claim.passage) == ([1], 1, TICKETS)


@pytest.mark.parametrize("sentence", ["Swimming is banned in winter [1].", "Paris."])
def test_a_statement_of_something_else_is_flagged(sentence):
    assert claim_of(sentence, [PARK]).verdict == "unsupported"


@pytest.mark.parametrize(
    "sentence",
    [
        "Hello!",
        "## Langshan in 3 days",
        "Would you like a hotel under 400 yuan?",
        "I could not find the 2027 timetable.",
        "Bring a raincoat.",
        "I suggest setting out at 6:30.",
        "Allow 4 hours for the walk.",
        "It is a lovely place.",
        "Here is what I found:",
        "建议早上七点出发。",
        "没有查到12月26日的车次。",
        "祝你旅途愉快！",
        "The mountain lies in Xinning County [3].",  # no words to share with a Chinese source
        "The mountain lies in Xinning County.",
        "The hotel costs 80 yuan.",  # one number in the other language may match by chance
    ],
)
def test_what_cannot_be_checked_is_neither_flagged_nor_supported(sentence):
    claim = claim_of(sentence)
    assert (claim.verdict, claim.missing, claim.passage) == ("unchecked", [], "")


GIVEN = ["We are 7 people from Oslo with 5000 yuan.", "2026-12-25, Friday", "1000 / 3 = 333.3333"]


@pytest.mark.parametrize(
    "sentence",
    [
        "Your budget is 5,000 yuan.",
        "You start from Oslo.",
        "Today is Friday, December 25, 2026.",
        "Each share comes to 333.33 yuan.",
    ],
)
def test_what_the_user_or_a_tool_gave_is_not_flagged(sentence):
    assert claim_of(sentence, [PARK]).verdict == "unsupported"
    assert claim_of(sentence, [PARK], GIVEN).verdict == "unchecked"


@pytest.mark.parametrize(
    ("length", "verdict"),
    [
        ("1.5小时", "supported"),
        ("90分钟", "supported"),
        ("一个半小时", "supported"),
        ("1小时", "unsupported"),
        ("30分钟", "unsupported"),
    ],
)
def test_a_length_of_time_is_one_figure_in_any_unit(length, verdict):
    page = Citable(1, RAIL.url, "", ["高铁全程1小时30分钟。"])
    assert claim_of(f"高铁全程{length}。", [page]).verdict == verdict


@pytest.mark.parametrize("sentence", ["The views are spectacular.", "Booking online saves time."])
def test_an_opinion_is_not_flagged_for_its_wording(sentence):
    assert claim_of(sentence, [PARK]).verdict == "unchecked"


def test_todays_date_does_not_excuse_a_price():
    assert claim_of("An adult ticket costs 25 yuan.", given=GIVEN).missing == ["25"]


def test_a_sum_does_not_hide_the_price_that_it_rests_on():
    sentence = "Adult tickets cost 120 yuan each, so 360 yuan in all."
    assert claim_of(sentence, given=["120 * 3 = 360"]).verdict == "supported"


@pytest.mark.parametrize("mark", ["", " [1]", " [4]"])
def test_another_places_price_does_not_bear_a_sentence_out(mark):
    sentence = f"An adult ticket for Langshan costs 150 yuan{mark}."
    claim = claim_of(sentence, [PARK, OTHER_PARK], given=["What does Langshan cost?"])
    assert (claim.verdict, claim.missing) == ("unsupported", ["150"])


def test_a_sentence_may_rest_on_two_sources():
    sentence = (
        "An adult ticket is 120 yuan at Langshan and an adult ticket is 150 yuan at Hengshan."
    )
    claim = claim_of(sentence, [PARK, OTHER_PARK])
    assert (claim.verdict, claim.sources) == ("supported", [1, 4])


def test_a_fact_is_found_deep_in_a_long_page():
    filler = [f"Walk {n} passes a quiet park and a stream." for n in range(40)]
    page = Citable(1, PARK.url, "", [*filler, TICKETS])
    assert claim_of("The park closes at 5:30 pm.", [page]).passage == TICKETS
    assert claim_of("Children pay 37 yuan.", [page]).missing == ["37"]


def test_without_sources_nothing_is_cited_and_an_invented_time_is_flagged():
    checked = check_answer("Langshan is in Hunan [1]. The train leaves at 08:05 [2].", [])
    assert checked.text == "Langshan is in Hunan. The train leaves at 08:05."
    assert [(c.verdict, c.sources) for c in checked.claims] == [
        ("unchecked", []),
        ("unsupported", []),
    ]


def test_a_source_without_text_bears_nothing_out():
    claim = claim_of("Tickets cost 120 yuan [1].", [Citable(1, PARK.url, "", [])])
    assert (claim.verdict, claim.passage_source) == ("unsupported", None)


def test_swaps_in_real_claims_are_flagged():
    cases = english_cases(rows(dataset("claims") / "dev.jsonl"))
    names = sorted({name for case in cases for name in case.names})
    flags = [
        plainplan(sentence, case.source)
        for case in cases
        if not plainplan(case.sentence, case.source)
        for _, sentence in swapped(case, names, from_source=False)
    ]
    assert len(flags) > 100
    assert sum(flags) >= 0.9 * len(flags)
