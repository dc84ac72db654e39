"""The stops on map tiles, through the deck.gl that Streamlit ships. Only tiles are fetched."""

import json

import pydeck
import streamlit as st

from tools.trips import words
from tools.trips.trip import Trip
from ui.strings import t
from ui.text import said
from ui.trip.markup import PIN_SIZE, data_url, drawing, pin_image, trip_html
from ui.trip.stops import HEIGHT, Layout, Pin, colour, days_with_stops, lay_out


@st.fragment
def show_map(trip: Trip, tile_url: str, key: str) -> None:
    """With no tile address, the same pins are drawn on a plain ground."""
    if not (days := days_with_stops(trip)):
        return
    names = {0: t("trip_all_days")} | {day: said(words.day_name(day)) for day in days}
    chosen = None
    if len(days) > 1:
        chosen = st.pills(t("trip_map"), names, default=0, format_func=names.__getitem__, key=key)
    layout = lay_out(trip, chosen)
    if tile_url:
        st.pydeck_chart(_deck(layout, tile_url), height=HEIGHT, alt=t("trip_map_label"))
    st.html(trip_html("stops.html", trip, layout=layout, drawing=not tile_url and drawing(layout)))


def _deck(layout: Layout, tile_url: str) -> pydeck.Deck:
    def position(pin: Pin) -> list[float]:
        spot = pin.stop.spot  # on the centre's side of the date line
        return [layout.lon + (spot.lon - layout.lon + 180) % 360 - 180, spot.lat]

    legs = [
        {"path": [position(start), position(end)], "colour": [*bytes.fromhex(colour(day)[1:]), 190]}
        for day, start, end in layout.legs
    ]
    pins = [
        {
            "position": position(pin),
            "icon": {"url": pin_image(pin), "width": 2 * PIN_SIZE, "height": 2 * PIN_SIZE},
            # The number goes first, since deck.gl evaluates a text that starts with "@@".
            "label": f"{pin.stop.number} {pin.stop.spot.name}",
        }
        for pin in reversed(layout.pins)
    ]
    style = {
        "version": 8,
        "sources": {"osm": {"type": "raster", "tiles": [tile_url], "tileSize": 256, "maxzoom": 19}},
        "layers": [
            {"id": "ground", "type": "background", "paint": {"background-color": "#e9ece6"}},
            {"id": "tiles", "type": "raster", "source": "osm"},
        ],
    }
    # The wheel is left to the page, which it would otherwise stop from scrolling.
    controls = {"scrollZoom": False, "dragRotate": False}
    return pydeck.Deck(
        [
            pydeck.Layer("PathLayer", legs, "legs", get_color="colour", width_min_pixels=3),
            pydeck.Layer(
                "IconLayer", pins, "pins", get_icon="icon", get_size=PIN_SIZE, pickable=True
            ),
        ],
        views=[pydeck.View("MapView", controller=controls)],
        initial_view_state=pydeck.ViewState(layout.lon, layout.lat, layout.zoom),
        map_provider="maplibre",
        map_style=data_url("application/json", json.dumps(style)),
        tooltip={"text": "{label}"},
    )
