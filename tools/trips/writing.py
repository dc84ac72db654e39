"""A trip as text: Markdown for people, and a compact summary for the model."""

import json
import re
from collections.abc import Callable, Iterable, Iterator, Sequence

from language.markdown.escaping import literal_markdown
from language.phrase import Language, Phrase
from tools.contract import KnownFinding, ToolContext
from tools.trips import words
from tools.trips.hours import opening_line
from tools.trips.trip import Day, Item, Trip
from tools.trips.weather import describe

MOST_OTHERS = 5

# Markdown's own marks, those that some viewers add, and the makings of a bare link.
_LIVE = re.compile(r"[\\`*_\[\]<>#|~$&@]|:(?=//)|(?<=www)\.|^[-+]|(?<=^\d)[.)]", re.IGNORECASE)
_THE_WAY = Phrase(en="getting there: {way}", zh="前往此处：{way}")
# Each ends in a colon: it leads in, and states nothing that a source would have to.
CHANGED = Phrase(en="The trip, changed and checked again:", zh="修改后重新核对过的行程：")
_VISITS = Phrase(en="The trip below takes in {sights}:", zh="下面的行程安排了{sights}：")
_OTHERS = Phrase(en="Also found, but not in the trip:", zh="另外查到、但没有排进行程的：")


def markdown(trip: Trip) -> Phrase:
    return Phrase(en="\n\n".join(_blocks(trip, "en")), zh="\n\n".join(_blocks(trip, "zh")))


def introduction(trip: Trip, context: ToolContext) -> str:
    """The words above a new trip, where the model is too small to write them."""
    if not (sights := list(dict.fromkeys(visit.title for visit in trip.visits))):
        return ""
    found = {noted.value: noted for noted in reversed(context.findings) if not noted.item}
    visited = _quotes(found[name] for name in sights if name in found)
    others = _quotes(noted for name, noted in reversed(found.items()) if name not in sights)
    others = [line for line in others if line not in visited][:MOST_OTHERS]
    opening = _VISITS.fill(sights=words.joined(map(literal_markdown, sights)))
    more = [_OTHERS.say(context.language), "\n".join(others)] if others else []
    return "\n\n".join(filter(None, [opening.say(context.language), "\n".join(visited), *more]))


def summary(trip: Trip) -> str:
    lines = [f"Itinerary accepted, and shown to the user in full: {trip.title}", *_outline(trip)]
    notes = {
        "Changed": trip.changes,
        "Warning": trip.checks.warnings,
        "Left out": trip.left_out,
        "Assumed": trip.assumptions,
        "Offered": [offer.text for offer in trip.offers],
        "Not checked": trip.checks.unchecked,
    }
    lines += [f"{label}: {note.en}" for label, phrases in notes.items() for note in phrases]
    return "\n".join(lines)


def for_model(trip: Trip) -> str:
    """All that a change may need, with the number that it calls each item by."""
    lines = [f"The trip that the user sees: {trip.title}", *_outline(trip, with_notes=True)]
    lines += [f"Problem: {problem.en}" for problem in trip.checks.problems]
    for offer in trip.offers:
        changes = [change.model_dump(exclude_defaults=True) for change in offer.changes]
        lines.append(f"Offered: {offer.text.en} {json.dumps(changes, ensure_ascii=False)}")
    if trip.reserve:
        lines.append(f"Found, but not visited: {', '.join(sight.name for sight in trip.reserve)}")
    return "\n".join(lines)


def remarks(item: Item, day: Day) -> list[tuple[Phrase, int | None]]:
    """What goes under an item, each with its source."""
    labelled = ((words.NOTE, item.note), (words.ALTERNATIVE, item.alternative))
    return [
        *filter(None, [opening_line(item, day)]),
        *((Phrase.verbatim(tip.text), tip.source) for tip in item.tips),
        *((words.joined([label, text], ": ", "："), None) for label, text in labelled if text),
    ]


def _quotes(findings: Iterable[KnownFinding]) -> list[str]:
    """Return what the sources say of the sights, in their own words."""
    said = (
        (f.quote if f.value in f.quote else f"{f.value}: {f.quote}", f.source) for f in findings
    )
    return [f"- {literal_markdown(text)} [{source}]" for text, source in dict.fromkeys(said)]


