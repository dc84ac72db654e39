"""Tables of findings: their cells, their exports, follow-ups, and checking again."""

import csv
import io
import json

import docx
import openpyxl
import pytest

from agent.export.html import run_page
from agent.export.markdown import answer_markdown
from agent.export.report import report
from agent.export.tables import sorted_by, table_csv, table_workbook
from agent.export.word import run_document
from agent.records.tables import tables_of
from language.phrase import PlainError
from tests.support.harbours import EACH, FEES, GOAL, PLAN, coast, harbour, pages, serve
from tests.support.model_server import Say
from tests.support.script import FINISH, finding, judging, plan, revision, search, turns
from tests.support.web import Page

ROWS = [["Brill", "9 euros", "4 m"], ["Corve", "120 euros", "11 m"], ["Dunmere", "14 euros", "6 m"]]


@pytest.fixture(autouse=True)
def harbours(world):
    serve(world, pages())
    world.script(planner=PLAN)


def grid(run, key="value"):
    [table] = report(run)["tables"]
    return [[cell and cell[key] for cell in row] for row in table["rows"]]


@pytest.mark.parametrize(
    "steps",
    [
        PLAN["steps"],
        [finding(EACH, "fee", "depth", for_each=list(FEES))],
        [finding(search(f"s{n}", name), "fee", "depth") for n, name in enumerate(FEES)],
        [
            finding(search(f"s{n}", "{item} " + f), f, for_each=list(FEES))
            for n, f in enumerate(["fee", "depth"])
        ],
    ],
)
def test_however_a_comparison_is_planned_it_gives_one_table(world, steps):
    world.script(planner=plan(*steps))
    run = world.ask(GOAL)
    assert grid(run) == ROWS
    assert grid(run, "quote")[1][1] == "The fee of Corve is 120 euros."
    assert "sees the full table" in world.last_prompt.text


@pytest.mark.parametrize(
    ("goal", "title", "names"),
    [
        ("两座古都各有多少人？", "查{}的人口", ["北京", "南京"]),
        ("比较广州、杭州和苏州", "{}人口", ["广州", "杭州", "苏州"]),
        ("Сравни два города", "Найти: {}", ["Москва", "Махачкала"]),
        ("二つの首都を比べて", "{}の人口を調べる", ["ベルリン", "ダブリン"]),
        ("Compare New York and New Delhi", "Look up {}", ["New York", "New Delhi"]),
        ("Fees in Brill and in Corve", "Fees in {}", ["Brill", "Corve"]),
        ("iphone 15 or iphone 16?", "Find the price of {} today", ["iPhone 15", "iPhone 16"]),
    ],
)
def test_rows_that_begin_or_end_alike_keep_their_whole_names(world, goal, title, names):
    steps = [search(f"s{n}", "Brill", title=title.format(name)) for n, name in enumerate(names)]
    world.script(planner=plan(*(finding(step, "fee") for step in steps)))
    assert [step.item for step in world.ask(goal, review=True).plan] == names


def test_a_cell_is_green_only_once_a_judge_has_quoted_it(world):
    def decide(statement, source):
        verdicts = {"Brill": "true", "Corve": "unknown", "Dunmere": "true"}
        name = next((name for name in FEES if name in statement), "Brill")
        quote = next(line for line in source.splitlines() if f"fee of {name}" in line)
        return verdicts[name], "It is so." if name == "Dunmere" else quote

    world.script(planner=PLAN, judge=judging(decide))
    assert [row[1] for row in grid(world.ask(GOAL), "verdict")] == [
        "supported",
        "unsupported",
        "unchecked",
    ]


def test_another_things_value_is_never_green(world):
    serve(world, [Page("Brill quay", "The fee is 9 euros.")])
    world.web.search = lambda query: world.web.pages
    agreeing = judging(lambda statement, source: ("true", "The fee is 9 euros."))
    world.script(planner=plan(finding(EACH, "fee", for_each=["Brill", "Corve"])), judge=agreeing)
    assert grid(world.ask(GOAL), "verdict")[1][1] != "supported"


