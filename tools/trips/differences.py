"""What differs between two versions of a trip, in words."""

from collections.abc import Iterator
from operator import itemgetter
from typing import NamedTuple

from language.phrase import Phrase
from tools.trips import words
from tools.trips.trip import Item, Trip
from tools.trips.words import day_name, joined

_ADDED = Phrase(en="{day}: added {title} at {start:%H:%M}", zh="{day}：{start:%H:%M} 新增“{title}”")
_REMOVED = Phrase(en="{day}: removed {title}", zh="{day}：去掉“{title}”")
_ALTERED = Phrase(en="{what}: {new} (was {old})", zh="{what}：{new}（原为 {old}）")
_NONE = Phrase(en="none", zh="无")
_SOURCE = Phrase(en="Source", zh="来源")


class _Entry(NamedTuple):
    day: int
    item: Item


def changes_between(old: Trip, new: Trip) -> Iterator[Phrase]:
    titles = (Phrase.verbatim(trip.title) for trip in (old, new))
    yield from _altered(Phrase(en="Title", zh="标题"), *titles)
    yield from _altered(Phrase(en="Trip", zh="行程"), words.overview(old), words.overview(new))
    yield from _altered(words.NEEDS, *(joined(t.needs) if t.needs else _NONE for t in (old, new)))
    if (old.party and old.travellers == new.travellers) or any(
        one.age is not None for one in new.party
    ):
        yield from _altered(
            Phrase(en="Travellers", zh="同行的人"), words.people(old), words.people(new)
        )
    yield from item_changes(old, new)
    totals = (words.subtotal(trip.items, trip.currency) for trip in (old, new))
    yield from _altered(Phrase(en="Total", zh="合计"), *totals)
    yield from _altered(Phrase(en="Budget", zh="预算"), _budget(old), _budget(new))


def item_changes(old: Trip, new: Trip) -> list[Phrase]:
    return [change for _, change in sorted(_by_day(old, new), key=itemgetter(0))]


def _by_day(old: Trip, new: Trip) -> Iterator[tuple[int, Phrase]]:
    had, has = _entries(old), _entries(new)
    for day, item in (entry for uid, entry in had.items() if uid not in has):
        yield day, _REMOVED.fill(day=day_name(day), title=item.title)
    for day, item in (entry for uid, entry in has.items() if uid not in had):
        yield day, _ADDED.fill(day=day_name(day), title=item.title, start=item.start)
    for before, after in ((had[uid], entry) for uid, entry in has.items() if uid in had):
        yield from ((after.day, line) for line in _differences(before, after, old, new))


def _differences(before: _Entry, after: _Entry, old: Trip, new: Trip) -> Iterator[Phrase]:
    """One line for what, when and how much, and one for each remark.

    The remarks on a thing that was replaced go with it unsaid.
    """
    is_same = before.item.title == after.item.title
    day = [day_name(after.day)] * (before.day == after.day or not is_same)
    what = joined([*day, *[after.item.title] * is_same], ", ", " ")
    titles_say_where = not is_same and all(
        name in item.title for item in (before.item, after.item) for name in item.places
    )
    pairs = zip(
        _details(before, old.currency, titles_say_where),
        _details(after, new.currency, titles_say_where),
        strict=True,
    )
    if differing := [pair for pair in pairs if pair[0] != pair[1]]:
        was, now = (joined(filter(None, side), ", ", "，") for side in zip(*differing, strict=True))
        yield _ALTERED.fill(what=what, old=was, new=now)
    had, has = _remarks(before.item), _remarks(after.item)
    about = joined([day_name(after.day), after.item.title], ", ", " ")
    for label in (label for label in has if has[label] != had[label]):
        if is_same or (has[label] and label is not _SOURCE):
            texts = {"old": had[label] or _NONE, "new": has[label] or _NONE}
            yield _ALTERED.fill(what=joined([about, label], " · ", " · "), **texts)


def _entries(trip: Trip) -> dict[str, _Entry]:
    return {
        item.uid or str(item.number): _Entry(n, item)
        for n, day in enumerate(trip.days, 1)
        for item in day.items
    }


def _details(entry: _Entry, currency: str, omit_places: bool) -> list[Phrase | str]:
    item = entry.item
    return [
        item.title,
        words.KINDS[item.kind],
        day_name(entry.day),
        f"{item.start:%H:%M}–{item.end:%H:%M}",
        "" if omit_places else " → ".join(item.places) or "–",
        words.price(item, currency),
        Phrase(en="fixed", zh="已固定") if item.fixed else Phrase(en="not fixed", zh="未固定"),
    ]


def _remarks(item: Item) -> dict[Phrase, str]:
    hours = item.hours.notation if item.hours else ""
    if item.hours and item.hours.last_entry:
        hours += f" (≤ {item.hours.last_entry:%H:%M})"
    return {
        words.NOTE: item.note,
        words.ALTERNATIVE: item.alternative,
        words.HOURS: hours,
        _SOURCE: str(item.source or ""),
    }


def _budget(trip: Trip) -> Phrase:
    if trip.budget is None:
        return Phrase(en="none", zh="不限")
    return Phrase.verbatim(words.money(trip.budget, trip.currency))


def _altered(what: Phrase, old: Phrase, new: Phrase) -> Iterator[Phrase]:
    if old != new:
        yield _ALTERED.fill(what=what, old=old, new=new)
