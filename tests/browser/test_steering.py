"""On a phone: a comparison is edited, corrected, stopped and tried again while services fail."""

from playwright.sync_api import expect

from tests.support.app import PHONE
from tests.support.harbours import EACH, GOAL, harbour, pages, serve
from tests.support.loopback import Response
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
    turns,
)

DOWN = Response("Down", 503, headers={"Retry-After": "0"})


def row(id_, name):
    return finding(search(id_, f"{name} quay", title=f"Look up {name}"), "fee")


def add_name(user, label, name):
    user.settle()
    field = user.page.get_by_role("combobox", name=label)
    field.fill(name)
    user.page.get_by_role("option", name=name).click()
    user.page.keyboard.press("Escape")
    user.settle()


def test_a_comparison_holds_through_edits_corrections_and_outages(world, person):
    more = [harbour(name, fee="2 euros", depth="3 m") for name in ("Elm", "Fen")]
    serve(world, [*pages(), *more])
    slow = world.hold_search("Fen")
    roles = {
        "planner": plan(row("s1", "Brill"), row("s2", "Corve"), row("s3", "Dunmere")),
        "step": turns(lambda prompt: searching(own_step(prompt)), "Read."),
        "read": lambda prompt: DOWN if "Task: Look up Elm" in prompt.text else noting(prompt),
    }
    world.script(**roles)
    user = person(viewport=PHONE)
    user.switch("Review the plan first")
    user.say(GOAL)
    user.fill("Step 1", "Ask Brill about its quay")
    add_name(user, "Things to compare", "Elm")
    add_name(user, "What to find out about each", "depth")
    user.click("Add a step")
    user.fill("Step 5", "Look up Fen")
    expect(user.page.get_by_label("A row of the table").last).to_be_checked()
    user.is_accessible()
    user.click("Start")
    [summary] = world.account.history.runs()
    world.until(summary.id, lambda run: len(run.findings) == 6 and "s4" in run.considered)

    world.script(**roles, replanner=DOWN)
    user.say("Leave out Corve")
    user.sees("Your message is not in the plan yet")
    assert not world.account.run(summary.id).no_web  # its switch has come and gone untouched
    assert len(world.account.run(summary.id).revisions) == 2  # the first plan, and the edit
    slow.open()
    world.script(**roles, replanner=[{"leave_out": ["Corve"]}, FINISH])
    user.click("Try again")
    table = user.main.locator(".findings")
    user.sees("Some of it could not be done")
    expect(table.locator("tbody th")).to_have_text(["Brill", "Dunmere", "Elm", "Fen"])
    expect(table.locator("tr", has_text="Elm")).to_contain_text("could not look")
    user.is_accessible()
    world.script(**roles | {"read": noting})
    user.click("Try the failed parts again")
    expect(table.locator("tr", has_text="Elm").filter(has_text="2 euros").first).to_be_visible()
    calls = world.account.wait(summary.id).calls.values()
    assert [sum(name in c.action.words for c in calls) for name in ("Brill", "Corve")] == [1, 1]


def test_differences_from_the_plan_are_shown_and_a_new_question_is_new(world, person):
    serve(world, pages())
    slow = world.hold_search("Brill")
    steps = [search("s1", "zzz"), search("s3", "Dunmere tides", ["s2"]), search("s4", "hotels")]
    compared = finding(EACH, "fee", for_each=["Brill", "Corve"])
    again = revision("More.", search("s7", "a bed")) | dropping("s3", why="The tide is out.")
    world.script(planner=DOWN)
    user = person(viewport=PHONE)
    user.switch("Review the plan first")
    user.say(GOAL)
    user.button("Try again").wait_for()
    world.script(planner=plan(), answer="Still here.")
    user.say("Are you there?")
    expect(user.answers).to_contain_text("Still here.")

    world.script(planner=plan(compared, *steps), replanner=[again, FINISH], returning={"s7": "s4"})
    user.click("Try again")
    user.click("Remove step 4")
    user.click("Start")
    user.sees("I would add “Look up a bed”")
    user.click("Stop")
    user.sees("For a new question, use the box")
    user.is_accessible()
    user.click("Leave it out")
    expect(user.button("Leave it out")).to_have_count(0)
    world.script(planner=plan(), answer="It is noon.")
    user.say("What time is it?")
    expect(user.answers.last).to_contain_text("It is noon.")

    world.script(answer="Brill is the cheapest.", replanner={"finished": False})
    slow.open()
    user.fill("Or tell me what to change", "Keep it short")
    user.click("Change and go on")
    expect(user.answers.first).to_contain_text("Brill is the cheapest")
    user.sees("“Look up Dunmere tides”, which you approved, was dropped. The tide is out.")
    assert not {"hotels", "a bed", "Dunmere tides"} & set(world.web.queries)
    world.script(planner=plan(), answer="As I said.")
    user.say("Which was it?")
    expect(user.answers.last).to_contain_text("As I said.")
    assert "Brill is the cheapest" in world.last_prompt.text
    assert "no answer was given" not in world.last_prompt.text
