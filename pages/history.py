"""The History page: open, search, rename, delete and import."""

from datetime import datetime
from zoneinfo import ZoneInfo

import streamlit as st

from agent.export.report import from_json
from agent.storage.history import TITLE_LENGTH, Conversation
from ui.faults import plain_errors
from ui.page import show_page
from ui.sidebar import link_to_chat
from ui.strings import t
from ui.text import plain
from ui.visit import Visit

AT_A_TIME = 20


def body(visit: Visit) -> None:
    st.title(t("history"), anchor=False)
    search = st.text_input(t("search_chats"), icon=":material/search:", key="history-search")
    wanted = st.session_state.get("history-length", AT_A_TIME)
    found = visit.account.history.conversations(search, limit=wanted + 1)
    if not found:
        st.write(t("no_match" if search.strip() else "no_chats"))
    with st.container(key="history", gap="xsmall"):
        for conversation in found[:wanted]:
            _show_row(visit, conversation)
    if len(found) > wanted and st.button(t("show_more")):
        st.session_state["history-length"] = wanted + 2 * AT_A_TIME
        st.rerun()
    with st.expander(t("import"), type="compact", icon=":material/upload:"):
        if file := st.file_uploader(t("import_help"), type="json"):
            with plain_errors():
                conversation_id = visit.account.keep(from_json(file.getvalue()))
                st.switch_page("app.py", query_params={"c": conversation_id})


def _show_row(visit: Visit, conversation: Conversation) -> None:
    when = datetime.fromtimestamp(conversation.updated_at, ZoneInfo(visit.timezone))
    with st.container(horizontal=True, vertical_alignment="center", wrap=False, gap="xsmall"):
        link_to_chat(conversation.id, conversation.title)
        st.caption(f"{when:%Y-%m-%d}", width="content", wrap=False)
        key, label = f"icon-manage-{conversation.id}", f"{t('manage')}: {plain(conversation.title)}"
        if st.button(label, key, type="tertiary", icon=":material/more_horiz:"):
            st.dialog(t("manage"))(_manage)(visit, conversation)


@plain_errors()
def _manage(visit: Visit, conversation: Conversation) -> None:
    with st.form("rename", border=False):
        title = st.text_input(t("title"), conversation.title, max_chars=TITLE_LENGTH)
        if st.form_submit_button(t("rename"), type="primary"):
            visit.account.history.rename(conversation.id, title)
            st.rerun()
    st.caption(t("delete_warning"))
    if st.button(t("delete_for_good"), icon=":material/delete:"):
        visit.account.delete(conversation.id)
        st.rerun()


show_page("history", body)
