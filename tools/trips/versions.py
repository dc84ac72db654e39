"""A trip beside its earlier versions: what changed, and which rejected draft was best."""

from collections.abc import Iterator, Sequence
from operator import itemgetter
from typing import NamedTuple

from language.phrase import Phrase
from tools.contract import Attachment
from tools.trips.trip import ITINERARY, Item, Trip
from tools.trips.words import day_name, joined, money, overview, price, subtotal

_ADDED = Phrase(en="{day}: added {title} at {start:%H:%M}", zh="{day}：{start:%H:%M} 新增“{title}”")
_REMOVED = Phrase(en="{day}: removed {title}", zh="{day}：去掉“{title}”")
_ALTERED = Phrase(en="{what}: {new} (was {old})", zh="{what}：{new}（原为 {old}）")
_RAISED = Phrase(
    en="An earlier draft had a budget of {budget}. Check that this one matches yours.",
    zh="之前的草案按 {budget} 的预算安排，请确认这一版符合你的预算。",
)


class _Entry(NamedTuple):
    day: int
    item: Item


def compare_with_earlier(trip: Trip, attachments: Sequence[Attachment]) -> None:
    earlier = ITINERARY.read(attachments)
    accepted = [old for old in earlier if not old.checks.problems and _same_trip(old, trip)]
    if accepted:
        # The user saw the answer to the last request, not the drafts on the way to this one.
        seen = max(reversed(accepted), key=lambda old: old.request != trip.request)
        trip.changes = list(_changes(seen, trip))
    # A model can "repair" an overspend by raising the budget.
    budgets = [old.budget for old in _drafts(trip, earlier) if old.budget]
    if budgets and trip.budget != min(budgets) and trip.total > min(budgets):
        trip.checks.warnings.append(_RAISED.fill(budget=money(min(budgets), trip.currency)))


def best_draft(trip: Trip, attachments: Sequence[Attachment]) -> Trip:
    """Of the rejected drafts for this request, the newest with the fewest problems."""
    drafts = [trip, *reversed(_drafts(trip, ITINERARY.read(attachments)))]
    return min(drafts, key=lambda draft: len(draft.checks.problems))


def _drafts(trip: Trip, earlier: Sequence[Trip]) -> list[Trip]:
    rejected = [old for old in earlier if old.checks.problems]
    return [old for old in rejected if old.request == trip.request and _same_trip(old, trip)]


def _same_trip(old: Trip, new: Trip) -> bool:
    def marks(trip: Trip) -> set[str]:
        sights = (item.place or item.title for item in trip.items if item.kind == "sight")
        return {trip.title, trip.region, *sights} - {""}

    return bool(marks(old) & marks(new))


def _changes(old: Trip, new: Trip) -> Iterator[Phrase]:
    yield from _altered(Phrase(en="Trip", zh="行程"), overview(old), overview(new))
    yield from (change for _, change in sorted(_item_changes(old, new), key=itemgetter(0)))
    totals = (subtotal(trip.items, trip.currency) for trip in (old, new))
    yield from _altered(Phrase(en="Total", zh="合计"), *totals)
    yield from _altered(Phrase(en="Budget", zh="预算"), _budget(old), _budget(new))


def _item_changes(old: Trip, new: Trip) -> Iterator[tuple[int, Phrase]]:
    """Each with the number of its day."""
    gone, come = _entries(old), _entries(new)
    pairs = _take_pairs(gone, come)
    for day, item in gone:
        yield day, _REMOVED.fill(day=day_name(day), title=item.title)
    for day, item in come:
        yield day, _ADDED.fill(day=day_name(day), title=item.title, start=item.start)
    for before, after in pairs:
        what = joined([day_name(after.day), after.item.title], ", ", " ")
        both = (_details(before, after, old.currency), _details(after, before, new.currency))
        yield from ((after.day, change) for change in _altered(what, *both))


def _entries(trip: Trip) -> list[_Entry]:
    return [_Entry(number, item) for number, day in enumerate(trip.days, 1) for item in day.items]


def _take_pairs(gone: list[_Entry], come: list[_Entry]) -> list[tuple[_Entry, _Entry]]:
    """Move what both versions have out of the lists. Only a sight is followed to another day."""
    pairs = []
    for same_day in (True, False):
        for after in list(come):
            for before in gone:
                allowed = before.day == after.day if same_day else after.item.kind == "sight"
                if allowed and _same_item(before.item, after.item):
                    pairs.append((before, after))
                    gone.remove(before)
                    come.remove(after)
                    break
    return pairs


def _same_item(old: Item, new: Item) -> bool:
    same_sight = old.kind == "sight" and bool(old.place) and old.place == new.place
    return old.kind == new.kind and (old.title == new.title or same_sight)


def _details(entry: _Entry, other: _Entry, currency: str) -> Phrase:
    """The details in which an entry differs from the other."""

    def details(of: _Entry) -> list[Phrase | str]:
        times = f"{of.item.start:%H:%M}–{of.item.end:%H:%M}"
        return [
            day_name(of.day),
            times,
            " → ".join(of.item.places) or "–",
            price(of.item, currency),
        ]

    pairs = zip(details(entry), details(other), strict=True)
    return joined((mine for mine, theirs in pairs if mine != theirs), ", ", "，")


def _budget(trip: Trip) -> Phrase:
    if trip.budget is None:
        return Phrase(en="none", zh="不限")
    return Phrase.verbatim(money(trip.budget, trip.currency))


def _altered(what: Phrase, old: Phrase, new: Phrase) -> Iterator[Phrase]:
    if old != new:
        yield _ALTERED.fill(what=what, old=old, new=new)
