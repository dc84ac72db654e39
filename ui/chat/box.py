"""The chat box with its options, and where a message goes."""

from collections.abc import Sequence

import streamlit as st

from agent.account import Ask
from agent.modes.registry import FOR_QUESTIONS, MODES
from agent.records.commands import Respond, Steer
from agent.records.run import Run
from language.phrase import PlainError
from ui.faults import plain_errors
from ui.run.controls import show_stop
from ui.run.review import send_edits
from ui.strings import t
from ui.text import said
from ui.visit import Visit

Uploads = Sequence[tuple[str, bytes]]


def show_box(visit: Visit, conversation_id: str | None, open_run: Run | None) -> None:
    """A message steers or answers the run that is open; otherwise it starts one."""
    with st.bottom:
        if refusal := st.session_state.pop("refused", None):
            phrase, st.session_state.message = refusal
            st.error(said(phrase))
        with st.container(horizontal=True, vertical_alignment="center"):
            if open_run:
                show_stop(visit, open_run)
            else:
                _show_options(visit, conversation_id)
        hint = "box_steer" if open_run else "box_follow_up" if conversation_id else "box_ask"
        message = st.chat_input(t(hint), key="message", accept_file="multiple")
    if message is not None:
        uploads = [(file.name, file.getvalue()) for file in message.files]
        if open_run:
            _tell(visit, open_run, message.text, uploads)
        else:
            ask(visit, conversation_id, message.text, uploads)


def ask(visit: Visit, conversation_id: str | None, goal: str, uploads: Uploads = ()) -> None:
    request = Ask(
        goal,
        st.session_state.mode,
        conversation_id,
        visit.timezone,
        st.session_state.review,
        st.session_state.thorough,
        uploads=uploads,
        folder=st.session_state.get("folder-None", "").strip() or None,
        depth="deep" if st.session_state.deep else "quick",
    )
    try:
        run_id = visit.account.start(request)
        st.query_params["c"] = visit.account.history.run(run_id).conversation_id
    except PlainError as error:
        st.session_state.refused = (error.phrase, goal)  # the words go back into the box
    st.rerun()


def _tell(visit: Visit, run: Run, text: str, uploads: Uploads) -> None:
    try:
        names = visit.account.add_files(run.conversation_id, uploads)
        words = f"{text}\n{t('attached', names=', '.join(names))}" if names else text
        facts = [call for call in run.asking if call.question and call.question.kind == "fact"]
        if run.in_review:
            send_edits(visit, run)
        reply = Respond(call_id=facts[0].id, text=words) if facts else Steer(text=words)
        visit.account.send(run.id, reply)
    except PlainError as error:
        st.session_state.refused = (error.phrase, text)
    st.rerun()


def _show_options(visit: Visit, conversation_id: str | None) -> None:
    name = t(f"mode_{st.session_state.get('mode', FOR_QUESTIONS[0])}")
    with st.popover(name, type="tertiary", icon=":material/tune:", key="options"):
        mode = st.radio(
            t("mode"),
            FOR_QUESTIONS,
            format_func={mode: t(f"mode_{mode}") for mode in FOR_QUESTIONS}.__getitem__,
            captions=[t(f"mode_{mode}_line") for mode in FOR_QUESTIONS],
            key="mode",
            persist_state="session",
        )
        st.toggle(t("thorough"), help=t("thorough_help"), key="thorough", persist_state="session")
        if visit.account.is_owner:
            _folder(visit, conversation_id)
    st.toggle(t("deep"), help=t("deep_help"), key="deep", persist_state="session")
    st.toggle(t("review"), key="review", disabled=not MODES[mode].plans, persist_state="session")


def _folder(visit: Visit, conversation_id: str | None) -> None:
    present = (conversation_id and visit.account.history.conversation(conversation_id).folder) or ""
    key = f"folder-{conversation_id}"
    typed = st.text_input(t("folder"), present, help=t("folder_help"), key=key)
    if conversation_id and typed != present:
        with plain_errors():
            visit.account.set_folder(conversation_id, typed)
