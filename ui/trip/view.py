"""Show a checked trip, with its map, its calendar file and a copy to print."""

from collections.abc import Sequence
from functools import partial
from itertools import takewhile

import streamlit as st

from agent.export.document import stem_from
from agent.export.html import source_urls
from agent.records.run import Run
from agent.runtime.by_hand import why_not_by_hand
from language.markdown.links import is_web_address
from tools.contract import Attachment
from tools.trips.ics import calendar_file
from tools.trips.trip import ITINERARY
from ui.strings import language, t
from ui.trip.editor import Editor
from ui.trip.map import show_map
from ui.trip.markup import render, trip_html, trip_page
from ui.visit import Visit


def show_trips(run: Run, attachments: Sequence[Attachment], visit: Visit | None) -> None:
    """With no `visit` they are only read. Several are set side by side before each is shown."""
    if len(attachments) > 1:
        st.html(render("comparison.html", trips=ITINERARY.read(attachments)))
    for number, attachment in enumerate(attachments):
        _show_trip(run, attachment, visit, f"trip-{run.id}-{number}")


def _show_trip(run: Run, attachment: Attachment, visit: Visit | None, key: str) -> None:
    [trip] = ITINERARY.read([attachment])
    links = {n: url for n, url in source_urls(run).items() if is_web_address(url)}
    is_superseded = bool(visit and _is_superseded(visit, run, attachment))
    is_online = not (run.no_web or is_superseded)  # a browser can hold only a few live maps
    is_editable = not (is_superseded or why_not_by_hand(run))
    editor = Editor(visit, run, trip, key) if visit and is_editable else None
    if is_superseded:
        st.caption(t("trip_superseded"))
    st.html(trip_html("days.html", trip, links=links, editor=key if editor else ""))
    if editor:
        editor.show()
    tile_url = st.session_state.host.engine.settings.tile_url if is_online else ""
    show_map(trip, tile_url, f"{key}-days")
    st.html(trip_html("costs.html", trip))
    name = stem_from(trip.title, "trip", 60)
    with st.container(horizontal=True):
        st.download_button(
            t("trip_calendar"),
            partial(calendar_file, trip, links, language()),
            file_name=f"{name}.ics",
            mime="text/calendar",
            icon=":material/calendar_add_on:",
            on_click="ignore",
            key=f"{key}-calendar",
        )
        st.download_button(
            t("trip_save"),
            trip_page(trip, links),
            file_name=f"{name}.html",
            mime="text/html",
            icon=":material/print:",
            on_click="ignore",
            key=f"{key}-copy",
        )


def _is_superseded(visit: Visit, run: Run, attachment: Attachment) -> bool:
    turns = visit.account.history.runs(run.conversation_id)
    later = (visit.run(turn.id) for turn in takewhile(lambda turn: turn.id != run.id, turns))
    return any(other.key == attachment.key for turn in later for other in turn.attachments)
