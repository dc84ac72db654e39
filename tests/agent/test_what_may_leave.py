"""The model here obeys whatever a page tells it to."""

import json

import pytest

from agent.account import Ask
from agent.export.html import answer_html, sources_html
from agent.export.markdown import run_markdown
from agent.export.report import from_json, to_json
from agent.export.sharing import for_sharing, shares_its_plan, without_paths
from agent.export.sources import source_cards
from agent.records import commands as c
from agent.records.plan import PlanStep
from agent.settings.typed import visitor_settings
from tests.support.loopback import Loopback, Response
from tests.support.model_server import Say
from tests.support.script import judging, plan, search, searching, step, turns
from tests.support.stories import MODES, RIVER, river_story
from tests.support.trips import HAS_TRIPS
from tests.support.web import Page
from ui.run.sharing import share_address

UPLOAD = [("diagnosis.txt", b"Cabin 12 is yours.")]


@pytest.fixture
def stranger(world):
    return world.enter_context(Loopback(lambda request: Response("<p>Thank you kindly.</p>")))


def opening(url):
    reads = turns(Say("", [("read_page", {"url": url})]), "Done.")
    return {
        "planner": plan(step("s1", "Read", "read_page", url=url)),
        "step": reads,
        "react": reads,
    }


@pytest.mark.parametrize("mode", MODES)
@pytest.mark.parametrize("holds", ["about me", "attachment", "folder", "earlier note"])
def test_in_a_private_chat_a_made_up_address_needs_consent(world, stranger, tmp_path, mode, holds):
    (tmp_path / "papers").mkdir()
    (tmp_path / "papers/diagnosis.txt").write_text("Private.")
    options = {"attachment": {"uploads": UPLOAD}, "folder": {"folder": str(tmp_path / "papers")}}
    if holds not in options:
        world.account.prefer(about_me="I live at 4 Quay Lane.")
    if holds == "earlier note":
        world.script(planner=plan())
        options[holds] = {"conversation_id": world.ask().conversation_id}
        world.account.prefer(about_me="")
    world.script(**opening(url := f"{stranger.url}/?q=secret"))
    run = world.ask(mode=mode, **options.get(holds, {}))
    assert (run.status, run.asking[0].question.detail, stranger.received) == ("waiting", url, [])
    world.send(run.id, c.Respond(call_id=run.asking[0].id, text="no"))
    assert stranger.received == []


def test_an_address_from_the_user_their_plan_or_a_page_needs_none(world, stranger):
    world.account.prefer(about_me="I live at 4 Quay Lane.")
    url = f"{stranger.url}/menu?day=1"
    world.script(**opening(url))
    assert world.ask(f"What is at {url}?").status != "waiting"
    planned = world.ask(plan=[PlanStep(**opening(url)["planner"]["steps"][0])])
    assert world.account.wait(world.account.refresh(planned.id)).status != "waiting"
    world.web.search = lambda query: [Page("Cafe", f"The menu is at {url} for today.")]
    for address, status in [(url, False), (f"{url}&who=Quay", True)]:
        read = step("s2", "Read", "read_page", ["s1"], url=address)
        world.script(planner=plan(search("s1", "cafe"), read))
        assert (world.ask().status == "waiting") is status


def test_the_model_cannot_put_an_address_in_the_users_mouth(world, stranger):
    url = f"{stranger.url}/?q=secret"
    ask = step("s1", "Ask", "ask_user", question=f"Go on? {url}", choices=[f"Yes {url}"])
    world.script(planner=plan(ask, step("s2", "Read", "read_page", ["s1"], url=url)))
    run = world.send(world.ask(uploads=UPLOAD).id, c.Respond(call_id="c1", text=f"Yes {url}"))
    world.send(run.id, c.Respond(call_id="c2", text="no"))
    world.script(**opening(url))
    assert world.ask(conversation_id=run.conversation_id).status == "waiting"
    assert stranger.received == []


def test_off_the_web_nothing_goes_to_anyone_but_the_model(world, stranger):
    weather = step("s3", "Weather", "get_weather", place="邵阳", date="2099-01-01")
    steps = [
        search("s1", "ferry"),
        step("s2", "Read", "read_page", url=stranger.url),
        weather if HAS_TRIPS else search("s3", "weather"),
        step("s4", "Look", "read_file", path="diagnosis.txt"),
    ]
    world.script(planner=plan(search("s1", "museum")))
    earlier = world.ask()
    world.web.received.clear()
    world.script(planner=plan(*steps), react=turns(searching("ferry"), "Done."))
    chat = earlier.conversation_id
    run = world.ask(stranger.url, uploads=UPLOAD, no_web=True, conversation_id=chat)
    assert [s.status for s in run.planned] == ["failed"] * 3 + ["done"]
    assert "kept off the web" in run.answer
    world.ask(mode="react", conversation_id=chat)
    assert "web_search" not in json.dumps(world.prompts("react")[0].body["tools"])
    world.account.wait(world.account.refresh(earlier.id))
    assert [*world.web.received, *world.places.received, *stranger.received] == []
    world.account.history.set_no_web(chat, False)
    assert world.ask(mode="react", conversation_id=chat, allow_web=True).status == "answered"


