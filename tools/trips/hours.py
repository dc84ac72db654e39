"""Is each place open when the trip visits it?"""

import re
from collections.abc import Iterator
from datetime import date, datetime, time, timedelta
from functools import lru_cache

from language.phrase import Phrase
from tools.contract import ToolContext
from tools.trips import guide, words
from tools.trips.hours_text import read_hours
from tools.trips.mentions import names, quotes_about
from tools.trips.trip import CitedText, Day, Fault, Hours, Item, Trip

_BY_THE_SUN = {"dawn|sunrise": "04:00", "dusk|sunset": "22:00"}  # at their widest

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
    "model": Phrase(
        en="by the hours given for it{cited}: “{said}”",
        zh="依据行程里所写的开放时间{cited}：“{said}”",
    ),
}
_CITED = Phrase(en=" from source {source}", zh="（来源 {source}）")
_OPEN = Phrase(en="Open at the time of the visit: {titles}.", zh="到访时正在开放：{titles}。")
_UNCONFIRMED = Phrase(en="Hours not confirmed: {titles}.", zh="开放时间未确认：{titles}。")
_STATES = {
    "no": Phrase(en="not open at this time", zh="这个时间不开放"),
    "unconfirmed": Phrase(en="hours not confirmed", zh="开放时间未确认"),
}
_OPEN_AT = Phrase(en="open {times}", zh="{times} 开放")
_ALL_DAY = Phrase(en="open all day", zh="全天开放")
_LAST_ENTRY = Phrase(en="last entry {last:%H:%M}", zh="{last:%H:%M} 停止入场")
_DISPUTED = Phrase(
    en='Day {day}: sources differ on "{title}". It would be shut {rule}. Ask before you go.',
    zh="第{day}天：关于“{title}”的资料不一致，{rule}，届时不开放。请出发前问清楚。",
)
_MAY_BE_SHUT = Phrase(
    en='Day {day}: "{title}" may be shut, by source {source}: “{said}”. Ask before you go.',
    zh="第{day}天：“{title}”可能不开放，依据来源 {source}：“{said}”。请出发前问清楚。",
)


def given_hours(text: str, last_entry: time | None) -> Hours | None:
    """The hours that a model wrote, in the notation or in words. None if they cannot be read."""
    notation = text.replace("–", "-") or "24/7"
    if all(re.search(r"\b(?:off|closed)$", rule.strip()) for rule in notation.split(";")):
        notation = f"24/7; {notation}"  # alone, "Mo off" would never open
    if _is_notation(notation):
        return Hours(notation=notation, last_entry=last_entry, by="model", is_exact=False)
    read = read_hours([CitedText(text=f"open {text}", source=0)])
    update = {"by": "model", "quotes": (), "caveats": (), "is_exact": False}
    return read and read.model_copy(update=update | {"last_entry": last_entry or read.last_entry})


def said_of(item: Item, trip: Trip, context: ToolContext) -> list[CitedText]:
    """What the sources say of a sight. A town's name would match all that is in the town."""

    def known_as(sight: Item) -> set[str]:
        place, spot = sight.place, trip.spots.get(sight.place)
        is_town = (
            place == trip.region
            or re.match(rf"{re.escape(place)}[市县]?.{{2,3}}[馆院]", sight.title)
            or (spot and spot.is_area and not names(sight.title, place))
        )
        bare = re.sub(r"^(?:参观|游览|游|逛|visit )|[（(].*", "", sight.title, flags=re.IGNORECASE)
        return {bare, "" if is_town else sight.place} - {""}

    own = known_as(item)
    others = {name for other in trip.items if other.kind == "sight" for name in known_as(other)}
    return quotes_about(own, others - own, context, item.source)


