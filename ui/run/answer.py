"""The answer, what is attached to it, and its sources."""

from collections.abc import Sequence

import streamlit as st

from agent.export.html import answer_html, changes_html, remarks_html, source_urls, sources_html
from agent.export.markup import to_html
from agent.export.sources import source_cards
from agent.records import wording
from agent.records.run import Run
from tools.contract import Attachment
from tools.tables.charts import CHART, chart_spec
from ui.faults import plain_errors
from ui.run.tables import show_tables
from ui.strings import language, t
from ui.text import said
from ui.visit import Visit
from ui.widgets import opened

ITINERARY = "itinerary"

try:
    from ui.trip.view import show_trips
except ModuleNotFoundError as error:  # trips may be removed
    if not (error.name or "").startswith(("tools.trips", "ui.trip")):
        raise
    HAS_TRIPS = False
else:
    HAS_TRIPS = True


def show_answer(
    run: Run, cited_only: bool = False, checking: bool = False, visit: Visit | None = None
) -> None:
    """With a `visit`, what is attached can be changed by hand."""
    if changes := changes_html(run, language()):
        st.html(changes)
    if checking and (result := run.result) and result.verbatim and result.claims:
        count = len(result.claims)
        done = count - result.awaiting_judge
        st.progress(done / count, t("check_progress", done=done, count=count))
    st.html(answer_html(run, language(), checking))
    # A trip is the answer itself, and the table of its sights only what it was made from.
    trips = [attachment for attachment in run.attachments if attachment.kind == ITINERARY]
    if HAS_TRIPS:
        with plain_errors():
            show_trips(run, trips, visit)
    else:
        _show_attachments(run, trips)
    if show_tables(run):
        st.html(remarks_html(run, language(), checking))
    _show_attachments(run, [other for other in run.attachments if other not in trips])
    cards = source_cards(run, language())
    cited, others = [c for c in cards if c.cited], [c for c in cards if not c.cited]
    with st.container(gap="xxsmall"):
        if cited:
            st.caption(said(wording.SOURCES))
            st.html(sources_html(cited, language()))
        if others and not cited_only:
            label = t("also_read" if cited else "what_was_read", count=len(others))
            if more := opened(label, f"others-{run.id}", at_first=not cited):
                more.html(sources_html(others, language()))


def _show_attachments(run: Run, attachments: Sequence[Attachment]) -> None:
    """Each shows as its Markdown. That of a chart, which is its figures, is one click away."""
    for number, attachment in enumerate(attachments):
        with plain_errors(), st.container(gap="xxsmall"):
            for chart in (charts := CHART.read([attachment])):
                st.vega_lite_chart(chart_spec(chart), width="stretch", alt=chart.title)
            place = opened(t("chart_figures"), f"chart-{run.id}-{number}") if charts else st
            if place and attachment.markdown:
                text = to_html(attachment.markdown.say(language()), source_urls(run))
                place.html(f'<div class="plainplan">{text}</div>')
