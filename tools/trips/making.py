"""The three ways to a trip: a model writes it, code lays it out, or it is changed."""

import asyncio
from collections.abc import Awaitable, Callable, Mapping, Sequence
from typing import Any

from language.phrase import Phrase
from tools.contract import Observation, ToolContext, ToolError
from tools.trips import costs
from tools.trips.draft import Drafter
from tools.trips.editing import Editor
from tools.trips.layout import Layout, best_departures
from tools.trips.notices import Facts, read_notices
from tools.trips.party import pace_of
from tools.trips.placing import give_facts
from tools.trips.review import review
from tools.trips.survey import Survey, TripServices
from tools.trips.trip import MAX_DAYS, ONE_DAY, Change, Day, Sight, Trip
from tools.trips.values import folded, one_line, read_names
from tools.trips.versions import adopt, changed_by_hand, inherit_party, request_of, stored_trips

MAX_PLACES, MOST_SPARE = 40, 6

_TITLE = Phrase(en="{days}-day trip to {place}", zh="{place}{days}日游")
_WHAT_TRIP = Phrase(
    en="Give a destination, and the names of 1 to {places} places to see.",
    zh="请给出目的地，以及 1 到 {places} 个要去的地点。",
).fill(places=MAX_PLACES)
_NONE_FITS = Phrase(
    en="None of the places could be fitted in; choose others, or other dates. {why}",
    zh="这些地点一个也排不进去，请换别的地点或日期。{why}",
)
_BEST_OMITTED = Phrase(
    en="{name}, the best-known sight: {why}", zh="{name}（当地最有名的景点）：{why}"
)
_NOT_CHOSEN = Phrase(
    en="this plan chose others. Ask to have it added.",
    zh="这份行程选了别的地方，想去可以让我加上。",
)
_NO_UNDO = Phrase(en="There is nothing to undo.", zh="没有可以撤销的改动。")


async def written(
    given: Mapping[str, Any], services: TripServices, context: ToolContext
) -> Observation:
    read = Drafter(context)
    trip = read.heading(given)
    await asyncio.to_thread(read.add_days, trip, given["days"])
    read.finish()

    async def complete() -> Survey:
        facts = await _read_about_items(trip, context)
        await asyncio.to_thread(_hold_to_sources, trip, facts, context)
        best = folded(facts.best_known)
        if not any(best in folded(f"{item.title} {item.place}") for item in trip.items):
            _omit_best_known(trip, facts)
        return await services.survey(trip, context, facts.unchecked)

    return await _made(trip, complete, services, context)


async def laid_out(
    given: Mapping[str, Any], services: TripServices, context: ToolContext
) -> Observation:
    read, region, home = Drafter(context), one_line(given["region"]), one_line(given["origin"])
    length, home = read.count("days", given["days"], MAX_DAYS), "" if home == region else home
    title = one_line(given["title"]) or _TITLE.fill(days=length, place=region).say(context.language)
    trip = read.heading({**given, "title": title})
    trip.is_dated = bool(one_line(given["date"]))
    first = read.day(given["date"]) if trip.is_dated else context.today + ONE_DAY
    trip.days = [Day(date=first + n * ONE_DAY, items=[]) for n in range(length)]
    trip.arrives, trip.leaves = (read.clock(field, given[field]) for field in ("arrives", "leaves"))
    read.finish()
    named = [name for name in read_names(given["places"]) if name not in (region, home)]
    offered = [name for name in read_names(given["candidates"]) if name not in (region, home)]
    names = list({folded(name): name for name in [*named, *offered]}.values())[:MAX_PLACES]
    if not (region and names and len(named) <= MAX_PLACES):
        raise ToolError(_WHAT_TRIP)

    async def complete() -> Survey:
        routes = [f"{home} → {region}", f"{region} → {home}"] * bool(home)
        more = max(0, min(MOST_SPARE, pace_of(trip).sights * length + 1 - len(names)))
        facts = await read_notices(trip, names, context, routes, length > 1, more)
        wanted = _with_best_known(trip, named, names, facts)
        trip.sights = {name: Sight(name=name) for name in wanted} | trip.sights
        trip.rooms, departures = facts.rooms, best_departures(trip, facts.departures)
        stations = [name for found in departures if found for name in (found.origin, found.goal)]
        survey = await services.survey(trip, context, facts.unchecked, [home, *stations])

        def arrange() -> None:
            layout = Layout(trip, survey.roads, context.language)
            if home:
                layout.add_journeys(home, *departures)
            layout.add_sights(wanted, [name for name in facts.sights if name not in trip.omitted])

        await asyncio.to_thread(arrange)
        if not any(day.sights for day in trip.days):
            raise ToolError(_NONE_FITS.fill(why=Phrase.joined(trip.left_out)))
        return survey

    return await _made(trip, complete, services, context)


