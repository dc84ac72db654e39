"""The parts of a trip in words, shared by the checks, the Markdown, the calendar and the page."""

from collections.abc import Iterable, Sequence
from datetime import date, timedelta
from decimal import Decimal

from language.phrase import Phrase
from tools.trips.trip import Day, Item, Kind, Trip

MAX_REASONS = 12

KINDS: dict[Kind, Phrase] = {
    "travel": Phrase(en="Travel", zh="交通"),
    "stay": Phrase(en="Lodging", zh="住宿"),
    "sight": Phrase(en="Sights", zh="游览"),
    "meal": Phrase(en="Meals", zh="餐饮"),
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
COSTS = Phrase(en="Costs", zh="费用")
PASSED = Phrase(en="Checked", zh="已核对")
UNCHECKED = Phrase(en="Not checked", zh="未核对")

_SIGNS = {"CNY": "¥", "USD": "$", "EUR": "€", "GBP": "£", "JPY": "JP¥", "HKD": "HK$"}
_DOUBTS = {
    "departure": Phrase(en="departure time", zh="出发时间"),
    "price": Phrase(en="price", zh="价格"),
}


def joined(parts: Iterable[Phrase | str], en: str = ", ", zh: str = "、") -> Phrase:
    phrases = [Phrase.verbatim(part) if isinstance(part, str) else part for part in parts]
    return Phrase(en=en.join(p.en for p in phrases), zh=zh.join(p.zh for p in phrases))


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
    if not item.cost and item.kind == "sight":
        return Phrase(en="free", zh="免费")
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
    if item.end.date() > day.date:
        return Phrase(en=f"{start}–{end} next day", zh=f"{start}–次日{end}")
    return Phrase.verbatim(f"{start}–{end}")


def confirmation(item: Item) -> Phrase:
    what = joined((_DOUBTS[doubt] for doubt in item.confirm), " and ", "和")
    return Phrase(en="confirm before you go: {what}", zh="出发前请确认{what}").fill(what=what)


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
    by_kind[Phrase(en="Total", zh="合计")] = trip.items
    return [(label, subtotal(items, trip.currency)) for label, items in by_kind.items() if items]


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
