"""What the model is shown of web pages, and where it can go from them."""

import re

import pytest

from agent.records.values import conflicts_of
from tests.support.datasets import dataset
from tests.support.loopback import Loopback, Response, json_response
from tests.support.model_server import Say
from tests.support.script import cite, finding, plan, search, step
from tools.web import browser

REVIEW = (
    "We went to Kelby Castle on a wet Sunday and stayed for five hours. The keep has steep stairs, "
    "and the children liked the dressing-up box in the gatehouse best of all. An adult ticket for "
    "Kelby Castle costs 11 euros, which we thought good value."
)
MENU = "".join(f"<li><a href='/topic-{letter}'>Topic {letter}</a></li>" for letter in "abcdefgh")


def html(title, main, head="", rest=""):
    return (
        f"<html><head><title>{title}</title>{head}</head><body><div><ul>{MENU}</ul></div>"
        f"<main><h1>{title}</h1>{main}</main>{rest}</body></html>"
    )


def dated(day):
    return f'<meta property="article:published_time" content="{day}">'


@pytest.fixture
def serve(world):
    """Put up a site of these pages. A search finds the first of each site, in this order."""
    hits = []
    world.web.search = lambda _: json_response({"results": hits})

    def serve(pages):
        server = world.enter_context(Loopback(lambda asked: Response(pages[asked.path].encode())))
        hits.append({"url": server.url + next(iter(pages)), "title": "A hit", "content": "Text"})
        return server

    return serve


@pytest.fixture
def sites_by_port(monkeypatch):
    for module in ("tools.web.copies", "agent.executing.reader"):
        monkeypatch.setattr(f"{module}.site_of", lambda url: url.split("/")[2])


def following(words, then):
    """A writer that opens the link with these words while it is shown one."""

    def reply(prompt):
        link = re.search(rf"Links:.*{words} (http[^\s;]+)", prompt.text)
        return Say(calls=[("read_page", {"url": link[1]})]) if link else then(prompt)

    return reply


def test_a_link_is_followed_with_no_new_plan_and_no_consent_in_a_private_chat(world, serve):
    world.account.prefer(about_me="I live at 4 Quay Lane.")
    route = html("Ferry", "<p>Prices are on <a href='/p7'>this page</a>.</p>")
    site = serve({"/route": route, "/p7": html("Fares", "<p>A return costs 17 euros.</p>")})
    answer = following("this page", lambda p: f"A return costs 17 euros {cite(p, 'Fares')}.")
    world.script(planner=plan(search("s1", "ferry return")), answer=answer)
    run = world.ask("What does a return on the ferry cost?")
    assert (run.status, [source.url for source in run.cited]) == ("answered", [f"{site.url}/p7"])
    assert world.roles()[:3] == ["planner", "answer", "answer"]
    assert "http" not in "".join(run.sources[1].passages)
    assert "/topic-a" not in world.last_prompt.text


@pytest.mark.parametrize("goes_on", [False, True])
def test_further_pages_are_offered_and_counted(world, serve, goes_on):
    folder = dataset("misread") / "next-page"
    site = serve({f"/{name}": (folder / name).read_text() for name in ("page.html", "page2.html")})

    def answer(_):
        return "The Quay Loop is 3 km long [1]."

    world.script(
        planner=plan(search("s1", "marked walks of Kelby")),
        answer=following("page 2", answer) if goes_on else answer,
    )
    notes = [note.en for note in world.ask("List all the marked walks.").result.notes]
    assert "page 1 of 2" in world.last_prompt.text
    assert ("Beacon Hill" in world.last_prompt.text) == goes_on
    assert (f"Read only 1 of 2 pages of {site.url}/page.html." in notes) != goes_on


def test_a_cut_is_marked_and_read_page_gives_what_was_left_out(world, serve):
    filler = "".join(f"<p>{f'Gull {n} nests on the cliff. ' * 16}</p>" for n in range(30))
    main = f"<p>The ferry sails daily.</p>{filler}<h2>Winter</h2>{filler}<p>No ferry sails.</p>"
    serve({"/other": html("Bus", "<p>The bus is green.</p>")})
    site = serve({"/a": html("Island", main, rest="<footer>12 Quay Street</footer>")})
    world.script(planner=plan(search("s1", "ferry sails")))
    world.ask()
    shown = world.last_prompt.text
    assert re.search(r"sails daily.*\[…\]\n## Winter\n.*No ferry sails", shown, re.DOTALL)
    assert "Gull 25 " not in shown
    world.script(planner=plan(step("s1", "Read on", "read_page", url=f"{site.url}/a", part=2)))
    assert world.ask().status == "answered"
    assert "Gull 25 " in world.last_prompt.text


def test_a_page_whose_scripts_did_not_run_says_so(world, serve, monkeypatch):
    monkeypatch.setattr(browser, "find_spec", lambda _: None)
    main = "<p>The run is in May.</p><p>Places left: <span id=n>0</span></p>"
    site = serve({"/run": html("Run", main, rest="<script src=app.js></script>")})
    world.script(planner=plan(search("s1", "run places left")), answer="The run is in May [1].")
    notes = " ".join(note.en for note in world.ask().result.notes)
    assert "Places left: 0" not in world.last_prompt.text
    assert f"Scripts fill in part of {site.url}/run" in notes


def test_copies_count_once_and_the_official_value_beats_a_newer_one(world, serve, sites_by_port):
    for day in ("2026-01-05", "2026-02-05", "2026-03-05"):
        serve({"/post": html("Our day at Kelby Castle", f"<p>{REVIEW}</p>", dated(day))})
    head = dated("2025-04-01") + '<meta property="og:site_name" content="Castle Trust">'
    serve({"/visit": html("Admission", "<p>An adult ticket costs 16 euros.</p>", head)})
    notes = [
        {"value": "11 euros", "quote": "Kelby Castle costs 11 euros", "official": False},
        {"value": "16 euros", "quote": "An adult ticket costs 16 euros.", "official": True},
    ]
    looking = finding(search("s1", "{item} adult ticket"), "price", for_each=["Kelby Castle"])
    world.script(planner=plan(looking), read={"price": notes})
    run = world.ask("What does Kelby Castle cost?")
    [conflict] = conflicts_of(run, run.findings)
    assert (conflict.why, conflict.rivals[0].finding.value) == ("official", "16 euros")
    assert "Admission (Castle Trust, 2025-04-01" in world.prompts("read")[0].text
    assert world.prompts("read")[0].text.count("the same text as") == 2


def test_a_small_model_gets_a_side_box_that_matches_but_no_links_or_menus(world, serve):
    world.set(PLAINPLAN_CONTEXT_TOKENS=8192)
    main = "<p>The museum has <a href='/boats'>boats</a>.</p>"
    site = serve({"/a": html("Museum", main, rest="<aside>It is open 9 to 5.</aside>")})
    world.script(planner=plan(search("s1", "museum open")))
    world.ask("When is the museum open?")
    shown = world.last_prompt.text
    assert "open 9 to 5" in shown
    assert [noise for noise in (site.url, "Topic a", "[…") if noise in shown] == []
