"""What runs is what was approved, and a service that fails loses nothing."""

import pytest

from agent.account import Ask
from agent.export.markdown import answer_markdown
from agent.export.revisions import revision_cards
from agent.planning import editing
from agent.records import commands as c
from agent.records.tables import tables_of
from tests.support.harbours import EACH, FEES, GOAL, LIST, PLAN, harbour, pages, serve
from tests.support.loopback import Response
from tests.support.model_server import Say
from tests.support.script import (
    FINISH,
    dropping,
    finding,
    noting,
    own_step,
    plan,
    revision,
    search,
    searching,
    step,
    turns,
)

BUSY = Response("Slow down", 429)
NAMED = finding(EACH, "fee", "depth", for_each=list(FEES))
APART = [
    finding(search(f"s{n}", f"{name} quay", title=f"Look up {name}"), "fee", "depth")
    for n, name in enumerate(FEES, 1)
]
COMPARISONS = {"found": [LIST, EACH], "named": [NAMED], "apart": APART}
ROWS = {"Brill": ["9 euros", "4 m"], "Corve": ["120 euros", "11 m"], "Dunmere": ["14 euros", "6 m"]}


@pytest.fixture(autouse=True)
def harbours(world):
    serve(world, [*pages(), harbour("Elm", fee="2 euros", depth="3 m", owner="Lord Elm")])
    world.script(planner=PLAN)


def rows(run):
    [table] = tables_of(run)
    return {row.item: [cell and cell.finding.value for cell in row.cells] for row in table.rows}


def only(*names):
    return {name: ROWS[name] for name in names}


def approve(world, run, steps):
    world.account.send(run.id, c.DraftPlan(steps=steps))
    return world.send(run.id, c.Approve())


def test_a_reworded_row_and_an_added_one_are_in_the_table(world):
    looking = turns(lambda prompt: searching(own_step(prompt)), "Read.")
    world.script(planner=plan(*APART), step=looking)
    run = world.ask(GOAL, review=True)
    steps = editing.retitled(run.plan, run.plan, "s2", "Ask Corve about its quay")
    steps = editing.retitled(run.plan, editing.added(steps, "s4"), "s4", "Look up Elm")
    assert rows(approve(world, run, steps)) == ROWS | {"Elm": ["2 euros", "3 m"]}


@pytest.mark.parametrize("steps", COMPARISONS.values(), ids=COMPARISONS)
def test_a_finished_item_that_is_left_out_leaves_and_comes_back_without_a_search(world, steps):
    slow = world.hold_search("Dunmere")
    relisted = finding(EACH | {"id": "s7"}, "fee", "depth", for_each=["Brill", "Dunmere"])
    correction = revision("Without it.", relisted) | {"leave_out": ["corve"]}
    world.script(planner=plan(*steps), replanner=[correction, FINISH])
    run_id = world.until(world.start(GOAL), lambda run: len(run.item_findings) == 4).id
    slow.await_arrival()
    world.account.send(run_id, c.Steer(text="Leave out Corve"))
    world.until(run_id, lambda run: run.messages_seen)
    slow.open()
    run = world.account.wait(run_id)
    assert (run.status, rows(run), len(run.calls)) == (
        "answered",
        only("Brill", "Dunmere"),
        3 + (LIST in steps),
    )
    assert "120 euros" not in world.last_prompt.text
    assert "corve" in str(revision_cards(run, "en")[1].changes).lower()

    again = world.account.wait(world.account.refresh(run_id))
    assert rows(again) == only("Brill", "Dunmere")

    world.script(replanner=[{"finished": False, "put_back": ["Corve"]}, FINISH])
    back = world.send(run_id, c.Steer(text="Corve after all"))
    assert (rows(back), back.calls.keys()) == (ROWS, run.calls.keys())


def test_a_list_that_is_dropped_and_listed_again_shorter_keeps_its_other_rows(world):
    shorter = finding(NAMED, "fee", "depth", for_each=["Brill", "Dunmere"])
    world.script(planner=plan(NAMED))
    run = world.ask(GOAL)
    world.script(replanner=[revision("OK.", shorter) | dropping("s2"), FINISH])
    run = world.send(run.id, c.Steer(text="Leave out Corve"))
    assert (rows(run), len(run.calls)) == (only("Brill", "Dunmere"), 3)


