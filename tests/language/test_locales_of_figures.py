from datetime import time
from decimal import Decimal

import pytest

from language.detection import detect_language
from language.figures import FigureIndex, figures_in
from language.markdown.sentences import sentences
from language.sentences import sentence_spans
from tests.support.datasets import dataset


def verdict(source, sentence, languages=("", "")):
    index = FigureIndex(source, languages[0])
    figures = [figure for figure in figures_in(sentence, languages[1]) if figure.is_firm]
    assert figures
    if all(map(index.agreeing, figures)):
        return "proved"
    return "open" if all(index.may_hold(figure.loosely) for figure in figures) else "refuted"


@pytest.mark.parametrize(
    ("language", "text", "value"),
    [
        ("ar", "١٬٢٥٠٫٥", "1250.5"),
        ("hi", "१२,५०,०००", "1250000"),
        ("de", "2.480,75 €", "2480.75"),
        ("de", "36.000", "36000"),
        ("de", "1,250 kg", "1.25"),
        ("de", "2,5 Mio. Gäste", "2500000"),
        ("de", "3 Billionen", "3e12"),
        ("de", "vierundzwanzig", "24"),
        ("de-CH", "1’250.50", "1250.5"),
        ("en", "3 billion", "3e9"),
        ("en", "1.250", "1.25"),
        ("en", "a dozen", "12"),
        ("en", "two million three hundred thousand", "2300000"),
        ("en-IN", "12,50,000", "1250000"),
        ("es", "2 mil millones", "2e9"),
        ("es", "doscientos treinta y uno", "231"),
        ("es-MX", "36,000", "36000"),
        ("fr", "1 250,50 €", "1250.5"),
        ("fr", "quatre-vingt-dix", "90"),
        ("fr", "5 pour cent", "5"),
        ("ja", "3億5000万人", "350000000"),
        ("ko", "3만 명", "30000"),
        ("pt-BR", "R$ 1.999,90", "1999.9"),
        ("ru", "4,2 млн", "4200000"),
        ("no such tag", "1.250,50", "1250.5"),
    ],
)
def test_an_amount_is_read_by_its_language(language, text, value):
    [figure] = figures_in(text, language)
    assert (figure.parsed.value, figure.parsed.rival) == (Decimal(value), None)


@pytest.mark.parametrize(
    ("language", "text"),
    [
        ("de", "9. März 2028"),
        ("es", "9 de marzo de 2028"),
        ("fr", "9 mars 2028"),
        ("ja", "2028年3月9日"),
        ("ko", "2028년 3월 9일"),
        ("pl", "9 marca 2028"),
        ("ru", "9 марта 2028 г."),
    ],
)
def test_a_date_is_read_by_its_language(language, text):
    [figure] = figures_in(text, language)
    assert (figure.parsed.year, figure.parsed.month, figure.parsed.day) == (2028, 3, 9)


@pytest.mark.parametrize(
    ("language", "text"),
    [("de", "15.30 Uhr"), ("es", "3:30 de la tarde"), ("fr", "15h30"), ("ja", "午後3時半")],
)
def test_a_time_is_read_by_its_language(language, text):
    [figure] = figures_in(text, language)
    assert figure.parsed.value == time(15, 30)


@pytest.mark.parametrize(
    ("source", "sentence", "expected"),
    [
        (("en", "36,000 people"), ("de", "36.000 Menschen"), "proved"),
        (("de", "36.000 Menschen"), ("en", "36 people"), "refuted"),
        (("de", "36.000 Menschen"), ("en", "36.000 people"), "refuted"),
        (("de", "1,250 kg"), ("en", "1,250 kg"), "refuted"),
        (("", "36.000"), ("en", "36,000"), "open"),
        (("", "36.000"), ("en", "36"), "open"),
        (("", "36.000"), ("en", "37,000"), "refuted"),
        (("es", "36,000 personas"), ("en", "36 people"), "open"),
        (("en", "5 miles"), ("de", "8 Kilometer"), "proved"),
        (("en", "5 miles"), ("de", "5 Kilometer"), "refuted"),
        (("en", "$20 a day"), ("de", "20 Dollar pro Woche"), "refuted"),
        (("en", "90 minutes"), ("de", "1 Stunde und 30 Minuten"), "proved"),
        (("en", "35,812 people"), ("de", "rund 36.000 Menschen"), "open"),
        (("fr", "ouvert à 9 h"), ("en", "9 am"), "open"),
    ],
)
def test_figures_are_compared_across_languages(source, sentence, expected):
    assert verdict(source[1], sentence[1], (source[0], sentence[0])) == expected


def test_the_language_is_detected_where_it_is_not_declared():
    source = "Im vergangenen Jahr besuchten 36.000 Menschen das Museum."
    assert verdict(source, "There were 36,000 visitors to the museum last year.") == "proved"
    assert verdict(source, "Last year the museum had 36 visitors.") == "refuted"


def test_words_that_belie_the_declared_language_settle_nothing():
    source = "Im vergangenen Jahr besuchten 36.000 Menschen das Museum."
    assert verdict(source, "36 visitors", ("en", "en")) == "open"


@pytest.mark.parametrize("text", ["", "Adults 1,200", "\ud800", "12 | 13 | 14"])
def test_too_few_words_have_no_language(text):
    assert detect_language(text) == ""


def test_a_ledgers_repeated_words_do_not_make_it_foreign():
    rows = (f"Depot {n} earned {n * 97:,} euros from {n % 90} orders in 1990." for n in range(400))
    assert detect_language("\n".join(rows)) in ("", "en")


@pytest.mark.parametrize(
    "parts",
    [
        ["Das Museum öffnet am 9. März wieder für Besucher.", " Der Eintritt ist frei."],
        ["Dr. Li paid $3.50 on Dec. 26.[1]", " **Then he left.** [2]", " *Nobody* saw it."],
        ["他说：“好。”", "80元一张。", "2001年开放。[1]", "\n下一行"],
        ["A line that was\nwrapped.", "\nAnother"],
    ],
)
def test_sentences_end_after_their_closing_marks(parts):
    text = "".join(parts)
    assert [text[start:end] for start, end in sentence_spans(text)] == parts


@pytest.mark.parametrize("language", ["", "en", "de"])
def test_an_answer_in_three_languages_is_not_refuted_by_its_english_source(language):
    folder = dataset("misread") / "foreign-figures"
    answer, source = ((folder / f"{n}.txt").read_text("utf-8") for n in ("answer", "source"))
    said = [sentence.text for sentence in sentences(answer, [1], language=language)]
    assert len(said) == 4
    assert "refuted" not in {verdict(source, words, ("", language)) for words in said}
