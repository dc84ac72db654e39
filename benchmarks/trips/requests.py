"""Ask for whole trips, and check by code that each passes and keeps what its request demands.

The web, geocoder, router and weather are on loopback. No prompt names the cities. `--small` asks
only for the flagship and three plain requests, which suit the built-in model.
"""

import argparse
import os
from collections.abc import Callable
from datetime import date, time, timedelta
from typing import NamedTuple

from agent.account import Ask
from agent.records.run import Run
from benchmarks.data import Row
from benchmarks.quality.setup import RESULTS, engine_on
from benchmarks.trips import cities
from benchmarks.trips.running import be_patient, results
from tests.support import shaoyang
from tests.support.loopback import Incoming, Response
from tests.support.places import SHAOYANG, PlacesServer
from tests.support.web import SmallWeb
from tools.trips.trip import ITINERARY, Item, Trip

TOMORROW = date.today() + timedelta(days=1)
MONDAY = TOMORROW + timedelta(days=7 - TOMORROW.weekday())
SATURDAY = MONDAY + timedelta(days=5)


class Case(NamedTuple):
    request: str
    first_day: date
    days: int
    travellers: int
    demands: dict[str, Callable[[Trip], object]]


def visits(trip: Trip, name: str) -> list[Item]:
    return [item for day in trip.days for item in day.sights if name in item.title + item.place]


def sees(*names: str) -> dict[str, Callable[[Trip], object]]:
    return {f"sees {', '.join(names)}": lambda trip: all(visits(trip, name) for name in names)}


def _naps(trip: Trip) -> bool:
    rests = (
        [i for i in day.items if i.kind == "rest" and 12 <= i.start.hour < 16] for day in trip.days
    )
    return all(any(i.end - i.start >= timedelta(hours=1) for i in day) for day in rests)


def _is_home_and_back(trip: Trip, home: str) -> bool:
    return home in trip.items[0].origin and home in trip.items[-1].place


CASES = {
    "flagship": Case(
        shaoyang.REQUEST,
        TOMORROW,
        2,
        3,
        sees("崀山") | {"there and back": lambda trip: _is_home_and_back(trip, "广州")},
    ),
    "toddler": Case(
        f"My husband and I are taking our 2-year-old to Ghent for two days from {SATURDAY:%d %B}. "
        "She needs a nap after lunch every day. What should we do?",
        SATURDAY,
        2,
        3,
        sees("Gravensteen")
        | {
            "a nap each day": _naps,
            "she goes free": lambda trip: [i.cost for i in visits(trip, "Gravensteen")] == [26],
        },
    ),
    "wheelchair": Case(
        f"Plan two days in Bath from {SATURDAY:%d %B} for me and my father, who uses a wheelchair. "
        "Nothing before 9 in the morning, please.",
        SATURDAY,
        2,
        2,
        sees("Roman Baths")
        | {
            "no tower": lambda trip: not visits(trip, "Beckford"),
            "nothing before 9": lambda trip: all(i.start.hour >= 9 for i in visits(trip, "")),
        },
    ),
    "budget": Case(
        f"{SATURDAY.month}月{SATURDAY.day}日我和同学两个人从福州去泉州玩两天，"
        "车票、住宿和门票一共不能超过700元。",
        SATURDAY,
        2,
        2,
        sees("开元寺")
        | {
            "within 700": lambda trip: trip.budget == 700 and trip.total <= 700,
            "trains and bed priced": lambda trip: trip.total >= 4 * 68 + 180,
            "there and back": lambda trip: _is_home_and_back(trip, "福州"),
        },
    ),
    "closed-monday": Case(
        f"Ich bin allein am Montag, {MONDAY:%d.%m.%Y}, und am Dienstag in Leipzig. "
        "Das Bach-Museum und das Grassimuseum will ich unbedingt sehen. Bitte plane beide Tage.",
        MONDAY,
        2,
        1,
        sees("Bach", "Grassi")
        | {
            "not on Monday": lambda t: all(
                i.start.weekday() for n in ("Bach", "Grassi") for i in visits(t, n)
            ),
            "Monday is used": lambda trip: trip.days[0].sights,
        },
    ),
    "two-cities": Case(
        f"Wir sind zu zweit und haben ab dem {SATURDAY:%d.%m.%Y} drei Tage: zuerst Leipzig, "
        "dann mit dem Zug nach Dresden. Bitte mach uns einen Reiseplan.",
        SATURDAY,
        3,
        2,
        sees("Völkerschlacht", "Frauenkirche")
        | {
            "Leipzig first": lambda trip: trip.destination and trip.destination.lon < 13,
            "a listed train": lambda t: any(
                i.mode == "rail" and "departure" in i.found for i in t.items
            ),
        },
    ),
    "late-arrival": Case(
        f"我一个人{SATURDAY.month}月{SATURDAY.day}日晚上7点才到扬州，"
        "第二天下午4点就得走，帮我排一下这两天。",
        SATURDAY,
        2,
        1,
        sees("瘦西湖")
        | {
            "nothing before 19:00": lambda t: all(
                i.start.time() >= time(19) for i in t.days[0].sights
            ),
            "done by 16:00": lambda t: all(i.end.time() <= time(16) for i in t.days[-1].sights),
        },
    ),
    "ghent": Case(
        "What should my wife and I see in Ghent? We go tomorrow, for two days.", TOMORROW, 2, 2, {}
    ),
    "bath": Case(
        f"I have one day in Bath on {SATURDAY:%d %B}. Plan it for me.", SATURDAY, 1, 1, {}
    ),
    "quanzhou": Case(
        "后天我和妈妈从福州去泉州玩两天，帮我安排一下", TOMORROW + timedelta(days=1), 2, 2, {}
    ),
}
PLAIN = ["ghent", "bath", "quanzhou"]


