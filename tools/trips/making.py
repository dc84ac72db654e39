"""The three ways to a trip: a model writes it, code lays it out, or it is changed."""

import asyncio
from collections.abc import Awaitable, Callable, Sequence
from hashlib import sha256

from language.phrase import Phrase
from tools.contract import Attachment, Observation, ToolContext, ToolError
from tools.trips import costs, layout, versions, words, writing
from tools.trips.checks import check
from tools.trips.editing import Editor
from tools.trips.notices import Facts, read_notices
from tools.trips.offers import offers_for
from tools.trips.party import pace_of
from tools.trips.placing import give_facts
from tools.trips.survey import TripServices
from tools.trips.trip import ITINERARY, Change, Sight, Trip
from tools.trips.values import folded

MOST_SPARE = 6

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
_NO_TRIP = Phrase(
    en="There is no trip to change yet. Make one first.", zh="还没有可以修改的行程，请先做一份。"
)
_WHICH = Phrase(en="Say which trip to change: {titles}.", zh="请说明要改哪一份行程：{titles}。")
_INSTEAD = "\nThe earlier trip of this title is no longer shown. Two to compare need two titles."


class TripMaker:
    """One for each run. Calls side by side do not see each other's trips, so it keeps them."""

    def __init__(self, services: TripServices) -> None:
        self._services, self._turn = services, asyncio.Lock()
        self._made: list[Attachment] = []

    async def written(self, trip: Trip, context: ToolContext) -> Observation:
        async def complete() -> None:
            facts = await _read_about_items(trip, context)
            await asyncio.to_thread(_hold_to_sources, trip, facts, context)
            best = folded(facts.best_known)
            if not any(best in folded(f"{item.title} {item.place}") for item in trip.items):
                _omit_best_known(trip, facts)
            await self._services.survey(trip, context)

        return await self._make(trip, complete, context)

    async def laid_out(
        self, trip: Trip, home: str, named: list[str], names: list[str], context: ToolContext
    ) -> Observation:
        """Fill the trip's days from `names`, best first. The `named` of them were asked for."""

        async def complete() -> None:
            routes = [f"{home} → {trip.region}", f"{trip.region} → {home}"] * bool(home)
            more = max(0, min(MOST_SPARE, pace_of(trip).sights * len(trip.days) + 1 - len(names)))
            facts = await read_notices(trip, names, context, routes, len(trip.days) > 1, more)
            wanted = _with_best_known(trip, named, names, facts)
            trip.sights = {name: Sight(name=name) for name in wanted} | trip.sights
            trip.rooms = facts.rooms
            out, back = layout.best_journeys(trip, facts.out, facts.back)
            stations = [name for journey in (out, back) if journey for name in journey.places]
            await self._services.survey(trip, context, [home, *stations])
            if home:
                await asyncio.to_thread(
                    layout.add_journeys, trip, home, out, back, context.language
                )
            spare = [name for name in facts.sights if not trip.sights[name].is_ruled_out]
            await asyncio.to_thread(layout.add_sights, trip, wanted, spare, context.language)
            if not trip.visits:
                raise ToolError(_NONE_FITS.fill(why=Phrase.joined(trip.left_out)))

        return await self._make(trip, complete, context)

    async def changed(self, title: str, changes: list[Change], context: ToolContext) -> Observation:
        async with self._turn:
            earlier = ITINERARY.read([*context.attachments, *self._unseen(context)])
            request = _request_of(context)
            if context.by_hand:  # the page shows a trip that passed, whatever failed after it
                earlier.sort(key=lambda old: old.request == request and not old.is_rejected)
            base = _chosen(earlier, title)
            own = [old for old in earlier if old.id == base.id]
            is_recheck = context.fresh and base.by_hand and not context.by_hand
            changes = [change for change in changes if not (is_recheck and change in base.edits)]
            trip = _start_from(base, own, changes)
            trip.undo_to = base.undo_to if is_recheck and not changes else trip.undo_to
            trip.request, trip.by_hand = request, base.by_hand or context.by_hand
            trip.edits = base.edits if context.by_hand else [*base.edits, *changes]
            editor = Editor(trip, context)
            await asyncio.to_thread(editor.apply, [c for c in changes if c.op != "undo"])
            unread = [name for name in map(trip.name_of, editor.new_sights) if not trip.knows(name)]
            if is_recheck:
                await _read_about_items(trip, context)
                for visit in trip.visits:
                    give_facts(visit, trip)
            elif unread and not context.by_hand:
                await read_notices(trip, unread, context)
            await self._services.survey(trip, context)
            collisions = await asyncio.to_thread(editor.settle)
            await self._services.add_weather(trip, context)
            await asyncio.to_thread(_review, trip, own, context, collisions)
            return self._report(trip, trip, writing.CHANGED.say(context.language))

    async def _make(
        self, trip: Trip, complete: Callable[[], Awaitable[None]], context: ToolContext
    ) -> Observation:
        """Complete a new trip, as the next version of any that it rewrites, and check it."""
        trip.request, earlier = _request_of(context), ITINERARY.read(context.attachments)
        if kept := versions.changed_by_hand(trip, earlier, context):
            return await self.changed(kept.id or kept.title, [], context)
        versions.inherit_party(trip, earlier)
        await complete()
        await self._services.add_weather(trip, context)
        async with self._turn:
            versions.adopt(trip, earlier, {made.name for made in self._unseen(context)})
            own = [old for old in earlier if old.id == trip.id]
            await asyncio.to_thread(_review, trip, own, context)
            best = min([trip, *versions.drafts_of(trip, own)], key=lambda t: len(t.checks.problems))
            report = self._report(trip, best, writing.introduction(trip, context))
        is_instead = any(old.request == trip.request and not old.checks.problems for old in own)
        return report.model_copy(update={"text": report.text + _INSTEAD}) if is_instead else report

    def _unseen(self, context: ToolContext) -> list[Attachment]:
        return [made for made in self._made if made not in context.attachments]

    def _report(self, trip: Trip, shown: Trip, answer: str) -> Observation:
        """Raises a ToolError with the draft that is to be `shown`, if the trip is rejected."""
        shown.for_model = writing.for_model(shown)
        self._made.append(attachment := ITINERARY.attach(shown, writing.markdown(shown), shown.id))
        if trip.is_rejected:
            reasons = [words.reasons(trip.checks.problems), *(offer.text for offer in trip.offers)]
            raise ToolError(Phrase.joined(reasons), attachment)
        text = writing.summary(trip)
        return Observation(text=text, attachments=[attachment], answer=answer, trace=trip.changes)


