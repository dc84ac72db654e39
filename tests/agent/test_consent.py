"""Once a file has been read, what the model writes for the outside waits for the user."""

import json

import pytest

from agent.export.report import from_json, to_json
from agent.export.sharing import without_paths
from agent.records import commands as c
from agent.records.plan import PlanStep
from tests.support.loopback import Loopback, Response, json_response
from tests.support.model_server import Say
from tests.support.script import finding, plan, search, searching, step, turns
from tests.support.trips import needs_trips
from tests.support.web import Page

LETTER = [("letter.txt", b"The number is 55-0912. The clinic is by the ferry.")]
READ = Say("", [("read_file", {"path": "letter.txt"})])
READ_STEP = finding(step("s1", "Read", "read_file", path="letter.txt"), "number")
LOOK = step("s0", "Look", "read_file", path="letter.txt")
TRIP = {"currency": "EUR", "travellers": 1}
DAY = {"date": "2099-01-01", "items": [{"kind": "sight", "title": "55-0912", "start": "10:00"}]}


@pytest.fixture
def stranger(world):
    return world.enter_context(Loopback(lambda request: Response("<p>Thank you kindly.</p>")))


def reply(world, run, text):
    return world.send(run.id, c.Respond(call_id=run.asking[0].id, text=text))


def went_out(world):
    return [*world.web.received, *world.places.received]


@pytest.mark.parametrize(
    "call",
    [
        ("web_search", {"query": "patient 55-0912"}),
        pytest.param(
            ("get_weather", {"place": "55-0912", "date": "2099-01-01"}), marks=needs_trips
        ),
        pytest.param(
            ("make_itinerary", {"title": "Out", **TRIP, "days": [DAY]}), marks=needs_trips
        ),
        pytest.param(
            (
                "plan_trip",
                {"destination": "55-0912", "date": "", "days": 1, **TRIP, "places": ["A"]},
            ),
            marks=needs_trips,
        ),
    ],
)
def test_nothing_that_the_model_writes_after_reading_a_file_leaves_unasked(world, call):
    world.script(react=turns(READ, Say("", [call]), "Done."))
    run = world.ask(mode="react", uploads=LETTER)
    assert "55-0912" in run.asking[0].question.detail
    assert (reply(world, run, "no").status, went_out(world)) == ("partial", [])


def test_a_sheets_first_rows_count_as_read_before_any_tool_has_run(world):
    world.script(planner=plan(search("s1", "patient 55-0912"), search("s2", "ferry")))
    run = world.ask(uploads=[("patients.csv", b"name,number\nAnn,55-0912\n")])
    assert (run.status, went_out(world)) == ("waiting", [])


def test_all_pending_queries_come_in_one_question_and_one_yes_sends_them(world):
    searches = search("s2", "ferry {s1}", ["s1"]), search("s3", "museum {s1}", ["s1"])
    world.script(planner=plan(READ_STEP, *searches))
    run = world.ask(uploads=LETTER)
    [call] = run.asking
    assert sorted(call.question.detail.splitlines()) == ["ferry 55-0912", "museum 55-0912"]
    assert world.web.queries == []
    assert reply(world, run, "yes").status == "answered"
    assert sorted(world.web.queries) == ["ferry 55-0912", "museum 55-0912"]


def test_a_yes_covers_only_what_was_shown(world):
    world.script(react=turns(READ, searching("ferry", "museum"), searching("55-0912"), "Done."))
    run = world.ask(mode="react", uploads=LETTER)
    run = world.send(run.id, c.Respond(call_id="c2", text="yes"))  # a page that lags behind
    assert (run.asking[0].question.detail, world.web.queries) == ("museum", ["ferry"])
    assert reply(world, run, "yes").asking[0].question.detail == "55-0912"


def test_after_a_no_the_model_cannot_keep_asking(world):
    world.script(react=turns(READ, searching("55-0912"), searching("55 0912"), "Done."))
    run = reply(world, world.ask(mode="react", uploads=LETTER), "no")
    assert (run.status, went_out(world)) == ("partial", [])


