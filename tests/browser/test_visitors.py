"""The shared app: strangers, passwords, links and replicas."""

from playwright.sync_api import expect

from tests.support.app import App, free_port
from tests.support.identity_provider import IdentityProvider
from tests.support.loopback import Loopback, json_response
from tests.support.script import plan, search, step
from tests.support.stories import RIVER, river_story
from tests.support.world import eventually

NOT_HERE = "That conversation or run is not here"


def write_secrets(world, text):
    (world.home / ".streamlit").mkdir(parents=True)
    (world.home / ".streamlit/secrets.toml").write_text(text)


def test_one_visitor_cannot_open_list_download_or_steer_anothers_work(world, person):
    slow = world.hold_search("ferry")
    read = step("s1", "Read", "read_file", path="booking.txt")
    write = step("s2", "Write", "write_file", path="plan.md", content="Cabin 12")
    world.script(
        planner=plan(read, write, search("s3", "ferry")), answer="Your cabin is number 12."
    )
    first = person(shared=True)
    first.attach(
        {"name": "booking.txt", "mimeType": "text/plain", "buffer": b"Your cabin is number 12."}
    )
    first.say("Which cabin, zebrafish?")
    first.sees("Searching: ferry")
    chat = first.page.url
    with world.engine().database.transaction() as connection:
        run_id, owner = connection.exec_driver_sql(
            "SELECT runs.id, owner FROM runs, conversations"
        ).one()
    assert first.page.evaluate("localStorage.getItem('plainplan-visitor')") not in ("", None, owner)

    second = person(path=chat)
    second.sees(NOT_HERE)
    world.script(
        planner=plan(), answer=lambda p: "Your cabin is number 12." if "zebra" in p.text else "Hi!"
    )
    second.say("Say cabin 99 instead")
    expect(second.answers).to_contain_text("Hi!")
    slow.open()
    expect(first.answers).to_contain_text("number 12")
    assert not any("99" in p.text and "zebrafish" in p.text for p in world.model.prompts)
    guesses = [(chat, NOT_HERE), (f"/compare?run={run_id}", NOT_HERE), ("/history", "Import a run")]
    for path, words in [*guesses, (f"/shared?link={run_id}", "This link was revoked")]:
        second.visit(path).sees(words)
        assert "zebrafish" not in second.page.content()
        expect(second.button("Download")).to_have_count(0)

    first.page.reload()
    first.click("Share")
    first.sees("draws on files that you uploaded")
    first.click("Make a link")
    link = first.page.locator("code", has_text="/shared?link=").inner_text()
    second.visit(link).sees("Your cabin is number 12 [1]")
    second.is_accessible()
    expect(second.page.get_by_text("First plan")).to_have_count(0)
    expect(second.box).to_have_count(0)
    expect(second.button("Download")).to_have_count(0)
    first.click("Revoke the link")
    first.button("Make a link").wait_for()
    second.visit(link).sees("This link was revoked")

    first.go("Settings").page.get_by_role("tab", name="About me").click()
    first.click("Delete all my chats")
    first.click("Delete for good")
    first.box.wait_for()
    first.visit(chat).sees(NOT_HERE)
    assert not list(world.home.rglob("booking.txt"))


def test_a_password_guards_every_page_and_a_visitor_gets_no_owners_powers(world, person):
    write_secrets(world, 'PLAINPLAN_PASSWORD = "open sesame"\nPLAINPLAN_VISITOR_DAILY_CALLS = 1\n')
    world.script(planner=plan())
    user = person(shared=True)
    for path in ("/history", "/compare", "/shared?link=x", "/how_it_works", "/settings"):
        user.visit(path).sees("Password")
        expect(user.page.get_by_role("link", name="New chat")).to_have_count(0)
    for typed in ("guess", "open sesame"):
        user.fill("Password", typed)
        user.click("Enter")
        user.sees("That is not the password" if typed == "guess" else "Now using")

    with Loopback(lambda request: json_response({})) as private:
        user.pick("Provider", "Another address")
        user.fill("Address", private.url)
        user.fill("API key", "sk-visitor-0123456789")
        user.click("Test")
        expect(user.main.get_by_role("alert")).to_contain_text("public")
        assert private.received == []
    for owners_only in ("MCP", "built-in model"):
        assert owners_only not in user.main.text_content()
    user.go("New chat").open_options()
    user.sees("Deep research")
    expect(user.page.get_by_text("Work in a folder")).to_have_count(0)
    user.page.keyboard.press("Escape")
    user.say("Hello")
    user.sees("You have used today's 1 free model calls")
    stored = [
        file.read_bytes() for file in [*world.home.glob("*.*"), user.app.log] if file.is_file()
    ]
    assert not any(b"sk-visitor" in data or b"sk-test" in data for data in stored)
    assert "Hello" not in user.app.log.read_text()


def test_with_sign_in_chats_follow_the_person_not_the_browser(world, person):
    provider, port = world.enter_context(IdentityProvider()), free_port()
    write_secrets(world, provider.secrets(f"http://127.0.0.1:{port}"))
    world.script(planner=plan(), answer="Hi!")
    app = App(world, shared=True, forked=True, port=port)

    def signed_in(subject):
        provider.subject = subject
        user = person(app=app)
        user.click("Sign in")
        user.box.wait_for()
        return user

    user = signed_in("first")
    user.say("Hello, zebrafish")
    expect(user.answers).to_have_count(1)
    signed_in("first").visit(user.page.url).sees("Hi!")
    signed_in("second").visit(user.page.url).sees(NOT_HERE)


def test_when_a_replica_dies_another_finishes_its_run_and_keeps_its_visitors_limits(
    world, postgres, person
):
    world.set(DATABASE_URL=postgres.new_database())
    slow = world.hold_search("river")
    world.script(**river_story())
    doomed, survivor = App(world, shared=True, forked=True), App(world, shared=True)
    user = person(app=doomed, path="/settings")
    user.page.get_by_role("tab", name="Advanced").click()
    user.fill("Steps in a plan", "7")
    user.click("Save")
    user.sees("Saved.")
    user.go("New chat")
    token = user.page.evaluate("localStorage.getItem('plainplan-visitor')")
    watcher = person(app=survivor)  # as behind one address, where the browser has one token
    watcher.box.wait_for()
    watcher.page.evaluate("token => localStorage.setItem('plainplan-visitor', token)", token)

    user.say(RIVER)  # only now, since a search that is held for long gives up
    user.sees("Searching: Pellmouth river")
    watcher.visit(user.page.url.replace(doomed.url, survivor.url)).sees(
        "Searching: Pellmouth river"
    )
    doomed.kill()
    eventually(lambda: "adopting a run" in survivor.log.read_text())
    slow.open()
    expect(watcher.answers).to_contain_text("river Anner")
    assert world.web.queries.count("Harrow Light") == len(world.prompts("planner")) == 1

    watcher.go("Settings").page.get_by_role("tab", name="Advanced").click()
    expect(watcher.page.get_by_label("Steps in a plan")).to_have_value("7")
