"""A trip as a calendar file. Importing a later version updates the events of an earlier one."""

from collections.abc import Mapping
from datetime import UTC, datetime, timedelta
from typing import TYPE_CHECKING
from zoneinfo import ZoneInfo

from language.phrase import Language
from tools.trips import words
from tools.trips.links import map_link
from tools.trips.trip import Item, Trip
from tools.trips.writing import remarks

if TYPE_CHECKING:
    from icalendar import Event


def calendar_file(trip: Trip, source_urls: Mapping[int, str], language: Language) -> bytes:
    """Each time is in its place's zone. If that is unknown, it floats: 09:00 wherever you are."""
    from icalendar import Calendar

    calendar = Calendar()
    calendar.add("prodid", "-//Plainplan//Trip//EN")
    calendar.add("version", "2.0")
    calendar.add("x-wr-calname", trip.title)
    for _, day, item in trip.entries():
        notes = [words.price(item, trip.currency), *[words.confirmation(item)] * bool(item.confirm)]
        said = [note.say(language) for note in (*notes, *(note for note, _ in remarks(item, day)))]
        if item.source is not None and item.source in source_urls:
            said.append(source_urls[item.source])
        event = _event(trip, item)
        event.add("description", "\n".join(said))
        if item.places:  # a journey's reminder should lead to where it sets out
            event.add("location", item.places[0])
            event.add("url", map_link(trip, item.places[0]))
        calendar.add_component(event)
    for item in trip.removed:
        event = _event(trip, item)
        event.add("status", "CANCELLED")
        calendar.add_component(event)
    dates, margin = [item.start.date() for item in (*trip.items, *trip.removed)], timedelta(days=3)
    calendar.add_missing_timezones(min(dates) - margin, max(dates) + margin)
    return bytes(calendar.to_ical())


def _event(trip: Trip, item: Item) -> "Event":
    from icalendar import Event

    def local(clock: datetime, zone: str | None) -> datetime:
        zone = zone or trip.timezone
        return clock.replace(tzinfo=ZoneInfo(zone) if zone else None)

    event = Event()
    event.add("uid", item.uid)
    event.add("sequence", item.sequence)
    event.add("dtstamp", datetime.now(UTC))
    event.add("dtstart", local(item.start, item.start_zone))
    if item.ends_at > item.starts_at:
        event.add("dtend", local(item.end, item.end_zone))
    event.add("summary", item.title)
    return event
