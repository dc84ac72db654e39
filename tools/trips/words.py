"""The parts of a trip in words, shared by the checks, the Markdown, the calendar and the page."""

from collections.abc import Iterable, Sequence
from datetime import date, timedelta
from decimal import Decimal

from language.phrase import Phrase
from tools.trips.trip import Day, Doubt, Item, Kind, Person, Trip, Way, known_cost

MAX_REASONS = 12
MOST_NAMED = 12  # a larger party's costs are not listed by person

KINDS: dict[Kind, Phrase] = {
    "travel": Phrase(en="Travel", zh="交通"),
    "stay": Phrase(en="Lodging", zh="住宿"),
    "sight": Phrase(en="Sights", zh="游览"),
    "meal": Phrase(en="Meals", zh="餐饮"),
    "rest": Phrase(en="Rest", zh="休息"),
}
CREDITS = Phrase(
    en="Weather: Open-Meteo.com (CC BY 4.0) · Places: © OpenStreetMap contributors",
    zh="天气：Open-Meteo.com（CC BY 4.0）· 地点：© OpenStreetMap 贡献者",
)
DRAFT = Phrase(
    en="This draft still has problems. Sort them out before you rely on it",
    zh="这份草案还有问题，请先解决再照着走",
)
CHANGES = Phrase(en="What changed", zh="这次的改动")
WARNINGS = Phrase(en="Worth knowing", zh="出行提醒")
ASSUMED = Phrase(en="What was assumed", zh="按这些假设安排")
LEFT_OUT = Phrase(en="Left out", zh="没有排入的景点")
COSTS = Phrase(en="Costs", zh="费用")
TOTAL = Phrase(en="Total", zh="合计")
FREE = Phrase(en="free", zh="免费")
PASSED = Phrase(en="Checked", zh="已核对")
UNCHECKED = Phrase(en="Not checked", zh="未核对")

NEEDS = Phrase(en="The party", zh="同行情况")
NOTE = Phrase(en="Note", zh="备注")
ALTERNATIVE = Phrase(en="If wet or tired", zh="下雨或累了")
HOURS = Phrase(en="Hours", zh="开放时间")

_SIGNS = {"CNY": "¥", "USD": "$", "EUR": "€", "GBP": "£", "JPY": "JP¥", "HKD": "HK$"}
_DOUBTS: dict[Doubt, Phrase] = {
    "departure": Phrase(en="departure time", zh="出发时间"),
    "price": Phrase(en="price", zh="价格"),
}


def joined(parts: Iterable[Phrase | str], en: str = ", ", zh: str = "、") -> Phrase:
    phrases = [Phrase.verbatim(part) if isinstance(part, str) else part for part in parts]
    return Phrase(en=en.join(p.en for p in phrases), zh=zh.join(p.zh for p in phrases))


def listing(phrase: Phrase, names: Iterable[Phrase | str], **values: object) -> list[Phrase]:
    """The phrase with its gap `names` filled, or nothing if there are none."""
    distinct = dict.fromkeys(names)
    return [phrase.fill(names=joined(distinct), **values)] if distinct else []


def reasons(faults: Sequence[Phrase]) -> Phrase:
    """As many as a small model can mend in one go."""
    shown = list(faults[:MAX_REASONS])
    if more := len(faults) - len(shown):
        shown.append(Phrase(en=f"And {more} more.", zh=f"另有 {more} 处。"))
    return joined(shown, "\n", "\n")


def money(amount: Decimal, currency: str) -> str:
    return _SIGNS.get(currency, f"{currency} ") + f"{amount:,.2f}".removesuffix(".00")


def price(item: Item, currency: str) -> Phrase:
    if item.cost is None:
        return Phrase(en="cost unknown", zh="费用未知")
    if not item.cost and item.kind == "rest":
        return Phrase(en="no cost", zh="无费用")
    if not item.cost and item.kind == "sight":
        return FREE
    return Phrase.verbatim(money(item.cost, currency))


def duration(span: timedelta) -> Phrase:
    hours, minutes = divmod(round(span.total_seconds() / 60), 60)
    parts = [Phrase(en=f"{hours} h", zh=f"{hours}小时")] if hours else []
    if minutes or not hours:
        parts.append(Phrase(en=f"{minutes} min", zh=f"{minutes}分钟"))
    return joined(parts, " ", "")


def short_date(day: date) -> Phrase:
    weekday = "一二三四五六日"[day.weekday()]
    return Phrase(en=f"{day:%a} {day.day} {day:%b}", zh=f"{day.month}月{day.day}日 周{weekday}")


def day_name(number: int) -> Phrase:
    return Phrase(en=f"Day {number}", zh=f"第{number}天")


def hours(item: Item, day: Day) -> Phrase:
    start, end = f"{item.start:%H:%M}", f"{item.end:%H:%M}"
    said = Phrase.verbatim(f"{start}–{end}")
    if later := days_later(item, day):
        said = Phrase(en=f"{start}–{end} {later.en}", zh=f"{start}–{later.zh}{end}")
    return joined(filter(None, [said, zones(item)]), " ", " ")


def days_later(item: Item, day: Day) -> Phrase | None:
    """The day that an item ends on, if that is not its own."""
    named = {0: None, 1: Phrase(en="next day", zh="次日"), -1: Phrase(en="day before", zh="前一日")}
    days = (item.end.date() - day.date).days
    return named.get(days, Phrase(en=f"{days:+} days", zh=f"{days}天后"))


