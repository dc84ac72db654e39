"""The rules of time and money that an itinerary must keep, and the softer warnings."""

from collections.abc import Iterator, Sequence
from datetime import date, datetime, time, timedelta
from itertools import chain, pairwise

from language.phrase import Phrase
from tools.trips import party
from tools.trips.costs import check_costs
from tools.trips.hours import check_hours, hours_faults, look_up_hours
from tools.trips.legs import check_legs, leg_faults, settle_modes
from tools.trips.survey import gaps
from tools.trips.trip import MINUTE, ONE_DAY, CheckResults, Day, Fault, Item, Trip
from tools.trips.weather import is_wet
from tools.trips.words import duration, listing
from tools.trips.zones import set_zones

LONG_DAY = timedelta(hours=14)
HUNGRY_AFTER = timedelta(hours=5)

_BACKWARDS = Phrase(
    en='day {day}: "{title}" ends at {end:%H:%M}, before it starts at {start:%H:%M}; '
    "only travel and a stay may cross midnight.",
    zh="第{day}天：“{title}”{start:%H:%M} 开始，却在 {end:%H:%M} 结束；只有交通和住宿能跨夜。",
)
_OVERLAP = Phrase(
    en='day {day}: "{title}" starts at {start:%H:%M}, before "{other}" ends at {end:%H:%M}{when}; '
    "move or shorten one of them.",
    zh="第{day}天：“{title}”{start:%H:%M} 开始，但“{other}”要到{when} {end:%H:%M} 才结束，"
    "请调整其中一项。",
)
_NEXT_DAY = Phrase(en=" the next day", zh="次日")
_PAST = Phrase(
    en="day {day}: {date} is in the past; today is {today}.",
    zh="第{day}天：{date} 已经过去了，今天是 {today}。",
)
_GAP = Phrase(
    en="day {day}: dates must be consecutive, so it should be {expected}, not {date}.",
    zh="第{day}天：日期必须连续，应为 {expected}，而不是 {date}。",
)
_NO_BED = Phrase(
    en="day {day}: the night has nowhere to sleep; add a stay (one for each night) "
    "or a night journey.",
    zh="第{day}天：当晚没有地方过夜，请加上住宿（每晚一项）或夜间交通。",
)
_ABSENT = Phrase(
    en='day {day}: "{title}" is outside your time there, from arriving to leaving.',
    zh="第{day}天：“{title}”排在了你到达之前或离开之后。",
)
_LONG = Phrase(en="Day {day} is a long one: {span}.", zh="第{day}天行程较长，前后共{span}。")
_NO_MEAL = Phrase(en="Day {day} has no meal planned.", zh="第{day}天没有安排用餐。")
_HOLIDAY = Phrase(
    en="Day {day} is a public holiday: {name}. Hours may differ, and tickets and rooms go early.",
    zh="第{day}天是公共假日：{name}。开放时间可能有变，车票和住宿请早订。",
)
_WET = Phrase(
    en="Day {day} looks wet. Take an umbrella, or have a fallback for: {names}.",
    zh="第{day}天可能有降水，这些安排请带伞或另作准备：{names}。",
)
_NO_ZONES = Phrase(
    en="The time zones of these flights are not known, so their times were not checked: {names}.",
    zh="不知道这些航班两端的时区，所以没有核对它们的时间：{names}。",
)
_SHORTENED = Phrase(
    en='"{title}" has {has}, though {suggested} is suggested.',
    zh="“{title}”只安排了{has}，建议游览{suggested}。",
)
_NO_DATE = Phrase(
    en="With no exact date to go by, the trip starts tomorrow. Name the day to move it.",
    zh="没有确切的出发日期，暂按明天出发安排。告诉我哪天走，就可以改。",
)
_USUAL_LENGTH = Phrase(
    en="No source says how long these take, so their lengths are guesses: {names}.",
    zh="这些景点没有查到游览时长，是估计的：{names}。",
)
_IN_ORDER = Phrase(en="Times are in order and do not overlap.", zh="时间先后有序，互不冲突。")
_CONSECUTIVE = Phrase(en="Dates are consecutive and not in the past.", zh="日期连续，且没有过期。")
_BEDS = Phrase(en="Every night has a stay or a night journey.", zh="每晚都有住宿或夜间交通。")
_SOLD_OUT = Phrase(en="Whether tickets and rooms are still available.", zh="是否还有余票和空房。")
_LOCAL_FARES = Phrase(
    en="Getting from stop to stop is not in the total.", zh="各站之间的交通费没有计入合计。"
)


