"""The flagship request: a small Chinese web, and a model that plays it in every mode.

The places are real. The times and prices are made up for the tests.
"""

import re
from datetime import date

from tests.support.model_server import Say
from tests.support.places import shaoyang_trip
from tests.support.script import (
    FINISH,
    by_shared_words,
    cite,
    judging,
    own_step,
    plan,
    revision,
    search,
    searching,
    step,
    turns,
)
from tests.support.web import Page

REQUEST = "明天我和父母要从广州出发去邵阳游玩，一共是2天1夜，有什么推荐的景点"
EASIER = "第二天换成轻松一点的"
REPAIR = "崀山和南山牧场相距太远，第二天只去崀山。"
BRIEF = {"language": "zh", "abilities": ["web", "trips"]}

TRAINS = Page(
    "广州到邵阳高铁时刻表",
    "广州南站到邵阳站的高铁早上08:05发车，11:20到达，二等座票价329元。\n"
    "返程高铁17:10从邵阳站发车，20:30到达广州南站，二等座票价329元。",
)
SIGHTS = Page(
    "邵阳景点推荐",
    "崀山位于邵阳市新宁县，是世界自然遗产，门票136元，八角寨可以乘索道上山。\n"
    "双清公园在邵阳市区的资江边，免费开放，道路平坦，适合老人散步。\n"
    "南山牧场在城步县，是高山草原。",
)
HOTELS = Page("新宁县住宿指南", "新宁县城的酒店双人间每晚260元，离崀山景区很近。", "2023-04-02")
PAGES = [TRAINS, SIGHTS, HOTELS]
# With these the web has pages to tell apart: a closed day, seasons, and a sight too far away.
MUSEUM = Page(
    "邵阳市博物馆参观须知",
    "开放时间：9:00-17:00（16:00停止入馆），周一闭馆，法定节假日除外。\n"
    "本馆免费开放，须凭身份证实名预约。建议参观2小时。馆内有电梯和无障碍通道。",
)
LANGSHAN = Page(
    "崀山景区开放时间和门票",
    "崀山景区旺季（4月1日至10月31日）开放时间为7:30-18:00，淡季（11月1日至3月31日）8:00-17:00。\n"
    "成人门票136元，60岁以上老人半价。索道运行时间8:30-16:30，单程40元。\n"
    "建议游览4小时。八角寨台阶较多，老人可乘索道。",
)
GUIDE = Page(
    "邵阳两日游：值得去的景点",
    "邵阳市博物馆收藏宝庆竹刻和滩头年画，是了解邵阳历史的好去处。\n"
    "魏源故居在隆回县，开放时间8:30-17:00，周二闭馆，门票20元，参观约1小时。\n"
    "北塔建于明代，就在资江北岸，全天免费开放，游览约40分钟。",
)
WIDER_WEB = [*PAGES, MUSEUM, LANGSHAN, GUIDE]
QUERIES = {
    "查广州到邵阳的高铁": "广州 邵阳 高铁",
    "查邵阳的景点": "邵阳 景点",
    "查住宿": "新宁县 住宿",
}


def lines(text, *words):
    """The numbers of a notices prompt's lines that hold any of the words."""
    numbered = re.findall(r"(?m)^(\d+)\| (.*)", text)
    return [int(number) for number, line in numbered if any(word in line for word in words)]


def notices(text):
    """What a capable model reads in these pages."""

    def sight(name, hours=None, prices=(), minutes=None, is_outdoor=True, **more):
        said = [{"lines": lines(text, hours[0]), "notation": hours[1], **more}] if hours else []
        return {
            "name": name,
            "hours": [entry | {"is_exact": True} for entry in said],
            "prices": [
                {"lines": lines(text, words), "amount": amount, "currency": "CNY", "min_age": age}
                for words, amount, age in prices
            ],
            "minutes": minutes,
            "is_outdoor": is_outdoor,
        }

    def train(leaves, arrives, origin, goal):
        ends = {"origin": origin, "goal": goal, "is_return": goal == "广州南站"}
        times = {"leaves": leaves, "arrives": arrives, "lines": lines(text, leaves)}
        return {"mode": "rail", "fare": 329, **ends, **times}

    seasons = "Apr 01-Oct 31 07:30-18:00; Nov 01-Mar 31 08:00-17:00"
    museum = ("9:00-17:00", "Tu-Su 09:00-17:00; PH 09:00-17:00")
    last = [{"closes": "17:00", "last_entry": "16:00"}]
    sights = [
        sight("崀山", ("旺季", seasons), [("门票136", 136, None), ("半价", 68, 60)], 240)
        | {"steps": lines(text, "台阶较多"), "tips": lines(text, "半价")},
        sight("邵阳市博物馆", museum, [("本馆免费", 0, None)], 120, False, last_entries=last),
        sight("魏源故居", ("周二闭馆", "We-Mo 08:30-17:00"), [("门票20", 20, None)], 60, False),
        sight("北塔", ("全天免费", "24/7"), [("全天免费", 0, None)], 40),
        sight("双清公园", None, [("道路平坦", 0, None)]),
    ]
    asked = text.rpartition("Sights:")[2]
    return {
        "sights": [one for one in sights if one["name"] in asked or one["name"] == "崀山"],
        "journeys": [
            train("08:05", "11:20", "广州南站", "邵阳站"),
            train("17:10", "20:30", "邵阳站", "广州南站"),
        ],
        "rooms": [{"lines": lines(text, "每晚"), "amount": 260, "near": ["崀山"]}],
        "best_known": "崀山",
    }


