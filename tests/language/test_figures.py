import pytest

from language.figures import FigureIndex, figures_in, with_hedges


def holds(source, sentence, hedges=""):
    index = FigureIndex(source)
    figures = [figure for figure in figures_in(sentence) if figure.is_firm]
    assert figures
    return all(map(index.may_hold, with_hedges(figures, hedges, "")))


@pytest.mark.parametrize(
    ("source", "sentence"),
    [
        ("120 yuan", "¥120"),
        ("¥500 a day", "500 yen per night"),
        ("票价八十元", "80 yuan"),
        ("1.2万人", "12,000 people"),
        ("2,960,000 visitors", "about 3 million"),
        ("8 km", "5 miles"),
        ("1,000 m", "1 km"),
        ("1 hour 30 minutes", "90 minutes"),
        ("90分钟", "一个半小时"),
        ("20°C", "68°F"),
        ("零下5℃", "-5°C"),
        ("5-10 km", "10 km"),
        ("open 9 - 17", "17"),
        ("Budget: 52000", "52,000元"),
        ("on 1 August 2010", "in 2010"),
        ("2010年8月1日", "August 2010"),
        ("17:30", "5:30 pm"),
        ("HK$90", "90 dollars"),
        ("3万-5万", "5万"),
        ("6岁-12岁", "12岁"),
        ("成人票-120元", "120元"),
        ("5月1日至5日", "5月5日"),
        ("3-5 May 2024", "May 3, 2024"),
        ("1914–18", "1918"),
        ("1914 to 1918", "1914–18"),
        ("350 km/h", "时速350公里"),
        ("120 km/h", "每小时120公里"),
        ("预算(万元): 38", "38万元"),
        ("apple,12,300", "12"),
        ("half an hour", "30 minutes"),
    ],
)
def test_a_figure_is_found_in_any_spelling(source, sentence):
    assert holds(source, sentence)


@pytest.mark.parametrize(
    ("source", "sentence"),
    [
        ("500 yen", "500 yuan"),
        ("500日元", "500元"),
        ("HK$90", "US$90"),
        ("500 yen a day", "500 yen a week"),
        ("每晚260元", "260元/月"),
        ("8 km", "8 miles"),
        ("每天收费500日元", "每周收费500日元"),
        ("气温是-12℃", "12℃"),
        ("700 people", "over 1,000 people"),
        ("5 mg", "5 g"),
        ("-5°C", "5°C"),
        ("5°C", "minus 5°C"),
        ("-$300", "$300"),
        ("5°C", "5°F"),
        ("4.5 million", "4.5 billion"),
        ("12%", "12 euros"),
        ("121 rooms", "120 rooms"),
        ("in 2011", "around 2010"),
        ("1 August 2010", "2 August 2010"),
        ("8 am", "8 pm"),
    ],
)
def test_another_value_unit_currency_or_sign_is_another_figure(source, sentence):
    assert not holds(source, sentence)


@pytest.mark.parametrize(
    ("source", "sentence", "hedges", "expected"),
    [
        ("growth: -5%", "It fell 5%", "-5%", True),
        ("8,936,817", "over 8 million", ">8 million", True),
        ("186万", "100多万", "> 100万", True),
        ("8.3 km", "about 5 miles", "~5", True),
        ("700 people", "over 1,000 people", ">1,000", False),
        ("in 2011", "around 2010", "~2010", False),
    ],
)
def test_a_hedge_that_a_model_has_read_widens_a_figure(source, sentence, hedges, expected):
    assert holds(source, sentence, hedges) == expected
