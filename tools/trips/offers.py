"""Changes that would mend a trip or keep it dry. Each is tried out before it is offered."""

from collections.abc import Iterator
from functools import partial
from itertools import islice

from language.phrase import Phrase
from tools.contract import ToolContext
from tools.trips.checks import check, timing_faults
from tools.trips.differences import item_changes
from tools.trips.editing import Editor
from tools.trips.trip import Change, Item, Offer, Trip
from tools.trips.weather import is_wet
from tools.trips.words import joined

MOST_OFFERS, MOST_TRIED = 3, 4  # in all, and for each sight in the rain

_NEAREST = Phrase(
    en="The nearest schedule that passes: {changes}.", zh="最接近的可行安排：{changes}。"
)
_SWAP = Phrase(
    en='Day {day} looks wet: see "{other}" then, and "{title}" on day {dry}.',
    zh="第{day}天可能下雨：这天改去“{other}”，“{title}”挪到第{dry}天。",
)
_MOVE = Phrase(
    en='Day {day} looks wet: move "{title}" to day {dry}.',
    zh="第{day}天可能下雨：把“{title}”挪到第{dry}天。",
)
_INDOORS = Phrase(
    en='Day {day} looks wet: see "{other}", which is indoors, in place of "{title}".',
    zh="第{day}天可能下雨：把“{title}”换成室内的“{other}”。",
)


def offers_for(trip: Trip, context: ToolContext) -> list[Offer]:
    def tried(changes: list[Change]) -> Trip | None:
        editor = Editor(changed := trip.model_copy(deep=True), context)
        editor.apply(changes)
        editor.settle()
        check(changed, context.today)
        is_emptied = trip.visits and not changed.visits
        return None if is_emptied or changed.checks.problems else changed

    if trip.checks.problems:
        fit = [Change(op="fit")]
        if any(timing_faults(trip)) and (nearest := tried(fit)):
            changes = joined(item_changes(trip, nearest), "; ", "；")
            return [Offer(text=_NEAREST.fill(changes=changes), changes=fit)]
        return []
    rained_on = [
        (number, sight)
        for number, day, sight in trip.entries()
        if is_wet(day.weather) and sight.is_outdoor and not sight.fixed
    ]
    options = (islice(_out_of_the_rain(trip, *wet), MOST_TRIED) for wet in rained_on[:MOST_OFFERS])
    working = (next((offer for offer in some if tried(offer.changes)), None) for some in options)
    return list(filter(None, working))


def _out_of_the_rain(trip: Trip, number: int, sight: Item) -> Iterator[Offer]:
    about, item = {"day": number, "title": sight.title}, str(sight.number)
    move = partial(Change, op="move", item=item)
    dry = [
        (n, day) for n, day in enumerate(trip.days, 1) if day.weather and not is_wet(day.weather)
    ]
    indoors = [(n, i) for n, d in dry for i in d.sights if i.is_outdoor is False and not i.fixed]
    for to, other in indoors[:2]:
        back = Change(op="move", item=str(other.number), day=number)
        yield Offer(
            text=_SWAP.fill(**about, dry=to, other=other.title), changes=[move(day=to), back]
        )
    for to, _ in sorted(dry, key=lambda entry: len(entry[1].sights))[:1]:
        yield Offer(text=_MOVE.fill(**about, dry=to), changes=[move(day=to)])
    for spare in trip.reserve:
        is_barred = spare.steps or spare.is_ruled_out
        if spare.is_outdoor is False and spare.name in trip.spots and not is_barred:
            change = Change(op="replace", item=item, title=spare.name)
            yield Offer(text=_INDOORS.fill(**about, other=spare.name), changes=[change])
