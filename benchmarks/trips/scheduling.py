"""Time the laying out and checking of 7 days and 35 places, in ten generated towns."""

import random
import statistics
import time
from datetime import date, timedelta

import psutil

from tools.trips.checks import check
from tools.trips.layout import add_sights
from tools.trips.trip import Day, Hours, Person, Sight, Spot, Trip

DAYS, PLACES, TOWNS = 7, 35, 10
FIRST = date(2027, 6, 7)
HOURS = ["Tu-Su 09:00-17:00", "08:30-12:00,14:00-17:30", "We-Mo 13:00-21:00", "24/7", "10:00-18:00"]


def generated(seed: int) -> Trip:
    """Every other party has a toddler, and so a nap and a slower pace."""
    rng, party = random.Random(seed), [Person(), Person(age=2 if seed % 2 else 40)]
    days = [Day(date=FIRST + timedelta(days=n), items=[]) for n in range(DAYS)]
    trip = Trip(title="", currency="CNY", travellers=2, party=party, region="Town", days=days)
    trip.spots["Town"] = Spot(name="Town", address="", lat=27, lon=111, in_china=True)
    for name in (f"Sight {n}" for n in range(PLACES)):
        where = {"name": name, "lat": rng.gauss(27, 0.12), "lon": rng.gauss(111, 0.12)}
        trip.spots[name] = trip.spots["Town"].model_copy(update=where)
        opening, minutes = [Hours(notation=rng.choice(HOURS))], rng.choice([45, 60, 90, 120, 180])
        trip.sights[name] = Sight(name=name, opening=opening, minutes=minutes)
    return trip


def main() -> None:
    memory, seconds = psutil.Process().memory_info().rss, []
    print("| Town | Sights placed | Problems | Seconds | Of the processor |\n" + "| --- " * 5 + "|")
    for seed in range(TOWNS):
        trip, began, busy = generated(seed), time.perf_counter(), time.process_time()
        add_sights(trip, list(trip.sights), [], "en")
        check(trip, FIRST)
        seconds.append(time.perf_counter() - began)
        placed, problems = PLACES - len(trip.reserve), len(trip.checks.problems)
        used = time.process_time() - busy
        print(f"| {seed} | {placed} | {problems} | {seconds[-1]:.2f} | {used:.2f} |")
    grown = (psutil.Process().memory_info().rss - memory) / 2**20
    print(f"\nMedian {statistics.median(seconds):.2f} s, most {max(seconds):.2f} s.")
    print(f"The first includes loading the solver. Memory grew by {grown:.0f} MB.")


if __name__ == "__main__":
    main()
