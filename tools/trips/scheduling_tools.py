"""The tools in which code sets the times. A model is told of them only where there is a trip."""

import asyncio

from language.phrase import Phrase
from tools.contract import Attachment, Observation, Tool, ToolContext, ToolError, tool
from tools.trips import values
from tools.trips.arguments import Changes, Integer, Needs, Number, Text, Texts, naming_needs
from tools.trips.choosing import best_of
from tools.trips.draft import MAX_DAYS, ONE_DAY, DraftParser, optional_text, read_day, read_list
from tools.trips.edits import Editor
from tools.trips.layout import LOCAL_FARES, Layout, distinct_places
from tools.trips.mentions import folded
from tools.trips.review import review
from tools.trips.survey import add_weather
from tools.trips.tool import TripServices
from tools.trips.trip import CheckResults, Trip
from tools.trips.versions import adopt, inherit_needs, newest_versions, request_of, stored_trips
from tools.trips.words import joined, reasons

MAX_PLACES = 40

_TITLE = Phrase(en="{days}-day trip to {place}", zh="{place}{days}日游")
_WHAT_TRIP = Phrase(
    en="Give a destination, 1 to {days} days, and the names of 1 to {places} places to see.",
    zh="请给出目的地、1 到 {days} 天的天数，以及 1 到 {places} 个要去的地点。",
).fill(days=MAX_DAYS, places=MAX_PLACES)
_NONE_FITS = Phrase(
    en="None of the places could be fitted in; choose others, or other dates. {why}",
    zh="这些地点一个也排不进去，请换别的地点或日期。{why}",
)
_NO_DATE = Phrase(
    en="With no exact date to go by, the trip starts tomorrow. Name the day to move it.",
    zh="没有确切的出发日期，暂按明天出发安排。告诉我哪天走，就可以改。",
)
_NO_TRIP = Phrase(
    en="There is no trip to change yet. Make one first.", zh="还没有可以修改的行程，请先做一份。"
)
_WHICH = Phrase(en="Say which trip to change: {titles}.", zh="请说明要改哪一份行程：{titles}。")


def scheduling_tools(services: TripServices) -> list[Tool]:
    """Made afresh for each run."""
    turn = asyncio.Lock()
    edited: list[Attachment] = []  # changes made side by side build on each other

    @tool(en="Laying out the trip: {destination}", zh="排行程：{destination}", sends_to="service")
    async def plan_trip(
        destination: Text,
        date: Text,
        days: Integer,
        travellers: Integer,
        currency: Text,
        places: Texts,
        context: ToolContext,
        origin: Text = "",
        budget: Number = None,
        needs: Needs = None,
        title: Text = "",
        candidates: Texts = None,
    ) -> Observation:
        """Lay out, check and show a trip to one town or region, after its sights, transport and
        lodging were looked up. places: the sights' names, best first. Times, prices, meals and
        nights are filled in from what was read. date: the first day, or "" if not said.
        candidates: further sights, to choose from. needs: of the people who go.
        """
        region, length = (
            optional_text(destination),
            values.read_travellers(str(days).removesuffix("天")),
        )
        chosen = await best_of(read_list(candidates), length or 1, context)
        names = distinct_places([*read_list(places), *chosen], region)
        if not (region and length and length <= MAX_DAYS and 0 < len(names) <= MAX_PLACES):
            raise ToolError(_WHAT_TRIP)
        is_dated, reader = not values.is_blank(date), DraftParser(context)
        first = read_day(date, context.today) if is_dated else context.today + ONE_DAY
        given = {"currency": currency, "travellers": travellers, "budget": budget, "needs": needs}
        title = optional_text(title) or _TITLE.fill(days=length, place=region).say(context.language)
        trip = reader.heading(given | {"title": title, "region": region})
        if trip is None or reader.faults:
            raise ToolError(reasons(reader.faults))
        trip.request, earlier = request_of(context), stored_trips(context.attachments)
        inherit_needs(trip, earlier)
        trip.checks.warnings += [] if is_dated else [_NO_DATE]
        dates, home = [first + n * ONE_DAY for n in range(length)], optional_text(origin)
        with services.rewrites.taken(trip.request) as taken:
            layout = await asyncio.to_thread(
                Layout, trip, dates, "" if home == region else home, names, context
            )
            roads = await services.survey(trip, context)
            await asyncio.to_thread(layout.arrange, roads)
            if not any(item.kind == "sight" for item in trip.items):
                raise ToolError(_NONE_FITS.fill(why=Phrase.joined(trip.checks.warnings)))
            adopt(trip, earlier, taken)
            await add_weather(trip, services.weather, context)
            return await asyncio.to_thread(review, trip, roads, earlier, context)

    @tool(en="Changing the trip", zh="修改行程", sends_to="service")
    async def change_trip(changes: Changes, context: ToolContext, trip: Text = "") -> Observation:
        """Change the trip that was made or drafted last, and check it again. Write a trip anew
        only for more or fewer days or travellers. item: its #number or name. Each op:
        replace (item, and only the fields that change); move (item, day and/or start); add (day,
        kind, title; start if it matters); remove (item); set_budget, set_date, add_need,
        remove_need (value); fit (take the nearest schedule that passes). Times are worked out for
        you. trip: its title, if there are several.
        """
        async with turn:
            unseen = [attachment for attachment in edited if attachment not in context.attachments]
            earlier = stored_trips([*context.attachments, *unseen])
            try:
                observation = await _change(
                    _chosen(earlier, trip), changes, earlier, services, context
                )
            except ToolError as error:
                edited.extend(filter(None, [error.attachment]))
                raise
            edited.extend(observation.attachments)
            return observation

    return [naming_needs(plan_trip), naming_needs(change_trip)]


def _chosen(earlier: list[Trip], title: object) -> Trip:
    if not (trips := newest_versions(earlier)):
        raise ToolError(_NO_TRIP)
    wanted = folded(optional_text(title))
    named = [trip for trip in trips if wanted and wanted in folded(trip.title)]
    named = [trip for trip in named if folded(trip.title) == wanted] or named
    options = named or (trips if wanted else [t for t in trips if t.request == trips[0].request])
    if len(options) > 1:
        raise ToolError(_WHICH.fill(titles=joined(trip.title for trip in options)))
    return options[0]


async def _change(
    base: Trip, changes: object, earlier: list[Trip], services: TripServices, context: ToolContext
) -> Observation:
    checks = CheckResults(unchecked=[LOCAL_FARES] * (LOCAL_FARES in base.checks.unchecked))
    update = {"checks": checks, "changes": [], "request": request_of(context)}
    trip = base.model_copy(update=update, deep=True)
    editor = Editor(trip, context)
    await asyncio.to_thread(editor.apply, changes)
    roads = await services.survey(trip, context)
    await asyncio.to_thread(editor.settle, roads)
    await add_weather(trip, services.weather, context)
    return await asyncio.to_thread(review, trip, roads, earlier, context, is_edit=True)
