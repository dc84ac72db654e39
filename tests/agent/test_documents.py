"""Writing a document, changing it in a follow-up, and handing it on."""

import io
import json
import re

import docx
import pytest
from docx.opc.constants import RELATIONSHIP_TYPE

from agent.export.document import answer_document, is_document
from tests.support.loopback import Response
from tests.support.model_server import Say
from tests.support.script import cite, plan, search, searching, step, turns
from tests.support.web import Page
from tests.support.world import eventually
from tools.documents.manuscript import FORMATS
from tools.files.reading import preview

PROPOSAL = "# Proposal\n\n" + "\n\n".join(
    f"Paragraph {n} begins. {'The garden needs water and care. ' * 16}It ends." for n in range(100)
)  # 10,000 words


def written(world, text="Dear Li,\n\nThe tea was fine.", path="letter.docx", **options):
    world.script(react=turns(Say("", [("write_file", {"path": path, "content": text})]), "Saved."))
    return world.ask("Write it", "react", **options)


@pytest.mark.parametrize("mode", ["plan-execute", "plan-solve", "react"])
def test_a_follow_up_changes_one_paragraph_at_once_and_sends_back_little(world, mode):
    def change(prompt):
        number = re.search(r"Question: Make paragraph (\d+)", prompt.text)[1]
        old = re.search(rf"Paragraph {number} begins.*?ends\.", prompt.text)[0]
        return {"path": "proposal.docx", "old": old, "new": f"Warm words, {number}."}

    conversation = written(world, PROPOSAL, "proposal.docx").conversation_id
    editing = turns(lambda prompt: Say("", [("edit_file", change(prompt))]), "Changed.")
    world.script(
        planner=lambda p: plan(step("s1", "Change", "edit_file", **change(p)), kind="document"),
        step=editing,
        react=editing,
    )
    for number in (1, 99):
        run = world.ask(f"Make paragraph {number} warmer", mode, conversation_id=conversation)
        [call] = run.calls.values()
        assert (call.action.tool, run.status, run.is_private) == ("edit_file", "answered", False)
        assert len(json.dumps(call.action.arguments)) < len(PROPOSAL) / 10
    paragraphs = [p.text for p in docx.Document(run.files[0].path).paragraphs]
    expected = PROPOSAL.removeprefix("# ").split("\n\n")
    expected[2], expected[100] = "Warm words, 1.", "Warm words, 99."
    assert paragraphs == expected


def test_another_question_is_not_burdened_with_the_document(world):
    first = written(world)
    world.script(planner=plan(search("s1", "ferry"), kind="question"))
    world.ask("What does the ferry cost?", conversation_id=first.conversation_id)
    assert "The tea was fine" not in world.last_prompt.text


def test_the_models_own_file_does_not_make_the_conversation_private(world):
    conversation = written(world).conversation_id
    read = Say("", [("read_file", {"path": "letter.docx"})])
    for query in ("ferry fares", "tide museum"):
        world.script(react=turns(read, searching(query), "It is as I wrote it [1]."))
        run = world.ask("Check it", "react", conversation_id=conversation)
        assert (run.status, run.is_private, run.has_read_files) == ("answered", False, False)
    assert world.web.queries == ["ferry fares", "tide museum"]


def test_what_the_owner_has_typed_into_it_does(world, tmp_path):
    (folder := tmp_path / "notes").mkdir()
    first = written(world, path="letter.md", folder=str(folder))
    assert not first.is_private
    (folder / "letter.md").write_text("Dear Li, my code word is heron.")
    world.script(react=turns(searching("heron"), "Done."))
    run = world.ask("Go on", "react", conversation_id=first.conversation_id)
    assert (run.status, world.web.queries) == ("waiting", [])


def test_and_so_does_the_text_of_a_changed_attachment(world):
    edit = Say("", [("edit_file", {"path": "a.txt", "old": "The", "new": "My"})])
    world.script(react=turns(edit, searching("heron"), "Done."))
    run = world.ask(mode="react", uploads=[("a.txt", b"The code word is heron.")])
    assert "My code word is heron" in world.last_prompt.text
    assert (run.status, world.web.queries) == ("waiting", [])


