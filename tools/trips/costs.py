"""What each item costs each person, and how much of the total the sources bear out."""

from collections.abc import Sequence
from decimal import ROUND_DOWN, Decimal

from language.figures import figures_in
from language.phrase import Phrase
from tools.contract import ToolContext
from tools.trips.hours import open_spans
from tools.trips.party import CHILD_UNTIL, rooms_for
from tools.trips.trip import Day, Doubt, Item, Person, Price, Trip, known_cost
from tools.trips.words import listing, money

ADULT = 35  # the age of anyone whose age was not given
CENT = Decimal("0.01")

_OVER_BUDGET = Phrase(
    en="The costs add up to {total}, which is {excess} over the budget of {budget}; {remedy}.",
    zh="费用合计 {total}，比预算 {budget} 多出 {excess}；{remedy}。",
)
_SAVE = Phrase(
    en='choose something cheaper or drop an item ("{title}" costs most)',
    zh="请换便宜些的选择或删去一项（最贵的是“{title}”）",
)
_NO_BUDGET = Phrase(en="leave budget out if none was given", zh="如果没有预算，请不要填 budget")
_WITHIN = Phrase(en="The known costs are within the budget.", zh="已知费用在预算之内。")
_UNPRICED = Phrase(
    en="These costs are unknown, so the real total may be higher: {names}.",
    zh="这些项目费用未知，实际花费可能更高：{names}。",
)
_NO_CHILD_PRICE = Phrase(
    en="No price for a child of that age was found, so a higher one is counted: {names}.",
    zh="没有查到这个年龄的儿童价，暂按较高的票价计算：{names}。",
)


def mark(item: Item, doubt: Doubt, is_found: bool) -> None:
    item.found = sorted({*item.found, doubt} if is_found else {*item.found} - {doubt})


def sum_up(trip: Trip) -> None:
    """Work every cost out from its prices, for the party and the day."""
    for _, day, item in trip.entries():
        price(item, day, trip)


def price(item: Item, day: Day, trip: Trip) -> None:
    item.shares = []
    if item.prices:
        paid = [_band(item.prices, one, day) for one in trip.party]
        if due := [band for band in paid if band]:
            item.shares, item.source = [band.amount for band in due], due[0].source
        item.cost = sum(item.shares, Decimal(0)) if due else None
        mark(item, "price", bool(due) and all(band.is_exact for band in due))
    elif item.follows and trip.rooms:
        room = min(trip.rooms, key=lambda room: (item.place not in room.near, room.amount))
        item.cost, item.source = room.amount * rooms_for(trip), room.source
        mark(item, "price", item.place in room.near)
    elif item.cost and _is_by_head(item):
        each = (item.cost / trip.travellers).quantize(CENT, ROUND_DOWN)
        item.shares = [item.cost - each * (trip.travellers - 1), *[each] * (trip.travellers - 1)]


def change_party(trip: Trip, party: Sequence[Person]) -> None:
    """A cost with no prices behind it goes by the heads, or by the rooms. A car costs the same."""
    heads, rooms = trip.travellers, rooms_for(trip)
    trip.party, trip.travellers = list(party), len(party)
    for item in trip.items:
        if item.cost and item.kind == "stay":
            item.cost = round(item.cost * rooms_for(trip) / rooms, 2)
        elif item.cost and _is_by_head(item):
            item.cost = round(item.cost * trip.travellers / heads, 2)


def is_listed(item: Item, trip: Trip, context: ToolContext) -> bool:
    """Whether its source states a price that gives its cost, for some people, rooms or nights."""
    page = context.sources.get(item.source or 0)
    figures = figures_in(page.text) if page and item.cost else []
    listed = {Decimal(str(f.value)) for f in figures if trip.currency in {u.name for u in f.units}}
    most = trip.travellers * (len(trip.days) if item.kind == "stay" else 1)
    return any(amount * times == item.cost for amount in listed for times in range(1, most + 1))


def check_costs(trip: Trip) -> None:
    sum_up(trip)
    for item in trip.items:
        item.confirm = [doubt for doubt in item.claims if doubt not in item.found]
    trip.estimated = known_cost(item for item in trip.items if "price" in item.confirm)
    dear = (item.title for _, day, item in trip.entries() if _overpays(item, day, trip))
    trip.assumptions += listing(_NO_CHILD_PRICE, dear)
    trip.checks.unchecked += listing(_UNPRICED, (item.title for item in trip.unpriced))
    if trip.budget is None or len(trip.unpriced) == len(trip.items):
        return
    dearest = max(trip.items, key=lambda item: item.cost or 0)
    problem = _OVER_BUDGET.fill(
        total=money(trip.total, trip.currency),
        excess=money(trip.total - trip.budget, trip.currency),
        budget=money(trip.budget, trip.currency),
        remedy=_SAVE.fill(title=dearest.title) if trip.budget else _NO_BUDGET,
    )
    trip.checks.judge([problem] * (trip.total > trip.budget), _WITHIN)


def _is_by_head(item: Item) -> bool:
    is_ticket = item.is_service or "departure" in item.found
    return is_ticket if item.kind == "travel" else item.kind != "stay"


def _band(prices: Sequence[Price], one: Person, day: Day) -> Price | None:
    """The cheapest price that is theirs on that day, or else the next for someone older."""
    age = ADULT if one.age is None else one.age
    today = [p for p in prices if not p.when or open_spans(p.when, day.date, bool(day.holiday))]
    special = {(p.min_age, p.max_age) for p in today if p.when}  # a peak price replaces the usual
    today = [p for p in today if p.when or (p.min_age, p.max_age) not in special]
    if not any(_covers(band, ADULT) for band in today):
        return None  # with no full price, the cost is unknown
    theirs = [band for band in today if _covers(band, age)]
    younger = [p for p in today if age < (p.min_age or 0) <= CHILD_UNTIL]
    if not any(band.max_age is not None for band in theirs):
        theirs += younger
    return min(theirs or [max(today, key=lambda band: band.amount)], key=lambda band: band.amount)


def _covers(band: Price, age: int) -> bool:
    return (band.min_age or 0) <= age and (band.max_age is None or age <= band.max_age)


def _overpays(item: Item, day: Day, trip: Trip) -> bool:
    children = [one for one in trip.party if one.age is not None and one.age <= CHILD_UNTIL]
    bands = ((one.age or 0, _band(item.prices, one, day)) for one in children)
    return any(b and b.amount and (b.max_age is None or age < (b.min_age or 0)) for age, b in bands)
