"""Checks a trip, and says what the model and the user are to be told."""

from collections.abc import Sequence

from language.phrase import Phrase
from tools.contract import Attachment, Observation, ToolContext, ToolError
from tools.trips import words, writing
from tools.trips.checks import check
from tools.trips.introduction import introduction
from tools.trips.offers import offers_for
from tools.trips.survey import Survey
from tools.trips.trip import ITINERARY, Trip
from tools.trips.versions import best_draft, compare_with_earlier, number_items, replaces_an_option

_INSTEAD = "\nThe earlier trip of this title is no longer shown. Two to compare need two titles."


def review(
    trip: Trip,
    survey: Survey,
    earlier: Sequence[Trip],
    context: ToolContext,
    collisions: Sequence[Phrase] | None = None,
) -> Observation:
    """Raises a ToolError with the draft if a rule is broken, unless the change was made by hand.

    Only an edit has `collisions`. Of drafts that were written anew the best is kept, but edits
    build on one another.
    """
    is_edit = collisions is not None
    number_items(trip, earlier)
    check(trip, survey, context.today, collisions or ())
    trip.offers = offers_for(trip, survey, context)
    compare_with_earlier(trip, earlier, context.by_hand)
    if trip.checks.problems and not context.by_hand:
        draft = trip if is_edit else best_draft(trip, earlier)
        reasons = [words.reasons(trip.checks.problems), *(offer.text for offer in trip.offers)]
        raise ToolError(Phrase.joined(reasons), attached(draft))
    is_instead = not is_edit and replaces_an_option(trip, earlier)
    return Observation(
        text=writing.summary(trip) + _INSTEAD * is_instead,
        attachments=[attached(trip)],
        answer=introduction(trip, context, is_edit),
        trace=trip.changes,
    )


def attached(trip: Trip) -> Attachment:
    trip.for_model = writing.for_model(trip)
    return ITINERARY.attach(trip, writing.markdown(trip), trip.id)
