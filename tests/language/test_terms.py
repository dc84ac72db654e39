from concurrent.futures import ThreadPoolExecutor

import pytest

from language.terms import terms


@pytest.mark.parametrize(
    ("asked", "written"),
    [
        ("opening", "The park OPENS early"),
        ("child", "Children pay half"),
        ("Zurich", "Zürich"),
        ("Lodz", "Łódź"),
        ("abc123", "ＡＢＣ１２３"),
        ("1200", "1,200 yuan"),
        ("format price", "const formatPrice = () => {}"),
        ("formatPrice", "def format_price():"),
        ("server", "class HTTPServer"),
        ("门票", "崀山门票价格"),
        ("崀山", "游览崀山的路线"),
        ("iPhone", "新款iPhone发布"),
        ("WHO", "The WHO said so"),
    ],
)
def test_a_word_is_found_however_it_is_written(asked, written):
    assert terms(asked)
    assert set(terms(asked)) <= set(terms(written))


@pytest.mark.parametrize("text", ["", " \n?!", "What is it?", "这是什么？", "___"])
def test_filler_gives_no_terms(text):
    assert terms(text) == []


def test_threads_get_the_same_terms():
    texts = [f"running{n} happily through cities 去崀山{n}次" for n in range(200)]
    with ThreadPoolExecutor(8) as pool:
        together = list(pool.map(terms, texts))
    assert together == [terms(text) for text in texts]
    assert {"run", "citi", "崀山"} <= set(together[7])


def test_a_vowel_sign_does_not_cut_a_word():
    assert terms("दिल्ली का किराया।") == ["दिल्ली", "का", "किराया"]
    assert terms("كِتَاب") == terms("كتاب")
