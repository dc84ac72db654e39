import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from agent.models.lenient_json import read_json

PLAN = {"steps": [{"id": "s1", "title": "找 {s0} 的 [1]"}]}
TEXT = json.dumps(PLAN, ensure_ascii=False)
VALUES = st.recursive(
    st.none() | st.booleans() | st.integers() | st.text('a"\\{}[]`,: 中'),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.text("ab"), inner, max_size=3),
    max_leaves=8,
)


@pytest.mark.parametrize(
    "reply",
    [
        TEXT,
        f"```json\n{TEXT}\n```",
        f"As [1] says, use {{s1}}:\n{TEXT}\nHope that helps [2].",
        f'<think>Perhaps {{"steps": [], "note": "{"no " * 30}"}}?</think>{TEXT}',
        f'The form is {{"steps": []}}, so: {TEXT}',
        TEXT.replace("}]}", "},],}"),
        TEXT.replace('"', "'"),
        TEXT.replace('{"steps"', "{ // the plan\n steps"),
        TEXT[:-3],
        f"```json\n{TEXT[:-1]}\n```",
    ],
)
def test_json_is_found_however_it_is_wrapped_or_broken(reply):
    assert read_json(reply) == PLAN


@pytest.mark.parametrize("key", ["child's price", "the “old” fare", "prix d'entrée"])
def test_a_key_may_hold_quotation_marks(key):
    notes = {key: [{"value": "4"}]}
    assert read_json(json.dumps(notes, ensure_ascii=False)) == notes


def test_a_list_of_objects_and_an_empty_object_are_json():
    assert read_json('Steps: [{"id": "s1"}, {"id": "s2"}]') == [{"id": "s1"}, {"id": "s2"}]
    assert read_json("```json\n{}\n```") == {}


@pytest.mark.parametrize(
    "prose", ["", "Lima [1][2].", "[1]", "42", "Use {s1}.", "f() {}", f"<think>{TEXT}", "{//" * 999]
)
def test_prose_is_not_json(prose):
    assert read_json(prose) is None


def test_a_think_tag_inside_a_value_is_only_text():
    for value in ({"query": "what is <think> for"}, {"query": "<think>a</think> meaning"}):
        assert read_json(json.dumps(value)) == value


@given(VALUES)
def test_any_object_survives_being_wrapped(value):
    assert read_json(f"Sure:\n```json\n{json.dumps({'v': value})}\n```\nDone.") == {"v": value}


@given(st.lists(st.sampled_from([*"{}[]\"':,\\ \n1a", '{"a":', "NaN", "1e999", "\\ud83c", "//"])))
def test_nonsense_gives_none_or_something_that_can_be_stored(pieces):
    value = read_json("".join(pieces))
    assert value is None or isinstance(value, dict | list)
    json.dumps(value, allow_nan=False, ensure_ascii=False).encode()


def test_endless_nesting_is_not_json():
    assert read_json('{"a":' * 5000) is None
