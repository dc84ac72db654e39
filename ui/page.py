"""The frame of every page. A deep link skips app.py, so each page goes through here itself."""

from collections.abc import Callable
from pathlib import Path

import streamlit as st

from agent.export.html import STYLE
from ui.browser import fit_browser
from ui.faults import plain_errors
from ui.host import host
from ui.identity import identify
from ui.sidebar import show_sidebar
from ui.strings import t
from ui.text import said
from ui.visit import Visit

_STYLE = f"<style>{STYLE}{(Path(__file__).parent / 'page.css').read_text(encoding='utf-8')}</style>"
_ICON = str(Path(__file__).parent / "icon.svg")  # Streamlit would fetch an emoji from another host


def show_page(title: str, body: Callable[[Visit], None], wide: bool = False) -> None:
    browser = "zh" if (st.context.locale or "").lower().startswith("zh") else "en"
    st.session_state.setdefault("language", browser)
    with plain_errors():
        st.set_page_config(page_icon=_ICON, layout="wide" if wide else "centered")
        st.html(_STYLE)
        present = st.session_state.host = host()
        if owner := identify(present):
            visit = Visit(present, owner)
            st.session_state.language = visit.account.preferences.language or browser
            st.set_page_config(page_title=f"{t(title)} · Plainplan")
            show_sidebar(visit)
            with st.container():
                if visit.fault:
                    st.error(said(visit.fault))
            if not visit.fault or title == "settings":
                body(visit)
        fit_browser()