def look_up_hours(trip: Trip, context: ToolContext) -> None:
    """Give each visit the hours that it is held to, the most trusted first, and its tips."""
    sights = {item.place for item in trip.items if item.kind == "sight"}
    for item in (item for item in trip.items if item.kind in ("sight", "meal")):
        quotes = said_of(item, trip, context) if item.kind == "sight" else []
        # A follow-up may no longer hold the passages that an earlier version was checked against.
        earlier = [hours for hours in item.opening if hours.by == "source"]
        stored = [quote for hours in earlier for quote in hours.quotes]
        found = guide.hours_by_source(list(dict.fromkeys([*stored, *quotes])))
        found = [
            hours
            for hours in found
            if all(map(_is_notation, [hours.notation, *(c.days for c in hours.caveats)]))
        ]
        spot = trip.spots.get(item.place)
        if spot and _is_notation(spot.hours) and (item.kind == "sight" or item.place not in sights):
            is_exact = not re.search(r'[a-z]{4}|["+]', spot.hours.replace("closed", ""))
            found.append(Hours(notation=spot.hours, by="map", is_exact=is_exact))
        found.sort(key=lambda hours: (hours.by != "source", not hours.is_exact))
        item.opening = [*found, *filter(None, [item.hours])]
        item.tips = guide.tips(quotes) or item.tips


def binding(item: Item) -> list[Hours]:
    """All hours but the exact ones of a further source, which may only dispute the first."""
    first = next((hours for hours in item.opening if hours.is_exact), None)
    return [hours for hours in item.opening if hours is first or not hours.is_exact]


def admits(item: Item, day: Day, start: datetime, end: datetime) -> bool:
    return not any(_refusal(hours, day, start, end) for hours in binding(item))


def hours_faults(trip: Trip) -> Iterator[Fault]:
    for number, day in enumerate(trip.days, 1):
        for item in (item for item in day.items if item.start <= item.end):
            for hours in binding(item):
                if refusal := _refusal(hours, day, item.start, item.end):
                    phrase, details = refusal
                    about = {"title": item.title, "start": item.start, "end": item.end}
                    yield Fault(
                        number, phrase.fill(day=number, rule=_rule(hours, item), **about, **details)
                    )
                    break


def check_hours(trip: Trip) -> None:
    trip.checks.problems += (fault.reason for fault in hours_faults(trip))
    for number, day in enumerate(trip.days, 1):
        for item in day.items:
            against = [h for h in item.opening if _refusal(h, day, item.start, item.end)]
            if not admits(item, day, item.start, item.end):
                item.is_open = "no"
            elif against:
                item.is_open, rule = "unconfirmed", _rule(against[0], item)
                trip.checks.warnings.append(_DISPUTED.fill(day=number, title=item.title, rule=rule))
            elif caveat := _caveat(item, day):
                item.is_open, said = "unconfirmed", caveat.text.rstrip("。.")
                about = {"title": item.title, "source": caveat.source, "said": said}
                trip.checks.warnings.append(_MAY_BE_SHUT.fill(day=number, **about))
            elif any(hours.is_exact for hours in item.opening):
                item.is_open = "yes"
            else:
                item.is_open = "unconfirmed" if item.kind == "sight" or item.opening else ""
    notes = (
        ("yes", _OPEN, trip.checks.passed),
        ("unconfirmed", _UNCONFIRMED, trip.checks.unchecked),
    )
    for state, phrase, listed in notes:
        if titles := dict.fromkeys(item.title for item in trip.items if item.is_open == state):
            listed.append(phrase.fill(titles=words.joined(titles)))


def opening_line(item: Item, day: Day) -> tuple[Phrase, int | None] | None:
    """What to show of an item's hours, with the source that gives them."""
    if item.is_open != "yes":
        return (_STATES[item.is_open], None) if item.is_open else None
    hours = next(hours for hours in item.opening if hours.is_exact)
    times = open_times(hours, day)
    parts = [_ALL_DAY if times == "00:00–24:00" else _OPEN_AT.fill(times=times)]
    if last := last_entry(hours, day, item.start):
        parts.append(_LAST_ENTRY.fill(last=last))
    if hours.by == "map":
        parts.append(Phrase.verbatim("OpenStreetMap"))
    return words.joined(parts, ", ", "，"), hours.quotes[0].source if hours.quotes else None


