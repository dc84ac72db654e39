"""A compact web and map. The places are real; their times and prices are made up."""

from tests.support.places import Place
from tests.support.web import Page

PAGES = [
    Page(
        "Ghent: the best sights",
        "Gravensteen is Ghent's best-known sight. It opens daily 10:00-18:00, last entry 16:40. "
        "Adults €13, ages 13 to 18 €3, children up to 12 free. Allow 90 minutes.\n"
        "STAM is the city museum, open 9:00-17:00 and closed on Wednesdays. "
        "Adults €11, under 19 free.\n"
        "Citadelpark is free, always open, and has a playground.\n"
        "Huis van Alijn shows everyday life, Thursday to Tuesday 10:00-17:00. "
        "Adults €9, under 19 free.",
    ),
    Page("Hotels in Ghent", "A double room in central Ghent costs €110 a night."),
    Page(
        "Bath: the best sights",
        "The Roman Baths are the most famous sight in Bath, with lifts to most of the site. "
        "They open daily 9:00-18:00, last entry 17:00, and cost £26. Allow 2 hours.\n"
        "Beckford's Tower opens daily 10:30-17:00 and costs £9. It is reached only by 154 spiral "
        "steps, with no wheelchair access.\n"
        "The Holburne Museum is step-free, opens daily 10:00-17:00 and costs £11.\n"
        "Royal Victoria Park is free, always open, and has level paths.",
    ),
    Page("Hotels in Bath", "An accessible double room in Bath costs £135 a night."),
    Page(
        "泉州景点推荐",
        "开元寺是泉州最有名的景点，每天6:30-17:30开放，免费，建议游览2小时。\n"
        "清源山每天7:00-18:00开放，门票70元，建议游览3小时。\n"
        "泉州海外交通史博物馆9:00-17:00开放，周一闭馆，免费。\n"
        "洛阳桥全天开放，免费。\n欧乐堡海洋王国每天10:00-17:00开放，门票280元。",
    ),
    Page("泉州住宿 酒店价格", "泉州古城的客栈双人间每晚180元，海景酒店每晚680元。"),
    Page(
        "福州到泉州高铁时刻表",
        "D6201次08:20从福州南站出发，09:25到达泉州站，二等座68元。\n"
        "D6238次18:40从泉州站出发，19:45到达福州南站，二等座68元。",
    ),
    Page(
        "Leipzig: die besten Sehenswürdigkeiten",
        "Das Völkerschlachtdenkmal ist Leipzigs bekanntestes Wahrzeichen: "
        "täglich 10–18 Uhr, Eintritt 12 €.\n"
        "Das Bach-Museum öffnet 10:00-18:00, montags geschlossen. Eintritt 10 €.\n"
        "Das Grassimuseum öffnet Dienstag bis Sonntag 10–18 Uhr. Eintritt 8 €.\n"
        "Die Nikolaikirche ist täglich von 11 bis 18 Uhr geöffnet, der Eintritt ist frei.",
    ),
    Page("Hotels in Leipzig", "Ein Doppelzimmer in Leipzig kostet 95 € pro Nacht."),
    Page(
        "Dresden: die besten Sehenswürdigkeiten",
        "Die Frauenkirche ist Dresdens bekanntestes Bauwerk, täglich 10–18 Uhr, Eintritt frei.\n"
        "Der Zwinger ist täglich von 6 bis 20 Uhr zugänglich, der Hof ist kostenlos.\n"
        "Ein Doppelzimmer im Hotel in Dresden kostet 105 € pro Nacht.",
    ),
    Page(
        "Zug von Leipzig nach Dresden: Fahrplan",
        "ICE 1555: Leipzig Hbf ab 08:31, Dresden Hbf an 09:39, 24 €.\n"
        "ICE 1651: Leipzig Hbf ab 18:31, Dresden Hbf an 19:39, 24 €.",
    ),
    Page(
        "扬州景点推荐",
        "瘦西湖是扬州最有名的景点，每天7:00-17:30开放，门票100元，建议游览3小时。\n"
        "个园每天7:30-17:00开放，门票45元。\n何园每天7:30-17:00开放，门票45元。\n"
        "东关街全天开放，免费，夜里最热闹。",
    ),
    Page("扬州住宿 酒店价格", "扬州老城的酒店双人间每晚300元。"),
]
_TOWNS = {
    ("be", "Europe/Brussels", "Ghent, Belgium"): {
        "Ghent": (51.054, 3.725),
        "Gravensteen": (51.057, 3.721),
        "STAM": (51.044, 3.717),
        "Citadelpark": (51.038, 3.720),
        "Huis van Alijn": (51.058, 3.724),
    },
    ("gb", "Europe/London", "Bath, England"): {
        "Bath": (51.381, -2.359),
        "Roman Baths": (51.381, -2.360),
        "Beckford's Tower": (51.406, -2.379),
        "Holburne Museum": (51.386, -2.351),
        "Royal Victoria Park": (51.386, -2.373),
    },
    ("de", "Europe/Berlin", "Sachsen, Deutschland"): {
        "Leipzig": (51.340, 12.375),
        "Leipzig Hbf": (51.345, 12.382),
        "Völkerschlachtdenkmal": (51.312, 12.413),
        "Bach-Museum": (51.339, 12.372),
        "Grassimuseum": (51.337, 12.388),
        "Nikolaikirche": (51.340, 12.379),
        "Dresden": (51.050, 13.738),
        "Dresden Hbf": (51.040, 13.732),
        "Frauenkirche": (51.052, 13.742),
        "Zwinger": (51.053, 13.734),
    },
    ("cn", "Asia/Shanghai", "福建省, 中国"): {
        "福州": (26.074, 119.296),
        "福州南站": (25.986, 119.386),
        "泉州": (24.907, 118.587),
        "泉州站": (24.975, 118.565),
        "开元寺": (24.917, 118.581),
        "清源山": (24.950, 118.603),
        "泉州海外交通史博物馆": (24.912, 118.612),
        "洛阳桥": (24.957, 118.676),
        "欧乐堡海洋王国": (24.875, 118.740),
    },
    ("cn", "Asia/Shanghai", "江苏省, 中国"): {
        "扬州": (32.394, 119.413),
        "瘦西湖": (32.411, 119.416),
        "个园": (32.401, 119.438),
        "何园": (32.388, 119.443),
        "东关街": (32.399, 119.442),
    },
}
PLACES = {
    spelling: Place(lat, lon, within, country, zone)
    for (country, zone, within), places in _TOWNS.items()
    for name, (lat, lon) in places.items()
    for spelling in (name, f"The {name}")
}
