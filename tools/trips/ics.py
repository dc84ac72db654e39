"""A trip as a calendar file."""

from collections.abc import Mapping
from datetime import UTC, datetime, timedelta
from uuid import NAMESPACE_URL, uuid5
from zoneinfo import ZoneInfo

from language.phrase import Language
from tools.trips import words
from tools.trips.links import map_link
from tools.trips.trip import Trip


def calendar_file(trip: Trip, source_urls: Mapping[int, str], language: Language) -> bytes:
    """In the destination's time zone. If that is unknown, times float: 09:00 wherever you are."""
    from icalendar import Calendar, Event

    zone = ZoneInfo(trip.timezone) if trip.timezone else None
    calendar = Calendar()
    calendar.add("prodid", "-//Plainplan//Trip//EN")
    calendar.add("version", "2.0")
    calendar.add("x-wr-calname", trip.title)
    for position, item in enumerate(trip.items):
        notes = [words.price(item, trip.currency).say(language)]
        if item.confirm:
            notes.append(words.confirmation(item).say(language))
        if item.source is not None and item.source in source_urls:
            notes.append(source_urls[item.source])
        event = Event()
        # The same id each time, so that importing the file twice does not double the trip.
        event.add("uid", str(uuid5(NAMESPACE_URL, f"{trip.title} {position} {item.start}")))
        event.add("dtstamp", datetime.now(UTC))
        event.add("dtstart", item.start.replace(tzinfo=zone))
        if item.end > item.start:
            event.add("dtend", item.end.replace(tzinfo=zone))
        event.add("summary", item.title)
        event.add("description", "\n".join(notes))
        if item.places:  # a journey's reminder should lead to where it sets out
            event.add("location", item.places[0])
            event.add("url", map_link(trip, item.places[0]))
        calendar.add_component(event)
    dates, margin = [day.date for day in trip.days], timedelta(days=3)
    calendar.add_missing_timezones(min(dates) - margin, max(dates) + margin)
    return bytes(calendar.to_ical())