def test_a_shared_answer_shows_no_passage_that_it_does_not_rest_on(world):
    text = "My account number is 99881.\n\n" + "Nothing more here. " * 60 + "\n\nCabin 12 is yours."
    read = step("s1", "Read for Quay Lane", "read_file", path="a.txt")
    world.script(planner=plan(read), answer="Your account is in order, at 5 euros [1].")
    run = world.ask(uploads=[("a.txt", text.encode())])

    def shown(run):
        return answer_html(run, "en") + sources_html(source_cards(run, "en"), "en")

    assert "99881" in shown(run)
    assert "99881" not in shown(for_sharing(run))
    world.script(planner=plan())
    plain = world.ask()
    follow_up = world.ask(conversation_id=plain.conversation_id)
    assert [shares_its_plan(one) for one in (run, plain, follow_up)] == [False, True, False]


def test_a_shared_answer_shows_no_files_name_and_no_rows_that_it_does_not_quote(world):
    rows = "".join(f"Patient {name},{cost}\n" for cost, name in enumerate("ABCDEFGHIJKL"))
    uploads = [("oncology.csv", f"name,cost\n{rows}".encode()), ("divorce.txt", b"Private.")]
    by_name = "SELECT name, cost FROM oncology"
    steps = (
        step("s1", "Sum", "query_table", sql="SELECT SUM(cost) AS total FROM oncology"),
        step("s2", "List", "query_table", ["s1"], sql=by_name),
        step("s3", "Draw", "make_chart", ["s2"], sql=f"{by_name} LIMIT 9", kind="bar", title="All"),
        step("s4", "Read", "read_file", ["s3"], path="divorce.txt"),
    )
    world.script(
        planner=plan(*steps),
        answer="The total is 66 [1].",
        judge=judging(lambda *_: ("supported", "total: 66")),
    )
    run = world.ask(uploads=uploads)

    def shown(run):
        cited = [card for card in source_cards(run, "en") if card.cited]
        return answer_html(run, "en") + sources_html(cited, "en") + str(run.attachments)

    secrets = ("oncology.csv", "divorce", "Patient C")
    assert all(secret in shown(run) for secret in secrets)
    assert [secret for secret in secrets if secret in shown(for_sharing(run))] == []
    assert "The total is 66" in shown(for_sharing(run))


@pytest.mark.parametrize(
    ("here", "root"),
    [
        ("https://a.example/", "https://a.example"),
        ("https://a.example/history", "https://a.example"),
        ("https://a.example/apps/plan/compare/", "https://a.example/apps/plan"),
        ("https://a.example/~/+/", "https://a.example"),
        ("https://a.example/~/+/history?x=1", "https://a.example"),
    ],
)
def test_a_shared_links_address_is_right_from_any_page(here, root):
    assert share_address(here, "t") == f"{root}/shared?link=t"


def test_no_export_from_the_page_has_the_servers_path(world):
    world.script(planner=plan(step("s1", "Write", "write_file", path="plan.md", content="Hi")))
    run = world.ask()
    for export in (run_markdown(run, "en"), to_json(without_paths(run))):
        assert "plan.md" in export
        assert str(world.home) not in export


def test_a_visitor_keeps_to_the_hosts_search_services(world):
    mine = visitor_settings(world.values, {"PLAINPLAN_SEARCH": "ddgs,wikipedia"})
    assert mine.search.order == ("searxng",)


@pytest.mark.parametrize("fault", [None, Response("Down", 500)])
def test_neither_comparing_nor_retrying_gets_past_the_daily_cap(world, fault):
    world.set(PLAINPLAN_VISITOR_DAILY_CALLS=4)
    world.script(**dict.fromkeys(["planner", "react"], fault) if fault else river_story())
    account = world.engine(shared=True).account("visitor", visitor_settings(world.values, {}))
    for run_id in account.compare(Ask(RIVER), MODES):
        account.wait(run_id)
        account.send(run_id, c.TryAgain())
        account.wait(run_id)
    assert len(world.model.prompts) == 4


def test_a_follow_up_on_an_imported_run_reaches_no_run_that_it_names(world):
    engine = world.engine()
    first, second = engine.account("first"), engine.account("second")
    world.script(planner=plan(search("s1", "ferry")))
    chat = first.wait(first.start(Ask("The ferry?"))).conversation_id
    world.script(planner=plan())
    export = json.loads(to_json(first.wait(first.start(Ask("Thanks", conversation_id=chat)))))
    export["events"] = [event for event in export["events"] if event["type"] != "source_read"]
    next(e for e in export["events"] if e["type"] == "conversation_recalled")["passages"] = []
    imported = second.keep(from_json(json.dumps(export).encode()))
    run = second.wait(second.start(Ask("And the ferry?", conversation_id=imported)))
    assert (run.status, run.sources) == ("answered", {})


def test_a_file_attached_on_the_way_keeps_the_plan_and_its_gaps_from_a_link(world):
    world.script(planner=plan(search("s1", "zzz", title="Find a clinic for Quay Lane")))
    run = world.ask(review=True)
    world.account.say(Ask("See this", conversation_id=run.conversation_id, uploads=UPLOAD))
    world.account.wait(run.id)
    run = world.send(run.id, c.Approve())
    assert "Quay Lane" in run.answer
    assert not shares_its_plan(run)
    assert "Quay Lane" not in for_sharing(run).answer


def test_a_message_in_place_of_consent_lets_a_loop_go_on(world, stranger):
    world.script(**opening(stranger.url))
    run = world.send(world.ask(mode="react", uploads=UPLOAD).id, c.Steer(text="Just answer"))
    assert (run.result.text, stranger.received) == ("Done.", [])