class WebWithMap(SmallWeb):
    """Nominatim and SearXNG both answer at /search, and ask for different formats."""

    def __init__(self, places: PlacesServer) -> None:
        super().__init__([*shaoyang.WIDER_WEB, *cities.PAGES])
        self._places = places

    def respond(self, incoming: Incoming) -> Response:
        is_map = incoming.query.get("format") == "jsonv2" or incoming.path == "/v1/forecast"
        return self._places.respond(incoming) if is_map else super().respond(incoming)


def main() -> None:
    grammar = argparse.ArgumentParser(description=__doc__)
    grammar.add_argument("cases", nargs="*", help=f"of {', '.join(CASES)}")
    grammar.add_argument("--small", action="store_true")
    grammar.add_argument(
        "--mode", choices=("plan-execute", "plan-solve", "react"), default="plan-execute"
    )
    grammar.add_argument("--name", default="trips", help="its folder in benchmarks/results")
    options = grammar.parse_args()
    usual = [*PLAIN, "flagship"] if options.small else [id_ for id_ in CASES if id_ not in PLAIN]
    file = RESULTS / options.name / f"{options.mode}.jsonl"
    be_patient()
    with PlacesServer(SHAOYANG | cities.PLACES) as places, WebWithMap(places) as web:
        os.environ["PLAINPLAN_ROUTER_URL"] = places.url
        with engine_on(web, file.parent) as engine:
            account = engine.account()

            def measure(id_: str) -> Row:
                run = account.wait(account.start(Ask(CASES[id_].request, options.mode)))
                return _judged(CASES[id_], run)

            done = results(engine, file, options.cases or usual, measure)
    shown = ("id", "is_trip", "passes", "unmet", "sights", "model_calls", "input_tokens", "seconds")
    for cells in (shown, ["---"] * len(shown), *([row[name] for name in shown] for row in done)):
        print(f"| {' | '.join(map(str, cells))} |")
    kept = sum(row["passes"] and not row["unmet"] for row in done)
    print(f"\n{sum(r['passes'] for r in done)} of {len(done)} pass; {kept} also keep every demand.")


def _judged(case: Case, run: Run) -> Row:
    trips = ITINERARY.read(run.attachments)
    demands = case.demands | {
        "dates": lambda trip: (trip.days[0].date, len(trip.days)) == (case.first_day, case.days),
        "travellers": lambda trip: trip.travellers == case.travellers,
    }
    return {
        "run_id": run.id,
        "status": run.status,
        "is_trip": bool(trips) or bool(run.brief and "trips" in run.brief.abilities),
        "passes": bool(trips) and not any(trip.checks.problems for trip in trips),
        "unmet": "; ".join(
            n for n, holds in demands.items() if not (trips and all(map(holds, trips)))
        ),
        "sights": ", ".join(item.title for trip in trips for item in visits(trip, "")),
        "model_calls": run.usage.model_calls,
        "input_tokens": run.usage.input_tokens,
        "output_tokens": run.usage.output_tokens,
        "seconds": round(run.seconds),
        "answer": run.answer,
        "itinerary": "\n".join(trip.for_model for trip in trips),
    }


if __name__ == "__main__":
    main()
