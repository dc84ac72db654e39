"""What differs between two versions of a trip, in words."""

from collections.abc import Callable, Iterator

from language.phrase import Phrase
from tools.trips import words
from tools.trips.trip import Item, Trip
from tools.trips.words import day_name, joined

_ADDED = Phrase(en="{day}: added {title} at {start:%H:%M}", zh="{day}：{start:%H:%M} 新增“{title}”")
_REMOVED = Phrase(en="{day}: removed {title}", zh="{day}：去掉“{title}”")
_ALTERED = Phrase(en="{what}: {new} (was {old})", zh="{what}：{new}（原为 {old}）")
_NONE = Phrase(en="none", zh="无")
_SOURCE = Phrase(en="Source", zh="来源")


def changes_between(old: Trip, new: Trip) -> Iterator[Phrase]:
    def altered(what: Phrase, of: Callable[[Trip], Phrase | str]) -> Iterator[Phrase]:
        if of(old) != of(new):
            yield _ALTERED.fill(what=what, old=of(old), new=of(new))

    yield from altered(Phrase(en="Title", zh="标题"), lambda trip: trip.title)
    yield from altered(Phrase(en="Trip", zh="行程"), words.overview)
    yield from altered(words.NEEDS, lambda trip: joined(trip.needs or [_NONE]))
    has_ages = any(one.age is not None for one in new.party)
    if has_ages or (old.party and old.travellers == new.travellers):
        yield from altered(Phrase(en="Travellers", zh="同行的人"), words.people)
    yield from item_changes(old, new)
    yield from altered(words.TOTAL, lambda trip: words.subtotal(trip.items, trip.currency))
    yield from altered(Phrase(en="Budget", zh="预算"), _budget)


def item_changes(old: Trip, new: Trip) -> list[Phrase]:
    """Day by day: what went, what came, and what changed."""
    had, has = ({i.uid or i.number: (n, i) for n, _, i in trip.entries()} for trip in (old, new))
    lines = [
        (day, phrase.fill(day=day_name(day), title=item.title, start=item.start))
        for phrase, these, others in ((_REMOVED, had, has), (_ADDED, has, had))
        for key, (day, item) in these.items()
        if key not in others
    ]
    for key in (key for key in has if key in had):
        lines += ((has[key][0], line) for line in _differences(had[key], has[key], old, new))
    return [line for _, line in sorted(lines, key=lambda entry: entry[0])]


def _differences(
    before: tuple[int, Item], after: tuple[int, Item], old: Trip, new: Trip
) -> Iterator[Phrase]:
    """One line for what, when and how much, and one for each remark.

    The remarks on a thing that was replaced go with it unsaid.
    """
    (old_day, was), (day, now) = before, after
    is_same = was.title == now.title
    titles_say_where = not is_same and all(n in i.title for i in (was, now) for n in i.places)

    def details(day: int, item: Item, trip: Trip) -> list[Phrase | str]:
        return [
            item.title,
            words.KINDS[item.kind],
            day_name(day),
            f"{item.start:%H:%M}–{item.end:%H:%M}",
            "" if titles_say_where else " → ".join(item.places) or "–",
            words.price(item, trip.currency),
            Phrase(en="fixed", zh="已固定") if item.fixed else Phrase(en="not fixed", zh="未固定"),
        ]

    about = joined([day_name(day), now.title], ", ", " ")
    pairs = zip(details(*before, old), details(*after, new), strict=True)
    if differing := [pair for pair in pairs if pair[0] != pair[1]]:
        what = day_name(day) if not is_same else about if day == old_day else now.title
        first, second = (joined(side, ", ", "，") for side in zip(*differing, strict=True))
        yield _ALTERED.fill(what=what, old=first, new=second)
    had, has = _remarks(was), _remarks(now)
    for label in (label for label in has if has[label] != had[label]):
        if is_same or (has[label] and label is not _SOURCE):
            texts = {"old": had[label] or _NONE, "new": has[label] or _NONE}
            yield _ALTERED.fill(what=joined([about, label], " · ", " · "), **texts)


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


def _budget(trip: Trip) -> Phrase | str:
    unlimited = Phrase(en="none", zh="不限")
    return unlimited if trip.budget is None else words.money(trip.budget, trip.currency)
