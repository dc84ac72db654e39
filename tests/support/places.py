"""One loopback server that plays Nominatim, OSRM, Open-Meteo and a server of map tiles."""

import math
from datetime import date, timedelta
from io import BytesIO
from typing import NamedTuple

from PIL import Image, ImageOps

from tests.support.loopback import Loopback, Response, json_response

CLEAR, RAIN = 1, 63  # WMO weather codes


class Place(NamedTuple):
    lat: float
    lon: float
    within: str = ""  # the rest of its address
    country: str = "cn"
    zone: str = "Asia/Shanghai"
    span: float = 0.002  # degrees from its centre to its edge
    hours: str = ""  # its opening_hours tag


# Real places, with approximate coordinates. A list is several places of one name, best known first.
SHAOYANG = {
    "广州": Place(23.130, 113.259, "广东省, 中国", span=0.55),
    "广州南站": Place(22.990, 113.264, "番禺区, 广州市, 广东省, 中国"),
    "邵阳": Place(27.242, 111.463, "湖南省, 中国", span=1.4),
    "邵阳站": Place(27.212, 111.462, "大祥区, 邵阳市, 湖南省, 中国"),
    "新宁县": Place(26.436, 110.851, "邵阳市, 湖南省, 中国", span=0.3),
    "崀山": Place(26.345, 110.775, "新宁县, 邵阳市, 湖南省, 中国"),
    "南山牧场": Place(26.170, 110.130, "城步苗族自治县, 邵阳市, 湖南省, 中国"),
    "魏源故居": Place(27.545, 110.935, "隆回县, 邵阳市, 湖南省, 中国"),
    "双清公园": Place(27.258, 111.485, "双清区, 邵阳市, 湖南省, 中国"),
    "水府庙": Place(27.249, 111.470, "双清区, 邵阳市, 湖南省, 中国"),
    "邵阳市博物馆": Place(27.205, 111.455, "大祥区, 邵阳市, 湖南省, 中国"),
    "北塔": [
        Place(41.837, 123.424, "皇姑区, 沈阳市, 辽宁省, 中国"),
        Place(27.262, 111.474, "北塔区, 邵阳市, 湖南省, 中国"),
    ],
}


class PlacesServer(Loopback):
    """Knows `places` by name. Every day is fine, but for the dates in `rainy`."""

    def __init__(self, places, rainy=(), today=None):
        super().__init__()
        self.places = {name: p if isinstance(p, list) else [p] for name, p in places.items()}
        self.rainy = {str(day) for day in rainy}
        self.today = today or date.today()
        self.road_kmh = 40  # along the straight line

    def asked(self, path):
        """The queries that "/search" or "/v1/forecast" has had."""
        return [request.query for request in self.received if request.path == path]

    def respond(self, request):
        if request.path == "/search":
            return self.search(request.query)
        if request.path.startswith("/tiles/"):
            return Response(_tile(), kind="image/png", headers={"Access-Control-Allow-Origin": "*"})
        if request.path == "/v1/forecast":
            return self.forecast(request.query)
        if request.path.startswith("/table/v1/driving/"):
            return self.table(request.path.rpartition("/")[2])
        return json_response({"error": True, "reason": "Not Found"}, 404)

    def table(self, coordinates):
        points = [[float(n) for n in point.split(",")] for point in coordinates.split(";")]
        flat = [
            (lon * 111 * math.cos(math.radians(points[0][1])), lat * 111) for lon, lat in points
        ]
        durations = [[math.dist(a, b) / self.road_kmh * 3600 for b in flat] for a in flat]
        sources = [{"location": point, "distance": 12.5} for point in points]
        return json_response({"code": "Ok", "durations": durations, "sources": sources})

    def search(self, query):
        name = query["q"].partition(",")[0].strip()
        return json_response(
            [
                {
                    "lat": str(p.lat),
                    "lon": str(p.lon),
                    "name": name,
                    "display_name": ", ".join(filter(None, [name, p.within])),
                    "address": {"country_code": p.country},
                    "extratags": {"opening_hours": p.hours}
                    if p.hours and "extratags" in query
                    else None,
                    "boundingbox": [
                        str(centre + side * p.span) for centre in p[:2] for side in (-1, 1)
                    ],
                }
                for p in self.places.get(name, [])
            ]
        )

    def forecast(self, query):
        first = date.fromisoformat(query.get("start_date", str(self.today)))
        last = date.fromisoformat(query.get("end_date", str(self.today)))
        if last > self.today + timedelta(days=15):
            reason = "Parameter 'end_date' is out of allowed range"
            return json_response({"error": True, "reason": reason}, 400)
        lat, lon = float(query["latitude"]), float(query["longitude"])
        known = [place for namesakes in self.places.values() for place in namesakes]
        nearest = min(known, key=lambda p: abs(p.lat - lat) + abs(p.lon - lon))
        days = [str(first + timedelta(days=n)) for n in range((last - first).days + 1)]
        wet = [day in self.rainy for day in days]
        daily = {
            "weather_code": [RAIN if rain else CLEAR for rain in wet],
            "temperature_2m_min": [8.6] * len(days),
            "temperature_2m_max": [12.3 if rain else 17.4 for rain in wet],
            "precipitation_probability_max": [85 if rain else 10 for rain in wet],
        }
        reply = {"timezone": nearest.zone if query.get("timezone") == "auto" else "GMT"}
        if "daily" in query:
            reply["daily"] = {"time": days} | {k: daily[k] for k in query["daily"].split(",")}
        return json_response(reply)


def _tile():
    ImageOps.expand(Image.new("RGB", (254, 254), "#cfe3c1"), 1, "white").save(
        png := BytesIO(), "PNG"
    )
    return png.getvalue()


def shaoyang_trip(first_day):
    """Arguments for make_itinerary that break no rule: two days from Guangzhou, for three."""
    names = ("start", "end", "kind", "title", "place", "cost")
    modes = {"高铁": {"mode": "rail"}, "包车": {"mode": "road"}}
    days = [
        [
            ("08:05", "11:20", "travel", "高铁前往邵阳", "广州南站 → 邵阳站", 987),
            ("11:50", "12:50", "meal", "午餐：邵阳米粉", "邵阳", 60),
            ("13:20", "14:30", "sight", "双清公园散步", "双清公园", 0),
            ("14:50", "15:40", "sight", "登北塔看资江", "北塔", 0),
            ("16:00", "18:10", "travel", "包车去新宁", "新宁县", 300),
            ("18:30", "19:30", "meal", "晚餐：血浆鸭", "新宁县", 180),
            ("20:00", "07:00", "stay", "入住县城酒店", "新宁县", 520),
        ],
        [
            ("08:00", "12:00", "sight", "崀山八角寨（乘索道）", "崀山", 408),
            ("12:20", "13:20", "meal", "午餐：农家菜", "崀山", 150),
            ("13:40", "16:20", "travel", "包车回邵阳站", "崀山 → 邵阳站", 320),
            ("17:10", "20:30", "travel", "高铁返回广州", "邵阳站 → 广州南站", 987),
        ],
    ]
    return {
        "title": "带爸妈游邵阳：两天一夜",
        "currency": "CNY",
        "budget": 4500,
        "travellers": 3,
        "days": [
            {
                "date": str(first_day + timedelta(days=offset)),
                "items": [
                    dict(zip(names, item, strict=True)) | modes.get(item[3][:2], {})
                    for item in items
                ],
            }
            for offset, items in enumerate(days)
        ],
    }
