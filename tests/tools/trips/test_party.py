import pytest

from tools.trips.party import KNOWN_NEEDS, as_needs


@pytest.mark.parametrize(
    "said", ["See Mother Teresa's house", "Taste a 12-year-old whisky", "去看轮椅篮球赛"]
)
async def test_only_the_model_says_who_goes(planner, trip, said):
    assert (await planner.accepted(trip | {"needs": []}, user_text=said)).needs == []


@pytest.mark.parametrize("need", ["dad is diabetic", "妈妈晕车", "no children's menus"])
def test_any_other_need_keeps_its_words(need):
    assert [own.en for own in as_needs([need])] == [need]


def test_a_need_that_code_knows_is_shown_once_in_both_languages():
    needs = as_needs(["wheelchair", "parents", "With parents", "no_early_starts", "有老人同行"])
    assert [need.zh for need in needs] == ["使用轮椅", "与父母同行", "不早起", "有老人同行"]


def test_the_tools_name_the_needs_that_code_knows(planner):
    tools = planner.tools
    for name in ("plan_trip", "make_itinerary", "change_trip"):
        assert [need for need in KNOWN_NEEDS if need not in tools[name].description] == []
    for name in ("plan_trip", "make_itinerary"):
        known, _ = tools[name].parameters["properties"]["needs"]["items"]["anyOf"]
        assert known["enum"] == list(KNOWN_NEEDS)


async def test_too_many_needs_are_not_cut_in_silence(planner, trip):
    needs = [f"need {n}" for n in range(13)]
    assert "at most 12 needs" in str(await planner.rejected(trip | {"needs": needs}))