def tomorrow(prompt):
    return date.fromisoformat(re.search(r"tomorrow is ([\d-]+)", prompt.text)[1])


def itinerary(prompt, impossible=False):
    trip = shaoyang_trip(tomorrow(prompt)) | {"needs": ["parents"]}
    cited = {"高铁": TRAINS, "崀山八角寨": SIGHTS, "酒店": HOTELS}
    for item in (item for day in trip["days"] for item in day["items"]):
        pages = [page for words, page in cited.items() if words in item["title"]]
        if pages and (mark := cite(prompt, pages[0].title)):
            item["source"] = mark
    second = trip["days"][1]["items"]
    if impossible:
        second[1] |= {"kind": "sight", "title": "南山牧场看草原", "place": "南山牧场"}
    return Say("把查到的信息排成行程。", [("make_itinerary", trip)])


def answer(prompt):
    trains, sights = cite(prompt, TRAINS.title), cite(prompt, SIGHTS.title)
    return (
        "**推荐：**第一天在市区慢慢逛，第二天去崀山。\n\n"
        f"- **崀山**位于新宁县，是世界自然遗产，门票136元，八角寨可以乘索道上山{sights}。\n"
        f"- **双清公园**在资江边，免费开放，道路平坦，适合老人散步{sights}。\n"
        f"- 广州南站的高铁08:05发车，二等座329元{trains}。\n"
        f"- 新宁县城的酒店双人间每晚260元{cite(prompt, HOTELS.title)}。\n"
        f"- 崀山的索道单程45元{sights}。\n\n"
        "建议给父母带一双防滑的鞋。"
    )


def judge(statement, source):
    """The answer's fare for the cable car is not in its source."""
    return ("not_stated", "") if "45元" in statement else by_shared_words(statement, source)


def shaoyang_story(mode="plan-execute"):
    """The first itinerary puts two far-apart sights in one morning."""

    def planner(prompt):
        if f"Question: {EASIER}" in prompt.text:
            stroll = {"op": "replace", "item": "#8", "title": "崀山夫夷江边散步", "place": "崀山"}
            changes = [stroll | {"start": "09:30", "end": "12:00", "cost": 408}]
            return plan(step("s1", "把第二天排得轻松一点", "change_trip", changes=changes), **BRIEF)
        steps = [search(f"s{n}", q, title=title) for n, (title, q) in enumerate(QUERIES.items(), 1)]
        when = str(tomorrow(prompt))
        steps.append(step("s4", "查明天的天气", "get_weather", place="邵阳", date=when))
        return plan(*steps, step("s5", "排出两天的行程", after=["s1", "s2", "s3", "s4"]), **BRIEF)

    def replanner(prompt):
        if "Step s5 (FAILED)" in prompt.text and "Step s6" not in prompt.text:
            again = step("s6", "重排行程，不去南山牧场", after=["s1", "s2", "s3"])
            return revision(REPAIR, again | {"replaces": "s5"})
        return FINISH

    def worker(prompt):
        title, solving = own_step(prompt), "Suggested action" in prompt.text
        if solving and not prompt.turn:
            weather = ("get_weather", {"place": "邵阳", "date": str(tomorrow(prompt))})
            return searching(QUERIES[title]) if title in QUERIES else Say("查天气。", [weather])
        if not solving and not prompt.turn:
            return itinerary(prompt, title == "排出两天的行程")
        if prompt.turn == 1 and "FAILED" in prompt.text and mode == "plan-solve":
            return itinerary(prompt)
        return "这一步做完了。"

    react = turns(
        searching(*QUERIES.values(), thought="先同时查交通、景点和住宿。"),
        lambda prompt: itinerary(prompt, impossible=True),
        itinerary,
        answer,
    )
    roles = {"planner": planner, "replanner": replanner, "step": worker, "react": react}
    roles["judge"] = judging(judge)
    return roles | {"answer": answer, "notices": lambda prompt: notices(prompt.text)}
