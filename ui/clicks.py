"""Acting on a click or a message: at once, and once.

A widget's return value is lost when another rerun overtakes its own, and a live page reruns all
the time. A callback runs first, whichever rerun carries it.
"""

import threading
from collections.abc import Callable, Hashable
from typing import TypeVar, cast

import streamlit as st
from cachetools import TTLCache

from ui.faults import words_for
from ui.host import host

T = TypeVar("T")

DOUBLE_CLICK_SECONDS = 3

_recent: TTLCache[Hashable, object] = TTLCache(1000, DOUBLE_CLICK_SECONDS)
_starting = threading.Lock()


def callback(place: str, action: Callable[[], object]) -> Callable[[], None]:
    """Return a callback whose fault, if it has one, waits for `show_fault(place)`.

    It runs before the page asks for the password, so it does nothing once that has changed.
    """
    password = st.session_state.host.values.get("PLAINPLAN_PASSWORD")

    def act() -> None:
        try:
            if host().values.get("PLAINPLAN_PASSWORD") not in (None, password):
                return
            action()
            st.session_state.pop(f"fault-{place}", None)
        except Exception as error:  # noqa: BLE001 - it is shown, and logged unless it is plain
            st.session_state[f"fault-{place}"] = words_for(error)

    return act


def show_fault(place: str) -> None:
    """It stays until the next action, since a live page is redrawn before one can read it."""
    if words := st.session_state.get(f"fault-{place}"):
        st.error(words)


def once(key: Hashable, start: Callable[[], T]) -> T:
    """The second half of a double click gets the result of the first. `key` names the person."""
    with _starting:
        if (result := _recent.get(key)) is None:
            result = _recent[key] = start()
        return cast(T, result)