def test_the_value_of_a_neighbour_on_the_same_page_is_never_green(world):
    owner = {"quote": "Its owner is Lord Ash.", "value": "Lord Ash"}
    serve(world, [Page("Brill and Corve", f"Brill is a harbour. {owner['quote']}")])
    world.web.search = lambda query: world.web.pages
    world.script(
        planner=plan(finding(EACH, "owner", for_each=["Brill", "Corve"])),
        read={"owner": [owner]},
        judge=judging(lambda statement, source: ("true", owner["quote"])),
    )
    assert [row[1] for row in grid(world.ask(GOAL), "verdict")] == ["supported", "unchecked"]


def test_a_later_step_leaves_the_rows_that_were_filled(world):
    fees = [
        finding(search(f"s{n}", name, title=f"Fee of {name}"), "fee") for n, name in enumerate(FEES)
    ]
    later = fees[2] | {"title": "Look up Dunmere"}
    world.script(planner=plan(*fees[:2]), replanner=[revision("One more.", later), FINISH])
    assert grid(world.ask(GOAL))[:2] == [row[:2] for row in ROWS[:2]]


def test_a_list_with_a_second_field_is_a_table_and_fills_each_childs_arguments(world):
    serve(world, [Page("Harbours", "The fee of Brill is 9 euros. The fee of Corve is 120 euros.")])
    notes = {
        field: [{"quote": f"The fee of {row[0]} is {row[1]}.", "value": row[n]} for row in ROWS[:2]]
        for n, field in enumerate(["harbour", "fee"])
    }
    each = finding(search("s2", "harbours {item} {s1.fee}"), for_each="s1")
    world.script(planner=plan(finding(PLAN["steps"][0], "harbour", "fee"), each), read=notes)
    run = world.ask(GOAL)
    assert (run.status, grid(run)) == ("answered", [row[:2] for row in ROWS[:2]])
    assert "harbours Corve 120 euros" in world.web.queries


def test_a_listed_name_that_holds_another_gets_its_own_value(world):
    rows = [["Brill", "9 euros"], ["New Brill", "120 euros"]]
    quotes = [f"The fee of {name} is {fee}." for name, fee in rows]
    serve(world, [Page("Harbours", " ".join(quotes))])
    notes = {
        field: [{"quote": quote, "value": row[n]} for quote, row in zip(quotes, rows, strict=True)]
        for n, field in enumerate(["harbour", "fee"])
    }
    each = finding(search("s2", "harbours {item}"), for_each="s1")
    world.script(planner=plan(finding(PLAN["steps"][0], "harbour", "fee"), each), read=notes)
    assert grid(world.ask(GOAL)) == rows


def test_a_table_is_in_every_export_and_its_text_stays_text(world):
    hostile = "=SUM(A1) | <b>x</b>"
    serve(
        world,
        [
            coast(),
            harbour("Brill", fee=hostile),
            harbour("Corve", fee="-3"),
            harbour("Dunmere", depth="6 m"),
        ],
    )
    run = world.ask(GOAL)
    [table] = tables_of(run)
    assert "| Dunmere | not found | 6 m [" in answer_markdown(run, "en")
    assert "<b>x" not in run_page(run, "en") and "&lt;b&gt;x" in run_page(run, "en")
    [in_word] = docx.Document(io.BytesIO(run_document(run, "en"))).tables
    assert in_word.cell(1, 1).text.startswith(hostile)
    lines = list(csv.reader(io.StringIO(table_csv(run, table, "en").decode("utf-8-sig"))))
    assert [line[1] for line in lines] == ["fee", f"'{hostile}", "-3", "not found"]
    book = openpyxl.load_workbook(io.BytesIO(table_workbook(run, table, "en")))
    assert [(c.value, c.data_type) for c in book["Table"]["B"][1:3]] == [(hostile, "s"), (-3, "n")]
    assert book["Sources"]["E4"].value == "The depth of Dunmere is 6 m."


