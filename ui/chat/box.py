"""The chat box, and where a message goes."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial

import streamlit as st

from agent.records import wording
from agent.records.run import Run
from language.phrase import Phrase, PlainError
from ui.chat.options import chosen_ask, show_no_web, show_options
from ui.clicks import callback, once, show_fault
from ui.run.controls import show_stop
from ui.run.turn import MOST_NAMES
from ui.strings import t
from ui.text import plain, said
from ui.visit import Visit
from ui.widgets import row

Uploads = Sequence[tuple[str, bytes]]


def show_box(visit: Visit, conversation_id: str | None, open_run: Run | None) -> None:
    """Each element keeps its place whatever is shown, or the box would lose what is being typed."""
    place = f"box-{conversation_id}"
    with st.bottom:
        with st.container():
            show_fault(place)
            for why in st.session_state.get(f"refused-{place}", ()):
                st.warning(said(why))
            _show_unsent_files(place)
        with st.container(
            horizontal=True, vertical_alignment="center", key="chat-options", wrap=False
        ):
            if open_run:
                show_stop(visit, open_run)
                if open_run.status != "running":  # a run reads the switch when it starts or goes on
                    show_no_web(visit, conversation_id)
            else:
                show_options(visit, conversation_id)
        st.chat_input(
            t(_hint(conversation_id, open_run)),
            key="message",
            accept_file="multiple",
            on_submit=callback(place, partial(_send, visit, conversation_id, place)),
        )


def ask_example(visit: Visit, goal: str, uploads: Uploads) -> None:
    ask = replace(chosen_ask(visit, None), goal=goal, uploads=uploads)
    _open(visit, once((visit.account.owner, goal), partial(visit.account.start, ask)))


def _hint(conversation_id: str | None, open_run: Run | None) -> str:
    if open_run:
        return "box_steer"
    return "box_follow_up" if conversation_id else "box_ask"


def _send(visit: Visit, conversation_id: str | None, place: str) -> None:
    if (message := st.session_state.message) is None:
        return
    attached = [(file.name, file.getvalue()) for file in message.files]  # pasted ones share a name
    unsent = st.session_state.pop(f"unsent-{place}", [])
    uploads = [(name, data) for name, data in unsent if name not in dict(attached)] + attached
    ask = replace(chosen_ask(visit, conversation_id), goal=message.text, uploads=uploads)
    refused: list[Phrase] = []
    try:
        if conversation_id:
            refused = visit.account.say(ask)
        else:
            _open(visit, visit.account.start(ask))
    except PlainError:
        limit = visit.account.settings.limits.upload_bytes
        fitting = [(name, data) for name, data in uploads if len(data) <= limit]
        st.session_state[f"unsent-{place}"], st.session_state.message = fitting, message.text
        raise
    finally:
        st.session_state[f"refused-{place}"] = refused


def _open(visit: Visit, run_id: str) -> None:
    st.query_params["c"] = visit.account.history.run(run_id).conversation_id


def _show_unsent_files(place: str) -> None:
    """The box cannot be given its files back, so those of a refused message wait here."""
    key = f"unsent-{place}"
    if unsent := st.session_state.get(key):
        with row():
            names = wording.listed(list(dict(unsent)), MOST_NAMES)
            st.caption(plain(t("still_attached", names=names)), width="content")
            st.button(t("detach"), type="tertiary", on_click=st.session_state.pop, args=(key, None))
