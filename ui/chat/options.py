"""Above the chat box: the mode, and the other switches folded beside it."""

import streamlit as st

from agent.account import Ask
from agent.modes.registry import FOR_QUESTIONS, MODES
from agent.records import wording
from ui.clicks import callback, show_fault
from ui.strings import t
from ui.text import said
from ui.visit import Visit
from ui.widgets import Choice, menu


def chosen_ask(visit: Visit, conversation_id: str | None) -> Ask:
    """Return a request as the switches stand, still without its words."""
    state, is_new = st.session_state, conversation_id is None
    return Ask(
        "",
        state.get("mode", FOR_QUESTIONS[0]),
        conversation_id,
        visit.timezone,
        state.get("review", False),
        state.get("thorough", False),
        folder=state.get("folder-None", "").strip() or None,
        depth="deep" if state.get("deep") else "quick",
        no_web=is_new and state.get("no-web-None", False),
    )


def show_options(visit: Visit, conversation_id: str | None) -> None:
    ask = chosen_ask(visit, conversation_id)
    _show_mode()
    label = _switched_on(visit, ask) or t("options")
    with st.popover(label, type="tertiary", icon=":material/tune:", key="options", wrap=False):
        for name in ("review", "deep", "thorough"):
            with st.container(gap=None):
                is_idle = name == "review" and not MODES[ask.mode].plans
                st.toggle(t(name), key=name, disabled=is_idle, persist_state="session")
                st.caption(t(f"{name}_line"))
        with st.container(gap=None):
            show_no_web(visit, conversation_id)
            st.caption(t("no_web_line"))
        if visit.account.is_owner:
            with st.container(gap="xxsmall"):
                _show_folder(visit, conversation_id)
                st.caption(t("folder_line"))


def show_no_web(visit: Visit, conversation_id: str | None) -> None:
    if conversation_id is None:
        st.toggle(t("no_web"), key="no-web-None", persist_state="session")
        return

    history = visit.account.history
    is_on = history.conversation(conversation_id).no_web
    key = f"no-web-{conversation_id}-{is_on}"

    def store() -> None:
        """Its value, and no flip: a switch that has just left the page may report a change too."""
        history.set_no_web(conversation_id, st.session_state.get(key, is_on))

    st.toggle(t("no_web"), is_on, key=key, on_change=callback(f"box-{conversation_id}", store))


def _show_mode() -> None:
    mode, names = Choice("mode", FOR_QUESTIONS[0]), {m: t(f"mode_{m}") for m in FOR_QUESTIONS}
    with menu(names[mode.value], "route", "modes"):
        st.radio(
            t("mode"),
            FOR_QUESTIONS,
            FOR_QUESTIONS.index(mode.value),
            names.__getitem__,
            mode.key,
            on_change=mode.keep,
            captions=[t(f"mode_{name}_line") for name in names],
        )


def _switched_on(visit: Visit, ask: Ask) -> str:
    """Name what is on, since a folded switch is easily forgotten."""
    chat = visit.account.history.conversation(ask.conversation_id) if ask.conversation_id else ask
    switches = {
        "no_web": chat.no_web,
        "deep": ask.depth == "deep",
        "review": ask.review and MODES[ask.mode].plans,
        "thorough": ask.thorough,
        "folder_in_use": chat.folder,
    }
    names = [t(name) for name, is_on in switches.items() if is_on]
    return said(wording.listed(names)) if names else ""


def _show_folder(visit: Visit, conversation_id: str | None) -> None:
    key = f"folder-{conversation_id}"
    if conversation_id is None:
        st.text_input(t("folder"), key=key, persist_state="session")
        return

    def store() -> None:
        visit.account.set_folder(conversation_id, st.session_state[key])

    folder = visit.account.history.conversation(conversation_id).folder
    st.text_input(t("folder"), folder or "", key=key, on_change=callback(key, store))
    show_fault(key)
