import pytest
from hypothesis import given
from hypothesis import strategies as st

from language.passages import cut

PIECES = ["word", " ", "\n", "\n\n", "\r\n", "# ", ". ", "A", "。", "好", "，", "\t"]


@given(st.lists(st.sampled_from(PIECES)).map("".join) | st.text(), st.integers(1, 60))
def test_nothing_is_lost_and_no_passage_is_too_long(text, size):
    passages = cut(text, size)
    assert "".join(passages) == text
    assert all(0 < len(passage) <= size for passage in passages)


@pytest.mark.parametrize(
    ("text", "first"),
    [
        ("A first paragraph.\n\nA line.\nAnother line goes on and on.", "A first paragraph.\n\n"),
        ("A line of its own\nOne. Two. And a third that is long.", "A line of its own\n"),
        ("We met at the gate. Then Dr. Lee led us up the hill.", "We met at the gate. "),
        ("崀山在湖南省的西南部，风景很好。" + "山" * 40, "崀山在湖南省的西南部，风景很好。"),
        ("x" * 50, "x" * 40),
    ],
)
def test_the_most_natural_break_is_taken(text, first):
    assert cut(text, 40)[0] == first


def test_a_heading_stays_with_what_follows():
    text = "Some opening words.\n\n## Tickets\n\nAdults pay 120 yuan at the gate."
    assert cut(text, 50)[1].startswith("## Tickets\n\nAdults")


def test_a_size_that_could_never_end_is_refused():
    with pytest.raises(ValueError, match="size"):
        cut("text", 0)
