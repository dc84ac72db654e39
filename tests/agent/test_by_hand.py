"""Changes by hand, with a tool that keeps a shopping list."""

import pytest

from agent.account import Ask
from agent.export.html import run_page
from agent.export.markdown import run_markdown
from agent.export.report import from_json, to_json
from agent.export.revisions import revision_cards
from agent.export.sharing import for_sharing
from agent.records.plan import Action
from agent.records.wording import OUTDATED
from language.phrase import Phrase, PlainError
from tests.support.script import plan, search, step
from tools.contract import Attachment, Observation, ToolContext, ToolError, tool


@tool(en="Adding {thing}", zh="添加 {thing}", sends_to="service")
async def add(thing: str, context: ToolContext, to: str = "shopping") -> Observation:
    """Add a thing to a list."""
    if thing == "moon":
        raise ToolError("No shop has that.")
    lists = [a.data["things"] for a in context.attachments if a.name == to]
    things = list(dict.fromkeys([*(lists[-1] if lists else []), thing]))
    text = Phrase.verbatim(f"To buy: {', '.join(things)}")
    made = Attachment(kind="list", name=to, data={"things": things}, markdown=text)
    return Observation(attachments=[made], trace=[Phrase.verbatim(f"Put {thing} down")])


@pytest.fixture
def engine(world):
    def planner(prompt):
        thing = prompt.text.rpartition("Question: ")[2].split()[0]
        return plan(
            search("s1", "ferry") if thing == "Why" else step("s1", "Add", "add", thing=thing)
        )

    world.script(planner=planner, answer="Only milk is needed.")
    return world.engine(add)


def ask(engine, goal, after=None):
    account = engine.account()
    return account.wait(account.start(Ask(goal, conversation_id=after and after.conversation_id)))


def by_hand(engine, run, thing, **more):
    engine.account().change_by_hand(run.id, Action(tool="add", arguments={"thing": thing, **more}))
    return engine.account().run(run.id)


def things(run):
    return run.attachments[0].data["things"]


def test_a_change_costs_no_model_call_and_every_export_follows_it(world, engine):
    before = ask(engine, "milk")
    link, calls = engine.account().history.share(before.id), len(world.model.prompts)
    run = by_hand(engine, by_hand(engine, before, "eggs"), "tea")
    assert (things(run), run.status) == (["milk", "eggs", "tea"], "answered")
    assert (len(world.model.prompts), run.seconds) == (calls, before.seconds)
    card = revision_cards(run, "en")[-1]
    assert (card.name, card.changes[0].title) == ("Change by hand 2", "Put tea down")
    for copy in (run, from_json(to_json(run).encode()), for_sharing(engine.shared_run(link))):
        for text in (run_markdown(copy, "en"), run_page(copy, "en")):
            assert "To buy: milk, eggs, tea" in text
            assert text.index(OUTDATED.en) < text.index("Only milk is needed.")
    assert OUTDATED.en not in run_markdown(before, "en")


def test_a_link_shows_nothing_that_was_not_shared(engine):
    run = by_hand(engine, ask(engine, "milk"), "ring", to="presents")
    assert [a.name for a in run.attachments] == ["shopping", "presents"]
    assert [a.name for a in for_sharing(run).attachments] == ["shopping"]


def test_a_follow_up_builds_on_a_change_to_any_earlier_turn(engine):
    first = ask(engine, "milk")
    unrelated = ask(engine, "Why is the ferry late?", first)
    by_hand(engine, first, "eggs")
    third = by_hand(engine, ask(engine, "tea", unrelated), "jam")
    assert things(ask(engine, "rice", third)) == ["milk", "eggs", "tea", "jam", "rice"]


def test_checking_again_starts_from_the_changed_version(engine):
    account, run = engine.account(), by_hand(engine, ask(engine, "milk"), "eggs")
    again = by_hand(engine, account.wait(account.refresh(run.id)), "tea")
    assert things(account.wait(account.refresh(again.id))) == ["milk", "eggs", "tea"]
    to_undo = [attachment.data["things"] for attachment in again.recalled.attachments]
    assert to_undo == [["milk"], ["milk", "eggs"]]


def test_a_refusal_says_why_and_stores_nothing(world, engine):
    account, first = engine.account(), ask(engine, "milk")
    last = ask(engine, "tea", first)
    [imported] = account.history.runs(account.keep(from_json(to_json(last).encode())))

    def refused(run, why, thing="eggs"):
        count = len(account.run(run.id).events)
        with pytest.raises(PlainError, match=why):
            by_hand(engine, run, thing)
        assert (len(account.run(run.id).events), account.is_driven(run.id)) == (count, False)

    refused(last, "No shop has that", "moon")
    refused(last, "thing", ["eggs"])
    refused(first, "newer version")
    refused(imported, "can only be read")
    gate = world.hold_search("ferry")
    working = account.start(Ask("Why not?", conversation_id=last.conversation_id))
    gate.await_arrival()
    refused(last, "still at work")
    gate.open()
    account.wait(working)
    account.history.set_no_web(last.conversation_id, True)
    refused(last, "kept off the web")
    with pytest.raises(PlainError):
        engine.account("someone else").change_by_hand(last.id, Action(tool="add", arguments={}))
