import asyncio
from datetime import date
from itertools import combinations
from urllib.parse import urlsplit

import pytest
from lxml import html
from streamlit.testing.v1 import AppTest

from agent.records.events import RunStarted
from agent.records.run import Run, Source
from language.phrase import Phrase
from tests.support.places import SHAOYANG, PlacesServer, shaoyang_trip
from tools.contract import Document, ToolContext, ToolError
from tools.trips.survey import TripServices
from tools.trips.tool import trip_tools
from tools.trips.trip import ITINERARY, Trip
from ui.trip.stops import HEAD, HEIGHT, WIDTH, lay_out

TODAY = date(2027, 4, 9)
SOURCES = {1: Document(url="https://example.org/trains", title="Trains", text="08:05, 329元")}


@pytest.fixture
def trip():
    trip = shaoyang_trip(TODAY)
    trip["days"][0]["items"][0]["source"] = 1
    return trip


def checked(arguments, places=SHAOYANG):
    with PlacesServer(places, today=TODAY) as server:
        _, make_itinerary, *_ = trip_tools(TripServices(server.url, server.url))
        context = ToolContext(TODAY, sources=SOURCES)
        try:
            return asyncio.run(make_itinerary.run(arguments, context)).attachments[0]
        except ToolError as error:
            return error.attachment


def script(run, attachment):
    from ui.trip.view import show_trips

    show_trips(run, [attachment], None)


def shown(attachment, language="en", url=SOURCES[1].url):
    """As in a conversation that is kept off the web."""
    start = RunStarted(goal="A trip", mode="react", language=language, timezone="UTC")
    run = Run("r", start, sources={1: Source(1, url, "Trains", "page", None)}, no_web=True)
    app = AppTest.from_function(script, args=(run, attachment), default_timeout=60)
    app.session_state["language"] = language
    app.run()
    assert not app.exception
    assert (len(app.get("download_button")), len(app.get("deck_gl_json_chart"))) == (2, 0)
    return html.fromstring(f"<div>{''.join(part.proto.body for part in app.get('html'))}</div>")


@pytest.mark.parametrize(
    ("language", "expected"),
    [
        ("en", ["Day 2", "9 to 17 °C", "¥588 left", "Not checked", "confirm before you go"]),
        ("zh", ["第2天", "9～17°C", "还剩 ¥588", "未核对", "出发前请确认"]),
    ],
)
def test_the_whole_trip_is_shown_in_the_visitors_language(trip, language, expected):
    page = shown(checked(trip), language)
    assert [words for words in expected if words not in page.text_content()] == []
    assert len(page.find_class("trip-item")) == 11
    stops = [link.text for link in page.find_class("trip-stops")[0].iter("a")]
    assert stops == ["邵阳站", "邵阳", "双清公园", "北塔", "新宁县", "崀山"]
    assert page.find_class("trip-source")[0].get("href") == SOURCES[1].url


def test_a_rejected_draft_opens_with_its_problems(trip):
    first_section = shown(checked(trip | {"budget": 3000})).find(".//section")
    assert "¥912 over the budget" in first_section.text_content()


def test_a_trip_with_no_located_place_has_links_but_no_map(trip):
    page = shown(checked(trip, places={}))
    assert not page.find_class("trip-map")
    assert page.xpath(".//a[text()='崀山']/@href")[0].startswith("https://uri.amap.com/search?")


def test_model_text_stays_text(trip):
    nasty = '"><img src=x>{{ 7*7 }}'
    trip["title"] = nasty
    trip["days"][1]["items"][0].update(title=nasty, place=nasty, cost=None)
    page = shown(checked(trip, SHAOYANG | {nasty: SHAOYANG["崀山"]}), url="javascript:alert(1)")
    assert page.find_class("trip-title")[0].text == nasty
    assert page.xpath(".//img/@class") == ["trip-drawing"]
    assert {urlsplit(link).netloc for link in page.xpath(".//@href")} == {"uri.amap.com"}


def test_pins_keep_their_bearings_and_can_all_be_read(trip):
    trip = Trip.model_validate(checked(trip).data)
    pins = {pin.stop.spot.name: pin for pin in lay_out(trip).pins}
    south_west = pins["崀山"].at - pins["邵阳站"].at
    assert south_west.real < 0 < south_west.imag
    heads = [pin.at + pin.lean for pin in pins.values()]
    assert all(0 < head.real < WIDTH and 0 < head.imag < HEIGHT for head in heads)
    assert min(abs(a - b) for a, b in combinations(heads, 2)) >= HEAD
    second_day = [(leg.start.stop.number, leg.end.stop.number) for leg in lay_out(trip, 2).legs]
    assert second_day[-2:] == [(5, 6), (6, 1)]


def test_a_long_list_of_changes_is_folded_but_whole(trip):
    changed = Trip.model_validate(checked(trip).data)
    changed.changes = [Phrase.verbatim(f"Change {n}") for n in range(20)]
    [changes] = shown(ITINERARY.attach(changed)).find_class("trip-changes")
    assert (len(changes.findall("p")), len(changes.findall("details/p"))) == (6, 14)
    assert changes.findtext("details/summary") == "14 more"