@pytest.mark.parametrize("steps", [[NAMED], APART], ids=["named", "apart"])
def test_a_comparison_is_edited_as_its_items_and_columns(world, steps):
    world.script(planner=plan(*steps))
    run = world.ask(GOAL, review=True)
    draft = editing.with_columns(run.plan, steps[0]["id"], ["fee", "owner"])
    run = approve(world, run, editing.with_items(draft, steps[0]["id"], ["Brill", "Elm"], []))
    assert rows(run) == {"Brill": ["9 euros", "Lord Brill"], "Elm": ["2 euros", "Lord Elm"]}
    assert sorted(world.web.queries) == ["Brill quay", "Elm quay"]
    removed = world.last_prompt.text.partition("ruled these out")[2].splitlines()[0]
    assert all(name in removed for name in ("Corve", "Dunmere", "depth"))


def test_a_message_takes_a_column_away_and_adds_only_the_new_row(world):
    wider = finding(EACH, "fee", for_each=[*FEES, "Elm"])
    run = world.ask(GOAL)
    world.script(replanner=[revision("OK.", wider) | {"leave_out": ["depth"]}, FINISH])
    run = world.send(run.id, c.Steer(text="Add Elm, and forget the depth"))
    assert rows(run) == {name: [fee] for name, fee in FEES.items()} | {"Elm": ["2 euros"]}
    assert (len(run.calls), "depth: " in world.last_prompt.text) == (5, False)


@pytest.mark.parametrize(
    "reply", [FINISH, revision("Another way.", search("s4", "Elm") | {"replaces": "s1"})]
)
def test_an_approved_step_is_not_dropped_by_being_passed_over(world, reply):
    slow = world.hold_search("Brill")
    steps = [search("s1", "zzz"), search("s2", "Brill"), search("s3", "Corve", ["s2"])]
    world.script(planner=plan(*steps), replanner=[reply, FINISH])
    run = world.ask(GOAL, review=True)
    world.account.send(run.id, c.Approve())
    world.until(run.id, lambda run: run.considered)
    slow.open()
    assert "Corve" in [call.action.words for call in world.account.wait(run.id).calls.values()]


def test_an_approved_step_that_is_dropped_is_named_in_the_answer_with_the_reason(world):
    slow = world.hold_search("Brill")
    steps = [search("s1", "zzz"), search("s2", "Brill"), search("s3", "Corve", ["s2"])]
    world.script(planner=plan(*steps), replanner=[dropping("s3", why="It has silted up."), FINISH])
    run = world.ask(GOAL, review=True)
    world.account.send(run.id, c.Approve())
    world.until(run.id, lambda run: run.considered)
    slow.open()
    run = world.account.wait(run.id)
    for words in (run.answer, revision_cards(run, "en")[1].reason):
        assert "“Look up Corve”, which you approved, was dropped. It has silted up." in words


@pytest.mark.parametrize("at_once", [True, False])
def test_a_query_is_made_again_once_its_table_is_corrected(world, at_once):
    count = step("s1", "Count", "query_table", sql="SELECT COUNT(*) FROM t")
    correct = step("s2", "Correct", "correct_table", table="t", rows={"3": "total"})
    again = count | {"id": "s3", "depends_on": ["s2"]}
    rounds = [[correct, again]] if at_once else [[correct], [again]]
    world.script(planner=plan(count))
    run = world.ask(uploads=[("t.csv", b"Name,N\nBrill,7\nCorve,8\nElm,2\n")])
    world.script(replanner=[*(revision("As you say.", *steps) for steps in rounds), FINISH])
    run = world.send(run.id, c.Steer(text="Row 3 is a total"))
    assert [result.items for result in run.results() if result.items] == [["3"], ["2"]]


