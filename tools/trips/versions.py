"""Which earlier trip a new one is a version of, and what it takes over from that one."""

from collections.abc import Collection, Sequence
from itertools import count
from uuid import uuid4

from language.phrase import Phrase
from tools.contract import ToolContext, ToolError
from tools.trips.differences import changes_between
from tools.trips.trip import Item, Person, Price, Trip
from tools.trips.values import folded
from tools.trips.words import money

MOST_REMOVED = 100

_RAISED = Phrase(
    en="An earlier draft had a budget of {budget}. Check that this one matches yours.",
    zh="之前的草案按 {budget} 的预算安排，请确认这一版符合你的预算。",
)
_BY_HAND = Phrase(
    en="The user has changed this trip by hand, and writing it anew would lose that. "
    "Use change_trip, or give another title for a second trip.",
    zh="这份行程有手动修改，重写会丢掉它们。请用 change_trip 修改，或换个标题另做一份。",
)


def newest_versions(trips: Sequence[Trip]) -> list[Trip]:
    """Of each trip, the newest first."""
    newest: dict[str, Trip] = {}
    for trip in reversed(trips):
        newest.setdefault(trip.id, trip)
    return list(newest.values())


def inherit_party(trip: Trip, earlier: Sequence[Trip]) -> None:
    """A rewrite, or another option in the same place, is for the same people and sights."""
    if base := next((old for old in newest_versions(earlier) if _same_trip(old, trip)), None):
        trip.waived = base.waived
        prices: dict[str, list[Price]] = {} if base.currency == trip.currency else {"prices": []}
        trip.sights = {name: sight.model_copy(update=prices) for name, sight in base.sights.items()}
        if len(base.party) == trip.travellers and set(trip.party) == {Person()}:
            trip.party = base.party
        trip.needs = [n for n in dict.fromkeys([*base.needs, *trip.needs]) if n not in base.waived]


def changed_by_hand(trip: Trip, earlier: Sequence[Trip], context: ToolContext) -> Trip | None:
    """The user's own version, which "Check again" checks in place of a trip that is made anew.

    At any other time a model that would write over it is refused, if it can mend its call.
    """
    trips = newest_versions(earlier)
    named = [old for old in trips if old.title == trip.title]
    if context.fresh:
        alike = named or [old for old in trips if _same_trip(old, trip)]
        return alike[0] if (named or len(alike) == 1) and alike[0].by_hand else None
    if named and named[0].by_hand and not context.is_small:
        raise ToolError(_BY_HAND)
    return None


def adopt(trip: Trip, earlier: Sequence[Trip], taken: Collection[str]) -> None:
    """Make a trip that was written anew the next version of the one that it rewrites, if any.

    Beside one that passed in this same request, a trip with another title is a second option.
    `taken` are the ids of trips that calls beside this one have just rewritten.
    """
    trips = [t for t in newest_versions(earlier) if t.id not in taken or t.request == trip.request]
    trips = [t for t in trips if not t.by_hand]
    open_ = (old for old in trips if old.checks.problems or old.request != trip.request)
    base = next((old for old in trips if old.title == trip.title), None)
    base = base or next((t for t in open_ if t.id not in taken and _same_trip(t, trip)), None)
    trip.id = base.id if base else uuid4().hex[:12]
    if not base:
        return
    trip.removed, trip.undo_to = base.removed, None if base.checks.problems else base.version
    for item in trip.items:
        item.number = 0
    gone = base.items
    for same_day in (True, False):  # only a sight is followed to another day
        for number, _, new in (entry for entry in trip.entries() if not entry[2].uid):
            near = base.days[number - 1].items if number <= len(base.days) else []
            allowed = (old for old in gone if (old in near if same_day else new.kind == "sight"))
            if old := next((old for old in allowed if _same_item(old, new)), None):
                new.number, new.uid = old.number, old.uid
                gone.remove(old)


def record_version(trip: Trip, versions: Sequence[Trip], by_hand: bool) -> None:
    """Make a checked trip the next of its `versions`, and list what changed."""
    trip.version, trip.changes = max((old.version for old in versions), default=0) + 1, []
    # The user saw the answer to the last request, not the drafts on the way to this one.
    drafts = drafts_of(trip, versions)
    if known := versions[-1:] if by_hand else [old for old in versions if old not in drafts]:
        seen = max(reversed(known), key=lambda old: old.request != trip.request)
        trip.changes = list(changes_between(seen, trip))
        _carry_events(trip, known[-1])
    # A model can "repair" an overspend by raising the budget.
    lowest = min((old.budget for old in drafts if old.budget), default=None)
    if lowest and not by_hand and trip.budget != lowest and trip.total > lowest:
        trip.checks.warnings.append(_RAISED.fill(budget=money(lowest, trip.currency)))


def number_items(trip: Trip, versions: Sequence[Trip]) -> None:
    numbers = count(max(one.next_number for one in (trip, *versions)))
    for item in trip.items:
        item.uid, item.number = item.uid or str(uuid4()), item.number or next(numbers)


def drafts_of(trip: Trip, versions: Sequence[Trip]) -> list[Trip]:
    """Those that broke a rule on the way to this one, the newest first."""
    return [old for old in versions[::-1] if old.checks.problems and old.request == trip.request]


def _carry_events(trip: Trip, base: Trip) -> None:
    """A calendar takes an event again only if its sequence has risen."""
    had = {item.uid: item for item in (*base.removed, *base.items)}
    for item in trip.items:
        if old := had.pop(item.uid, None):
            differs = old.model_dump(exclude={"sequence"}) != item.model_dump(exclude={"sequence"})
            item.sequence = old.sequence + (differs or old in base.removed)
    gone = list(had.values())[-MOST_REMOVED:]
    trip.removed = [old.model_copy(update={"opening": [], "tips": []}) for old in gone]
    for item in trip.removed:
        item.sequence += item not in base.removed


def _same_trip(old: Trip, new: Trip) -> bool:
    def marks(trip: Trip) -> set[str]:
        sights = (visit.place or visit.title for visit in trip.visits)
        town = trip.region.partition(",")[0]
        return set(map(folded, [trip.title, town, *sights])) - {""}

    return bool(marks(old) & marks(new))


def _same_item(old: Item, new: Item) -> bool:
    same_sight = old.kind == "sight" and bool(old.place) and old.place == new.place
    return old.kind == new.kind and (old.title == new.title or same_sight)
