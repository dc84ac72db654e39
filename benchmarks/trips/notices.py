"""Read 40 model-labelled notices in five languages, through the product's prompt and proof.

The notices and their places are made up, and no prompt was tuned on them. The eight of one
language and currency are read in one call, as a trip's sights are. A notice is right if its hours
and last entry on the labelled dates, and its price at the labelled ages, are all right; one with
no exact hours or no price must be given none.
"""

import argparse
from collections import defaultdict
from dataclasses import replace
from datetime import date
from decimal import Decimal
from pathlib import Path

from agent.account import Ask
from agent.planning.proposals import ProposedPlan, plan_steps
from benchmarks.data import Row, rows
from benchmarks.quality.setup import RESULTS, engine_on
from benchmarks.trips.running import be_patient, results
from language.phrase import Phrase
from tests.support.web import SmallWeb
from tools.ability import plan_step
from tools.contract import Document, Question, ToolContext, tool
from tools.trips import costs
from tools.trips.hours import open_times, windows
from tools.trips.notices import read_notices
from tools.trips.trip import Day, Item, Person, Sight, Trip

NOTICES = Path(__file__).with_suffix(".jsonl")
PRICED_ON = Day(date=date(2027, 6, 9), items=[])


def main() -> None:
    grammar = argparse.ArgumentParser(description=__doc__)
    grammar.add_argument("--name", default="notices", help="its folder in benchmarks/results")
    file = RESULTS / grammar.parse_args().name / "results.jsonl"
    batches, read = defaultdict[str, list[Row]](list), dict[str, Trip]()
    for notice in rows(NOTICES):
        batches[f"{notice['language']}-{notice['currency']}"].append(notice)
    be_patient()

    @tool(en="Reading {batch}", zh="读取 {batch}", is_exact=True)
    async def read_batch(batch: str, context: ToolContext) -> Question:
        """Read one batch of notices."""
        notices = batches[batch]
        pages = {
            n: Document(url=f"https://example.org/{n}", title=notice["name"], text=notice["text"])
            for n, notice in enumerate(notices, 1)
        }
        trip = Trip(title="", currency=notices[0]["currency"], travellers=1, days=[PRICED_ON])
        context = replace(context, sources=pages, request="Visit these places.")
        await read_notices(trip, [notice["name"] for notice in notices], context)
        read[batch] = trip
        return Question(text=Phrase.verbatim("Done."))  # pauses the run before it writes an answer

    def measure(batch: str) -> Row:
        steps = [plan_step("s1", "Read", "read_batch", {"batch": batch})]
        plan = plan_steps(ProposedPlan.model_validate(steps).steps)
        run = account.wait(account.start(Ask("Read the notices.", plan=plan)))
        if batch not in read or read[batch].gaps:
            raise SystemExit(f"{batch} got no usable reply ({run.status}). Run the command again.")
        sights = read[batch].sights
        return {
            "notices": [_judged(n, sights.get(n["name"], Sight(name=""))) for n in batches[batch]]
        }

    with SmallWeb([]) as web, engine_on(web, file.parent, [read_batch]) as engine:
        account = engine.account()
        judged = [
            n for row in results(engine, file, list(batches), measure) for n in row["notices"]
        ]
    for row in judged:
        for fault in (*row["wrong"], *row["missed"]):
            print(f"{row['name']}: {fault}")
    right = sum(not (row["wrong"] or row["missed"]) for row in judged)
    wrong = sum(bool(row["wrong"]) for row in judged)
    print(f"{right} of {len(judged)} right; {wrong} wrong and called exact.")


def _judged(notice: Row, sight: Sight) -> Row:
    """What is "wrong" would be shown as found. What is "missed" would be shown as unconfirmed."""
    wrong, missed = [], []
    exact = next((hours for hours in sight.opening if hours.is_exact), None)
    if bool(exact) != bool(notice["hours"]):
        (wrong if exact else missed).append(f"exact hours: {exact and exact.notation}")
    for label in notice["hours"] or []:
        day = Day(date=date.fromisoformat(label["date"]), items=[])
        spans = windows(exact, day) if exact else []
        last = "".join(f"{s.last_entry:%H:%M}" for s in spans[-1:] if s.last_entry < s.closes)
        if exact and (got := (open_times(spans, day), last)) != (
            label["open"],
            label["last_entry"],
        ):
            wrong.append(f"{label['date']}: {got} from {exact.notation}")
    for age, amount in (notice["prices"] or {"40": None}).items():
        party = Trip(title="", currency="", travellers=1, party=[Person(age=int(age))], days=[])
        visit = Item(
            kind="sight",
            title="",
            start=PRICED_ON.midnight,
            end=PRICED_ON.midnight,
            prices=sight.prices,
        )
        costs.price(visit, PRICED_ON, party)
        if visit.cost != (None if amount is None else Decimal(str(amount))):
            (wrong if visit.found else missed).append(f"age {age}: {visit.cost}, not {amount}")
    return {
        "name": notice["name"],
        "wrong": wrong,
        "missed": missed,
        "read": sight.model_dump(mode="json"),
    }


if __name__ == "__main__":
    main()
