"""Keeping a choice through a change of language."""

from typing import Generic, TypeVar, cast

import streamlit as st

from ui.strings import language

T = TypeVar("T")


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