def check(trip: Trip, today: date, collisions: Sequence[Phrase] = ()) -> None:
    """Hold a located trip to every rule, afresh. `collisions` explain its faults of timing."""
    trip.checks = checks = CheckResults(unchecked=[*gaps(trip, today), _SOLD_OUT])
    trip.assumptions = [*[_NO_DATE] * (not trip.is_dated), *party.assumptions(trip)]
    settle_modes(trip)
    set_zones(trip)
    for item in trip.items:
        look_up_hours(item, trip)
    if collisions and any(timing_faults(trip)):
        checks.problems += collisions
    checks.judge((fault.reason for fault in _clashes(trip)), _IN_ORDER)
    checks.judge(_wrong_dates(trip, today), _CONSECUTIVE)
    if len(trip.days) > 1:
        checks.judge(_nights_without_a_bed(trip), _BEDS)
    for number, day in enumerate(trip.days, 1):
        checks.warnings += _discomforts(number, day)
    backwards = (i.title for i in trip.items if i.kind == "travel" and i.ends_at < i.starts_at)
    checks.unchecked += listing(_NO_ZONES, backwards)
    check_costs(trip)
    check_legs(trip)
    check_hours(trip)
    # A nap that was asked for is a demand. One that only an age suggests is not.
    notes = checks.problems if party.NAP in trip.needs else checks.warnings
    notes += party.missed_naps(trip)
    checks.warnings += [*party.unmet_needs(trip), *_short_visits(trip)]
    if trip.is_laid_out:
        checks.unchecked.append(_LOCAL_FARES)
        guessed = (visit.title for visit in trip.visits if not trip.facts_of(visit).minutes)
        trip.assumptions += listing(_USUAL_LENGTH, guessed)


def timing_faults(trip: Trip) -> Iterator[Fault]:
    """The broken rules that other times might mend."""
    return chain(_clashes(trip), hours_faults(trip), leg_faults(trip))


def _short_visits(trip: Trip) -> Iterator[Phrase]:
    for visit in trip.visits:
        has, usual = visit.end - visit.start, (trip.facts_of(visit).minutes or 0) * MINUTE
        if timedelta() <= has < usual:
            yield _SHORTENED.fill(title=visit.title, has=duration(has), suggested=duration(usual))


def _clashes(trip: Trip) -> Iterator[Fault]:
    first, final = trip.days[0], trip.days[-1]
    arrives = datetime.combine(first.date, trip.arrives) if trip.arrives else datetime.min
    leaves = datetime.combine(final.date, trip.leaves) if trip.leaves else datetime.max
    last: Item | None = None
    for number, day in enumerate(trip.days, 1):
        if last and trip.days[number - 2].date >= day.date:
            last = None  # a wrong date has its own reason
        for item in day.items:
            words = {"day": number, "title": item.title, "start": item.start}
            if item.end < item.start and item.kind != "travel":
                yield Fault(number, _BACKWARDS.fill(**words, end=item.end), item)
            if item.kind == "sight" and not (arrives <= item.start and item.end <= leaves):
                yield Fault(number, _ABSENT.fill(**words), item)
            if last and item.starts_at < last.ends_at:
                when = _NEXT_DAY if last.end.date() > item.start.date() else ""
                overlap = _OVERLAP.fill(**words, other=last.title, end=last.end, when=when)
                yield Fault(number, overlap, item)
            last = item


def _wrong_dates(trip: Trip, today: date) -> Iterator[Phrase]:
    first = trip.days[0].date
    if first < today:
        yield _PAST.fill(day=1, date=first, today=today)
    expected = first
    for number, (before, day) in enumerate(pairwise(trip.days), 2):
        expected += ONE_DAY
        landing = max((i.end.date() for i in before.items if i.kind == "travel"), default=expected)
        if expected < day.date <= landing:  # a day that is lost in the air
            expected = day.date
        if day.date != expected:
            yield _GAP.fill(day=number, date=day.date, expected=expected)


def _nights_without_a_bed(trip: Trip) -> Iterator[Phrase]:
    for number, (day, morrow) in enumerate(pairwise(trip.days), 1):
        starts_at_night = any(
            early.kind in ("stay", "travel") and early.start.time() < time(3)
            for early in morrow.items[:1]
        )
        if not starts_at_night and not any(_covers_night(item, day) for item in day.items):
            yield _NO_BED.fill(day=number)


def _covers_night(item: Item, day: Day) -> bool:
    """A stay that is over by noon belongs to the night before."""
    if item.kind == "stay":
        return item.end > day.midnight + ONE_DAY / 2
    return item.kind == "travel" and item.end > day.midnight + ONE_DAY


def _discomforts(number: int, day: Day) -> Iterator[Phrase]:
    morning = datetime.combine(day.date + ONE_DAY, time(5))
    awake = [item for item in day.items if item.kind != "stay" and item.end < morning]
    span = awake[-1].ends_at - awake[0].starts_at if awake else timedelta()
    if span > LONG_DAY:
        yield _LONG.fill(day=number, span=duration(span))
    if span > HUNGRY_AFTER and not any(item.kind == "meal" for item in day.items):
        yield _NO_MEAL.fill(day=number)
    if day.holiday:
        yield _HOLIDAY.fill(day=number, name=day.holiday)
    if is_wet(day.weather):
        outdoors = (sight.title for sight in day.sights if sight.is_outdoor is not False)
        yield from listing(_WET, outdoors, day=number)