def test_a_files_citations_keep_their_sources_through_a_change(world):
    def write(prompt):
        text = f"The ferry costs 14 euros {cite(prompt, 'Ferry fares')}."
        return Say("", [("write_file", {"path": "a.md", "content": text})])

    world.script(react=turns(searching("ferry"), write, "Saved."))
    first = world.ask(mode="react")
    world.script(planner=plan(step("s1", "Edit", "edit_file", path="a.md", old="The", new="Our")))
    world.ask("Reword it", conversation_id=first.conversation_id)
    saved = world.account.workspace(first.conversation_id).read("a.md").decode()
    address = world.web.address(world.web.pages[2])
    assert saved == f"Our ferry costs 14 euros [1].\n\n## Sources\n\n[1] Ferry fares <{address}>\n"


def test_an_answer_that_is_a_document_is_handed_on_whole_in_each_format(world):
    def write(prompt):
        return (
            f"# 渡轮 notes\n\nThe ferry costs 14 euros {cite(prompt, 'Ferry fares')}.[^a]\n\n"
            "## 行前准备\n\n- Coat\n- 雨伞\n\n| Item | 价格 |\n|---|---|\n| Seat | 免费 |\n\n"
            "[^a]: 儿童半价 on Sundays."
        )

    world.script(planner=plan(search("s1", "ferry"), kind="document"), answer=write)
    run = world.ask("Write me notes")
    assert is_document(run)
    for format_ in FORMATS:
        data = answer_document(run, format_)
        text = data.decode() if format_ == "html" else preview(f"a.{format_}", data)
        for words in ("渡轮", "行前准备", "雨伞", "免费", "儿童半价", "Ferry fares"):
            assert words in text, format_
        assert "Write me notes" not in text
    word = docx.Document(io.BytesIO(answer_document(run, "docx")))
    assert [p.style.name for p in word.paragraphs[:4]] == [
        *("Heading 1", "Normal", "Heading 2", "List Bullet")
    ]
    assert word.tables[0].cell(1, 1).text == "免费"
    assert "儿童半价".encode() in word.part.part_related_by(RELATIONSHIP_TYPE.FOOTNOTES).blob


def test_a_bracket_that_a_document_only_quotes_is_not_renumbered_as_a_citation(world):
    pages = [Page("Ferry", "The ferry is red."), Page("Ferry rules", "Ferry fees: paragraph [2].")]
    world.web.search = lambda query: pages
    answer = "Paragraph [2] sets the fee."
    world.script(planner=plan(search("s1", "ferry"), kind="document"), answer=answer, judge="?")
    run = world.ask()
    assert (2 in run.sources, answer_document(run, "md").decode()) == (True, answer)


def test_a_document_that_was_cut_says_so_in_its_download(world):
    world.script(
        planner=plan(kind="document", words=10), answer=Say("Dear Li, " * 5, finish="length")
    )
    assert b"cut off before its end" in answer_document(world.ask(), "md")


def test_a_change_that_failed_is_not_hidden_by_another_beside_it(world):
    first = written(world)
    edits = [
        ("edit_file", {"path": "letter.docx", "old": old, "new": "x"}) for old in ("jam", "tea")
    ]
    world.script(react=turns(Say("", edits), "Both are done."))
    run = world.ask("Change both", "react", conversation_id=first.conversation_id)
    assert (run.status, "not in the file" in run.answer) == ("partial", True)


def test_a_turn_that_makes_several_changes_shows_them_all(world):
    first = written(world, text="a1 a2 a3 a4 a5 a6", path="a.md")
    edits = [("edit_file", {"path": "a.md", "old": f"a{n}", "new": "b"}) for n in range(1, 7)]
    world.script(react=turns(Say("", edits), "Done."))
    run = world.ask("Change all", "react", conversation_id=first.conversation_id)
    run.calls = dict(reversed(run.calls.items()))  # whichever was saved last
    [file] = run.files
    assert (file.replaces, file.version) == (1, 7)
    assert world.account.workspace(run.conversation_id).read_written(file) == b"b b b b b b"


def test_a_file_can_be_read_while_it_is_written(world):
    def pieces():
        begun = json.dumps({"path": "a.docx", "content": PROPOSAL})[:2000]
        call = {"index": 0, "id": "c", "function": {"name": "write_file", "arguments": begun}}
        yield f"data: {json.dumps({'choices': [{'delta': {'tool_calls': [call]}}]})}\n\n".encode()
        world.model.stall()

    world.script(react=lambda prompt: Response(pieces(), kind="text/event-stream"))
    run_id = world.start(mode="react")
    assert eventually(lambda: world.account.run(run_id).draft, 20).startswith(PROPOSAL[:1900])
