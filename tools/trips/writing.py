"""A trip as text: Markdown for people, and a compact summary for the model."""

import re
from collections.abc import Callable, Iterator, Sequence

from language.phrase import Language, Phrase
from tools.trips import words
from tools.trips.trip import Day, Item, Trip
from tools.trips.weather import describe

# Markdown's own marks, those that some viewers add, and the makings of a bare link.
_LIVE = re.compile(r"[\\`*_\[\]<>#|~$&@]|:(?=//)|(?<=www)\.|^[-+]|(?<=^\d)[.)]", re.IGNORECASE)


def markdown(trip: Trip) -> Phrase:
    return Phrase(en="\n\n".join(_blocks(trip, "en")), zh="\n\n".join(_blocks(trip, "zh")))


def summary(trip: Trip) -> str:
    lines = [f"Itinerary accepted, and shown to the user in full: {trip.title}"]
    for number, day in enumerate(trip.days, 1):
        weather = f" ({describe(day.weather).en})" if day.weather else ""
        lines.append(f"Day {number}, {day.date}{weather}:")
        lines += [f"- {_line(item, day, trip, lambda phrase: phrase.en)}" for item in day.items]
    lines.append(f"Total for {trip.travellers}: {words.subtotal(trip.items, trip.currency).en}")
    if trip.budget is not None:
        lines.append(words.balance(trip, trip.budget).en)
    notes = {
        "Changed": trip.changes,
        "Warning": trip.checks.warnings,
        "Not checked": trip.checks.unchecked,
    }
    lines += [f"{label}: {note.en}" for label, phrases in notes.items() for note in phrases]
    return "\n".join(lines)


def _blocks(trip: Trip, language: Language) -> Iterator[str]:
    def say(phrase: Phrase) -> str:
        return _LIVE.sub(r"\\\g<0>", phrase.say(language))

    def section(heading: Phrase, notes: Sequence[Phrase]) -> Iterator[str]:
        if notes:
            yield f"### {say(heading)}"
            yield "\n".join(f"- {say(note)}" for note in notes)

    yield f"## {say(Phrase.verbatim(trip.title))}"
    yield say(words.overview(trip))
    yield from section(words.DRAFT, trip.checks.problems)
    yield from section(words.CHANGES, trip.changes)
    for number, day in enumerate(trip.days, 1):
        yield f"### {say(words.day_name(number))} · {say(words.short_date(day.date))}"
        if day.weather:
            yield say(words.joined([describe(day.weather), day.weather.spot.name], " · ", " · "))
        yield "\n".join(f"- {_line(item, day, trip, say)}" for item in day.items)
    yield from section(words.WARNINGS, trip.checks.warnings)
    costs = [words.joined(row, ": ", "：") for row in words.cost_rows(trip)]
    if trip.budget is not None:
        costs.append(words.balance(trip, trip.budget))
    yield from section(words.COSTS, costs)
    yield from section(words.PASSED, trip.checks.passed)
    yield from section(words.UNCHECKED, trip.checks.unchecked)
    if trip.spots or any(day.weather for day in trip.days):
        yield say(words.CREDITS)


def _line(item: Item, day: Day, trip: Trip, say: Callable[[Phrase], str]) -> str:
    parts = [words.joined([words.hours(item, day), item.title], " ", " ")]
    if any(name not in item.title for name in item.places):
        parts.append(Phrase.verbatim(" → ".join(item.places)))
    parts.append(words.price(item, trip.currency))
    if item.confirm:
        parts.append(words.confirmation(item))
    mark = "" if item.source is None else f" [{item.source}]"
    return " · ".join(map(say, parts)) + mark
