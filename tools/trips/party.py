"""The needs of the people who go, as a model names them, and where a trip fails to meet them."""

from collections.abc import Iterable, Iterator
from datetime import time

from language.phrase import Phrase
from tools.trips.guide import has_steps
from tools.trips.trip import Trip

PARENTS = Phrase(en="With parents", zh="与父母同行")
ELDERS = Phrase(en="With older people", zh="有老人同行")
CHILDREN = Phrase(en="With children", zh="带着孩子")
WHEELCHAIR = Phrase(en="Wheelchair", zh="使用轮椅")
LITTLE_WALKING = Phrase(en="Little walking", zh="少走路")
NO_EARLY_STARTS = Phrase(en="No early starts", zh="不早起")
PREGNANT = Phrase(en="Pregnant", zh="有孕妇同行")

EARLY = time(9)

# The needs that code knows, by the names that a model gives them.
KNOWN_NEEDS = {
    "parents": PARENTS,
    "older people": ELDERS,
    "children": CHILDREN,
    "wheelchair": WHEELCHAIR,
    "little walking": LITTLE_WALKING,
    "no early starts": NO_EARLY_STARTS,
    "pregnant": PREGNANT,
    "vegetarian": Phrase(en="Vegetarian", zh="吃素"),
    "vegan": Phrase(en="Vegan", zh="纯素"),
    "halal": Phrase(en="Halal", zh="清真饮食"),
}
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


def as_needs(given: Iterable[str]) -> list[Phrase]:
    """Return the known need for each name of one, and any other words as they are."""
    needs = (
        _BY_NAME.get(text.lower().replace("_", " ")) or Phrase.verbatim(text) for text in given
    )
    return list(dict.fromkeys(needs))


def has_need(trip: Trip, *needs: Phrase) -> bool:
    return any(need in trip.needs for need in needs)


def goes_gently(trip: Trip) -> bool:
    return has_need(trip, PARENTS, ELDERS, CHILDREN, WHEELCHAIR, LITTLE_WALKING, PREGNANT)


def unmet_needs(trip: Trip) -> Iterator[Phrase]:
    for number, day in enumerate(trip.days if has_need(trip, NO_EARLY_STARTS) else [], 1):
        first = next((item for item in day.items if item.kind in ("travel", "sight")), None)
        if first and first.start.date() == day.date and first.start.time() < EARLY:
            yield _TOO_EARLY.fill(day=number, start=first.start)
    for item in trip.items if has_need(trip, WHEELCHAIR, LITTLE_WALKING) else []:
        if climb := next(filter(has_steps, item.tips), None):
            yield _STEPS.fill(title=item.title, said=climb.text)
