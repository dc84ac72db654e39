"""Ask for a trip several times, and count the runs that end in an itinerary that passes.

The web and the map are the tests' own. Each result is appended to a file as it comes, so running
the command again resumes.
"""

import argparse
import json
from pathlib import Path

from agent.records.run import Run
from benchmarks.data import Row, rows
from benchmarks.quality.setup import RESULTS, engine_on
from tests.support import shaoyang
from tests.support.loopback import Incoming, Response
from tests.support.places import SHAOYANG, Place, PlacesServer
from tests.support.web import Page, SmallWeb
from tools.trips.trip import ITINERARY

# The trip that prompts are tuned on. The places are real; the times and prices are made up.
TUNING_REQUEST = "后天我带女儿从西安去洛阳玩三天，预算4000元，不想早起，帮我安排一下"
TUNING_PAGES = [
    Page(
        "洛阳旅游景点推荐",
        "龙门石窟是世界文化遗产，在伊河两岸，门票90元，建议游览3小时。\n"
        "白马寺是中国第一座官办寺院，门票35元，开放时间7:40-18:00。\n"
        "洛阳博物馆适合带孩子去。\n老君山在栾川县，山路很陡，门票100元。",
    ),
    Page("洛阳博物馆参观指南", "周二至周日9:00-17:00开放，16:30停止入馆。\n免费参观，需提前预约。"),
    Page("龙门石窟开放时间", "开放时间：8:00-18:00，闭园前1小时停止入园。12岁以下儿童免票。"),
    Page(
        "西安到洛阳高铁",
        "G1902次09:20从西安北站出发，10:50到达洛阳龙门站，二等座175元。\n"
        "G1905次18:05从洛阳龙门站出发，19:35到达西安北站，二等座175元。",
    ),
    Page("洛阳住宿", "洛阳老城的酒店每晚220元起。"),
]
TUNING_PLACES = {
    "西安": Place(34.26, 108.94, "陕西省, 中国", span=0.6),
    "西安北站": Place(34.376, 108.934, "西安市, 陕西省, 中国"),
    "洛阳": Place(34.62, 112.45, "河南省, 中国", span=0.8),
    "洛阳龙门站": Place(34.594, 112.45, "洛阳市, 河南省, 中国"),
    "龙门石窟": Place(34.556, 112.47, "洛阳市, 河南省, 中国"),
    "白马寺": Place(34.722, 112.6, "洛阳市, 河南省, 中国"),
    "洛阳博物馆": Place(34.644, 112.445, "洛阳市, 河南省, 中国"),
    "老君山": Place(33.75, 111.64, "栾川县, 洛阳市, 河南省, 中国"),
}


class WebWithMap(SmallWeb):
    """Nominatim and SearXNG both answer at /search, and ask for different formats."""

    def __init__(self, pages: list[Page], places: PlacesServer) -> None:
        super().__init__(pages)
        self._places = places

    def respond(self, incoming: Incoming) -> Response:
        is_map = incoming.query.get("format") == "jsonv2" or incoming.path == "/v1/forecast"
        return self._places.respond(incoming) if is_map else super().respond(incoming)


def main() -> None:
    grammar = argparse.ArgumentParser(description=__doc__)
    grammar.add_argument("--runs", type=int, default=5)
    grammar.add_argument("--tuning", action="store_true", help="ask for the trip kept for tuning")
    grammar.add_argument("--name", default="trip", help="its folder in benchmarks/results")
    options = grammar.parse_args()
    request, pages = (
        (TUNING_REQUEST, TUNING_PAGES) if options.tuning else (shaoyang.REQUEST, shaoyang.WIDER_WEB)
    )
    file: Path = RESULTS / options.name / "results.jsonl"
    done = rows(file) if file.exists() else []
    with (
        PlacesServer(SHAOYANG | TUNING_PLACES) as places,
        WebWithMap(pages, places) as web,
        engine_on(web, file.parent) as engine,
        file.open("a", encoding="utf-8", buffering=1) as results,
    ):
        while len(done) < options.runs:
            done.append(_result(engine.ask(request)))
            print(json.dumps(done[-1], ensure_ascii=False), file=results)
    print("| Passes | Sights | Needs | Model calls | Tokens in | Tokens out | Seconds |")
    print("| --- " * 7 + "|")
    shown = ("passes", "sights", "needs", "model_calls", "input_tokens", "output_tokens", "seconds")
    for row in done:
        print(f"| {' | '.join(str(row.get(name, '')) for name in shown)} |")
    print(f"\n{sum(row['passes'] for row in done)} of {len(done)} pass.")


def _result(run: Run) -> Row:
    trips = ITINERARY.read(run.attachments)
    return {
        "run_id": run.id,
        "status": run.status,
        "passes": bool(trips) and not any(trip.checks.problems for trip in trips),
        "sights": ", ".join(i.title for trip in trips for i in trip.items if i.kind == "sight"),
        "needs": ", ".join(need.en for trip in trips for need in trip.needs),
        "model_calls": run.usage.model_calls,
        "input_tokens": run.usage.input_tokens,
        "output_tokens": run.usage.output_tokens,
        "seconds": round(run.seconds),
        "answer": run.answer,
        "itinerary": "\n".join(trip.for_model for trip in trips),
    }


if __name__ == "__main__":
    main()
