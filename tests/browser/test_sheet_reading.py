"""The page shows how a table was read, and a correction there changes the answer."""

import re

from playwright.sync_api import expect

from tests.support.script import plan, step


def answer(prompt):
    total = re.findall(r"total: (\d+)", prompt.text)[-1]
    return f"The total is {total} [1]."


def test_a_row_that_was_left_out_can_be_counted_again(world, person, tmp_path):
    notes, said = "".join(f",Note {n}" for n in range(4, 43)), ",x" * 39
    (file := tmp_path / "bill.csv").write_text(
        f"Customer,Day,Amount{notes}\nAsh,2026-03-01,10{said}\n<b>*Elm*,2026-03-02,25{said}\n"
        "Total,,35\n",
        "utf-8",
    )
    add = step("s1", "Add up", "query_table", sql="SELECT SUM(amount) AS total FROM bill")
    world.script(planner=plan(add), answer=answer)
    user = person()
    user.box.wait_for()
    user.attach(file)
    user.say("What is the total?")
    expect(user.answers).to_contain_text("The total is 35")
    user.settle()
    user.page.get_by_text("How bill.csv was read").click()
    expect(user.page.get_by_text("2 rows are counted")).to_be_visible()
    user.page.get_by_text("41–42").click()
    user.sees("Column: Note 42")
    user.is_accessible()
    user.page.get_by_role("combobox", name=re.compile("Row 4")).click()
    user.page.get_by_role("option", name="A record, counted").click()
    user.button("Correct and answer again").click()
    expect(user.answers.last).to_contain_text("The total is 70")
