"""The empty chat: examples to click or, with no model yet, the two ways to get one."""

from functools import partial
from pathlib import Path

import streamlit as st

from ui.browser import run_script
from ui.chat.box import ask_example
from ui.clicks import callback
from ui.settings.builtin import show_builtin
from ui.settings.model import show_model_form
from ui.strings import t
from ui.text import plain
from ui.visit import Visit

EXAMPLE_FILES = Path(__file__).parents[2] / "examples"
EXAMPLES = [  # the string's key, an icon, and the folder that goes with it
    ("example_trip", "luggage", ""),
    ("example_compare", "travel_explore", ""),
    ("example_letter", "edit_note", ""),
    ("example_notes", "folder_open", "agent-notes"),
    ("example_tests", "code", "js-utils"),
]


def show_welcome(visit: Visit) -> None:
    _heading()
    with st.container(key="examples", gap="xsmall"):
        for key, icon, folder in EXAMPLES:
            remark = f" :gray[({plain(t('sample_files'))})]" if folder else ""
            label = plain(t(key)) + remark
            ask = callback("box-None", partial(_ask, visit, t(key), folder))
            symbol = f":material/{icon}:"
            st.button(label, key, on_click=ask, icon=symbol, width="stretch", wrap=True)
    run_script("focus")


def show_first_steps(visit: Visit) -> None:
    _heading()
    st.write(t("needs_model"))
    with st.container(border=True):
        st.subheader(t("paste_key"), anchor=False)
        show_model_form(visit, first_time=True)
    if visit.host.for_owner:
        with st.container(border=True):
            st.subheader(t("builtin"), anchor=False)
            show_builtin(visit)


def _heading() -> None:
    st.title("Plainplan", anchor=False)
    st.write(t("tagline"))


def _ask(visit: Visit, goal: str, folder: str) -> None:
    paths = sorted((EXAMPLE_FILES / folder).glob("*.*")) if folder else []
    ask_example(visit, goal, [(f"{folder}/{path.name}", path.read_bytes()) for path in paths])
