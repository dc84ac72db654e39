"""Is each place open when the trip visits it?"""

from collections.abc import Iterator
from datetime import date, datetime, time, timedelta
from functools import lru_cache
from typing import NamedTuple

from language.phrase import Phrase
from tools.trips import words
from tools.trips.trip import ONE_DAY, Day, Fault, Hours, Item, Trip

# The notation's own words for times by the sun, at their widest.
_BY_THE_SUN = {"dawn": "04:00", "sunrise": "04:00", "dusk": "22:00", "sunset": "22:00"}
_VAGUE = ('"', "+", "unknown", "SH")  # a comment, an open end, a doubt, school holidays

_CLOSED = Phrase(
    en='day {day}: "{title}" is closed on {date}, {rule}; move it to another day or replace it.',
    zh="第{day}天：“{title}”{date}不开放，{rule}；请改到别的日子，或换一处。",
)
_OUTSIDE = Phrase(
    en='day {day}: "{title}" at {start:%H:%M}–{end:%H:%M} is outside its opening hours ({open}), '
    "{rule}; move or shorten it.",
    zh="第{day}天：“{title}”排在 {start:%H:%M}–{end:%H:%M}，不在开放时间（{open}）内，{rule}；"
    "请调整时间。",
)
_TOO_LATE = Phrase(
    en='day {day}: "{title}" starts at {start:%H:%M}, after the last entry at {last:%H:%M}, '
    "{rule}; go earlier.",
    zh="第{day}天：“{title}”{start:%H:%M} 才到，已过 {last:%H:%M} 的停止入场时间，{rule}；请提早。",
)
_BY = {
    "source": Phrase(en="by source {source}: “{said}”", zh="依据来源 {source}：“{said}”"),
    "map": Phrase(en="by OpenStreetMap: “{said}”", zh="依据 OpenStreetMap：“{said}”"),
    "model": Phrase(en="by the hours given for it: “{said}”", zh="依据所写的开放时间：“{said}”"),
}
_OPEN = Phrase(en="Open at the time of the visit: {names}.", zh="到访时正在开放：{names}。")
_UNCONFIRMED = Phrase(en="Hours not confirmed: {names}.", zh="开放时间未确认：{names}。")
_STATES = {
    "no": Phrase(en="not open at this time", zh="这个时间不开放"),
    "unconfirmed": Phrase(en="hours not confirmed", zh="开放时间未确认"),
}
_OPEN_AT = Phrase(en="open {times}", zh="{times} 开放")
_ALL_DAY = Phrase(en="open all day", zh="全天开放")
_LAST_ENTRY = Phrase(en="last entry {last:%H:%M}", zh="{last:%H:%M} 停止入场")
_MAY_BE_SHUT = Phrase(
    en='Day {day}: "{title}" may be shut, {rule}. Ask before you go.',
    zh="第{day}天：“{title}”可能不开放，{rule}。请出发前问清楚。",
)


class Window(NamedTuple):
    opens: datetime
    last_entry: datetime
    closes: datetime

    def holds(self, item: Item) -> bool:
        return self.opens <= item.start <= self.last_entry and item.end <= self.closes


@lru_cache(1024)
def usable_notation(text: str) -> str:
    """The notation in a form that can be evaluated, or nothing. It changes only if it is vague."""
    from opening_hours import validate

    text = text.strip().replace("–", "-")
    for event, clock in _BY_THE_SUN.items():
        text = text.replace(event, clock)
    if text and all(rule.strip().endswith(("off", "closed")) for rule in text.split(";")):
        text = f"24/7; {text}"  # alone, "Mo off" would never open
    return text if text and validate(text) and validate(text.replace("PH", "Mo-Su")) else ""


def windows(hours: Hours, day: Day) -> list[Window]:
    found = []
    for opens, closes in open_spans(hours.notation, day.date, bool(day.holiday)):
        last = closes - timedelta(minutes=hours.last_entry_minutes)
        if clock := dict(hours.last_entries).get(closes.time(), hours.last_entry):
            stated = datetime.combine(day.date, clock)
            last = stated if opens < stated <= closes else last
        found.append(Window(opens, last, closes))
    return found


def allowed_windows(item: Item, day: Day) -> list[Window]:
    """When all the hours that bind a visit let it in."""
    end = day.midnight + 2 * ONE_DAY
    allowed = [Window(day.midnight - ONE_DAY, end, end)]
    for hours in binding(item):
        allowed = [w for one in windows(hours, day) for w in narrowed(allowed, one)]
    return allowed


def narrowed(spans: list[Window], to: Window) -> Iterator[Window]:
    for span in spans:
        both = Window(max(span.opens, to.opens), *map(min, span[1:], to[1:]))
        if both.opens <= both.last_entry:
            yield both


def binding(item: Item) -> list[Hours]:
    """All hours but the exact ones of a further source, which may only dispute the first."""
    first = next((hours for hours in item.opening if hours.is_exact), None)
    return [hours for hours in item.opening if hours is first or not hours.is_exact]


