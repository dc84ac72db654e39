"""The people who go: their needs, the pace that suits them, and where a trip fails them."""

from collections.abc import Iterable, Iterator
from datetime import time, timedelta
from typing import NamedTuple

from language.phrase import Phrase
from tools.trips.trip import Day, Trip

PARENTS = Phrase(en="With parents", zh="与父母同行")
ELDERS = Phrase(en="With older people", zh="有老人同行")
CHILDREN = Phrase(en="With children", zh="带着孩子")
NAP = Phrase(en="Afternoon nap", zh="要午睡")
WHEELCHAIR = Phrase(en="Wheelchair", zh="使用轮椅")
LITTLE_WALKING = Phrase(en="Little walking", zh="少走路")
NO_EARLY_STARTS = Phrase(en="No early starts", zh="不早起")
PREGNANT = Phrase(en="Pregnant", zh="有孕妇同行")

EARLY, SHORTEST_NAP = time(9), timedelta(minutes=45)
NAPS_UNTIL, OWN_BED_FROM, CHILD_UNTIL, ELDER_FROM = 3, 6, 11, 65  # ages

# The needs that code knows, by the names that a model gives them.
KNOWN_NEEDS = {
    "parents": PARENTS,
    "older people": ELDERS,
    "children": CHILDREN,
    "nap": NAP,
    "wheelchair": WHEELCHAIR,
    "little walking": LITTLE_WALKING,
    "no early starts": NO_EARLY_STARTS,
    "pregnant": PREGNANT,
    "vegetarian": Phrase(en="Vegetarian", zh="吃素"),
    "vegan": Phrase(en="Vegan", zh="纯素"),
    "halal": Phrase(en="Halal", zh="清真饮食"),
}
WHO_GOES = (
    "Everyone who goes, in the user's language, with an age only if it was given or is implied "
    "(a toddler is 2)."
)
WHAT_THEY_NEED = f"Each that applies of {', '.join(KNOWN_NEEDS)}; others in the user's words."
# A model may also copy a label from a trip that it was shown.
_BY_NAME = KNOWN_NEEDS | {
    label.lower(): need for need in KNOWN_NEEDS.values() for label in (need.en, need.zh)
}

_STEPS = Phrase(
    en='"{title}" may be hard going for your party: “{said}”.',
    zh="“{title}”对同行的人可能比较吃力：“{said}”。",
)
_TOO_EARLY = Phrase(
    en="Day {day} starts at {start:%H:%M}, though you asked for no early starts.",
    zh="你说过不想早起，但第{day}天 {start:%H:%M} 就要出发。",
)
_NO_NAP = Phrase(
    en="Day {day} has no nap; add a rest after lunch.",
    zh="第{day}天没有午睡，请在午饭后加一段休息。",
)
_PACE = Phrase(
    en="At most {sights} sights and {hours} hours on the road a day.",
    zh="每天最多 {sights} 个景点，路上不超过 {hours} 小时。",
)
_NAPS = Phrase(en="A nap of 1½ hours after lunch.", zh="午饭后午睡一个半小时。")
_NO_AGE = Phrase(
    en="Anyone whose age was not given pays the adult price. Tell me ages for concessions.",
    zh="没说年龄的按成人价计算。告诉我年龄，就能算上优惠。",
)
_ROOMS = Phrase(en="{rooms} × double room.", zh="按 {rooms} 间双人间计。")
_SHARED_BED = Phrase(en="Children under {age} share a bed.", zh="{age} 岁以下的孩子不占床。")


class Pace(NamedTuple):
    sights: int  # at most, in a day
    road_minutes: int
    rest: timedelta  # after lunch
    rises: time  # the earliest that the party leaves its hotel
    retires: time  # the latest that a visit ends; the hotel is reached within 1½ hours of it


def as_needs(given: Iterable[str]) -> list[Phrase]:
    """Return the known need for each name of one, and any other words as they are."""
    needs = (
        _BY_NAME.get(text.lower().replace("_", " ")) or Phrase.verbatim(text) for text in given
    )
    return list(dict.fromkeys(needs))


def has_need(trip: Trip, *needs: Phrase) -> bool:
    return any(need in trip.needs for need in needs)


def has_age(trip: Trip, youngest: int, oldest: int) -> bool:
    return any(one.age is not None and youngest <= one.age <= oldest for one in trip.party)


def naps(trip: Trip) -> bool:
    return has_need(trip, NAP) or (has_age(trip, 0, NAPS_UNTIL) and NAP not in trip.waived)


def pace_of(trip: Trip) -> Pace:
    tires = has_need(trip, PARENTS, ELDERS, WHEELCHAIR, LITTLE_WALKING, PREGNANT)
    tires = tires or has_age(trip, ELDER_FROM, 200)
    has_children = naps(trip) or has_need(trip, CHILDREN) or has_age(trip, 0, CHILD_UNTIL)
    return Pace(
        *((3, 240) if tires or has_children else (4, 300)),
        rest=timedelta(minutes=90 if naps(trip) else 30 * tires),
        rises=EARLY if has_need(trip, NO_EARLY_STARTS) else time(7),
        retires=time(19 if tires or has_children else 21),
    )


def rooms_for(trip: Trip) -> int:
    sharing = sum(one.age is not None and one.age < OWN_BED_FROM for one in trip.party)
    return max(1, (trip.travellers - sharing + 1) // 2)


def assumptions(trip: Trip) -> Iterator[Phrase]:
    if trip.is_laid_out:
        pace = pace_of(trip)
        yield _PACE.fill(sights=pace.sights, hours=pace.road_minutes // 60)
        yield from [_NAPS] * naps(trip)
    if any(item.follows for item in trip.items):
        yield _ROOMS.fill(rooms=rooms_for(trip))
        yield from [_SHARED_BED.fill(age=OWN_BED_FROM)] * has_age(trip, 0, OWN_BED_FROM - 1)
    has_bands = any(price.min_age or price.max_age for item in trip.items for price in item.prices)
    if has_bands and any(one.age is None for one in trip.party):
        yield _NO_AGE


def missed_naps(trip: Trip) -> Iterator[Phrase]:
    """A child can also sleep on a long journey."""

    def can_nap(day: Day) -> bool:
        noon, tea = (day.midnight + timedelta(hours=hour) for hour in (12, 15.5))
        quiet = (item for item in day.items if item.kind in ("rest", "travel"))
        sleeps = any(min(i.end, tea) - max(i.start, noon) >= SHORTEST_NAP for i in quiet)
        is_out = any(i.start < tea and i.end > noon - timedelta(hours=2) for i in day.sights)
        return sleeps or not is_out

    days = enumerate(trip.days if naps(trip) else [], 1)
    return (_NO_NAP.fill(day=number) for number, day in days if not can_nap(day))


def unmet_needs(trip: Trip) -> Iterator[Phrase]:
    for number, day in enumerate(trip.days if has_need(trip, NO_EARLY_STARTS) else [], 1):
        first = next((item for item in day.items if item.kind in ("travel", "sight")), None)
        if first and first.start.date() == day.date and first.start.time() < EARLY:
            yield _TOO_EARLY.fill(day=number, start=first.start)
    for visit in trip.visits if has_need(trip, WHEELCHAIR, LITTLE_WALKING, PREGNANT) else []:
        if steps := trip.facts_of(visit).steps:
            yield _STEPS.fill(title=visit.title, said=steps.text.rstrip("。."))