def test_figures_sort_by_size_and_empty_cells_stay_last(world):
    depths = {"Brill": "1.2 km", "Corve": "90 m", "Dunmere": "300 m"}
    serve(world, [coast(["Elm", *depths]), *(harbour(n, depth=d) for n, d in depths.items())])
    [table] = tables_of(world.ask(GOAL))
    assert [row.item for row in sorted_by(table, 2).rows] == ["Corve", "Dunmere", "Brill", "Elm"]
    assert [row.item for row in sorted_by(table, 2, True).rows] == [
        "Brill",
        "Dunmere",
        "Corve",
        "Elm",
    ]


def test_a_follow_up_looks_up_only_the_new_column(world):
    first = world.ask(GOAL)
    world.script(planner=plan())
    world.ask("Thanks", conversation_id=first.conversation_id)
    world.script(planner=plan(finding(search("s1", "{item} owner"), "owner", for_each="table")))
    before = len(world.prompts("read"))
    run = world.ask("Add the owner", conversation_id=first.conversation_id)
    assert "Corve — fee: 120 euros [" in world.prompts("planner")[-1].text
    assert all(p.text.endswith("Find: owner") for p in world.prompts("read")[before:])
    assert report(run)["tables"][0]["columns"] == ["harbour", "fee", "depth", "owner"]
    assert grid(run) == [[*row, f"Lord {row[0]}"] for row in ROWS]
    assert {cell for row in grid(run, "source") for cell in row[1:]} <= {s.id for s in run.cited}


def test_checking_again_plans_nothing_shows_what_changed_and_keeps_the_old_answer(world):
    first = world.ask(GOAL)
    before = len(world.model.prompts)
    world.web.pages += [harbour("Corve", fee="150 euros", depth="11 metres")]
    world.web.pages[2] = world.web.pages[3] = Page("Gone", "Nothing here.")
    run = world.account.wait(world.account.refresh(first.id))
    assert report(run)["changes"] == [
        {
            "item": "Corve",
            "field": "fee",
            "before": ["120 euros"],
            "after": ["150 euros"],
            "checked": True,
        },
        {"item": "Dunmere", "field": "fee", "before": ["14 euros"], "after": [], "checked": False},
        {"item": "Dunmere", "field": "depth", "before": ["6 m"], "after": [], "checked": False},
    ]
    assert not {"planner", "replanner"} & set(world.roles()[before:])
    assert "120 euros" not in world.last_prompt.text
    assert "Corve · fee: 120 euros → 150 euros" in answer_markdown(run, "en")
    assert grid(world.account.run(first.id)) == ROWS


def test_a_run_without_a_plan_is_checked_again_by_its_searches(world):
    calls = [("web_search", {"query": name, "find": ["fee"], "item": name}) for name in FEES]
    world.script(react=turns(Say("", calls), "See the table."))
    first = world.ask(GOAL, "react")
    run = world.account.wait(world.account.refresh(first.id))
    assert grid(run) == grid(first) == [row[:2] for row in ROWS]
    assert "No finding changed." in answer_markdown(run, "en")


def test_small_talk_cannot_be_checked_again(world):
    world.script(planner=plan())
    with pytest.raises(PlainError, match="looked nothing up"):
        world.account.refresh(world.ask("Hi").id)


@pytest.mark.slow
def test_the_command_takes_a_plan_with_a_for_each_and_refreshes_it(world, tmp_path):
    (file := tmp_path / "plan.json").write_text(json.dumps(PLAN))
    asked = world.command("ask", GOAL, "--plan", str(file), "--json")
    assert "Look up … · 3 of 3 done" in asked.stderr
    world.web.pages[1] = harbour("Brill", fee="10 euros", depth="4 m")
    again = world.command("refresh", json.loads(asked.stdout)["id"])
    assert (again.returncode, "9 euros → 10 euros" in again.stdout) == (0, True)
    assert world.command("refresh", "nonsense").returncode == 2
