import html
import io
import re
import zipfile
from collections import Counter
from types import SimpleNamespace

import docx
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from agent.evidence.source_text import Citable
from agent.export.markup import to_html
from agent.verifying.check import Check
from agent.verifying.contract import Judgement
from agent.verifying.evidence import Evidence
from agent.verifying.tidy import tidy
from tools.documents.word import word_file

SOURCES = [
    Citable(1, "https://park.example/a_(b)", "Park guide", ["An adult ticket costs 120 yuan."]),
    Citable(2, "https://rail.example/", "Timetable", ["The first train leaves at 08:05."]),
    Citable(3, "https://guide.example/", "崀山攻略", ["索道票价八十元。"]),
]
MANY = [*SOURCES, *(Citable(n, f"https://{n}.example/", "", ["Gulls."]) for n in range(4, 500))]


def check_answer(answer, sources, quote=None):
    """With a quote, a judge says yes to each sentence."""
    check = Check(tidy(answer, sources), Evidence(sources))
    for entry in check.undecided if quote else []:
        check.case(entry)
        check.accept(entry, Judgement("supported", quote))
    text, claims = check.result()
    return SimpleNamespace(text=text, claims=claims, check=check)


def shown(answer, quote=None):
    return check_answer(answer, SOURCES, quote).text


def spans(answer):
    checked = check_answer(answer, SOURCES)
    return [checked.text[claim.start : claim.end] for claim in checked.claims]


CONTENT = [
    "Chemist.\n\n## References\n\n- Available on request\n- Head of the lab",
    "Write them so.\n\nCitations:\n1. Author first\n2. Then the year",
    "Terms\n\n[Deposit]: 500",
    "Rent is due[^1].\n\n[^1]: On the first of the month.",
    "Rent is due[^1].\n\n[^1]: Monthly",
    "Your claim (Ref: 482) is open.",
    "如需人工服务，请按【5】。",
    "See paragraph [42].",
    "The odds ratio was 1.4 [1-2].",
]


@pytest.mark.parametrize("sources", [[], SOURCES, MANY], ids=["none", "few", "many"])
@pytest.mark.parametrize("answer", CONTENT)
def test_the_users_content_stays_whatever_numbers_the_sources_have(answer, sources):
    text = check_answer(answer, sources).text
    assert text.replace("\\[", "[") == answer
    last_line = answer.splitlines()[-1].lstrip("-2. ")
    words = last_line.removeprefix("[^1]: ")  # which is shown as a real footnote
    assert words in to_html(text)
    assert words in to_html(answer)  # as while it is being written
    saved = io.BytesIO(word_file(answer))
    if words != last_line:
        assert words in zipfile.ZipFile(saved).read("word/footnotes.xml").decode()
    else:
        assert words in docx.Document(saved).paragraphs[-1].text


@pytest.mark.parametrize(
    ("source", "answer", "cited"),
    [
        ("如需人工服务请按2。", "人工服务请按【2】。", "人工服务请按【2】[1]。"),
        ("如需人工服务请按1。", "人工服务请按【1】。", "人工服务请按【1】[1]。"),
        ("Costs are in paragraph 2.", "See paragraph [2].", "See paragraph [2] [1]."),
        ("[2] Costs are reserved.", "Paragraph [2] is on costs.", "Paragraph [2] is on costs [1]."),
        ("The odds are 1 to 2.", "The odds are [1-2].", "The odds are [1-2] [1]."),
        ("Rent is due.", "Rent is due[^1].\n\n[^1]: Why?", "Rent is due[^1] [1].\n\n\\[^1]: Why?"),
    ],
)
def test_a_supported_sentence_keeps_a_bracket_that_is_part_of_what_it_says(source, answer, cited):
    sources = [Citable(1, "", "Notes", [source]), *SOURCES[1:]]
    checked = check_answer(answer, sources, source)
    assert (checked.text, checked.claims[0].verdict) == (cited, "supported")


@pytest.mark.parametrize(
    ("written", "marks"),
    [
        ("", "[1]"),
        ("[1]", "[1]"),
        ("[2]", "[1]"),
        ("[1,2]", "[1][2]"),
        ("【1】【3】", "[1][3]"),
        ("【1†source】", "[1]"),
        ("[^1]", "[1]"),
        ("[1](https://park.example/a_(b))", "[1]"),
        ("(Source 1)", "(Source 1) [1]"),
        ("[9]", "[9] [1]"),
    ],
)
def test_a_citation_is_mended_once_a_judges_quote_proves_it_one(written, marks):
    answer = f"Adults need a ticket {written}".strip() + "."
    quote = "An adult ticket costs 120 yuan."
    assert shown(answer, quote) == f"Adults need a ticket {marks}."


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
    ("answer", "named"),
    [
        ("Bring water [1][9]. Go early [12].", ["[9]; [12]"]),
        ("Bring water [1].\n\nSources:\n[1] Park guide\n[2] Made up", ["[2] Made up"]),
        ("Bring water [1].\n\n- [2]: https://rail.example/", []),
        ("Bring water [1].\n\n[1]: http://x.example", ["[1] http://x.example"]),
        ("Take stops[9] or `a[9]`.", []),
    ],
)
def test_what_only_looks_like_a_source_is_named(answer, named):
    notes = check_answer(answer, SOURCES).check.notes
    assert [note.en.partition(": ")[2] for note in notes] == named


def test_a_mark_before_an_aside_makes_no_link():
    assert shown("索道票价80元[3](单程)") == "索道票价80元[3] (单程)"


@pytest.mark.parametrize(
    ("answer", "safe"),
    [
        ("Try [this](http://x.example 'title').", "Try this (`http://x.example` 'title')."),
        ("Try ![a chart](http://x.example/a.png).", "Try a chart (`http://x.example/a.png`)."),
        (
            "Try [![logo](a.png)](javascript:alert(1)).",
            "Try [![logo] (a.png)] (javascript:alert(1)).",
        ),
        ("Try [`code`](//x.example).", "Try [`code`] (//x.example)."),
        ("Try [this][x].\n\n[x]: //x.example", "Try [this][x].\n\n\\[x]: //x.example"),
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


PARTS = [
    *("rent ", "请按", "500", ". ", "。", ": ", "\n", "\n\n", "- ", "## ", "`", "*", "[", "]", "("),
    *("References\n", "Sources:\n", "[Deposit]", "[^1]", "(Ref: 2)", "【2】", "[1-2]", "[1, 2]"),
    *("[1]", "[42]", "[s1]", "[cv](http://x.example/me)", "Park guide", "Source 1", ")"),
]


def words(text):
    """Digits and letters apart, since markup that shows as nothing may have stood between."""
    return Counter(character for character in text if character.isalnum())


@settings(max_examples=400, derandomize=True)
@given(st.lists(st.sampled_from(PARTS), max_size=14).map("".join), st.booleans())
def test_apart_from_proven_citations_every_word_is_in_the_answer(answer, is_judged):
    checked = check_answer(answer, SOURCES, "An adult ticket costs 120 yuan." * is_judged)
    is_proven = any(claim.verdict == "supported" for claim in checked.claims)
    lost = words(answer) - words(checked.text)
    assert set(lost) <= ({"1", "2"} if is_proven else set())
    if "```" not in answer:  # a fence's first line names its language
        page = html.unescape(re.sub(r"<[^>]*>", "", to_html(checked.text)))
        assert not any(map(str.isalpha, words(checked.text) - words(page)))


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
