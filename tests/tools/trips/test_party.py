import pytest

from tools.trips.party import as_needs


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


async def test_too_many_needs_are_not_cut_in_silence(planner, trip):
    needs = [f"need {n}" for n in range(13)]
    assert "1 to 12" in str(await planner.rejected(trip | {"needs": needs}))
