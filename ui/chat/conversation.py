"""The chat page."""

import streamlit as st

from agent.storage.faults import NotFound
from agent.storage.history import Conversation, RunSummary
from ui.browser import pulse, run_script
from ui.chat.box import show_box
from ui.chat.welcome import show_first_steps, show_welcome
from ui.faults import plain_errors
from ui.run.turn import progress_in_words, show_turn
from ui.strings import t
from ui.text import plain, said
from ui.visit import Visit

TURNS_AT_A_TIME = 5
WATCH_SECONDS = 2


def show_chat(visit: Visit) -> None:
    if conversation := _conversation(visit):
        st.set_page_config(page_title=f"{conversation.title} · Plainplan")
        with st.container(key="unseen-title"):
            st.title(plain(conversation.title), anchor=False)
        _show_conversation(visit, conversation.id)
    elif visit.account.settings.model is None:
        show_first_steps(visit)
    else:
        show_box(visit, None, None)
        show_welcome(visit)


def _conversation(visit: Visit) -> Conversation | None:
    if not (asked := st.query_params.get("c")):
        return None
    try:
        return visit.account.history.conversation(asked)
    except NotFound as error:
        st.warning(said(error.phrase))
        return None


def _show_conversation(visit: Visit, conversation_id: str) -> None:
    key = f"turns-{conversation_id}"
    wanted = st.session_state.get(key, TURNS_AT_A_TIME)
    newest = visit.account.history.runs(conversation_id, limit=wanted + 1)
    show_box(visit, conversation_id, visit.account.open_run(conversation_id, visit.run))
    if len(newest) > wanted and st.button(t("earlier"), type="tertiary", icon=":material/history:"):
        st.session_state[key] = wanted + 2 * TURNS_AT_A_TIME
        st.rerun()
    seen = _state_of(visit, newest)
    live = {summary.id for summary in newest[:wanted] if visit.account.is_driven(summary.id)}
    with st.container(key="turns"):
        for summary in reversed(newest[:wanted]):
            with st.container(key=f"turn-{summary.id}"), plain_errors():
                show_turn(visit, summary.id, summary.id in live, summary is newest[0])
    if newest:
        run_script("announce", words=progress_in_words(visit.run(newest[0].id), bool(live)))
    if len(newest) > 1:
        run_script("scroll", turn=newest[0].id)
    if not live:
        _watch(visit, conversation_id, wanted + 1, seen)


@st.fragment
@plain_errors()
def _watch(visit: Visit, conversation_id: str, limit: int, seen: object) -> None:
    """Another tab, the command or another replica may move this conversation on."""
    beat = pulse(WATCH_SECONDS, "conversation")
    if beat and _state_of(visit, visit.account.history.runs(conversation_id, limit)) != seen:
        st.rerun()


def _state_of(visit: Visit, runs: list[RunSummary]) -> object:
    return runs, [len(visit.run(run.id).events) for run in runs[:1]]
