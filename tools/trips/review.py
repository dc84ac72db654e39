"""Hold a located trip to every rule, and say what the model and the user are to be told."""

from collections.abc import Sequence

from language.phrase import Phrase
from tools.contract import Attachment, Observation, ToolContext, ToolError
from tools.trips import words, writing
from tools.trips.changes import item_changes
from tools.trips.checks import check_costs, check_schedule
from tools.trips.citations import check_citations
from tools.trips.distances import check_distances
from tools.trips.hours import check_hours, look_up_hours
from tools.trips.introduction import introduction
from tools.trips.nearest import nearest_schedule, timing_faults
from tools.trips.router import Roads
from tools.trips.trip import ITINERARY, Trip
from tools.trips.versions import best_draft, compare_with_earlier, number_items, replaces_an_option
from tools.trips.zones import check_zones, set_zones

_OFFER = Phrase(
    en="The nearest schedule that passes: {changes}.", zh="最接近的可行安排：{changes}。"
)
_INSTEAD = "\nThe earlier trip of this title is no longer shown. Two to compare need two titles."


def review(
    trip: Trip, roads: Roads, earlier: Sequence[Trip], context: ToolContext, is_edit: bool = False
) -> Observation:
    """Raises a ToolError with the draft if a rule is broken.

    Of drafts that were written anew the best is kept, but edits build on one another.
    """
    number_items(trip, earlier)
    set_zones(trip)
    look_up_hours(trip, context)
    check_schedule(trip, context.today)
    check_zones(trip)
    check_costs(trip)
    check_distances(trip, roads)
    check_hours(trip)
    check_citations(trip, context)
    compare_with_earlier(trip, earlier)
    if not trip.checks.problems:
        is_instead = not is_edit and replaces_an_option(trip, earlier)
        return Observation(
            text=writing.summary(trip) + _INSTEAD * is_instead,
            attachments=[_attached(trip)],
            answer=introduction(trip, context, is_edit),
        )
    is_a_matter_of_time = len(timing_faults(trip, roads)) == len(trip.checks.problems)
    if is_a_matter_of_time and (nearest := nearest_schedule(trip, roads)):
        trip.checks.offer = _OFFER.fill(
            changes=words.joined(item_changes(trip, nearest), "; ", "；")
        )
    draft = trip if is_edit else best_draft(trip, earlier)
    raise ToolError(words.with_offer(words.reasons(trip.checks.problems), trip), _attached(draft))


def _attached(trip: Trip) -> Attachment:
    trip.for_model = writing.for_model(trip)
    return ITINERARY.attach(trip, writing.markdown(trip), trip.id)
