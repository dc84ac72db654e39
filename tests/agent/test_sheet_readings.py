"""What is settled about a sheet holds for the run's other steps, and for the conversation."""

from tests.support.script import plan, step

SUM = "SELECT SUM(amount) FROM bill"
BILL = [("bill.csv", b"Item,Amount\nTea,10\nJam,20\nSumme,30\n")]


def totals(run):
    return [call.found.items for call in run.calls.values()]


def test_the_model_is_asked_once(world):
    steps = [step(id_, "Add up", "query_table", sql=f"{SUM} t{id_}") for id_ in ("s1", "s2")]
    world.script(planner=plan(*steps), rows={"total": [1]})
    run = world.ask(uploads=BILL)
    assert (totals(run), "left out: row 4 (Summe, 30)" in run.answer) == ([["30"]] * 2, True)
    assert totals(world.ask("Again", conversation_id=run.conversation_id)) == [["30"]] * 2
    assert world.roles().count("rows") == 1
