"""Trips, as the engine is handed them."""

from dataclasses import replace

from language.phrase import Phrase
from tools.ability import Ability
from tools.contract import ToolContext
from tools.trips.excerpt import FIELDS
from tools.trips.party import WHAT_THEY_NEED, WHO_GOES
from tools.trips.small_plan import small_plan
from tools.trips.survey import TripServices
from tools.trips.tool import trip_tools
from tools.trips.trip import ITINERARY

__all__ = ["TripServices", "trips_ability"]

_MAKING = (
    "For a trip, find candidate sights, then look each one up to find: {fields}. Look up transport "
    'and lodging too, but not the weather. Make it in a last step with "action": null, by '
    "plan_trip, or make_itinerary for several towns. Trips to compare need different titles."
)
_CHANGING = (
    "A trip that was made or drafted is changed with change_trip, all changes in one call. Look up "
    f'a new sight first. party, as [{{"label": "Mum", "age": 68}}]: {WHO_GOES} '
    f"needs: {WHAT_THEY_NEED}"
)


def trips_ability(services: TripServices) -> Ability:
    return Ability(
        "trips",
        "a trip, holiday, weekend or days in a town: what to see, an itinerary; a weather forecast",
        trip_tools(services),
        samples=[
            ("Plan two days in Leeds for us", "en", "plan a trip"),
            ("周末带孩子去苏州，有什么好玩的", "zh", "plan a trip"),
        ],
        label=Phrase(en="trip planning", zh="行程规划"),
        adapt=_adapt,
        small_plan=small_plan,
    )


def _adapt(ability: Ability, context: ToolContext) -> Ability:
    """Once there is a trip, any message may be about it."""
    if any(attachment.kind == ITINERARY.name for attachment in context.attachments):
        return replace(ability, guidance=_CHANGING, always=True)
    fields = ", ".join(field.say(context.language) for field in FIELDS)
    making = [tool for tool in ability.tools if tool.name != "change_trip"]
    return replace(ability, tools=making, guidance=_MAKING.format(fields=fields))
