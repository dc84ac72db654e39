from datetime import date, timedelta

import pytest

from tests.support.places import SHAOYANG, PlacesServer, shaoyang_trip
from tests.support.shaoyang import notices
from tests.support.trips import HAS_TRIPS
from tools.contract import ToolContext, ToolError

if HAS_TRIPS:
    from tools.trips.survey import TripServices
    from tools.trips.tool import trip_tools
    from tools.trips.trip import Trip

TODAY = date(2027, 4, 9)


class Planner:
    """Calls the tools as the engine does: checks the arguments' shape, then runs them."""

    today = TODAY
    tomorrow = TODAY + timedelta(days=1)

    def __init__(self, geocoder_url, weather_url=None, **options):
        self.services = TripServices(geocoder_url, weather_url or geocoder_url, **options)
        self.asked = []

    @property
    def tools(self):
        """Afresh, as for each run."""
        return {t.name: t for t in trip_tools(self.services)}

    async def call(self, name, arguments, **context):
        tool = context.pop("tools", self.tools)[name]
        assert tool.faults(arguments) == []
        reader = context.pop("reader", notices)

        async def ask(shape, prompt, /, **values):
            self.asked.append(text := f"{values['lines']}\nSights: {values['names']}")
            return shape.model_validate(reader(text))

        return await tool.run(arguments, ToolContext(TODAY, ask=ask, **context))

    async def accepted(self, arguments, **context):
        observation = await self.call("make_itinerary", arguments, **context)
        return Trip.model_validate(observation.attachments[0].data)

    async def rejected(self, arguments, **context):
        with pytest.raises(ToolError) as caught:
            await self.call("make_itinerary", arguments, **context)
        return caught.value


class Conversation:
    """Each call is a new message, which is handed the trips that were shown before it."""

    def __init__(self, planner):
        self.planner, self.said, self.attachments, self.error = planner, [], [], None

    async def send(self, name, arguments, saying="again", **context):
        self.said.append(saying)
        context |= {"attachments": list(self.attachments), "user_text": "\n".join(self.said)}
        try:
            shown, self.error = (
                (await self.planner.call(name, arguments, **context)).attachments[0],
                None,
            )
        except ToolError as error:
            shown, self.error = error.attachment, str(error)
        self.attachments += [shown] if shown else []
        return shown and Trip.model_validate(shown.data)

    async def change(self, *changes, **context):
        return await self.send("change_trip", {"changes": list(changes)}, **context)


@pytest.fixture
def chat(planner):
    return Conversation(planner)


@pytest.fixture
def places():
    with PlacesServer(SHAOYANG, today=TODAY) as server:
        yield server


@pytest.fixture
def planner_at():
    return Planner


@pytest.fixture
def planner(places):
    return Planner(places.url)


@pytest.fixture
def trip():
    return shaoyang_trip(Planner.tomorrow)
