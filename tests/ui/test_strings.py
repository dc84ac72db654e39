"""Every label and message is there in both languages."""

import ast
import re
from string import Formatter

import pytest

from agent.records.events import Role
from agent.settings.limits import Limits
from tests.support.stories import MODES
from tests.support.world import ROOT
from tools.search.settings import SERVICE_NAMES
from ui.strings import catalogue

SHOWING = {
    "button",
    "caption",
    "error",
    "info",
    "markdown",
    "subheader",
    "success",
    "warning",
    "write",
}


def calls(*folders):
    for path in (path for folder in folders for path in (ROOT / folder).rglob("*.py")):
        for node in ast.walk(ast.parse(path.read_text("utf-8"))):
            if isinstance(node, ast.Call):
                yield getattr(node.func, "id", None) or getattr(node.func, "attr", None), node


def gaps(text):
    return {name for _, name, _, _ in Formatter().parse(text) if name}


def has_words(text):
    return bool(re.search(r"[A-Za-z]{2,} [a-z]{2,}", re.sub(r"\{.*?\}", "", text)))


def is_translated(en, zh):
    return bool(zh) and (not has_words(en) or bool(re.search(r"[\u4e00-\u9fff]", zh)))


def test_every_label_has_both_languages_with_the_same_gaps():
    labels = catalogue().items()
    assert [k for k, p in labels if not is_translated(p.en, p.zh) or gaps(p.en) != gaps(p.zh)] == []


def test_every_message_in_the_source_is_translated():
    written = [
        {
            word.arg: word.value.value
            for word in node.keywords
            if isinstance(word.value, ast.Constant)
        }
        for name, node in calls("agent", "cli", "tools")
        if name in ("Phrase", "tool")
    ]
    assert len(written) > 200
    assert [w for w in written if "en" in w and not is_translated(w["en"], w.get("zh"))] == []


def test_every_label_that_the_page_asks_for_exists():
    first = (node.args[0] for name, node in calls("ui", "pages") if name == "t")
    asked = {argument.value for argument in first if isinstance(argument, ast.Constant)}
    for template in (ROOT / "ui").rglob("*.html"):
        asked |= set(re.findall(r'\b(?:t|part)\("(\w+)"[,)]', template.read_text("utf-8")))
    assert len(asked) > 100
    assert asked - catalogue().keys() == set()


@pytest.mark.parametrize(
    ("pattern", "names"),
    [
        *((pattern, MODES) for pattern in ("mode_{}", "mode_{}_line", "how_{}", "how_{}_suits")),
        ("service_{}", SERVICE_NAMES),
        ("limit_{}", Limits.model_fields),
        ("role_{}", Role.__args__),
    ],
)
def test_every_member_of_a_family_has_its_label(pattern, names):
    assert {pattern.format(name) for name in names} <= catalogue().keys()


def test_no_label_bypasses_the_catalogue():
    shown = (node for name, node in calls("ui", "pages") if name in SHOWING and node.args)
    first = (node.args[0] for node in shown if isinstance(node.func, ast.Attribute))
    assert [a.value for a in first if isinstance(a, ast.Constant)] == []
