import re
from types import SimpleNamespace

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from agent.evidence.source_text import Citable
from agent.verifying.check import Check, Evidence
from agent.verifying.tidy import tidy

SOURCES = [
    Citable(1, "https://park.example/a_(b)", "Park guide", ["An adult ticket costs 120 yuan."]),
    Citable(2, "https://rail.example/", "Timetable", ["The first train leaves at 08:05."]),
    Citable(3, "https://guide.example/", "崀山攻略", ["索道票价八十元。"]),
]


def check_answer(answer, sources):
    text, claims = Check(tidy(answer, sources), Evidence(sources)).result()
    return SimpleNamespace(text=text, claims=claims)


def shown(answer):
    return check_answer(answer, SOURCES).text


def spans(answer):
    checked = check_answer(answer, SOURCES)
    return [checked.text[claim.start : claim.end] for claim in checked.claims]


@pytest.mark.parametrize(
    ("written", "marks"),
    [
        ("[1,2]", " [1][2]"),
        ("[1], [2]", " [1][2]"),
        ("[1-3]", " [1][2][3]"),
        ("【1】", " [1]"),
        ("【1†source】", " [1]"),
        ("[^1]", " [1]"),
        ("[[1]]", " [1]"),
        ("[source 1]", " [1]"),
        ("(Source 2)", " [2]"),
        ("[来源1、2]", " [1][2]"),
        ("[1](http://made-up.example/3)", " [1]"),
        ("[1][9][1]", " [1]"),
        ("[9]", ""),
        ("[s1]", ""),
    ],
)
def test_marks_take_one_form_and_need_a_source(written, marks):
    assert shown(f"Bring water {written}.") == f"Bring water{marks}."


@pytest.mark.parametrize(
    "answer",
    [
        "Try `a[9]` or ``b`[1,2]``.",
        "```js\nfetch('http://x.example')[9]\n```",
        "- Try this:\n\n  ~~~\n  a[9]\n\n  Sources:\n  [1] x",
        "Try a[0] in [2026].",
        "Riders rate it on the interval [1, 5].",
        "Riders rate it on the interval [1, 3].",
        "The shape is [3, 224, 224].",
        "Take stops[2] or stops[9], then grid[1][7].",
        "Its side is $\\sqrt[3]{27} = 3$ metres, for $x \\in [2, 10]$ or \\(y[9]\\).",
        "The result is [9].",
        "Done. [3, 224, 224] is the shape.",
        "Values lie in [1, 3]. The result: [1, 2, 3]",
        "Try x = [[1, 2], [2, 3]] or A[7] next.",
        "见京政发[12]号文。",
        "Try [[1, 2], [3, 4]].",
        "取值范围为[1, 2]。",
        "Iron has many.\n\nSources:\n- Lentils\n- Spinach",
    ],
)
def test_code_and_other_brackets_are_left_alone(answer):
    assert shown(answer) == answer


@pytest.mark.parametrize(
    "ending",
    [
        "Sources:\n[1] Park guide\n[2] Made up",
        "---\n### References\n1. A book that nobody read",
        "**Sources:**\n- [Guide](http://made-up.example)\n- Timetable",
        "参考资料：\n1. 崀山攻略",
        "Sources: [1], [2]",
        "[^1]: Park guide, page 2",
        "[1]: http://made-up.example",
    ],
)
def test_the_models_own_source_list_is_dropped(ending):
    assert shown(f"Bring water [1].\n\n{ending}\n") == "Bring water [1]."


@pytest.mark.parametrize(
    ("answer", "mended"),
    [
        ("An adult ticket costs 120 yuan.", "An adult ticket costs 120 yuan [1]."),
        ("It costs $5 [9], or $10. [1, 9]", "It costs $5, or $10. [1]"),
        ("An adult ticket costs 120 yuan.[1]", "An adult ticket costs 120 yuan.[1]"),
        ("索道票价八十元。", "索道票价八十元[3]。"),
        ("索道票价80元。", "索道票价80元。"),  # until it is judged
        ("An adult ticket costs 99 yuan.", "An adult ticket costs 99 yuan."),
        ("索道票价80元[3](单程)", "索道票价80元[3] (单程)"),
    ],
)
def test_a_mark_is_added_only_to_a_supported_sentence(answer, mended):
    assert shown(answer) == mended


