"""A step that is done for each item of a list."""

import pytest

from agent.export.report import report
from agent.export.revisions import revision_cards
from agent.planning.editing import reworded
from agent.planning.proposals import ProposedPlan, plan_steps
from agent.records import commands as c
from agent.records.tables import tables_of
from language.phrase import PlainError
from tests.support.harbours import EACH, FEES, GOAL, LIST, PLAN, coast, harbour, pages, serve
from tests.support.script import FINISH, finding, plan, revision, search, searching, step, turns


@pytest.fixture(autouse=True)
def harbours(world):
    serve(world, pages())
    world.script(planner=PLAN)


def statuses(run):
    return {step["id"]: step["status"] for step in report(run)["steps"]}


def many(world, count):
    names = [f"Port{number}" for number in range(count)]
    serve(world, [coast(names), *(harbour(name, fee="3 euros", depth="4 m") for name in names)])


def test_each_item_gets_a_child_and_none_counts_against_the_limits_on_steps_or_calls(world):
    many(world, 30)
    world.set(PLAINPLAN_MAX_RUN_STEPS=2, PLAINPLAN_MAX_MODEL_CALLS=4)
    run = world.ask(GOAL)
    assert list(statuses(run)) == ["s1", "s2", *(f"s2.{number}" for number in range(1, 31))]
    assert (run.status, run.steps["s2.30"].title) == ("answered", "Look up Port29")
    assert run.outline("en")[1] == ("Look up … · 30 of 30 done", "done")
    assert "- Port29 — fee: 3 euros" in world.last_prompt.text


def test_past_the_limit_the_answer_says_how_many_were_left_out(world):
    many(world, 7)
    world.set(PLAINPLAN_MAX_ITEMS=5)
    run = world.ask(GOAL)
    assert (run.status, run.item_count) == ("partial", 5)
    assert "2 of 7 items were left out" in run.answer


def test_one_failed_child_leaves_a_marked_gap_and_can_be_retried(world):
    everything = pages()
    serve(world, [page for page in everything if page.title != "Corve quay"])
    run = world.ask(GOAL)
    assert (run.status, statuses(run)["s2"], statuses(run)["s2.2"]) == ("partial", "done", "failed")
    assert [gap.what.en for gap in run.result.gaps] == ["Corve"]
    assert tables_of(run)[0].rows[1].cells == [None, None]
    assert not world.prompts("replanner")
    world.web.pages.append(everything[2])
    before = len(world.web.queries)
    run = world.send(run.id, c.Retry(step_id="s2.2"))
    assert (run.status, world.web.queries[before:]) == ("answered", ["Corve quay"])


@pytest.mark.parametrize(
    "later",
    [
        finding(search("s3", "{item} later"), for_each="s2"),
        finding(search("s3", "{s2} later", after=["s2"]), for_each="s1"),
    ],
)
def test_a_child_starts_when_its_own_item_is_ready(world, later):
    slow = world.hold_search("Corve quay")
    world.script(planner=plan(LIST, finding(EACH, "owner", for_each="s1"), later))
    run_id = world.start(GOAL)
    world.until(run_id, lambda _: "Lord Dunmere later" in world.web.queries)
    slow.open()
    world.account.wait(run_id)
    assert sorted(q for q in world.web.queries if "later" in q)[1] == "Lord Corve later"


def test_a_retried_child_brings_back_the_steps_that_needed_it(world):
    everything = pages()
    serve(world, everything[:1])
    owners = finding(search("s3", "{item} harbours"), for_each="s2")
    world.script(planner=plan(LIST, finding(EACH, "owner", for_each="s1"), owners))
    run = world.ask(GOAL)
    assert statuses(run)["s3"] == "skipped"
    serve(world, everything)
    for child in ("s2.1", "s2.2", "s2.3"):
        run = world.send(run.id, c.Retry(step_id=child))
    assert [child.item for child in run.children(run.steps["s3"])] == [f"Lord {n}" for n in FEES]
    assert run.status == "answered"


def test_a_stopped_list_goes_on_where_it_was_and_a_revision_keeps_its_children(world):
    slow = world.hold_search("Corve")
    world.script(planner=PLAN, replanner=[revision("And this.", search("s3", "Brill")), FINISH])
    run_id = world.start(GOAL)
    run = world.until(run_id, lambda run: len(run.item_findings) == 4 and run.steps["s2.3"].settled)
    assert [row.is_pending for row in tables_of(run)[0].rows][1:] == [True, False]
    world.send(run_id, c.Stop())
    slow.open()
    run = world.send(run_id, c.Resume())
    assert list(statuses(run).items())[-2:] == [("s2.3", "done"), ("s3", "done")]
    assert (len(world.prompts("read")), len(run.item_findings)) == (4, 6)
    assert [change.title for change in revision_cards(run, "en")[1].changes] == ["Look up Brill"]


def test_skipping_the_step_skips_its_children_and_keeps_what_they_found(world):
    world.hold_search("Corve")
    run_id = world.start(GOAL)
    world.until(run_id, lambda run: sum(s.settled for s in run.steps.values()) == 3)
    run = world.send(run_id, c.Skip(step_id="s2"))
    assert (run.status, statuses(run)["s2.2"], len(run.item_findings)) == ("answered", "skipped", 4)


def test_a_reworded_step_is_still_done_for_each_item(world):
    world.script(planner=PLAN, step=turns(searching("Brill Corve Dunmere"), "Read."))
    run = world.ask(GOAL, review=True)
    detail = revision_cards(run, "en")[0].changes[1].detail
    assert detail.endswith("for each result of “List the harbours” · to find: fee, depth")
    world.send(run.id, c.EditPlan(steps=reworded(run.plan, {"s2": "Study … closely"})))
    run = world.send(run.id, c.Approve())
    assert (run.steps["s2.2"].title, len(run.item_findings)) == ("Study Corve closely", 6)


def test_the_notes_are_searched_and_each_is_read_with_no_model_call(world):
    notes = [("a.md", b"Cats purr."), ("{s1}.md", b"Cats nap."), ("c.md", b"Dogs dig.")]
    read = finding(step("s2", "Read {item}", "read_file", path="{item}"), for_each="s1")
    world.script(planner=plan(step("s1", "Search", "search_files", query="cats"), read))
    run = world.ask("What do my notes say of cats?", uploads=notes)
    assert sorted(s.action.arguments["path"] for s in run.children(run.steps["s2"])) == [
        "a.md",
        "{s1}.md",
    ]
    assert (run.status, world.roles()[:2]) == ("answered", ["planner", "answer"])


@pytest.mark.parametrize(
    ("steps", "message"),
    [
        ([search("s1", "coast"), EACH], "s1 needs a “find”"),
        ([EACH], "s1, which is not in the plan"),
        ([finding(search("s1", "quay"), for_each=["a", "b"])], "need {item}"),
    ],
)
def test_a_for_each_that_cannot_work_is_refused_with_its_reason(world, steps, message):
    with pytest.raises(PlainError) as refusal:
        world.start(plan=plan_steps(ProposedPlan.model_validate(steps).steps))
    assert message in refusal.value.phrase.en
