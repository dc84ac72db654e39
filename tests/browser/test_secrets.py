"""Secrets that are edited while the shared app runs."""

import pytest

from tests.support.dialects import error
from tests.support.script import plan, search
from tests.support.world import eventually


def reload_until(user, path, *words):
    """Streamlit takes a moment to notice that the file has changed."""

    def shows():
        user.visit(path).main.locator("h1, [role=alert]").first.wait_for()
        user.settle()
        return any(shown in user.main.text_content() for shown in words)

    eventually(shows)


def test_edited_secrets_hold_at_once_and_a_new_password_shuts_everyone_out(world, person):
    def edit(text, then):
        (world.home / ".streamlit/secrets.toml").write_text(text)
        reload_until(user, "/", then)

    def enter(password):
        user.fill("Password", password)
        user.click("Enter")

    (world.home / ".streamlit").mkdir(parents=True)
    (world.home / ".streamlit/secrets.toml").write_text('PLAINPLAN_PASSWORD = "first"')
    world.set(PLAINPLAN_ALLOW_HOSTS=None)
    world.script(planner=plan(search("s1", "ferry")), answer="The ferry is a cheap way over [1].")
    user = person(shared=True)
    enter("first")
    user.box.wait_for()

    edit("PLAINPLAN_PASSWORD = second", then="secrets cannot be read")
    edit(
        'PLAINPLAN_PASSWORD = "second"\nOPENAI_MODEL = "newer"\nPLAINPLAN_CHECK = false\n'
        'PLAINPLAN_ALLOW_HOSTS = ["nas.example", "127.0.0.1"]\n',
        then="Password",
    )
    enter("first")
    user.sees("That is not the password")
    enter("second")
    user.say("What does the ferry cost?")
    user.answers.wait_for()
    assert {prompt.body["model"] for prompt in world.model.prompts} == {"newer"}
    assert "judge" not in world.roles()
    assert any(request.path.startswith("/page/") for request in world.web.received)


@pytest.mark.parametrize(
    ("secrets", "words"),
    [
        ('PLAINPLAN_PASSWORD = "new"', "Password"),
        ("PLAINPLAN_DAILY_CALLS = 0", "all of today's free model calls"),
    ],
)
def test_an_open_tab_gets_no_more_runs_on_the_old_terms(world, person, secrets, words):
    (world.home / ".streamlit").mkdir(parents=True)
    (file := world.home / ".streamlit/secrets.toml").write_text("PLAINPLAN_MAX_ITEMS = 50")
    world.script(planner=error("No credit", 402))
    user = person(shared=True)
    user.say("What does the ferry cost?")
    user.button("Try again").wait_for()
    # One tab will click to resume its run, and one will send a message.
    failed, user.page = user.page, user.context.new_page()
    user.visit("/").box.wait_for()
    user.settle()
    empty, user.page = user.page, user.context.new_page()
    file.write_text(f"{secrets}\nPLAINPLAN_KEEP_DAYS = 77")
    reload_until(user, "/settings", "Password", "77 days")
    asked = len(world.model.prompts)
    buttons = failed.get_by_role("button", name="Try again")  # none, if it has redrawn
    buttons.evaluate_all("all => all.forEach(button => button.click())")
    user.page = failed
    user.sees(words)
    user.page = empty
    user.say("And the museum?")
    user.sees(words)
    assert len(world.model.prompts) == asked