async def changed(
    base: Trip, changes: Sequence[Change], services: TripServices, context: ToolContext
) -> Observation:
    earlier = stored_trips(context.attachments)
    is_recheck = context.fresh and base.by_hand and not context.by_hand
    changes = [change for change in changes if not (is_recheck and change in base.edits)]
    undo_to = base.undo_to if is_recheck and not changes else base.version
    for _ in (change for change in changes if change.op == "undo"):
        undone = [old for old in earlier if old.id == base.id and old.version == base.undo_to]
        if not undone:
            raise ToolError(_NO_UNDO)
        base = undone[-1].model_copy(update={"edits": base.edits, "by_hand": base.by_hand})
        undo_to = base.undo_to
    trip = base.model_copy(deep=True)
    trip.request, trip.undo_to = request_of(context), undo_to
    trip.by_hand |= context.by_hand
    trip.edits += [] if context.by_hand else changes
    editor, facts = Editor(trip, context), Facts()
    await asyncio.to_thread(editor.apply, [change for change in changes if change.op != "undo"])
    unread = [name for name in map(trip.name_of, editor.new_sights) if not trip.knows(name)]
    if is_recheck:
        facts = await _read_about_items(trip, context)
        for item in trip.items:
            give_facts(item, trip)
    elif unread and not context.by_hand:
        facts = await read_notices(trip, unread, context)
    survey = await services.survey(trip, context, facts.unchecked)
    collisions = await asyncio.to_thread(editor.settle, survey.roads)
    await services.add_weather(trip, context)
    return await asyncio.to_thread(review, trip, survey, earlier, context, collisions)


async def _made(
    trip: Trip,
    complete: Callable[[], Awaitable[Survey]],
    services: TripServices,
    context: ToolContext,
) -> Observation:
    """Complete a new trip, as the next version of any that it rewrites, and check it."""
    trip.request, earlier = request_of(context), stored_trips(context.attachments)
    if kept := changed_by_hand(trip, earlier, context):
        return await changed(kept, [], services, context)
    inherit_party(trip, earlier)
    with services.rewrites.taken(trip.request) as taken:
        survey = await complete()
        adopt(trip, earlier, taken)
        await services.add_weather(trip, context)
        return await asyncio.to_thread(review, trip, survey, earlier, context)


async def _read_about_items(trip: Trip, context: ToolContext) -> Facts:
    names = list(dict.fromkeys(trip.name_of(item) for day in trip.days for item in day.sights))
    journeys = (i for i in trip.items if i.kind == "travel" and i.mode not in ("walk", "road"))
    routes = list(dict.fromkeys(" → ".join(item.places) or item.title for item in journeys))
    return await read_notices(trip, names, context, routes)


def _hold_to_sources(trip: Trip, facts: Facts, context: ToolContext) -> None:
    """Prices that were read replace the model's sums, unless these have extras in them."""
    for item in trip.items:
        cost, item.cost = item.cost, None
        give_facts(item, trip)
        item.cost = cost
        times = (item.start.time(), item.end.time())
        found = (d for d in facts.departures if (d.leaves, d.arrives) == times)
        if item.kind == "travel" and (departure := next(found, None)):
            item.mode, item.source = item.mode or departure.mode, departure.source
            item.prices, item.found = departure.prices, ["departure"]
        dearest = max((price.amount for price in item.prices), default=0) * trip.travellers
        item.prices = [] if (item.cost or 0) > dearest else item.prices
        if item.kind in ("meal", "stay") or item.mode == "road":
            costs.mark(item, "price", costs.is_listed(item, trip, context))


def _omit_best_known(trip: Trip, facts: Facts) -> None:
    name, why = facts.best_known, facts.why_not
    trip.sights.setdefault(name, Sight(name=name)).is_ruled_out = bool(why)
    trip.omitted[name] = _BEST_OMITTED.fill(name=name, why=why or _NOT_CHOSEN)


def _with_best_known(
    trip: Trip, named: Sequence[str], names: Sequence[str], facts: Facts
) -> list[str]:
    """It goes first, as it may need a whole day, but after the places that a user asked for."""
    best = facts.best_known
    if best and facts.why_not and best not in named:
        _omit_best_known(trip, facts)
        return [name for name in names if name != best]
    ahead = named if len(named) < len(names) else named[: best not in named]
    return list(dict.fromkeys(filter(None, [*ahead, best, *names])))
