"""Editing, steering, stopping, replying, and losing nothing."""

import io
import zipfile

import docx
from playwright.sync_api import expect

from tests.support import file_stories
from tests.support.app import App
from tests.support.script import FINISH, cite, dropping, plan, revision, search, step
from tests.support.stories import RIVER, river_story

KNEE = "我妈膝盖不好，不要爬山"


def test_a_plan_is_edited_before_it_runs(world, person):
    steps = [search("s1", "Harrow Light"), search("s2", "{s1} river"), search("s3", "museum")]
    world.script(
        planner=plan(*steps, search("s4", "ferry")), link={"s1": "Pellmouth"}, step="Done."
    )
    user = person()
    user.switch("Review the plan first")
    user.say(RIVER)
    user.button("Move down").first.click()
    user.sees("so it must come after it")
    user.click("Start")
    user.click("Undo my changes")
    user.fill("Step 3", "Think of a cafe")
    user.click("Remove")
    user.click("Add a step")
    user.fill("Step 4", "Pack a coat")
    user.click("Move up")
    assert world.web.queries == []
    user.click("Start")
    expect(user.answers).to_have_count(1)
    assert world.web.queries == ["Harrow Light", "Pellmouth river"]
    changes = user.open("Revision 1").locator(".change")
    expect(changes).to_contain_text(["Pack a coat", "Think of a cafe", "Look up ferry"])
    [run] = world.account.history.runs()
    assert [s.title for s in world.account.run(run.id).plan][2:] == [
        "Pack a coat",
        "Think of a cafe",
    ]


def test_a_run_is_steered_reloaded_stopped_and_continued(world, person):
    slow = world.hold_search("museum")
    steps = [search("s1", "museum"), search("s2", "爬山", after=["s1"]), search("s3", "river")]
    by_boat = revision("改为坐船。", search("s4", "ferry")) | dropping("s2")
    world.script(planner=plan(*steps), replanner=[by_boat, FINISH])
    user = person()
    user.say("A day out?")
    user.sees("Searching: museum")
    user.say(KNEE)
    revised = user.open("Revision 1")
    expect(revised).to_contain_text(KNEE)
    expect(revised.locator(".dropped")).to_contain_text("Look up 爬山")

    user.page.reload()
    second_tab = person(path=user.page.url)
    for someone in (user, second_tab):
        someone.sees("Searching: museum")
    user.click("Stop")
    second_tab.sees("Stopped. What was found so far is kept.")
    slow.open()
    second_tab.click("Continue")
    expect(user.answers).to_have_count(1)
    assert [world.web.queries.count(query) for query in ("river", "ferry", "爬山")] == [1, 1, 0]


def test_questions_are_answered_then_followed_up_exported_and_managed(world, person, tmp_path):
    town = step("s1", "Ask", "ask_user", question="Which town?", choices=["Pellmouth", "Gull"])
    day = step("s2", "Ask", "ask_user", ["s1"], question="Which day?")
    world.script(
        planner=plan(town, day, search("s3", "ferry")), answer="The ferry costs 14 euros [1]."
    )
    user = person()
    user.say("渡轮多少钱？")
    user.click("Pellmouth")
    user.sees("Which day?")
    user.say("Sunday")
    expect(user.answers).to_contain_text("matches source")
    assert "the user replied: Sunday" in world.prompts("answer")[0].text

    world.script(planner=plan(), answer=lambda p: f"It leaves at 08:05 {cite(p, 'Ferry fares')}.")
    user.say("And when?")
    expect(user.answers.nth(1)).to_contain_text("08:05")
    assert world.web.queries == ["ferry"]

    user.click("Export")
    assert b"It leaves at 08:05" in user.download("Markdown text")
    assert b"<!doctype html>" in user.download("Web page")
    assert (
        docx.Document(io.BytesIO(user.download("Word document"))).paragraphs[0].text == "And when?"
    )
    (tmp_path / "run.json").write_bytes(user.download("JSON"))

    user.go("History").open("Import a run")
    user.page.locator("input[type=file]").set_input_files(tmp_path / "run.json")
    expect(user.answers).to_contain_text("08:05")
    user.go("History").fill("Search questions and answers", "渡轮")
    expect(user.main.get_by_role("link")).to_have_text(["渡轮多少钱？"])
    user.is_accessible()
    user.page.emulate_media(color_scheme="dark")
    user.click("Rename or delete")
    user.fill("Title", "Ferry day")
    user.is_accessible()
    user.page.get_by_role("dialog").get_by_role("button", name="Rename").click()
    expect(user.main.get_by_role("link")).to_have_text(["Ferry day"])
    user.click("Rename or delete")
    user.click("Delete for good")
    user.sees("No chat has those words")


def test_after_the_server_is_killed_the_page_offers_to_resume(world, person):
    slow = world.hold_search("river")
    world.script(**river_story())
    user = person()
    user.say(RIVER)
    slow.await_arrival()
    user.sees("Searching: Pellmouth river")
    user.app.kill()
    slow.open()
    App(world, forked=True, port=user.app.port)
    user.page.reload()
    user.sees("This run was interrupted")
    user.click("Continue")
    expect(user.answers).to_contain_text("river Anner")
    assert world.web.queries.count("Harrow Light") == 1


def test_the_three_example_tasks_on_files(world, person):
    world.script(**file_stories.notes_story())
    user = person("zh")
    user.click(file_stories.NOTES)
    expect(user.answers.locator("a.mark, span.mark")).to_have_count(4)
    user.open("计划 · 5 步")
    expect(user.open("第 1 次修订").locator(".added")).to_have_count(4)

    world.script(**file_stories.vitest_story())
    user.page.get_by_text("English").click()
    user.language = "en"
    for mode in ("plan-execute", "react"):
        user.go("New chat").choose_mode(mode)
        user.click(file_stories.VITEST)
        expect(user.answers).to_contain_text("not run")
        assert len(zipfile.ZipFile(io.BytesIO(user.download("as a zip"))).namelist()) == 3

    world.script(**file_stories.letter_story())
    user.go("New chat")
    user.click(file_stories.LETTER)
    expect(user.open("Preview")).to_contain_text("Dear neighbour")
    assert (
        docx.Document(io.BytesIO(user.download("Download"))).paragraphs[0].text == "Dear neighbour,"
    )


def test_overwriting_in_the_owners_folder_asks_first_and_can_be_undone(world, person, tmp_path):
    (folder := tmp_path / "我的 notes").mkdir()
    (folder / "list.txt").write_text("apples\n")
    world.script(
        planner=plan(step("s1", "Write", "write_file", path="list.txt", content="pears\n"))
    )
    user = person()
    user.open_options()
    user.fill("Work in a folder on this computer", f'"{folder}"')
    user.page.keyboard.press("Escape")
    user.say("Change the list")
    user.sees("-apples")
    assert (folder / "list.txt").read_text() == "apples\n"
    user.page.get_by_role("button", name="Allow", exact=True).click()
    expect(user.answers).to_have_count(1)
    assert (folder / "list.txt").read_text() == "pears\n"
    user.click("Restore the old version")
    user.sees("The old version is back")
    assert (folder / "list.txt").read_text() == "apples\n"
