"""Downloading the built-in model, and switching to it."""

import streamlit as st

from agent.models.builtin import NOT_INSTALLED, builtin_available
from ui.browser import pulse
from ui.faults import plain_errors
from ui.settings.model import NO_CONNECTION
from ui.strings import t
from ui.text import said
from ui.visit import Visit

REFRESH_SECONDS = 0.5


def show_builtin(visit: Visit) -> None:
    if not builtin_available():
        st.info(said(NOT_INSTALLED))
        return
    _download(visit, visit.host.download.progress().running)


@st.fragment
@plain_errors()
def _download(visit: Visit, was_running: bool) -> None:
    if was_running:
        pulse(REFRESH_SECONDS, "download")
    download = visit.host.download
    progress = download.progress()
    sizes = {
        "done": f"{progress.done_bytes / 1e9:.2f}",
        "total": f"{progress.total_bytes / 1e9:.1f}",
    }
    st.write(t("builtin_about", **sizes))
    if progress.finished:
        if visit.account.settings.model == download.file:
            st.success(t("builtin_in_use"))
        elif st.session_state.pop("builtin-awaited", False) or st.button(
            t("builtin_use"), type="primary"
        ):
            visit.choose(NO_CONNECTION | {"PLAINPLAN_MODEL_FILE": str(download.file)})
            st.rerun()
        return
    if progress.running != was_running:
        st.rerun()
    if progress.running or progress.done_bytes:
        st.progress(progress.done_bytes / progress.total_bytes, t("builtin_progress", **sizes))
    if progress.error:
        st.error(said(progress.error))
    step = "pause" if progress.running else "resume" if progress.done_bytes else "download"
    if st.button(t(f"builtin_{step}", **sizes), key="builtin-download"):
        st.session_state["builtin-awaited"] = not progress.running
        (download.pause if progress.running else download.start)()
        st.rerun()
