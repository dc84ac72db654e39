"""What only the browser can tell or do. Each such thing is one file in scripts/."""

from collections.abc import Callable
from functools import cache
from pathlib import Path

import streamlit as st

from ui.host import is_outdated
from ui.strings import language


def run_script(
    name: str, key: str = "", on_told: Callable[[], None] = lambda: None, **data: object
) -> object:
    """Return what the script has told, if anything. On one page, each use needs its own `key`."""
    script = st.components.v2.component(f"plainplan_{name}", js=_source(name))
    return script(key=f"unseen-{name}{key}", data=data, on_told_change=on_told).get("told")


def fit_browser() -> None:
    """Tell the browser the page's language, and learn whether its window is a phone's."""
    st.session_state.setdefault("narrow", "Mobi" in st.context.headers.get("User-Agent", ""))

    def remember() -> None:
        if width := st.session_state["unseen-frame"].get("told"):
            st.session_state.narrow = width == "narrow"

    run_script("frame", on_told=remember, language=language(), narrow=is_narrow())


def is_narrow() -> bool:
    return bool(st.session_state.get("narrow"))


def pulse(seconds: float, key: str) -> bool:
    """Rerun the fragment that calls this at intervals. Return whether this run of it is a beat."""
    if is_outdated():  # a fragment skips the page's frame, and with it the password
        st.rerun()
    return run_script("pulse", key, seconds=seconds) is not None


@cache
def _source(name: str) -> str:
    return (Path(__file__).parent / f"scripts/{name}.js").read_text(encoding="utf-8")
