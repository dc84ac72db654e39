"""The everyday benchmark's web is sound, and its measures count what they say."""

import io
from urllib.parse import urljoin

import httpx2
import lxml.html
import pytest
from pypdf import PdfReader

from benchmarks.everyday.content import read_sites
from benchmarks.everyday.proxy import Call, CountingProxy
from benchmarks.everyday.questions import HALVES, read_questions
from benchmarks.everyday.rendering import visible_text
from benchmarks.everyday.results import Result
from benchmarks.everyday.systems import Attempt
from benchmarks.everyday.web import EverydayWeb
from tests.support.model_server import ModelServer

QUESTIONS = [question for half in HALVES for question in read_questions(half)]


@pytest.fixture(scope="module")
def web():
    with EverydayWeb() as web:
        yield web


@pytest.fixture(scope="module")
def client():
    with httpx2.Client(trust_env=False) as client:
        yield client


def test_every_link_resolves_and_every_page_has_one(web):
    served = {
        web.url(name + path): resource
        for name, site in web.sites.items()
        for path, resource in site.resources.items()
    }
    found = {f"{address}/" for address in web.addresses.values()}
    waiting, read = list(found), set()
    while waiting:
        resource = served[url := waiting.pop()]
        if "html" in resource.kind and resource not in read:
            read.add(resource)
            page = lxml.html.fromstring(resource.body)
            links = page.xpath("//@href | //@src | //@data-endpoint")
            new = {urljoin(url, link) for link in set(links)} - found
            found |= new
            waiting += new
    written = {web.url(name + path) for name, site in read_sites().items() for path in site.pages}
    assert len(written) >= 80
    assert written <= found


@pytest.mark.parametrize("question", QUESTIONS, ids=lambda question: question.id)
def test_the_facts_are_where_the_question_says(question, web, client):
    for reference, words in question.evidence.items():
        reply = client.get(web.url(reference)).raise_for_status()
        if question.kind == "pdf":
            pages = PdfReader(io.BytesIO(reply.content)).pages
            assert words in " ".join(word for page in pages for word in page.extract_text().split())
        elif question.kind == "script":
            assert words in reply.text
        elif question.kind == "structured-data":
            assert words in reply.text
            assert not question.is_answered_by(visible_text(reply.text))
        else:
            assert words in visible_text(reply.text)
    assert question.is_answered_by(question.expected)
    assert not question.is_answered_by(question.text)

    hits = client.get(f"{web.search_url}/search", params={"q": question.text}).json()["results"]
    pages = {web.url(reference) for reference in question.evidence}
    is_listed = any(hit["url"] in pages for hit in hits)
    assert is_listed == (question.kind not in ("link", "script"))


def test_the_halves_have_the_same_mix():
    tuning, held_out = map(read_questions, HALVES)
    assert len(tuning) == 15
    for trait in ("kind", "language"):
        assert sorted(getattr(q, trait) for q in tuning) == sorted(
            getattr(q, trait) for q in held_out
        )


@pytest.mark.parametrize(
    ("answer", "right"),
    [
        ("Sie beträgt **94 €** [1].", True),
        ("94,00 Euro", True),
        ("９４欧元", True),
        ("194 Euro", False),
        ("94,50 Euro", False),
        ("1,94 Euro", False),
        ("Unbekannt [94], siehe http://127.0.0.1/94", False),
    ],
)
def test_a_figure_must_stand_whole(answer, right):
    question = QUESTIONS[0].model_copy(update={"must_hold": [["94"]]})
    assert question.is_answered_by(answer) == right


def test_calls_in_a_row_leave_out_parallel_failed_and_later_ones():
    plan, slow, quick, answer, judge = [(0, 1), (2, 6), (2, 3), (7, 8), (10, 11)]
    calls = [Call(100, *times) for times in (plan, slow, quick, answer, judge)]
    calls.append(Call(100, 4, 5, failed=True))
    result = Result.of(QUESTIONS[0], Attempt("", "answered", readable_at=9), calls)
    assert (result.calls, result.calls_in_a_row, result.characters) == (5, 3, 500)
    assert result.failed_calls == 1


def test_the_proxy_adds_the_key_and_counts_chinese_as_characters(client):
    body = '{"model":"m","messages":[{"role":"user","content":"门票"}]}'
    with ModelServer(lambda _: "Yes") as model, CountingProxy(model.base_url, "key") as proxy:
        escaped = body.encode("ascii", "backslashreplace")
        reply = client.post(f"{proxy.base_url}/chat/completions", content=escaped)
    assert reply.json()["choices"][0]["message"]["content"] == "Yes"
    assert model.received[0].headers["Authorization"] == "Bearer key"
    assert [call.characters for call in proxy.calls] == [len(body)]