def look_up_hours(item: Item, trip: Trip) -> None:
    """Give a visit the hours that it is held to: the sources', the map's, and the model's."""
    item.opening = [hours for hours in item.opening if hours.by == "source"]
    spot = trip.spots.get(item.place)
    is_own_place = item.kind == "sight" or (item.kind == "meal" and item.place not in trip.sights)
    if spot and is_own_place and (notation := usable_notation(spot.hours)):
        is_exact = notation == spot.hours and not any(mark in notation for mark in _VAGUE)
        item.opening.append(Hours(notation=notation, by="map", is_exact=is_exact))
    item.opening += filter(None, [item.hours])


def hours_faults(trip: Trip) -> Iterator[Fault]:
    for number, day, item in trip.entries():
        refusals = (_refusal(hours, item, day, number) for hours in binding(item))
        if item.start <= item.end and (refusal := next(filter(None, refusals), None)):
            yield Fault(number, refusal, item)


def check_hours(trip: Trip) -> None:
    faults, checks = list(hours_faults(trip)), trip.checks
    checks.problems += (fault.reason for fault in faults)
    for number, day, item in trip.entries():
        doubts = [_rule(hours) for hours in item.opening if _refusal(hours, item, day, number)]
        doubts += (
            _BY["source"].fill(source=caveat.quote.source, said=caveat.quote.text.rstrip("。."))
            for hours in item.opening
            for caveat in hours.caveats
            if open_spans(caveat.days, day.date, bool(day.holiday))
        )
        if any(fault.item is item for fault in faults):
            item.is_open = "no"
        elif doubts:
            item.is_open = "unconfirmed"
            checks.warnings.append(_MAY_BE_SHUT.fill(day=number, title=item.title, rule=doubts[0]))
        elif any(hours.is_exact for hours in item.opening):
            item.is_open = "yes"
        else:
            item.is_open = "unconfirmed" if item.kind == "sight" or item.opening else ""
    checks.passed += words.listing(_OPEN, (i.title for i in trip.items if i.is_open == "yes"))
    unsure = (item.title for item in trip.items if item.is_open == "unconfirmed")
    checks.unchecked += words.listing(_UNCONFIRMED, unsure)


def opening_line(item: Item, day: Day) -> tuple[Phrase, int | None] | None:
    """What to show of an item's hours, with the source that gives them."""
    if item.is_open != "yes":
        return (_STATES[item.is_open], None) if item.is_open else None
    hours = next(hours for hours in item.opening if hours.is_exact)
    spans = windows(hours, day)
    times = open_times(spans, day)
    parts = [_ALL_DAY if times == "00:00–24:00" else _OPEN_AT.fill(times=times)]
    limited = (span for span in spans if span.holds(item) and span.last_entry < span.closes)
    parts += (_LAST_ENTRY.fill(last=span.last_entry) for span in limited)
    parts += [Phrase.verbatim("OpenStreetMap")] * (hours.by == "map")
    return words.joined(parts, ", ", "，"), hours.quotes[0].source if hours.quotes else None


def open_times(spans: list[Window], day: Day) -> str:
    """The hours of that day, as "09:00–12:00, 14:00–17:00"."""
    midnight = day.midnight + ONE_DAY
    endless = (midnight, midnight + ONE_DAY / 2)
    return ", ".join(
        f"{opens:%H:%M}–{'24:00' if closes in endless else f'{closes:%H:%M}'}"
        for opens, _, closes in spans
    )


def _refusal(hours: Hours, item: Item, day: Day, number: int) -> Phrase | None:
    spans = windows(hours, day)
    if any(span.holds(item) for span in spans):
        return None
    about = {"day": number, "title": item.title, "start": item.start, "rule": _rule(hours)}
    if not spans:
        return _CLOSED.fill(**about, date=words.short_date(day.date))
    if late := [span for span in spans if span.opens <= item.start and item.end <= span.closes]:
        return _TOO_LATE.fill(**about, last=late[0].last_entry)
    return _OUTSIDE.fill(**about, end=item.end, open=open_times(spans, day))


def _rule(hours: Hours) -> Phrase:
    said = " ".join(quote.text for quote in hours.quotes).rstrip("。.") or hours.notation
    return _BY[hours.by].fill(said=said, source=hours.quotes[0].source if hours.quotes else "")


@lru_cache(1024)
def open_spans(notation: str, day: date, is_holiday: bool) -> list[tuple[datetime, datetime]]:
    """The openings that begin on that day. They may last until the next noon."""
    from opening_hours import OpeningHours, State

    # The library knows fewer countries' holidays than the trip does.
    rules = usable_notation(notation).replace("PH", "Mo-Su" if is_holiday else "PH") or "24/7"
    midnight = datetime.combine(day, time())
    limit = midnight + 1.5 * ONE_DAY
    spans: list[tuple[datetime, datetime]] = []
    for opens, closes, state, _ in OpeningHours(rules).intervals(midnight, limit):
        if state != State.CLOSED:
            since = spans.pop()[0] if spans and spans[-1][1] == opens else opens
            spans.append((since, closes or limit))
    return [span for span in spans if span[0].date() == day]