def _review(
    trip: Trip, own: Sequence[Trip], context: ToolContext, collisions: Sequence[Phrase] = ()
) -> None:
    versions.number_items(trip, own)
    check(trip, context.today, collisions)
    trip.is_rejected = bool(trip.checks.problems) and not context.by_hand
    trip.offers = offers_for(trip, context)
    versions.record_version(trip, own, context.by_hand)


def _request_of(context: ToolContext) -> str:
    return sha256(context.user_text.encode(errors="replace")).hexdigest()[:12]


def _chosen(earlier: Sequence[Trip], title: str) -> Trip:
    """By its id or title, or else the only one of the last request."""
    if not (trips := versions.newest_versions(earlier)):
        raise ToolError(_NO_TRIP)
    wanted = folded(title)
    named = [trip for trip in trips if wanted and wanted in (trip.id, folded(trip.title))]
    named = named or [trip for trip in trips if wanted and wanted in folded(trip.title)]
    options = named or (trips if wanted else [t for t in trips if t.request == trips[0].request])
    if len(options) > 1:
        raise ToolError(_WHICH.fill(titles=words.joined(trip.title for trip in options)))
    return options[0]


def _start_from(base: Trip, own: Sequence[Trip], changes: Sequence[Change]) -> Trip:
    """A copy of the version that the changes are made to: one further back for each undo."""
    undo_to: int | None = base.version
    for _ in (change for change in changes if change.op == "undo"):
        if not (undone := [old for old in own if old.version == base.undo_to]):
            raise ToolError(_NO_UNDO)
        base, undo_to = undone[-1], undone[-1].undo_to
    return base.model_copy(update={"undo_to": undo_to}, deep=True)


async def _read_about_items(trip: Trip, context: ToolContext) -> Facts:
    names = list(dict.fromkeys(map(trip.name_of, trip.visits)))
    routes = (" → ".join(item.places) or item.title for item in trip.items if item.is_service)
    return await read_notices(trip, names, context, list(dict.fromkeys(routes)))


def _hold_to_sources(trip: Trip, facts: Facts, context: ToolContext) -> None:
    """Prices that were read replace the model's sums, unless these have extras in them."""
    timetable = {(j.start.time(), j.end.time()): j for j in reversed([*facts.out, *facts.back])}
    for item in trip.items:
        cost, item.cost = item.cost, None
        give_facts(item, trip)
        item.cost = cost
        if item.kind == "travel" and (found := timetable.get((item.start.time(), item.end.time()))):
            item.mode, item.source = item.mode or found.mode, found.source
            item.prices, item.found = found.prices, found.found
        dearest = max((price.amount for price in item.prices), default=0) * trip.travellers
        item.prices = [] if (item.cost or 0) > dearest else item.prices
        if item.kind in ("meal", "stay") or item.mode == "road":
            costs.mark(item, "price", costs.is_listed(item, trip, context))


def _omit_best_known(trip: Trip, facts: Facts) -> None:
    name, why = facts.best_known, facts.why_not
    trip.sights.setdefault(name, Sight(name=name)).is_ruled_out |= bool(why)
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