@pytest.mark.parametrize(
    ("answer", "safe"),
    [
        ("Try [this](http://x.example 'title').", "Try this."),
        ("Try ![a chart](http://x.example/a.png).", "Try a chart."),
        ("Try [![logo](http://x.example/a.png)](javascript:alert(1)).", "Try logo."),
        ("Try [`code`](//x.example).", "Try `code`."),
        ("Try [this][x].\n\n[x]: http://x.example", "Try this."),
        ("Try http://x.example/a?b=1.", "Try `http://x.example/a?b=1`."),
        ("Try <http://x.example> or www.x.example", "Try `http://x.example` or `www.x.example`"),
        ("Try help@x.example.", "Try `help@x.example`."),
        ("请看http://x.example，谢谢", "请看`http://x.example`，谢谢"),
        ("Try [this](https://rail.example#top).", "Try [this](https://rail.example/)."),
        ("Try ![this](https://rail.example/).", "Try [this](https://rail.example/)."),
        ("Try [it](https://park.example/a_(b)).", "Try [it](https://park.example/a_%28b%29)."),
        ("请看https://rail.example/，谢谢", "请看https://rail.example/ ，谢谢"),
        ("Try https://rail.example/.", "Try https://rail.example/."),
        ("Try https://rail.example.x.example", "Try `https://rail.example.x.example`"),
    ],
)
def test_only_a_sources_address_is_a_link(answer, safe):
    assert shown(answer) == safe


PIECES = [
    *"[]()!`\\<>|*\n ",
    *("[1]", "[9]", "](", "\n\n", "```", "- ", "[x]: ", "[x]", "。", "|a|b|\n|-|-|\n"),
    *("http://x.example", "https://rail.example/", "An adult ticket costs 120 yuan."),
]


@settings(max_examples=400)
@given(st.lists(st.sampled_from(PIECES), max_size=14).map("".join))
def test_no_markdown_makes_an_image_or_a_link_to_elsewhere(answer):
    checked = check_answer(answer, SOURCES)
    blocks = MarkdownIt("commonmark", {"html": False}).enable("table").parse(checked.text)
    for token in (token for block in blocks for token in block.children or []):
        assert token.type != "image"
        assert token.type != "link_open" or token.attrs["href"] == "https://rail.example/"
        assert token.type != "text" or "http://x.example" not in token.content
    edges = [edge for claim in checked.claims for edge in (claim.start, claim.end)]
    assert edges == sorted(edges)
    assert all(re.match(r"\S", checked.text[claim.end - 1]) for claim in checked.claims)


@pytest.mark.parametrize(
    ("answer", "expected"),
    [
        (
            "Ask Dr. Lee. Bring 1.5 litres. [1] Go!",
            ["Ask Dr. Lee.", "Bring 1.5 litres. [1]", "Go!"],
        ),
        ("请带水。[1]请带伞！", ["请带水。[1]", "请带伞！"]),
        ("1. Bring water  \r\n2. **Go early.**\r\n", ["Bring water", "**Go early.**"]),
        ("> Try `a. B` now\n> Go", ["Try `a. B` now", "Go"]),
        ("Try [it. Now](https://rail.example/)", ["Try [it. Now](https://rail.example/)"]),
        ("Bring a coat that\nkeeps you dry.", ["Bring a coat that\nkeeps you dry."]),
        (
            "| What | Price |\n|---|---|\n| Adult ticket | 120 yuan |",
            ["120 yuan"],
        ),
        ("```\nNot. Prose.\n```\n\n---", []),
        ("", []),
    ],
)
def test_a_badge_can_follow_each_sentence(answer, expected):
    assert spans(answer) == expected


def test_a_claims_text_has_no_marks_or_markdown():
    [claim] = check_answer(
        "- An **adult** [ticket](https://rail.example/) is `120` [1].", SOURCES
    ).claims
    assert claim.text == "An adult ticket is 120."