def open_times(hours: Hours, day: Day) -> str:
    """The hours of that day, as "09:00–12:00, 14:00–17:00"."""
    midnight = datetime.combine(day.date + timedelta(days=1), time())
    windows = _windows(hours.notation, day.date, bool(day.holiday))

    def closing(closes: datetime) -> str:
        is_small_hours = midnight < closes < midnight + timedelta(hours=12)
        return f"{closes:%H:%M}" if closes < midnight or is_small_hours else "24:00"

    return ", ".join(
        f"{opens:%H:%M}–{closing(closes)}" for opens, closes in windows if opens < midnight
    )


def last_entry(hours: Hours, day: Day, start: datetime) -> datetime | None:
    """Of the opening that a visit starts in."""
    for opens, closes in _windows(hours.notation, day.date, bool(day.holiday)):
        clock = dict(hours.last_entries).get(closes.time(), hours.last_entry)
        last = datetime.combine(day.date, clock) if clock else None
        if opens <= start < closes and last and opens < last <= closes:
            return last
        if opens <= start < closes and hours.last_entry_minutes:
            return closes - timedelta(minutes=hours.last_entry_minutes)
    return None


def _refusal(
    hours: Hours, day: Day, start: datetime, end: datetime
) -> tuple[Phrase, dict[str, object]] | None:
    windows = _windows(hours.notation, day.date, bool(day.holiday))
    if not any(opens <= start and end <= closes for opens, closes in windows):
        if times := open_times(hours, day):
            return _OUTSIDE, {"open": times}
        return _CLOSED, {"date": words.short_date(day.date)}
    last = last_entry(hours, day, start)
    return (_TOO_LATE, {"last": last}) if last and start > last else None


def _caveat(item: Item, day: Day) -> CitedText | None:
    for caveat in (caveat for hours in item.opening for caveat in hours.caveats):
        windows = _windows(caveat.days, day.date, bool(day.holiday))
        if any(opens <= item.start < closes for opens, closes in windows):
            return caveat.quote
    return None


def _rule(hours: Hours, item: Item) -> Phrase:
    said = " ".join(quote.text for quote in hours.quotes).rstrip("。.") or hours.notation
    source = hours.quotes[0].source if hours.quotes else item.source
    return _BY[hours.by].fill(
        said=said, source=source, cited=_CITED.fill(source=source) if source else ""
    )


@lru_cache(1024)
def _is_notation(text: str) -> bool:
    from opening_hours import validate

    return bool(text) and all(validate(_for_day(text, holiday)) for holiday in (False, True))


def _for_day(notation: str, is_holiday: bool) -> str:
    """The library knows fewer countries' holidays than the trip does."""
    for events, clock in _BY_THE_SUN.items():
        notation = re.sub(rf"\((?:{events})[^)]*\)|{events}", clock, notation)
    return re.sub(r"\bPH\b", "Mo-Su", notation) if is_holiday else notation


@lru_cache(1024)
def _windows(notation: str, day: date, is_holiday: bool) -> list[tuple[datetime, datetime]]:
    """When it is not closed, from the day's midnight to the next noon."""
    from opening_hours import OpeningHours, State

    midnight = datetime.combine(day, time())
    limit = midnight + timedelta(hours=36)
    windows: list[tuple[datetime, datetime]] = []
    for opens, closes, state, _ in OpeningHours(_for_day(notation, is_holiday)).intervals(
        midnight, limit
    ):
        if state != State.CLOSED:
            since = windows.pop()[0] if windows and windows[-1][1] == opens else opens
            windows.append((since, closes or limit))
    return windows
