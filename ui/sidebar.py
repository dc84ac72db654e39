"""The sidebar: pages, recent chats and the language."""

from collections.abc import Sequence

import streamlit as st

from agent.storage.history import RunSummary
from language.tokens import clip
from ui.identity import uses_login
from ui.strings import language, t
from ui.text import plain
from ui.visit import Visit

RECENT = 8
LANGUAGES = {"en": "English", "zh": "中文"}
PAGES = [
    ("pages/history.py", "history", ":material/history:"),
    ("pages/check.py", "mode_check", ":material/fact_check:"),
    ("pages/compare.py", "compare", ":material/compare_arrows:"),
    ("pages/how_it_works.py", "how_it_works", ":material/route:"),
    ("pages/settings.py", "settings", ":material/settings:"),
]


def show_sidebar(visit: Visit) -> None:
    with st.sidebar:
        with st.container(gap="small"):
            with st.container(key="chat-link-new"):
                st.page_link("app.py", label=t("new_chat"), icon=":material/add:", width="stretch")
            for page, title, icon in PAGES:
                st.page_link(page, label=t(title), icon=icon, width="stretch")
        chosen = st.segmented_control(
            t("language"),
            list(LANGUAGES),
            default=language(),
            format_func=LANGUAGES.__getitem__,
            required=True,
            label_visibility="collapsed",
        )
        if chosen != language():
            visit.account.prefer(language=chosen)
            st.rerun()
        if recent := visit.account.history.conversations(limit=RECENT):
            st.caption(t("recent"))
            with st.container(key="chat-links", gap="small"):
                for conversation in recent:
                    link_to_chat(conversation.id, conversation.title)
        if not visit.host.for_owner and uses_login():
            st.button(t("sign_out"), on_click=st.logout, type="tertiary", icon=":material/logout:")


def link_to_chat(conversation_id: str, title: str) -> None:
    st.page_link("app.py", label=plain(title), query_params={"c": conversation_id}, width="stretch")


def link_to_comparison(runs: Sequence[RunSummary], title: str) -> None:
    ids = {"run": [run.id for run in runs]}
    st.page_link("pages/compare.py", label=plain(clip(title, 60)), query_params=ids)
