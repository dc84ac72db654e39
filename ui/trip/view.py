"""Show a checked trip. Model text goes only through an autoescaped template, never Markdown."""

import re
from collections.abc import Mapping
from functools import partial
from pathlib import Path

import streamlit as st
from jinja2 import Environment, FileSystemLoader, StrictUndefined

from agent.export.markup import is_web_address
from tools.contract import Attachment
from tools.trips import weather, words
from tools.trips.distances import Mode, named_mode
from tools.trips.ics import calendar_file
from tools.trips.links import map_link
from tools.trips.trip import Item, Trip
from ui.strings import language, t
from ui.trip.sketch import sketch

_TEMPLATES = Environment(
    loader=FileSystemLoader(Path(__file__).parent),
    autoescape=True,
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
)
_ICONS = {"sight": "📍", "meal": "🍲", "stay": "🏨"}
_VEHICLES = {Mode.ROAD: "🚗", Mode.RAIL: "🚆", Mode.AIR: "✈️", None: "🧳"}


def show_trip(attachment: Attachment, source_urls: Mapping[int, str], key: str) -> None:
    trip = Trip.model_validate(attachment.data)
    links = {n: url for n, url in source_urls.items() if is_web_address(url)}
    page = _TEMPLATES.get_template("trip.html").render(
        trip=trip,
        map=sketch(trip),
        links=links,
        icon=_icon,
        map_link=partial(map_link, trip),
        language=language(),
        words=words,
        weather=weather,
        t=t,
    )
    st.html(page)
    st.download_button(
        t("trip_calendar"),
        partial(calendar_file, trip, links, language()),
        file_name=(re.sub(r"\W+", "-", trip.title).strip("-")[:60] or "trip") + ".ics",
        mime="text/calendar",
        icon=":material/calendar_add_on:",
        on_click="ignore",
        key=f"{key}-calendar",
    )


def _icon(item: Item) -> str:
    return _VEHICLES[named_mode(item)] if item.kind == "travel" else _ICONS[item.kind]