def zones(item: Item) -> Phrase | None:
    """For a journey whose clocks differ at its two ends."""
    taken = item.ends_at - item.starts_at
    if item.start_zone == item.end_zone or taken == item.end - item.start:
        return None
    phrase = Phrase(en="(local times; {span})", zh="（均为当地时间，全程{span}）")
    return phrase.fill(span=duration(taken))


def confirmation(item: Item) -> Phrase:
    if item.confirm == ["price"] and not item.cost:
        return Phrase(en="not confirmed by a source", zh="未经来源确认")
    phrase = Phrase(en="estimated {what}: confirm before you go", zh="{what}为估计，出发前请确认")
    return phrase.fill(what=_both(item.confirm))


def as_found(item: Item) -> Phrase:
    return Phrase(en="{what} as found", zh="{what}已查到").fill(what=_both(item.found))


def _both(doubts: Sequence[Doubt]) -> Phrase:
    return joined((_DOUBTS[doubt] for doubt in doubts), " and ", "和")


def way(road: Way) -> Phrase:
    if road.is_routed:
        phrase = Phrase(en="{time} by road (router)", zh="车程{time}（路线服务）")
    else:
        phrase = Phrase(
            en="about {time} (straight-line estimate, {km} km)",
            zh="路上约{time}（按直线 {km} 公里估算）",
        )
    return phrase.fill(time=duration(timedelta(minutes=road.minutes)), km=max(1, round(road.km)))


def estimated_share(trip: Trip) -> Phrase | None:
    if trip.estimated is None or not trip.total:
        return None
    if not trip.estimated:
        return Phrase(en="None of the total is estimated", zh="合计中没有估计的金额")
    phrase = Phrase(en="{part} of the total is estimated", zh="合计中有 {part} 是估计的")
    return phrase.fill(part=money(trip.estimated, trip.currency))


def overview(trip: Trip) -> Phrase:
    dates = dict.fromkeys(short_date(day.date) for day in (trip.days[0], trip.days[-1]))
    people = "traveller" if trip.travellers == 1 else "travellers"
    party = Phrase(en=f"{trip.travellers} {people}", zh=f"{trip.travellers}人")
    return joined([joined(dates, " – ", " – "), party], " · ", " · ")


def subtotal(items: Sequence[Item], currency: str) -> Phrase:
    """A sum that never passes an unknown cost off as zero."""
    costs = [item.cost for item in items if item.cost is not None]
    if not costs:
        return Phrase(en="unknown", zh="未知")
    known = money(sum(costs, Decimal(0)), currency)
    if unknown := len(items) - len(costs):
        return Phrase(en=f"{known} + {unknown} unknown", zh=f"{known} + {unknown}项未知")
    return Phrase.verbatim(known)


def cost_rows(trip: Trip) -> list[tuple[Phrase, Phrase]]:
    by_kind = {label: [i for i in trip.items if i.kind == kind] for kind, label in KINDS.items()}
    by_kind[TOTAL] = trip.items
    return [
        (label, subtotal(items, trip.currency))
        for label, items in by_kind.items()
        if any(i.kind != "rest" or i.cost for i in items)
    ]


def person(one: Person, number: int) -> Phrase:
    name = one.label or Phrase(en=f"Traveller {number}", zh=f"第{number}位")
    aged = Phrase(en="{name} ({age})", zh="{name}（{age}岁）").fill(name=name, age=one.age)
    return joined([name]) if one.age is None else aged


def people(trip: Trip) -> Phrase:
    named = (person(one, number) for number, one in enumerate(trip.party[:MOST_NAMED], 1))
    return joined(named if trip.party else [str(trip.travellers)])


def party_rows(trip: Trip) -> list[tuple[Phrase, Phrase]]:
    """Each person's own known costs, then the rooms, then what is shared. They sum to the total."""
    own = [item.shares for item in trip.items if item.shares]
    rows = [
        (person(one, n + 1), sum((shares[n] for shares in own), Decimal(0)))
        for n, one in enumerate(trip.party if len(trip.party) <= MOST_NAMED else [])
    ]
    common = [item for item in trip.items if item.cost and not item.shares]
    rooms = known_cost(item for item in common if item.kind == "stay")
    apart = {
        Phrase(en="Rooms", zh="房费"): rooms,
        Phrase(en="Shared", zh="共同分担"): known_cost(common) - rooms,
    }
    rows += [row for row in apart.items() if row[1] and rows]
    return [(label, Phrase.verbatim(money(amount, trip.currency))) for label, amount in rows]


def balance(trip: Trip, budget: Decimal) -> Phrase:
    if trip.total > budget:
        phrase = Phrase(en="{gap} over the budget of {budget}", zh="预算 {budget}，超出 {gap}")
    elif trip.unpriced:
        phrase = Phrase(
            en="At most {gap} left of the budget of {budget}", zh="预算 {budget}，最多还剩 {gap}"
        )
    else:
        phrase = Phrase(en="{gap} left of the budget of {budget}", zh="预算 {budget}，还剩 {gap}")
    gap = abs(budget - trip.total)
    return phrase.fill(gap=money(gap, trip.currency), budget=money(budget, trip.currency))
