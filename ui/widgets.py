"""Streamlit's widgets, in the forms that the pages use again and again."""

from collections.abc import Callable, Sequence
from typing import Generic, Literal, TypeVar, cast

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from ui.strings import language

T = TypeVar("T")
Look = Literal["primary", "secondary", "tertiary"]


class Choice(Generic[T]):
    """Streamlit knows an option by its label, so translating the labels would lose the value.

    Each language gets a widget of its own: give it `key`, `value` as its default, and `keep` as
    its callback. The value lasts for the session, under `name`.
    """

    def __init__(self, name: str, usual: T) -> None:
        self._name, self.key = name, f"{name}-{language()}"
        self.value = cast(T, st.session_state.get(name, usual))

    def keep(self) -> None:
        st.session_state[self._name] = st.session_state[self.key]


def symbol(icon: str) -> str | None:
    return f":material/{icon}:" if icon else None


def row(key: str | None = None) -> DeltaGenerator:
    return st.container(horizontal=True, vertical_alignment="center", key=key)


def menu(label: str, icon: str, key: str) -> DeltaGenerator:
    return st.popover(label, type="tertiary", icon=symbol(icon), key=key)


def folded(label: str, key: str, icon: str = "") -> DeltaGenerator:
    return st.expander(label, key=key, icon=symbol(icon), type="compact")


def opened(label: str, key: str, icon: str = "", at_first: bool = False) -> DeltaGenerator | None:
    """Draw a fold whose contents are made only on demand. Return it if it is open."""
    fold = st.expander(
        label, at_first, key=key, icon=symbol(icon), type="compact", on_change="rerun"
    )
    return fold if fold.open else None


def download(
    label: str,
    make: Callable[[], str | bytes],
    name: str,
    key: str,
    icon: str = "",
    look: Look = "tertiary",
) -> None:
    kind = "application/octet-stream"  # never a type that a browser would run
    st.download_button(
        label, make, name, kind, key, type=look, icon=symbol(icon), on_click="ignore"
    )


def one_page(things: Sequence[T], size: int, label: str, key: str) -> Sequence[T]:
    """Return the part of a long list that is chosen, with buttons for the other parts."""
    if len(things) <= size:
        return things
    names = {n: f"{n + 1}–{min(n + size, len(things))}" for n in range(0, len(things), size)}
    start = st.pills(label, list(names), default=0, format_func=names.__getitem__, key=key)
    return things[start or 0 :][:size]