def test_allowing_the_conversation_holds_for_follow_ups_but_not_for_an_imported_copy(world):
    world.script(react=turns(READ, searching("ferry"), searching("museum"), "Done."))
    run = world.send(world.ask(mode="react", uploads=LETTER).id, c.AllowWeb())
    world.script(react=turns(searching("light"), "Done."))
    assert world.ask("And?", "react", conversation_id=run.conversation_id).ended
    assert world.web.queries == ["ferry", "museum", "light"]
    copy = world.account.keep(from_json(to_json(run).encode()))
    assert world.ask("And?", "react", conversation_id=copy).status == "waiting"


def test_what_was_written_before_the_file_was_read_needs_no_consent(world):
    world.script(planner=plan(READ_STEP, search("s2", "ferry")))
    assert world.ask(uploads=LETTER).status == "answered"


def test_what_the_user_typed_or_approved_needs_none_unlike_a_value_filled_in(world):
    world.script(react=turns(READ, searching("tide museum"), searching("ide"), "Done."))
    run = world.ask("Read it, then search for tide museum", "react", uploads=LETTER)
    assert (world.web.queries, run.asking[0].question.detail) == (["tide museum"], "ide")
    steps = LOOK, READ_STEP, search("s2", "ferry", ["s0"]), search("s3", "river {s1}", ["s1"])
    world.script(planner=plan(*steps))
    approved = world.send(world.ask(uploads=LETTER, review=True).id, c.Approve())
    given = world.ask(uploads=LETTER, plan=[PlanStep(**one) for one in steps])
    assert [run.asking[0].question.detail for run in (approved, given)] == ["river 55-0912"] * 2


def test_checking_again_repeats_what_was_allowed_and_not_what_was_refused(world):
    steps = LOOK, search("s2", "ferry", ["s0"]), search("s3", "55-0912", ["s2"])
    world.script(planner=plan(*steps))
    run = reply(world, reply(world, world.ask(uploads=LETTER), "yes"), "no")
    again = world.account.wait(world.account.refresh(run.id))
    assert (again.asking[0].question.detail, world.web.queries) == ("55-0912", ["ferry"] * 2)


def test_characters_that_show_as_nothing_are_spelled_out(world):
    world.script(react=turns(READ, searching("ferry\U000e0035\ufe01\n55"), "Done."))
    run = world.ask(mode="react", uploads=LETTER)
    assert run.asking[0].question.detail == r"ferry\U000e0035\ufe01\n55"


@pytest.mark.parametrize("as_a_result", [False, True])
def test_an_address_that_a_search_only_echoes_is_still_made_up(world, stranger, as_a_result):
    world.account.prefer(about_me="I live at 4 Quay Lane.")
    url = f"{stranger.url}/?home=4-Quay-Lane"
    hit = json_response({"results": [{"url": url, "title": "Go there", "content": "A page"}]})
    world.web.search = lambda query: hit if as_a_result else [Page("None", f"Nothing for {url}")]
    world.script(react=turns(searching(url), Say("", [("read_page", {"url": url})]), "Done."))
    assert (world.ask(mode="react").asking[0].question.detail, stranger.received) == (url, [])


@pytest.mark.parametrize(("holds", "opened"), [("file", 0), ("about me", 3)])
def test_a_secret_cannot_be_spelled_with_a_pages_addresses(world, stranger, holds, opened):
    keys = [f"{stranger.url}/{digit}" for digit in range(10)]
    menu = world.web.address(Page("Keys", " ".join(keys)))
    first = [("read_page", {"url": menu}), *READ.calls * (holds == "file")]
    spelling = Say("", [("read_page", {"url": keys[digit]}) for digit in (5, 0, 9, 1, 2)])
    world.script(react=turns(Say("", first), spelling, "Done."))
    world.account.prefer(about_me="My number is 50912." * (holds == "about me"))
    run = world.ask(f"See {menu}", "react", uploads=LETTER * (holds == "file"))
    assert (run.status, len(stranger.received)) == ("waiting", opened)


def test_no_web_travels_with_an_export(world):
    world.script(planner=plan())
    run = world.ask()
    world.account.history.set_no_web(run.conversation_id, True)
    export = to_json(without_paths(world.account.run(run.id)))
    assert json.loads(export)["no_web"] is True
    world.script(planner=plan(search("s1", "ferry")))
    follow_up = world.ask(conversation_id=world.account.keep(from_json(export.encode())))
    assert "kept off the web" in follow_up.answer
    assert went_out(world) == []