def _outline(trip: Trip, with_notes: bool = False) -> Iterator[str]:
    if any(one.label or one.age is not None for one in trip.party):
        yield f"Travellers: {words.people(trip).en}"
    if trip.needs:
        yield f"The party: {words.joined(trip.needs).en}"
    for number, day in enumerate(trip.days, 1):
        about = [day.holiday, describe(day.weather) if day.weather and not with_notes else None]
        aside = words.joined(filter(None, about), "; ").en
        yield f"Day {number}, {day.date:%a} {day.date}{aside and f' ({aside})'}:"
        for item in day.items:
            parts = [part.en for part in _heading(item, day, trip)]
            if item.way and item.kind != "travel":
                parts.append(f"after {item.way.minutes} min on the road")
            if with_notes:
                other = item.alternative and f"or: {item.alternative}"
                parts += filter(None, [item.note, other, "fixed" * item.fixed])
            elif item.confirm:
                parts.append("estimate")
            yield f"#{item.number} {' · '.join(parts)}{_mark(item.source)}"
    yield f"Total for {trip.travellers}: {words.subtotal(trip.items, trip.currency).en}"
    if trip.budget is not None:
        yield words.balance(trip, trip.budget).en


def _blocks(trip: Trip, language: Language) -> Iterator[str]:
    def say(phrase: Phrase) -> str:
        return _LIVE.sub(r"\\\g<0>", phrase.say(language))

    def section(heading: Phrase, notes: Sequence[Phrase]) -> Iterator[str]:
        if notes:
            yield f"### {say(heading)}"
            yield "\n".join(f"- {say(note)}" for note in notes)

    yield f"## {say(Phrase.verbatim(trip.title))}"
    yield say(words.overview(trip))
    if trip.needs:
        yield say(words.joined([words.NEEDS, words.joined(trip.needs)], ": ", "："))
    yield from section(words.DRAFT, trip.checks.problems)
    yield from (say(offer.text) for offer in trip.offers)
    yield from section(words.CHANGES, trip.changes)
    for number, day in enumerate(trip.days, 1):
        yield f"### {say(words.day_name(number))} · {say(words.short_date(day.date))}"
        if day.holiday:
            yield say(day.holiday)
        if day.weather:
            yield say(words.joined([describe(day.weather), day.weather.spot.name], " · ", " · "))
        if day.items:
            yield "\n".join(line for item in day.items for line in _lines(item, day, trip, say))
    yield from section(words.WARNINGS, trip.checks.warnings)
    yield from section(words.LEFT_OUT, trip.left_out)
    yield from section(words.ASSUMED, trip.assumptions)
    rows = words.cost_rows(trip)
    rows += words.party_rows(trip) if trip.total and trip.travellers > 1 else []
    costs = [words.joined(row, ": ", "：") for row in rows]
    costs += filter(None, [words.estimated_share(trip)])
    if trip.budget is not None:
        costs.append(words.balance(trip, trip.budget))
    yield from section(words.COSTS, costs)
    yield from section(words.PASSED, trip.checks.passed)
    yield from section(words.UNCHECKED, trip.checks.unchecked)
    if trip.spots or any(day.weather for day in trip.days):
        yield say(words.CREDITS)


def _heading(item: Item, day: Day, trip: Trip) -> list[Phrase]:
    parts = [words.joined([words.hours(item, day), item.title], " ", " ")]
    if any(name not in item.title for name in item.places):
        parts.append(Phrase.verbatim(" → ".join(item.places)))
    return [*parts, words.price(item, trip.currency)]


def _lines(item: Item, day: Day, trip: Trip, say: Callable[[Phrase], str]) -> Iterator[str]:
    parts = _heading(item, day, trip)
    parts += [words.as_found(item)] * bool(item.found)
    parts += [words.confirmation(item)] * bool(item.confirm)
    yield f"- {' · '.join(map(say, parts))}{_mark(item.source)}"
    if item.way:
        yield f"  - {say(_THE_WAY.fill(way=words.way(item.way)))}"
    yield from (f"  - {say(remark)}{_mark(source)}" for remark, source in remarks(item, day))


def _mark(source: int | None) -> str:
    return "" if source is None else f" [{source}]"
