"""Which earlier trip a new one is a version of, and what it takes over from that one."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from hashlib import sha256
from uuid import NAMESPACE_URL, uuid4, uuid5

from language.phrase import Phrase
from tools.contract import Attachment, ToolContext, ToolError
from tools.trips.costs import claims_of
from tools.trips.differences import changes_between
from tools.trips.trip import ITINERARY, Item, Person, Trip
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


def request_of(context: ToolContext) -> str:
    return sha256(context.user_text.encode(errors="replace")).hexdigest()[:12]


def stored_trips(attachments: Sequence[Attachment]) -> list[Trip]:
    """Oldest first. Those from before items had numbers get them here."""
    trips = ITINERARY.read(attachments)
    for trip in trips:
        for position, item in enumerate(trip.items):
            if not item.uid:
                item.number, item.uid = position + 1, uid_of(trip, position, item)
                sourced = claims_of(item) if item.source else []
                item.found = [doubt for doubt in sourced if doubt not in item.confirm]
    return trips


def newest_versions(trips: Sequence[Trip]) -> list[Trip]:
    """Of each trip, the newest first."""
    newest: dict[str, Trip] = {}
    for trip in reversed(trips):
        newest.setdefault(trip.id, trip)
    return list(newest.values())


def uid_of(trip: Trip, position: int, item: Item) -> str:
    """An item stored without a uid keeps the one that its calendar file has always had."""
    return item.uid or str(uuid5(NAMESPACE_URL, f"{trip.title} {position} {item.start}"))


def next_number(trip: Trip) -> int:
    return max((item.number for item in (*trip.items, *trip.removed)), default=0) + 1


class Rewrites:
    """Calls side by side do not see each other's trips. Were two of them to take over the same
    earlier trip, only one would be shown."""

    def __init__(self) -> None:
        self._calls: list[tuple[str, set[str]]] = []

    @contextmanager
    def taken(self, request: str) -> Iterator[set[str]]:
        """The ids that have been adopted, shared by the request's calls while they overlap."""
        call = next((call for call in self._calls if call[0] == request), (request, set()))
        self._calls.append(call)
        try:
            yield call[1]
        finally:
            self._calls.remove(call)


def inherit_party(trip: Trip, earlier: Sequence[Trip]) -> None:
    """A rewrite, or another option in the same place, is for the same people and sights."""
    if base := next((old for old in newest_versions(earlier) if _same_trip(old, trip)), None):
        trip.waived, trip.sights = base.waived, dict(base.sights)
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


def adopt(trip: Trip, earlier: Sequence[Trip], taken: set[str]) -> None:
    """Make a trip that was written anew the next version of the one that it rewrites, if any.

    Beside one that passed in this same request, a trip with another title is a second option.
    """
    trips = [t for t in newest_versions(earlier) if t.id not in taken or t.request == trip.request]
    trips = [t for t in trips if not t.by_hand]
    open_ = (old for old in trips if old.checks.problems or old.request != trip.request)
    base = next((old for old in trips if old.title == trip.title), None)
    base = base or next((t for t in open_ if t.id not in taken and _same_trip(t, trip)), None)
    trip.id = base.id if base else uuid4().hex[:12]
    taken.add(trip.id)
    if not base:
        return
    trip.removed, trip.undo_to = base.removed, None if base.checks.problems else base.version
    for item in trip.items:
        item.number = 0
    gone = base.items
    for same_day in (True, False):  # only a sight is followed to another day
        unmatched = [(n, i) for n, day in enumerate(trip.days) for i in day.items if not i.uid]
        for index, new in unmatched:
            near = base.days[index].items if index < len(base.days) else []
            allowed = (old for old in gone if (old in near if same_day else new.kind == "sight"))
            if old := next((old for old in allowed if _same_item(old, new)), None):
                new.number, new.uid = old.number, old.uid
                gone.remove(old)


def number_items(trip: Trip, earlier: Sequence[Trip]) -> None:
    number = max(next_number(one) for one in (trip, *_versions(trip, earlier)))
    for item in trip.items:
        item.uid = item.uid or str(uuid4())
        if not item.number:
            item.number, number = number, number + 1


def compare_with_earlier(trip: Trip, earlier: Sequence[Trip], by_hand: bool) -> None:
    versions = _versions(trip, earlier)
    trip.version, trip.changes = max((old.version for old in versions), default=0) + 1, []
    # The user saw the answer to the last request, not the drafts on the way to this one.
    known = [old for old in versions if old.request != trip.request or not old.checks.problems]
    if known := versions[-1:] if by_hand else known:
        seen = max(reversed(known), key=lambda old: old.request != trip.request)
        trip.changes = list(changes_between(seen, trip))
        _carry_events(trip, known[-1])
    # A model can "repair" an overspend by raising the budget.
    budgets = [old.budget for old in _drafts(trip, earlier) if old.budget]
    if budgets and not by_hand and trip.budget != min(budgets) and trip.total > min(budgets):
        trip.checks.warnings.append(_RAISED.fill(budget=money(min(budgets), trip.currency)))


def replaces_an_option(trip: Trip, earlier: Sequence[Trip]) -> bool:
    """Whether it takes the place of one that passed in this same request."""
    return any(
        old.request == trip.request and not old.checks.problems for old in _versions(trip, earlier)
    )


def best_draft(trip: Trip, earlier: Sequence[Trip]) -> Trip:
    """Of the rejected drafts for this request, the newest with the fewest problems."""
    drafts = [trip, *reversed(_drafts(trip, earlier))]
    return min(drafts, key=lambda draft: len(draft.checks.problems))


def _carry_events(trip: Trip, base: Trip) -> None:
    """A calendar takes an event again only if its sequence has risen."""
    had = {item.uid: item for item in (*base.removed, *base.items)}
    for item in trip.items:
        if old := had.pop(item.uid, None):
            differs = old.model_dump(exclude={"sequence"}) != item.model_dump(exclude={"sequence"})
            item.sequence = old.sequence + (differs or old in base.removed)
    trip.removed = [old.model_copy(update={"opening": [], "tips": []}) for old in had.values()][
        -MOST_REMOVED:
    ]
    for item in trip.removed:
        item.sequence += item not in base.removed


def _versions(trip: Trip, earlier: Sequence[Trip]) -> list[Trip]:
    return [old for old in earlier if old.id == trip.id]


def _drafts(trip: Trip, earlier: Sequence[Trip]) -> list[Trip]:
    failed = (old for old in _versions(trip, earlier) if old.checks.problems)
    return [old for old in failed if old.request == trip.request]


def _same_trip(old: Trip, new: Trip) -> bool:
    def marks(trip: Trip) -> set[str]:
        sights = (item.place or item.title for item in trip.items if item.kind == "sight")
        town = trip.region.partition(",")[0]
        return set(map(folded, [trip.title, town, *sights])) - {""}

    return bool(marks(old) & marks(new))


def _same_item(old: Item, new: Item) -> bool:
    same_sight = old.kind == "sight" and bool(old.place) and old.place == new.place
    return old.kind == new.kind and (old.title == new.title or same_sight)