def test_a_step_is_done_again_for_the_new_value_of_its_reference(world):
    def steps(name):
        return [finding(search("s1", name), "owner"), search("s2", "{s1} coast", title="More")]

    world.script(planner=plan(*steps("Brill")))
    run = world.ask()
    world.script(replanner=[revision("The other one.", *steps("Corve")), FINISH])
    world.send(run.id, c.Steer(text="I meant Corve"))
    assert world.web.queries == ["Brill", "Lord Brill coast", "Corve", "Lord Corve coast"]


def test_after_a_stop_a_message_is_a_new_question(world):
    world.hold_search("coast")
    stopped = world.send(world.until(world.start(GOAL), lambda run: run.calls).id, c.Stop())
    world.script(planner=plan(), answer="Hello.")
    world.account.say(Ask("Who are you?", conversation_id=stopped.conversation_id))
    assert [run.goal for run in world.account.history.runs()] == ["Who are you?", GOAL]
    assert world.account.run(stopped.id).events == stopped.events


@pytest.mark.parametrize("review", [True, False])
@pytest.mark.parametrize("reply", [Response("Down", 503), BUSY, "Hmm."])
def test_a_correction_that_fails_stays_pending_and_holds_the_plan(world, review, reply):
    slow = world.hold_search("coast")
    world.script(planner=PLAN, replanner=reply)
    run = world.until(world.start(GOAL, review=review), lambda run: run.calls or run.in_review)
    world.account.send(run.id, c.Steer(text="Leave out Corve"))
    run = world.until(run.id, lambda run: run.failure or run.messages_seen)
    assert (run.pending_messages, len(run.revisions)) == (["Leave out Corve"], 1)
    assert "not in the plan yet" in run.failure.en
    slow.open()
    world.script(replanner=[{"finished": False, "leave_out": ["Corve"]}, FINISH])
    world.send(run.id, c.Resume())
    assert rows(world.send(run.id, c.Approve())) == only("Brill", "Dunmere")
    assert "Corve quay" not in world.web.queries


@pytest.mark.parametrize("service", ["model", "search"])
@pytest.mark.parametrize("steps", [*COMPARISONS.values(), None], ids=[*COMPARISONS, "loop"])
def test_what_could_not_be_looked_up_is_told_apart_and_alone_tried_again(world, steps, service):
    world.web.pages[3] = harbour("Dunmere", owner="Lord Dunmere")
    usual, is_busy = world.web.search, [True]

    def unless_busy(name, about, reply):
        return lambda x: BUSY if is_busy and service == name and "Corve" in about(x) else reply(x)

    world.web.search = unless_busy("search", str, usual)
    sought = {"find": ["fee", "depth"]}
    calls = [("web_search", {"query": f"{name} quay", "item": name} | sought) for name in FEES]
    world.script(
        planner=plan(*steps or []),
        react=turns(Say("", calls), "See the table."),
        read=unless_busy("model", lambda prompt: prompt.text.rpartition("Task:")[2], noting),
    )
    run = world.ask(GOAL, "plan-execute" if steps else "react")
    shown = answer_markdown(run, "en")
    assert "| Corve | could not look | could not look |" in shown
    assert "| Dunmere | not found | not found |" in shown
    assert "3 of 3" not in str(run.outline("en"))
    is_busy.clear()
    before = len(world.prompts("read"))
    run = world.send(run.id, c.TryAgain())
    assert rows(run) == ROWS | {"Dunmere": [None, None]}
    assert len(world.prompts("read")) == before + 1
    assert world.send(run.id, c.TryAgain()).events == run.events


def test_follow_ups_know_an_answer_that_came_on_a_later_try(world):
    world.script(planner=Response("Down", 503))
    first = world.ask(GOAL)
    second = world.ask("Hello?", conversation_id=first.conversation_id)
    world.script(planner=plan(), answer="Brill is the cheapest.")
    world.send(first.id, c.Resume())
    world.script(planner=plan(), answer="Yes.")
    world.ask("Which was it?", conversation_id=first.conversation_id)
    assert "Brill is the cheapest." in world.last_prompt.text
    world.send(second.id, c.Resume())
    assert "no answer was given" not in world.last_prompt.text
