"""A trip as HTML. Model text goes only through an autoescaped template, never Markdown."""

from collections.abc import Mapping
from functools import partial
from pathlib import Path
from urllib.parse import quote

from jinja2 import Environment, FileSystemLoader, StrictUndefined

from tools.trips import weather, words
from tools.trips.links import map_link
from tools.trips.trip import Item, Trip
from tools.trips.writing import remarks
from ui.strings import language, t
from ui.trip.stops import HEIGHT, WIDTH, Layout, Pin, colour, lay_out, stops_of

PIN_SIZE = 120  # the side of a pin's image, whose centre is the place

_TEMPLATES = Environment(
    loader=FileSystemLoader(Path(__file__).parent),
    autoescape=True,
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
)
_TEMPLATES.globals.update(words=words, weather=weather, remarks=remarks, colour=colour, t=t)
_ICONS = {"sight": "📍", "meal": "🍲", "rest": "☕", "stay": "🏨"}
_VEHICLES = {"walk": "🚶", "road": "🚗", "rail": "🚆", "air": "✈️", "": "🧳"}


def trip_html(template: str, trip: Trip, **values: object) -> str:
    link = partial(map_link, trip)
    return render(template, trip=trip, stops=stops_of(trip), map_link=link, **values)


def trip_page(trip: Trip, links: Mapping[int, str]) -> str:
    """A file of its own, which fetches nothing: to print, or to read on a phone with no signal."""
    cited = {item.source for item in trip.items}
    cited |= {n for _, day, item in trip.entries() for _, n in remarks(item, day)}
    links = {number: url for number, url in sorted(links.items()) if number in cited}
    layout = lay_out(trip) if stops_of(trip) else None
    image = layout and drawing(layout)
    return trip_html("page.html", trip, links=links, editor="", layout=layout, drawing=image)


def drawing(layout: Layout) -> str:
    """The pins and the route on a plain ground, as an image's address."""
    svg = render("drawing.html", layout=layout, width=WIDTH, height=HEIGHT)
    return data_url("image/svg+xml", svg)


def pin_image(pin: Pin) -> str:
    return data_url("image/svg+xml", render("drawing.html", pin=pin, size=PIN_SIZE))


def data_url(media_type: str, text: str) -> str:
    return f"data:{media_type},{quote(' '.join(text.split()))}"


def render(template: str, **values: object) -> str:
    return _TEMPLATES.get_template(template).render(language=language(), icon=_icon, **values)


def _icon(item: Item) -> str:
    return _VEHICLES[item.mode] if item.kind == "travel" else _ICONS[item.kind]
